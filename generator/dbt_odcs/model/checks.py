"""Promises about rows: column checks, quality rules and relationships."""

import re
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from dbt_odcs.diagnostics import Location
from dbt_odcs.model.element import Element
from dbt_odcs.model.kinds import ClauseKind

# A number, or text that holds a `${VAR}` and so is known only when dbt runs.
Limit: TypeAlias = Decimal | str
# A column's physical name, then field names and the steps below.
ColumnPath: TypeAlias = tuple[str, ...]
ITEMS, KEYS, VALUES = "[]", "[key]", "[value]"
REPEATED_STEPS = frozenset({ITEMS, KEYS, VALUES})

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]{0,1000}))?\}")


def has_variable(value: object) -> bool:
    return isinstance(value, str) and "${" in value and VARIABLE.search(value) is not None


def path_text(path: ColumnPath) -> str:
    """`lines[].sku`"""
    return path[0] + "".join(step if step in REPEATED_STEPS else f".{step}" for step in path[1:])


@dataclass(frozen=True, slots=True)
class Check:
    """One promise about each value of a column.

    `value` is True for a flag, a Limit for a size or a numeric bound, ISO text for a date or time bound,
    text for a pattern or format, and a tuple of texts for an enum.
    """

    kind: ClauseKind
    value: Any
    at: Location
    # `physicalType` for the length of a varchar(n), `format` for the range of an integer format.
    implied_by: str | None = None
    warns: bool = False


class RuleKind(str, Enum):
    NULL_VALUES = "nullValues"
    MISSING_VALUES = "missingValues"
    INVALID_VALUES = "invalidValues"
    DUPLICATE_VALUES = "duplicateValues"
    ROW_COUNT = "rowCount"
    SQL = "sql"
    CUSTOM = "custom"
    TEXT = "text"
    UNKNOWN = "unknown"


class Operator(str, Enum):
    EQUAL = "mustBe"
    NOT_EQUAL = "mustNotBe"
    GREATER = "mustBeGreaterThan"
    GREATER_OR_EQUAL = "mustBeGreaterOrEqualTo"
    LESS = "mustBeLessThan"
    LESS_OR_EQUAL = "mustBeLessOrEqualTo"
    BETWEEN = "mustBeBetween"
    NOT_BETWEEN = "mustNotBeBetween"


@dataclass(frozen=True, slots=True)
class Condition:
    operator: Operator
    limits: tuple[Limit, ...]  # two for the between operators, else one; true is 1 and false is 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule(Element):
    """An entry of `quality`."""

    kind: RuleKind
    conditions: tuple[Condition, ...] = ()  # all must hold; a SQL rule with none must give 0 or true
    percent: bool = False
    warns: bool = False
    columns: tuple[ColumnPath, ...] = ()  # its own property, or `arguments.properties`
    values: tuple[str, ...] | None = None  # valid values or missing markers, without null
    pattern: str | None = None
    format: str | None = None
    query: str | None = None
    engine: str | None = None  # in lower case
    implementation: Any = None  # text or plain data, as written
    problem: str | None = None  # why nothing can enforce it


class RowCondition(NamedTuple):
    """The `where` of a SQL rule that only counts its own table's rows."""

    sql: str  # with no table before a column's name; it may hold `{property}`, and end in a comment
    reads_clock: bool
    unknown_columns: tuple[str, ...]  # the names that it reads and the contract does not have


@dataclass(frozen=True, slots=True)
class Reference:
    """One side of a relationship, as written."""

    text: str
    file: str | None
    table: str
    properties: tuple[str, ...]
    by_id: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Relationship(Element):
    columns: tuple[ColumnPath, ...]
    to: tuple[Reference, ...]
    problem: str | None = None
