"""What a page says beyond a contract's status."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from dbt_odcs.clauses.outcome import ClauseStatus, Outcome
from dbt_odcs.model import Column, Contract, Element, NodeRef, path_text
from dbt_odcs.model.settings import Tolerance
from dbt_odcs.report.health import ClauseHealth, ContractHealth, ObjectHealth, ProjectHealth
from dbt_odcs.report.history import Incident
from dbt_odcs.report.results import BUILD, Result, Verdict


class Difference(NamedTuple):
    """A difference that a reader will meet on moving to the version's successor."""

    kind: str  # renamed, removed or retyped
    element: str
    new: str | None


class Expectation(NamedTuple):
    contract: Contract
    unmet: Sequence[str]
    page: "Page | None" = None  # where its consumer's results are in the site


@dataclass
class Page:
    health: ContractHealth
    of: ProjectHealth
    path: str
    calls: Mapping[NodeRef, str] = field(default_factory=dict)  # each `ref()` and `source()` that it shows
    differences: Sequence[Difference] = ()
    expectations: Sequence[Expectation] = ()
    tolerances: Sequence[Tolerance] = ()  # of the project, on the target of its results
    on_violation: str = "fail"  # likewise
    versions: "list[Page]" = field(default_factory=list, repr=False)
    neighbours: "Mapping[str, Page]" = field(default_factory=dict, repr=False)  # of its project, as `orders.v2`
    expected: "Page | None" = field(default=None, repr=False)  # of an expectation: the contract that it names

    @property
    def contract(self) -> Contract:
        return self.health.contract

    @property
    def successor(self) -> "Page | None":
        return next((page for page in self.versions if page.contract is self.health.successor), None)

    @property
    def badge(self) -> str:
        """The page's status, or a more specific word for it."""
        health, status = self.health, self.health.status
        if status == "fail" and all(each.is_overdue for each in health.clauses if each.readers_have_rows):
            return "overdue"
        return "waiting" if status == "unknown" and health.attempt == "skipped" else status

    @property
    def not_enforced(self) -> list[Outcome]:
        return [clause for clause in self.health.untested if clause.status is ClauseStatus.NOT_ENFORCED]

    @property
    def runs(self) -> list[tuple[datetime, str]]:
        return runs_of([result for clause in self.health.clauses for result in clause.results[-20:]])

    @property
    def since(self) -> datetime | None:
        """When the breach that the status names began."""
        clauses = self.health.clauses
        at_fault = [each for each in clauses if each.readers_have_rows] or [c for c in clauses if c.id == BUILD]
        return min(filter(None, (each.since for each in at_fault)), default=None) if self.of.has_history else None

    @property
    def compliance(self) -> float | None:
        """The compliance of the worst service level.

        It is unknown for a view whose rows changed since its last check.
        """
        if any(each.parent_change for each in self.health.objects):
            return None
        found = (clause.budget.compliance_percent for clause in self.health.clauses if clause.budget)
        return min((each for each in found if each is not None), default=None)

    def incidents(self, clauses: Sequence[ClauseHealth]) -> list[tuple[ClauseHealth, Incident]]:
        """The incidents in the window: the open ones first, and then the newest."""
        if not (start := self.of.window_start):
            return []
        found = [(clause, each) for clause in clauses for each in clause.incidents if (each.ended_at or start) >= start]
        return sorted(found, key=lambda pair: (pair[1].ended_at is None, pair[1].started_at), reverse=True)

    def longest(self, incidents: Sequence[tuple[ClauseHealth, Incident]]) -> float:
        return max(each.seconds(self.of.now) for _, each in incidents)

    @property
    def outages(self) -> list[Incident]:
        """Its incidents as a person counts them. Clauses that fail in one run are one incident, and so are all the
        clauses that block the builds of one period."""
        groups = defaultdict(list)
        for section in self.health.objects:
            found = self.incidents(section.clauses)
            stuck = [each for clause, each in found if clause.id == BUILD]
            for _, each in found:
                during = (other for other in stuck if each.blocked_runs == each.failed_runs and _began_in(each, other))
                groups[section.name, next(during, each).started_at].append(each)
        return [_merged(start, group) for (_, start), group in groups.items()]

    def tolerances_of(self, found: ObjectHealth) -> list[Tolerance]:
        names = (found.name, f"{found.name}.v{self.contract.version.major}")
        return [each for each in self.tolerances if each.model in names]

    @property
    def words(self) -> str:
        """What the search finds of the contract and its objects, besides the text of its row."""
        names = (name for each in self.health.objects for name in (*self._names_of(each), str(each.masked_view or "")))
        texts = (text for each in (self.contract, *self.contract.tables) for text in _texts(each))
        return _words([self.contract.id, *names, *texts])

    @property
    def searchable_columns(self) -> list[tuple[list[str], list[tuple[str, str, str]]]]:
        """For each object its names, and the path, anchor and words of each column."""
        return [
            (
                self._names_of(each),
                [(path_text(c.path), self.anchor(each, c), _words(_texts(c))) for c in each.table.walk()],
            )
            for each in self.health.objects
        ]

    def anchor(self, section: ObjectHealth, column: Column) -> str:
        prefix = f"{section.table.name}." if self.health.objects[1:] else ""
        return re.sub(r"\s", "_", f"column-{prefix}{path_text(column.path)}")

    def _names_of(self, found: ObjectHealth) -> list[str]:
        major = self.contract.version.major
        names = (found.table.name, found.name, f"{found.name}_v{major}", f"{found.name}.v{major}", found.identifier)
        return _words(filter(None, names)).split()


