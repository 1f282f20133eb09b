"""Whose a side table is, and what becomes of a held row and of its published copy."""

import pytest

from harness.loads import AMOUNT, DAY, ID, add_model, incremental, load, rows_of, show_rows, stages_of, tables_of
from harness.project import contract

FIRST = [(1, 10, 1), (2, 20, 1)]
SECOND = [(1, -1, 1), (2, 21, 1), (3, 30, 2)]
MERGE = incremental("merge", "id")
SNAPSHOT = {"strategy": "check", "check_cols": "all", "unique_key": "id", "hard_deletes": "invalidate"}
LIMITED = (ID, AMOUNT, {**DAY, "logicalTypeOptions": {"maximum": 5}})
SETTINGS = {"on_violation": "quarantine", "max_quarantined_percent": 100}


@pytest.fixture(scope="module")
def shop(new_project, adapter):
    project = new_project(adapter, settings=SETTINGS)
    add_model(project, "whole")
    add_model(project, "fixed", config=MERGE)
    add_model(project, "taken", config=MERGE)
    add_model(project, "blocked", on_violation="block")
    for name in ("taken", "blocked"):
        project.write(f"models/{name}__rejected.sql", "{{ config(materialized='table') }} select 7 as id")
    project.warehouse.sql("create table main.taken__quarantine as select 8 as id")
    project.write("models/report.sql", "select * from {{ ref('fixed') }}")
    project.write("models/daily.sql", f"{{{{ config({MERGE}) }}}} select * from {{{{ ref('report') }}}}")
    project.write(
        "snapshots/kept.yml", {"snapshots": [{"name": "kept", "relation": "ref('whole')", "config": SNAPSHOT}]}
    )
    project.generate("--strict")
    load(project, FIRST)
    project.dbt("build")
    load(project, SECOND)
    project.second = project.dbt("build", "--exclude", "*__rejected", expect=1)
    return project


def test_a_table_keeps_the_last_good_copy_of_a_held_row(shop):
    assert (rows_of(shop, "whole"), rows_of(shop, "whole__quarantine")) == ([FIRST[0], *SECOND[1:]], SECOND[:1])
    assert rows_of(shop, "kept where dbt_valid_to is null") == [FIRST[0], *SECOND[1:]]


def test_someone_else_s_table_of_the_same_name_is_left_alone(shop):
    assert [rows_of(shop, name, "*") for name in ("taken__rejected", "blocked__rejected")] == [[(7,)]] * 2
    assert rows_of(shop, "taken__quarantine", "*") == [(8,)]
    assert (rows_of(shop, "taken__quarantine_odcs"), rows_of(shop, "blocked__rejected_odcs")) == (SECOND[:1], SECOND)
    assert "blocked__rejected_odcs" in shop.second.result("blocked.v1")["message"]
    assert "| 1 | -1 | 1 | amount.minimum |" in show_rows(shop, "{model: taken}")


def test_a_fix_outlives_the_next_load_and_its_replay_names_who_will_miss_it(shop):
    shop.warehouse.sql("update main.fixed__quarantine set amount = 11")
    shop.dbt("run", "-s", "fixed")
    assert rows_of(shop, "fixed__quarantine") == [(1, 11, 1)]
    output = shop.dbt("run", "-s", "fixed", "--vars", "odcs_replay: fixed").output
    assert (rows_of(shop, "fixed"), rows_of(shop, "fixed__quarantine")) == ([(1, 11, 1), *SECOND[1:]], SECOND[:1])
    assert "run: dbt build --select daily+ --full-refresh" in output
    shop.warehouse.sql("update main.fixed__quarantine set amount = 12")
    shop.dbt("run", "-s", "fixed", "--vars", "odcs_replay: fixed")
    assert rows_of(shop, "fixed")[0] == (1, 12, 1)


