"""A contract, its objects and their properties."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple

from dbt_odcs.diagnostics import Location
from dbt_odcs.model.checks import ITEMS, KEYS, VALUES, Check, ColumnPath, Relationship, Rule, path_text
from dbt_odcs.model.element import Element
from dbt_odcs.model.kinds import ClauseKind, Tighter
from dbt_odcs.model.places import Place, parse_place
from dbt_odcs.model.service_levels import ServiceLevel, ServiceLevelKind
from dbt_odcs.model.types import DataType


@dataclass(frozen=True, slots=True, kw_only=True)
class Column(Element):
    """A property at any depth. An array's items and a map's keys and values are columns too."""

    path: ColumnPath
    type: DataType
    guessed: bool = False  # the contract does not give the exact type
    logical_type: str | None = None  # in lower case
    physical_type: str | None = None  # as written
    checks: tuple[Check, ...] = ()
    rules: tuple[Rule, ...] = ()
    in_primary_key: bool = False
    classification: str | None = None
    critical: bool = False
    deprecated: bool = False
    default_timezone: str | None = None
    examples: tuple[str, ...] = ()  # the scalar ones, as typed
    children: "tuple[Column, ...]" = ()

    @property
    def physical_name(self) -> str:
        return self.path[-1]

    @property
    def required(self) -> bool:
        return self.in_primary_key or any(check.kind.keyword == "required" for check in self.checks)

    @property
    def fields(self) -> "tuple[Column, ...]":
        return tuple(child for child in self.children if child.physical_name not in (ITEMS, KEYS, VALUES))

    def child(self, step: str) -> "Column | None":
        return next((child for child in self.children if child.physical_name == step), None)

    def check(self, kind: ClauseKind) -> Check | None:
        """The check of that kind; the tighter one where a type or format implies a second."""
        found = [check for check in self.checks if check.kind is kind]
        if len(found) > 1 and all(isinstance(check.value, Decimal) for check in found):
            return (max if kind.tighter is Tighter.HIGHER else min)(found, key=lambda check: check.value)
        return found[0] if found else None

    def walk(self) -> "Iterator[Column]":
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True, slots=True, kw_only=True)
class Table(Element):
    """A schema object."""

    physical_name: str | None = None
    physical_type: str | None = None  # in lower case
    columns: tuple[Column, ...] = ()
    primary_key: tuple[str, ...] = ()  # physical names, in order
    rules: tuple[Rule, ...] = ()  # its own; each column holds its rules
    relationships: tuple[Relationship, ...] = ()  # those of its properties too
    deprecated: bool = False
    measures: tuple[Mapping[str, Any], ...] = ()  # the properties with `semanticType: measure`, as written
    _by_path: Mapping[ColumnPath, Column] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_by_path", {column.path: column for column in self.walk()})

    @property
    def place(self) -> Place:
        """The table's location, from its `physicalName` or else its name.

        Dots in a topic's or a file's name are not separators.
        """
        name = self.physical_name or self.name
        return Place(name) if self.physical_type in ("topic", "file") else parse_place(name)

    def walk(self) -> Iterator[Column]:
        for column in self.columns:
            yield from column.walk()

    def column(self, path: ColumnPath) -> Column | None:
        return self._by_path.get(path)

    @property
    def allows_extra_columns(self) -> bool:
        return self.options.extra_columns == "allow"

    @property
    def key_warns(self) -> bool:
        """Whether a breach of the primary key only warns. Each of the key's columns must ask for that."""
        parts = [column.options.warns_of("primaryKey") for column in self.columns if column.in_primary_key]
        return bool(parts) and all(parts)

    def refuses_null(self, column: Column) -> bool:
        """Whether a null in it is an error, and not just a warning."""
        is_required = any(check.kind.keyword == "required" and not check.warns for check in column.checks)
        return is_required or (column.in_primary_key and not self.key_warns)

    def forces_quotes(self, column: Column) -> bool:
        return bool(self.options.quote if column.options.quote is None else column.options.quote)

    def all_rules(self) -> Iterator[Rule]:
        for column in self.walk():
            yield from column.rules
        yield from self.rules


