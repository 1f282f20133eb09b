"""Contracts on what is no published model, and the dbt YAML beside them, from adoption to the report."""

import json

import pytest
import yaml

from harness.asking import ask
from harness.loads import AMOUNT, DAY, ID, add_model, load, rows_of, show_rows
from harness.project import contract, options
from harness.systems import on

HAND_WRITTEN = """
models:
  - name: spine
    time_spine: {standard_granularity_column: day}
    columns:
      - {name: day, description: "{{ doc('day') }}", granularity: day, policy_tags: [public], data_tests: [not_null]}
seeds:
  - name: codes
    config: {column_types: {code: text}}
    columns: [{name: code, data_tests: [unique]}]
snapshots:
  - name: past
    relation: ref('codes')
    config: {strategy: check, check_cols: all, unique_key: code}
    columns: [{name: code, data_tests: [not_null]}]
"""
PRIVATE = """
models:
  - name: staged
    columns:
      - {name: day, data_tests: [not_null]}
"""
BLOCK = """{% snapshot older %}{{ config(strategy='check', check_cols='all', unique_key='code',
snapshot_meta_column_names={'dbt_valid_to': 'ended'}) }} select * from {{ ref('codes') }}{% endsnapshot %}"""


@pytest.fixture(scope="module")
def shop(new_project):
    by_folder = {"shop": {"finance": {"+alias": "past_codes"}}}
    project = new_project("duckdb", settings={"history": True, "max_quarantined_percent": 60}, snapshots=by_folder)
    project.write("models/spine.sql", "select cast('2030-01-01' as date) as day")
    project.write("models/docs.md", "{% docs day %}\nA day.\n{% enddocs %}")
    project.write("seeds/codes.csv", "code\n007\n008\n")
    project.write("snapshots/older.sql", BLOCK)
    project.write("snapshots/finance/schema.yml", HAND_WRITTEN)
    project.dbt("build", "--exclude", "resource_type:test", "package:dbt_odcs")
    project.adopted = ask(project, "adopt", "spine", "codes", "past", "--strict")

    short = {"name": "code", "physicalType": "text", "logicalTypeOptions": {"pattern": "7$"}}
    project.write("contracts/older.yaml", contract("older", [short]))
    add_model(project, "days", internal=True)
    linked = ({**ID, "relationships": [{"to": "days.id"}]}, AMOUNT)
    add_model(project, "staged", columns=linked, internal=True, on_violation="quarantine", extra_columns="allow")
    project.write("contracts/staged.dbt.yml", PRIVATE)
    project.write("models/days.sql", "select 1 as id, 1 as amount, 1 as day")
    project.write("models/staged.sql", "-- {{ ref('days') }}\n" + project.read("models/staged.sql"))
    add_model(project, "orders", columns=({**ID, "relationships": [{"to": "staged.id"}]}, AMOUNT, DAY))
    project.write("models/orders.sql", "select * from {{ ref('staged') }}")
    project.generate("--strict")
    load(project, [(1, 10, 1), (2, 20, 9)])
    project.built = project.dbt("build", expect=1)
    project.nodes = project.manifest["nodes"]
    project.report = json.loads(project.odcs("report", "--out", "site", "--format", "json").stdout)
    return project


def test_an_internal_model_is_gated_and_referred_to_without_a_version(shop):
    node = shop.nodes["model.shop.days"]
    assert (node["access"], node["alias"], node["contract"]["enforced"]) == ("protected", "days", True)
    assert rows_of(shop, "orders") == [(1, 10, 1)]
    assert rows_of(shop, "staged__quarantine") == [(2, 20, 9)]


def test_what_stands_beside_a_contract_reaches_dbt(shop):
    assert "note[internal-or-not]" in shop.adopted
    spine = shop.nodes["model.shop.spine"]
    assert spine["time_spine"]["standard_granularity_column"] == "day"
    assert spine["columns"]["day"]["policy_tags"] == ["public"]
    assert shop.built.statuses["not_null_staged_day"] == "pass"
    assert rows_of(shop, "past_codes", "code") == [("007",), ("008",)]
    past = shop.nodes["snapshot.shop.past"]
    assert (past["alias"], past["fqn"]) == ("past_codes", ["shop", "finance", "past"])
    assert not (shop.root / "snapshots/finance/schema.yml").exists()


def test_a_doc_block_stays_and_the_contract_gets_its_text(shop):
    column = yaml.safe_load(shop.read("contracts/spine.odcs.yaml"))["schema"][0]["properties"][0]
    assert (column["description"], column["customProperties"]) == ("A day.", options(description="{{ doc('day') }}"))


def test_seeds_and_snapshots_run_their_checks(shop):
    expected = {f"{name}_{test}": "pass" for name in ("codes", "past", "older") for test in ("drift", "quality")}
    assert {name: shop.built.statuses[name] for name in expected} == expected | {"older_quality": "fail"}
    assert "| 008" in show_rows(shop, "{model: older}")


def test_the_report_knows_them_all(shop):
    passing = dict.fromkeys(("days", "orders", "spine", "codes", "past"), "pass")
    assert {each["id"]: each["status"] for each in shop.report["contracts"]} == passing | {
        "staged": "warn",
        "older": "fail",
    }
    page = shop.read("site/contracts/staged-v1.html")
    assert "orders" in page and "v=1" not in page


@pytest.mark.parametrize("system", on("dbt-1.12"))
def test_an_inline_semantic_model_stands_beside_an_internal_contract(new_project, system):
    project = new_project(system)
    add_model(project, "sales", columns=(ID, {"name": "sold_on", "physicalType": "date"}), internal=True)
    day = {"name": "sold_on", "granularity": "day", "dimension": {"type": "time"}}
    entry = {
        "name": "sales",
        "semantic_model": True,
        "agg_time_dimension": "sold_on",
        "time_spine": {"standard_granularity_column": "sold_on"},
        "metrics": [{"name": "sold", "label": "Sold", "type": "simple", "agg": "count", "expr": "id"}],
        "columns": [{"name": "id", "entity": {"type": "primary", "name": "sale"}}, day],
    }
    project.write("contracts/sales.dbt.yml", {"models": [entry]})
    project.generate("--strict")
    project.dbt("parse")
    assert ([*project.manifest["semantic_models"]], [*project.manifest["metrics"]]) == (
        ["semantic_model.shop.sales"],
        ["metric.shop.sold"],
    )
