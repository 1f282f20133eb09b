from pathlib import Path

import click

from dbt_odcs.cli.invocation import Invocation, dry_run_option, subcommand
from dbt_odcs.project.commands.migrate import plan_migration
from dbt_odcs.project.files.contracts import contract_files, project_contract_files


@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@dry_run_option
def migrate(invocation: Invocation, paths: tuple[Path, ...], dry_run: bool) -> None:
    """Rewrite older contract formats as ODCS 3.2.

    The files keep their comments and their checks. Without PATH, it takes all the contracts of the project.
    """
    diagnostics = invocation.diagnostics
    files = contract_files(paths, diagnostics) if paths else project_contract_files(invocation.project(), diagnostics)
    changes = plan_migration(files, invocation.base, diagnostics)
    invocation.write_or_show(changes, dry_run)
    if not changes:
        invocation.say("Nothing to migrate.")


command = subcommand("migrate")(migrate)
