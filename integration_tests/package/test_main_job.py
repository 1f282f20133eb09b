"""One contract on one model, through the ways in which people run dbt."""

import json
import shutil

import pytest

from harness.project import contract, measurements, options

PROPERTIES = [
    {"name": "id", "physicalType": "integer", "primaryKey": True},
    {"name": "revenue_usd", "physicalType": "decimal(12,2)", "logicalTypeOptions": {"minimum": 0}},
    {"name": "email", "physicalType": "varchar(40)", "classification": "personal"},
    {"name": "placed_at", "physicalType": "timestamp with time zone"},
    {"name": "share", "logicalType": "number"},
]
PROMISES = [
    {"property": "completeness", "value": 99, "element": "orders.revenue_usd"},
    {"property": "latency", "value": "2h", "element": "orders.placed_at"},
]
ORDERS = """
select cast(n as integer) as {{ var('key', 'id') }},
    cast(case when n > {{ var('nulls', 0) }} then n - {{ var('discount', 0) }} end as decimal(12,2)) as revenue_usd,
    cast('ann@example.org' as varchar(40)) as email,
    current_timestamp - interval '{{ var("age", 1) }} hour' as placed_at,
    cast(2 as double precision) / 3 as share
from generate_series(1, 5) as numbers(n)
"""
TESTS = {f"orders_v1_{kind}" for kind in ("drift", "quality", "completeness", "freshness")}


@pytest.fixture(scope="module")
def shop(new_project, adapter):
    project = new_project(adapter)
    project.write("contracts/orders.odcs.yaml", contract("orders", PROPERTIES, slaProperties=PROMISES))
    project.write("models/orders.sql", ORDERS)
    project.generate()
    return project


def build(project, *flags, expect=0, **variables):
    return project.dbt("build", *flags, "--vars", json.dumps(variables), expect=expect)


def test_good_data_builds_again_and_again_under_its_old_name(shop):
    build(shop)
    run = build(shop, "--full-refresh", "--threads", "4")
    assert run.statuses == {"orders.v1": "success", **dict.fromkeys(TESTS, "pass")}
    assert shop.warehouse.sql("select distinct share from main.orders") == [(2 / 3,)]
    keys = "select count(*) from information_schema.table_constraints where constraint_type = 'PRIMARY KEY'"
    keys += " and table_name = 'orders'"
    assert shop.warehouse.sql(keys) == [(int(shop.warehouse.name == "postgres"),)]


def test_a_renamed_column_stops_the_model(shop):
    run = build(shop, key="order_id", expect=1)
    assert run.statuses["orders.v1"] == "error"
    assert "missing in definition" in run.output


def test_breaches_explain_themselves_and_lead_to_the_rows(shop):
    run = build(shop, "--quiet", "--store-failures", nulls=2, discount=4, age=3, expect=1)
    assert "orders 1.0.0: revenue_usd is 60% complete, the contract promises 99% (owner: checkout)" in run.output
    assert "orders 1.0.0: placed_at is 3h old, the contract promises at most 2h (owner: checkout)" in run.output
    stored = shop.warehouse.sql("select clause, severity, measured from main_dbt_test__audit.orders_v1_quality")
    assert stored == [("revenue_usd.minimum", "error", "1")]
    assert "ann@" not in run.output + shop.read("logs/dbt.log").replace("cast('ann@", "")

    shown = shop.dbt("run-operation", "dbt_odcs.show_rows", "--args", "{model: orders, clause: revenue_usd.minimum}")
    assert "| 3 | -1.00 | *** |" in shown.output
    assert "1 offending row(s)" in shown.output
    wrong = shop.dbt("run-operation", "dbt_odcs.show_rows", "--args", "{model: orders, clause: nope}", expect=1)
    assert "revenue_usd.completeness" in wrong.output

    for command in (["compile"], ["docs", "generate"]):
        assert "the contract promises" not in shop.dbt(*command).output

    softened = shop.dbt(
        "test", "-s", "tag:odcs", "--vars", "{dbt_odcs: {targets: {dev: {service_levels: warn}}}}", expect=1
    )
    assert softened.statuses == {
        "orders_v1_drift": "pass",
        "orders_v1_quality": "fail",
        "orders_v1_completeness": "warn",
        "orders_v1_freshness": "warn",
    }


