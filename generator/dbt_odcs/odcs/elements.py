"""Reads what all the parts of a contract have in common."""

from typing import Any, TypedDict

from dbt_odcs.diagnostics import Location, suggest
from dbt_odcs.model import Attribute, Options, Skipped
from dbt_odcs.odcs.document import to_data
from dbt_odcs.odcs.fields import Fields
from dbt_odcs.odcs.keywords import KEYWORDS, Treatment
from dbt_odcs.odcs.options import read_options


class Common(TypedDict):
    at: Location
    tags: tuple[str, ...]
    options: Options
    custom: dict[str, Attribute]
    attributes: dict[str, Attribute]
    skipped: tuple[Skipped, ...]
    locations: dict[str, Location]


def read_common(fields: Fields, scope: str) -> Common:
    attributes, skipped = read_attributes(fields, scope)
    options: dict[str, Any] = {}
    custom, locations = {}, fields.node.key_at
    for entry in fields.mappings("customProperties"):
        name = entry.text("property")
        if name is None:
            hint = "Write each as `- property: NAME` with a `value`."
            if "dbt" in entry.node:
                fields.diagnostics.error(entry.at, "missing-key", "The `dbt` options need `property: dbt`", hint)
            else:
                fields.diagnostics.warn(entry.at, "unknown-key", "This custom property has no `property`", hint)
        elif name.lower() != "dbt":
            custom[name] = Attribute(to_data(entry.node.get("value")), entry.at)
        elif entry.require("value") and (value := entry.mapping("value")):
            options |= read_options(value, scope)
            locations = locations | {f"option {key}": value.where(key) for key in value.node}
    return Common(
        at=fields.at,
        tags=fields.lenient().names("tags"),
        options=Options.of(options),
        custom=custom,
        attributes=attributes,
        skipped=skipped,
        locations=locations,
    )


def read_attributes(fields: Fields, scope: str) -> tuple[dict[str, Attribute], tuple[Skipped, ...]]:
    """The keywords that have no field in the model. An unknown one may be a misspelt promise, so it is reported."""
    known = KEYWORDS[scope]
    attributes = {}
    skipped = []
    for key, value in fields.node.items():
        treatment = known.get(key)
        if treatment is not Treatment.READ:
            attributes[key] = Attribute(to_data(value), fields.where(key))
        if treatment is None:
            misplaced = scope == "property" and key in KEYWORDS["logicalTypeOptions"]
            hint = "Move it under `logicalTypeOptions`." if misplaced else suggest(key, known)
            fields.diagnostics.warn(fields.where(key), "unknown-key", f"`{key}` is not an ODCS keyword here", hint)
            skipped.append(Skipped(key, fields.where(key), UNKNOWN_KEYWORD))
    return attributes, tuple(skipped)


UNKNOWN_KEYWORD = "it is not an ODCS keyword here"
