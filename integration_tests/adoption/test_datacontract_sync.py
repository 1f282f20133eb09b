"""Adopts what the real `datacontract dbt sync` writes."""

import shutil
import subprocess

import pytest
import yaml

from harness.asking import ask
from harness.environments import program
from harness.project import contract

pytestmark = pytest.mark.extended

ORDERS = [
    {"name": "id", "logicalType": "integer", "primaryKey": True, "description": "The number.", "tags": ["key"]},
    {
        "name": "status",
        "logicalType": "string",
        "required": True,
        "logicalTypeOptions": {"pattern": "^[a-z]+$"},
        "quality": [{"metric": "invalidValues", "mustBe": 0, "arguments": {"validValues": ["paid", "lost"]}}],
    },
    {"name": "amount", "logicalType": "number", "logicalTypeOptions": {"minimum": 0}},
    {"name": "customer_id", "logicalType": "integer", "relationships": [{"to": "customers.id"}]},
]
HAND_WRITTEN = """version: 2
models:
  - name: customers
    columns:
      - name: id
        data_tests: [not_null]
      - name: email
        description: Where to write.
        data_tests: [unique]
"""


def sync_and_build(project, *paths):
    peer = program("datacontract-cli", "datacontract")
    subprocess.run([peer, "dbt", "sync", *paths], cwd=project.root, check=True, capture_output=True)
    project.dbt("build")


def test_synced_versions_gain_only_their_types(new_project):
    project = new_project("duckdb")

    def version(major, **type_):
        column = {"name": f"id{major}", "logicalType": "integer", "required": True, **type_}
        return contract("orders", [column], version=f"{major}.0.0", table={"description": f"Version {major}."})

    paths = {major: f"contracts/orders-v{major}.odcs.yaml" for major in (1, 2)}
    for major, path in paths.items():
        project.write(path, version(major))
        project.write(f"models/orders_v{major}.sql", f"select 1 as id{major}")
    sync_and_build(project, *paths.values())
    ask(project, "adopt", "orders", "--strict")
    for major, path in paths.items():
        assert yaml.safe_load(project.read(path)) == version(major, physicalType="integer")
    assert set(project.dbt("build").statuses.values()) == {"success", "pass"}


def test_a_synced_project_keeps_its_contract_and_its_own_tests(new_project):
    project = new_project("duckdb")
    written = contract("orders", ORDERS)
    written["schema"].append({"name": "customers", "properties": [{"name": "id", "required": True, "unique": True}]})
    project.write("shop.odcs.yaml", written)
    project.write("models/schema.yml", HAND_WRITTEN)
    project.write("models/customers.sql", "select 1 as id, 'a@example.com' as email")
    project.write(
        "models/orders.sql",
        "{{ config(materialized='table') }} select 1 as id, '{{ var('status', 'paid') }}' as status,"
        " cast(2.5 as decimal(9,2)) as amount, 1 as customer_id",
    )
    sync_and_build(project, "shop.odcs.yaml")

    assert "error[missing-contract]" in ask(project, "adopt", "orders", expect=2)
    (project.root / "contracts").mkdir()
    (project.root / "shop.odcs.yaml").rename(project.root / "contracts/shop.odcs.yaml")
    done = ask(project, "adopt", "orders", "--strict")

    assert "note[also-adopted] `customers`" in done and "note[synced-tests]" in done
    assert sorted(path.name for path in project.root.glob("models/*.yml")) == [
        "customers.generated.yml",
        "groups.generated.yml",
        "orders.generated.yml",
    ]
    orders, customers = yaml.safe_load(project.read("contracts/shop.odcs.yaml"))["schema"]
    types = ("integer", "varchar", "decimal(9,2)", "integer")
    assert orders == {
        **written["schema"][0],
        "properties": [{**each, "physicalType": type_} for each, type_ in zip(ORDERS, types, strict=True)],
    }
    email = {"name": "email", "logicalType": "string", "physicalType": "varchar", "description": "Where to write."}
    assert customers["properties"][1] == {**email, "unique": True}
    assert set(project.dbt("build").statuses.values()) == {"success", "pass"}
    shutil.rmtree(project.root / "tests" / "datacontract_cli")
    assert "status.invalidValues" in project.dbt("build", "--vars", "{status: odd}", expect=1).output
