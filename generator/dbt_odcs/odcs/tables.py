"""Reads schema objects and their relationships."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dbt_odcs.diagnostics import suggest
from dbt_odcs.model import ColumnPath, Options, Relationship, Skipped, Table
from dbt_odcs.odcs.anomalies import place_anomalies
from dbt_odcs.odcs.columns import ColumnReader
from dbt_odcs.odcs.document import to_data
from dbt_odcs.odcs.elements import read_common
from dbt_odcs.odcs.fields import Fields
from dbt_odcs.odcs.quality import read_rules
from dbt_odcs.odcs.references import find_column, find_named, find_nested, parse_reference

DOC_CALL = re.compile(r"\{\{-?\s*doc\s*\([^(){}]*\)\s*-?\}\}")


def read_table(fields: Fields, server: str | None, contract_options: Options) -> Table | None:
    name = fields.text("name") or fields.text("physicalName")
    if name is None:
        fields.require("name")
        return None
    common = read_common(fields, "object")
    given = contract_options.given() | common["options"].given()
    if "config" in given:
        given["config"] = {**contract_options.config, **given["config"]}
    reader = ColumnReader(server)
    columns = reader.read_all(fields)
    window = given.get("window")
    if window and (column := find_column(columns, window.column)):
        given["window"] = window._replace(path=column.path)
    elif window and columns:
        message = f"The `window` option names `{window.column}`, which is not a property of `{name}`"
        hint = suggest(window.column, (column.name for column in columns))
        fields.diagnostics.error(fields.where("customProperties"), "invalid-value", message, hint)
    if "anomalies" in given and columns:
        given["anomalies"] = place_anomalies(given["anomalies"], columns, name, fields)
    common["options"] = Options.of(given)
    common["skipped"] += tuple(skipped for measure in reader.measures for skipped in _promises_of_measure(measure))
    common["locations"] = common["locations"] | {
        f"measure {each.node.get('name')}": each.at for each in reader.measures
    }
    table = Table(
        **common,
        id=fields.text("id"),
        name=name,
        description=fields.lenient().text("description") or "",
        physical_name=fields.text("physicalName"),
        physical_type=fields.keyword("physicalType"),
        columns=columns,
        primary_key=tuple(name for _, name in sorted(reader.key_parts, key=lambda part: part[0])),
        rules=read_rules(fields, None, columns),
        deprecated=bool(fields.flag("deprecated")),
        measures=tuple(to_data(measure.node) for measure in reader.measures),
    )
    for element in (each for each in (table, *table.columns) if not each.options.description):
        if call := DOC_CALL.search(element.description):
            message = f"A description is text, so dbt's docs show `{call[0]}` as it is written"
            hint = "Move it to the `dbt` option `description`, which dbt renders, and keep plain words here."
            fields.diagnostics.note(element.where("description"), "doc-block-as-text", message, hint)
    entries = [*reader.relationships, *((None, entry) for entry in fields.mappings("relationships"))]
    relationships = (_read_relationship(entry, path, table) for path, entry in entries)
    return replace(table, relationships=tuple(filter(None, relationships)))


def _promises_of_measure(measure: Fields) -> Iterator[Skipped]:
    for key in ("required", "unique", "primaryKey", "enum", "logicalTypeOptions", "quality", "relationships"):
        if to_data(measure.node.get(key)):
            reason = "a measure is not a column, so the table has no values of it"
            yield Skipped(f"{measure.node.get('name')}.{key}", measure.where(key), reason)


def _read_relationship(fields: Fields, own_path: ColumnPath | None, table: Table) -> Relationship | None:
    if not (fields.require("to") if own_path else fields.require("from", "to")):
        return None
    sources, targets = fields.names("from"), fields.names("to")
    count = len(sources) or (1 if own_path else 0)
    if count != len(targets) or not count:
        message = f"The relationship has {count} `from` column(s) and {len(targets)} `to` column(s)"
        hint = "List the same number on each side, in the same order. A composite key belongs on the object."
        fields.diagnostics.error(fields.at, "relationship-mismatch", message, hint)
        return None
    problem = None
    columns = [own_path] if own_path and not sources else []
    for text in sources:
        if path := _own_column(text, table):
            columns.append(path)
        else:
            problem = f"`{text}` is not a property of `{table.name}`"
    references = tuple(filter(None, map(parse_reference, targets)))
    if len(references) < len(targets):
        problem = "its `to` is not a reference such as `customers.id`"
    if fields.keyword("type") not in (None, "foreignkey", "foreign_key", "fk"):
        problem = f"the type `{fields.text('type')}` is not `foreignKey`"
    common = read_common(fields, "relationship")
    return Relationship(**common, id=fields.text("id"), columns=tuple(columns), to=references, problem=problem)


def _own_column(text: str, table: Table) -> ColumnPath | None:
    reference = parse_reference(text)
    column = None
    if reference and find_named([table], reference.table):
        column = find_nested(table.columns, reference.properties, reference.by_id)
    column = column or find_column(table.columns, text)
    return column.path if column else None
