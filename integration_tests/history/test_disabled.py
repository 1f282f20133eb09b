"""A contracted node that this target disables takes its tests with it, and disturbs no other."""

import pytest

from harness.history import table
from harness.loads import AMOUNT, DAY, ID, add_model, load, show_rows
from harness.pages import pages_of
from harness.project import contract, options
from harness.systems import on


@pytest.mark.parametrize("system", on("duckdb", "dbt-1.9", "dbt-v2"))
def test_the_others_are_gated_and_recorded(new_project, system):
    project = new_project(system, settings={"history": True}, sources={"shop": {"+enabled": False}})
    add_model(project, "absent", on_violation="block")
    project.write(
        "models/absent.sql", "{{ config(enabled=target.name == 'prod') }}" + project.read("models/absent.sql")
    )
    source = options(source={"name": "raw", "schema": "main"})
    project.write("contracts/people.yaml", contract("people", [ID], customProperties=source))
    add_model(project, "orders", on_violation="block")
    linked = {**DAY, "relationships": [{"to": "absent.yaml#/schema/absent/properties/id"}]}
    add_model(project, "linked", columns=(ID, AMOUNT, linked), on_violation="block")
    project.generate()
    load(project, [(1, 1, 1)])

    assert "dbt_odcs: warning" not in project.dbt("build").output
    load(project, [(1, -1, 1)])
    assert project.dbt("build", expect=1).output.count("amount is") >= 2

    assert {row["node_name"] for row in table(project, "odcs_clause_status")} == {"orders", "linked"}
    assert "| -1" in show_rows(project, "{model: orders}").replace("  ", "").replace("|-1", "| -1")
    statuses = {name: page.data["status"] for name, page in pages_of(project).items()}
    assert statuses == {"absent": "unknown", "people": "unknown", "orders": "blocked", "linked": "blocked"}
