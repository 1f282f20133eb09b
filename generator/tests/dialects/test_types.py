import pytest
from sqlglot import exp

from dbt_odcs.dialects import DIALECTS
from dbt_odcs.odcs.type_names import SCALARS
from dbt_odcs.odcs.types import complete, parse_type

SPELLINGS = """
written                | trino                       | spark                     | snowflake     | bigquery               | redshift
varchar(8)             | varchar                     | string                    | varchar(8)    | string                 | varchar(8)
text                   | varchar                     | string                    | varchar       | string                 | varchar(65535)
uuid                   | uuid                        | string                    | varchar       | string                 | varchar(65535)
tinyint                | integer                     | tinyint                   | number(38,0)  | int64                  | smallint
uint32                 | bigint                      | bigint                    | number(38,0)  | int64                  | bigint
ubigint                | decimal(20,0)               | decimal(20,0)             | number(38,0)  | numeric                | decimal(20,0)
decimal(38,9)          | decimal(38,9)               | decimal(38,9)             | number(38,9)  | numeric                | decimal(38,9)
decimal(30,0)          | decimal(30,0)               | decimal(30,0)             | number(30,0)  | bignumeric             | decimal(30,0)
decimal(12,10)         | decimal(12,10)              | decimal(12,10)            | number(12,10) | bignumeric             | decimal(12,10)
decimal(50,2)          | double                      | double                    | float         | bignumeric             | double precision
real                   | real                        | float                     | float         | float64                | real
time                   | time(6)                     | string                    | time          | time                   | time
timestamp(3)           | timestamp(6)                | timestamp_ntz             | timestamp_ntz | datetime               | timestamp
timestamptz            | timestamp(6) with time zone | timestamp                 | timestamp_tz  | timestamp              | timestamptz
json                   | varchar                     | string                    | variant       | json                   | super
array<array<int>>      | array(array(integer))       | array<array<int>>         | array         | json                   | super
array<struct<to: int>> | array(row("to" integer))    | array<struct<`to`: int>>  | array         | array<struct<`to` int64>> | super
map<string, date>      | map(varchar, date)          | map<string, date>         | object        | json                   | super
"""  # noqa: E501
HEADINGS, *ROWS = [[cell.strip() for cell in line.split("|")] for line in SPELLINGS.strip().splitlines()]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_each_warehouse_has_its_own_spelling(row):
    assert [DIALECTS[name].spell(parse_type(row[0])) for name in HEADINGS[1:]] == row[1:]


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
def test_every_known_type_has_a_spelling_that_parses(dialect):
    for spelling in {dialect.spell(type_) for type_ in SCALARS.values()}:
        assert exp.DataType.build(spelling, dialect=dialect.sqlglot).this is not exp.DataType.Type.USERDEFINED


def test_only_types_that_a_warehouse_lacks_are_stored_as_text():
    lacking = {
        name: {str(type_) for type_ in SCALARS.values() if dialect.stores_as_text(type_)}
        for name, dialect in DIALECTS.items()
    }
    on_spark = {"uuid", "time", "time with zone", "interval"}
    assert lacking == {
        "duckdb": set(),
        "postgres": set(),
        "trino": {"time with zone", "interval"},
        "spark": on_spark,
        "databricks": on_spark,
        "snowflake": {"uuid", "time with zone", "interval"},
        "bigquery": {"uuid", "time with zone"},
        "redshift": {"uuid", "interval"},
    }


@pytest.mark.parametrize(
    ("adapter", "written", "server", "spelled", "usual"),
    [
        ("bigquery", "TIMESTAMP", None, "timestamp", "datetime"),
        ("bigquery", "TIMESTAMP", "postgres", "datetime", "datetime"),
        ("bigquery", "array<timestamp>", None, "array<timestamp>", "array<datetime>"),
        ("snowflake", "TIMESTAMP_LTZ(9)", "snowflake", "timestamp_ltz(9)", "timestamp_tz"),
        ("snowflake", "OBJECT", "snowflake", "object", "variant"),
        ("snowflake", "OBJECT", None, "object", "variant"),
        ("snowflake", "ARRAY", None, "array", "variant"),
        ("databricks", "FLOAT", None, "float", "double"),
        ("databricks", "float(53)", None, "double", "double"),
    ],
)
def test_a_warehouse_gets_its_own_names_unchanged(adapter, written, server, spelled, usual):
    type_, dialect = complete(parse_type(written, server), ()), DIALECTS[adapter]
    assert (dialect.spell(type_), dialect.translate(type_)) == (spelled, usual)


@pytest.mark.parametrize(
    ("written", "server", "wider_on"),
    [
        ("smallint", None, {"trino", "snowflake", "bigquery"}),
        ("smallint", "bigquery", {"snowflake"}),
        ("bigint", "snowflake", set()),
        ("uint32", None, set(DIALECTS) - {"duckdb"}),
        ("decimal(5,2)", None, {"spark", "databricks", "snowflake", "bigquery", "redshift"}),
        ("decimal(38,9)", None, set()),
    ],
)
def test_where_a_number_needs_a_check_of_its_range(written, server, wider_on):
    assert {name for name, dialect in DIALECTS.items() if dialect.widens(parse_type(written, server))} == wider_on
