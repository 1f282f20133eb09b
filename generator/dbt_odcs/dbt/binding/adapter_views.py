"""Serves an old version of a model as a select over a newer one."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.binding.sql_files import column_name, config_call, data_type, free_stem, new_file, select_list
from dbt_odcs.dbt.syntax.escaping import MARK, call_of, prose
from dbt_odcs.dbt.user_project.facts import SUFFIX, ModelFile, ProjectFacts
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import Column, DataType, Kind, Settings, path_text
from dbt_odcs.model.privacy import is_sensitive


def adapter_view(
    node: BoundNode,
    versions: Sequence[BoundNode],
    facts: ProjectFacts,
    dialects: Sequence[Dialect],
    diagnostics: Diagnostics,
) -> ModelFile | None:
    """Version `node` as a select over the version that its option `served_from` names."""
    major = node.table.options.served_from or 0
    newer = next((other for other in versions if other.major == major > node.major and not other.unchecked), None)
    if newer is None or (newer.file is None and newer.table.options.served_from is None):
        message = f"`{node.name}` is served from version {major}, but no later version {major} is being built"
        hint = f"Name a later major that has a contract and SQL, such as {node.name}_v{node.major + 1}.sql."
        diagnostics.error(node.table.at, "adapter-view", message, hint)
        return None
    values = [_derive(column, node, newer, dialects, diagnostics) for column in node.table.columns]
    if node.file and not node.file.is_generated:
        message = f"Version {node.major} of `{node.name}` is served from version {major}, but {node.file.path} exists"
        hint = "Delete that file; a view takes its place. Move its grants and hooks to the `dbt` option `config`."
        diagnostics.error(node.table.at, "adapter-view", message, hint)
        return None
    if newer.file and (node.name, str(node.major)) in newer.file.refs:
        message = f"Version {node.major} of `{node.name}` is served from {newer.file.path}, which reads it in turn"
        diagnostics.error(node.table.at, "adapter-view", message, "Move the old version's logic into that file.")
    earlier = facts.earlier_versions(node.name).get(node.major)
    file = node.file or _file_in_old_place(node, earlier, versions, facts)
    configured = facts.project_config(file, node.name, node.major)
    config = {"materialized": "view", **_old_place(node, file, earlier, configured, diagnostics)}
    config = {key: value for key, value in config.items() if key not in node.table.options.config}
    header = f"-- {MARK}: version {node.major}, served from version {major}. Do not edit.\n{config_call(config)}"
    return replace(file, text=f"{header}{select_list(node, values, dialects)}from {{{{ {call_of(newer.ref)} }}}}\n")


def _file_in_old_place(
    node: BoundNode, earlier: dict[str, Any] | None, versions: Sequence[BoundNode], facts: ProjectFacts
) -> ModelFile:
    """Gives the view the name and folder of the deleted SQL file, as both can decide where the table is."""
    stem = str(node.table.options.defined_in or (earlier or {}).get("defined_in") or "")
    taken = {*facts.model_files, *(other.file.stem for other in versions if other.file)}
    is_free = re.fullmatch(r"[\w-]+", stem) and stem not in taken
    file = new_file(stem if is_free else free_stem(node, versions), versions, facts)
    model_path = file.path.rsplit("/", len(file.folders) + 1)[0]
    old_yaml = facts.generated_paths.get(node.name + SUFFIX, "")
    if earlier and node is versions[0] and old_yaml.startswith(f"{model_path}/"):
        folders = tuple(old_yaml.removeprefix(f"{model_path}/").split("/")[:-1])
        return ModelFile(posixpath.join(model_path, *folders, f"{file.stem}.sql"), folders, "")
    return file


def _old_place(
    node: BoundNode,
    file: ModelFile,
    earlier: dict[str, Any] | None,
    configured: dict[str, Any],
    diagnostics: Diagnostics,
) -> dict[str, str]:
    """The alias, schema and database that the deleted SQL set. The view must stand where its table stood."""
    if file.is_generated or earlier is None:
        return {key: file.config[key] for key in ("alias", "schema", "database") if key in file.config}
    place = dict(earlier["placed_by_sql"])
    if earlier["table"] != configured.get("alias", file.stem) and (earlier["table"] or "alias" not in configured):
        place = {"alias": earlier["table"], **place}
    for key in (key for key, value in place.items() if value is None):
        if key not in node.table.options.config:
            message = f"The deleted SQL computed the `{key}` of version {node.major}, so its view would be elsewhere"
            diagnostics.error(node.table.at, "adapter-view", message, f"Set `{key}` in the `dbt` option `config`.")
    return {key: str(value) for key, value in place.items() if value is not None}


def _derive(
    column: Column, node: BoundNode, newer: BoundNode, dialects: Sequence[Dialect], diagnostics: Diagnostics
) -> str:
    type_ = data_type(column, dialects)
    if expression := column.options.expression:
        comment_end = "\n    " if "--" in expression else ""
        return f"cast({prose(expression, required=True)}{comment_end} as {type_})"
    match = _successor(column, node.table.columns, newer.table.columns)
    problem = _why_not_copied(column, match) if match else "no column there has its `id` or, lacking one, its name"
    if problem or not match:
        message = f"`{column.physical_name}` cannot be derived from version {newer.major}: {problem}"
        hint = "Add the `dbt` option `expression`" + ("." if match else ", or give both columns the same `id`.")
        diagnostics.error(column.at, "underivable-column", message, hint)
        return "null"
    name = column_name(newer, match, dialects)
    return name if type_ == data_type(match, dialects) else f"cast({name} as {type_})"


def in_later_versions(column: Column, node: BoundNode, versions: Sequence[BoundNode]) -> dict[str, str]:
    """For the macro `compare`: by major, the column's name or SQL there, where that is not its own name."""
    later = [each for each in versions if each.major > node.major]
    base = node.table.options.served_from or min((each.major for each in later), default=None)
    found = {}
    for newer in later:
        match = _successor(column, node.table.columns, newer.table.columns)
        if column.options.expression and newer.major == base:
            found[str(newer.major)] = column.options.expression
        elif match and match.physical_name != column.physical_name:
            found[str(newer.major)] = match.physical_name
    return found


