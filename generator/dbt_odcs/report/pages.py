"""What a page says beyond a contract's status."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from dbt_odcs.clauses.outcome import ClauseStatus, Outcome
from dbt_odcs.model import Contract, Element, NodeRef
from dbt_odcs.model.settings import Tolerance
from dbt_odcs.report.health import ClauseHealth, ContractHealth, ObjectHealth, ProjectHealth
from dbt_odcs.report.history import Incident
from dbt_odcs.report.results import BUILD, Verdict


class Difference(NamedTuple):
    """What a reader meets on moving to the version's successor."""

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
    versions: "list[Page]" = field(default_factory=list, repr=False)
    expected: "Page | None" = field(default=None, repr=False)  # of an expectation: the contract that it names

    @property
    def contract(self) -> Contract:
        return self.health.contract

    @property
    def successor(self) -> "Page | None":
        return next((page for page in self.versions if page.contract is self.health.successor), None)

    @property
    def badge(self) -> str:
        """Its status, or a closer word for it."""
        health, status = self.health, self.health.status
        if status == "fail" and all(each.is_overdue for each in health.clauses if each.readers_have_rows):
            return "overdue"
        return "waiting" if status == "unknown" and health.attempt == "skipped" else status

    @property
    def not_enforced(self) -> list[Outcome]:
        return [clause for clause in self.health.untested if clause.status is ClauseStatus.NOT_ENFORCED]

    @property
    def runs(self) -> list[tuple[datetime, Verdict]]:
        """The worst verdict of each run."""
        worst: dict[datetime, Verdict] = {}
        for result in (result for clause in self.health.clauses for result in clause.results):
            if result.at not in worst or result.verdict.rank < worst[result.at].rank:
                worst[result.at] = result.verdict
        return sorted(worst.items())

    @property
    def since(self) -> datetime | None:
        """Of the breach that its status names."""
        clauses = self.health.clauses
        at_fault = [each for each in clauses if each.readers_have_rows] or [c for c in clauses if c.id == BUILD]
        return min(filter(None, (each.since for each in at_fault)), default=None) if self.of.has_history else None

    @property
    def compliance(self) -> float | None:
        """Of its worst service level."""
        found = (clause.budget.compliance_percent for clause in self.health.clauses if clause.budget)
        return min((each for each in found if each is not None), default=None)

    def incidents(self, clauses: Sequence[ClauseHealth]) -> list[tuple[ClauseHealth, Incident]]:
        """Those of the window, the open ones and then the newest first."""
        if not (start := self.of.window_start):
            return []
        found = [(clause, each) for clause in clauses for each in clause.incidents if (each.ended_at or start) >= start]
        return sorted(found, key=lambda pair: (pair[1].ended_at is None, pair[1].started_at), reverse=True)

    def tolerances_of(self, found: ObjectHealth) -> list[Tolerance]:
        names = (found.name, f"{found.name}.v{self.contract.version.major}")
        return [each for each in self.tolerances if each.model in names]

    @property
    def words(self) -> str:
        """What the search finds, besides the text of its row."""
        elements = (each for table in self.contract.tables for each in (table, *table.walk()))
        names = (self.contract.id, *(f"{each.name} {each.masked_view or ''}" for each in self.health.objects))
        texts = (text for each in (self.contract, *elements) for text in _texts(each))
        return " ".join(dict.fromkeys(" ".join((*names, *texts)).lower().split()))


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
