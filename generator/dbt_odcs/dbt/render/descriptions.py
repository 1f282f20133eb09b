"""The parts of the YAML that models and source tables share: columns, descriptions, tags and meta."""

from collections.abc import Mapping
from typing import Any

from dbt_odcs.dbt.binding.adapter_views import in_later_versions, served_secret
from dbt_odcs.dbt.binding.sql_files import data_type, is_quoted, other_types
from dbt_odcs.dbt.checks.constraints import constraint
from dbt_odcs.dbt.checks.suite import Suite
from dbt_odcs.dbt.privacy.grants import granting, grants_config
from dbt_odcs.dbt.privacy.masks import column_keys, field_tags, hook_keys, masks_of, policy_constraint
from dbt_odcs.dbt.render.data_tests import FORMAT
from dbt_odcs.dbt.syntax.escaping import argument, by_adapter, prose, without_empty
from dbt_odcs.model import Column, Element
from dbt_odcs.model.privacy import config_without_masks, is_sensitive


def description(element: Element, deprecated: bool, fallback: str = "") -> str:
    text = element.options.description or prose(element.description or fallback)
    return f"Deprecated. {text}".strip() if deprecated else text


def merge_config(generated: Mapping[str, Any], written: Mapping[str, Any]) -> dict[str, Any]:
    """The `config` option wins, but adds to tags, meta and the contract's keys."""
    config = {**generated, **written}
    for key in ("meta", "contract"):
        if isinstance(written.get(key), dict):
            config[key] = {**generated.get(key, {}), **written[key]}
    if written.get("tags"):
        own = written["tags"] if isinstance(written["tags"], list) else [written["tags"]]
        config["tags"] = list(dict.fromkeys([*generated.get("tags", []), *own]))
    return {**without_empty(config), **{key: config[key] for key in written}}


def tags_and_meta(suite: Suite) -> dict[str, Any]:
    node = suite.node
    contract, table = node.contract, node.table
    facts = {
        "format": FORMAT,
        "id": prose(contract.id),
        "version": str(contract.version),
        "status": contract.status.value,
        "table": node.table_name,
        "on_violation": table.options.on_violation,
        "scope": table.options.scope,
        "max_quarantined_percent": argument(table.options.max_quarantined_percent),
        "holding_schema": table.options.holding_schema,
        "tests": table.options.tests,
        "grant_roles": bool(granting(node, suite.context)) or None,
    }
    meta = {
        "owner": contract.owner and prose(contract.owner.name),
        "support": [{key: prose(value) for key, value in channel.items()} for channel in contract.support],
        "deprecated": table.deprecated or None,
        "odcs": without_empty(facts),
    }
    return {"tags": [prose(tag) for tag in dict.fromkeys((*contract.tags, *table.tags))], "meta": without_empty(meta)}


def protecting_config(suite: Suite) -> dict[str, Any]:
    """Returns the grants, and the config that makes dbt-bigquery set policy tags. dbt-bigquery also clears any tag that
    it was not given, so a table that is not rebuilt gets its tags only from the post-hook.
    """
    node, context = suite.node, suite.context
    config = grants_config(node, context)
    docs = node.own_config.get("persist_docs") or {}
    is_tagged = any("policy_tags" in masks_of(node, column, context) for column in node.table.columns)
    if is_tagged and node.materialization == "table" and isinstance(docs, dict) and not docs.get("columns"):
        is_wanted = "{{ (target.type == 'bigquery') | as_bool }}" if len(context.dialects) > 1 else True
        config["persist_docs"] = {**docs, "columns": is_wanted}
    return config


def columns(suite: Suite, tests: Mapping[str | None, list[Any]]) -> list[dict[str, Any]]:
    return [_column(suite, column, tests.get(column.physical_name)) for column in suite.node.table.columns]


def _column(suite: Suite, column: Column, tests: list[Any] | None) -> dict[str, Any]:
    node, dialects = suite.node, suite.context.dialects
    quoted = is_quoted(node, column, dialects)
    masks = masks_of(node, column, suite.context)
    versions, settings = suite.context.versions_of(node), suite.context.settings
    meta = {
        "classification": column.classification and prose(column.classification),
        "critical_data_element": column.critical or None,
        "deprecated": column.deprecated or None,
        "odcs": without_empty(
            {
                "masked": bool(is_sensitive(column, settings) or served_secret(column, node, versions, settings))
                or None,
                **hook_keys(masks, node),
                "field_tags": field_tags(node, column, suite.context),
                "type_guessed": column.guessed or None,
                "or_type": other_types(column, dialects),
                "in_version": argument(in_later_versions(column, node, versions)),
            }
        ),
    }
    config = {"tags": [prose(tag) for tag in column.tags], "meta": without_empty(meta)}
    not_null = constraint("not_null", node, suite.context) if node.table.refuses_null(column) else []
    policy = policy_constraint(masks, node, suite.context)
    return without_empty(
        {
            # dbt adds the quotes, but does not double those inside the name.
            "name": by_adapter({each.name: each.identifier(column.physical_name, True)[1:-1] for each in dialects}),
            "quote": quoted or None,
            "data_type": data_type(column, dialects),
            "description": description(column, column.deprecated),
            "constraints": [*not_null, *column.options.constraints, *policy],
            **column_keys(masks, node),
            "config": merge_config(config, config_without_masks(column)),
            "data_tests": tests,
        }
    )