def test_a_replay_takes_the_fix_before_a_later_bad_row_and_tells_of_a_fix_that_it_drops(new_project):
    project = new_project("duckdb", settings=SETTINGS)
    add_model(project, "orders", config=MERGE)
    project.generate()
    load(project, [(1, -1, 1), (2, -1, 1), (3, 3, 1)])
    project.dbt("run")
    project.warehouse.sql("update main.orders__quarantine set amount = 10")
    load(project, [(1, -1, 2)])
    project.dbt("run")
    load(project, [(2, 2, 2)])
    output = project.dbt("run", "--vars", "odcs_replay: orders").output
    assert rows_of(project, "orders") == [(1, 10, 1), (2, 2, 2), (3, 3, 1)]
    assert rows_of(project, "orders__quarantine") == [(1, -1, 2)]
    assert "1 edited row(s) left the quarantine without a replay" in output


def test_a_pre_hook_that_deletes_rows_loses_no_copy_and_hides_no_change(new_project):
    project = new_project("postgres", settings=SETTINGS)
    purge = "{% do run_query('delete from ' ~ this ~ ' where id = 1') if execute and is_incremental() %}"
    project.write("macros/purge.sql", f"{{% macro purge() %}}{purge}{{% endmacro %}}")
    config = incremental("delete+insert", "id", pre_hook="{{ purge() }}")
    add_model(project, "holding", config=config)
    add_model(project, "lasting", config=config, source="other", deletes="forbid")
    late = {"sql": "update {{ this }} set day = 2", "transaction": False}
    add_model(project, "late", config={"post_hook": late}, source="other")
    project.generate()
    for rows, other, code in ((FIRST, FIRST, 0), (SECOND, SECOND[1:], 1)):
        load(project, rows)
        load(project, other, "other")
        run = project.dbt("run", expect=code)
    assert rows_of(project, "holding") == rows_of(project, "lasting") == FIRST
    assert "Let the incremental strategy replace the rows" in run.result("holding.v1")["message"]
    assert "late: a post-hook changes the rows once they are published" in run.output


def test_a_table_that_has_the_bad_row_already_gives_it_up(project):
    add_model(project, "orders")
    project.generate()
    load(project, SECOND)
    project.dbt("run")
    project.configure(**SETTINGS)
    project.generate()
    project.dbt("build")
    assert (rows_of(project, "orders"), rows_of(project, "orders__quarantine")) == (SECOND[1:], SECOND[:1])


def test_an_old_copy_that_stays_is_audited(project):
    project.configure(**SETTINGS)
    models = {"merged": MERGE, "by_id": incremental("delete+insert", "id"), "whole": None}
    for columns, rows, code in (((ID, AMOUNT, DAY), [(1, 10, 9)], 0), (LIMITED, [(1, -1, 1)], 1)):
        for name, config in models.items():
            add_model(project, name, config=config, columns=columns)
        project.generate()
        load(project, rows)
        run = project.dbt("run", expect=code)
    for name in models:
        message = run.result(f"{name}.v1")["message"]
        assert "[day.maximum]" in message and "The published copy of a held row stays" in message


def test_a_long_chain_and_a_number_that_is_too_large_are_held(project):
    project.configure(**SETTINGS)
    add_model(project, "tree", columns=(ID, AMOUNT, {**DAY, "relationships": [{"to": "tree.id"}]}))
    prices = (
        "select 1 as id, cast(12345.678 as decimal(12, 3)) as price union all select 2, cast(1.5 as decimal(12, 3))"
    )
    for name, mode in (("holding", "quarantine"), ("blocking", "block")):
        project.write(f"models/{name}.sql", prices)
        document = contract(name, [ID, {"name": "price", "physicalType": "decimal(4,2)"}])
        project.write(
            f"contracts/{name}.yaml",
            {**document, "customProperties": [{"property": "dbt", "value": {"on_violation": mode}}]},
        )
    project.generate("--strict")
    load(project, [(1, -1, None), *[(n, 1, n - 1) for n in range(2, 13)], (20, 1, None)])
    run = project.dbt("run", expect=1)
    assert rows_of(project, "tree", "id") == [(20,)]
    assert len(rows_of(project, "tree__quarantine")) == 12
    if "data type mismatch" not in run.output:  # dbt v2 compares the digits too
        assert rows_of(project, "holding__quarantine", "id, odcs_clauses") == [(1, "price.column")]
        assert "price is too large for its type in 1 row" in run.result("blocking.v1")["message"]
        assert "[price.column; warning]" in run.output
        built = project.dbt("build", "-s", "holding")
        assert built.result("holding_v1_drift")["status"] == "warn"
    assert "blocking" not in tables_of(project)


