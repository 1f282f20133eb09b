"""What `diff` concludes about each change and each contract."""

from dataclasses import dataclass, field

from dbt_odcs.changes.change import Change
from dbt_odcs.changes.rulebook import Bump
from dbt_odcs.model import Contract
from dbt_odcs.model.manifest import ManifestNode
from dbt_odcs.model.settings import Tolerance, Waiver


@dataclass(frozen=True, slots=True)
class Finding:
    change: Change
    needs: Bump
    fails: bool
    waiver: Waiver | None = None
    since: str | None = None  # the earlier version that it is a change from, where that is not the old one
    warns: bool = False


@dataclass(frozen=True, slots=True)
class Consumer:
    node: ManifestNode
    model: str  # the contracted model or source that it depends on
    pin: str | None  # the version in the ref; None where the ref has none
    reads: tuple[str, ...] = ()  # the changed columns that its SQL reads
    through: str | None = None  # the model between it and the contracted one
    doubt: str | None = None  # why it is not known whether it is affected
    names_columns: bool = False  # as against passing them on with `*`
    source: str | None = None  # the source through which it reads the table


@dataclass(frozen=True, slots=True)
class Shortfall:
    """A clause of an expectation that the contract does not meet."""

    expectation: Contract
    change: Change
    pending: bool = False  # it was not met before either
    fails: bool = False


@dataclass(slots=True)
class Review:
    old: Contract | None
    new: Contract | None
    exempt: bool = False  # a draft, a 0.x version or an internal contract
    findings: list[Finding] = field(default_factory=list)
    consumers: list[Consumer] = field(default_factory=list)
    unaffected: list[ManifestNode] = field(default_factory=list)  # their SQL reads no changed column
    breaks_expectations: bool = False

    @property
    def contract(self) -> Contract:
        contract = self.new or self.old
        assert contract
        return contract

    @property
    def needs(self) -> Bump:
        return max((finding.needs for finding in self.findings if not finding.waiver), default=Bump.NONE)

    @property
    def warns(self) -> bool:
        return any(finding.warns for finding in self.findings)

    @property
    def fails(self) -> bool:
        return self.breaks_expectations or any(finding.fails for finding in self.findings)


@dataclass(frozen=True, slots=True)
class Comparison:
    reviews: list[Review]
    of_project: list[Finding]  # those that belong to no one contract
    exceptions: list[Waiver | Tolerance]  # that the change adds
    shortfalls: list[Shortfall]

    @property
    def findings(self) -> list[Finding]:
        return [*self.of_project, *(finding for review in self.reviews for finding in review.findings)]
