"""The options of the `dbt` custom property: where each may stand, and what a change to it means."""

# ruff: noqa: RUF009
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple

from dbt_odcs.model.durations import Duration
from dbt_odcs.model.transitions import Transitions


class ChangeClass(Enum):
    """What `diff` makes of a change to an option."""

    HARMLESS = "changes no table and no promise"
    TABLE = "can move, hide, disable or retype the table, or change its values"
    ROWS = "leaves rows without their promises"
    PROMISE = "is a promise of its own"
    GUARD = "keeps the promises, but can guard them less"


class NodeRef(NamedTuple):
    """A dbt model, seed or snapshot; with `source`, a table of that source."""

    name: str
    version: str | None = None
    source: str | None = None
    project: str | None = None

    def __str__(self) -> str:
        return f"{self.source}.{self.name}" if self.source else self.name


class Source(NamedTuple):
    name: str
    database: str | None = None
    schema: str | None = None
    identifier: str | None = None  # Jinja for the table's name, which dbt renders


class Window(NamedTuple):
    column: str  # as written
    last: Duration | str
    path: tuple[str, ...] = ()  # of that column, once the window belongs to an object


class Anomalies(NamedTuple):
    time: str  # this and `columns` are physical names, once the option belongs to an object
    period: str = "day"
    columns: tuple[str, ...] | None = None  # None for all
    severity: str = "warn"


class CompareTo(NamedTuple):
    node: NodeRef
    columns: tuple[str, ...]  # the other side's key; none where it has the same names


class Expects(NamedTuple):
    id: str  # the contract's
    version: int  # its major
    unpinned: bool = False  # the consumer's ref names no version


def _option(scopes: str, change: ChangeClass, default: Any = lambda: None) -> Any:
    return field(default_factory=default, metadata={"scopes": scopes.split(), "change": change})


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """A new option is one line here, and one in `_READERS` of odcs/options.py."""

    source: Source | None = _option("contract object", ChangeClass.TABLE)
    project: str | None = _option("contract object", ChangeClass.TABLE)
    model: str | None = _option("object", ChangeClass.TABLE)
    defined_in: str | None = _option("object", ChangeClass.TABLE)
    config: dict[str, Any] = _option("contract object property", ChangeClass.TABLE, dict)
    quote: bool | None = _option("contract object property", ChangeClass.TABLE)
    data_type: str | None = _option("property", ChangeClass.TABLE)
    expression: str | None = _option("property", ChangeClass.TABLE)
    internal: bool | None = _option("contract object", ChangeClass.TABLE)
    masked_view: bool | None = _option("contract object", ChangeClass.TABLE)
    mask: str | None = _option("property", ChangeClass.TABLE)
    grant_roles: bool | None = _option("contract object", ChangeClass.GUARD)
    filter: str | None = _option("contract object", ChangeClass.ROWS)
    max_row_change: Decimal | str | None = _option("contract object", ChangeClass.PROMISE)
    anomalies: Anomalies | None = _option("contract object", ChangeClass.PROMISE)
    transitions: Transitions | None = _option("property", ChangeClass.PROMISE)
    immutable: bool | None = _option("property", ChangeClass.PROMISE)
    deletes: str | None = _option("contract object", ChangeClass.PROMISE)
    constraints: tuple[Mapping[str, Any], ...] = _option("object property", ChangeClass.PROMISE, tuple)
    arrived_at: str | None = _option("sla", ChangeClass.PROMISE)
    percentile: Decimal | None = _option("sla", ChangeClass.PROMISE)
    compare_to: CompareTo | None = _option("sla", ChangeClass.PROMISE)
    severity: str | Mapping[str, str] | None = _option("property", ChangeClass.GUARD)
    window: Window | None = _option("contract object", ChangeClass.GUARD)
    extra_columns: str | None = _option("contract object", ChangeClass.GUARD)
    on_violation: str | None = _option("contract object", ChangeClass.GUARD)
    max_quarantined_percent: Decimal | str | None = _option("contract object", ChangeClass.GUARD)
    scope: str | None = _option("contract object", ChangeClass.HARMLESS)
    holding_schema: str | None = _option("contract object", ChangeClass.HARMLESS)
    tests: str | None = _option("contract object", ChangeClass.HARMLESS)
    compatibility: str | None = _option("contract", ChangeClass.GUARD)
    expects: Expects | None = _option("contract", ChangeClass.TABLE)
    served_from: int | None = _option("contract object", ChangeClass.HARMLESS)
    description: str | None = _option("object property", ChangeClass.HARMLESS)
    warn_after: Duration | str | None = _option("sla", ChangeClass.HARMLESS)
    _order: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @staticmethod
    def of(given: Mapping[str, Any]) -> "Options":
        return Options(**given, _order=tuple(given)) if given else NO_OPTIONS

    def warns_of(self, keyword: str) -> bool:
        """Whether a breach of this keyword of the property only warns."""
        return (self.severity.get(keyword) if isinstance(self.severity, Mapping) else self.severity) == "warn"

    def given(self) -> dict[str, Any]:
        """The options that the contract sets, in the order that it has them."""
        return {name: getattr(self, name) for name in self._order}

    def plain(self) -> dict[str, Any]:
        """As `given`, in plain mappings, to show or to compare."""
        return {name: _plain(value) for name, value in self.given().items()}


# The options that take one of a few words.
CHOICES = {
    "compatibility": ("full", "forward", "backward", "none", "consumers"),
    "deletes": ("forbid", "allow"),
    "extra_columns": ("forbid", "allow"),
    "mask": ("hash",),
    "on_violation": ("fail", "block", "quarantine"),
    "scope": ("table", "batch"),
    "tests": ("by_model", "by_clause"),
}
NO_OPTIONS = Options()
_DECLARED = {each.name: each.metadata for each in fields(Options) if not each.name.startswith("_")}
CHANGE_CLASSES: dict[str, ChangeClass] = {name: declared["change"] for name, declared in _DECLARED.items()}


def options_in(scope: str) -> list[str]:
    return [name for name, declared in _DECLARED.items() if scope in declared["scopes"]]


def _plain(value: Any) -> Any:
    if isinstance(value, CompareTo):
        name, version, source, project = value.node
        parts = {"source": source, "table" if source else "model": name, "version": version, "project": project}
        return {**{key: part for key, part in parts.items() if part}, "columns": value.columns}
    if isinstance(value, Transitions):
        return dict(value.arrows)
    if isinstance(value, Window):
        return {"column": value.column, "last": value.last}
    if isinstance(value, Source | Anomalies):
        return {key: part for key, part in value._asdict().items() if part is not None}
    return value
