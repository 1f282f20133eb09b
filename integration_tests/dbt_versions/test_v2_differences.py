"""Where dbt v2 differs from dbt-core. What only its released builds do is imitated, as none of them installs here."""

import json
import re

import pytest

from harness.asking import ask
from harness.history import table
from harness.loads import add_model, incremental, load
from harness.pages import pages_of
from harness.project import REPOSITORY
from harness.systems import on

INTERNALS = (
    r"dbt_version(?! ~)|_is_v2|\bcontext[.\[]|model\.update|adapter\.config|invocation_args_dict|graph\.setdefault"
)
# v2 renders each model once more while it parses, with `execute` true and no nodes in `graph`.
EXTRA_PASS = """
{% macro extra_pass() %}
  {% if execute %}
    {% set nodes = graph.nodes %}
    {% do graph.update(nodes={}) %}
    {% do dbt_odcs._current_results(api.Relation.create(identifier='odcs_results')) %}
    {% do graph.update(nodes=nodes) %}
  {% endif %}
{% endmacro %}
"""


def test_only_compat_knows_the_engine_or_its_internals():
    files = {file.relative_to(REPOSITORY).as_posix(): file for file in REPOSITORY.glob("m[ao]*/**/*.sql")}
    found = [
        (path, match[0])
        for path, file in files.items()
        if not path.startswith("macros/compat/")
        for match in re.finditer(rf"{INTERNALS}|adapter\.\w+ is \w*defined", file.read_text(encoding="utf-8"))
    ]
    assert "macros/results/views.sql" in files
    assert found == []


def orders(project):
    add_model(project, "orders", config=incremental("append"), since="day > (select max(day) from {{ this }})")
    project.generate()
    load(project, [(1, 1, 1)])
    return project


@pytest.mark.parametrize("system", on("duckdb", "dbt-v2"))
def test_settings_for_one_run_leave_the_others_on(new_project, system):
    project = orders(new_project(system, settings={"history": True}))
    run = project.dbt("build", "--vars", "{odcs_settings: {service_levels: warn}}", "--warn-error")
    assert "warning" not in run.output
    assert table(project, "odcs_results")
    run = project.dbt("build", "--vars", "{dbt_odcs: {service_levels: warn}}", expect=int(system == "dbt-v2"))
    assert ("Use `odcs_settings` instead" in run.output) == (system == "dbt-v2")


@pytest.mark.parametrize("system", on("duckdb", "dbt-v2"))
@pytest.mark.parametrize("history", [True, False])
def test_an_empty_or_sampled_build_is_not_reported(new_project, system, history):
    project = orders(new_project(system, settings={"history": history}))
    for flags in (["--empty"], ["--sample", "3 days"]):
        project.dbt("build", *flags)
        data = pages_of(project)["orders"].data
        assert (data["status"], data["last_attempt"]) == ("unknown", None), flags


@pytest.mark.parametrize("system", on("dbt-v2"))
def test_a_breach_is_found_in_the_file_of_an_earlier_run(new_project, system):
    project = orders(new_project(system))
    add_model(project, "other")
    project.generate()
    load(project, [(1, -1, 1)])
    project.dbt("build", "--select", "orders", expect=1)
    load(project, [(1, 1, 1)])
    project.dbt("build", "--select", "other")
    assert {name: page.data["status"] for name, page in pages_of(project).items()} == {
        "orders": "fail",
        "other": "pass",
    }


@pytest.mark.parametrize("system", on("dbt-v2"))
def test_sync_reads_the_sql_of_a_model(new_project, system):
    project = orders(new_project(system))
    project.write("models/parent.sql", "{{ config(materialized='ephemeral') }} select * from main.raw")
    project.write(
        "models/orders.sql",
        "{{ config(materialized='table', meta={'name': 'tax'}) }}"
        "select *, 1.5::double as {{ config.get('meta').name }}, '{{ this.name }}' as origin from {{ ref('parent') }}"
        "{% if is_incremental() %} nonsense {% endif %}",
    )
    assert "orders 1.0.0 -> 1.1.0" in ask(project, "sync", "orders")
    assert "name: tax" in project.read("contracts/orders.yaml")


def test_the_views_keep_their_rows_after_the_extra_pass(new_project):
    project = orders(new_project("duckdb", settings={"history": True}, **{"on-run-start": "{{ extra_pass() }}"}))
    project.write("macros/extra_pass.sql", EXTRA_PASS)
    project.dbt("build")
    project.dbt("run", "--select", "package:dbt_odcs")
    assert len(table(project, "odcs_clause_status")) == len(table(project, "odcs_results")) > 0


@pytest.mark.parametrize("system", on("dbt-v2"))
def test_static_analysis_is_off_for_the_tests(new_project, system):
    project = orders(new_project(system))
    project.dbt("parse")
    tests = [node for node in project.manifest["nodes"].values() if node["resource_type"] == "test"]
    assert {test["config"]["static_analysis"] for test in tests} == {"off"}


def test_released_versions_are_told_not_to_replay_a_test(new_project):
    """The second v2 has a function that the alpha lacks."""
    project = new_project("duckdb")
    project.write(
        "macros/show.sql",
        "{% macro show() %}{% for version in ('1.11.16', '1.12.0', '2027.1.5+0f3a9c1', '2.0.0', '2.0.0') %}"
        "{% do context.update(dbt_version=version) %}{{ print('got ' ~ tojson(dbt_odcs._test_scheduling())) }}"
        "{% do context.update(otel_trace_id=1) if version == '2.0.0' %}{% endfor %}{% endmacro %}",
    )
    found = [json.loads(each) for each in re.findall("got (.*)", project.dbt("run-operation", "show").output)]
    state, off = {"state": {"compare_unrendered_code": False}}, {"static_analysis": "off"}
    assert found == [{}, state, state, off, off | state]
