"""Each target's history is its own: after `dbt clone`, in a copied table, and in a table that they share."""

import shutil

import pytest
import yaml

from harness.project import contract, options

SETTINGS = {"history": True, "targets": {"dev": {"history_retention_days": 7}}}
ONE_SCHEMA_FOR_HISTORY = """
{% macro generate_schema_name(custom, node) -%}
  {{ 'main' if node.package_name == 'dbt_odcs' else target.schema }}
{%- endmacro %}
"""
# The table as the first release made it, before it had target_schema and the later columns.
FIRST_TABLE = """
create table main.odcs_results as
select cast(1 as bigint) as format_version, cast('old' as text) as invocation_id,
  cast(now() - interval '30 days' as timestamp) as checked_at, cast(name as text) as target_name,
  cast('model.shop.orders.v1' as text) as node_id, cast('orders' as text) as node_name,
  cast('orders' as text) as contract_id, cast('1.0.0' as text) as contract_version, cast(null as text) as owner,
  cast('rowCountChange' as text) as clause, cast('rowCountChange' as text) as check_type,
  cast(null as text) as column_name, cast('build' as text) as stage, cast('pass' as text) as status,
  cast(0 as float8) as measured, cast('percent' as text) as unit, cast('at most 20%' as text) as promised,
  cast(20 as float8) as limit_value, cast(n as bigint) as baseline_rows, cast(null as text) as message
from (values ('prod', 100), ('dev', 3)) as written (name, n)
"""


def two_targets(project):
    """Production builds in the schema `main`, and the other target in `dev`."""
    outputs = {"prod": project.warehouse.profile, "dev": {**project.warehouse.profile, "schema": "dev"}}
    project.write("profiles.yml", {"shop": {"target": "prod", "outputs": outputs}})
    properties = [{"name": "id", "physicalType": "integer"}]
    gated = options(max_row_change=20, on_violation="block")
    project.write("contracts/orders.yaml", contract("orders", properties, customProperties=gated))
    project.write(
        "models/orders.sql",
        "select cast(n as integer) as id from generate_series(1, {{ env_var('ROWS', 100) }}) as t(n)",
    )
    project.generate()
    return project


def build(project, target, rows, *arguments, expect=0):
    run = project.dbt("build", "--target", target, *arguments, env={"ROWS": str(rows)}, expect=expect)
    assert "dbt_odcs: warning" not in run.output
    return run


def baselines(project, table):
    rows = f"select target_name, baseline_rows from {table} where clause = 'rowCountChange' order by checked_at, 1"
    return project.warehouse.sql(rows)


def keep_state(project):
    shutil.copytree(project.root / "target", project.root / "state")
    project.warehouse.sql("update main.odcs_results set checked_at = checked_at - interval '30 days'")
    return project.warehouse.sql("select * from main.odcs_results order by clause")


def test_a_clone_never_writes_to_production(new_project, adapter):
    project = two_targets(new_project(adapter, settings=SETTINGS))
    build(project, "prod", 100)
    before = keep_state(project)
    deferred = ["--select", "orders", "--defer", "--state", "state"]
    for selection in (deferred, []):  # the hook replaces the view; then the model does
        project.dbt("clone", "--target", "dev", "--state", "state", "--full-refresh")
        assert baselines(project, "dev.odcs_results") == [("prod", 100)]
        build(project, "dev", 3, *selection)
        assert baselines(project, "dev.odcs_results") == [("dev", 3)]
        assert project.warehouse.sql("select * from main.odcs_results order by clause") == before
    assert "from 3 to 9" in build(project, "dev", 9, *deferred, expect=1).output
    assert project.warehouse.sql("select status from dev.odcs_clause_status where clause = 'dbt.build'") == [("fail",)]


def test_a_copied_table_gives_no_baseline_to_a_target_of_the_same_name(new_project):
    """The copy stands in for a zero-copy clone, which neither database has."""
    project = two_targets(new_project("duckdb", settings=SETTINGS))
    build(project, "prod", 100, "--select", "orders")
    project.warehouse.sql("create schema dev; create table dev.odcs_results as select * from main.odcs_results")
    profiles = yaml.safe_load(project.read("profiles.yml"))
    profiles["shop"]["outputs"]["prod"]["schema"] = "dev"
    project.write("profiles.yml", profiles)
    build(project, "prod", 3)
    assert baselines(project, "dev.odcs_results") == [("prod", 100), ("prod", 3)]
    assert project.warehouse.sql("select measured from dev.odcs_clause_status where clause = 'rowCountChange'") == [
        (None,)
    ]


@pytest.mark.parametrize("selection", [["--select", "orders"], []], ids=["by the hook", "by the model"])
def test_targets_share_a_table_of_the_first_release(new_project, adapter, selection):
    project = two_targets(new_project(adapter, settings=SETTINGS))
    project.write("macros/schemas.sql", ONE_SCHEMA_FOR_HISTORY)
    project.warehouse.sql(FIRST_TABLE)
    (old,) = project.warehouse.sql("select * from main.odcs_results where target_name = 'prod'")
    assert "from 3 to 100" in build(project, "dev", 100, *selection, expect=1).output
    assert project.warehouse.sql("select * from main.odcs_results where invocation_id = 'old'") == [(*old, *[None] * 5)]
    assert "from 100 to 3" in build(project, "prod", 3, expect=1).output
    assert baselines(project, "main.odcs_results") == [("prod", 100), ("dev", 3), ("prod", 100)]
    incidents = "select failed_runs from main.odcs_incidents where clause = 'rowCountChange'"
    assert project.warehouse.sql(incidents) == [(1,)]
    project.odcs("report", "--out", "site")
    row = project.read("site/contracts/orders-v1.html").partition('data-clause="rowCountChange"')[2]
    assert "1 of the last 2 runs passed" in row.partition("</tr>")[0]


def test_a_shared_table_is_not_cloned_onto_itself(new_project):
    project = two_targets(new_project("postgres", settings=SETTINGS))
    project.write("macros/schemas.sql", ONE_SCHEMA_FOR_HISTORY)
    build(project, "prod", 100, "--select", "orders")
    before = keep_state(project)
    run = project.dbt("clone", "--target", "dev", "--state", "state", "--full-refresh", expect=1)
    assert "--exclude package:dbt_odcs" in run.output
    assert project.warehouse.sql("select * from main.odcs_results order by clause") == before


def test_a_deferred_test_says_nothing_of_this_targets_table(new_project):
    project = two_targets(new_project("duckdb", settings=SETTINGS))
    build(project, "prod", 100)
    keep_state(project)
    build(project, "dev", 100)
    count = "select count(*) from dev.odcs_results"
    before, test = project.warehouse.sql(count), ["test", "--target", "dev", "--defer", "--state", "state"]
    assert set(project.dbt(*test, "--favor-state", "-s", "test_type:generic").statuses.values()) >= {"pass"}
    assert project.warehouse.sql(count) == before
    project.dbt(*test)
    assert project.warehouse.sql(count) > before
