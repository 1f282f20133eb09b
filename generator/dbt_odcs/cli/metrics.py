"""`dbt-odcs metrics`: the latest results as Prometheus text."""

from pathlib import Path

import click

from dbt_odcs.alerts.metrics import metrics_text
from dbt_odcs.cli.invocation import Invocation, adapter_option, subcommand, target_path_option
from dbt_odcs.cli.output import inert
from dbt_odcs.diagnostics import NOWHERE
from dbt_odcs.project.commands.status import read_health
from dbt_odcs.project.files.writer import write_file


@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="The file to write, in place of printing.")
@target_path_option
@adapter_option
def metrics(run: Invocation, out: Path | None, target_path: Path | None, adapters: tuple[str, ...]) -> None:
    """Print or write the latest results and the error budgets as Prometheus text."""
    project_health = read_health(run.project(), run.diagnostics, adapters=adapters, target_path=target_path)
    if project_health.as_of and not project_health.has_history:
        message = "History is off, so there are no error budgets, and what the last run left out is unknown"
        run.diagnostics.note(NOWHERE, "no-history", message, "Set `history: true` under `vars: dbt_odcs:`.")
    text = run.data["metrics"] = metrics_text(project_health, inert)
    if out:
        write_file(out, text)
    run.say(f"Wrote the metrics to {out}" if out else text.removesuffix("\n"))


command = subcommand("metrics")(metrics)
