"""Finds the `logicalType`s that a column's own type does not guarantee."""

import re

from dbt_odcs.clauses import kinds
from dbt_odcs.model import Column, DataType, Kind
from dbt_odcs.model.checks import ITEMS, KEYS
from dbt_odcs.model.types import NUMERIC, logical_type_of

_CHECKED_AS = {"map": "object", "vector": "array"}
# ODCS 3.0 has only `date` for every kind of time.
_IMPLIED_BY = {
    "integer": {Kind.INTEGER},
    "number": NUMERIC,
    "boolean": {Kind.BOOLEAN},
    "date": {Kind.DATE, Kind.TIMESTAMP, Kind.TIME},
    "timestamp": {Kind.DATE, Kind.TIMESTAMP},
    "time": {Kind.TIME},
    "object": {Kind.STRUCT, Kind.MAP},
    "array": {Kind.ARRAY},
}
_ISO_CLOCK = r"(HH(24)?:(mm|mi)(:ss([.](S+|f+[0-9]?))?)?|%H:%M(:%S([.]%f)?)?) ?(X+|Z+|'Z'|%z)?"
_ISO_FORMAT = re.compile(
    rf"(yyyy-MM-dd|uuuu-MM-dd|%Y-%m-%d)(('T'|[T ]){_ISO_CLOCK})?|{_ISO_CLOCK}"
    "|iso[- _]?8601|rfc ?3339|date|date-?time|time",
    re.IGNORECASE,
)
_STARTS_AS_ISO = re.compile(r"[\^(]*((\\d|\[0-9\])\{4\}\)?-|(\\d|\[0-9\])\{2\}\)?:)")


def promised_type(column: Column) -> str | None:
    """The logical type to check the values against, if the warehouse's type could hold something else."""
    nested, logical = len(column.path) > 1, _CHECKED_AS.get(column.logical_type or "", column.logical_type)
    if column.physical_name == KEYS:
        return None if implies(column.type, logical) else logical
    if not nested and column.children:
        return "array" if column.child(ITEMS) else "object"
    if not implies(column.type, logical):
        return logical
    if nested and column.physical_type and not column.guessed and column.type.kind is not Kind.JSON:
        name = logical_type_of(column.type)
        return _CHECKED_AS.get(name, name)
    is_open = column.options.data_type and logical != "string"
    return logical if nested or is_open or logical == "array" else None


def implies(type_: DataType, logical: str | None) -> bool:
    """Whether every value of this type has the logical type. Any value counts as a string."""
    is_whole = logical == "integer" and type_.kind is Kind.DECIMAL and type_.scale == 0
    return is_whole or logical not in _IMPLIED_BY or type_.kind in _IMPLIED_BY[logical]


def why_unreadable(column: Column, logical: str) -> str | None:
    """Why no check can tell whether its values read as that type."""
    kind = column.type.kind
    is_readable = kind in (Kind.STRING, Kind.JSON) or (kind in NUMERIC and logical in ("integer", "boolean"))
    if not (is_readable or implies(column.type, logical)):
        return f"a column of type {kind.value} holds no {logical}; correct one of the two types"
    return why_not_iso(column)


def why_not_iso(column: Column) -> str | None:
    """The checks read a time that is held as text in ISO form only. Any other would be a false alarm."""
    if column.logical_type not in ("date", "time", "timestamp"):
        return None
    if written := column.attributes.get("format"):
        is_iso = bool(_ISO_FORMAT.fullmatch(str(written.value)))
        return None if is_iso else f"a time in the format `{written.value}` is not read; use `pattern` or a SQL rule"
    pattern = column.check(kinds.PATTERN)
    is_iso = pattern is None or bool(_STARTS_AS_ISO.match(pattern.value))
    return None if is_iso else "its `pattern` may not be an ISO time, the only form that is read; add an ISO `format`"
