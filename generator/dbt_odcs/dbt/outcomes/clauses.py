"""Says how each clause is enforced, once its test and its gate are known."""

from collections.abc import Iterable, Iterator

from dbt_odcs.clauses import Clause, contract_clauses, kinds
from dbt_odcs.clauses.outcome import ClauseStatus, Outcome
from dbt_odcs.dbt.checks.bound_clauses import BoundClause
from dbt_odcs.dbt.checks.custom_tests import name_of
from dbt_odcs.dbt.checks.hashes import arguments_of, types_of
from dbt_odcs.dbt.checks.suite import Suite
from dbt_odcs.dbt.gate.plan import Gate
from dbt_odcs.dbt.outcomes.overrides import overrides_of
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model import Contract, Status
from dbt_odcs.odcs.elements import UNKNOWN_KEYWORD

_ENFORCED, _DOCUMENTATION, _NOT_ENFORCED = ClauseStatus
NEEDS_GATE = (
    "only the gate can compare with the published table. It needs a table or an incremental model with"
    " `on_violation: block` or `quarantine`, and any other table that a rule reads must be upstream"
)


def node_outcomes(suite: Suite, gate: Gate, file: str) -> Iterator[Outcome]:
    """`file` holds the node's tests."""
    node, contract, gated = suite.node, suite.node.contract, gate.tests.get(suite.node)
    owner = (contract.id, str(contract.version), str(node.ref))
    tests = {bound: test.name for test in suite.tests for bound in test.clauses}
    arguments = {bound: each for test in suite.tests for bound, each in arguments_of(test).items()}

    def outcome(bound: BoundClause, status: ClauseStatus, detail: str) -> Outcome:
        clause, test = bound.clause, tests.get(bound)
        if node.unchecked and status is not _DOCUMENTATION:
            status, detail = _DOCUMENTATION if node.retired else _NOT_ENFORCED, node.unchecked
        if status is not _ENFORCED:
            return Outcome(clause, clause.at, *owner, clause.id, status, detail)
        if bound.needs_gate and test not in (gated or ()):
            return Outcome(clause, clause.at, *owner, clause.id, _NOT_ENFORCED, NEEDS_GATE)
        config = overrides_of(bound, test, node, file, suite.context.facts)
        if config.get("enabled") is False:
            status, detail = (status, bound.also) if bound.also else (_NOT_ENFORCED, "its test is disabled")
            test = None
        can_block: bool | None = test in (gated or ()) and str(config.get("severity")).lower() != "warn"
        if clause.kind is kinds.COLUMN and not node.table.allows_extra_columns:
            can_block = True if node in gate.staged else None  # dbt's own model contract may still stop it
        elif clause.kind is kinds.COLUMN and node.file:
            detail += "; dbt's model contract is off, as extra columns are allowed"
        is_gated = None if gated is None or status is not _ENFORCED else can_block
        written = arguments.get(bound), types_of(clause, suite)
        return Outcome(clause, clause.at, *owner, clause.id, status, detail, test, is_gated, config, *written)

    for bound in suite.clauses:
        if bound.clause.informative is not None:
            yield outcome(bound, _DOCUMENTATION, bound.clause.informative)
        yield from (outcome(bound, _NOT_ENFORCED, problem) for problem in bound.problems)
        if bound.dbt_tests:
            yield outcome(bound, _ENFORCED, f"dbt test {', '.join(map(name_of, bound.dbt_tests))}")
        elif bound.macro and (node.unchecked or len(bound.skipped_on) < len(suite.context.dialects)):
            yield outcome(bound, _ENFORCED, ", ".join(filter(None, [bound.also, f"test {tests[bound]}"])))
    for bound in suite.clauses:
        if bound.skipped_on and not node.unchecked:
            reason = f"nested data is not checked on {' or '.join(bound.skipped_on)}; use a SQL rule"
            yield outcome(bound, _NOT_ENFORCED, reason)


def contract_outcomes(
    contract: Contract, has_models: bool, has_grants: bool, diagnostics: Diagnostics
) -> Iterator[Outcome]:
    """Yields the outcomes of the clauses that do not belong to a single object."""

    def outcome(clause: Clause, status: ClauseStatus, detail: str) -> Outcome:
        return Outcome(clause, clause.at, contract.id, str(contract.version), None, clause.id, status, detail)

    if contract.status is Status.DEPRECATED and contract.end_date is None:
        hint = "Add `- {property: endOfSupport, value: YYYY-MM-DD}` to `slaProperties`, so that consumers see a date."
        diagnostics.warn(contract.where("status"), "no-end-date", "The version is deprecated, with no end date", hint)
    if not contract.tables:
        hint = "List its tables under `schema`."
        diagnostics.warn(contract.at, "no-properties", "The contract describes no object, so it is skipped", hint)
    for keyword, detail in (("version", "the model's version"), ("status", "the model's access and latest_version")):
        if keyword in contract.locations:
            clause = Clause(id=keyword, kind=kinds.OTHER, at=contract.where(keyword), origin=contract)
            yield outcome(clause, _ENFORCED, detail) if has_models else outcome(clause, _DOCUMENTATION, "")
    for clause in contract_clauses(contract):
        if clause.problem:
            yield outcome(clause, _NOT_ENFORCED, clause.problem)
        elif clause.id == "roles" and has_grants:
            yield outcome(clause, _ENFORCED, "dbt grants")
        elif clause.informative is None:
            yield outcome(clause, _ENFORCED, "deprecation_date, and a warning from contract_drift")
        else:
            yield outcome(clause, _DOCUMENTATION, clause.informative)


def warn_of_unenforced(outcomes: Iterable[Outcome], diagnostics: Diagnostics) -> None:
    for outcome in outcomes:
        has_own_warning = outcome.detail == UNKNOWN_KEYWORD or outcome.project_config
        if outcome.status is _NOT_ENFORCED and not has_own_warning:
            subject = f"`{outcome.id}` of `{outcome.node}`" if outcome.node else f"`{outcome.id}`"
            diagnostics.warn(outcome.at, "not-enforced", f"{subject} is not enforced: {outcome.detail}")
