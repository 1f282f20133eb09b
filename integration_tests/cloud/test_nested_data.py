"""The generator and the macros each decide which clauses Redshift cannot check. They must agree on every case."""

import json
import re

from dbt_odcs.dialects import DIALECTS
from harness.cases import load_examples

SKIPPED = """
{% macro skipped(supers) %}
  {% for test in graph.nodes.values() if test.test_metadata and test.test_metadata.name == 'quality' %}
    {% set model, checks = graph.nodes[test.attached_node].name, dbt_odcs._decode(test.test_metadata.kwargs.checks) %}
    {% for check, columns in zip(checks, dbt_odcs._columns_of(checks)) %}
      {% set values = [{'type': {'name': 'super'}}] if columns | select('in', supers[model]) | list else [] %}
      {% do print('SKIPPED ' ~ tojson([model, dbt_odcs._clause_id(check)]))
        if dbt_odcs._reads_nested_data(check, values) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}"""


def test_the_macros_skip_just_the_clauses_that_the_generator_reports(new_project):
    project, supers = new_project("duckdb", settings={"adapters": ["duckdb", "redshift"]}), {}
    for example in {each.case["id"]: each for each in load_examples("duckdb") if not each.has_dbt_test}.values():
        project.write(f"contracts/{example.name}.json", json.dumps(example.contract()))
        for table in example.tables():
            project.write(f"models/{table.name}.sql", "select 1")
            types = {column.physical_name: DIALECTS["redshift"].translate(column.type) for column in table.columns}
            supers[table.name] = [name for name, type_ in types.items() if type_ == "super"]
    project.write("macros/skipped.sql", SKIPPED)
    project.generate()
    clauses = json.loads(project.odcs("explain", "--format", "json").stdout)["clauses"]
    reported = {(each["node"].split(".")[0], each["id"]) for each in clauses if "nested data" in each["detail"]}
    output = project.dbt("run-operation", "skipped", "--args", json.dumps({"supers": supers})).output
    assert {tuple(json.loads(line)) for line in re.findall(r"(?m)^SKIPPED (.*)$", output)} == reported != set()
