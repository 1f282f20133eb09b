"""On random histories, the views in the warehouse agree with the report, which has a thinned copy of the rows."""

import json
import random
import re
from datetime import datetime, timedelta, timezone

import pytest

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.project.commands.status import read_health
from dbt_odcs.project.files.root import open_project
from dbt_odcs.report.results import utc
from harness.project import contract
from harness.systems import on

HOUR = 3_600
# Each model's runs, the hours since its last, and the hours between two. The short ones are there for how they end, and
# the sparse ones for what began before the window.
SHORT = {f"m{n}": (5, n % 2 * 9, 1) for n in range(10)}
LONG = {"a": (110, 0, 1), "b": (110, 9, 1)} | {f"sparse{n}": (130, n, 7 + 3 * n) for n in range(6)}
NAMES = ("node_id", "checked_at", "clause", "check_type", "stage", "status", "measured", "limit_value")
VIEWS = {
    "odcs_incidents": ["started_at", "recovered_at", "reached_readers_at", "failed_runs", "blocked_runs"],
    "odcs_service_levels": ["checks", "breaches", "blocked_builds"],
    "odcs_clause_status": ["published_status", "blocked_message"],
}
# One dbt run inserts the rows, builds the views and prints them.
MACROS = """
{% macro fill() %}
  {% set columns = dbt_odcs._history_columns() %}
  insert into {{ ref('odcs_results') }} ({{ columns | join(', ') }})
  {{ dbt_odcs._literal_rows(columns, fromjson(ROWS)) if execute }}
{% endmacro %}

{% macro look() %}
  {% for view, names in (var('views') if execute else {}).items() %}
    {% set cells = [] %}
    {% for name in ['node_id', 'clause'] + names %}
      {% do cells.extend(["'|'", 'coalesce(cast(' ~ name ~ ' as ' ~ dbt_odcs._history_templates().text ~ "), '')"]) %}
    {% endfor %}
    {% set sql = 'select ' ~ dbt.concat(cells[1:]) ~ ' as found from ' ~ target.schema ~ '.' ~ view %}
    {% for row in run_query(sql).rows %}{% do print(view ~ ': ' ~ row[0]) %}{% endfor %}
  {% endfor %}
{% endmacro %}
"""


def run_of(chance):
    """The rows of one run of a model: clause, kind, stage, status, measured and limit."""

    def tests(stage):
        age, share = chance.choice([60, HOUR, 5 * HOUR]), chance.choice([100, 100, 60, None])
        yield "at.freshness", "freshness", stage, "fail" if age > 4 * HOUR else "pass", age, 4 * HOUR
        yield "id.completeness", "completeness", stage, {100: "pass", 60: "fail", None: "error"}[share], share, 90

    def build(stage, status):
        return "dbt.build", "build", stage, status, None, None

    def gate(stage, status):
        return "id.completeness", "completeness", stage, status, 100 if status == "pass" else 60, 90

    return chance.choice(
        [
            [build("build", "pass"), *tests("build")],
            [build("build", "pass"), gate("gate", chance.choice(["pass", "warn"]))],
            [build("blocked", "fail"), gate("blocked", "fail")],
            [build("blocked", "fail"), gate("blocked", chance.choice(["pass", "fail"]))],
            [build("build", chance.choice(["skipped", "error"]))],
            [*tests("test")],
            [*tests("test")],
        ]
    )


def of_views(output):
    def rows(view):
        return [line.split("|") for line in re.findall(f"{view}: (.*)", output)]

    incidents = {
        (node, clause, *(utc(each) if each else None for each in times), int(failed), int(blocked))
        for node, clause, *times, failed, blocked in rows("odcs_incidents")
    }
    budgets = {(node, clause, *map(int, counts)) for node, clause, *counts in rows("odcs_service_levels")}
    states = {
        (node, clause, status or "unknown", bool(refusal))
        for node, clause, status, refusal in rows("odcs_clause_status")
        if clause != "dbt.build"
    }
    return incidents, budgets, states


def of_report(project):
    project_health = read_health(open_project(project.root), Diagnostics())
    clauses = [(found.node_id, c) for each in project_health.contracts for found in each.objects for c in found.clauses]
    incidents = {(node, clause.id, *each) for node, clause in clauses for each in clause.incidents}
    states = {(node, c.id, c.status.value, bool(c.refused)) for node, c in clauses if c.results and c.id != "dbt.build"}
    return incidents, {(node, clause.id, *clause.budget[:3]) for node, clause in clauses if clause.budget}, states


# It runs on any system of the harness. These have the most SQL or Jinja of their own.
@pytest.mark.parametrize("system", on("duckdb", "postgres", "spark", "bigquery", "dbt-v2"))
def test_views_and_report_agree(new_project, system):
    hooks = {"on-run-end": "{{ look() }}"}
    project = new_project(system, settings={"history": True}, vars={"views": VIEWS}, **hooks)
    models, chance = SHORT | (LONG if system in ("duckdb", "postgres") else {}), random.Random(1)
    for name in models:
        levels = [
            {"property": "latency", "value": 4, "unit": "h", "element": f"{name}.at"},
            {"property": "completeness", "value": 90, "unit": "percent", "element": f"{name}.id"},
        ]
        columns = [{"name": "id", "physicalType": "integer"}, {"name": "at", "physicalType": "timestamptz"}]
        project.write(f"contracts/{name}.yaml", contract(name, columns, slaProperties=levels))
        project.write(f"models/{name}.sql", "select 1 as id")
    project.generate()
    now = datetime.now(timezone.utc).replace(tzinfo=None, microsecond=0)
    rows = [
        (f"model.shop.{name}.v1", str(now - timedelta(hours=idle + (runs - run) * step, minutes=7)), *row)
        for name, (runs, idle, step) in models.items()
        for run in range(runs)
        for row in run_of(chance)
    ]
    shared = {"format_version": 1, "target_name": "dev", "message": "why"}
    literal = json.dumps([dict(zip(NAMES, row, strict=True), **shared) for row in rows])
    project.write("macros/look.sql", MACROS.replace("ROWS", repr(literal)))
    project.write(
        "models/fill.sql", "{{ config(post_hook='{{ fill() }}') }} select 1 as one -- {{ ref('odcs_results') }}\n"
    )
    output = project.dbt("run", "--select", "odcs_results", "fill", *VIEWS).output
    assert "dbt_odcs: warning" not in output
    expected = of_views(output)
    assert len(expected[0]) > len(rows) / 10
    assert len(expected[1]) > len(models)
    assert {each[2:] for each in expected[2]} >= {("pass", False), ("fail", False), ("unknown", False)}
    assert any(is_refused for *_, is_refused in expected[2])
    start = datetime.now(timezone.utc) - timedelta(days=30)
    found = of_report(project)
    for incidents in (expected[0], found[0]):
        incidents -= {each for each in incidents if each[3] and each[3] < start}
    assert found == expected
