"""What cannot be enforced as written is reported, and is never dropped or left to break dbt."""

import pytest

from generating import ID
from harness.project import contract, options

AT = {"name": "at", "physicalType": "timestamp"}


def explained(folder):
    return str(folder.run("explain")[1])


def test_a_measure_is_no_column(folder):
    measure = {"name": "revenue", "semanticType": "measure", "logicalType": "number"}
    folder.write("contracts/orders.yaml", contract("orders", [ID, measure, {**AT, "semanticType": "dimension"}]))
    assert folder.rules() == []
    assert [column["name"] for column in folder.model()["columns"]] == ["id", "at"]
    assert "a measure, which is not a column" in explained(folder)
    folder.write("contracts/orders.yaml", contract("orders", [ID, {**measure, "required": True}]))
    assert folder.rules() == ["not-enforced"]


@pytest.mark.parametrize(
    ("field", "rules"),
    [({"valueExt": 4}, ["not-enforced"]), ({"schedule": "0 30 * * *"}, ["not-enforced"]), ({"valueExt": 2}, [])],
)
def test_a_field_that_changes_a_service_level_is_reported(folder, field, rules):
    level = {"property": "latency", "value": 2, "unit": "h", "element": "at", **field}
    folder.write("contracts/orders.yaml", {**contract("orders", [AT]), "slaProperties": [level]})
    assert folder.rules() == rules


@pytest.mark.parametrize("level", [{"property": "completeness", "value": "99%"}, {"property": "re", "value": "1y"}])
def test_a_schedule_that_a_service_level_does_not_follow_is_reported(folder, level):
    level = {**level, "element": "at", "schedule": "0 9 * * SAT"}
    folder.write("contracts/orders.yaml", {**contract("orders", [AT]), "slaProperties": [level]})
    assert folder.rules() == ["not-enforced"]


@pytest.mark.parametrize(
    ("keywords", "element", "rules"),
    [
        ({}, {}, ["not-enforced"]),
        ({"required": True}, {}, []),
        ({"required": True}, {"element": "at"}, []),
        ({"required": True}, {"element": "note"}, ["not-enforced"]),
        ({"unique": True}, {"element": "at"}, ["not-enforced"]),
    ],
)
def test_an_error_rate_that_no_row_can_count_towards_is_reported(folder, keywords, element, rules):
    level = {"property": "errorRate", "value": 1, "unit": "percent", **element}
    columns = [{**AT, **keywords}, {"name": "note", "physicalType": "text"}]
    folder.write("contracts/orders.yaml", {**contract("orders", columns), "slaProperties": [level]})
    assert folder.rules() == rules


def of_rows(**chosen):
    return {"property": "latency", "value": "1h", "customProperties": options(**chosen)}


@pytest.mark.parametrize(
    ("level", "rules"),
    [
        (of_rows(arrived_at="loaded", percentile=95), []),
        (of_rows(arrived_at="at"), ["not-enforced"]),
        (of_rows(arrived_at="loaded", percentile=0.95), ["invalid-value"]),
        (of_rows(arrived_at="loaded", percentile=1), ["invalid-value"]),
        ({"property": "throughput", "value": 1, "unit": "rows/day"}, []),
        ({"property": "throughput", "value": 0, "unit": "rows/day"}, ["not-enforced"]),
        ({"property": "throughput", "value": -1, "unit": "rows/day"}, ["not-enforced"]),
    ],
)
def test_a_time_level_that_could_hardly_fail_is_reported(folder, level, rules):
    columns = [AT, {**AT, "name": "loaded"}]
    folder.write("contracts/orders.yaml", contract("orders", columns, slaProperties=[{**level, "element": "at"}]))
    assert folder.rules(expect=2 if "invalid-value" in rules else 0) == rules


def test_explain_says_that_a_scheduled_rule_runs_at_every_build(folder):
    rule = {"metric": "nullValues", "mustBe": 0, "scheduler": "cron", "schedule": "0 0 1 * *"}
    folder.write("contracts/orders.yaml", contract("orders", [{**ID, "quality": [rule]}]))
    assert folder.rules() == [] and "checked at every build" in explained(folder)


@pytest.mark.parametrize(
    "reading",
    [
        {"relationships": [{"to": "customers.id"}]},
        {"quality": [{"type": "sql", "query": "select count(*) from customers"}]},
    ],
)
@pytest.mark.parametrize("place", ["sql", "yaml", "contract"])
def test_no_test_reads_a_private_model_of_another_group(folder, reading, place):
    config = "{{ config(access='private', group='crm') }}" if place != "yaml" else ""
    folder.write("models/customers.sql", f"{config} select 1 as id")
    if place == "yaml":
        folder.write("models/own.yml", {"models": [{"name": "customers", "access": "private", "group": "crm"}]})
    if place == "contract":
        folder.write("contracts/customers.yaml", contract("customers", [ID]))
    for team, is_reported in (("checkout", True), ("crm", False)):
        folder.write("contracts/orders.yaml", {**contract("orders", [{**ID, **reading}]), "team": {"name": team}})
        assert ("not-enforced" in folder.rules()) == is_reported
        assert ("customers" in str(folder.model())) != is_reported
