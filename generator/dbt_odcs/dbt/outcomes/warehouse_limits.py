"""Refuses the model configs under which a warehouse's adapter would undo what a contract promises."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.privacy.masks import field_tags, masks_of
from dbt_odcs.dbt.user_project.facts import config_levels, is_dynamic
from dbt_odcs.model.privacy import has_sensitive

Refusal = tuple[str, str]  # the reason, and the next step
_NO_GATE = "set the contract's option `on_violation: fail`"
_DECLARED = re.compile(r"(?i)\bdeclare\s+(\w+(?:\s*,\s*\w+)*)|\bcreate\s+temp(?:orary)?\s+function\s+(\w+)")


def check_warehouse_limits(context: Context) -> None:
    for node in context.nodes:
        if node.file and not node.unchecked and not node.retired:
            for dialect in context.dialects:
                for reason, hint in _refusals(node, dialect.name, context):
                    message = f"`{node.ref}` cannot be built on {dialect.name}: {reason}"
                    context.diagnostics.error(node.table.at, "unsupported-config", message, hint)


def _refusals(node: BoundNode, adapter: str, context: Context) -> Iterator[Refusal]:
    if adapter not in ("bigquery", "databricks", "snowflake"):
        return
    config, gates = _config(node, context), _gates(node, context)
    if adapter == "snowflake":
        yield from _on_snowflake(node, config, bool(gates), context)
        return
    if adapter == "bigquery":
        yield from _on_bigquery(node, config, bool(gates))
        _warn_of_untagged_moment(node, config, context)
    has_grants = node.table.options.grant_roles or (
        config.get("grants") and has_sensitive(node.table, context.settings)
    )
    if has_grants and ("quarantine", "{schema}") in gates:
        yield (
            "everyone who can read its schema could read its held rows, whatever its grants say",
            "Set `holding_schema` to a schema that only those who fix the rows can read, or use `on_violation: block`.",
        )


def _on_bigquery(node: BoundNode, config: Mapping[str, Any], is_gated: bool) -> Iterator[Refusal]:
    partition = config.get("partition_by")
    is_by_ingestion = isinstance(partition, Mapping) and partition.get("time_ingestion_partitioning") is True
    if is_by_ingestion and (node.takes_dbt_contract or is_gated):
        yield (
            "with `time_ingestion_partitioning`, the table lacks a column that the SQL selects, so dbt cannot enforce "
            "its contract",
            "Remove `time_ingestion_partitioning`, so that the table is partitioned by the column itself.",
        )
    if is_gated and node.file:
        found = _DECLARED.findall(f"{config.get('sql_header')}\n{node.file.text}")
        names = {name.lower() for groups in found for name in re.findall(r"\w+", " ".join(groups))}
        for key in ("incremental_predicates", "predicates", "partitions"):
            if used := sorted(names.intersection(re.findall(r"(?<![\w.])\w+", str(config.get(key, "")).lower()))):
                yield (
                    f"`{key}` uses `{used[0]}` of the `sql_header`, which the audit of the rows cannot see",
                    f"Write the expression itself in `{key}`, or {_NO_GATE}.",
                )


def _warn_of_untagged_moment(node: BoundNode, config: Mapping[str, Any], context: Context) -> None:
    """BigQuery's `create table` takes no policy tag. dbt grants only after the tags are set."""
    columns = node.table.columns
    is_tagged = any(
        "policy_tags" in masks_of(node, each, context) or field_tags(node, each, context) for each in columns
    )
    if is_tagged and node.materialization == "table" and not (node.table.options.grant_roles or config.get("grants")):
        message = f"Each build of `{node.ref}` replaces its table, which then has no policy tags for a moment"
        hint = "Make it incremental, or give its readers access through `grant_roles` or `grants` and not the dataset."
        context.diagnostics.warn(node.table.at, "sensitive-exposed", message, hint)


def _on_snowflake(node: BoundNode, config: Mapping[str, Any], is_gated: bool, context: Context) -> Iterator[Refusal]:
    written = config.get("overwrite_columns")
    if config.get("incremental_strategy") == "insert_overwrite" and written and isinstance(written, list | tuple):
        listed = {str(name).strip('"').lower() for name in written}
        lacking = [each.physical_name for each in node.table.columns if each.physical_name.lower() not in listed]
        if is_gated and lacking and not any(map(is_dynamic, written)):
            yield (
                f"`overwrite_columns` leaves out `{lacking[0]}`, which would become null after the audit",
                "List every column there, or remove `overwrite_columns`.",
            )
    catalog = str(config.get("catalog_name") or config.get("catalog"))
    if is_gated and catalog in context.facts.linked_catalogs:
        yield (
            f"the catalog `{catalog}` is a catalog-linked database, in which its rows cannot be staged",
            f"Build it in another database, or {_NO_GATE}.",
        )


def _config(node: BoundNode, context: Context) -> dict[str, Any]:
    """All that dbt_project.yml, the contract and the SQL file set."""
    assert node.file is not None
    levels = config_levels(context.facts.models_config, (context.facts.name, *node.file.folders, node.name))
    return {key: value for level in levels for key, value in level.items()} | dict(node.own_config)


def _gates(node: BoundNode, context: Context) -> set[tuple[str, str]]:
    """The gate and the holding schema that the model has on each target where it has a gate."""
    if node.materialization not in ("table", "incremental", None):
        return set()
    options, settings = node.table.options, context.settings
    on_targets = (
        (
            options.on_violation or target.get("on_violation", settings.on_violation),
            options.holding_schema or target.get("holding_schema", settings.holding_schema) or "{schema}",
        )
        for target in (dict[str, Any](), *settings.targets.values())
    )
    return {(gate, schema) for gate, schema in on_targets if gate != "fail"}
