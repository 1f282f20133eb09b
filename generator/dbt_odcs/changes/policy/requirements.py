"""Checks the changed project against a policy, whatever the change was."""

from collections.abc import Iterable

from dbt_odcs.changes.comparison.enforcement import GATES, setting_on
from dbt_odcs.changes.criteria import Criteria
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model import Contract


def check_policy(published: Iterable[Contract], criteria: Criteria, diagnostics: Diagnostics) -> None:
    policy, settings = criteria.policy, criteria.new.settings
    for tolerance in settings.all_tolerances() if policy.tolerances == "none" else ():
        message = f"{policy.at.path} allows no tolerance, and `{tolerance.model}` has one for `{tolerance.clause}`"
        diagnostics.error(tolerance.at, "policy-violated", message, "Remove it, and correct the rows.")
    if policy.on_violation == "fail":
        return
    targets: list[str | None] = [*policy.targets] or [None, *settings.targets]
    for table in (table for contract in published for table in contract.tables):
        build = criteria.new.build_of(table)
        if table.options.source or table.options.internal or table.options.served_from is not None:
            continue
        if build and (build.is_foreign or not build.takes_gate):
            continue
        modes = (table.options.on_violation or setting_on(settings, "on_violation", target) for target in targets)
        softest = min(modes, key=GATES.index)
        wanted = f"{policy.at.path} asks for `on_violation: {policy.on_violation}`"
        if GATES.index(softest) < GATES.index(policy.on_violation):
            hint = "Set it in the contract's `dbt` options, or in the project's settings and their `targets`."
            diagnostics.error(table.at, "policy-violated", f"{wanted}, and `{table.name}` has `{softest}`", hint)
        elif build and build.checks.ungated:
            message = f"{wanted}, but the gate cannot run on `{table.name}`"
            diagnostics.error(table.at, "policy-violated", message, "`dbt-odcs generate` says why.")
