"""Reads a column as one value of a record: its parts, and what must hold for it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timezone, tzinfo
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from dbt_odcs.clauses import kinds
from dbt_odcs.dialects.patterns import Flavour, InvalidPattern, UnsupportedPattern, translate
from dbt_odcs.exports.ledger import Inexpressible, Label, check_clause, entry_clause, keyword_clause, type_clause
from dbt_odcs.model import ClauseKind, Column, Condition, DataType, Kind, Operator, Rule, RuleKind, Table, has_variable
from dbt_odcs.model.checks import ITEMS, KEYS, VALUES
from dbt_odcs.model.formats import STRING_FORMATS
from dbt_odcs.model.types import NUMERIC, TEMPORAL
from dbt_odcs.odcs.durations import parse_moment
from dbt_odcs.odcs.fields import parse_flag, parse_number

COMPARISONS = {
    kinds.MINIMUM: ">=",
    kinds.EXCLUSIVE_MINIMUM: ">",
    kinds.MAXIMUM: "<=",
    kinds.EXCLUSIVE_MAXIMUM: "<",
}
_DATE = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_TIME = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]|[+-][0-9]{2}(:?[0-9]{2})?)?"
ISO_PATTERNS = {"date": f"^{_DATE}$", "time": f"^{_TIME}$", "timestamp": f"^{_DATE}[Tt ]{_TIME}$"}
_NONE_ALLOWED = (Condition(Operator.EQUAL, (Decimal(0),)), Condition(Operator.LESS_OR_EQUAL, (Decimal(0),)))
_UNDER_ONE = Condition(Operator.LESS, (Decimal(1),))


class Demand(NamedTuple):
    """What one value must meet, whether a check or a quality rule asks it."""

    clause: Label
    kind: ClauseKind
    value: Any
    negated: bool = False  # an enum of forbidden values


def shape(column: Column) -> Kind:
    """The kind of its type; for JSON, the container that its nested properties describe."""
    if column.type.kind is not Kind.JSON or not column.children:
        return column.type.kind
    return Kind.ARRAY if column.child(ITEMS) else Kind.STRUCT if column.fields else Kind.MAP


def part(column: Column, step: str) -> Column:
    """An array's items, or a map's keys or values, also where only the type describes them."""
    type_ = (column.type.key or DataType(Kind.STRING)) if step == KEYS else column.type.element
    return column.child(step) or _undescribed(column, step, type_ or DataType(Kind.JSON))


def fields(column: Column) -> list[Column]:
    described = {field.physical_name.lower() for field in column.fields}
    others = [_undescribed(column, *field) for field in column.type.fields if field[0].lower() not in described]
    return [*column.fields, *others]


def parts(column: Column) -> list[Column]:
    steps = {Kind.ARRAY: (ITEMS,), Kind.MAP: (KEYS, VALUES)}.get(shape(column), ())
    return fields(column) if shape(column) is Kind.STRUCT else [part(column, step) for step in steps]


def _undescribed(parent: Column, step: str, type_: DataType) -> Column:
    return Column(at=parent.at, name=step, path=(*parent.path, step), type=type_)


def demands(table: Table, column: Column) -> list[Demand]:
    """Its checks, and the rules that no single row may break."""
    found = [Demand(check_clause(table, column, check), check.kind, check.value) for check in column.checks]
    for rule in (*column.rules, *table.rules):
        if rule.columns == (column.path,) and allows_none(rule):
            found += rule_demands(table, rule)
    if column.in_primary_key and not column.check(kinds.REQUIRED):
        clause = keyword_clause(table, column, "required", column.where("primaryKey"))
        found.append(Demand(clause, kinds.REQUIRED, True))
    return found


def allows_none(rule: Rule) -> bool:
    """Whether a single counted row fails the build."""
    strictest = _NONE_ALLOWED if rule.percent else (*_NONE_ALLOWED, _UNDER_ONE)
    fails = bool(rule.conditions) and not (rule.warns or rule.problem)
    return fails and all(condition in strictest for condition in rule.conditions)


def rule_demands(table: Table, rule: Rule) -> Iterator[Demand]:
    """A row counts against the rule when it misses any of these."""
    clause = entry_clause(table, rule)
    if rule.kind in (RuleKind.NULL_VALUES, RuleKind.MISSING_VALUES):
        yield Demand(clause, kinds.REQUIRED, True)
        if rule.values:
            yield Demand(clause, kinds.ENUM, rule.values, negated=True)
    elif rule.kind is RuleKind.INVALID_VALUES:
        asked = {kinds.ENUM: rule.values, kinds.PATTERN: rule.pattern, kinds.FORMAT: rule.format}
        yield from (Demand(clause, kind, value) for kind, value in asked.items() if value is not None)
    elif rule.kind is RuleKind.DUPLICATE_VALUES:
        yield Demand(clause, kinds.UNIQUE, True)


def type_range(table: Table, column: Column) -> list[Demand]:
    """The bounds past which the warehouse could not store a number."""
    type_, clause = column.type, type_clause(table, column)
    if type_.kind is Kind.DECIMAL and type_.precision:
        edge = 10 ** (type_.precision - (type_.scale or 0))
        bounds = {kinds.EXCLUSIVE_MINIMUM: -edge, kinds.EXCLUSIVE_MAXIMUM: edge}
    elif type_.kind is Kind.INTEGER and not column.guessed:
        size = 2 ** (type_.bits or 64)
        lowest = 0 if type_.unsigned else -size // 2
        bounds = {kinds.MINIMUM: lowest, kinds.MAXIMUM: lowest + size - 1}
    else:
        return []
    return [Demand(clause, kind, Decimal(limit)) for kind, limit in bounds.items()]


def tightest(found: list[Demand], kind: ClauseKind) -> Any:
    """The strictest known limit of one kind."""
    is_lower = kind.sign.startswith(">")
    limits = [demand.value for demand in found if demand.kind is kind and isinstance(demand.value, Decimal)]
    return (max if is_lower else min)(limits)


def known(value: Any) -> Any:
    """Refuses a value that holds a `${VAR}`, since a generated file never has environment values."""
    if any(map(has_variable, value if isinstance(value, tuple) else (value,))):
        raise Inexpressible("it holds a variable, which only dbt resolves")
    return value


def require_kind(column: Column, *kinds: Kind) -> None:
    if shape(column) not in kinds:
        raise Inexpressible(f"here it cannot apply to a value of type {column.type.kind.value}")


def zone(column: Column) -> tzinfo:
    name = known(column.default_timezone)
    return timezone.utc if name in (None, "UTC") else ZoneInfo(name)


def bound(column: Column, limit: Any) -> Decimal | date | time:
    """A limit in the column's own type. A timestamp always has a zone."""
    if isinstance(known(limit), Decimal):
        require_kind(column, *NUMERIC)
        return Decimal(limit)
    require_kind(column, *TEMPORAL)
    if (moment := _moment(column, limit)) is None:
        raise Inexpressible(f"`{limit}` is not a plain {column.type.kind.value}")
    return moment


