from dbt_odcs.dialects.dialect import Dialect
from dbt_odcs.dialects.patterns import Flavour

_RESERVED = """
account alter connect connection current database delete drop exists following gscluster increment insert issue minus
of organization regexp revoke rlike row rows sample schema set start trigger update values view whenever
"""

SNOWFLAKE = Dialect(
    name="snowflake",
    sqlglot="snowflake",
    scalars={
        "string": "varchar",
        "string(n)": "varchar({length})",
        "binary": "binary",
        "boolean": "boolean",
        "int128": "number(38,0)",
        "decimal": "number(38,18)",
        "decimal(p,s)": "number({precision},{scale})",
        "float64": "float",
        "date": "date",
        "time": "time",
        "timestamp": "timestamp_ntz",
        "timestamp_tz": "timestamp_tz",
        "json": "variant",
    },
    own_types=r"timestamp_?ltz(\(\d\))?|timestamp with local time zone|object|array|geography|geometry",
    keeps_selected_digits=True,
    array="array",
    struct="object",
    map="object",
    max_length=16_777_216,
    fold=str.upper,
    backslash_escapes=True,
    reserved=frozenset(_RESERVED.split()),
    constraints=frozenset({"not_null"}),
    end_of_day="dateadd(day, 1, cast({0} as timestamp_ntz))",
    in_zone="convert_timezone({1}, 'UTC', {0})",
    # POSIX extended syntax, with Perl's \b.
    regex=Flavour(
        code_point=None,
        wide_code_point=None,
        group="(",
        categories=False,
        ascii_boundary=True,
        flags=False,
        limits_nested_repeats=True,
    ),
)
