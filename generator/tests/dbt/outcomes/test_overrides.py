"""What narrows or softens a clause's test shows in `generate` and `explain`."""

import pytest
from click.testing import CliRunner

from dbt_odcs.cli import cli
from harness.project import contract, options

RULES = [{"metric": "rowCount", "mustBeGreaterThan": 0}, {"id": "own", "engine": "dbt", "implementation": "my_test"}]
COLUMNS = [
    {"name": "id", "physicalType": "integer", "required": True, "unique": True},
    {"name": "at", "physicalType": "date"},
]
OURS, OWN = {"id.required", "id.unique", "rowCount"}, {"own"}
DRIFT = {"id.column", "at.column"}


def explained(folder, tests=None, **own):
    settings = {"adapters": ["postgres"], "on_violation": "block"}
    folder.write("dbt_project.yml", {"name": "shop", "data_tests": tests or {}, "vars": {"dbt_odcs": settings}})
    written = contract("orders", COLUMNS, table={"quality": RULES}, customProperties=options(**own))
    folder.write("contracts/orders.yaml", written)
    return {clause["id"]: clause for clause in folder.run("explain")[1]["clauses"]}


@pytest.mark.parametrize(
    ("tests", "affected"),
    [
        ({"+severity": "warn"}, OURS | OWN | DRIFT),
        ({"+severity": "{{ 'warn' if target.name == 'dev' else 'error' }}"}, OURS | OWN | DRIFT),
        ({"shop": {"where": "id > 0"}}, OURS | OWN),
        ({"shop": {"orders_v1_drift": {"+enabled": False}}}, DRIFT),
        *(
            ({key: value}, OWN)
            for key, value in (("+limit", 0), ("+error_if", "> 9"), ("+warn_if", "> 9"), ("+fail_calc", "0"))
        ),
        ({"+limit": 500, "+severity": "ERROR", "+error_if": "!= 0", "+store_failures": True}, set()),
        ({"+where": "id > 0", "shop": {"+where": None}}, set()),
        ({"shop": {"staging": {"+severity": "warn"}}, "other_package": {"+enabled": False}}, set()),
    ],
)
def test_project_config_is_reported_on_the_clauses_that_it_reaches(folder, tests, affected):
    clauses = explained(folder, tests)
    assert {id_ for id_, clause in clauses.items() if "project_config" in clause} == affected
    assert folder.rules("--strict", expect=int(bool(affected))) == ["config-conflict"] * bool(affected)


def test_a_disabled_test_enforces_nothing_and_a_warning_gates_nothing(folder):
    clauses = explained(folder, {"+enabled": False})
    assert {clauses[id_]["status"] for id_ in ("id.unique", "rowCount", "own")} == {"not_enforced"}
    assert (clauses["id.required"]["detail"], clauses["id.required"]["test"]) == ("not_null constraint", None)
    assert explained(folder)["id.unique"]["gated"] is True
    assert explained(folder, {"+severity": "warn"})["id.unique"]["gated"] is False


@pytest.mark.parametrize(("materialized", "column", "key"), [("table", True, True), ("view", None, False)])
def test_only_a_staged_model_has_gated_clauses(folder, materialized, column, key):
    folder.write("models/orders.sql", f"{{{{ config(materialized='{materialized}') }}}} select 1")
    clauses = explained(folder)
    assert (clauses["id.column"]["gated"], clauses["id.unique"]["gated"]) == (column, key)


def test_a_filter_and_a_window_show_on_the_clauses_that_they_limit(folder):
    clauses = explained(folder, {"+where": "id < 9"}, filter="id > 0", window={"column": "at", "last": "72h"})
    limited = {id_: (each.get("filter"), each["window"]) for id_, each in clauses.items() if "window" in each}
    assert limited == dict.fromkeys(("id.required", "id.unique"), ("id > 0", {"column": "at", "last": "3d"}))
    text = CliRunner().invoke(cli, ["explain", "--project-dir", str(folder.root)]).stdout
    assert (
        "test orders_v1_quality; filter: only rows where id > 0; window: only rows of the last 3d by at;"
        " dbt_project.yml sets `where: id < 9`; gated"
    ) in text


def test_no_constraint_refuses_the_rows_outside_a_filter(folder):
    assert "constraint" in explained(folder, window={"column": "at", "last": "3d"})["id.required"]["detail"]
    assert explained(folder, filter="id > 0")["id.required"]["detail"] == "test orders_v1_quality"
    folder.rules()
    assert "constraints" not in folder.model()["columns"][0]
