"""The edges of quarantine, many models to a build."""

import pytest

from harness.loads import AMOUNT, DAY, ID, add_model, incremental, load, rows_of, stages_of
from harness.project import contract

FIRST = [(1, 10, 1), (2, 20, 1)]
SECOND = [(3, -1, 1), (4, 40, 3), (5, 50, 1), (6, 60, 4), (7, 70, 1)]
KEYLESS = ({"name": "id", "physicalType": "integer"}, AMOUNT, DAY)
LONG = "a_model_whose_name_leaves_no_room_for_a_suffix_in_63"
APPEND = incremental("append")


@pytest.fixture(scope="module")
def shop(new_project, adapter):
    project = new_project(adapter, settings={"on_violation": "quarantine", "max_quarantined_percent": 60})
    add_model(project, "capped", config=APPEND, max_quarantined_percent=19.5)
    add_model(project, "at_the_cap", config=APPEND, max_quarantined_percent=20)
    add_model(project, "elsewhere", config=APPEND, holding_schema="{schema}_held")
    add_model(project, LONG, config=APPEND)
    add_model(project, "keyless", config=APPEND, columns=KEYLESS)
    add_model(project, "keyless_days", config=incremental("delete+insert", "day"), columns=KEYLESS)
    add_model(project, "tree", config=APPEND, columns=(ID, AMOUNT, {**DAY, "relationships": [{"to": "tree.id"}]}))
    add_model(project, "too_few", keys={"table": {"quality": [{"metric": "rowCount", "mustNotBe": 4}]}})
    add_model(project, "filtered", config=APPEND, filter="id <> 3 -- a test order")
    project.warnings = project.generate().stderr
    load(project, FIRST)
    project.dbt("run")
    load(project, SECOND)
    project.second = project.dbt("run", expect=1)
    return project


def test_past_the_cap_or_for_another_clause_the_build_is_blocked_whole(shop):
    blocked = {name for name, status in shop.second.statuses.items() if status == "error"}
    assert blocked == {"capped.v1", "keyless.v1", "keyless_days.v1", "too_few.v1"}
    assert "1 of the 5 new rows are at fault" in shop.second.result("capped.v1")["message"]
    for name in ("keyless", "keyless_days"):
        assert "Give its contract a primary key" in shop.second.result(f"{name}.v1")["message"]
        assert f"`{name}` is incremental and has no key" in shop.warnings
    assert "the table has 4 rows" in shop.second.result("too_few.v1")["message"]
    for name in ("capped", "keyless", "keyless_days", "too_few"):
        assert [rows_of(shop, name + part) for part in ("", "__quarantine", "__rejected")] == [FIRST, [], SECOND]
    assert stages_of(shop) == set()


def test_the_children_of_a_held_row_are_held_too(shop):
    assert rows_of(shop, "tree__quarantine", "id, odcs_clauses") == [
        (3, "amount.minimum"),
        (4, "day.relationship"),
        (6, "day.relationship"),
    ]


def test_where_held_rows_go(shop):
    assert shop.warehouse.sql("select id from main_held.elsewhere__quarantine") == [(3,)]
    assert rows_of(shop, LONG, "count(*)") == [(6,)]
    assert rows_of(shop, "filtered__quarantine") == []


def test_a_row_that_is_read_again_is_held_once_and_does_not_count_for_the_cap(shop):
    load(shop, SECOND[:1])
    shop.dbt("run", "-s", "at_the_cap", LONG)
    assert rows_of(shop, "at_the_cap__quarantine") == SECOND[:1]


def test_held_rows_outlive_a_schema_change_and_expire_only_by_the_setting(shop):
    add_model(shop, "elsewhere", config=APPEND, columns=(ID, AMOUNT, {**DAY, "name": "week"}))
    shop.write("models/elsewhere.sql", shop.read("models/elsewhere.sql").replace("day", "day as week"))
    shop.configure(on_violation="quarantine", holding_schema="main_held")
    shop.generate()
    load(shop, [(8, 80, 1)])
    shop.warehouse.sql("update main_held.elsewhere__quarantine set odcs_held_at = odcs_held_at - interval '900 day'")
    shop.dbt("run", "-s", "elsewhere", "--full-refresh")
    assert shop.warehouse.sql("select id, week, day from main_held.elsewhere__quarantine") == [(3, None, 1)]
    load(shop, [])
    shop.dbt("run", "-s", "elsewhere", "--vars", "{odcs_settings: {quarantine_retention_days: 30}}")
    assert shop.warehouse.sql("select id from main_held.elsewhere__quarantine") == []


def test_a_replay_keeps_a_mend_and_never_overwrites_a_newer_row(project):
    project.configure(on_violation="quarantine", max_quarantined_percent=100)
    add_model(project, "mended", config=incremental("merge", "id"))
    add_model(project, "bypassed", config=incremental("delete+insert", "id"), filter="day < 9")
    project.generate()
    load(project, FIRST)
    project.dbt("run")
    load(project, [(1, -1, 1), (2, -2, 1)])
    project.dbt("run")
    for name in ("mended", "bypassed"):
        project.warehouse.sql(f"update main.{name}__quarantine set amount = 0 - amount")
    project.dbt("run", "-s", "mended", "--vars", "odcs_replay: mended")
    assert rows_of(project, "mended") == [(1, 1, 1), (2, 2, 1)]

    load(project, [(1, 77, 1)])
    project.dbt("run", "-s", "bypassed", "--vars", "{odcs_settings: {on_violation: fail}}")
    load(project, [])
    project.dbt("run", "-s", "bypassed", "--vars", "odcs_replay: bypassed")
    assert rows_of(project, "bypassed") == [(1, 77, 1), (2, 2, 1)]


def test_values_that_fit_no_type_are_held_and_outlive_a_change_of_type(new_project):
    project = new_project("postgres", settings={"on_violation": "quarantine", "max_quarantined_percent": 100})
    price = {"name": "price", "physicalType": "numeric(12,2)", "logicalType": "number"}

    def revise(quantity, rows):
        select = f"select * from (values {rows}) as given(id, price, quantity)"
        project.write("models/orders.sql", "{{ config(materialized='incremental') }}" + select)
        columns = [ID, {**price, "logicalTypeOptions": {"maximum": 100}}, {"name": "quantity", **quantity}]
        project.write("contracts/orders.yaml", contract("orders", columns))
        project.generate()

    revise({"physicalType": "text", "logicalType": "integer"}, "(1, 1.5, '1'), (2, 1e12, '2'), (3, 1.5, 'n/a')")
    project.dbt("run")
    revise({"physicalType": "integer"}, "(1, 1.5, 1)")
    project.dbt("run", "--full-refresh")
    held = rows_of(project, "orders__quarantine", "id, quantity, quantity__was_text, odcs_clauses")
    assert held == [(2, None, "2", "price.maximum"), (3, None, "n/a", "quantity.type")]
    assert "fill it from quantity__was_text" in project.dbt("run", "--vars", "odcs_replay: orders", expect=1).output
