"""What the standard's JSON Schema allows at one place of a document."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from dbt_odcs.odcs.standard_schema import read_standard_schema

Schema = dict[str, Any]
standard = cache(read_standard_schema)


def definition(name: str) -> list[Schema]:
    return [{"$ref": f"#/$defs/{name}"}]


@dataclass(slots=True)
class Shape:
    types: set[str] = field(default_factory=set)  # empty allows any
    keys: dict[str, list[Schema]] = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    closed: bool = False  # no keys but `keys`
    items: list[Schema] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    pattern: str | None = None
    needs_items: bool = False


def shape_of(schemas: list[Schema], value: object) -> Shape:
    """The schemas merged, with the conditional parts that apply to `value`."""
    shape = Shape()
    for part in (part for schema in schemas for part in _parts(schema, value)):
        shape.types = shape.types or _types(part)
        for key, inner in part.get("properties", {}).items():
            shape.keys.setdefault(key, []).append(inner)
        shape.required += part.get("required", [])
        shape.closed |= False in (part.get("additionalProperties"), part.get("unevaluatedProperties"))
        shape.items += [part["items"]] if "items" in part else []
        shape.choices += part.get("enum", [])
        shape.pattern = part.get("pattern", shape.pattern)
        shape.needs_items |= "minItems" in part
    return shape


def _resolve(schema: Schema) -> Schema:
    target = standard()
    for step in schema["$ref"].split("/")[1:]:
        target = target[step]
    return target


def _branches(schema: Schema) -> list[Schema]:
    return [*schema.get("oneOf", []), *schema.get("anyOf", [])]


def _types(schema: Schema) -> set[str]:
    if "type" in schema:
        return {schema["type"]} if isinstance(schema["type"], str) else set(schema["type"])
    return _types(_resolve(schema)) if "$ref" in schema else set().union(*map(_types, _branches(schema)))


def _parts(schema: Schema, value: object) -> Iterator[Schema]:
    yield schema
    inner = [*schema.get("allOf", []), *([_resolve(schema)] if "$ref" in schema else [])]
    if "if" in schema and _holds(schema["if"], value):
        inner.append(schema["then"])
    container = "object" if isinstance(value, dict) else "array" if isinstance(value, list) else None
    for branch in _branches(schema):
        if container in _types(branch) or ("required" in branch and _holds(branch, value)):
            inner.append(branch)
    for part in inner:
        yield from _parts(part, value)


def _holds(condition: Schema, value: object) -> bool:
    if not isinstance(value, dict) or not all(key in value for key in condition.get("required", [])):
        return False
    if "anyOf" in condition:
        return any(_holds(branch, value) for branch in condition["anyOf"])
    constants = {key: inner["const"] for key, inner in condition.get("properties", {}).items() if "const" in inner}
    return all(value.get(key, constant) == constant for key, constant in constants.items())
