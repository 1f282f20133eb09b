"""`dbt-odcs expect`: what this project needs from the contracts that it reads."""

from pathlib import Path

import click

from dbt_odcs.cli.invocation import Invocation, subcommand
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, Location, Severity
from dbt_odcs.project.commands.expect import plan_expectations
from dbt_odcs.project.files.contracts import contract_files, load_files, relative
from dbt_odcs.project.files.manifests import own_manifest

_PATH = click.Path(path_type=Path)


@click.option("--contracts", "paths", multiple=True, required=True, type=_PATH, help="The producers' contracts.")
@click.option("--out", required=True, type=_PATH, help="The folder of the expectations.")
@click.option("--owner", help="Who answers for a new expectation.")
@click.option("--manifest", type=_PATH, help="The project's manifest.json, if it is not the one in target/.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if an expectation is stale.")
def expect(
    run: Invocation, paths: tuple[Path, ...], out: Path, owner: str | None, manifest: Path | None, check: bool
) -> None:
    """Draft what this project needs from each contract that it reads, from its compiled SQL."""
    project, read = run.project(), Diagnostics()
    contracts = [each.contract for each in load_files(contract_files(paths, read), project.root, read)]
    run.diagnostics.extend(each for each in read if each.severity is Severity.ERROR)
    run.diagnostics.stop_on_errors()
    if not contracts:
        raise CannotProceed.because(NOWHERE, "no-contracts", "`--contracts` has no contract", "Check the path.")
    if (own := own_manifest(project, manifest)) is None:
        raise CannotProceed.because(NOWHERE, "no-manifest", "There is no manifest", "Run `dbt compile` first.")
    changes = plan_expectations(project, own, contracts, relative(out.resolve(), project.root), owner, run.diagnostics)
    for change in changes if check else ():
        message = "This expectation does not say what the models read"
        run.diagnostics.error(Location(change.path), "stale-expectation", message, "Run this without `--check`.")
    stale = (each for each in run.diagnostics if each.rule == "stale-expectation")
    run.found_something = check and any(each.severity is not Severity.NOTE for each in stale)
    run.write_or_show(changes, dry_run=check)
    if not changes:
        run.say("No expectation to write.")


command = subcommand("expect")(expect)
