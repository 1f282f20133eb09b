from typing import Any

import click

from dbt_odcs.cli.dbt_flags import dbt_flags, dbt_options
from dbt_odcs.cli.invocation import Invocation, adapter_option, dry_run_option, subcommand
from dbt_odcs.diagnostics import Severity
from dbt_odcs.project.commands.sync import sync
from dbt_odcs.project.commands.versioning.release import Release
from dbt_odcs.project.commands.versioning.revision import Revision
from dbt_odcs.project.dbt_runs.warehouse import Warehouse


@subcommand("sync")
@click.argument("names", nargs=-1, required=True, metavar="MODEL | SOURCE.TABLE...")
@adapter_option
@dry_run_option
@dbt_options
def command(run: Invocation, names: tuple[str, ...], adapters: tuple[str, ...], dry_run: bool, **for_dbt: Any) -> None:
    """Bring a contract's columns and types up to date with the model's SQL.

    Runs your dbt, without building the model. Raises the version and generates.
    A breaking change is shown and not applied.
    """
    project = run.project()
    release = Release(Revision(project, adapters, run.diagnostics))
    edits = sync(release, Warehouse(project, dbt_flags(for_dbt)), names)
    run.data["columns"] = []
    for node, (column, old, new, _) in edits:
        edit = {"column": column, "old_type": old, "new_type": new}
        run.data["columns"].append({"node": str(node.ref), "major": node.major, **edit})
        what = f"{old} -> {new}" if old and new else f"new, {new}" if new else "gone, with its clauses"
        run.say(f"{node.ref}.{column}: {what}")
    if run.diagnostics.has(Severity.ERROR):
        run.data["versions"] = []
        run.report_changes([], written=False)
        run.say("Nothing was changed.")
    else:
        write_release(run, release, dry_run)


def write_release(run: Invocation, release: Release, dry_run: bool) -> None:
    changes = release.revision.changes()
    run.data["versions"] = release.versions
    for each in release.versions:
        run.say(f"{each['id']} {each['old_version']} -> {each['new_version']}")
    run.write_or_show(changes, dry_run)
    if not changes:
        run.say("Nothing to change.")
