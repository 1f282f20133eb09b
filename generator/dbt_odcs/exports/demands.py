"""The clauses that a single value can pass or fail, whether the contract wrote a check or a quality rule."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from dbt_odcs.clauses import Clause, kinds
from dbt_odcs.exports.ledger import Label, Ledger, is_vouched_for
from dbt_odcs.model import Check, ClauseKind, Column, Condition, Kind, Operator, Rule
from dbt_odcs.model.formats import TEXT_READINGS
from dbt_odcs.model.kinds import Tighter
from dbt_odcs.model.types import NUMERIC

# By name, so that a new kind with a sign is never taken for one of these.
BOUNDS = (kinds.MINIMUM, kinds.EXCLUSIVE_MINIMUM, kinds.MAXIMUM, kinds.EXCLUSIVE_MAXIMUM)
LENGTHS = (kinds.MIN_LENGTH, kinds.MAX_LENGTH)
SIZES = (*LENGTHS, kinds.MIN_ITEMS, kinds.MAX_ITEMS, kinds.DIMENSIONS, kinds.MIN_PROPERTIES, kinds.MAX_PROPERTIES)
_NONE_ALLOWED = (Condition(Operator.EQUAL, (Decimal(0),)), Condition(Operator.LESS_OR_EQUAL, (Decimal(0),)))
_UNDER_ONE = Condition(Operator.LESS, (Decimal(1),))


class Demand(NamedTuple):
    label: Label
    kind: ClauseKind
    value: Any = True
    negated: bool = False  # an enum of forbidden values


def demands(ledger: Ledger, column: Column, *, with_types: bool = False) -> list[Demand]:
    """Returns a column's checks, and the rules that no row may break.

    `with_types` is for JSON, whose types guarantee nothing.
    """
    found: list[Demand] = []
    for clause in (each for each in ledger.by_column[column.path] if not each.warns):
        is_strict = isinstance(clause.origin, Rule) and len(clause.origin.columns) == 1 and allows_none(clause)
        if clause.kind.compares:
            continue
        if clause.is_checkable and (is_strict or isinstance(clause.origin, Check) or clause.kind is kinds.TYPE):
            found += demands_of(clause, ledger.label(clause))
    found = [
        each for each in found if with_types or not (each.kind is kinds.TYPE and is_vouched_for(column, each.value))
    ]
    required = column.check(kinds.REQUIRED)
    if ledger.table.refuses_null(column) and (not required or required.warns):
        found.append(Demand(ledger.keyword_label(column, "required", "primaryKey"), kinds.REQUIRED))
    return found


def allows_none(clause: Clause) -> bool:
    """Whether the clause is a rule that a single bad row fails."""
    rule = clause.origin
    if not isinstance(rule, Rule) or not rule.conditions or clause.warns or clause.problem:
        return False
    return all(each in _NONE_ALLOWED or (each == _UNDER_ONE and not rule.percent) for each in rule.conditions)


def demands_of(clause: Clause, label: Label) -> Iterator[Demand]:
    """A row counts against the clause when it misses any of these."""
    kind, limits = clause.kind, clause.limits
    if isinstance(clause.origin, Column):
        yield from _type_demands(clause.origin, limits["value"], label)
    elif not isinstance(clause.origin, Rule):
        yield Demand(label, kind, limits.get("value", True))
    elif kind in (kinds.NULL_VALUES, kinds.MISSING_VALUES):
        yield Demand(label, kinds.REQUIRED)
        if markers := limits.get("missingValues"):
            yield Demand(label, kinds.ENUM, markers, negated=True)
    elif kind is kinds.INVALID_VALUES:
        asked = {"validValues": kinds.ENUM, "pattern": kinds.PATTERN, "format": kinds.FORMAT}
        yield from (Demand(label, asked[name], limits[name]) for name in asked if name in limits)
    elif kind is kinds.DUPLICATE_VALUES:
        yield Demand(label, kinds.UNIQUE)


def _type_demands(column: Column, logical: str, label: Label) -> list[Demand]:
    """Returns the checks for text or a number that has another logical type, using kinds that every format already
    supports.
    """
    if column.type.kind is Kind.STRING and logical in TEXT_READINGS:
        return [Demand(label, kinds.TYPE, "string"), Demand(label, kinds.PATTERN, TEXT_READINGS[logical])]
    if column.type.kind in NUMERIC and not is_vouched_for(column, logical):
        kind, value = (kinds.ENUM, ("0", "1")) if logical == "boolean" else (kinds.MULTIPLE_OF, Decimal(1))
        return [Demand(label, kind, value)]
    return [Demand(label, kinds.TYPE, logical)]


def with_type_range(ledger: Ledger, column: Column) -> list[Demand]:
    """Returns a column's demands, then the bounds of the numbers that the warehouse can store in it."""
    type_, bounds = column.type, {}
    if type_.kind is Kind.DECIMAL and type_.precision:
        edge = 10 ** (type_.precision - (type_.scale or 0))
        bounds = {kinds.EXCLUSIVE_MINIMUM: -edge, kinds.EXCLUSIVE_MAXIMUM: edge}
    elif type_.whole_range and not column.guessed:
        bounds = dict(zip((kinds.MINIMUM, kinds.MAXIMUM), type_.whole_range, strict=True))
    label = ledger.type_label(column)
    return [*demands(ledger, column), *(Demand(label, kind, Decimal(limit)) for kind, limit in bounds.items())]


def is_required(found: list[Demand]) -> bool:
    return any(demand.kind is kinds.REQUIRED for demand in found)


def tightest(found: list[Demand], kind: ClauseKind) -> Any:
    """The strictest known limit of one kind."""
    limits = [demand.value for demand in found if demand.kind is kind and isinstance(demand.value, Decimal)]
    return (max if kind.tighter is Tighter.HIGHER else min)(limits)
