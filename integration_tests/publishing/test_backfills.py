"""What a microbatch is judged on, when it is one of many."""

import pytest

from harness.costs import costs_of
from harness.loads import AMOUNT, ID, incremental, load, rows_of, stages_of
from harness.project import contract, options
from harness.systems import on

CONFIG = incremental("microbatch", event_time="seen", begin="2024-01-01", batch_size="day")
SELECT = """select id, amount, timestamptz '2024-01-01 09:00:00+00' + (day - 1) * interval '1 day' as seen {more}
from main.raw where day = {{{{ model.batch.id[-2:] if model.batch else 0 }}}}"""
COLUMNS = [ID, {"name": "amount", "physicalType": "integer"}, {"name": "seen", "physicalType": "timestamptz"}]
COMPLETE = [{"property": "completeness", "value": 90, "unit": "percent", "element": "amount"}]
ROWS = [(1, None, 1), (2, 1, 1), *[(n, 1, 2 + n % 7) for n in range(3, 40)]]


def days(first, last):
    return "--event-time-start", f"2024-01-0{first}", "--event-time-end", f"2024-01-0{last + 1}"


def write(project, columns=COLUMNS, more="", **chosen):
    config = CONFIG | ({"unique_key": "id"} if project.warehouse.name == "postgres" else {})
    project.write("models/events.sql", f"{{{{ config({config}) }}}} {SELECT.format(more=more)}")
    own = options(**{"on_violation": "block", **chosen})
    project.write("contracts/events.yaml", contract("events", columns, slaProperties=COMPLETE, customProperties=own))
    project.generate("--strict")


@pytest.fixture(scope="module", params=on("duckdb", "dbt-v2"))
def shop(new_project, request):
    project = new_project(request.param)
    write(project)
    load(project, ROWS)
    project.dbt("build", *days(1, 8))
    return project


def test_a_small_batch_does_not_stand_for_the_table(shop):
    shop.dbt("build", *days(1, 3))
    assert len(rows_of(shop, "events", "id")) == len(ROWS)


def test_a_row_may_move_to_an_earlier_period_that_is_rebuilt_with_its_own(shop):
    load(shop, [(id_, amount, 2 if id_ in (8, 13) else day) for id_, amount, day in ROWS])  # from the days 3 and 8
    assert "id is null or repeated in 1 row" in shop.dbt("run", *days(2, 4), expect=1).output
    shop.dbt("build", *days(2, 8))
    assert rows_of(shop, "events where id in (8, 13)", "count(*), count(distinct seen)") == [(2, 1)]


def test_a_batch_that_spoils_the_table_is_stopped_before_the_last(shop):
    load(shop, [(id_, None if day == 4 else amount, day) for id_, amount, day in ROWS if id_ not in (8, 13)])
    assert "the contract promises 90%" in shop.dbt("run", *days(4, 6), expect=1).output
    assert rows_of(shop, "events where amount is null", "id") == [(1,)]
    assert stages_of(shop) == set()


def test_a_backfill_scans_the_whole_table_once(new_project):
    project = new_project("postgres")
    write(project)
    load(project, ROWS[1:])
    project.dbt("run", *days(1, 2))
    scans = costs_of(project, "build", *days(1, 8)).scans
    assert ['"events"' in sql.replace('as "events"', "") for sql in scans] == [False] * 7 + [True]


@pytest.mark.parametrize("system", ["duckdb", "postgres"])
def test_a_blocked_refresh_with_new_columns_leaves_the_old_table(new_project, system):
    project = new_project(system)
    write(project)
    load(project, ROWS)
    project.dbt("run", *days(1, 8))
    write(project, [*COLUMNS, {**AMOUNT, "name": "fee"}], ", {{ var('fee') }} as fee")
    project.dbt("run", "--full-refresh", "--vars", "fee: -1", *days(1, 3), expect=1)
    assert [len(row) for row in rows_of(project, "events", "*")] == [3] * len(ROWS)
    project.dbt("build", "--full-refresh", "--vars", "fee: 1", *days(1, 8))
    assert rows_of(project, "events", "count(*), sum(fee)") == [(len(ROWS), len(ROWS))]


@pytest.mark.parametrize("system", on("duckdb", "dbt-v2"))
def test_a_key_with_the_partition_column_is_looked_for_only_near_the_new_rows(new_project, system):
    project = new_project(system)
    key = [ID, COLUMNS[1], {**COLUMNS[2], "primaryKey": True}]
    select = SELECT.format(more="").partition(" where ")[0]
    project.write("models/events.sql", f"{{{{ config({incremental('append', event_time='seen')}) }}}} {select}")
    own = options(on_violation="block", scope="batch")
    project.write("contracts/events.yaml", contract("events", key, customProperties=own))
    project.generate("--strict")
    for rows, code in (([(1, 1, 1), (1, 1, 8)], 0), ([(1, 1, 8)], 1)):
        load(project, rows)
        run = project.dbt("run", expect=code)
    assert "is null or repeated in 1 row" in run.output
    assert "\"seen\" between cast('2024-01-07' as" in project.read("logs/dbt.log")


def test_a_row_that_moves_to_an_earlier_period_and_is_held_keeps_its_copy(new_project):
    project = new_project("duckdb", settings={"max_quarantined_percent": 100})
    write(project, [ID, AMOUNT, COLUMNS[2]], on_violation="quarantine")
    for rows, published, held in (
        ([(1, 1, 1), (2, 2, 2), (3, 3, 2)], [(1, 1), (2, 2), (3, 3)], []),
        ([(1, 1, 1), (2, -1, 1), (3, 3, 2)], [(1, 1), (2, 2), (3, 3)], [(2, -1)]),
        ([(1, 1, 1), (2, 5, 1), (3, 3, 2)], [(1, 1), (2, 5), (3, 3)], []),
    ):
        load(project, rows)
        project.dbt("run", *days(1, 2))
        assert [rows_of(project, name, "id, amount") for name in ("events", "events__quarantine")] == [published, held]


@pytest.mark.parametrize("system", on("duckdb", "dbt-v2"))
def test_a_repeat_in_an_earlier_period_does_not_replace_the_published_row(new_project, system):
    project = new_project(system, settings={"max_quarantined_percent": 100})
    select = SELECT.format(more="").partition(" where")[0]
    project.write("models/sent.sql", f"{{{{ config(event_time='seen') }}}} {select}")
    for name, mode in (("holding", "quarantine"), ("blocking", "block")):
        project.write(f"models/{name}.sql", f"{{{{ config({CONFIG}) }}}} select * from {{{{ ref('sent') }}}}")
        project.write(f"contracts/{name}.yaml", contract(name, COLUMNS, customProperties=options(on_violation=mode)))
    project.generate()
    good = [(1, 1, 1), (2, 2, 2), (3, 3, 3)]
    load(project, good)
    project.dbt("run", *days(1, 3))
    load(project, [*good, (3, 4, 1)])
    project.dbt("run", *days(1, 3), expect=1)
    assert [rows_of(project, name, "amount") for name in ("holding", "blocking")] == [[(1,), (2,), (3,)]] * 2
    assert rows_of(project, "holding__quarantine", "id, amount") == [(3, 4)]

    load(project, [*good[:2], (3, 4, 1)])  # now the row has moved
    project.dbt("run", *days(1, 3))
    assert [rows_of(project, name, "amount") for name in ("holding", "blocking")] == [[(1,), (2,), (4,)]] * 2
    assert rows_of(project, "holding__quarantine", "id") == []
