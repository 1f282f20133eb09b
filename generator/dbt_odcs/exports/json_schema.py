"""JSON Schema 2020-12 for one row."""

import re
from decimal import Decimal
from typing import Any

from dbt_odcs.clauses import kinds
from dbt_odcs.dialects.patterns import Flavour
from dbt_odcs.exports.demands import BOUNDS, SIZES, Demand, demands, is_required, tightest, with_type_range
from dbt_odcs.exports.job import ExportedObject, Job
from dbt_odcs.exports.ledger import Inexpressible
from dbt_odcs.exports.text import json_number, json_text, present
from dbt_odcs.exports.values import ISO_PATTERNS, fields, known, members, part, regex, require_kind, shape
from dbt_odcs.model import Column, Kind
from dbt_odcs.model.checks import ITEMS, KEYS, VALUES
from dbt_odcs.model.formats import STRING_FORMATS
from dbt_odcs.model.types import NUMERIC

LIMITS = "a schema judges one row at a time, and only accepts or rejects it"
CLASSIFICATION = "x-classification"
_ECMA = Flavour(
    code_point="\\u{:04x}",
    wide_code_point=None,
    lookaround=True,
    backreferences=True,
    ascii_boundary=True,
    flags=False,
    max_repeat=10**9,
)
# Some validators lack these, and Python's take `\d` and `\w` for more than ASCII.
_NOT_PORTABLE = re.compile(r"\\[AzZkdDwW]|\(\?P?<\w")
_TYPES = {
    Kind.BOOLEAN: "boolean",
    Kind.INTEGER: "integer",
    **dict.fromkeys((Kind.DECIMAL, Kind.FLOAT), "number"),
    **dict.fromkeys((Kind.STRUCT, Kind.MAP), "object"),
    Kind.ARRAY: "array",
}
_JSON_TYPES = {"object": "object", "map": "object", "array": "array"}
# Most validators treat `format` as only an annotation, so a pattern is added beside it.
_SPELLINGS: dict[Kind, dict[str, str]] = {
    Kind.UUID: {"format": "uuid", "pattern": f"^{STRING_FORMATS['uuid']}$"},
    Kind.DATE: {"format": "date", "pattern": ISO_PATTERNS["date"]},
    Kind.TIME: {"pattern": ISO_PATTERNS["time"]},
    Kind.TIMESTAMP: {"pattern": ISO_PATTERNS["timestamp"]},
    Kind.BINARY: {"contentEncoding": "base64"},
}
_TEXT = (Kind.STRING, Kind.UUID)
# The types that have what a limit measures.
_MEASURED = {
    "value": (*NUMERIC, Kind.JSON),
    "characters": _TEXT,
    "items": (Kind.ARRAY, Kind.JSON),
    "properties": (Kind.STRUCT, Kind.MAP, Kind.JSON),
}


def export(job: Job, subject: ExportedObject) -> dict[str, str]:
    path = f"{subject.stem}.schema.json"
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": job.header(path, subject.contract),
        **present(title=subject.table.name, description=subject.description),
        "type": "object",
        **_properties(subject, list(subject.table.columns)),
        "additionalProperties": subject.table.allows_extra_columns,
    }
    return {path: json_text(schema)}


def _properties(subject: ExportedObject, columns: list[Column]) -> dict[str, Any]:
    return present(
        properties={column.physical_name: _schema(subject, column) for column in columns},
        required=[column.physical_name for column in columns if is_required(demands(subject.ledger, column))],
    )


def _schema(subject: ExportedObject, column: Column, *, is_key: bool = False) -> dict[str, Any]:
    found = with_type_range(subject.ledger, column)
    kind, required = shape(column), is_key or is_required(found)
    type_ = json_type(column)
    schema = present(
        description=column.description,
        deprecated=column.deprecated,
        type=type_ and (type_ if required else [type_, "null"]),
        **{CLASSIFICATION: column.classification},
    )
    if required and not type_:
        schema["not"] = {"type": "null"}
    if kind is Kind.TIMESTAMP and column.type.zoned:
        schema["format"] = "date-time"
    schema |= _SPELLINGS.get(kind, {})
    for demand in found:
        with subject.ledger.attempt(demand.label):
            keywords = _keywords(column, demand, found, required)
            if any(schema.get(keyword, value) != value for keyword, value in keywords.items()):
                schema.setdefault("allOf", []).append(keywords)
            else:
                schema |= keywords
    return schema | _inside(subject, column)


def _inside(subject: ExportedObject, column: Column) -> dict[str, Any]:
    if shape(column) is Kind.STRUCT:
        return _properties(subject, fields(column))
    if shape(column) is Kind.ARRAY:
        return {"items": _schema(subject, part(column, ITEMS))}
    if shape(column) is not Kind.MAP:
        return {}
    key = column.child(KEYS)
    names = _schema(subject, key, is_key=True) if key and key.type.kind in _TEXT else None
    if part(column, KEYS).type.kind is Kind.INTEGER:
        names = {"pattern": "^-?[0-9]+$"}
    return present(propertyNames=names, additionalProperties=_schema(subject, part(column, VALUES)))


def _keywords(column: Column, demand: Demand, found: list[Demand], required: bool) -> dict[str, Any]:
    kind = demand.kind
    if kind is kinds.REQUIRED:
        return {}
    if kind is kinds.UNIQUE:
        raise Inexpressible(LIMITS)
    if kind is kinds.ENUM:
        values = json_members(column, demand.value)
        return {"not": {"enum": values}} if demand.negated else {"enum": values if required else [*values, None]}
    if kind is kinds.UNIQUE_ITEMS:
        require_kind(column, Kind.ARRAY, Kind.JSON)
        return {"uniqueItems": True}
    if kind in (kinds.PATTERN, kinds.FORMAT):
        require_kind(column, *_TEXT)
        translated = regex(demand, _ECMA)
        if kind is kinds.FORMAT:
            return {"format": demand.value, "pattern": translated}
        return {"pattern": translated if _NOT_PORTABLE.search(demand.value) else demand.value}
    if kind not in (*BOUNDS, *SIZES, kinds.MULTIPLE_OF):
        raise Inexpressible
    if not isinstance(known(demand.value), Decimal):
        raise Inexpressible("JSON Schema compares only numbers")
    require_kind(column, *_MEASURED[kind.measures])
    limit = json_number(tightest(found, kind) if kind.sign else demand.value)
    return {"minItems": limit, "maxItems": limit} if kind is kinds.DIMENSIONS else {kind.keyword: limit}


def json_type(column: Column) -> str | None:
    """None for any JSON."""
    kind = shape(column)
    return _JSON_TYPES.get(column.logical_type or "") if kind is Kind.JSON else _TYPES.get(kind, "string")


def json_members(column: Column, texts: tuple[str, ...]) -> list[Any]:
    require_kind(column, *_TEXT, *NUMERIC, Kind.BOOLEAN, Kind.DATE)
    return [_json_value(value) for value in members(column, texts)]


def _json_value(value: Any) -> Any:
    return json_number(value) if isinstance(value, Decimal) else value if isinstance(value, bool) else str(value)
