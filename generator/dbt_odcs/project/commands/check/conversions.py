"""DuckDB SQL that reads a file's value as a contract's type.

DuckDB's own casts would round `2.5` to an integer and cut a time off a date, so each has a guard.
"""

from typing import NamedTuple

from dbt_odcs.dialects import DIALECTS
from dbt_odcs.model import DataType, Kind
from dbt_odcs.model.types import NESTED

DUCKDB = DIALECTS["duckdb"]
_DATE = r"\d{4}-\d\d?-\d\d?"
_OFFSET = r"\d:\d\d(:\d\d(\.\d+)?)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)$"


class Conversion(NamedTuple):
    value: str  # null where it cannot be read
    is_unreadable: str


def sql_type(type_: DataType) -> str:
    return "text" if type_.kind is Kind.STRING else DUCKDB.translate(type_)


def from_text(text: str, type_: DataType, zone: str | None) -> Conversion:
    """`zone` is that of a time that names none. An object or an array is written as JSON."""
    if sql_type(type_) == "text":
        return Conversion(text, "false")
    if type_.kind in NESTED:
        parsed = f"try_cast({text} as json)"
        inner = from_json(parsed, type_, zone)
        return Conversion(inner.value, f"(trim({text}) <> '' and ({parsed} is null or {inner.is_unreadable}))")
    value = _scalar(text, type_, zone)
    return Conversion(value, f"({value} is null and trim({text}) <> '')")


def from_json(json: str, type_: DataType, zone: str | None, depth: int = 0) -> Conversion:
    shape, item, wanted = f"json_type({json})", f"item_{depth}", sql_type(type_)
    if type_.kind is Kind.JSON or wanted == "json":
        return Conversion(f"case when {shape} <> 'NULL' then {json} end", "false")
    if type_.kind is Kind.STRUCT:
        fields = {name: from_json(json_field(json, name), each, zone, depth) for name, each in type_.fields}
        packed = ", ".join(f"{DUCKDB.literal(name)}: {field.value}" for name, field in fields.items())
        kind, value, bad = "OBJECT", f"{{{packed}}}", " or ".join(field.is_unreadable for field in fields.values())
    elif type_.element:
        inner = from_json(item, type_.element, zone, depth + 1)
        kind, path = ("ARRAY", "$[*]") if type_.kind is Kind.ARRAY else ("OBJECT", "$.*")
        items = f"for {item} in json_extract({json}, '{path}')"
        value = f"[{inner.value} {items}]" if kind == "ARRAY" else f"map(json_keys({json}), [{inner.value} {items}])"
        bad = f"len([1 {items} if {inner.is_unreadable}]) > 0 or try_cast({value} as {wanted}) is null"
    else:
        scalar = from_text(f"json_extract_string({json}, '$')", type_, zone)
        return Conversion(scalar.value, f"({shape} in ('OBJECT', 'ARRAY') or {scalar.is_unreadable})")
    return Conversion(
        f"case when {shape} = '{kind}' then try_cast({value} as {wanted}) end",
        f"case when {shape} = '{kind}' then {bad} else {shape} <> 'NULL' end",
    )


def json_field(json: str, name: str) -> str:
    return f"json_extract({json}, {json_pointer(name)})"


def json_pointer(name: str) -> str:
    return DUCKDB.literal("/" + name.replace("~", "~0").replace("/", "~1"))


def _scalar(text: str, type_: DataType, zone: str | None) -> str:
    cast = f"try_cast({text} as {sql_type(type_)})"

    def matches(pattern: str) -> str:
        return f"regexp_full_match({text}, '\\s*{pattern}\\s*')"

    if type_.kind in (Kind.INTEGER, Kind.DECIMAL):
        decimals = 0 if type_.kind is Kind.INTEGER else 18 if type_.precision is None else type_.scale or 0
        plain = matches(rf"[-+]?\d*(\.\d{{0,{decimals}}}0*)?")
        exponent = f"{matches('[-+.0-9]+[eE][-+]?[0-9]+')} and cast({cast} as double) = try_cast({text} as double)"
        # The first test is much cheaper than a pattern, and most values pass it.
        return f"case when cast({cast} as text) = {text} then {cast} when {plain} or ({exponent}) then {cast} end"
    if type_.kind is Kind.DATE:
        return f"case when {matches(_DATE + '([T ]00:00(:00([.]0+)?)?)?')} then {cast} end"
    if type_.kind is Kind.TIMESTAMP:
        seconds = f"regexp_replace(trim({text}), '([T ]\\d\\d:\\d\\d)( ?[-+Z])', '\\1:00\\2')"
        instant, local = f"try_cast({seconds} as timestamptz)", f"try_cast({text} as timestamp)"
        in_zone = f"timezone({DUCKDB.literal(zone or 'UTC')}, {{}})"
        with_offset, without = (instant, in_zone.format(local)) if type_.zoned else (in_zone.format(instant), cast)
        has_offset = f"regexp_matches(trim({text}), '{_OFFSET}')"
        return f"case when {has_offset} then {with_offset} when {matches(_DATE + '([T ][0-9:.]+)?')} then {without} end"
    if type_.kind is Kind.BINARY:
        return f"encode({text})"
    return f"try_cast(trim({text}) as {sql_type(type_)})"
