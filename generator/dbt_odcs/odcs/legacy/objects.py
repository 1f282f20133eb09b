"""Converts tables and models to schema objects."""

from dbt_odcs.diagnostics import suggest
from dbt_odcs.odcs.document import Map, Plain, Seq, list_of, mapping_of
from dbt_odcs.odcs.fields import Fields
from dbt_odcs.odcs.legacy.drafts import TRUE, Draft, convert_links, named_entries, text_of
from dbt_odcs.odcs.legacy.placement import Placement
from dbt_odcs.odcs.legacy.properties import convert_properties, is_by_name
from dbt_odcs.odcs.legacy.quality import convert_rules
from dbt_odcs.odcs.legacy.recognition import COLUMN_KEYS

_RENAMED = {"table": "name", "dataGranularity": "dataGranularityDescription", "primary_key": "primaryKey"}
_NO_NEW_HOME = ("title", "type", "priorTableName", "examples", "config", "additionalFields", "namespace")


def convert_objects(contract: Draft) -> None:
    schema = contract.get("schema")
    if isinstance(schema, Map) and "specification" in schema:  # DDL or another language, in early specifications
        contract.keep_as_custom(["schema"])
    older = ("dataset", "datasets", "models", "tables")
    contract.rename({key: "schema" for key in older if isinstance(contract.get(key), Map | Seq)})
    schema, entries = contract.get("schema"), contract.items("schema")
    if isinstance(schema, Map) and any(isinstance(schema.get(key), Seq) for key in COLUMN_KEYS):
        if not schema.keys() & {"name", "physicalName", "table"} and contract.get("name"):
            at = contract.mark("schema")
            lone = Draft(schema, contract.context)
            lone.lead_with([("name", contract.get("name"), at)])
            entries = [(lone.node, at)]
    elif is_by_name(schema, "name") and all(isinstance(value, Map) for value in schema.values()):
        contract.mark("schema")
        entries = named_entries(schema, "name")
    drafts = [(Draft(entry, contract.context) if isinstance(entry, Map) else entry, at) for entry, at in entries]
    tables = [draft for draft, _ in drafts if isinstance(draft, Draft)]
    for table in tables:
        _convert(table)
    _place_rules(contract, tables)
    if isinstance(schema, Map | Seq):
        nodes = ((draft.node if isinstance(draft, Draft) else draft, at) for draft, at in drafts)
        contract.node["schema"] = list_of(schema.at, nodes)


def _convert(table: Draft) -> None:
    table.rename(_RENAMED)
    table.rename({old: new for old, new in (("type", "physicalType"), ("title", "businessName")) if not table.get(new)})
    convert_properties(table)
    convert_rules(table)
    convert_links(table)
    if "primaryKey" in table.node:
        _convert_key(table)
    table.keep_as_custom(_NO_NEW_HOME)


def _convert_key(table: Draft) -> None:
    names = Fields(table.node, table.context.diagnostics).names("primaryKey")
    at = table.node.where("primaryKey")
    table.take("primaryKey")
    columns = {text_of(node.get("name")): node for node, _ in table.items("properties") if isinstance(node, Map)}
    folded = {name.lower(): node for name, node in columns.items()}
    for position, name in enumerate(names, start=1):
        column = columns.get(name) or folded.get(name.lower())
        if column is None:
            message = f"The primary key names `{name}`, which is not a column"
            table.context.diagnostics.error(at, "invalid-value", message, suggest(name, columns))
            return
        for key, value in mapping_of(at, primaryKey=TRUE, primaryKeyPosition=Plain(position)).items():
            column.put(key, value, column.key_at.get(key, at))


def _place_rules(contract: Draft, tables: list[Draft]) -> None:
    if "quality" not in contract.node and not any("quality" in table.node for table in tables):
        return
    convert_rules(contract)
    placement = Placement(tables)
    placement.place_rules_of_contract(contract)
    for table in tables:
        placement.place_rules_of(table)
    for level in contract.context.service_levels:
        contract.append("slaProperties", level, level.at)
