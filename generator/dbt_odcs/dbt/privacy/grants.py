"""A contract's `roles` as dbt's `grants`, and the hooks that keep everyone else out."""

import re
from typing import Any

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.privacy.masks import field_tags, masks_of
from dbt_odcs.dbt.syntax.escaping import jinja_string
from dbt_odcs.dialects import Dialect
from dbt_odcs.model.checks import VARIABLE
from dbt_odcs.model.privacy import ACCESS, roles_of

PROTECT_HOOK = "{{ dbt_odcs.protect() }}"
_STANDARD = ("select", ("insert", "update", "delete"))
# The privileges for reading, and those for writing.
_PRIVILEGES = {
    **dict.fromkeys(("postgres", "redshift", "snowflake", "trino"), _STANDARD),
    "bigquery": ("roles/bigquery.dataViewer", ("roles/bigquery.dataEditor",)),
    "databricks": ("select", ("modify",)),
}
# dbt writes a grantee into SQL as it is, or between quotes that it does not escape.
_GRANTEE = {
    **dict.fromkeys(("postgres", "snowflake"), r"[^\W\d][\w$]*"),
    "redshift": r"((user|group|role):)?[^\W\d][\w$]*",
    "bigquery": r"\w+:[\w@.+-]+|allAuthenticatedUsers|allUsers",
}


def granting(node: BoundNode, context: Context, of_masked_view: bool = False) -> list[Dialect]:
    """The warehouses on which the contract's roles decide who reads the node, or its masked view."""
    is_ours = node.table.options.grant_roles and (of_masked_view or not _obstacle(node))
    return [dialect for dialect in context.dialects if is_ours and dialect.name in _PRIVILEGES]


def _obstacle(node: BoundNode) -> str | None:
    if node.source or node.materialization == "ephemeral":
        return f"dbt does not build {'a source' if node.source else 'an ephemeral model'}"
    if node.file and "grants" in node.file.config:
        return f"{node.file.path} sets `grants`, which wins"
    return "the option `config` sets `grants`, which wins" if "grants" in node.table.options.config else None


def holders(node: BoundNode, *accesses: str) -> list[str]:
    return list(dict.fromkeys(role.name for role in roles_of(node.contract) if role.access in accesses))


def grants_config(node: BoundNode, context: Context, of_masked_view: bool = False) -> dict[str, Any]:
    readers = holders(node, *(ACCESS if of_masked_view else ("read", "write")))
    writers = [] if of_masked_view or node.materialization == "view" else holders(node, "write")
    grants: dict[str, dict[str, list[str]]] = {dialect.name: {} for dialect in context.dialects}
    for dialect in granting(node, context, of_masked_view):
        read, writes = _PRIVILEGES[dialect.name]
        grants[dialect.name] = {read: readers, **dict.fromkeys(writes if writers else (), writers)}
    first, *others = grants.values()
    if all(each == first for each in others) and not any(map(VARIABLE.search, readers)):
        return {"grants": {privilege: list(names) for privilege, names in first.items()}} if first else {}
    choices = "".join(f"{_jinja(each)} if target.type == '{name}' else " for name, each in grants.items() if each)
    return {"grants": f"{{{{ ({choices}dict()) | as_native }}}}"}


def has_protection(node: BoundNode, context: Context) -> bool:
    """Whether its build has to apply masks or take rights away."""
    masked = (masks_of(node, each, context) or field_tags(node, each, context) for each in node.table.columns)
    return bool(granting(node, context)) or any(masked)


def check_roles(node: BoundNode, context: Context) -> None:
    if not node.table.options.grant_roles:
        return
    diagnostics, at = context.diagnostics, node.contract.where("roles")
    if not granting(node, context):
        reason = _obstacle(node) or f"dbt grants nothing on {' or '.join(each.name for each in context.dialects)}"
        diagnostics.warn(at, "role-not-granted", f"No role is granted on `{node.ref}`: {reason}")
    for role in roles_of(node.contract):
        if role.access not in ACCESS:
            hint = "Give it `access: read`, `write` or `masked`."
            diagnostics.warn(at, "role-not-granted", f"The role `{role.name}` has no access that dbt can grant", hint)
            continue
        if role.access == "masked" and not any(table.options.masked_view for table in node.contract.tables):
            hint = "Set the `dbt` option `masked_view: true`."
            diagnostics.warn(at, "role-not-granted", f"The role `{role.name}` has no masked view to read", hint)
        for dialect in granting(node, context, bool(node.table.options.masked_view)):
            pattern = _GRANTEE.get(dialect.name, r"[\w@.:+ -]+")
            if not (VARIABLE.fullmatch(role.name) or re.fullmatch(pattern, VARIABLE.sub("x", role.name))):
                example = "group:analysts@example.com" if dialect.name == "bigquery" else "data_analysts"
                message = f"dbt cannot grant to `{role.name}` on {dialect.name}"
                diagnostics.error(at, "role-not-granted", message, f"Name it as the warehouse does, as in `{example}`.")


def _jinja(grants: dict[str, list[str]]) -> str:
    pairs = (f"{jinja_string(key)}: [{', '.join(map(_name, names))}]" for key, names in grants.items())
    return f"{{{', '.join(pairs)}}}"


def _name(role: str) -> str:
    pieces = VARIABLE.split(role)  # text, then each variable's name and default, and the text after it
    parts = [jinja_string(pieces[0])]
    for name, default, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        arguments = ", ".join(jinja_string(each) for each in (name, default) if each is not None)
        parts += [f"env_var({arguments})", jinja_string(text)]
    return " ~ ".join(part for part in parts if part != "''")
