"""The contracts' statuses as Prometheus text."""

from collections.abc import Callable, Iterator

from dbt_odcs.alerts.problems import blocking_clauses
from dbt_odcs.model import Status
from dbt_odcs.report.health import ClauseHealth, ContractHealth, ProjectHealth
from dbt_odcs.report.results import BUILD, Verdict

_HELP = {
    "contract_status": "1, with the status that the report gives the contract",
    "contract_last_check_timestamp_seconds": "When any clause of the contract was last checked; 0 if that is not known",
    "contract_end_timestamp_seconds": "The end date of the contract's version",
    "build_status": "1, with what became of the last attempt to build the model",
    "held_rows": "The rows in the model's quarantine table after its last build, while there are any",
    "clause_status": "1, with the clause's status in the data that readers have",
    "clause_blocking": "1 if the clause kept the last build from being published",
    "clause_value": "What was measured in the data that readers have",
    "clause_limit": "The limit that the value was held against",
    "clause_last_check_timestamp_seconds": "When the clause was last checked",
    "error_budget_remaining_ratio": "The share of a service level's error budget that is left; below 0 if overspent",
    "compliance_ratio": "The share of checks in the window that kept the service level",
}
_Sample = tuple[str, dict[str, str], float | None]


def metrics_text(project_health: ProjectHealth, inert: Callable[[str], str]) -> str:
    """Returns the metrics.

    `inert` makes a label safe to print, and runs before Prometheus's own escaping, which it would otherwise corrupt.
    """
    from prometheus_client import CollectorRegistry, Gauge, generate_latest

    registry = CollectorRegistry()
    gauges: dict[str, Gauge] = {}
    for health in (each for each in project_health.contracts if each.contract.status is not Status.RETIRED):
        contract = health.contract
        shared = {"project": project_health.project or "", "target": project_health.steady_target or ""}
        shared |= {"contract": contract.id, "major": str(contract.version.major), "version": str(contract.version)}
        shared |= {"owner": contract.owner.name if contract.owner else ""}
        for name, own, value in _of_contract(health):
            if value is not None:
                labels = {key: "\n".join(map(inert, text.split("\n"))) for key, text in (shared | own).items()}
                if name not in gauges:
                    gauges[name] = Gauge(f"dbt_odcs_{name}", _HELP[name], labels, registry=registry)
                gauges[name].labels(**labels).set(value)
    return generate_latest(registry).decode()


def _of_contract(health: ContractHealth) -> Iterator[_Sample]:
    checked, end = health.checked_at, health.contract.end_date
    yield "contract_status", {"status": health.status}, 1
    if health.clauses:  # one with nothing to check has no pipeline to stop
        yield "contract_last_check_timestamp_seconds", {}, checked.timestamp() if checked else 0
    yield "contract_end_timestamp_seconds", {}, end.timestamp() if end else None
    for subject in health.objects:
        if subject.attempt:
            yield "build_status", {"node": subject.name, "status": subject.attempt.outcome.value}, 1
        if subject.quarantine:
            yield "held_rows", {"node": subject.name}, subject.quarantine.measured
        for clause, result in blocking_clauses(subject):
            if result.verdict is Verdict.FAIL and (result.blocked or clause.id != BUILD):
                yield "clause_blocking", {"node": subject.name, "clause": clause.id}, 1
        for clause in (each for each in subject.clauses if each.id != BUILD):
            yield from _of_clause(clause, {"node": subject.name, "clause": clause.id})


def _of_clause(clause: ClauseHealth, labels: dict[str, str]) -> Iterator[_Sample]:
    yield "clause_status", labels | {"status": clause.status.value}, 1
    yield "clause_last_check_timestamp_seconds", labels, clause.checked_at.timestamp() if clause.checked_at else None
    if result := clause.published:
        yield "clause_value", labels | {"unit": result.unit or ""}, result.measured
        yield "clause_limit", labels | {"unit": result.unit or ""}, result.limit
    if budget := clause.budget:
        yield "error_budget_remaining_ratio", labels, _ratio(budget.remaining_percent)
        yield "compliance_ratio", labels, _ratio(budget.compliance_percent)


def _ratio(percent: float | None) -> float | None:
    return None if percent is None else round(percent / 100, 6)
