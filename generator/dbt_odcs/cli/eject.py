import click

from dbt_odcs.cli.invocation import Invocation, adapter_option, dry_run_option, subcommand
from dbt_odcs.project.commands.eject import plan_ejection
from dbt_odcs.project.commands.versioning.revision import Revision


@subcommand("eject")
@click.argument("names", nargs=-1, metavar="[MODEL | SOURCE.TABLE]...")
@adapter_option
@dry_run_option
def command(run: Invocation, names: tuple[str, ...], adapters: tuple[str, ...], dry_run: bool) -> None:
    """Turn contracts back into plain dbt YAML and tests.

    With no model, it ejects them all and also removes the package. It deletes no contract and no table.
    """
    nodes, changes = plan_ejection(Revision(run.project(), adapters, run.diagnostics), names)
    run.data["ejected"] = list(dict.fromkeys(str(node.ref) for node in nodes))
    written = run.write_or_show(changes, dry_run)
    if written and names:
        run.say("Their contracts stay, and the setting `exclude_paths` now leaves them out. Next: dbt build")
    elif written:
        run.say("The contracts stay. So do the results table, and any quarantine tables with their held rows.")
        run.say("Take dbt-odcs out of your pre-commit hooks and CI. Next: dbt clean && dbt deps && dbt build")
