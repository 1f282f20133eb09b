"""`explain` names exactly the project's test config that dbt gives to each clause's test."""

import json

from harness.project import contract, options


def rule(id_, implementation):
    return {"id": id_, "type": "custom", "engine": "dbt", "implementation": implementation}


def test_explain_agrees_with_the_manifest(new_project):
    rules = [
        rule("plain", "not_null"),
        rule("listed", {"accepted_values": {"arguments": {"values": [1, 2.5]}}}),
        rule("named", {"unique": {"name": "one_each"}}),
        rule("own", {"not_null": {"name": "own_where", "config": {"where": "id > 5"}}}),
    ]
    columns = [{"name": "id", "physicalType": "integer", "unique": True, "quality": rules}]
    in_folder = {
        "+where": "id > 1",
        "not_null_orders_v1_id": {"+error_if": "> 10"},
        "accepted_values_orders_v1_id__1__2_5": {"limit": 0, "+where": None},
        "one_each": {"+ severity": "warn"},
    }
    tests = {"shop": {"models": {"marts": in_folder, "source_not_null_raw_events_id": {"+fail_calc": "0"}}}}
    project = new_project("duckdb", **{"tests": tests, "model-paths": ["dbt/models"]})
    project.write("dbt/models/marts/orders.sql", "select 1 as id")
    project.write("contracts/orders.yaml", contract("orders", columns))
    of_source = [{**columns[0], "quality": rules[:1]}]
    project.write("contracts/events.yaml", contract("events", of_source, customProperties=options(source="raw")))
    project.generate()
    project.dbt("parse")

    defaults = {"where": None, "limit": None, "severity": "ERROR", "error_if": "!= 0", "fail_calc": "count(*)"}
    by_dbt = {}
    for node in project.manifest["nodes"].values():
        if clause := node["config"].get("meta", {}).get("odcs", {}).get("clause"):
            changed = {key: node["config"][key] for key in defaults if node["config"][key] != defaults[key]}
            by_dbt["orders" if node["attached_node"] else "raw.events", clause] = changed
    explained = json.loads(project.odcs("explain", "--format", "json").stdout)["clauses"]
    by_us = {(each["node"], each["id"]): each.get("project_config", {}) for each in explained}

    assert by_dbt.pop(("orders", "own")) == {"where": "id > 5"}
    assert by_us["orders", "own"] == by_us["orders", "id.column"] == by_us["raw.events", "id.unique"] == {}
    assert by_us["orders", "id.unique"] == {"where": "id > 1"}
    assert len(by_dbt) == 4 and all(by_dbt.values())
    assert by_dbt == {key: by_us[key] for key in by_dbt}
