"""From a type in dbt's catalog to the one that a contract names."""

import re
from typing import NamedTuple

from dbt_odcs.dialects import Dialect
from dbt_odcs.model import DataType, Kind
from dbt_odcs.model.types import logical_type_of
from dbt_odcs.odcs.types import complete, parse_type

_SHORTER = {
    r"character varying": "varchar",
    r"character\(": "char(",
    r"numeric\(": "decimal(",
    r"(timestamp|time)(\(\d\))? without time zone": r"\1\2",
    r"(timestamp|time)(\(\d\))? with time zone": r"\1tz\2",
    r"double(?! precision)\b": "double precision",
    r"timestamp_ns\b": "timestamp(9)",
    r"timestamp_ms\b": "timestamp(3)",
    r"timestamp_s\b": "timestamp(0)",
}
_FOLDING = {"postgres": str.lower, "redshift": str.lower, "snowflake": str.upper}


class RealType(NamedTuple):
    physical: str
    parsed: DataType | None
    is_ours: bool  # whether generating from `physical` gives this very type back

    @property
    def logical(self) -> str:
        logical = logical_type_of(self.parsed) if self.parsed else "string"
        return "object" if logical == "map" else logical  # the standard's `map` needs its key and value described


def real_type(catalog_type: str, dialect: Dialect, server: str | None) -> RealType:
    """`server` is the type of the contract's servers, which decides what some names mean."""
    physical = _plain(catalog_type, dialect)
    parsed = parse_type(physical, server)
    parsed = parsed and complete(parsed, ())
    # In a contract, a decimal without a size leaves the size open.
    if parsed is None or (parsed.kind is Kind.DECIMAL and parsed.precision is None):
        return RealType(physical, parsed, False)
    return RealType(physical, parsed, same_type(dialect.spell(parsed), physical, dialect))


def same_type(first: str, second: str, dialect: Dialect) -> bool:
    return _comparable(first, dialect) == _comparable(second, dialect)


def folded(name: str, dialect: Dialect) -> str:
    """What the warehouse makes of a name without quotes."""
    return _FOLDING.get(dialect.name, str)(name)


def is_free_text(type_: RealType) -> bool:
    """Not padded, nor an enum or a type that ignores case."""
    return type_.parsed is not None and type_.parsed.kind is Kind.STRING and type_.parsed.spelled in _TEXT_NAMES


_TEXT_NAMES = ("text", "varchar", "string")


def _plain(type_: str, dialect: Dialect) -> str:
    """Names of fields and an enum's labels keep their case."""
    text = type_.strip()
    if not re.fullmatch(r"[\w ]+(\([\d, ]*\))?[\w ]*(\[\d*\])*", text):
        return text
    text = text.lower().replace(", ", ",")
    for pattern, shorter in _SHORTER.items():
        text = re.sub(f"^{pattern}", shorter, text)
    return re.sub(r"^float\b", "real", text) if dialect.name == "duckdb" else text


def _comparable(type_: str, dialect: Dialect) -> str:
    text = _plain(type_, dialect).lower().replace('"', "")
    if dialect.name == "duckdb":  # it has one type for text, and keeps no length
        text = re.sub(r"\b(text|(var)?char(\(\d+\))?)(?![\w ])", "varchar", text)
        text = text.replace("double precision", "double").replace("timestamp with time zone", "timestamptz")
    return text
