"""Which database constraints a model gets. Each also has a test, as a constraint may be missing or ignored."""

from typing import Any

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.syntax.escaping import by_adapter
from dbt_odcs.odcs.yaml_text import OneLine


def adapters_with(kind: str, node: BoundNode, context: Context) -> list[str]:
    settings = context.settings
    if not node.takes_dbt_contract or node.materialization in ("view", "materialized_view"):
        return []
    if node.table.options.filter:  # a constraint would refuse the rows of which nothing is promised
        return []
    if any(kind not in each.constraints and not each.ignores_empty_constraints for each in context.dialects):
        return []
    return [dialect.name for dialect in context.dialects if kind in dialect.constraints_under(settings)]


def describe(kind: str, node: BoundNode, context: Context) -> str:
    adapters = adapters_with(kind, node, context)
    where = f" on {', '.join(adapters)}" if len(adapters) < len(context.dialects) else ""
    return f"{kind} constraint{where}" if adapters else ""


def constraint(kind: str, node: BoundNode, context: Context, **keys: Any) -> list[OneLine]:
    """Returns a constraint with no name, because on Postgres a named key fails every build after the first."""
    adapters = adapters_with(kind, node, context)
    if not adapters:
        return []
    # dbt writes nothing for a custom constraint with no expression.
    type_ = by_adapter({dialect.name: kind if dialect.name in adapters else "custom" for dialect in context.dialects})
    return [OneLine(type=type_, **keys, warn_unenforced=False, warn_unsupported=False)]
