"""What recording costs a run of one model, with a short history and with a long one."""

import tempfile
from datetime import datetime
from pathlib import Path
from statistics import median

from harness.history import add_past_runs
from harness.project import DbtProject, contract, options
from harness.warehouses import DuckDB, Postgres

OTHER_MODELS, COLUMNS = 200, 23


def history(bench):
    """Prints the time in the two hooks, and the size of the copy that they write for the report."""
    for adapter in ("postgres", "duckdb"):
        root = Path(tempfile.mkdtemp(dir=bench.folder))
        warehouse = DuckDB(root) if adapter == "duckdb" else Postgres(bench.port)
        project = DbtProject(root, warehouse, settings={"history": True})
        names = [f"column_{index}" for index in range(COLUMNS)]
        properties = [{"name": name, "physicalType": "integer", "required": True} for name in names]
        volume = options(max_row_change=20)
        project.write("contracts/orders.yaml", contract("orders", properties, customProperties=volume))
        project.write("models/orders.sql", "select " + ", ".join(f"1 as {name}" for name in names))
        project.generate()
        project.dbt("build", "--select", "orders")
        for grow in (lambda _project: None, _grow):
            grow(project)
            ((rows,),) = warehouse.sql("select count(*) from main.odcs_results")
            seconds = median(_seconds_in_hooks(project) for _ in range(bench.runs))
            size = sum(file.stat().st_size for file in root.glob("target/run/dbt_odcs/*/hooks/*")) / 1e6
            label = f"History hooks, one model, {rows:,} rows, {adapter}"
            print(f"| {label} | {seconds:.2f} s, writes {size:.2f} MB | | | | |", flush=True)


def _grow(project):
    """To a million rows: a hundred daily runs of this model and of 200 like it."""
    project.warehouse.sql(
        "delete from main.odcs_results where checked_at > (select min(checked_at) from main.odcs_results)"
    )
    add_past_runs(project, OTHER_MODELS, "true", "1 second")
    project.warehouse.sql(
        "update main.odcs_results set node_id = node_id || cast(checked_at as text)"
        " where checked_at < (select max(checked_at) from main.odcs_results)"
    )
    add_past_runs(project, 100, "true", "1 day")
    project.warehouse.sql("vacuum analyze main.odcs_results")


def _seconds_in_hooks(project):
    """dbt runs a hook's Jinja, and so all of ours, while it compiles the hook."""
    run = project.dbt("build", "--select", "orders", cold=True)
    assert "dbt_odcs: warning" not in run.output
    steps = (step for result in run.results if "on-run-end" in result["unique_id"] for step in result["timing"])
    return sum((_time(step["completed_at"]) - _time(step["started_at"])).total_seconds() for step in steps)


def _time(text):
    return datetime.fromisoformat(text.removesuffix("Z"))
