"""Works out a contract's open problems from its results and its earlier problems.

A run that skips a clause does not end its problem.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from dbt_odcs.alerts.state import Level, Problem
from dbt_odcs.alerts.text import plain
from dbt_odcs.model import Settings
from dbt_odcs.report.health import ClauseHealth, ContractHealth, ObjectHealth, Outcome
from dbt_odcs.report.next_steps import has_rows, show_rows
from dbt_odcs.report.results import BUILD, QUARANTINE, Result, Verdict
from dbt_odcs.report.wording import minute, quantity

_LEVELS: dict[Verdict, Level] = {Verdict.FAIL: "breached", Verdict.ERROR: "error", Verdict.WARN: "warning"}
# macros/results/old_breaches.sql may have added it already.
_TEST_ALL_ROWS = "; a build checks only its new rows, so run dbt test once these are fixed"


@dataclass(frozen=True, slots=True)
class ProblemFinder:
    target: str | None
    settings: Settings
    settings_target: str | None

    def problems(self, health: ContractHealth, before: Sequence[Problem]) -> Iterator[Problem]:
        for subject in health.objects:
            known = {problem.key: problem for problem in before if problem.node == subject.name}
            of_readers = [problem for problem in known.values() if not problem.of_build]
            of_builds = [problem for problem in known.values() if problem.of_build]
            for problem in (*self._of_readers(subject, of_readers), *self._of_build(subject, of_builds)):
                yield _continued(known.get(problem.key), problem)

    def _of_readers(self, subject: ObjectHealth, before: Sequence[Problem]) -> Iterator[Problem]:
        clauses = {clause.id: clause for clause in subject.clauses if clause.id != BUILD}
        attempt = subject.attempt
        built_at = attempt.at if attempt and attempt.outcome is Outcome.PUBLISHED else None
        olds = {each.clause: each for each in before if not (each.is_held and built_at)}
        for clause in clauses.values():
            old, of_last_build = olds.get(clause.id), (r for r in clause.results if built_at and r.at >= built_at)
            if old and old.level == "breached" and old.command and self._saw_only_batches(subject, clause):
                yield old
            elif clause.published and clause.status in _LEVELS:
                yield self._problem(subject, clause, clause.published, _LEVELS[clause.status], of_build=False)
            elif clause.status is Verdict.PASS and (held := next((r for r in of_last_build if r.held), None)):
                message = f"the last build held back {quantity(held.held, 'rows')} in quarantine"
                yield self._problem(subject, clause, held._replace(message=message), "warning", of_build=False)
            elif clause.status is Verdict.PASS and old and old.is_held:
                yield old
        if held := subject.quarantine:
            yield Problem(subject.name, QUARANTINE, False, "warning", minute(held.at), plain(held.message or ""))
        elif (old := olds.get(QUARANTINE)) and not built_at:
            yield old
        olds.pop(QUARANTINE, None)
        # A built-in or hand-written check is absent both when it was removed and when its test did not run.
        unknown = {id_ for id_, clause in clauses.items() if clause.status is Verdict.UNKNOWN}
        yield from (old for id_, old in olds.items() if id_ in unknown or (unknown and id_ not in clauses))

    def _gates_batches(self, subject: ObjectHealth) -> bool:
        options, of_target = subject.table.options, self.settings.targets.get(self.settings_target or "", {})
        gate = options.on_violation or of_target.get("on_violation", self.settings.on_violation)
        return options.scope == "batch" and gate != "fail" and not (subject.ref and subject.ref.source)

    def _saw_only_batches(self, subject: ObjectHealth, clause: ClauseHealth) -> bool:
        """Whether only new rows were checked since the clause last failed.

        The tests of a build repeat the gate's verdict, which left out the old rows.
        """
        builds = {result.at for each in subject.clauses if each.id == BUILD for result in each.results}
        since = [*takewhile(lambda result: result.blocked or not result.is_breach, reversed(clause.results))]
        is_known = clause.status in (Verdict.PASS, Verdict.WARN)
        return is_known and self._gates_batches(subject) and all(result.at in builds for result in since)

    def _of_build(self, subject: ObjectHealth, before: Sequence[Problem]) -> Iterator[Problem]:
        outcome = subject.attempt.outcome if subject.attempt else None
        # Once its clause is edited, a blocked build has no known cause, and is still the same build.
        is_unexplained = outcome is Outcome.BLOCKED and not any(clause.refused for clause in subject.clauses)
        if outcome in (None, Outcome.SKIPPED) or (is_unexplained and any(each.level == "blocked" for each in before)):
            yield from before
        elif outcome is not Outcome.PUBLISHED:
            for clause, result in blocking_clauses(subject):
                level: Level = "error" if outcome is Outcome.ERROR else "blocked"
                problem = self._problem(subject, clause, result, level, of_build=True)
                is_partial = outcome is Outcome.PARTLY_BLOCKED
                yield replace(problem, text=f"{problem.text} (other batches were published)") if is_partial else problem

    def _problem(
        self, subject: ObjectHealth, clause: ClauseHealth, result: Result, level: Level, *, of_build: bool
    ) -> Problem:
        promise = f"the contract promises {result.promised or clause.promise}"
        measured = quantity(result.measured, result.unit, result.limit)
        text = result.message or f"{measured or 'it was not kept'}, {promise}"
        excuse = result.tolerated and f"tolerated: {result.tolerated}"
        incident = clause.incident if level != "warning" else None
        since = incident and (incident.started_at if of_build else clause.since)
        text = "; ".join(plain(part) for part in (text, excuse) if part)
        command = show_rows(subject, clause, self.target and plain(self.target)) if has_rows(result) else None
        if command and level == "breached" and self._gates_batches(subject):
            text = text.removesuffix(_TEST_ALL_ROWS) + _TEST_ALL_ROWS
        is_held = level == "warning" and result.held > 0
        return Problem(subject.name, clause.id, of_build, level, minute(since or result.at), text, command, is_held)


def blocking_clauses(subject: ObjectHealth) -> list[tuple[ClauseHealth, Result]]:
    """The clauses that kept the last build from being published, or `dbt.build` itself where none is known to have."""
    refused = [(clause, clause.refused) for clause in subject.clauses if clause.refused]
    failed = ((clause, clause.published) for clause in subject.clauses if clause.id == BUILD and clause.published)
    return refused or [(clause, result) for clause, result in failed if result.is_breach]


def _continued(old: Problem | None, new: Problem) -> Problem:
    """Merges a problem with its earlier state, as without history only the last run is known.

    A test that cannot run does not end a breach.
    """
    if old and (old.level, new.level) == ("breached", "error"):
        return old
    return replace(new, since=old.since) if old and old.level == new.level else new
