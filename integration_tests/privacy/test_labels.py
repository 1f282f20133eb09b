"""The macros read a hand-written column's labels as the generator reads a contract's."""

import json
import os
import re

import pytest

from dbt_odcs.model.settings import SENSITIVE
from harness.project import contract
from harness.systems import on
from sensitive_labels import CASES

ASK = """{% macro ask(labels) %}{% for label in labels %}
  {% for column in [{'tags': [label]}, {'config': {'meta': {'classification': label} } }] %}
    {% do print('sensitive: ' ~ label) if dbt_odcs._is_sensitive(column) %}
  {% endfor %}
{% endfor %}{% endmacro %}"""


@pytest.mark.parametrize("system", on("duckdb", "dbt-v2"))
def test_the_macros_agree_with_the_generator(new_project, system):
    project = new_project(system)
    project.write("macros/ask.sql", ASK)
    for settings, sensitive, harmless in [*CASES, ({}, list(SENSITIVE), [])]:
        project.configure(**settings)
        run = project.dbt("run-operation", "ask", "--args", json.dumps({"labels": sensitive + harmless}))
        assert re.findall(r"(?m)^sensitive: (.*)", run.output) == [label for label in sensitive for _ in range(2)]


@pytest.mark.skipif("ELEMENTARY_PACKAGE" not in os.environ, reason="ELEMENTARY_PACKAGE names no clone of Elementary")
def test_elementary_stores_no_value_that_a_dbt_rule_finds(new_project):
    flags = {"require_explicit_package_overrides_for_builtin_materializations": False}
    project = new_project("postgres", flags=flags)
    (project.root / "dbt_packages/elementary").symlink_to(os.environ["ELEMENTARY_PACKAGE"])
    rule = {"type": "custom", "engine": "dbt", "implementation": "unique"}
    for name, tags in (("secret", ["containsPII"]), ("open", [])):
        project.write(f"models/{name}.sql", f"select text '{name}_value' as email from generate_series(1, 2)")
        column = {"name": "email", "physicalType": "text", "tags": tags, "quality": [rule]}
        project.write(f"contracts/{name}.yaml", contract(name, [column]))
    project.generate()
    project.dbt("run")
    project.dbt("test", expect=1)
    stored = str(project.warehouse.sql("select * from main.test_result_rows"))
    assert "open_value" in stored and "secret_value" not in stored
