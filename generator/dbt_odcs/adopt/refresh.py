"""Brings an object's properties up to date with the columns that its SQL gives."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from dbt_odcs.adopt.column_types import lacks_size, real_type, same_type
from dbt_odcs.adopt.properties import part_at
from dbt_odcs.adopt.retyping import Retyper, set_type
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import ColumnPath, DataType, Kind, path_text
from dbt_odcs.odcs.contracts import guiding_server
from dbt_odcs.odcs.editing.parts import Part


class ColumnEdit(NamedTuple):
    column: str
    old_type: str | None  # None for a new column
    new_type: str | None  # None for one that is gone
    gone: ColumnPath = ()


def refresh_properties(
    node: BoundNode, table: Part, columns: Mapping[str, str], dialect: Dialect, diagnostics: Diagnostics
) -> Iterator[ColumnEdit]:
    """A new column goes last: dbt builds a table in its contract's order, so the others keep their places."""
    server, left = guiding_server(node.contract.servers), dict(columns)
    listed = {column.physical_name for column in node.table.columns}
    for column in node.table.columns:
        part, name = part_at(table, "properties", column.at), column.physical_name
        promised = column.options.data_type or dialect.spell(column.type)
        names = [name, dialect.fold(name)]
        alike = [other for other in left if other.lower() == name.lower() and other not in listed]
        found = next((each for each in (*names, *alike) if each in left), None)
        if found is None:
            table.remove("properties", part)
            yield ColumnEdit(name, column.physical_type or promised, None, (name,))
            continue
        if found not in names and (dialect.fold("aB") != "aB" or not node.source):
            part.set("physicalName", found)  # only its case has changed, so it keeps its text and its clauses
            _quote(part, found, node, dialect)
        real = real_type(left.pop(found), dialect, server)
        if same_type(promised, real.native, dialect) or (real.is_ours and real.parsed == column.type):
            if column.guessed and not (column.physical_type or column.children or column.options.data_type):
                set_type(part, real, column)
                yield ColumnEdit(name, "guessed", real.physical)
        elif lacks_size(real.native, dialect) or _is_cast_on_build(node, column.type, real.parsed, dialect):
            continue
        elif column.children and real.parsed is None:
            message = f"`{name}` is now {real.physical}, and its nested properties say {promised}"
            diagnostics.error(column.at, "type-mismatch", message, "Edit them by hand, and run `dbt-odcs sync` again.")
        else:
            retyper = Retyper(dialect, server)
            retyper.retype(part, column, real)
            written = None if column.children else column.physical_type
            yield ColumnEdit(name, column.options.data_type or written or promised, real.physical)
            yield from (
                ColumnEdit(path_text(each.path), dialect.spell(each.type), None, each.path) for each in retyper.gone
            )
    for name, type_ in () if node.table.allows_extra_columns else left.items():
        part, real = table.add("properties", {"name": name}), real_type(type_, dialect, server)
        set_type(part, real, None)
        _quote(part, name, node, dialect)
        yield ColumnEdit(name, None, real.physical)


def _quote(part: Part, name: str, node: BoundNode, dialect: Dialect) -> None:
    if dialect.fold(name) != name and not (dialect.needs_quotes(name) or node.table.options.quote):
        part.set_option("quote", True)


def remove_clauses_on(gone: Collection[ColumnPath], node: BoundNode, document: Part, table: Part) -> None:
    """Removes the clauses about removed columns that are written outside those columns' properties.

    A service level that also covers other columns stays.
    """
    paths = {each.path for each in node.table.walk() if any(each.path[: len(path)] == path for path in gone)}
    levels = node.contract.service_levels
    named = [each for each in levels if each.table == node.table.name and each.columns and "element" in each.locations]
    places = {each.at for each in named if paths.issuperset(each.columns)}
    places -= {each.at for each in levels if each.table != node.table.name}
    places |= {each.at for each in node.table.rules if paths.intersection(each.columns)}
    places |= {each.at for each in node.table.relationships if paths.intersection(each.columns)}
    for holder, key in ((document, "slaProperties"), (table, "quality"), (table, "relationships")):
        for part in (part for part in holder.parts(key) if part.node.at in places):
            holder.remove(key, part if len(holder.node[key]) > 1 and isinstance(holder.node[key], list) else None)
    # The remaining columns of a key are not unique on their own.
    if any((name,) in paths for name in node.table.primary_key):
        for column in node.table.columns:
            if column.physical_name in node.table.primary_key and column.path not in paths:
                part = part_at(table, "properties", column.at)
                for key in part.node.keys() & {"primaryKey", "primaryKeyPosition"}:
                    part.remove(key)
                part.set("required", True)


def _is_cast_on_build(node: BoundNode, promised: DataType, real: DataType | None, dialect: Dialect) -> bool:
    """Whether the types differ only in size, and the build casts the column to the contract's size.

    On Postgres, a `sum()` has no size, and gets the contract's in the table. On DuckDB, dbt compares sizes too.
    """
    if real is None or _unsized(real) != _unsized(promised):
        return False
    if real.kind is Kind.STRING:
        return not (real.length and promised.length) or real.length <= promised.length
    if dialect.name == "duckdb" or node.source or node.materialization == "view":
        return False
    if real.precision is None or promised.precision is None:
        return True
    scales = real.scale or 0, promised.scale or 0
    return scales[0] <= scales[1] and real.precision - scales[0] <= promised.precision - scales[1]


def _unsized(type_: DataType) -> DataType:
    return replace(type_, length=None, precision=None, scale=None)
