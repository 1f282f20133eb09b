"""A microbatch model is audited batch by batch, and a full refresh of one is published whole or not at all."""

import pytest

from harness.loads import AMOUNT, DAY, ID, rows_of, stages_of
from harness.loads import load as load_raw
from harness.project import V2Project, contract, options
from harness.systems import on

GOOD = [(1, 10, 1), (2, 20, 2), (3, 30, 3), (4, 40, 2)]
BAD = [(1, 11, 1), (2, -1, 2), (3, 31, 3), (4, 41, 2)]
MENDED = [(1, 11, 1), (2, 21, 2), (3, 31, 3), (4, 41, 2)]
DAYS = ["--event-time-start", "2024-01-01", "--event-time-end", "2024-01-04"]


def load(project, rows):
    warehouse = project.warehouse
    stamp = {"trino": "timestamp(6) with time zone", "spark": "timestamp"}.get(warehouse.name, "timestamptz")
    seen = f"cast('2024-01-0' || cast(day as varchar(1)) || ' 09:00:00+00:00' as {stamp})"
    load_raw(project, rows)
    warehouse.sql(f"drop table if exists {warehouse.schema}.events")
    warehouse.sql(f"create table {warehouse.schema}.events as select *, {seen} as seen from {warehouse.schema}.raw")


@pytest.fixture(scope="module", params=on("duckdb", "postgres", "trino", "spark", "dbt-1.9", "dbt-1.12", "dbt-v2"))
def shop(new_project, request):
    system = request.param
    project = new_project(system, settings={"max_quarantined_percent": 50})
    config = {"materialized": "incremental", "incremental_strategy": "microbatch", "event_time": "seen"}
    config |= {"begin": "2024-01-01", "batch_size": "day"}
    config |= {"postgres": {"unique_key": "id"}, "spark": {"partition_by": "day", "file_format": "parquet"}}.get(
        system, {}
    )
    events = {"name": "events", "config": {"event_time": "seen"}}
    project.write(
        "models/raw.yml", {"sources": [{"name": "raw", "schema": project.warehouse.schema, "tables": [events]}]}
    )
    columns = [ID, AMOUNT, {"name": "seen", "physicalType": "timestamptz"}, DAY]
    enough = {"quality": [{"metric": "rowCount", "mustBeGreaterThan": 3}]}
    for name, mode in (("blocking", "block"), ("holding", "quarantine")):
        select = "select id, amount, seen, day from {{ source('raw', 'events') }}"
        project.write(f"models/{name}.sql", f"{{{{ config({config}) }}}} {select}")
        document = contract(name, columns, table=enough, customProperties=options(on_violation=mode))
        project.write(f"contracts/{name}.yaml", document)
    project.generate("--strict")
    load(project, GOOD)
    project.dbt("build", *DAYS)
    return project


def test_a_blocked_full_refresh_leaves_the_last_good_table(shop):
    load(shop, BAD)
    run = shop.dbt("run", "-s", "blocking", "--full-refresh", *DAYS, expect=1)
    assert "amount is out of range in 1 row" in run.output
    assert rows_of(shop, "blocking") == GOOD
    assert rows_of(shop, "blocking__rejected") == BAD
    # The alpha of dbt v2 leaves a failed microbatch model out of run_results.json, so it has nothing to retry.
    assert ("nothing to retry" if isinstance(shop, V2Project) else "cannot be resumed") in shop.dbt(
        "retry", expect=1
    ).output


def test_no_batch_is_published_past_a_blocked_one_and_a_held_row_keeps_its_old_copy(shop):
    run = shop.dbt("build", *DAYS, expect=1)
    assert rows_of(shop, "blocking") == [(1, 11, 1), *GOOD[1:]]
    assert rows_of(shop, "blocking__rejected") == [(2, -1, 2), (4, 41, 2)]
    assert rows_of(shop, "holding") == [(1, 11, 1), (2, 20, 2), (3, 31, 3), (4, 41, 2)]
    assert rows_of(shop, "holding__quarantine") == [(2, -1, 2)]
    assert run.statuses["holding_v1_quality"] == "warn"


def test_a_retry_resumes_at_the_blocked_batch(shop):
    load(shop, MENDED)
    shop.dbt(*["build", *DAYS] if isinstance(shop, V2Project) else ["retry"])
    assert rows_of(shop, "blocking") == MENDED


def test_a_good_full_refresh_publishes_every_batch_and_empties_the_quarantine(shop):
    load(shop, GOOD)
    shop.dbt("build", "--full-refresh", *DAYS)
    assert (rows_of(shop, "blocking"), rows_of(shop, "holding")) == (GOOD, GOOD)
    assert rows_of(shop, "holding__quarantine") == []
    assert stages_of(shop) == set()


def test_an_empty_run_does_not_count_as_publishing_a_blocked_batch(shop):
    load(shop, BAD)
    second = ["--event-time-start", "2024-01-02", "--event-time-end", "2024-01-03"]
    shop.dbt("run", "-s", "blocking", *second, expect=1)
    shop.dbt("run", "-s", "blocking", "--empty", *second, expect=None)
    assert rows_of(shop, "blocking__rejected") == [(2, -1, 2), (4, 41, 2)]
