"""A column's mask in each warehouse's own terms, from the setting `masking` or from its `config`."""

from collections.abc import Iterator
from typing import Any

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.syntax.escaping import prose
from dbt_odcs.model import Column, Settings, path_text
from dbt_odcs.model.checks import ITEMS
from dbt_odcs.model.privacy import TABLE_MASKS, masks_for
from dbt_odcs.model.settings import MASK_KEYS
from dbt_odcs.odcs.yaml_text import OneLine

_LACKING = {"view": TABLE_MASKS, "materialized_view": ("policy_tags",)}
_WORDS = {
    "policy_tags": "policy tag",
    "masking_policy": "masking policy",
    "column_mask": "column mask",
    "databricks_tags": "column tags",
}


def masks_of(node: BoundNode, column: Column, context: Context) -> dict[str, Any]:
    """Returns the column's masks that one of the project's warehouses can apply to this node, by dbt's key."""
    adapters = {dialect.name for dialect in context.dialects}
    wanted = _wanted(column, context.settings)
    return {key: value for key, value in wanted.items() if MASK_KEYS[key] in adapters and not _obstacle(node, key)}


def field_tags(node: BoundNode, column: Column, context: Context) -> dict[str, Any]:
    """The policy tags that fields have in their own `config`, by BigQuery's dotted names in lower case."""
    if _obstacle(node, "policy_tags") or all(dialect.name != "bigquery" for dialect in context.dialects):
        return {}
    parts = (part for child in column.children for part in child.walk())
    tags = {path_text(part.path).replace(ITEMS, "").lower(): part.options.config.get("policy_tags") for part in parts}
    return {name: value for name, value in tags.items() if value}


def lost_field_masks(node: BoundNode, column: Column, context: Context) -> Iterator[tuple[Column, str, str]]:
    """Each field whose own mask cannot be applied, with the key and the reason."""
    adapters = {dialect.name for dialect in context.dialects}
    for part in (part for child in column.children for part in child.walk()):
        for key in (key for key in part.options.config if MASK_KEYS.get(key) in adapters):
            if reason := _obstacle(node, key) if key == "policy_tags" else "only a whole column can have one":
                yield part, key, reason


def described_masks(node: BoundNode, column: Column, context: Context) -> Iterator[tuple[str, str, str | None]]:
    """Yields each requested mask: its adapter, a description, and why it cannot be applied, if so."""
    for key, value in _wanted(column, context.settings).items():
        if any(dialect.name == MASK_KEYS[key] for dialect in context.dialects):
            yield MASK_KEYS[key], f"{_WORDS[key]} {_shown(value)}", _obstacle(node, key)


def hook_keys(masks: dict[str, Any], node: BoundNode) -> dict[str, Any]:
    """The mask keys that only the package reads. dbt-databricks refuses a `column_mask` on a materialized view."""
    keys = ("masking_policy", "column_mask") if node.materialization == "materialized_view" else ("masking_policy",)
    return {key: masks[key] for key in keys if key in masks}


def column_keys(masks: dict[str, Any], node: BoundNode) -> dict[str, Any]:
    """Returns the mask keys that dbt reads beside a column's `config`, and ignores inside it."""
    return {key: value for key, value in masks.items() if key not in hook_keys(masks, node)}


def policy_constraint(masks: dict[str, Any], node: BoundNode, context: Context) -> list[OneLine]:
    """dbt-snowflake has no key for a masking policy, but writes a custom constraint into the column's definition."""
    if "masking_policy" not in masks or not node.takes_dbt_contract or node.materialization != "table":
        return []  # the post-hook sets it; an incremental model's rows would pass through a masked temporary table
    expression = f"with masking policy {masks['masking_policy']}"
    if len(context.dialects) > 1:
        if any(not dialect.ignores_empty_constraints for dialect in context.dialects):
            return []
        expression = f"{{% if target.type == 'snowflake' %}}{expression}{{% endif %}}"
    return [OneLine(type="custom", expression=expression, warn_unenforced=False, warn_unsupported=False)]


def _wanted(column: Column, settings: Settings) -> dict[str, Any]:
    """A column's own `config` reaches dbt as written."""
    masks = masks_for(column, settings)
    return {key: value if key in column.options.config else _filled(value, column) for key, value in masks.items()}


def _filled(value: Any, column: Column) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, column) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, column) for item in value]
    return prose(value.replace("{type}", column.type.kind.value), required=True)


def _obstacle(node: BoundNode, key: str) -> str | None:
    if node.source:
        return "dbt does not build a source"
    if node.materialization == "ephemeral" or key in _LACKING.get(node.materialization or "", ()):
        return f"a model that is built as `{node.materialization}` cannot have one"
    return None


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return str(value.get("function") or ", ".join(f"{key}={item}" for key, item in value.items()))
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
