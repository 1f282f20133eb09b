"""`dbt-odcs export`"""

import os
from contextlib import suppress
from pathlib import Path

import click

from dbt_odcs.cli.invocation import Invocation, subcommand
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics
from dbt_odcs.dialects import Dialect
from dbt_odcs.exports.formats import FORMATS
from dbt_odcs.project.commands.export import Selection, export_dialect, plan_export
from dbt_odcs.project.files.contracts import contract_files, load_files, load_project_contracts, project_contract_files
from dbt_odcs.project.files.root import Project, choose_dialects
from dbt_odcs.project.files.writer import apply_changes


@click.argument("target", type=click.Choice(list(FORMATS), case_sensitive=False), metavar="FORMAT")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The folder to write to.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the folder is stale.")
@click.option("--adapter", metavar="NAME", help="The warehouse that ddl, gx and sodacl write SQL for.")
def export(
    invocation: Invocation, target: str, paths: tuple[Path, ...], out: Path, check: bool, adapter: str | None
) -> None:
    """Write schemas and suites for other systems.

    FORMAT is avro, protobuf, jsonschema, pydantic, typescript, ddl, gx, sodacl or backstage.
    Without PATHS, every contract of the project is exported.
    """
    project = invocation.optional_project() if paths else invocation.project()
    selection = _select(invocation, project, paths)
    dialect = _dialect(target, project, adapter)
    changes = plan_export(target, Path(os.path.abspath(out)), dialect, selection, invocation.diagnostics)
    invocation.diagnostics.stop_on_errors()
    if not check:
        apply_changes(selection.base, changes, [out])
    invocation.report_changes(changes, written=not check)
    invocation.found_something = check and bool(changes)
    if not changes:
        invocation.say(f"The {target} export in {out} is up to date.")
    elif check:
        invocation.say(f"The {target} export in {out} is stale. Run the command without --check.")


def _select(invocation: Invocation, project: Project | None, paths: tuple[Path, ...]) -> Selection:
    base, diagnostics = invocation.base.resolve(), invocation.diagnostics
    if project and not paths:
        contracts = load_project_contracts(project, diagnostics)
        diagnostics.stop_on_errors()
        return Selection(base=base, project=project, contracts=contracts)
    files = contract_files(paths, diagnostics)
    contracts = [loaded.contract for loaded in load_files(files, base, diagnostics)]
    diagnostics.stop_on_errors()
    if not contracts:
        message = f"There is no contract in {', '.join(map(str, paths))}"
        raise CannotProceed.because(NOWHERE, "no-contracts", message, "Check the path.")
    rest = [file for file in project_contract_files(project, Diagnostics()) if file not in files] if project else []
    others = [loaded.contract for loaded in load_files(rest, base, Diagnostics())]
    return Selection(base=base, project=project, contracts=contracts, others=others, is_whole_project=False)


def _dialect(target: str, project: Project | None, adapter: str | None) -> Dialect:
    if adapter:
        return export_dialect(target, choose_dialects(None, [adapter]), (), NOWHERE)
    of_project: tuple[Dialect, ...] = ()
    with suppress(*(() if FORMATS[target].adapter == "required" else (CannotProceed,))):
        of_project = choose_dialects(project)
    return export_dialect(target, (), of_project, NOWHERE)


command = subcommand("export")(export)
