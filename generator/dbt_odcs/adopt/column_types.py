"""Translates a type in dbt's catalog to the name that a contract uses."""

import re
from typing import NamedTuple

from dbt_odcs.dialects import DIALECTS, Dialect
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
_TEXT_NAMES = ("text", "varchar", "string")


class _Catalog(NamedTuple):
    """How an adapter's catalog spells types. Each field is a pattern."""

    synonyms: dict[str, str]
    unsized: str = ""  # types whose size or parts it leaves out, and which would lose data, or fail, as they stand
    widest: str = ""  # it leaves out the size of these too, but as they stand they hold every value


# Spark's tree of a schema names only a container's kind, and `describe` cuts a long struct short.
_SPARK = _Catalog(
    {"long": "bigint", "integer": "int", "short": "smallint", "byte": "tinyint", "real": "float"},
    unsized=r"array|map|struct|.*\.\.\. \d+ more fields?.*",
)
_CATALOGS = {
    "postgres": _Catalog({}),
    "duckdb": _Catalog(
        {
            r"(text|(var)?char(\(\d+\))?)(?! )": "varchar",  # it has one type for text, and keeps no length
            "double precision": "double",
            "timestamp with time zone": "timestamptz",
            "real": "float",
        }
    ),
    "snowflake": _Catalog(
        {
            "text|string": "varchar",
            "decimal|numeric": "number",
            "(big|small|tiny|byte)?int|integer": "number(38,0)",
            "timestamp|datetime": "timestamp_ntz",
        },
        unsized="number|vector|map",
        widest="varchar|binary|time|timestamp_(n|l)?tz|array|object",
    ),
    # Only a view's columns lack sizes. A table would get decimal(18,0) and 256 bytes.
    "redshift": _Catalog({r"(text|varchar)$": "varchar(65535)", "numeric": "decimal"}, unsized="decimal"),
    "bigquery": _Catalog({r"(\w+)\([\d, ]+\)": r"\1", "decimal": "numeric", " not null": ""}),
    "spark": _SPARK,
    "databricks": _SPARK,
    "trino": _Catalog({}, unsized=r"time(stamp)?(tz)?"),  # on a server that omits their precision
}


class RealType(NamedTuple):
    physical: str
    native: str  # as the warehouse takes it
    logical: str
    parsed: DataType | None
    is_ours: bool  # whether generating from `physical` gives this very type back


def real_type(catalog_type: str, dialect: Dialect, server: str | None) -> RealType:
    """`server` is the type of the contract's servers, which decides what some names mean."""
    physical, meant = _plain(catalog_type), _read(_plain(catalog_type), dialect.name)
    # BigQuery's `timestamp` has a zone and Spark's `float` 32 bits, which a contract says in other words.
    if (
        meant
        and meant != _read(physical, server)
        and meant == _read(neutral := DIALECTS["duckdb"].spell(meant), server)
    ):
        physical = neutral
    outline, parsed = parse_type(physical, server), _read(physical, server)
    logical = logical_type_of(outline) if outline else "string"
    # In a contract, a decimal without a size leaves the size open.
    is_open = parsed is not None and parsed.kind is Kind.DECIMAL and parsed.precision is None
    is_ours = parsed is not None and not is_open and same_type(dialect.spell(parsed), catalog_type, dialect)
    # The standard's `map` needs its key and value described.
    return RealType(physical, _tidy(catalog_type), "object" if logical == "map" else logical, parsed, is_ours)


def lacks_size(type_: str, dialect: Dialect) -> bool:
    return re.fullmatch(_CATALOGS[dialect.name].unsized, _comparable(type_, dialect)) is not None


def gives_size(written: str, catalog_type: str, dialect: Dialect) -> bool:
    """Whether `written` is the catalog's type, with the size or the parts that the catalog leaves out."""
    own, listed = _comparable(written, dialect), _comparable(catalog_type, dialect)
    is_open = lacks_size(listed, dialect) or re.fullmatch(_CATALOGS[dialect.name].widest, listed)
    has_size = own != _without_size(own) and not lacks_size(own, dialect)
    return bool(is_open) and has_size and _without_size(own) == _without_size(listed)


def same_type(first: str, second: str, dialect: Dialect) -> bool:
    return _comparable(first, dialect) == _comparable(second, dialect)


def is_free_text(type_: RealType) -> bool:
    """Whether the type is plain text: not padded, not an enum, and not case-insensitive."""
    return type_.parsed is not None and type_.parsed.kind is Kind.STRING and type_.parsed.spelled in _TEXT_NAMES


def _read(type_: str, server: str | None) -> DataType | None:
    parsed = parse_type(type_, server)
    return parsed and complete(parsed, ())


def _without_size(type_: str) -> str:
    return re.sub(r"[(<].*[)>]", "", type_)


def _tidy(type_: str) -> str:
    """Normalises a type's spelling. Field names and an enum's labels keep their case."""
    text = type_.strip()
    return text.lower().replace(", ", ",") if re.fullmatch(r"[\w ]+(\([\d, ]*\))?[\w ]*(\[\d*\])*", text) else text


def _plain(type_: str) -> str:
    text = _tidy(type_)
    for pattern, shorter in _SHORTER.items():
        text = re.sub(f"^{pattern}", shorter, text)
    return text


def _comparable(type_: str, dialect: Dialect) -> str:
    text = re.sub(r'["`]|(?<=[,:]) ', "", _plain(type_).lower())
    for pattern, name in _CATALOGS[dialect.name].synonyms.items():
        text = re.sub(rf"\b(?:{pattern})(?!\w)", name, text)
    return text
