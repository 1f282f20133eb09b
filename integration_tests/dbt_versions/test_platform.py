"""dbt-core with the dbt platform's version string, target name and variables. The platform itself does not run here."""

import json

import pytest

from harness.loads import add_model, load, tables_of

FIX = "Set the environment variable DBT_ODCS_TARGET to one of those names"
SHOW = """
{% macro show() %}{{ print('got ' ~ tojson([dbt_odcs._is_v2(), dbt_odcs._setting('on_violation')])) }}{% endmacro %}
"""


def job(new_project, system, targets):
    project = new_project(system, settings={"targets": targets})
    project.write("profiles.yml", {"shop": {"target": "default", "outputs": {"default": project.warehouse.profile}}})
    project.write("macros/show.sql", SHOW)
    add_model(project, "orders")
    project.generate()
    load(project, [(1, -1, 1)])
    return project


def test_a_job_named_default_stops_until_its_settings_are_known(new_project):
    project = job(new_project, "dbt-platform", {"prod": {"on_violation": "block", "history": True}})

    assert FIX in project.dbt("run", expect=1).output
    assert "orders" not in tables_of(project)

    run = project.dbt("run", env={"DBT_CLOUD_INVOCATION_CONTEXT": "prod"}, expect=1)
    assert FIX not in run.output
    assert "orders" not in tables_of(project)
    assert project.warehouse.sql("select status from odcs_results where clause = 'amount.minimum'") == [("fail",)]


def test_the_environment_says_which_settings_apply(new_project):
    project = job(new_project, "dbt-platform", {"live": {"on_violation": "block"}})
    for env, expected in [
        ({"DBT_ODCS_TARGET": "live", "DBT_CLOUD_INVOCATION_CONTEXT": "ci"}, "block"),
        ({"DBT_CLOUD_INVOCATION_CONTEXT": "ci", "DBT_CLOUD_ENVIRONMENT_TYPE": "prod"}, None),
        ({"DBT_CLOUD_ENVIRONMENT_TYPE": "prod"}, FIX),
        ({"DBT_ODCS_TARGET": "lvie"}, FIX),
    ]:
        output = project.dbt("run-operation", "show", env=env, expect=None).output
        assert (FIX if expected == FIX else f"got {json.dumps([False, expected])}") in output, env


@pytest.mark.parametrize(("more", "warnings"), [({}, 1), ({"default": {}}, 0)])
def test_elsewhere_a_target_named_default_gets_a_warning(new_project, more, warnings):
    project = job(new_project, "duckdb", {"prod": {"history": True}, **more})
    assert project.dbt("run", "--warn-error").output.count(FIX) == warnings
