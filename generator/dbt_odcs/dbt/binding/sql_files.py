"""Starter SQL, and the pieces of any SQL that the generator writes."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.syntax.escaping import by_adapter, jinja_string
from dbt_odcs.dbt.user_project.facts import ModelFile, ProjectFacts
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import Column


def is_quoted(node: BoundNode, column: Column, dialects: Sequence[Dialect]) -> bool:
    return node.table.forces_quotes(column) or any(dialect.needs_quotes(column.physical_name) for dialect in dialects)


def column_name(node: BoundNode, column: Column, dialects: Sequence[Dialect]) -> str:
    quoted = is_quoted(node, column, dialects)
    return by_adapter({dialect.name: dialect.identifier(column.physical_name, quoted) for dialect in dialects})


def data_type(column: Column, dialects: Sequence[Dialect]) -> str:
    return by_adapter(data_types(column, dialects))


def data_types(column: Column, dialects: Sequence[Dialect]) -> dict[str, str]:
    return {each.name: _with_size(column.options.data_type or each.spell(column.type), each) for each in dialects}


def _with_size(type_: str, dialect: Dialect) -> str:
    """Adds a comment in place of a missing size, because dbt warns of a bare `numeric`, which fails `--warn-error`."""
    if type_.lower() not in ("numeric", "decimal") or dialect.name not in ("bigquery", "postgres"):
        return type_
    return f"{type_} /* {'38,9' if dialect.name == 'bigquery' else 'any size'} */"


def other_types(column: Column, dialects: Sequence[Dialect]) -> dict[str, str]:
    """Maps each adapter that gets the type's name unchanged to the name's standard meaning.

    The model's SQL may select either type.
    """
    meanings = {each.name: (each.spell(column.type), each.translate(column.type)) for each in dialects}
    return {name: usual for name, (own, usual) in meanings.items() if own != usual and not column.options.data_type}


def starter_file(
    node: BoundNode, versions: Sequence[BoundNode], facts: ProjectFacts, dialects: Sequence[Dialect]
) -> ModelFile:
    file = new_file(free_stem(node, versions), versions, facts)
    configured = facts.project_config(file, node.name, node.major) | node.table.options.config
    config = {} if node.wanted_materialization else {"materialized": "table"}
    physical_name = node.table.physical_name and node.table.place.table
    taken = {other.table.physical_name and other.table.place.table for other in versions if other.file}
    if physical_name and physical_name not in (node.name, *taken) and not {*physical_name} & {*'"`${'}:
        config["alias"] = physical_name
    values = [f"cast(null as {data_type(column, dialects)})" for column in node.table.columns]
    header = config_call({key: value for key, value in config.items() if key not in configured})
    body = f"{select_list(node, values, dialects)}from (select 1 as one) as nothing\nwhere 1 = 0\n"
    return replace(file, text=f"{header}-- Starter SQL with the contract's columns and no rows. Replace it.\n{body}")


def free_stem(node: BoundNode, versions: Sequence[BoundNode]) -> str:
    """The first live version has the plain name."""
    first = next(other for other in versions if not other.retired and other.table.columns)
    taken = any(other.file and other.file.stem == node.name for other in versions)
    return node.name if node is first and not taken else f"{node.name}_v{node.major}"


def new_file(stem: str, versions: Sequence[BoundNode], facts: ProjectFacts) -> ModelFile:
    sibling = next((other.file for other in versions if other.file), None)
    folder = posixpath.dirname(sibling.path) if sibling else facts.model_path
    return ModelFile(f"{folder}/{stem}.sql", sibling.folders if sibling else (), "")


def config_call(config: dict[str, str]) -> str:
    keywords = ", ".join(f"{key}={jinja_string(value)}" for key, value in config.items())
    return f"{{{{ config({keywords}) }}}}\n\n" if config else ""


def select_list(node: BoundNode, values: Sequence[str], dialects: Sequence[Dialect]) -> str:
    names = [column_name(node, column, dialects) for column in node.table.columns]
    lines = (
        f"    {name}" if value == name else f"    {value} as {name}" for value, name in zip(values, names, strict=True)
    )
    return "select\n" + ",\n".join(lines) + "\n"
