"""Contracts on what is no published model, in one build."""

import json

import pytest

from harness.loads import AMOUNT, DAY, ID, add_model, load, rows_of, show_rows


@pytest.fixture(scope="module")
def shop(new_project):
    project = new_project("duckdb", settings={"history": True, "max_quarantined_percent": 60})
    add_model(project, "days", internal=True)
    linked = (ID, AMOUNT, {**DAY, "relationships": [{"to": "days.id"}]})
    add_model(project, "staged", columns=linked, internal=True, on_violation="quarantine")
    project.write("models/days.sql", "select 1 as id, 1 as amount, 1 as day")
    project.write("models/staged.sql", "-- {{ ref('days') }}\n" + project.read("models/staged.sql"))
    add_model(project, "orders", columns=({**ID, "relationships": [{"to": "staged.id"}]}, AMOUNT, DAY))
    project.write("models/orders.sql", "select * from {{ ref('staged') }}")
    project.generate("--strict")
    load(project, [(1, 10, 1), (2, 20, 9)])
    project.built = project.dbt("build")
    return project


def test_an_internal_model_is_gated_and_referred_to_without_a_version(shop):
    node = shop.manifest["nodes"]["model.shop.staged"]
    assert (node["access"], node["alias"], node["contract"]["enforced"]) == ("protected", "staged", True)
    assert rows_of(shop, "orders") == [(1, 10, 1)]
    assert rows_of(shop, "staged__quarantine") == [(2, 20, 9)]
    assert "| 2 | 20 | 9" in show_rows(shop, "{model: staged}")


def test_history_and_the_report_know_it(shop):
    shop.odcs("report", "--out", "site")
    page = shop.read("site/contracts/staged-v1.html")
    assert "orders" in page and "v=1" not in page
    verdicts = {
        each["id"]: each["verdict"] for each in json.loads(shop.odcs("report", "--format", "json").stdout)["contracts"]
    }
    assert verdicts == {"days": "pass", "staged": "warn", "orders": "pass"}
