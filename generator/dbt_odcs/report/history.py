"""Brings a clause's summary up to date with the results that came after it.

The rules are those of macros/results/views.sql; integration_tests/history/test_agreement.py holds the two together.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from dbt_odcs.report.results import AGED, Incident, Result, Summary, Verdict, Window, is_repeat
from dbt_odcs.report.wording import quantity

SERVICE_LEVELS = ("freshness", "completeness", "arrived", "retention")


class Budget(NamedTuple):
    window_days: int
    target_percent: float
    checks: int
    breaches: int
    blocked_builds: int

    @property
    def compliance_percent(self) -> float | None:
        return 100 * (self.checks - self.breaches) / self.checks if self.checks else None

    @property
    def allowed_breaches(self) -> float:
        return self.checks * (100 - self.target_percent) / 100

    @property
    def remaining_percent(self) -> float | None:
        """Below 0 when it is overspent, and None where there is no budget."""
        return 100 - 100 * self.breaches / self.allowed_breaches if self.allowed_breaches else None


def _publishes(build: Result) -> bool:
    """A build that fails and is not blocked has published some rows."""
    return build.verdict is Verdict.PASS or (build.verdict is Verdict.FAIL and not build.blocked)


def aged(results: Sequence[Result], builds: Sequence[Result], overdue: Verdict, now: datetime) -> Iterator[Result]:
    """The age of a table at each build that left it as it was, and now if none was tried for a promised period."""
    measured = None
    events = [*((each, False) for each in results if each.measured is not None), *((each, True) for each in builds)]
    for event, is_build in sorted(events, key=lambda each: (each[0].at, each[1])):
        if not is_build:
            measured = event
        elif measured and event.at > measured.at:
            if _publishes(event):
                measured = None
            else:
                yield _age_at(measured, event.at, overdue)
    idle = now - max(each.at for each in (*results, *builds))
    if measured and measured.limit is not None and idle.total_seconds() > measured.limit:
        yield _age_at(measured, now, overdue)


def _age_at(measured: Result, at: datetime, overdue: Verdict) -> Result:
    age = (measured.measured or 0) + (at - measured.at).total_seconds()
    result = measured._replace(at=at, measured=age, stage=AGED)
    if not result.is_late or measured.tolerated:
        return result
    promised = result.promised or f"at most {quantity(result.limit, 'seconds')}"
    message = f"the newest row is {quantity(age, 'seconds', result.limit)} old, the contract promises {promised}"
    return result._replace(verdict=overdue, message=message)


def incidents(summary: Summary, results: Sequence[Result], builds: Sequence[Result]) -> tuple[Incident, ...]:
    found = list(summary.incidents)
    for result in results:
        if summary.until and result.at <= summary.until:
            continue
        is_open = bool(found) and found[-1].ended_at is None
        if result.is_breach:
            start = _start(result, results)
            incident = found.pop() if is_open else Incident(start)
            is_read = result.verdict is Verdict.FAIL and not result.blocked and result not in builds
            found.append(
                incident._replace(
                    reached_readers_at=incident.reached_readers_at or (start if is_read else None),
                    failed_runs=incident.failed_runs + 1,
                    blocked_runs=incident.blocked_runs + result.blocked,
                )
            )
        elif is_open and _mends(result, found[-1], builds):
            found[-1] = found[-1]._replace(ended_at=result.at)
    return tuple(found)


def _start(result: Result, results: Sequence[Result]) -> datetime:
    """A table was overdue from when it passed its limit, and not from when a build showed that."""
    if result.stage != AGED or result.measured is None or result.limit is None:
        return result.at
    due = result.at - timedelta(seconds=result.measured - result.limit)
    measured_at = max(each.at for each in results if each.stage != AGED and each.at < result.at)
    return due.replace(microsecond=0) if due >= measured_at else result.at


def _mends(result: Result, incident: Incident, builds: Sequence[Result]) -> bool:
    """While builds are blocked, a test sees only the old rows, and says nothing of those that were refused."""
    if result.blocked or result.verdict is Verdict.SKIPPED:
        return False
    tried = [build for build in builds if build.at <= result.at and build.verdict is not Verdict.SKIPPED]
    is_stuck = bool(tried) and tried[-1].verdict is not Verdict.PASS
    return not (result.stage == "test" and is_stuck and incident.blocked_runs == incident.failed_runs)


def budget(summary: Summary, results: Sequence[Result], window: Window, as_of: datetime) -> Budget:
    checks, breaches, blocked = summary.counts
    start = summary.until or as_of - timedelta(days=window.days)
    for before, result in zip((None, *results), results, strict=False):
        if result.at > start and not (before and is_repeat(before, result)):
            checks += not result.blocked
            breaches += result.spends_budget
            blocked += result.blocked and result.verdict is Verdict.FAIL
    return Budget(*window, checks, breaches, blocked)
