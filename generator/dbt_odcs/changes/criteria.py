"""The criteria by which a change is judged: the strictest of the old project's, the new one's and the policy's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dbt_odcs.changes.rulebook import PROTECTED
from dbt_odcs.diagnostics import NOWHERE, Location
from dbt_odcs.model import Contract, Settings, Table
from dbt_odcs.odcs.contracts import parse_version


class Enforcement(NamedTuple):
    """How the project enforces an object's clauses. Empty if that was not worked out."""

    enforced: frozenset[str] = frozenset()  # by id
    unenforced: Mapping[str, str] = {}  # why, for the clauses that the contract writes well
    config: Mapping[str, Any] = {}  # what dbt_project.yml sets for its tests, where that can change a result
    code: Mapping[str, str] = {}  # of the project's own generic tests that its rules call
    places: Mapping[str, str] = {}  # where its contract's `servers` have a source tested
    gated: bool = False
    ungated: bool = False  # it asks for a gate, and has none

    @property
    def is_in_doubt(self) -> bool:
        return bool(self.unenforced or self.config or self.code or self.ungated)


class Build(NamedTuple):
    """How the project builds an object."""

    config: Mapping[str, Any] | None  # from the contract, dbt_project.yml and the SQL; None where it has no SQL
    written_at: Mapping[str, Location] = {}  # the keys that its SQL sets
    checks: Enforcement = Enforcement()
    takes_gate: bool = True  # false for a seed or a snapshot
    unchecked: str | None = None  # why a table that is built has no tests
    is_foreign: bool = False  # a shared contract gives it to another project


class InstalledPackage(NamedTuple):
    """Where `dbt deps` takes the dbt_odcs package from."""

    path: str  # of the file that lists it
    source: str
    revision: str | None = None
    locked_source: str | None = None  # as package-lock.yml has them, which `dbt deps` obeys
    locked_revision: str | None = None

    def may_become(self, new: "InstalledPackage | None") -> bool:
        """Whether the new one is the same copy, or a later release of it."""
        if new is None or new.source != self.source or new.locked_source not in (None, new.source, self.locked_source):
            return False
        if new.revision == self.revision:
            return not (self.locked_revision and new.locked_revision) or new.locked_revision == self.locked_revision
        before, after = (
            parse_version(each.revision or "") if "." in (each.revision or "") else None for each in (self, new)
        )
        return bool(before and after and after > before)

    def __str__(self) -> str:
        listed, locked = (" at ".join(filter(None, pair)) for pair in (self[1:3], self[3:]))
        return f"{listed}, locked to {locked}" if locked not in ("", listed) else listed


@dataclass(frozen=True, slots=True)
class Side:
    """The project before a change, or after it."""

    settings: Settings
    builds: Mapping[int, Build] = field(default_factory=dict)  # by the identity of the object
    # Whatever else reaches every table, such as the macro that names schemas.
    global_config: Mapping[str, Any] = field(default_factory=dict)
    project: str | None = None  # its name
    hand_edited: Sequence[str] = ()  # the generated files that the change leaves unlike their contracts
    package: InstalledPackage | None = None

    def build_of(self, table: Table) -> Build | None:
        return self.builds.get(id(table))

    def is_foreign(self, contract: Contract) -> bool:
        """Whether another project produces the contract. It is then judged there, by that project's rules."""
        return bool(contract.tables) and all(
            build and build.is_foreign for build in map(self.build_of, contract.tables)
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    """The minimum rules that a project must follow."""

    compatibility: str = "none"
    deprecation_window_days: int = 0
    on_violation: str = "fail"
    targets: tuple[str, ...] = ()  # those that need the gate; none for all
    waivers: str = "allowed"
    tolerances: str = "allowed"
    at: Location = NOWHERE


@dataclass(frozen=True)
class Criteria:
    old: Side
    new: Side
    policy: Policy = Policy()
    expectations: Sequence[Contract] = ()
    expected: Collection[tuple[str, int]] = ()  # the ids and majors whose expectations say what is protected

    @staticmethod
    def of(settings: Settings) -> "Criteria":
        """For a change that leaves the project as it is."""
        side = Side(settings)
        return Criteria(side, side)

    @property
    def has_base(self) -> bool:
        return self.old is not self.new

    @property
    def window_days(self) -> int:
        return max(each.deprecation_window_days for each in (self.old.settings, self.new.settings, self.policy))

    def modes(self, old: Contract | None, new: Contract | None) -> set[str]:
        """Each `compatibility` that holds for a contract."""
        sides = ((old or new, self.old.settings), (new or old, self.new.settings))
        own = {(each and each.options.compatibility) or settings.compatibility for each, settings in sides}
        return {*own, self.policy.compatibility}

    def protected(self, old: Contract | None, new: Contract | None) -> set[str]:
        modes = self.modes(old, new)
        if old and (old.id, old.version.major) in self.expected:
            modes.discard("consumers")
        return {side for mode in modes for side in PROTECTED[mode]}
