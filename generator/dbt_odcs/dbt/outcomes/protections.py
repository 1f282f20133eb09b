"""Says what protects each classified column, and warns of protection that was requested but is not possible."""

from collections.abc import Iterator
from typing import NamedTuple

from dbt_odcs.dbt.binding.adapter_views import served_secret
from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.privacy.grants import check_roles, granting, holders
from dbt_odcs.dbt.privacy.masks import described_masks, field_tags, lost_field_masks
from dbt_odcs.dbt.render.masked_views import HASHING, view_name
from dbt_odcs.model import Column, path_text
from dbt_odcs.model.privacy import any_sensitive, has_sensitive, is_sensitive, labels_of

_QUOTING = {"check": ("databricks",), **dict.fromkeys(("unique", "primary_key", "foreign_key"), ("duckdb",))}


class Protection(NamedTuple):
    node: BoundNode
    column: Column
    label: str
    is_sensitive: bool
    means: tuple[str, ...]
    open_on: tuple[str, ...]  # the warehouses on which nothing of ours keeps the table's readers from it


def protections(context: Context) -> Iterator[Protection]:
    for node in (node for node in context.nodes if not node.retired):
        if not node.unchecked:
            check_roles(node, context)
            _check_served(node, context)
            if has_sensitive(node.table, context.settings):
                _check_errors(node, context)
        for column in node.table.columns:
            marks = (label for label in labels_of(column) if any_sensitive([label], context.settings))
            classes = (part.classification for part in column.walk() if part.classification)
            means = [] if node.unchecked else list(_means(node, column, context))
            if label := next(marks, None) or next(classes, None):
                covered = {adapter for adapters, _ in means for adapter in adapters}
                open_on = tuple(dialect.name for dialect in context.dialects if dialect.name not in covered)
                is_secret = is_sensitive(column, context.settings)
                yield Protection(node, column, label, is_secret, tuple(text for _, text in means), open_on)


def _means(node: BoundNode, column: Column, context: Context) -> Iterator[tuple[list[str], str]]:
    """Yields each protection of the column, with the warehouses on which it guards the table itself."""
    for adapter, mask, obstacle in described_masks(node, column, context):
        if obstacle is None:
            yield [adapter], f"{mask} on {adapter}"
        elif not node.source:
            message = f"`{column.physical_name}` of `{node.ref}` gets no {mask} on {adapter}: {obstacle}"
            context.diagnostics.warn(column.at, "sensitive-exposed", message, "Build it as a table.")
    for field, key, reason in () if node.source else lost_field_masks(node, column, context):
        message = f"`{key}` of the field `{path_text(field.path)}` is not applied: {reason}"
        context.diagnostics.warn(field.at, "sensitive-exposed", message, "Put it on the column, in a table.")
    if tagged := ", ".join(field_tags(node, column, context)):
        fields = (part for part in column.walk() if not part.children and part.options.config.get("policy_tags"))
        covers_all = sum(len(labels_of(field)) for field in fields) == len(labels_of(column))
        yield ["bigquery"] if covers_all else [], f"policy tags on bigquery for the fields {tagged}"
    if adapters := [dialect.name for dialect in granting(node, context)]:
        readers = ", ".join(holders(node, "read", "write")) or "no role"
        yield adapters, f"grants to {readers} on {', '.join(adapters)}"
    if (view := view_name(node)) and is_sensitive(column, context.settings):
        shown = f"a keyed hash on {HASHING}" if column.options.mask == "hash" else "null"
        yield [], f"the masked view {view} ({shown})"


def _check_served(node: BoundNode, context: Context) -> None:
    """An old version's view must not be a way round the protection of the table that it reads."""
    versions, major, warn = context.versions_of(node), node.table.options.served_from, context.diagnostics.warn
    served = [(each, served_secret(each, node, versions, context.settings)) for each in node.table.columns]
    for column, secret in served:
        if secret and not is_sensitive(column, context.settings):
            message = f"`{column.physical_name}` shows the sensitive `{secret.physical_name}` of version {major}"
            warn(column.at, "sensitive-exposed", message, "Give it a `classification` to match, so that it is masked.")
    is_guarded = any(each.major == major and granting(each, context) for each in versions)
    has_grants = node.table.options.grant_roles or "grants" in node.own_config
    if is_guarded and not has_grants and any(secret for _, secret in served):
        message = f"Version {node.major} of `{node.name}` shows sensitive columns of version {major} without its grants"
        warn(node.table.at, "sensitive-exposed", message, "Give this contract `roles` and `grant_roles: true` too.")


def _check_errors(node: BoundNode, context: Context) -> None:
    """Warns of the errors that macros/privacy/quiet_errors.sql cannot keep a value out of."""
    adapters, table = {dialect.name for dialect in context.dialects}, node.table
    for part in (table, *(each for each in table.columns if is_sensitive(each, context.settings))):
        for kind in (str(constraint.get("type")) for constraint in part.options.constraints):
            if quoting := adapters.intersection(_QUOTING.get(kind, ())):
                message = f"On {', '.join(sorted(quoting))}, this {kind} constraint's error can quote a sensitive value"
                hint = "Write it as a clause of the contract, or as a SQL rule that counts."
                context.diagnostics.warn(part.where("customProperties"), "sensitive-exposed", message, hint)
