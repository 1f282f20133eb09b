"""The status of each contract version: what its readers have, and what became of its last build."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum
from typing import NamedTuple

from dbt_odcs.clauses.outcome import Outcome as ClauseOutcome
from dbt_odcs.model import ColumnPath, Contract, NodeRef, Status, Table
from dbt_odcs.model.manifest import Manifest, ManifestNode
from dbt_odcs.report.history import Budget, Incident
from dbt_odcs.report.results import AGED, BUILD, Result, Verdict, Window


class Outcome(str, Enum):
    """The outcome of an attempt to build a model, from the worst to the best."""

    BLOCKED = "blocked"
    PARTLY_BLOCKED = "partly blocked"
    ERROR = "error"
    SKIPPED = "skipped"
    PUBLISHED = "published"


class Attempt(NamedTuple):
    outcome: Outcome
    at: datetime
    failed_parents: tuple[str, ...] = ()


class Reader(NamedTuple):
    node: ManifestNode
    through: str | None  # None where it reads the object itself
    pin: str | None  # this version, if its `ref()` names it
    source: str | None = None  # the source table through which another project reads the object


class ElementEnd(NamedTuple):
    """The announced end of a column or an object, before that of its version."""

    element: str
    at: datetime
    readers: Sequence[str]


class Covered(NamedTuple):
    """A model that should have a contract."""

    name: str
    owner: str | None
    has_contract: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class ClauseHealth:
    id: str
    node: str  # its object's name
    promise: str
    columns: tuple[ColumnPath, ...] = ()
    status: Verdict = Verdict.UNKNOWN  # of what readers have; for `dbt.build`, of the last attempt
    published: Result | None = None  # the result behind `status`; None where that is unknown
    refused: Result | None = None  # its failure in the last attempt, whose rows were not published
    is_edited: bool = False  # since it was last checked
    is_scoped: bool = False  # its object's `filter` and `window` limit the rows that it sees
    results: tuple[Result, ...] = ()  # the newest, and those in the window that matter; oldest first
    incidents: tuple[Incident, ...] = ()  # oldest first
    budget: Budget | None = None

    @property
    def kind(self) -> str | None:
        return self.results[-1].kind if self.results else None

    @property
    def checked_at(self) -> datetime | None:
        return next((result.at for result in reversed(self.results) if result.stage != AGED), None)

    @property
    def readers_have_rows(self) -> bool:
        return self.status is Verdict.FAIL and self.id != BUILD

    @property
    def is_overdue(self) -> bool:
        """Whether the table has outlived its freshness limit, as nothing new was published."""
        return bool(self.published and self.published.stage == AGED and self.published.is_late)

    @property
    def incident(self) -> Incident | None:
        """The open incident, if any."""
        return self.incidents[-1] if self.incidents and self.incidents[-1].ended_at is None else None

    @property
    def since(self) -> datetime | None:
        """When readers first had the breach, or else when it was first seen."""
        incident = self.incident
        return incident and ((self.readers_have_rows and incident.reached_readers_at) or incident.started_at)


@dataclass(frozen=True, slots=True, kw_only=True)
class ObjectHealth:
    table: Table
    name: str  # the model's, or `source.table`
    node_id: str | None = None  # None, as is `ref`, outside a dbt project
    ref: NodeRef | None = None
    access: str | None = None  # a model's
    is_in_dbt: bool = False  # not where its SQL is missing or its model is disabled
    masked_view: NodeRef | None = None
    clauses: tuple[ClauseHealth, ...] = ()
    attempt: Attempt | None = None
    readers: tuple[Reader, ...] = ()
    identifier: str | None = None  # of its table, where a manifest says
    quarantine: Result | None = None  # while it holds rows
    parent_change: Result | None = None  # of a view: the rebuild of a table under it, which ended its passes


@dataclass(frozen=True, slots=True, kw_only=True)
class ContractHealth:
    contract: Contract
    path: str  # of its page, within the site
    objects: tuple[ObjectHealth, ...]
    ends: tuple[ElementEnd, ...] = ()
    untested: tuple[ClauseOutcome, ...] = ()
    successor: Contract | None = None  # of a version that is deprecated, retired or has an end date

    @property
    def title(self) -> str:
        tables = self.contract.tables
        if expects := self.contract.options.expects:
            return f"What {self.contract.name or self.contract.id} expects of {expects.id} v{expects.version}"
        return self.contract.name or (tables[0].name if len(tables) == 1 else self.contract.id)

    @property
    def clauses(self) -> list[ClauseHealth]:
        return [clause for each in self.objects for clause in each.clauses]

    @property
    def readers(self) -> list[Reader]:
        return list({reader.node.unique_id: reader for each in self.objects for reader in each.readers}.values())

    @property
    def checked_at(self) -> datetime | None:
        return max(filter(None, (clause.checked_at for clause in self.clauses)), default=None)

    @property
    def kept(self) -> int:
        """The clauses that hold for what readers have. That includes one whose bad rows were all held."""
        return self.counts["pass"] + sum(bool(each.published and each.published.is_only_held) for each in self.clauses)

    @property
    def held_rows(self) -> int:
        return sum(int(each.quarantine.measured or 0) for each in self.objects if each.quarantine)

    @property
    def counts(self) -> Counter[str]:
        """The clauses about the data, by what readers have."""
        return Counter(clause.status.value for clause in self.clauses if clause.id != BUILD)

    @property
    def published(self) -> str:
        """`pass` only if every tested clause passed."""
        if self.contract.status is Status.RETIRED:
            return "retired"
        counts = self.counts
        if worst := next((status for status in ("fail", "error", "warn") if counts[status]), None):
            return worst
        return "unknown" if not counts["pass"] else "pass" if counts["pass"] == counts.total() else "partial"

    @property
    def attempt(self) -> Outcome | None:
        found = {each.attempt.outcome for each in self.objects if each.attempt}
        return next((outcome for outcome in Outcome if outcome in found), None)

    @property
    def status(self) -> str:
        """One word for both the published data and the last build."""
        published, attempt = self.published, self.attempt
        if published in ("retired", "fail"):
            return published
        if attempt in (Outcome.BLOCKED, Outcome.PARTLY_BLOCKED):
            return "blocked"
        if attempt is Outcome.ERROR:
            return "error"
        if self.held_rows and published != "error":
            return "warn"
        return "unknown" if attempt is Outcome.SKIPPED and published in ("pass", "partial") else published


@dataclass(frozen=True, slots=True, kw_only=True)
class ProjectHealth:
    """The health of one project's contracts, or of contracts that are in no project."""

    project: str | None
    now: datetime
    contracts: tuple[ContractHealth, ...]
    target: str | None = None
    # A name for the target that is the same for every run of a pipeline. Without history, a run that reaches no check
    # records no name except --target.
    steady_target: str | None = None
    settings_target: str | None = None  # the name under `targets:` that applied
    has_history: bool = False
    window: Window | None = None  # None without history
    as_of: datetime | None = None  # of the newest result
    manifests: tuple[Manifest, ...] = ()  # those in which readers were looked for
    coverage: tuple[Covered, ...] | None = None  # None without the project's own manifest

    @property
    def window_start(self) -> datetime | None:
        return self.now - timedelta(days=self.window.days) if self.window else None
