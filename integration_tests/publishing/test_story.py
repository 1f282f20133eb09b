"""Block, hold and replay, on each engine and each release of dbt. The steps build on one another."""

import pytest

from harness.loads import add_model, incremental, load, rows_of, show_rows, stages_of, tables_of
from harness.systems import CLOUDS, DELTA, ENGINES, RELEASES, on

FIRST = [(1, 10, 1), (2, 20, 1), (3, 30, 1)]
BAD = [(4, 40, 2), (5, -50, 2), (6, None, 2), (7, 70, 2), (7, 71, 2), (8, 80, 2)]
MENDED = [(4, 40, 2), (5, 50, 2), (6, None, 2), (7, 70, 2), (7, 71, 2), (8, 80, 2)]
WATERMARK = "day > (select max(day) from {{ this }})"
BLOCKING = ["whole", "appended", "replaced"]
FOR_ALL_MODELS = {"spark": {"+file_format": "parquet"}, "snowflake": {"+tmp_relation_type": "transient"}}
DAYS = {"field": "day", "data_type": "int64", "range": {"start": 0, "end": 9, "interval": 1}}
BY_DAY = {
    **dict.fromkeys(("spark", "databricks"), incremental("insert_overwrite", partition_by="day")),
    "bigquery": incremental("insert_overwrite", partition_by=DAYS),
}


@pytest.fixture(scope="module", params=on("duckdb", "postgres", "dbt-platform", *ENGINES, DELTA, *RELEASES, *CLOUDS))
def shop(new_project, request):
    settings = {"on_violation": "block", "max_quarantined_percent": 70}
    project = new_project(request.param, settings=settings, models=FOR_ALL_MODELS.get(request.param, {}))
    by_day = BY_DAY.get(request.param, incremental("delete+insert", "day"))
    appends = incremental("merge" if request.param == "bigquery" else "append")
    again = WATERMARK + " or id in ({{ dbt_odcs.held_keys('id') }})"
    add_model(project, "whole")
    add_model(project, "appended", config=appends, since=WATERMARK, scope="batch")
    add_model(project, "replaced", config=by_day)
    add_model(project, "sifted", on_violation="quarantine")
    add_model(project, "holding", config=appends, since=again, on_violation="quarantine")
    add_model(project, "waiting", config=by_day, since=WATERMARK, on_violation="quarantine")
    project.generate("--strict")
    load(project, FIRST)
    project.dbt("build")
    load(project, FIRST + BAD)
    project.bad = project.dbt("build", expect=1)
    return project


def test_a_blocked_build_publishes_nothing_and_keeps_its_rows(shop):
    for name in BLOCKING:
        message = shop.bad.result(f"{name}.v1")["message"]
        assert rows_of(shop, name) == FIRST
        assert rows_of(shop, f"{name}__rejected") == (BAD if name == "appended" else FIRST + BAD)
        assert "amount is null in 1 row" in message
        assert "amount is out of range in 1 row" in message
        assert "id is null or repeated in 1 row" in message
    assert stages_of(shop) == set()


def test_the_command_of_a_breach_shows_the_rejected_rows(shop):
    assert "dbt run-operation dbt_odcs.show_rows --args '{model: whole, clause: amount.minimum}'" in shop.bad.output
    shown = show_rows(shop, "{model: appended}")
    assert "appended__rejected" in shown
    assert [line for line in ("5 | -50 | 2", "6 | null | 2", "7 | 70 | 2", "7 | 71 | 2") if line not in shown] == []
    assert "| 4 |" not in shown


def test_quarantine_publishes_the_rest_and_warns(shop):
    for name in ("sifted", "holding", "waiting"):
        assert rows_of(shop, name) == [*FIRST, (4, 40, 2), (8, 80, 2)]
        assert rows_of(shop, f"{name}__quarantine", "id, amount, odcs_clauses") == [
            (5, -50, "amount.minimum"),
            (6, None, "amount.required"),
            (7, 70, "primaryKey"),
            (7, 71, "primaryKey"),
        ]
        assert shop.bad.statuses[f"{name}_v1_quality"] == "warn"
    assert "(primaryKey: 2, amount.required: 1, amount.minimum: 1)" in shop.bad.output
    assert "| 5 | -50 | 2 | amount.minimum |" in show_rows(shop, "{model: holding, clause: amount.minimum}")


def test_a_row_mended_at_the_source_returns_from_behind_the_watermark(shop):
    load(shop, FIRST + MENDED)
    shop.dbt("run", "-s", "holding", "waiting")
    assert rows_of(shop, "holding") == [*FIRST, (4, 40, 2), (5, 50, 2), (8, 80, 2)]
    assert rows_of(shop, "holding__quarantine") == [(6, None, 2), (7, 70, 2), (7, 71, 2)]
    assert len(rows_of(shop, "waiting__quarantine")) == 4


def test_a_replayed_row_joins_its_day_and_leaves_the_quarantine(shop):
    accept = "odcs_accept: {model: waiting, clause: amount.minimum, reason: A refund}"
    run = shop.dbt("run", "-s", "waiting", "--vars", f"{{odcs_replay: waiting, {accept}}}")
    assert "replayed the held rows, and published 1" in run.output
    assert rows_of(shop, "waiting") == [*FIRST, (4, 40, 2), (5, -50, 2), (8, 80, 2)]
    assert rows_of(shop, "waiting__quarantine") == [(6, None, 2), (7, 70, 2), (7, 71, 2)]


def test_the_next_good_build_recovers_and_clears_what_a_killed_one_left(shop):
    good = [*FIRST, (4, 40, 2)]
    load(shop, good, "whole__odcs_0123456789abcdef")
    load(shop, good)
    shop.dbt("build", "-s", *BLOCKING, "sifted")
    assert [rows_of(shop, name) for name in BLOCKING] == [good] * 3
    assert rows_of(shop, "sifted__quarantine") == []
    assert {name for name in tables_of(shop) if "__rejected" in name} | stages_of(shop) == set()
