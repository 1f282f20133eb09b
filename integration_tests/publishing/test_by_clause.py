"""`tests: by_clause`, and column keywords that only warn."""

import json

import pytest

from harness.loads import AMOUNT, DAY, ID, add_model, load, rows_of
from harness.project import contract, options
from harness.systems import on

ROWS = [(1, 10, 1), (2, -20, 1), (3, -30, None), (4, -40, 9), (4, 50, 1)]
SECRET_DAY = {**DAY, "classification": "pii", "required": True, "enum": [1]}
SOFT_DAY = {**SECRET_DAY, "customProperties": options(severity="warn")}
SOFT_AMOUNT = {**AMOUNT, "customProperties": options(severity={"minimum": "warn"})}
SOFT_ID = {**ID, "customProperties": options(severity={"primaryKey": "warn"})}
TABLE = {"quality": [{"id": "enough", "metric": "rowCount", "mustBeGreaterThan": 100}]}
LEVELS = [{"property": "completeness", "value": 100, "element": "orders.day"}]


@pytest.fixture(scope="module", params=on("duckdb", "postgres", "dbt-1.9"))
def shop(new_project, request):
    project = new_project(request.param, settings={"max_quarantined_percent": 100})
    schema, by_clause = project.warehouse.schema, options(tests="by_clause")
    linked = {
        **AMOUNT,
        "relationships": [{"to": "soft.id"}],
        "customProperties": options(severity={"relationships": "warn"}),
    }
    for major, stem in ((1, "orders"), (2, "orders_v2")):
        project.write(f"models/{stem}.sql", f"select id, amount, day from {schema}.raw")
        keys = {"version": f"{major}.0.0", "slaProperties": LEVELS, "customProperties": by_clause}
        table = {**TABLE, "physicalType": "view"}
        project.write(f"contracts/{stem}.yaml", contract("orders", [ID, linked, SECRET_DAY], table=table, **keys))
    source = options(source={"name": "lake", "schema": schema}, tests="by_clause")
    project.write("contracts/raw.yaml", contract("raw", [ID, AMOUNT, SOFT_DAY], customProperties=source))
    soft = (SOFT_ID, SOFT_AMOUNT, SOFT_DAY)
    add_model(project, "soft", columns=soft)
    add_model(project, "gated", columns=soft, tests="by_clause", on_violation="block")
    add_model(project, "sifted", tests="by_clause", on_violation="quarantine")
    project.generate("--strict")
    load(project, ROWS)
    project.built = project.dbt("build", "--store-failures", "--log-format-file", "json", expect=1)
    project.log = [json.loads(line)["data"] for line in project.read("logs/dbt.log").splitlines()]
    return project


def stored(shop, test, columns="id, amount, day"):
    found = shop.warehouse.sql(f"select {columns} from {shop.warehouse.schema}_dbt_test__audit.{test}")
    return sorted(map(tuple, found), key=str)


def verdicts(run, prefix):
    results = {name.removeprefix(prefix): run.result(name) for name in run.statuses if name.startswith(prefix)}
    return {name: (result["status"], result["failures"]) for name, result in results.items()}


@pytest.mark.parametrize("prefix", ["orders_v1_", "orders_v2_"])
def test_each_clause_has_a_test_on_its_column_that_counts_its_rows(shop, prefix):
    assert verdicts(shop.built, prefix) == {
        "drift": ("pass", 0),
        "primarykey": ("fail", 2),
        "amount_required": ("pass", 0),
        "amount_minimum": ("fail", 3),
        "amount_relationship": ("warn", 5),
        "day_required": ("fail", 1),
        "day_enum": ("fail", 1),
        "day_completeness": ("fail", 1),
        "enough": ("fail", 1),
    }
    columns = {node["name"]: node.get("column_name") for node in shop.manifest["nodes"].values()}
    assert [columns[prefix + name] for name in ("primarykey", "day_completeness", "enough")] == ["id", "day", None]


def test_the_stored_failures_are_the_rows_with_sensitive_columns_masked(shop):
    for test in ("orders_v1_amount_minimum", "lake_raw_amount_minimum", "gated_v1_amount_minimum"):
        assert stored(shop, test) == [(2, -20, "***"), (3, -30, "***"), (4, -40, "***")]
    assert stored(shop, "orders_v1_amount_required") == []
    assert stored(shop, "orders_v1_enough", "clause, measured") == [("enough", "5")]
    assert stored(shop, "sifted_v1_amount_minimum", "id") == [(2,), (3,), (4,)]
    assert verdicts(shop.built, "sifted_v1_")["amount_minimum"] == ("warn", 3)


def test_a_keyword_that_only_warns_stops_nothing(shop):
    assert rows_of(shop, "soft") == rows_of(shop, "gated") == ROWS
    assert verdicts(shop.built, "soft_v1_")["quality"] == ("warn", 4)
    assert [verdicts(shop.built, "lake_raw_")[name] for name in ("day_enum", "amount_minimum")] == [
        ("warn", 1),
        ("fail", 3),
    ]


def test_the_gate_and_its_tests_measure_once(shop):
    scans = [each for each in shop.log if " as m1" in each.get("sql", "") and "gated" in each["conn_name"]]
    assert [each["conn_name"] for each in scans] == ["model.shop.gated.v1"]


def test_a_clause_can_be_selected_or_left_out(shop):
    run = shop.dbt("test", "-s", "orders_v1_amount_*", "--exclude", "orders_v1_amount_minimum")
    assert run.statuses == {"orders_v1_amount_required": "pass", "orders_v1_amount_relationship": "warn"}
