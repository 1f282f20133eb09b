"""On random histories, the views, the hooks' summary and the report's own rules give the same incidents and budgets."""

import json
import random
from datetime import datetime, timedelta, timezone

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.project.results import HISTORY_FILE, WHOLE_HISTORY_FILE
from dbt_odcs.project.root import open_project
from dbt_odcs.project.standings import read_standings
from harness.history import table
from harness.project import contract

MODELS, RUNS, HOUR = ["a", "b", "c"], 110, 3_600
NAMES = "node_id, checked_at, clause, check_type, stage, status, measured, limit_value"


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
    return incidents, {tuple(map(row.get, names)) for row in table(project, "odcs_service_levels")}


def of_report(project):
    standings = read_standings(open_project(project.root), Diagnostics())
    clauses = [(found.node_id, c) for each in standings.contracts for found in each.objects for c in found.clauses]
    incidents = {(node, clause.id, *each) for node, clause in clauses for each in clause.incidents}
    return incidents, {(node, clause.id, *clause.budget[2:]) for node, clause in clauses if clause.budget}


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
    project.dbt("run", "--select", "package:dbt_odcs")
    start = datetime.now(timezone.utc).replace(tzinfo=None, microsecond=0) - timedelta(hours=RUNS)
    rows = [
        (f"model.shop.{name}.v1", start + timedelta(hours=run), *row)
        for name in MODELS
        for run in range(RUNS)
        for row in run_of(chance)
    ]
    insert(project, rows)
    project.dbt("run", "--select", "odcs_results")
    expected = of_views(project)
    assert len(expected[0]) > 100
    assert len(expected[1]) == 2 * len(MODELS)
    assert of_report(project) == expected

    # With every result and no summary, the report works them out itself.
    copy = json.loads(project.read(f"target/{WHOLE_HISTORY_FILE}")) | {"summarized": [], "clauses": []}
    for node, at, clause, kind, *cells in rows:
        points = "|".join("" if cell is None else str(cell) for cell in (at, *cells))
        copy["clauses"].append({"node_id": node, "clause": clause, "check_type": kind, "unit": None, "points": points})
    project.write(f"target/{HISTORY_FILE}", json.dumps(copy))
    assert of_report(project) == expected
