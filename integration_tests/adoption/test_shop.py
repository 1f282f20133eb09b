"""Adopts a whole project, and compares what dbt does before and after."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from harness.asking import ask
from harness.tables import describe_tables

RAW = """
create schema if not exists landing;
create table if not exists landing."CustomerDump"
  (id integer, email varchar(40), country text, "Nick Name" text, "signUp" date);
create table if not exists landing.orders (id bigint, customer_id integer, status text, amount decimal(10,2),
  is_gift boolean, priority smallint, loaded_at timestamp);
delete from landing."CustomerDump";
delete from landing.orders;
insert into landing."CustomerDump" values (1, 'a@example.com', 'DE', 'A', '2024-01-01'), (2, null, 'DE', null, null);
insert into landing.orders values (1, 1, 'paid', 10.55, false, 1, '2024-01-01'),
  (2, 2, 'no', null, null, 2, '2024-01-02');
"""
# Each is caught by a test of its own, so that one run shows them all: the statement, and what reports it afterwards.
FAULTS = {
    "source_unique_raw_customers_id": ('insert into landing."CustomerDump" (id) values (1)', "id.unique"),
    "source_relationships_raw_orders": (
        "update landing.orders set customer_id = 7 where id = 2",
        "raw_orders_customer_id",
    ),
    "unique_stg_orders_order_id": ("update landing.orders set id = 1", "stg_orders_v1_quality"),
    "not_null_stg_customers": ('insert into landing."CustomerDump" (id) values (null)', "stg_customers_v1_quality"),
    "unique_orders_order_id": ("update {orders} set order_id = 1", "order_id.unique"),
    "relationships_orders": ("update {orders} set customer_id = 9", "orders_v1_customer_id_relationship"),
    "accepted_values_orders_status": ("update {orders} set status = 'Paid' where status = 'no'", "status.enum"),
    "accepted_values_orders_is_gift": ("update {orders} set is_gift = true", "is_gift.enum"),
    "accepted_values_orders_priority": ("update {orders} set priority = 3", "priority.enum"),
    "at_least_orders": ("update {orders} set amount = -1 where amount is null", "at_least_orders"),
    "paid_orders_have_an_amount": ("update {orders} set amount = null where amount > 0", "paid_orders_have_an_amount"),
    "no_more_rows_than_orders": ("insert into {orders} (order_id) values (5)", "no_more_rows_than_orders"),
    "relationships_customers": ("update {customers} set country = 'XX'", "customers_v1_country_relationship"),
    "unique_revenue_v2": ("insert into {revenue} values (1, 0)", "revenue_v2_quality"),
    "at_least_revenue_v2": ("update {revenue} set total = 0", "at_least_revenue_v2"),
}


def failures_on_bad_data(project):
    relations = {node["name"]: node["relation_name"] for node in nodes(project)}
    relations["revenue"] = project.manifest["nodes"]["model.shop.revenue.v2"]["relation_name"]
    for statement, _ in FAULTS.values():
        project.warehouse.sql(statement.format(**relations))
    run = project.dbt("test", "--exclude", "test_type:unit", expect=1)
    assert "error" not in run.statuses.values(), run.output
    return [name for name, status in run.statuses.items() if status == "fail"], run.output


def nodes(project):
    return [node for node in project.manifest["nodes"].values() if node["resource_type"] == "model"]


@pytest.fixture(scope="module", params=["duckdb", pytest.param("postgres", marks=pytest.mark.extended)])
def adapter(request):
    return request.param


def built_shop(new_project, adapter):
    project = new_project(adapter, models={"shop": {"marts": {"+materialized": "table", "+schema": "marts"}}})
    shutil.copytree(Path(__file__).with_name("shop"), project.root, dirs_exist_ok=True)
    project.warehouse.sql(RAW)
    project.dbt("build")
    return project


@pytest.fixture(scope="module")
def shop(new_project, adapter):
    project = built_shop(new_project, adapter)
    project.dbt("docs", "generate", "--no-compile")
    before = SimpleNamespace(tables=describe_tables(project.warehouse), manifest=project.manifest)
    adoption = project.odcs("adopt", "--all", "--manifest", "target/manifest.json")  # so from the catalog
    build = project.dbt("build")
    after = SimpleNamespace(tables=describe_tables(project.warehouse), manifest=project.manifest)
    return SimpleNamespace(project=project, before=before, after=after, adoption=adoption, build=build)


def test_every_table_keeps_its_name_types_and_rows(shop):
    assert len(shop.before.tables) == 11
    assert shop.after.tables == shop.before.tables


def test_the_build_passes_with_the_unit_test_and_the_one_warning_it_had(shop):
    others = {
        name: status for name, status in shop.build.statuses.items() if status not in ("pass", "success", "no-op")
    }
    assert others == {"not_null_customers_v1_email": "warn"}
    assert any("orders_keep_their_amount" in name for name in shop.build.statuses)
    assert shop.build.statuses["totals_add_up"] == "pass"


def test_only_the_ephemeral_model_is_skipped(shop):
    problems = [line for line in shop.adoption.stderr.splitlines() if "warning[" in line]
    assert len(problems) == 1 and "Skipped `paid_orders`" in problems[0], shop.adoption.stderr
    assert shop.build.statuses["unique_paid_orders_order_id"] == "pass"  # through an anchor of a removed entry


def test_docs_config_and_exposures_are_as_they_were(shop):
    def facts(manifest):
        return {
            (node["relation_name"], key): value
            for node in (*manifest["nodes"].values(), *manifest["sources"].values())
            if node["resource_type"] in ("model", "source")
            for key, value in {
                **{key: node.get(key) for key in ("description", "source_description", "loader", "freshness")},
                **{key: node["config"].get(key) for key in ("materialized", "post-hook", "loaded_at_field")},
                **{name: (column["description"], column["tags"]) for name, column in node["columns"].items()},
                "tags": sorted(node["tags"]),
                "latest": node.get("version") == node.get("latest_version"),
            }.items()
        }

    before, after = facts(shop.before.manifest), facts(shop.after.manifest)
    assert {key: after.get(key) for key in before} == before
    parents = shop.after.manifest["exposures"]["exposure.shop.board"]["depends_on"]["nodes"]
    assert sorted(parents) == ["model.shop.orders.v1", "model.shop.revenue.v1", "source.shop.raw.orders"]


def test_the_contract_has_clauses_and_jinja_as_written(shop):
    text = shop.project.read("contracts/orders.odcs.yaml")
    contract = yaml.safe_load(text)
    properties = {each["name"]: each for each in contract["schema"][0]["properties"]}
    assert contract["team"] == {"name": "Finance", "members": [{"username": "finance@example.com", "role": "owner"}]}
    assert properties["order_id"] == {
        "name": "order_id",
        "logicalType": "integer",
        "physicalType": "bigint",
        "description": "The shop's number.",
        "required": True,
        "unique": True,
    }
    assert properties["customer_id"]["relationships"] == [
        {"to": "customers.odcs.yaml#/schema/customers/properties/customer_id"}
    ]
    assert properties["status"]["enum"] == [{"value": "placed"}, {"value": "paid"}, {"value": "no"}]
    assert "{{ doc('orders') }}" in text and "if target.name == 'dev'" in text and "var('floor', 0)" in text


def test_the_result_is_valid_and_settled(shop):
    shop.project.generate("--check", "--strict")
    assert "error[" not in shop.project.odcs("lint").stdout
    assert "Nothing to change" in ask(shop.project, "adopt", "--all")


@pytest.mark.extended
def test_the_faults_are_those_that_the_old_tests_caught(new_project, adapter):
    failed, _ = failures_on_bad_data(built_shop(new_project, adapter))
    assert [old for old in FAULTS if not any(name.startswith(old) for name in failed)] == []


def test_every_fault_is_still_caught(shop):
    failed, output = failures_on_bad_data(shop.project)
    breaches = [line for line in output.splitlines() if "contract promises" in line]
    assert [new for _, new in FAULTS.values() if not any(new in text for text in (*failed, *breaches))] == [], output
