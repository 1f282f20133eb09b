from collections import Counter
from collections.abc import Sequence

import click

from dbt_odcs.clauses.outcome import ClauseStatus, Outcome
from dbt_odcs.cli.invocation import Invocation, adapter_option, subcommand
from dbt_odcs.diagnostics import NOWHERE, Location
from dbt_odcs.project.commands.generate import plan_generation
from dbt_odcs.project.files.writer import apply_changes

_STALENESS = {"create": "is missing", "update": "is out of date, or was edited by hand", "remove": "is left over"}


@subcommand("generate")
@click.option("--check", is_flag=True, help="Write nothing; print the difference and exit 1 if there is one.")
@click.option("--scaffold", is_flag=True, help="Also write starter SQL for each model that has none.")
@adapter_option
def command(run: Invocation, check: bool, scaffold: bool, adapters: tuple[str, ...]) -> None:
    """Write the dbt YAML that enforces the project's contracts."""
    project = run.project()
    contracts, plan, changes = plan_generation(project, adapters, run.diagnostics, scaffold=scaffold)
    if not (contracts or plan.expected):
        folders = ", ".join(project.settings.contract_paths)
        hint = "Put an ODCS file there, or run `dbt-odcs adopt MODEL`."
        run.diagnostics.note(NOWHERE, "no-contracts", f"There are no contracts under {folders}", hint)
    if check:
        for change in changes:
            message = f"The generated file {_STALENESS[change.action]}"
            run.diagnostics.error(Location(change.path), "stale-output", message, "Run generate-dbt, and commit.")
        for path in plan.without_sql:
            message = "The model that this file describes has no SQL file, so none of its tests runs"
            hint = "If the SQL file was renamed, put its new name in the contract, and run generate-dbt."
            run.diagnostics.error(Location(path), "stale-output", message, hint)
    else:
        apply_changes(project.root, changes, project.written_folders)
    run.report_changes(changes, written=not check)
    expectations = len({id(node.contract) for node in plan.expected})
    report_counts(run, len(plan.contracts) + expectations, plan.clauses)
    if left := len(contracts) - len(plan.contracts):
        run.say(f"{left} more left to other projects")


def report_counts(run: Invocation, contracts: int, clauses: Sequence[Outcome]) -> None:
    counts = Counter(clause.status for clause in clauses)
    run.data["counts"] = {"contracts": contracts, **{status.value: counts[status] for status in ClauseStatus}}
    run.say(
        f"{contracts} contract{'s' * (contracts != 1)}: {counts[ClauseStatus.ENFORCED]} clauses enforced, "
        f"{counts[ClauseStatus.DOCUMENTATION]} documentation only, {counts[ClauseStatus.NOT_ENFORCED]} not enforced"
    )
