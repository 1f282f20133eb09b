from typing import Any

from dbt_odcs.cli.dbt_flags import dbt_flags, dbt_options, selection_options, take_selection
from dbt_odcs.cli.invocation import Invocation, adapter_option, dry_run_option, subcommand
from dbt_odcs.diagnostics import Severity
from dbt_odcs.project.commands.sync import sync
from dbt_odcs.project.commands.versioning.release import Release
from dbt_odcs.project.commands.versioning.revision import Revision
from dbt_odcs.project.dbt_runs.warehouse import Warehouse


@subcommand("sync")
@selection_options
@adapter_option
@dry_run_option
@dbt_options
def command(run: Invocation, adapters: tuple[str, ...], dry_run: bool, **for_dbt: Any) -> None:
    """Bring a contract's columns and types up to date with the model's SQL.

    Runs your dbt, without building the model. Raises the version and generates.
    A breaking change is shown and not applied. `sync orders+` carries a change through the models downstream.
    """
    selection, project = take_selection(for_dbt), run.project()
    release = Release(Revision(project, adapters, run.diagnostics))
    edits = sync(release, Warehouse(project, dbt_flags(for_dbt)), selection)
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
        if gone := [f"{node.ref}.{edit.column}" for node, edit in edits if edit.new_type is None]:
            verb = "Would remove" if dry_run or run.fails else "Removed"
            run.say(f"\n{verb} these columns, with their descriptions and clauses:")
            run.say("\n".join(f"  {name}" for name in gone))


def write_release(run: Invocation, release: Release, dry_run: bool) -> None:
    changes = release.revision.changes()
    run.data["versions"] = release.versions
    for each in release.versions:
        run.say(f"{each['id']} {each['old_version']} -> {each['new_version']}")
    run.write_or_show(changes, dry_run)
    if not changes:
        run.say("Nothing to change.")