def test_an_empty_build_raises_no_alarm(shop):
    assert {name for name, status in build(shop, "--empty").statuses.items() if status == "pass"} == TESTS


def test_deferred_tests_read_the_other_environment(shop):
    build(shop, nulls=1, expect=1)
    shutil.copytree(shop.root / "target", shop.root / "state")
    outputs = {"dev": shop.warehouse.profile, "ci": {**shop.warehouse.profile, "schema": "ci"}}
    shop.write("profiles.yml", {"shop": {"target": "dev", "outputs": outputs}})
    run = shop.dbt("test", "--target", "ci", "--defer", "--state", "state", expect=1)
    assert run.statuses == {**dict.fromkeys(TESTS, "pass"), "orders_v1_completeness": "fail"}


def test_drift_is_named_and_hides_no_other_verdict(shop):
    build(shop, discount=2, expect=1)
    for change in ("drop column share", "add column note text", "alter column revenue_usd type decimal(12,1)"):
        shop.warehouse.sql(f"alter table main.orders {change}")
    shop.warehouse.sql("alter table main.orders rename column placed_at to ordered_at")
    run = shop.dbt("test", expect=1)
    drifted = {id_ for id_, each in measurements(run)["orders_v1_drift"].items() if each["status"] == "fail"}
    assert drifted == {"share.column", "placed_at.column", "revenue_usd.column", "extra"}
    assert "note is an extra column" in run.output
    assert "the column placed_at is missing, so this cannot be checked" in run.output
    assert "revenue_usd is out of range in 1 row" in run.output


def test_switching_enforcement_off_is_drift(shop):
    shop.write("models/orders.sql", "{{ config(contract={'enforced': false}) }}" + ORDERS)
    run = build(shop, expect=1)
    shop.write("models/orders.sql", ORDERS)
    assert "contract.enforced is switched off" in run.output


def test_newer_yaml_says_what_to_install(shop):
    generated = shop.read("models/orders.generated.yml")
    shop.write(
        "models/orders.generated.yml", generated.replace("{format: 1, needs: '0.1.0'", "{format: 2, needs: '7.0.0'")
    )
    run = shop.dbt("test", expect=1)
    shop.write("models/orders.generated.yml", generated)
    assert set(run.statuses.values()) == {"error"}
    assert "7.0.0 or later" in run.output


def test_a_promise_added_to_an_existing_incremental_table_holds(project):
    properties = [{"name": "id", "physicalType": "integer"}]
    project.write(
        "models/events.sql", "{{ config(materialized='incremental') }} select cast({{ var('id', 1) }} as integer) as id"
    )
    project.write("contracts/events.yaml", contract("events", properties))
    project.generate()
    build(project)
    project.write("contracts/events.yaml", contract("events", [{**properties[0], "required": True}]))
    project.generate()
    assert "id is null in 1 row" in build(project, id="null", expect=1).output


def test_one_file_serves_both_databases_and_a_parent_rebuilds_alone(project):
    key = {"name": "id", "physicalType": "integer", "primaryKey": True}
    document = contract(
        "parent", [key, {"name": "body", "physicalType": "VARIANT"}, {"name": "raw", "physicalType": "BYTES"}]
    )
    child = {"name": "child", "properties": [{**key, "relationships": [{"to": "parent.id"}]}]}
    document["schema"].append({**child, "customProperties": options(config={"tags": ["finance"]})})
    project.write("contracts/family.yaml", document)
    project.generate("--scaffold", "--adapter", "duckdb", "--adapter", "postgres")
    build(project)
    assert build(project, "-s", "parent").statuses["child_v1_id_relationship"] == "pass"
    assert project.manifest["nodes"]["model.shop.child.v1"]["tags"] == ["finance"]