def members(column: Column, texts: tuple[str, ...]) -> list[Any]:
    """Listed values in the column's own type, without those that it cannot hold."""
    require_kind(column, Kind.STRING, Kind.UUID, Kind.BOOLEAN, *NUMERIC, *TEMPORAL)
    typed = (_member(column, text) for text in known(texts))
    return list(dict.fromkeys(value for value in typed if value is not None))


def _member(column: Column, text: str) -> Any:
    kind = column.type.kind
    if kind is Kind.UUID:
        with suppress(ValueError):
            return UUID(text)
        return None
    if kind in NUMERIC:
        return parse_number(text)
    return parse_flag(text) if kind is Kind.BOOLEAN else _moment(column, text) if kind in TEMPORAL else str(text)


def _moment(column: Column, text: str) -> date | time | None:
    moment = parse_moment(text)
    if column.type.kind is Kind.TIME:
        if column.type.zoned:
            raise Inexpressible("times of day with a zone have no order that tools agree on")
        return moment if isinstance(moment, time) and not moment.tzinfo else None
    if not isinstance(moment, date):
        return None
    full = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    if column.type.kind is Kind.DATE:
        return full.date() if full.time() == time() and not full.utcoffset() else None
    return full if full.tzinfo else full.replace(tzinfo=zone(column))


def regex(demand: Demand, flavour: Flavour) -> str:
    """The pattern or the format, for that engine."""
    pattern = f"^({STRING_FORMATS[demand.value]})$" if demand.kind is kinds.FORMAT else known(demand.value)
    try:
        return translate(pattern, flavour)
    except InvalidPattern as cause:
        raise Inexpressible(f"the pattern is not valid: {cause}") from None
    except UnsupportedPattern as cause:
        raise Inexpressible(str(cause)) from None
