"""On random histories, the views, the hooks' summary and the report's own rules give the same answers."""

import json
import random
from datetime import datetime, timedelta, timezone

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.project.results import HISTORY_FILE, WHOLE_HISTORY_FILE
from dbt_odcs.project.root import open_project
from dbt_odcs.project.standings import read_standings
from harness.history import table
from harness.project import contract

HOUR = 3_600
# Each model's runs, and the hours since its last. The short ones are there for how they end.
MODELS = {"a": (110, 0), "b": (110, 9), **{f"m{n}": (6, n % 2 * 9) for n in range(10)}}
NAMES = "node_id, checked_at, clause, check_type, stage, status, measured, limit_value, message"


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


def insert(project, rows):
    values = ", ".join(
        f"(1, 'dev', {', '.join('null' if cell is None else repr(str(cell)) for cell in row)})" for row in rows
    )
    project.warehouse.sql(f"insert into main.odcs_results (format_version, target_name, {NAMES}) values {values}")


def of_views(project):
    def moment(value):
        return value and value.replace(tzinfo=timezone.utc)

    times, counts = ("started_at", "recovered_at", "reached_readers_at"), ("failed_runs", "blocked_runs")
    incidents = {
        (row["node_id"], row["clause"], *(moment(row[name]) for name in times), *map(row.get, counts))
        for row in table(project, "odcs_incidents")
    }
    names = ("node_id", "clause", "checks", "breaches", "blocked_builds")
    states = {
        (row["node_id"], row["clause"], row["published_status"] or "unknown", bool(row["blocked_message"]))
        for row in table(project, "odcs_clause_status where clause <> 'dbt.build'")
    }
    return incidents, {tuple(map(row.get, names)) for row in table(project, "odcs_service_levels")}, states


def of_report(project):
    standings = read_standings(open_project(project.root), Diagnostics())
    clauses = [(found.node_id, c) for each in standings.contracts for found in each.objects for c in found.clauses]
    incidents = {(node, clause.id, *each) for node, clause in clauses for each in clause.incidents}
    states = {(node, c.id, c.status.value, bool(c.refused)) for node, c in clauses if c.results and c.id != "dbt.build"}
    return incidents, {(node, clause.id, *clause.budget[2:]) for node, clause in clauses if clause.budget}, states


def test_views_and_report_agree(new_project, adapter):
    project, chance = new_project(adapter, settings={"history": True}), random.Random(1)
    for name in MODELS:
        levels = [
            {"property": "latency", "value": 4, "unit": "h", "element": f"{name}.at"},
            {"property": "completeness", "value": 90, "unit": "percent", "element": f"{name}.id"},
        ]
        columns = [{"name": "id", "physicalType": "integer"}, {"name": "at", "physicalType": "timestamptz"}]
        project.write(f"contracts/{name}.yaml", contract(name, columns, slaProperties=levels))
        project.write(f"models/{name}.sql", 'select 1 as id, now() as "at"')
    project.generate()
    project.dbt("run", "--select", "odcs_results")
    now = datetime.now(timezone.utc).replace(tzinfo=None, microsecond=0)
    rows = [
        (f"model.shop.{name}.v1", now - timedelta(hours=idle + runs - run), *row, "why")
        for name, (runs, idle) in MODELS.items()
        for run in range(runs)
        for row in run_of(chance)
    ]
    insert(project, rows)
    project.dbt("run", "--select", "package:dbt_odcs")
    expected = of_views(project)
    assert len(expected[0]) > 100
    assert len(expected[1]) > len(MODELS)
    assert {each[2:] for each in expected[2]} >= {("pass", False), ("fail", False), ("unknown", False), ("fail", True)}
    assert of_report(project) == expected

    # With every result and no summary, the report works them out itself.
    copy = json.loads(project.read(f"target/{WHOLE_HISTORY_FILE}")) | {"summarized": [], "clauses": []}
    for node, at, clause, kind, *cells, _ in rows:
        points = "|".join("" if cell is None else str(cell) for cell in (at, *cells))
        copy["clauses"].append({"node_id": node, "clause": clause, "check_type": kind, "unit": None, "points": points})
    project.write(f"target/{HISTORY_FILE}", json.dumps(copy))
    assert of_report(project) == expected