@pytest.mark.parametrize("name", ["odcs_held_at", "odcs_full_refresh"])
def test_a_column_name_that_the_gate_needs_is_refused_at_generation(new_project, name):
    project = new_project("duckdb", settings=SETTINGS)
    add_model(project, "orders", columns=(ID, {"name": name, "physicalType": "timestamp"}))
    assert f"need the column name `{name}`" in project.generate(expect=None).stderr
    assert not (project.root / "models/orders.generated.yml").exists()


def test_a_quarantine_of_the_first_format_keeps_its_rows_and_replays_under_a_publication(new_project):
    project = new_project("postgres", settings=SETTINGS)
    add_model(project, "orders", config=incremental("append"), columns=({**ID, "primaryKey": False}, AMOUNT, DAY))
    project.generate()
    load(project, FIRST)
    project.warehouse.sql(
        "create publication everything for all tables; create table main.orders as select * from main.raw;"
        "create table main.orders__quarantine as select id, 5 as amount, 1 as day,"
        " text 'amount.minimum' as odcs_clauses, text 'run' as odcs_invocation_id, localtimestamp as odcs_held_at"
        " from generate_series(5, 6) as id;"
        "create table main.orders__rejected as select * from main.raw"
    )
    load(project, [(3, 30, 1)])
    assert "needs a key" in project.dbt("run", "--vars", "odcs_replay: orders").output
    assert rows_of(project, "orders__quarantine") == [(5, 5, 1), (6, 5, 1)]

    add_model(project, "orders", config=incremental("append"))
    project.generate()
    load(project, [(4, -1, 1)])
    project.dbt("run", "--vars", "odcs_replay: orders")
    assert rows_of(project, "orders", "id") == [(n,) for n in (1, 2, 3, 5, 6)]
    assert (rows_of(project, "orders__quarantine"), rows_of(project, "orders__rejected")) == ([(4, -1, 1)], FIRST)
    assert stages_of(project) == set()


def test_many_gated_tables_build_at_once_on_duckdb(new_project):
    project = new_project("duckdb", settings={"on_violation": "block"})
    for number in range(20):
        add_model(project, f"t{number:02}", config={"indexes": [{"columns": ["day"]}]} if number % 5 == 0 else None)
    project.generate("--strict")
    load(project, FIRST)
    for _ in range(3):
        project.dbt("run", "--threads", "8")


def test_a_row_that_a_rebuilt_table_holds_again_keeps_its_time(new_project, adapter):
    project = new_project(adapter, settings=SETTINGS)
    add_model(project, "events", columns=({"name": "id", "physicalType": "integer"}, AMOUNT, DAY))
    project.generate()
    load(project, [(1, -1, 1), (2, -2, 1), (3, -3, 1), (4, 4, 1)])
    project.dbt("run")
    project.warehouse.sql("update main.events__quarantine set odcs_held_at = '2020-01-01'")
    load(project, [(1, -1, 1), (2, -2, 1), (2, -2, 1), (3, 3, 1), (5, -5, 1)])
    project.dbt("run")
    held = rows_of(project, "events__quarantine", "id, odcs_held_at < '2021-01-01'")
    assert held == [(1, True), (2, False), (2, False), (5, False)]


