"""The standard's JSON Schema, adjusted to what each version of ODCS allows."""

from functools import cache
from typing import Any

from dbt_odcs.odcs.keywords import KEYWORDS
from dbt_odcs.odcs.standard_schema import read_standard_schema

Schema = dict[str, Any]
_CLOSED = ("additionalProperties", "unevaluatedProperties")
_OPEN_IN_3_0 = [
    "CustomProperty",
    "DataQuality",
    "Pricing",
    "Role",
    "Server",
    "ServiceLevelAgreementProperty",
    "SupportItem",
    "TeamMember",
]


@cache
def validator(minor: int) -> Any:
    """For ODCS 3.`minor`. Keywords of a later minor are let through."""
    import jsonschema_rs

    schema = read_standard_schema()
    judge_each_key_alone(schema)
    if minor < 2:
        schema["required"].append("status")
    if minor < 1:
        _allow_3_0(schema["$defs"])
    return jsonschema_rs.validator_for(schema, validate_formats=False)


def judge_each_key_alone(schema: Schema) -> None:
    """Makes the schema validate each key separately.

    With `unevaluatedProperties`, one error in a column makes every key of it and its parents look unknown.
    """
    definitions = schema["$defs"]
    del schema["unevaluatedProperties"]
    for name in ("SchemaObject", "SchemaBaseProperty", "SchemaProperty", "SchemaItemProperty"):
        del definitions[name]["unevaluatedProperties"]
    for name, scope in (("SchemaObject", "object"), ("SchemaBaseProperty", "property")):
        definitions[name]["properties"] = dict.fromkeys(KEYWORDS[scope], True) | definitions[name]["properties"]
        definitions[name]["additionalProperties"] = False
    base = definitions["SchemaBaseProperty"]
    for branch in (branch for branch in base["allOf"] if "if" in branch):
        # Otherwise a property with no logicalType must be every type at once, and 3.2 then requires a `map`.
        branch["if"]["required"] = ["logicalType"]
        for key in branch["then"]["properties"].keys() & {"properties", "items", "map"}:
            base["properties"][key] = branch["then"]["properties"].pop(key)
    _allow_newer_checks(base)
    del definitions["SchemaItemProperty"]["properties"]
    base["dependentRequired"] = {"logicalTypeOptions": ["logicalType"]}
    base["dependentSchemas"] = {"items": _of_type("array"), "map": _of_type("map")}
    definitions["SchemaProperty"]["dependentSchemas"] = {"properties": _of_type("object")}


def _allow_newer_checks(base: Schema) -> None:
    """A kind of check can be declared before the standard's schema has its keyword."""
    branches = (branch.get("then", {}).get("properties", {}).get("logicalTypeOptions", {}) for branch in base["allOf"])
    listed = [options["properties"] for options in branches if "properties" in options]
    newer = KEYWORDS["logicalTypeOptions"].keys() - {keyword for options in listed for keyword in options}
    for options in listed:
        options.update(dict.fromkeys(newer, True))


def _of_type(name: str) -> Schema:
    return {"properties": {"logicalType": {"const": name}}}


def _allow_3_0(definitions: Schema) -> None:
    for definition in (*(definitions[name] for name in _OPEN_IN_3_0), definitions["AuthoritativeDefinitions"]["items"]):
        for keyword in _CLOSED:
            definition.pop(keyword, None)
    del definitions["CustomProperty"]["required"], definitions["TeamMember"]["required"]
    operators = definitions["DataQualityOperators"].pop("oneOf")
    definitions["DataQualityOperators"]["properties"] = {
        name: value for operator in operators for name, value in operator["properties"].items()
    }
    library = definitions["DataQualityLibrary"]
    library["anyOf"] = [{"required": ["rule"]}, {"required": library.pop("required")}]
    for branch in definitions["SchemaBaseProperty"]["allOf"]:
        options = branch.get("then", {}).get("properties", {}).get("logicalTypeOptions", {}).get("properties", {})
        for name in options.keys() & {"exclusiveMinimum", "exclusiveMaximum"}:
            options[name]["type"] = ["boolean", options[name]["type"]]
