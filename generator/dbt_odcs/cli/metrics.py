"""`dbt-odcs metrics`: the latest results as Prometheus text."""

from pathlib import Path
from typing import Any

import click

from dbt_odcs.alerts.metrics import metrics_text
from dbt_odcs.cli.invocation import Invocation, adapter_option, subcommand
from dbt_odcs.cli.output import inert
from dbt_odcs.cli.results_options import results_options, results_source
from dbt_odcs.diagnostics import NOWHERE
from dbt_odcs.project.commands.status import read_health
from dbt_odcs.project.files.writer import write_file


@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="The file to write, in place of printing.")
@results_options
@adapter_option
def metrics(run: Invocation, out: Path | None, adapters: tuple[str, ...], **where: Any) -> None:
    """Print or write the latest results and the error budgets as Prometheus text."""
    project = run.project()
    output = results_source(**where).read(project, run.diagnostics)
    project_health = read_health(project, run.diagnostics, output, adapters=adapters)
    if project_health.as_of and not project_health.has_history:
        message = "History is off, so there are no error budgets, and what the last run left out is unknown"
        run.diagnostics.note(NOWHERE, "no-history", message, "Set `history: true` under `vars: dbt_odcs:`.")
    text = run.data["metrics"] = metrics_text(project_health, inert)
    if out:
        write_file(out, text)
    run.say(f"Wrote the metrics to {out}" if out else text.removesuffix("\n"))


command = subcommand("metrics")(metrics)
