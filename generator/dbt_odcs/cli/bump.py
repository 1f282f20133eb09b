import click

from dbt_odcs.cli.invocation import Invocation, adapter_option, dry_run_option, subcommand
from dbt_odcs.project.commands.versioning.bump import bump
from dbt_odcs.project.commands.versioning.revision import Revision


@click.argument("model")
@dry_run_option
@adapter_option
def start_next_major(run: Invocation, model: str, dry_run: bool, adapters: tuple[str, ...]) -> None:
    """Start the next major version of MODEL, as a draft copy of its contract and SQL.

    A 0.x contract becomes 1.0.0 in place, and keeps its table.
    """
    revision = Revision(run.project(), adapters, run.diagnostics)
    version, is_copy = bump(revision, model)
    run.data["version"] = version
    if run.write_or_show(revision.changes(), dry_run):
        run.say(
            f"{model} {version} is a draft. Change it, run generate-dbt, and when it is ready: dbt-odcs promote {model}"
            if is_copy
            else f"{model} is now {version}, in the same table. Refs that pin version 0 must now pin 1."
        )


command = subcommand("bump")(start_next_major)
