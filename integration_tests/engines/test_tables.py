"""Real tables on Trino and Spark: types, constraints, drift, versions, source freshness and history."""

import json
import re
from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import pytest

from dbt_odcs.dialects import DIALECTS
from harness.project import contract, measurements, options

pytestmark = pytest.mark.extended

TYPES = [
    *("varchar(8)", "char(2)", "uuid", "bytea", "boolean", "tinyint", "smallint", "integer", "bigint", "ubigint"),
    *("hugeint", "decimal", "decimal(12,2)", "real", "double", "date", "time", "timetz", "timestamp", "timestamp(3)"),
    *("timestamptz", "interval", "json", "array<array<smallint>>", "map<string, timestamptz>"),
    f"struct<{', '.join(f'field_{n} int' for n in range(30))}>",
]
ID = {"id": "key", "name": "id", "physicalType": "integer", "primaryKey": True}
LOOK = """
{% macro look() %}
  {% do dbt_odcs.show_rows('orders', 'net total.minimum', 2) %}
  {% set read, now = {}, dbt_odcs._history_templates().utc_now %}
  {% for name, (value, view, rows) in {
    'incidents': ('clause', 'incidents', "is_open and node_name = 'orders'"),
    'service_levels': ("concat(contract_id, ' ', cast(cast(compliance_percent as int) as varchar(9)))", 'service_levels', 'true'),
    'status': ('status', 'clause_status', "clause = 'net total.minimum'"),
    'deprecations': ('node_name', 'deprecations', 'true'),
    'age_in_minutes': (dbt.datediff('max(checked_at)', now, 'minute'), 'results', 'true'),
    'coverage': ('count(*)', 'coverage', 'true'),
  }.items() %}
    {% set found = run_query('select ' ~ value ~ ' as found from ' ~ ref('odcs_' ~ view) ~ ' where ' ~ rows) %}
    {% do read.update({name: found.columns[0].values() | map('string') | sort}) %}
  {% endfor %}
  {% do print('read: ' ~ tojson(read)) %}
{% endmacro %}
"""  # noqa: E501


def write_models(project, engine):
    columns = [{"name": f"c{n}", "physicalType": type_} for n, type_ in enumerate(TYPES)]
    project.write("contracts/types.yaml", contract("every_type", columns))
    tags = {"name": "tags", "physicalType": "integer[]"}
    total = {"id": "total", "physicalType": "decimal(8,2)", "logicalTypeOptions": {"minimum": 0}}
    old = contract("orders", [ID, {**total, "name": "total"}], status="deprecated")
    project.write("contracts/orders.yaml", {**old, "customProperties": options(served_from=2)})
    new = contract("orders", [ID, {**total, "name": "net total"}, tags], version="2.0.0")
    new["customProperties"] = options(max_row_change=50)
    project.write("contracts/orders_v2.yaml", new)
    project.write(
        "models/orders_v2.sql",
        f"""select id, cast(total as decimal(8,2)) as {DIALECTS[engine].identifier("net total")},
              {"array[id, 7]" if engine == "trino" else "array(id, 7)"} as tags
            from (values {{{{ env_var('ROWS') }}}}) as given(id, total)""",
    )
    project.write(
        "contracts/unnamed.yaml", contract("unnamed", [{"name": "n", "physicalType": "int", "required": True}])
    )
    project.write("models/unnamed.sql", "select cast(null as integer) as n")


def write_sources(project, engine):
    """Gives the SQL that creates them, with the sized types that other connectors and formats have."""
    moment = datetime.now(timezone.utc) - timedelta(hours=2)
    local = {"trino": "timestamp(3)", "spark": "timestamp_ntz"}[engine]
    stamp = {"name": "at", "physicalType": "timestamp", "logicalTypeOptions": {"defaultTimezone": "Asia/Tokyo"}}
    small, code = {"name": "n", "physicalType": "smallint"}, {"name": "code", "physicalType": "varchar(4)"}
    tables = {
        "kept": (
            [stamp, small, code],
            f"cast('{moment + timedelta(hours=9):%Y-%m-%d %H:%M:%S}' as {local}) as at,"
            " cast(1 as smallint) as n, cast('ab' as varchar(4)) as code",
        ),
        "daily": ([{"name": "at", "physicalType": "date"}], f"date '{moment - timedelta(days=3):%Y-%m-%d}' as at"),
        "drifted": (
            [
                {"name": "price", "physicalType": "decimal(8,2)"},
                small,
                code,
                {"name": "items", "physicalType": "int[]"},
            ],
            "cast(1 as decimal(8,3)) as price, cast(1 as bigint) as n, 1 as surplus, split('a', ',') as items",
        ),
    }
    source = options(source={"name": "raw", "schema": project.warehouse.schema})
    for name, (columns, _) in tables.items():
        levels = [{"property": "latency", "value": 3, "unit": "h", "element": "at"}] * (name != "drifted")
        project.write(f"contracts/{name}.yaml", contract(name, columns, customProperties=source, slaProperties=levels))
    create = {"trino": "create or replace view {}", "spark": "create table if not exists {} using parquet"}[engine]
    return [
        f"{create.format(f'{project.warehouse.schema}.{name}')} as select {select}"
        for name, (_, select) in tables.items()
    ]


