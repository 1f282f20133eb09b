"""Converts columns and fields to properties, at every depth."""

from typing import Any

from dbt_odcs.diagnostics import CannotProceed
from dbt_odcs.model import Kind
from dbt_odcs.model.types import logical_type_of
from dbt_odcs.odcs.document import MAX_DEPTH, Map, Seq, list_of, mapping_of
from dbt_odcs.odcs.fields import Fields
from dbt_odcs.odcs.legacy.definitions import expand
from dbt_odcs.odcs.legacy.drafts import FALSE, TRUE, Draft, Upgrade, convert_links, named_entries, text_of
from dbt_odcs.odcs.legacy.quality import convert_rules
from dbt_odcs.odcs.type_names import BY_SERVER
from dbt_odcs.odcs.types import LOGICAL_TYPES, parse_type

_RENAMED = {
    "column": "name",
    **dict.fromkeys(("isPrimary", "isPrimaryKey", "primary", "primary_key"), "primaryKey"),
    "isUnique": "unique",
    "partitionStatus": "partitioned",
    "criticalDataElementStatus": "criticalDataElement",
    "encryptedColumnName": "encryptedName",
    "transformSourceTables": "transformSourceObjects",
    "sampleValues": "examples",
    **dict.fromkeys(("dataType", "data_type"), "type"),
}
_OPTIONS = {"minValue": "minimum", "maxValue": "maximum"} | {
    key: key
    for key in (
        *("minLength", "maxLength", "pattern", "format", "multipleOf", "minItems", "maxItems", "uniqueItems"),
        *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    )
}
_NO_NEW_HOME = ("title", "pii", "lineage", "config", "clusterStatus", "clusterKeyPosition", "definition")
_OLDER_KEYS = frozenset(
    {*_RENAMED, *_OPTIONS, *_NO_NEW_HOME, "type", "isNullable", "nullable", "references", "example", "links"}
)
# Where the Data Contract Specification defines a name otherwise than SQL does. None leaves it to the logical type.
_SPECIFICATION_TYPES = {"timestamp": "timestamptz", "float": "real", "number": None}


def convert_properties(owner: Draft, open_references: tuple[int, ...] = (), depth: int = 0) -> None:
    """Converts the `properties` of an object or of a property, whatever they are called."""
    owner.rename({"columns": "properties", "fields": "properties"})
    properties, entries = owner.get("properties"), owner.items("properties")
    if is_by_name(properties, "name") or (isinstance(properties, Map) and owner.context.is_specification):
        owner.mark("properties")
        entries = named_entries(properties, "name")
    if isinstance(properties, Map | Seq):
        converted = ((_convert(entry, owner.context, open_references, depth), at) for entry, at in entries)
        owner.node["properties"] = list_of(properties.at, converted)


def is_by_name(value: object, name_key: str) -> bool:
    """Whether this is a mapping of entries by their names, not a lone entry that lacks its dash."""
    if not isinstance(value, Map) or not value:
        return False
    is_entry = isinstance(value.get(name_key), str) and not parse_type(value[name_key])
    return not is_entry and not any(isinstance(value.get(key), str) for key in ("logicalType", "physicalType"))


def _convert(node: Any, context: Upgrade, open_references: tuple[int, ...], depth: int) -> Any:
    if not isinstance(node, Map):
        return node
    if depth > MAX_DEPTH // 2:
        raise CannotProceed.because(
            node.at, "input-limit", f"Fields nest more than {MAX_DEPTH} levels", "Flatten them."
        )
    if "$ref" in node:
        context.older_keys.setdefault("$ref", node.where("$ref"))
        node, open_references = expand(node, context, open_references)
    draft = Draft(node, context)
    if not _OLDER_KEYS.isdisjoint(node):
        _convert_keys(draft)
    convert_rules(draft)
    convert_properties(draft, open_references, depth + 1)
    if "items" in node:
        draft.node["items"] = _convert(_typed(draft, "items"), context, open_references, depth + 1)
    for key in ("keys", "values"):
        if draft.text("logicalType").lower() == "map" and key in node:
            draft.put_inside("map", key[:-1], _typed(draft, key), node.where(key))
            draft.take(key)
    if isinstance(draft.get("map"), Map):
        parts = Draft(draft.get("map"), context)
        for key in filter(parts.get, ("key", "value")):
            parts.node[key] = _convert(parts.get(key), context, open_references, depth + 1)
        draft.node["map"] = parts.node
    return draft.node


def _typed(draft: Draft, key: str) -> Any:
    """`items: string` stands for `items: {type: string}`."""
    known = parse_type(draft.text(key))
    return mapping_of(draft.node.where(key), type=draft.get(key)) if known else draft.get(key)


def _convert_keys(draft: Draft) -> None:
    where = draft.node.where
    draft.rename(_RENAMED)
    if "businessName" not in draft.node:
        draft.rename({"title": "businessName"})
    for key in ("isNullable", "nullable"):
        if key in draft.node:
            nullable = Fields(draft.node, draft.context.diagnostics).flag(key)
            draft.replace(key, [] if nullable is None else [("required", FALSE if nullable else TRUE, where(key))])
    if "type" in draft.node:
        _convert_type(draft)
    draft.move_inside("logicalTypeOptions", _OPTIONS)
    if (example := draft.take("example")) is not None:
        draft.append("examples", example, where("example"))
    if (target := draft.take("references")) is not None:
        draft.append("relationships", mapping_of(where("references"), to=target), where("references"))
    convert_links(draft)
    draft.keep_as_custom(_NO_NEW_HOME)


def _convert_type(draft: Draft) -> None:
    at, written = draft.node.where("type"), draft.get("type")
    name = text_of(written).lower()
    type_ = parse_type(name)
    logical = name if name in LOGICAL_TYPES else logical_type_of(type_) if type_ else None
    physical = written if name not in LOGICAL_TYPES and name != "null" else None
    if draft.context.is_specification and logical not in ("object", "array", "map", None):
        physical = _SPECIFICATION_TYPES.get(name, written)
    if type_ and type_.kind is Kind.DECIMAL and type_.precision is None:
        physical = _decimal(draft, physical)
    entries = [("logicalType", logical, at), ("physicalType", _configured_type(draft) or physical, at)]
    if draft.get("physicalType") or draft.get("logicalType"):
        draft.add_custom("type", written, at)
    draft.replace("type", [entry for entry in entries if entry[1] is not None and draft.get(entry[0]) is None])
    draft.keep_as_custom(["precision", "scale"])


def _decimal(draft: Draft, written: str | None) -> str | None:
    fields = Fields(draft.node, draft.context.diagnostics)
    precision, scale = fields.count("precision"), fields.count("scale")
    if precision or scale is not None:
        draft.take("precision")
        draft.take("scale")
        return f"decimal({precision or 38},{scale or 0})"
    # The specification means any number, where a server's bare `decimal` may have no fraction.
    rounds = any("decimal" in BY_SERVER.get(server, {}) for server in draft.context.server_types)
    return None if rounds and draft.context.is_specification else written


def _configured_type(draft: Draft) -> str | None:
    """The specification gives a server's own type under `config`, as in `snowflakeType`."""
    config = draft.get("config")
    keys = [f"{server}Type" for server in (*draft.context.server_types, "physical")] if isinstance(config, Map) else []
    return next((config[key] for key in keys if parse_type(text_of(config.get(key)))), None)
