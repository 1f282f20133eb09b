"""A contract for some of a table's columns, beside the gate, quarantine and incremental models."""

import pytest

from harness.loads import AMOUNT, ID, add_model, incremental, load, rows_of, show_rows, stages_of
from harness.project import contract, options

LOST = "id, day"
RETYPED = "id, cast(amount + 0.5 as decimal(9,1)) as amount, day"
APPEND = incremental("append")
# By model: its config, what it does on a breach, and what its SQL selects in the second build.
MODELS = {
    "held": (APPEND, "quarantine", "id, amount, day, cast(7 as decimal(9,2)) as more"),
    "blocked": (None, "block", "id, amount, day"),
    "lost": (None, "block", LOST),
    "retyped": (APPEND, "quarantine", RETYPED),
    "ungated": (APPEND, "fail", LOST),
    "plain": (None, "fail", RETYPED),
    "ignoring": ({**APPEND, "on_schema_change": "ignore"}, "fail", "id, abs(amount) as amount, day, 7 as more"),
}


@pytest.fixture(scope="module")
def shop(new_project, adapter):
    enforcing = {"shop": {"blocked": {"+contract": {"enforced": True}}}}
    project = new_project(adapter, settings={"max_quarantined_percent": 60}, models=enforcing)

    def add(name, columns=(ID, AMOUNT)):
        config, mode, _ = MODELS[name]
        add_model(project, name, config=config, columns=columns, extra_columns="allow", on_violation=mode)

    for name in MODELS:
        add(name)
    source = options(source={"name": "crm", "schema": project.warehouse.schema}, extra_columns="allow")
    project.write("contracts/raw.yaml", contract("raw", [ID], customProperties=source))
    project.generate("--strict")
    load(project, [(1, 10, 1)])
    project.dbt("run")
    add("ignoring", (ID, AMOUNT, {"name": "more", "physicalType": "integer"}))
    add("held", (ID, AMOUNT, {"name": "more", "logicalType": "number"}))
    for name, (_, _, selected) in MODELS.items():
        project.write(f"models/{name}.sql", project.read(f"models/{name}.sql").replace("id, amount, day", selected))
    project.generate("--strict")
    load(project, [(2, 20, 2), (3, -1, 2)])
    project.second = project.dbt("build", expect=1)
    return project


def test_a_listed_column_that_is_lost_or_retyped_is_not_published(shop):
    for name, cause in (("lost", "is missing"), ("ungated", "is missing"), ("retyped", "has the type")):
        assert f"amount {cause}" in shop.second.result(f"{name}.v1")["message"]
        assert rows_of(shop, name) == [(1, 10, 1)]
    assert shop.second.statuses["plain_v1_drift"] == "fail"
    assert stages_of(shop) == set()


def test_other_columns_pass_through_the_gate_and_into_quarantine(shop):
    assert rows_of(shop, "held", "id, day, more") == [(1, 1, None), (2, 2, 7)]
    assert rows_of(shop, "held where id = 2", "cast(more as text)") == [("7.00",)]
    assert rows_of(shop, "held__quarantine", "id, day, more") == [(3, 2, 7)]
    assert [shop.second.statuses[name] for name in ("held_v1_drift", "crm_raw_drift")] == ["pass", "pass"]
    assert rows_of(shop, "blocked") == [(1, 10, 1)]
    assert "| 3 | -1 | ***" in show_rows(shop, "{model: blocked}")


def test_a_newly_listed_column_reaches_a_table_that_ignores_new_ones(shop):
    assert rows_of(shop, "ignoring", "id, more") == [(1, None), (2, 7), (3, 7)]


def test_explain_says_that_dbts_contract_is_off(shop):
    assert "dbt's model contract is off, as extra columns are allowed; gated" in shop.odcs("explain", "held").stdout