class Status(str, Enum):
    PROPOSED = "proposed"
    DRAFT = "draft"
    ACTIVE = "active"
    DEPRECATED = "deprecated"
    RETIRED = "retired"

    @property
    def is_draft(self) -> bool:
        return self in (Status.PROPOSED, Status.DRAFT)


@dataclass(frozen=True, slots=True, order=True)
class Version:
    major: int
    minor: int = 0
    patch: int = 0
    text: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.text or f"{self.major}.{self.minor}.{self.patch}"


@dataclass(frozen=True, slots=True)
class Owner:
    name: str  # the team, else the member who owns the contract
    email: str | None = None


@dataclass(frozen=True, slots=True)
class Server:
    name: str
    type: str  # in lower case
    environment: str | None = None
    database: str | None = None
    schema: str | None = None


class AnnouncedEnd(NamedTuple):
    table: Table
    path: ColumnPath  # empty for the object itself
    date: datetime
    at: Location

    @property
    def element(self) -> str:
        return f"{self.table.name}.{path_text(self.path)}" if self.path else self.table.name


def _first_end(levels: Iterable[ServiceLevel]) -> ServiceLevel | None:
    """An end of support goes before an end of life."""
    dated = (level for level in levels if level.date)
    return min(dated, key=lambda level: (level.kind is not ServiceLevelKind.END_OF_SUPPORT, level.date), default=None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Contract(Element):
    """`description` is the purpose; `attributes` holds all of `description`, `team`, `servers` and `support`."""

    id: str
    version: Version
    status: Status = Status.ACTIVE
    owner: Owner | None = None
    servers: tuple[Server, ...] = ()
    support: tuple[Mapping[str, str], ...] = ()
    tables: tuple[Table, ...] = ()
    service_levels: tuple[ServiceLevel, ...] = ()
    # The end dates of single objects and columns, by object name and column path. An object's path is empty.
    element_ends: Mapping[tuple[str, ColumnPath], ServiceLevel] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        levels: dict[tuple[str, ColumnPath], list[ServiceLevel]] = {}
        for level in (level for level in self.service_levels if level.date):
            for path in (level.columns or [()]) if level.table else ():
                levels.setdefault((str(level.table), path), []).append(level)
        object.__setattr__(self, "element_ends", {place: _first_end(each) for place, each in levels.items()})

    @property
    def path(self) -> str:
        return self.at.path

    @property
    def is_internal(self) -> bool:
        """Whether no part of the contract is published to other teams."""
        return all(each.options.internal for each in self.tables or [self])

    @property
    def end_date(self) -> datetime | None:
        """The end date of the whole contract. An entry whose `element` is one object or a column does not count."""
        level = _first_end(level for level in self.service_levels if level.table is None)
        return level.date if level else None

    def end_date_of(self, table: Table) -> datetime | None:
        own = self.element_ends.get((table.name, ()))
        return min(filter(None, [self.end_date, own.date if own else None]), default=None)

    def announced_ends(self) -> Iterator[AnnouncedEnd]:
        """The objects and columns that are deprecated and have an end date of their own."""
        tables = {table.name: table for table in self.tables} if self.element_ends else {}
        for (name, path), level in self.element_ends.items():
            element = tables[name].column(path) if path else tables[name]
            if element and element.deprecated and level.date:
                yield AnnouncedEnd(tables[name], path, level.date, level.at)

    def service_levels_of(self, table: Table) -> tuple[ServiceLevel, ...]:
        return tuple(level for level in self.service_levels if level.table == table.name)


def latest(versions: Iterable[Contract]) -> Contract:
    """The version that an unpinned ref gets. A published version always wins over a draft or an internal one."""
    rank = {Status.ACTIVE: 3, Status.DEPRECATED: 2, Status.RETIRED: 0}

    def standing(contract: Contract) -> tuple[bool, int, Version]:
        own = rank.get(contract.status, 1)
        return own > 1 and not contract.is_internal, own, contract.version

    return max(versions, key=standing)
