"""The standard's JSON Schema with the `dbt` options added, for editors. The options' shapes come from their types."""

import json
from collections.abc import Mapping
from decimal import Decimal
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

from dbt_odcs.model import Duration
from dbt_odcs.model.options import CHOICES, CompareTo, Options, Source, options_in
from dbt_odcs.odcs.lint.schemas import judge_each_key_alone
from dbt_odcs.odcs.severity import WARNING_SEVERITIES
from dbt_odcs.odcs.standard_schema import read_standard_schema

SCHEMA_FILE = ".odcs.schema.json"  # hidden, so that it is not taken for a contract
_TEXT = {"type": "string"}
_SIMPLE = {str: "string", Duration: "string", bool: "boolean", int: "integer", Decimal: "number"}


def editor_schema() -> str:
    schema = read_standard_schema()
    judge_each_key_alone(schema)
    column = {"$ref": "#/$defs/DbtProperty"}
    parts = {"items": column, "map": {"properties": {"key": column, "value": column}}}
    schema["$defs"]["DbtProperty"] = _holder("property", {"properties": {"items": column}, **parts})
    table = _holder("object", {"properties": {"items": column}})
    contract = _holder("contract", {"schema": {"items": table}, "slaProperties": {"items": _holder("sla", {})}})
    schema["allOf"] = [*schema.get("allOf", ()), contract]
    return json.dumps(schema, indent=2) + "\n"


def _holder(scope: str, parts: Mapping[str, Any]) -> dict[str, Any]:
    """What an element of that scope may have in its custom property `dbt`."""
    types = get_type_hints(Options)
    options = _mapping({name: _option(name, types[name]) for name in options_in(scope)})
    is_dbt = {"properties": {"property": {"const": "dbt"}}, "required": ["property"]}
    return {
        "properties": {
            "customProperties": {"items": {"if": is_dbt, "then": {"properties": {"value": options}}}},
            **parts,
        }
    }


def _option(name: str, type_: Any) -> Mapping[str, Any]:
    if name == "transitions":
        value = {"type": ["string", "number", "boolean"]}
        ends = {"anyOf": [value, {"type": "null"}, {"type": "array", "items": value}]}
        return {"type": "object", "minProperties": 1, "additionalProperties": ends}
    if name == "severity":
        level = {"enum": ["error", *sorted(WARNING_SEVERITIES)]}
        return {"anyOf": [level, {"type": "object", "additionalProperties": level}]}
    return {"enum": CHOICES[name]} if name in CHOICES else _shape(type_)


def _shape(type_: Any) -> Mapping[str, Any]:
    if type_ in _SIMPLE:
        return {"type": _SIMPLE[type_]}
    if type_ is CompareTo:
        return {"anyOf": [_TEXT, _mapping({"model": _TEXT, "source": _TEXT, "columns": _shape(tuple[str, ...])})]}
    if hasattr(type_, "_fields"):
        fields = {name: _shape(each) for name, each in get_type_hints(type_).items() if name != "path"}
        mapping = _mapping(fields) | {"required": [name for name in fields if name not in type_._field_defaults]}
        return {"anyOf": [_TEXT, mapping]} if type_ is Source else mapping
    if get_origin(type_) in (dict, Mapping):
        return {"type": "object"}
    if get_origin(type_) is tuple:
        return {"type": "array", "items": _shape(get_args(type_)[0])}
    shapes = [_shape(each) for each in get_args(type_) if each is not NoneType]
    return shapes[0] if all(shape == shapes[0] for shape in shapes) else {"anyOf": shapes}


def _mapping(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "additionalProperties": False}