def served_secret(column: Column, node: BoundNode, versions: Sequence[BoundNode], settings: Settings) -> Column | None:
    """The sensitive column of a later version that this one shows. An `expression` with a classification is trusted."""
    major, expression = node.table.options.served_from or 0, column.options.expression
    newer = next((each for each in versions if each.major == major > node.major), None)
    if newer is None or (expression and column.classification):
        return None
    for other in newer.table.columns:
        if expression:
            is_read = bool(re.search(rf"(?i)(?<!\w){re.escape(other.physical_name)}(?!\w)", expression))
        else:
            is_read = other is _successor(column, node.table.columns, newer.table.columns)
        if is_read and (is_sensitive(other, settings) or served_secret(other, newer, versions, settings)):
            return other
    return None


def _successor(column: Column, olds: Sequence[Column], news: Sequence[Column]) -> Column | None:
    """Finds a column in the later version by `id`, or else by name, unless an `id` shows that another column took the
    name.
    """
    old_ids = {old.id for old in olds if old.id}
    by_id = (new for new in news if column.id and new.id == column.id)
    by_name = (
        new
        for new in news
        if new.physical_name.lower() == column.physical_name.lower()
        and not (new.id and (column.id or new.id in old_ids))
    )
    return next(by_id, None) or next(by_name, None)


def _why_not_copied(old: Column, new: Column) -> str | None:
    """Says why the new column cannot be copied, if a cast would round, cut or shift its values."""
    units = [column.custom["unit"].value if "unit" in column.custom else None for column in (old, new)]
    if units[0] != units[1] or (old.default_timezone or "UTC") != (new.default_timezone or "UTC"):
        return "its unit or time zone differs there"
    new_parts = {part.path[1:] for part in new.walk()}
    if new.children and (lost := next((part for part in old.walk() if part.path[1:] not in new_parts), None)):
        return f"`{path_text(lost.path)}` is not there"
    return None if _holds(old.type, new.type) else f"its type there is {new.type}, not {old.type}"


def _holds(old: DataType, new: DataType) -> bool:
    """Whether a cast to `old` keeps each value or fails. An integer in place of a decimal is often cents."""
    if old == new or old.kind is new.kind is Kind.INTEGER:
        return True
    if old.kind is Kind.STRING and new.kind in (Kind.STRING, Kind.UUID, Kind.INTEGER):
        return old.length is None or (new.length or 2**63) <= old.length
    if old.kind is new.kind is Kind.DECIMAL:
        return old.scale is None or (new.scale is not None and new.scale <= old.scale)
    return False
