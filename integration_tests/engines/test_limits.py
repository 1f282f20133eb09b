"""What a warehouse cannot do is said at generation."""

import json

import pytest
import yaml

from harness.project import contract, options

COLUMNS = [
    {"name": "id", "physicalType": "uuid", "primaryKey": True},
    {"name": "code", "physicalType": "varchar", "required": True, "logicalTypeOptions": {"pattern": "^(?!x)"}},
    {"name": "scores", "physicalType": "integer[]", "logicalTypeOptions": {"minItems": 1}},
]


@pytest.fixture
def explain(new_project):
    def run(*adapters):
        project = new_project("duckdb", settings={"adapters": list(adapters)})
        project.write("contracts/a.yaml", contract("orders", COLUMNS, customProperties=options(on_violation="block")))
        warnings = project.generate("--scaffold").stderr
        model = yaml.safe_load(project.read("models/orders.generated.yml"))["models"][0]
        return warnings, model, json.loads(project.odcs("explain", "--format", "json").stdout)["clauses"]

    return run


def statuses(clauses, id_):
    return {clause["status"] for clause in clauses if clause["id"] == id_}


@pytest.mark.parametrize(
    ("adapter", "not_null", "unenforced"),
    [
        ("trino", True, set()),
        ("spark", False, set()),
        ("databricks", True, set()),
        ("snowflake", True, {"code.pattern"}),
        ("bigquery", False, {"code.pattern"}),
        ("redshift", True, {"scores.minItems"}),
    ],
)
def test_limits_are_reported(explain, adapter, not_null, unenforced):
    warnings, model, clauses = explain(adapter)
    assert "cannot-gate" not in warnings
    assert {clause["id"] for clause in clauses if clause["gated"]} >= {"primaryKey", "code.required"}
    assert (f"{adapter} has no uuid" in warnings) == (adapter != "trino")
    assert "constraints" not in model
    assert ("constraints" in model["columns"][1]) == not_null
    assert {clause["id"] for clause in clauses if clause["status"] == "not_enforced"} == unenforced
    assert all(statuses(clauses, id_) == {"not_enforced"} and f"`{id_}`" in warnings for id_ in unenforced)


@pytest.mark.parametrize(("adapter", "spelled"), [("bigquery", "geography"), ("duckdb", "text")])
def test_a_type_that_only_some_warehouses_have_reaches_those_and_warns_on_others(new_project, adapter, spelled):
    project = new_project("duckdb", settings={"adapters": [adapter]})
    project.write("contracts/a.yaml", contract("places", [{"name": "area", "physicalType": "GEOGRAPHY"}]))
    assert ("unknown-type" in project.generate("--scaffold").stderr) == (adapter == "duckdb")
    assert f"data_type: {spelled}\n" in project.read("models/places.generated.yml")


def test_a_clause_that_one_of_two_warehouses_lacks_is_listed_both_ways(explain):
    _, _, clauses = explain("duckdb", "redshift")
    assert statuses(clauses, "scores.minItems") == {"enforced", "not_enforced"}


def test_databricks_never_meets_a_constraint_that_is_switched_off(explain):
    """dbt-databricks stops at a `custom` constraint with no expression."""
    _, model, _ = explain("postgres", "databricks")
    assert "custom" not in json.dumps(model)
    assert model["columns"][1]["constraints"][0]["type"] == "not_null"
