from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import click

from dbt_odcs.clauses.outcome import ClauseStatus, Outcome
from dbt_odcs.cli.generate import report_counts
from dbt_odcs.cli.invocation import Invocation, adapter_option, subcommand
from dbt_odcs.cli.output import from_here
from dbt_odcs.cli.protections import list_protections
from dbt_odcs.cli.tolerances import list_tolerances
from dbt_odcs.dbt.checks.tolerances import names_of
from dbt_odcs.dbt.outcomes.overrides import describe
from dbt_odcs.dbt.plan import Plan
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, suggest
from dbt_odcs.model import path_text
from dbt_odcs.project.commands.generate import plan_generation

_LABELS = {
    ClauseStatus.ENFORCED: "enforced",
    ClauseStatus.DOCUMENTATION: "documentation only",
    ClauseStatus.NOT_ENFORCED: "not enforced",
}
_GATE = {None: "", True: "; gated", False: "; tested but not gated"}


@subcommand("explain")
@click.argument("models", nargs=-1)
@adapter_option
def command(run: Invocation, models: tuple[str, ...], adapters: tuple[str, ...]) -> None:
    """List every clause, and how it is enforced or why it is not."""
    project = run.project()
    plan = plan_generation(project, adapters, run.diagnostics).plan
    clauses = sorted(dict.fromkeys(_chosen(plan, models)), key=lambda clause: clause.at)
    paths = {clause.at.path for clause in clauses}
    run.diagnostics[:] = [each for each in run.diagnostics if each.at.path in paths and each.rule != "not-enforced"]
    run.found_something = run.strict and any(clause.status is ClauseStatus.NOT_ENFORCED for clause in clauses)
    run.data["clauses"] = [
        {
            **from_here(clause.at, run.base)._asdict(),
            **{key: getattr(clause, key) for key in ("contract", "version", "node", "id", "detail", "test", "gated")},
            "status": clause.status.value,
            **_limits(clause),
        }
        for clause in clauses
    ]
    for (path, version), listed in groupby(clauses, lambda clause: (clause.at.path, clause.version)):
        run.say(f"{from_here(NOWHERE._replace(path=path), run.base)} ({version})")
        _say_table(run, list(listed))
    shown = {clause.node for clause in clauses}
    names = {name for node in (*plan.nodes, *plan.expected) if str(node.ref) in shown for name in names_of(node)}
    list_protections(run, [each for each in plan.protections if str(each.node.ref) in shown])
    list_tolerances(run, project.settings, names if models else None)
    report_counts(run, len({(clause.contract, clause.version) for clause in clauses}), clauses)


def _chosen(plan: Plan, models: Sequence[str]) -> list[Outcome]:
    if not models:
        return list(plan.clauses)
    names = [
        (name, node) for node in (*plan.nodes, *plan.expected) for name in (str(node.ref), node.name, node.table.name)
    ]
    for model in models:
        if all(name != model for name, _ in names):
            hint = suggest(model, (name for name, _ in names))
            raise CannotProceed.because(NOWHERE, "unknown-model", f"No contract describes `{model}`", hint)
    nodes = [node for name, node in names if name in models]
    wanted = {(node.contract.path, owner) for node in nodes for owner in (str(node.ref), None)}
    return [clause for clause in plan.clauses if (clause.at.path, clause.node) in wanted]


def _limits(outcome: Outcome) -> dict[str, Any]:
    """What narrows or softens the clause's test, if anything does."""
    scope = outcome.clause.scope if outcome.test else None
    limits = {
        "filter": scope and scope.filter,
        "window": scope and scope.column and {"column": path_text(scope.column.path), "last": str(scope.last)},
        "project_config": outcome.project_config,
    }
    return {key: value for key, value in limits.items() if value}


def _limits_text(outcome: Outcome) -> str:
    limits = _limits(outcome)
    parts: dict[str, Callable[[Any], str]] = {
        "filter": "filter: only rows where {}".format,
        "window": "window: only rows of the last {0[last]} by {0[column]}".format,
        "project_config": describe,
    }
    return "".join(f"; {parts[key](value)}" for key, value in limits.items())


def _say_table(run: Invocation, clauses: Sequence[Outcome]) -> None:
    several = len({clause.node for clause in clauses} - {None}) > 1
    names = [f"{clause.node}: {clause.id}" if several and clause.node else clause.id for clause in clauses]
    width = min(48, max(map(len, names)))
    for name, clause in zip(names, clauses, strict=True):
        detail = f": {clause.detail}" if clause.detail else ""
        notes = _limits_text(clause) + _GATE[clause.gated]
        line = f"{clause.at.line:>6}  {name:<{width}}  {_LABELS[clause.status]}{detail}{notes}"
        run.say(" ".join(line.splitlines()))
    run.say("")
