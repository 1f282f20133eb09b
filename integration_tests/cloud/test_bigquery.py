"""What only BigQuery has, through its real adapter. The stand-in refuses a table's missing filter by the SQL's text."""

import re
from datetime import datetime, timedelta, timezone

import pytest

from harness.loads import rows_of
from harness.project import contract, measurements, options

pytestmark = [pytest.mark.extended, pytest.mark.system("bigquery")]

ID = {"name": "id", "physicalType": "int64", "unique": True}
SEEN = {"name": "seen", "physicalType": "TIMESTAMP"}
PARTITIONS = {"partition_by": {"field": "seen", "data_type": "timestamp"}, "require_partition_filter": True}
LEVELS = [
    {"property": "latency", "value": 2, "unit": "h", "element": "seen"},
    {"property": "retention", "value": 30, "unit": "d", "element": "seen"},
]
RULES = [
    {"metric": "rowCount", "mustBeGreaterThan": 0},
    {"type": "sql", "query": "select min(id) from {object}", "mustBe": 1},
]
RECORD = {"address": "record", "address.zip": "string", "lines.price": "numeric(5,2)"}


def add_partitioned(project, name, hours_old, config=None, **chosen):
    seen = datetime.now(timezone.utc) - timedelta(hours=hours_old)
    select = f"select 1 as id, timestamp '{seen}' as seen"
    project.write(f"models/{name}.sql", f"{{{{ config({PARTITIONS | (config or {})}) }}}}\n{select}")
    columns = [{**ID, "relationships": [{"to": "whole.id"}]}, SEEN]
    keys = {"table": {"quality": RULES}, "slaProperties": LEVELS, "customProperties": options(**chosen)}
    project.write(f"contracts/{name}.yaml", contract(name, columns, **keys))


@pytest.fixture(scope="module")
def lake(new_project):
    project = new_project("bigquery")
    add_partitioned(project, "whole", 1)
    add_partitioned(project, "windowed", 1, window={"column": "seen", "last": "3d"})
    add_partitioned(project, "stale", 24 * 40)
    add_partitioned(
        project, "gated", 1, {"materialized": "incremental", "kms_key_name": "keys/ours"}, on_violation="block"
    )

    for day in (1, 2):
        project.warehouse.sql(f"create table {project.warehouse.schema}.events_{day} as select 1 as id")
    source = options(source={"name": "raw", "schema": project.warehouse.schema})
    events = contract("events", [ID], table={"physicalName": "events_*"}, customProperties=source)
    project.write("contracts/events.yaml", events)

    entries = []
    for name, types in {
        "by_hand": RECORD,
        "mistaken": {**RECORD, "address.zip": "int64", "address.no": "bool"},
    }.items():
        project.write(
            f"models/{name}.sql", "select struct('1' as zip) as address, [struct(numeric '1' as price)] as lines"
        )
        columns = [{"name": column, "data_type": type_} for column, type_ in types.items()]
        entries.append(
            {"name": name, "columns": columns, "data_tests": [{"dbt_odcs.contract_drift": {"name": f"{name}_drift"}}]}
        )
    project.write("models/by_hand.yml", {"models": entries})
    project.generate("--strict")
    project.run = project.dbt("build", expect=1)
    project.log = project.read("logs/dbt.log")
    return project


def scans(project, test):
    return re.findall(
        rf'(?s)"node_id": "test.shop.{test}\.\w+"}} \*/\s*(select [^\x1b]*? as m1\b.*?)\n\S*\d\d:\d\d:\d\d', project.log
    )


def test_every_clause_runs_on_a_table_that_requires_a_partition_filter(lake):
    statuses = {status for name, status in lake.run.statuses.items() if name.startswith(("whole", "windowed", "gated"))}
    assert statuses == {"success", "pass"}


def test_freshness_retention_and_a_window_name_their_partitions(lake):
    def sources(table, aggregate):
        """Of the queries with that aggregate, whichever of the table's tests sent them."""
        return [sql.partition(" from ")[2] for sql in scans(lake, rf"{table}_v1_\w+") if re.search(aggregate, sql)]

    [freshness] = sources("whole", r"max\(case when")
    assert re.search(r"\.`whole` where \(`seen` >= timestamp '", freshness)
    assert any(re.search(r"\.`whole` where \(`seen` < timestamp '", sql) for sql in sources("whole", "as m1"))
    assert any(re.search(r"\.`windowed` where \(`seen` >= timestamp '", sql) for sql in sources("windowed", "count"))


def test_a_stale_table_is_read_further_back_for_its_age(lake):
    found = measurements(lake.run)
    assert "seen is 40d old" in found["stale_v1_freshness"]["seen.freshness"]["message"]
    assert found["stale_v1_quality"]["seen.retention"]["status"] == "warn"


def test_a_wildcard_source_is_checked_across_its_tables(lake):
    assert (lake.run.statuses["raw_events_drift"], lake.run.statuses["raw_events_quality"]) == ("pass", "fail")


def test_drift_reads_records_as_they_are_written_by_hand(lake):
    assert lake.run.statuses["by_hand_drift"] == "pass"
    failed = {name for name, each in measurements(lake.run)["mistaken_drift"].items() if each["status"] == "fail"}
    assert failed == {"address.zip.column", "address.no.column"}


def test_the_gate_reads_the_old_rows_of_such_a_table(lake):
    assert "id is repeated in 1 row" in lake.dbt("run", "--select", "gated", expect=1).output
    assert rows_of(lake, "gated where seen is not null", "id") == [(1,)]


def test_a_stage_has_its_models_encryption_key(lake):
    heads = re.findall(r"create table \S+gated__odcs_\S+ (.*?) as \(", lake.log)
    assert set(heads) == {"options (kms_key_name = 'keys/ours')"}