@pytest.fixture(scope="module")
def story(new_project, engine):
    """A good build, then one with a negative total and three times the rows."""
    project = new_project(engine, models={"+file_format": "parquet"} if engine == "spark" else {})
    project.config["on-run-start"] = write_sources(project, engine)
    project.configure(history=True)
    write_models(project, engine)
    project.generate("--scaffold")
    good = project.dbt("build", env={"ROWS": "(1, 5)"}, expect=1)
    bad_rows = {"ROWS": "(1, 5), (2, -1), (3, 5)"}
    bad = project.dbt("build", "--select", "orders.v2", "--store-failures", env=bad_rows, expect=1)
    return SimpleNamespace(project=project, good=good, bad=bad, env=bad_rows)


def test_a_table_of_every_type_builds_and_has_no_drift(story):
    assert story.good.statuses["every_type.v1"] == "success"
    assert story.good.statuses["every_type_v1_drift"] == "pass"


def test_a_null_meets_a_constraint_only_where_the_engine_takes_one(story, engine):
    statuses = story.good.statuses
    expected = {"trino": ("error", "skipped"), "spark": ("success", "fail")}[engine]
    assert (statuses["unnamed.v1"], statuses["unnamed_v1_quality"]) == expected
    assert engine == "spark" or "NULL value not allowed" in story.good.result("unnamed.v1")["message"]


def test_an_old_version_is_served_from_the_new_one(story):
    statuses = {status for name, status in story.good.statuses.items() if name.startswith("orders")}
    assert {"orders.v1", "orders.v2", "orders_v1_quality", "orders_v2_quality"} <= story.good.statuses.keys()
    assert statuses == {"success", "pass"}


def test_drift_names_each_difference(story):
    assert story.good.statuses["raw_kept_drift"] == "pass"
    failed = {id_ for id_, each in measurements(story.good)["raw_drifted_drift"].items() if each["status"] == "fail"}
    assert failed == {"price.column", "n.column", "code.column", "items.column", "extra"}


def test_freshness_ignores_the_sessions_zone(story):
    assert measurements(story.good)["raw_kept_freshness"]["at.freshness"]["measured"] == pytest.approx(7200, abs=3000)
    story.project.dbt("source", "freshness", env=story.env, expect=1)
    results = json.loads(story.project.read("target/sources.json"))["results"]
    assert {each["unique_id"].split(".")[-1]: each["status"] for each in results} == {"kept": "pass", "daily": "error"}
    assert next(each for each in results if each["status"] == "pass")["max_loaded_at_time_ago_in_s"] > 7000


def test_without_a_gate_bad_rows_are_published_and_then_fail(story):
    assert (story.bad.statuses["orders.v2"], story.bad.statuses["orders_v2_quality"]) == ("success", "fail")
    assert "net total is out of range in 1 row, the contract promises at least 0" in story.bad.output


def test_history_records_each_run_and_feeds_the_next(story):
    assert {status for name, status in story.good.statuses.items() if name.startswith("odcs_")} == {"success"}
    assert "dbt_odcs: warning" not in story.good.output + story.bad.output
    assert "the row count changed by 200%, from 1 to 3" in story.bad.output


def test_the_views_over_history_and_the_offending_rows_can_be_read(story):
    story.project.write("macros/look.sql", LOOK)
    output = story.project.dbt("run-operation", "look", env=story.env).output
    assert re.search(r"\| 2 \| -1.00 \| \[2, 7\]", output)
    read = json.loads(re.search(r"read: (.*)", output)[1])
    assert read["incidents"] == ["net total.minimum", "rowCountChange"]
    assert read["service_levels"] == ["daily 0", "kept 100"]
    assert read["status"] == ["fail"]
    assert read["deprecations"] == ["orders"]
    assert read["age_in_minutes"] in [[str(minutes)] for minutes in range(45)]
    assert read["coverage"] != ["0"]
