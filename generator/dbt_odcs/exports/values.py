"""Reads a column as one value of a record: its parts, and its limits in its own type."""

from contextlib import suppress
from datetime import date, datetime, time, timezone, tzinfo
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from dbt_odcs.clauses import kinds
from dbt_odcs.dialects.patterns import Flavour, InvalidPattern, UnsupportedPattern, translate
from dbt_odcs.exports.demands import Demand
from dbt_odcs.exports.ledger import Inexpressible
from dbt_odcs.model import Column, DataType, Kind, has_variable
from dbt_odcs.model.checks import ITEMS, KEYS
from dbt_odcs.model.formats import STRING_FORMATS
from dbt_odcs.model.types import NUMERIC, TEMPORAL
from dbt_odcs.odcs.durations import parse_moment
from dbt_odcs.odcs.fields import parse_flag, parse_number

_DATE = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_TIME = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]|[+-][0-9]{2}(:?[0-9]{2})?)?"
ISO_PATTERNS = {"date": f"^{_DATE}$", "time": f"^{_TIME}$", "timestamp": f"^{_DATE}[Tt ]{_TIME}$"}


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


def classification(column: Column) -> str:
    """Returns the column's classification, with those of its items, keys and values, for which few formats have a
    place.
    """
    parts = (classification(child) for child in column.children if child not in column.fields)
    return ", ".join(dict.fromkeys(filter(None, [column.classification, *parts])))


def documentation(column: Column) -> str:
    """For a format that has only a comment to hold the classification."""
    label = classification(column)
    return "\n".join(filter(None, [column.description.strip(), label and f"Classification: {label}"]))


def _undescribed(parent: Column, step: str, type_: DataType) -> Column:
    return Column(at=parent.at, name=step, path=(*parent.path, step), type=type_)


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
