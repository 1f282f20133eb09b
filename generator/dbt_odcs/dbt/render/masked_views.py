"""The view beside a table that has its columns, with nulls or a keyed hash in place of the sensitive ones."""

import posixpath
from typing import Any

from dbt_odcs.dbt.binding.conflicts import access_of
from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.groups import group_of
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.binding.sql_files import column_name, config_call, data_type, is_quoted, select_list
from dbt_odcs.dbt.gate.hooks import MOVE_VIEWS
from dbt_odcs.dbt.privacy.grants import PROTECT_HOOK, grants_config
from dbt_odcs.dbt.render.descriptions import description
from dbt_odcs.dbt.syntax.escaping import MARK, call_of, jinja_string, literal, without_empty
from dbt_odcs.dbt.syntax.yaml_files import yaml_file
from dbt_odcs.dbt.user_project.facts import SUFFIX
from dbt_odcs.dbt.user_project.jinja import DYNAMIC
from dbt_odcs.model import Column, Kind
from dbt_odcs.model.names import slug
from dbt_odcs.model.privacy import has_sensitive, is_sensitive

HASHING = "postgres"  # where a view is known to read a key that its own readers cannot
_HASHABLE = (Kind.STRING, Kind.UUID, Kind.INTEGER)  # the text of the others can depend on a reader's session


def view_name(node: BoundNode) -> str | None:
    if not node.table.options.masked_view or node.unchecked:
        return None
    return f"{node.file.stem if node.file else slug(str(node.ref))}_masked"


def masked_view_files(node: BoundNode, context: Context) -> dict[str, str]:
    name = view_name(node)
    for column in node.table.columns:
        _check_hash(node, column, context)
    if name is None:
        return {}
    taken = context.facts.model_files.get(name)
    if (taken and not taken.is_generated) or name in context.facts.other_nodes:
        message = f"The masked view of `{node.ref}` would be `{name}`, which the project already has"
        context.diagnostics.error(node.table.at, "masked-view", message, "Rename or delete that one.")
        return {}
    if not has_sensitive(node.table, context.settings):
        message = f"`{name}` hides nothing, as no column of `{node.ref}` is sensitive"
        hint = f"Give each column to hide a `classification` or a tag: {', '.join(context.settings.sensitive)}."
        context.diagnostics.warn(node.table.at, "masked-view", message, hint)
    values = [_value(node, column, context) for column in node.table.columns]
    header = (
        f"-- {MARK}: {node.ref} without its sensitive values. Do not edit.\n{config_call({'materialized': 'view'})}"
    )
    path = posixpath.join(posixpath.dirname(node.file.path) if node.file else context.facts.model_path, name)
    return {
        f"{path}.sql": f"{header}{select_list(node, values, context.dialects)}from {{{{ {call_of(node.ref)} }}}}\n",
        path + SUFFIX: yaml_file([node.contract.path], {"models": [_entry(name, node, context)]}),
    }


def _value(node: BoundNode, column: Column, context: Context) -> str:
    if not is_sensitive(column, context.settings):
        return column_name(node, column, context.dialects)
    hashing = next((dialect for dialect in context.dialects if dialect.name == HASHING), None)
    if column.options.mask == "hash" and hashing:
        name = hashing.identifier(column.physical_name, is_quoted(node, column, context.dialects))
        return f"{{{{ dbt_odcs.keyed_hash({jinja_string(name)}) }}}}"
    return f"cast(null as {data_type(column, context.dialects)})"


def _entry(name: str, node: BoundNode, context: Context) -> dict[str, Any]:
    own = node.own_config
    grants = grants_config(node, context, of_masked_view=True)
    is_carried = node.file is not None and any(dialect.name == "postgres" for dialect in context.dialects)
    config = {
        "contract": {"enforced": False},
        "alias": literal(f"{node.table_name}_masked") if node.table_name and "alias" in own else None,
        **{key: own[key] for key in ("enabled", "database", "schema") if own.get(key) not in (None, DYNAMIC)},
        "access": own.get("access") or access_of(node),
        "group": own.get("group") or (group_of(node) if node.file else None),
        # Not under `odcs`, which marks a node as having a contract of its own.
        "meta": {"odcs_masks": str(node.ref)},
        **grants,
        "pre_hook": [PROTECT_HOOK] * bool(grants),
        "post_hook": [MOVE_VIEWS] * is_carried,
    }
    columns = []
    for column in node.table.columns:
        hidden = "A keyed hash." if column.options.mask == "hash" else "Always null."
        text = hidden if is_sensitive(column, context.settings) else description(column, column.deprecated)
        quoted = is_quoted(node, column, context.dialects) or None
        columns.append(without_empty({"name": literal(column.physical_name), "quote": quoted, "description": text}))
    summary = literal(f"{node.ref} without its sensitive values.")
    end = node.contract.end_date_of(node.table)
    head = {"name": name, "description": summary, "deprecation_date": end and end.isoformat()}
    return without_empty({**head, "config": without_empty(config), "columns": columns})


def _check_hash(node: BoundNode, column: Column, context: Context) -> None:
    if column.options.mask != "hash" or node.unchecked:
        return
    others = [dialect.name for dialect in context.dialects if dialect.name != HASHING]
    subject, at = f"`{column.physical_name}`", column.where("customProperties")
    if not (node.table.options.masked_view and is_sensitive(column, context.settings)):
        problem, hint = "it is not a sensitive column of a masked view", "Classify it, and set `masked_view: true`."
    elif column.type.kind not in _HASHABLE:
        problem, hint = "it is not text, a UUID or an integer", "Remove `mask`, so that the view shows null."
    elif len(others) == len(context.dialects):
        problem = f"only on {HASHING} can a view keep its key from its readers"
        hint = "Remove `mask` to show null, or hash in the warehouse's own policy, with the setting `masking`."
    elif not any(context.settings.on_any_target("hash_key_table")):
        problem, hint = "there is no key", "Name the table that holds it in the setting `hash_key_table`."
    else:
        if others:
            context.diagnostics.note(
                at, "masked-view", f"{subject} is hashed on {HASHING}, and null on {', '.join(others)}"
            )
        return
    context.diagnostics.error(at, "masked-view", f"{subject} cannot be hashed: {problem}", hint)
