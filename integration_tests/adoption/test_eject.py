"""A project gives the same results before `adopt`, under contract, and after `eject` with the package gone."""

import pytest
import yaml

from harness import systems
from harness.asking import ask
from harness.project import contract, options

ORDERS = """{{ config(materialized='table') }}
select cast(1 as integer) as id, cast('paid' as varchar) as status, 1 as customer_id, 5 as amount,
  cast('ab' as varchar) as code, current_timestamp - interval '{{ var("age", 0) }} days' as seen
union all select {{ var('id', 2) }}, '{{ var("status", "new") }}', {{ var('customer', 1) }}, {{ var('amount', 0) }},
  '{{ var("code", "cd") }}', null"""
COLUMNS = [
    {"name": "id", "description": "The key.", "data_tests": ["unique"]},
    {"name": "status", "data_tests": [{"accepted_values": {"arguments": {"values": ["new", "paid"]}}}]},
    {
        "name": "customer_id",
        "data_tests": [{"relationships": {"arguments": {"to": "source('raw', 'customers')", "field": "id"}}}],
    },
]
FAULTS = ("id: 1", "status: lost", "customer: 9", "amount: -1", "amount: 99", "code: x", "age: 3")


@pytest.mark.parametrize("system", systems.on("duckdb", "postgres"))
def test_the_same_rows_fail_without_the_package(new_project, system):
    project = new_project(system, settings={"on_violation": "block", "adapters": ["duckdb", "postgres"]})
    schema = project.warehouse.schema
    project.warehouse.sql(f"create table {schema}.customers as select 1 as id")
    project.write("models/orders.sql", ORDERS)
    project.write("models/totals.sql", "select id from {{ ref('orders') }}")
    source = {"name": "raw", "schema": schema, "tables": [{"name": "customers", "columns": COLUMNS[:1]}]}
    project.write("models/own.yml", {"models": [{"name": "orders", "columns": COLUMNS}], "sources": [source]})
    project.dbt("run")
    ask(project, "adopt", "orders", "raw.customers")
    written = yaml.safe_load(project.read("contracts/orders.odcs.yaml"))
    table = written["schema"][0]
    table["properties"][3]["logicalTypeOptions"] = {"minimum": 0}
    table["properties"][4]["logicalTypeOptions"] = {"pattern": "^([a-z]{2}|[{][{] x)$"}
    table["quality"] = [
        {"type": "sql", "query": "select sum(amount) from {object} where code <> '{#'", "mustBeLessThan": 50}
    ]
    written |= {
        "team": {"name": "checkout"},
        "slaProperties": [{"property": "latency", "value": "2d", "element": "seen"}],
    }
    project.write("contracts/orders.odcs.yaml", written)
    key = [{"name": "id", "physicalType": "integer", "relationships": [{"to": "orders.id"}]}]
    project.write("contracts/totals.yaml", contract("totals", key, customProperties=options(on_violation="fail")))
    project.generate()
    project.dbt("build")

    assert "These have no gate now" in project.odcs("eject", "orders").stderr
    assert project.generate("--check", "--strict") and "ref('orders')" in project.read("models/totals.generated.yml")
    assert project.odcs("eject", "--strict")
    (project.root / "dbt_packages/dbt_odcs").unlink()
    files = [
        file for file in project.root.glob("**/*.*") if file.suffix in (".yml", ".sql") and "target" not in file.parts
    ]
    assert not [file for file in files if "odcs" in file.read_text("utf-8")]
    assert (project.root / "contracts/orders.odcs.yaml").exists()

    run = project.dbt("build", "--warn-error")
    assert {"orders.v1", "unique_orders_v1_id", "source_unique_raw_customers_id"} <= run.statuses.keys()
    orders = project.manifest["nodes"]["model.shop.orders.v1"]
    assert orders["contract"]["enforced"] and orders["columns"]["id"]["description"] == "The key."
    faults, failed = FAULTS if system == "duckdb" else FAULTS[-2:], set()  # the last two have SQL of their own
    for fault in faults:
        statuses = project.dbt("build", "--select", "orders", "--exclude", "totals", "--vars", fault, expect=1).statuses
        (name,) = (name for name, status in statuses.items() if status not in ("pass", "success"))
        assert statuses[name] == "fail"
        failed.add(name)
    assert len(failed) == len(faults)


def test_adopting_an_ejected_model_leaves_its_contract_as_it_was(new_project):
    project = new_project("duckdb", settings={"on_violation": "block"}, models={"+materialized": "table"})
    column = {"name": "id", "data_tests": [{"unique": {"config": {"severity": "warn"}}}, "not_null"]}
    project.write("models/own.yml", {"models": [{"name": name, "columns": [column]} for name in ("gone", "kept")]})
    for name in ("gone", "kept"):
        project.write(f"models/{name}.sql", "select 1 as id")
    project.dbt("run")
    ask(project, "adopt", "gone", "kept")
    before = {path: project.read(path) for path in ("dbt_project.yml", "contracts/gone.odcs.yaml")}
    assert "before a test fails: gone\n" in project.odcs("eject", "gone").stderr
    project.dbt("build")
    project.write("dbt_project.yml", before["dbt_project.yml"])
    ask(project, "adopt", "gone")
    assert project.read("contracts/gone.odcs.yaml") == before["contracts/gone.odcs.yaml"]
    project.dbt("build")
