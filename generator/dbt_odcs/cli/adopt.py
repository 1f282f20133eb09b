from pathlib import Path
from typing import Any

import click

from dbt_odcs.cli.dbt_flags import dbt_flags, dbt_options
from dbt_odcs.cli.generate import report_counts
from dbt_odcs.cli.invocation import Invocation, adapter_option, dry_run_option, subcommand
from dbt_odcs.project.commands.adopt import apply_adoption, plan_adoption


@click.argument("names", nargs=-1, metavar="[MODEL | SOURCE.TABLE | SELECTOR]...")
@click.option("--all", "everything", is_flag=True, help="Every model and source table that can have a contract.")
@click.option("--internal", is_flag=True, help="Make the new contracts internal: no dbt version, no change of access.")
@click.option("--manifest", type=click.Path(path_type=Path), help="The manifest.json, if it is not the one in target/.")
@adapter_option
@dry_run_option
@dbt_options
def adopt(
    run: Invocation,
    names: tuple[str, ...],
    everything: bool,
    internal: bool,
    manifest: Path | None,
    adapters: tuple[str, ...],
    dry_run: bool,
    **for_dbt: Any,
) -> None:
    """Put existing dbt models and source tables under contract.

    Moves their hand-written YAML into contracts, with the real column types, and generates.
    Run `dbt build` first.
    Takes dbt's selectors, such as tag:finance or path:models/staging.
    """
    if bool(names) == everything:
        raise click.UsageError("Name the models to adopt, or pass --all, but not both.")
    project = run.project()
    planned = plan_adoption(
        project, names, adapters, manifest, run.diagnostics, internal=internal, dbt_flags=dbt_flags(for_dbt)
    )
    writes = not (dry_run or run.fails)
    if writes:
        apply_adoption(project, planned)
    run.data["adopted"] = [{"name": subject.label, "contract": subject.path} for subject in planned.subjects]
    run.report_changes(planned.changes, written=writes)
    if not planned.changes:
        run.say("Nothing to change.")
    report_counts(run, len(planned.generation.contracts), planned.generation.plan.clauses)


command = subcommand("adopt")(adopt)