def _words(texts: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(" ".join(texts).lower().split()))


def _began_in(incident: Incident, other: Incident) -> bool:
    return other.started_at <= incident.started_at and (other.ended_at is None or incident.started_at < other.ended_at)


def _merged(start: datetime, group: Sequence[Incident]) -> Incident:
    ends = [each.ended_at for each in group if each.ended_at]
    reached = min(filter(None, (each.reached_readers_at for each in group)), default=None)
    runs = max(each.failed_runs for each in group), max(each.blocked_runs for each in group)
    return Incident(start, max(ends) if len(ends) == len(group) else None, reached, *runs)


def runs_of(results: Sequence[Result]) -> list[tuple[datetime, str]]:
    """The worst status of each run. A failure whose rows were not published is `blocked`."""
    order = ["fail", "blocked", *(each.value for each in Verdict if each is not Verdict.FAIL)]
    worst: dict[datetime, str] = {}
    for result in results:
        is_blocked = result.verdict is Verdict.FAIL and (result.blocked or result.kind == "build")
        status = "blocked" if is_blocked else result.verdict.value
        worst[result.at] = min(status, worst.get(result.at, status), key=order.index)
    return sorted(worst.items())


def _texts(element: Element) -> Iterator[str]:
    yield from (element.name, element.description, *element.tags, getattr(element, "physical_name", None) or "")
    for keyword in ("businessName", "domain", "dataProduct"):
        if written := element.attributes.get(keyword):
            yield str(written.value)


def verdict_of(clause: ClauseHealth) -> Verdict:
    """The worse of what readers have and what the last attempt had."""
    return min(clause.status, clause.refused.verdict if clause.refused else Verdict.PASS, key=lambda each: each.rank)


def badge_of(clause: ClauseHealth) -> str:
    if clause.status is not Verdict.FAIL:
        return "blocked" if clause.refused else clause.status.value
    return "blocked" if clause.id == BUILD else "overdue" if clause.is_overdue else "fail"


def worst_first(clauses: Sequence[ClauseHealth]) -> list[ClauseHealth]:
    return sorted(clauses, key=lambda each: (verdict_of(each) is Verdict.UNKNOWN, verdict_of(each).rank))
