"""When history records, when it does not, and what happens when it cannot."""

import json

import pytest

from harness.history import table
from harness.project import contract, options

pytestmark = pytest.mark.extended


def orders(project, rows, *, generate=False, **dbt_options):
    if generate:
        properties = [{"name": "id", "physicalType": "integer", "primaryKey": True}]
        project.write("contracts/orders.yaml", contract("orders", properties, customProperties=options(**dbt_options)))
        project.write("models/orders.sql", "select id from main.raw_orders")
        project.generate()
    project.warehouse.sql(
        "drop table if exists main.raw_orders;"
        f"create table main.raw_orders as select cast(n as integer) as id from generate_series(1, {rows}) as t(n)"
    )


def recorded(project, clause):
    return table(project, f"odcs_results where clause = '{clause}' order by checked_at")


def test_with_history_off_nothing_is_built_or_said(new_project):
    project = new_project("duckdb", settings={"targets": {"prod": {"history": True}}})
    orders(project, 3, generate=True)
    run = project.dbt("build")
    assert "dbt_odcs" not in run.output
    assert not [result for result in run.results if ".dbt_odcs." in result["unique_id"]]
    assert project.warehouse.sql("select * from information_schema.tables where table_name like 'odcs%'") == []


def test_runs_that_judge_no_data_record_nothing_and_keep_the_report(new_project):
    project = new_project("duckdb", settings={"history": True}, **{"on-run-end": ["select 1"]})
    orders(project, 3, generate=True)
    project.dbt("build", "--select", "orders")  # the hook creates the table itself
    before = table(project, "odcs_results")
    project.dbt("build", "--empty")
    project.dbt("compile")
    project.dbt("docs", "generate")
    assert table(project, "odcs_results") == before
    assert len(table(project, "odcs_clause_status")) == len(before) > 0
    (page,) = json.loads(project.odcs("report", "--out", "site", "--format", "json").stdout)["contracts"]
    assert page["status"] == "pass"


def test_a_new_table_that_dbts_cache_has_lost_is_not_made_again(new_project):
    """dbt v2 can lose it when another thread lists the schema at the same time."""
    project = new_project("duckdb", settings={"history": True})
    orders(project, 3, generate=True)
    forget = "{% do adapter.cache_dropped(ref('odcs_results')) if execute else ref('odcs_results') %}"
    project.write("models/forgetful.sql", f"{forget} select 1 as id")
    assert "dbt_odcs: warning" not in project.dbt("build").output
    assert len(recorded(project, "primaryKey")) == 1


def test_a_failure_to_record_only_warns(new_project, adapter):
    project = new_project(adapter, settings={"history": True})
    orders(project, 3, generate=True)
    project.warehouse.sql("create table main.odcs_results (other integer)")
    run = project.dbt("build", "--select", "orders", "--warn-error")
    assert run.output.count("dbt_odcs: warning:") == 1
    assert "the results of this run were not recorded" in run.output
    assert "format_version" in project.read("logs/dbt.log").rpartition("insert into")[2]


def test_volume_retention_and_a_build_tested_later(new_project, adapter):
    project = new_project(adapter, settings={"history": True, "history_retention_days": 7, "key_constraints": True})
    orders(project, 0, generate=True, max_row_change=20, on_violation="block")
    project.dbt("build")
    for rows, code in [(10, 0), (0, 1), (7, 1), (12, 0)]:
        orders(project, rows)
        project.dbt("run", "--select", "orders", expect=code)
    project.dbt("test")
    assert [(row["stage"], row["status"], row["measured"]) for row in recorded(project, "rowCountChange")] == [
        ("build", "pass", None),
        ("gate", "pass", None),
        ("blocked", "fail", 100),
        ("blocked", "fail", 30),
        ("gate", "pass", 20),
        ("test", "pass", 0),
    ]
    project.odcs("report", "--out", "site")
    row = project.read("site/contracts/orders-v1.html").partition('data-clause="primaryKey"')[2].partition("</tr>")[0]
    assert "5 of the last 5 runs passed" in row

    project.warehouse.sql(
        "update main.odcs_results set checked_at = checked_at - interval '8 days' where stage <> 'test'"
    )
    project.warehouse.sql(
        "update main.odcs_results set checked_at = checked_at - interval '6 days' where stage = 'test'"
    )
    project.warehouse.sql("update main.raw_orders set id = 1")
    project.dbt("run", "--select", "orders", expect=1)
    assert [(row["stage"], row["status"]) for row in recorded(project, "primaryKey")] == [
        ("test", "pass"),
        ("blocked", "fail"),
    ]


def test_a_removed_clause_leaves_the_views(new_project):
    project = new_project("duckdb", settings={"history": True})
    orders(project, 3, generate=True, max_row_change=20)
    project.dbt("build", "--select", "orders")
    orders(project, 9)
    project.dbt("build", expect=1)
    assert [row["clause"] for row in table(project, "odcs_incidents")] == ["rowCountChange"]
    orders(project, 9, generate=True)
    project.dbt("run")
    assert table(project, "odcs_incidents") == []
    current = {row["clause"] for row in table(project, "odcs_clause_status")}
    assert current == {row["clause"] for row in table(project, "odcs_results")} - {"rowCountChange"}


@pytest.mark.parametrize("config", [{"+materialized": "table"}, {"+full_refresh": True}])
def test_a_config_for_all_packages_cannot_empty_the_table(new_project, config):
    project = new_project("duckdb", settings={"history": True}, models=config)
    orders(project, 3, generate=True)
    project.dbt("build", "--select", "orders")
    run = project.dbt("build", expect=1)
    assert "move that line below `shop:`" in run.output
    assert len(recorded(project, "primaryKey")) == 2


def test_the_table_can_have_a_schema_of_its_own(new_project, adapter):
    project = new_project(adapter, settings={"history": True}, models={"dbt_odcs": {"+schema": "odcs"}})
    orders(project, 3, generate=True, max_row_change=20)
    project.dbt("build", "--select", "orders")
    assert project.warehouse.sql("select max(baseline_rows) from main_odcs.odcs_results") == [(3,)]


def test_a_row_rule_that_the_warehouse_rejects_is_an_error_and_no_breach(new_project):
    project = new_project("duckdb", settings={"history": True})
    rule = {"id": "misspelt", "type": "sql", "query": "select count(*) from {object} where no_such(id)", "mustBe": 0}
    properties = [{"name": "id", "physicalType": "integer"}]
    project.write("contracts/orders.yaml", contract("orders", properties, table={"quality": [rule]}))
    project.write("models/orders.sql", "select 1 as id")
    project.generate()
    project.dbt("build", "--select", "orders", expect=1)
    (row,) = recorded(project, "misspelt")
    assert (row["status"], "rejects this rule's SQL" in row["message"]) == ("error", True)