def test_side_tables_move_to_a_new_holding_schema(project):
    project.configure(**SETTINGS)
    add_model(project, "orders", config=MERGE)
    add_model(project, "blocked", on_violation="block")
    project.generate()
    load(project, SECOND)
    project.dbt("run", expect=1)
    project.warehouse.sql("update main.orders__quarantine set amount = 11")
    project.configure(**SETTINGS, holding_schema="{schema}_held")
    project.generate()
    load(project, SECOND[1:])
    project.dbt("run", "--vars", "odcs_replay: orders")
    assert rows_of(project, "orders") == [(1, 11, 1), *SECOND[1:]]
    assert not tables_of(project) & {"orders__quarantine", "blocked__rejected"}


def test_a_replay_from_another_time_zone_sees_no_newer_row(project):
    project.configure(**SETTINGS)
    config = {**MERGE, "pre_hook": 'set timezone = \'{{ var("zone", "UTC") }}\''}
    select = "select id, amount, cast('2024-01-01 00:00:00+00' as timestamptz) as seen from main.raw"
    project.write("models/orders.sql", f"{{{{ config({config}) }}}} {select}")
    seen = {"name": "seen", "physicalType": "timestamptz"}
    project.write("contracts/orders.yaml", contract("orders", [ID, AMOUNT, seen]))
    project.generate()
    for rows in (FIRST, SECOND):
        load(project, rows)
        project.dbt("run")
    project.warehouse.sql("update main.orders__quarantine set amount = 11")
    load(project, [])
    project.dbt("run", "--vars", "{odcs_replay: orders, zone: Asia/Tokyo}")
    assert rows_of(project, "orders", "id, amount") == [(1, 11), (2, 21), (3, 30)]


def test_a_replay_says_that_a_fix_has_expired(project):
    project.configure(**SETTINGS, quarantine_retention_days=30)
    add_model(project, "orders", config=MERGE)
    project.generate()
    load(project, SECOND)
    project.dbt("run")
    project.warehouse.sql("update main.orders__quarantine set amount = 11, odcs_held_at = '2020-01-01'")
    load(project, [])
    output = project.dbt("run", "--vars", "odcs_replay: orders").output
    assert "1 held row(s) were deleted and not replayed" in output
    assert rows_of(project, "orders__quarantine") == []


def test_a_replay_does_not_undo_a_change_that_was_made_by_hand(project):
    project.configure(**SETTINGS)
    add_model(project, "orders", config=MERGE)
    project.generate()
    for rows in (FIRST, [*SECOND, (4, -1, 2)]):
        load(project, rows)
        project.dbt("run")
    project.warehouse.sql("update main.orders set amount = 12 where id = 1")
    project.warehouse.sql("update main.orders__quarantine set amount = 11")
    load(project, [])
    output = project.dbt("run", "--vars", "odcs_replay: orders").output
    assert "1 held row(s) were not replayed, as the published row with their key is new or has changed" in output
    assert rows_of(project, "orders") == [(1, 12, 1), *SECOND[1:], (4, 11, 2)]
    assert rows_of(project, "orders__quarantine") == [(1, 11, 1)]


def test_the_kept_copy_of_a_held_row_must_pass_the_clauses_that_the_new_rows_pass(project):
    project.configure(**SETTINGS)
    for name in ("limited", "repeated", "plain"):
        add_model(project, name)
    project.generate()
    load(project, [(1, 10, 9), (2, 20, 1)])
    project.dbt("run")
    add_model(project, "limited", columns=(ID, AMOUNT, {**DAY, "logicalTypeOptions": {"maximum": 8}}))
    add_model(project, "repeated", columns=(ID, {**AMOUNT, "unique": True}, DAY))
    project.generate()
    load(project, [(1, -1, 1), (2, 10, 1)])
    run = project.dbt("run", expect=1)
    assert run.statuses == {"limited.v1": "error", "repeated.v1": "success", "plain.v1": "success"}
    assert "[day.maximum]" in run.result("limited.v1")["message"]
    assert rows_of(project, "limited") == rows_of(project, "repeated") == [(1, 10, 9), (2, 20, 1)]
    assert rows_of(project, "repeated__quarantine", "id, odcs_clauses") == [(1, "amount.minimum"), (2, "amount.unique")]
    assert rows_of(project, "plain") == [(1, 10, 9), (2, 10, 1)]
