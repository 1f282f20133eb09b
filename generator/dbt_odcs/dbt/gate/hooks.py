"""A model's hooks: the contract's own, the gate's, and those that work around dbt's limits on Postgres."""

from collections.abc import Sequence
from typing import Any

from dbt_odcs.dbt.binding.sql_files import is_quoted
from dbt_odcs.dbt.checks.suite import Suite
from dbt_odcs.dbt.gate.plan import Gate
from dbt_odcs.dbt.syntax.escaping import without_empty

MOVE_VIEWS = {"sql": "{{ dbt_odcs.move_served_views() }}", "transaction": False}
_CARRY_VIEWS = ("{{ dbt_odcs.keep_served_views() }}", MOVE_VIEWS)


def model_hooks(suites: Sequence[Suite], configs: Sequence[dict[str, Any]], gate: Gate) -> dict[str, Any]:
    """Takes the hooks out of each version's config, where dbt would render them too early to call a macro."""
    on_postgres = any(dialect.name == "postgres" for dialect in suites[0].context.dialects)
    hoisted = {}
    for key in ("pre_hook", "post_hook"):
        lists = [
            [*as_list(config.pop(key, None)), *as_list(config.pop(key.replace("_", "-"), None))] for config in configs
        ]
        if on_postgres and key == "post_hook":
            lists = [hooks + _comment_hook(suite) for suite, hooks in zip(suites, lists, strict=True)]
        if all(hooks == lists[0] for hooks in lists):
            hoisted[key] = lists[0]
        else:
            hoisted[key] = [
                _only_for(suite.node.major, hook) for suite, hooks in zip(suites, lists, strict=True) for hook in hooks
            ]
        hoisted[key] = [*hoisted[key], *gate.config.get(key, ())]
    chosen = (suite.node.table.options for suite in suites)
    if on_postgres and any(each.served_from is not None or each.masked_view for each in chosen):
        hoisted["post_hook"] += _CARRY_VIEWS
    return without_empty({key: in_one_form(hooks) for key, hooks in hoisted.items()})


def in_one_form(hooks: Sequence[Any]) -> list[Any]:
    """dbt v2 refuses a list in which some hooks are text and others are mappings."""
    is_mixed = any(isinstance(hook, dict) for hook in hooks)
    return [{"sql": hook} if is_mixed and isinstance(hook, str) else hook for hook in hooks]


def _comment_hook(suite: Suite) -> list[str]:
    """dbt-postgres looks for a column by its name as written, so `persist_docs` passes over an unquoted `orderId`."""
    node, dialects = suite.node, suite.context.dialects
    names = [each.physical_name for each in node.table.columns if not is_quoted(node, each, dialects)]
    folded = ", ".join(f"'{name.lower()}': model.columns['{name}']" for name in names if name != name.lower())
    condition = "execute and target.type == 'postgres' and config.persist_column_docs()"
    hook = f"{{{{ alter_column_comment(this, {{{folded}}}) if {condition} else '' }}}}"
    return [hook] if folded and "persist_docs" in node.own_config else []


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [value] if value else []


def _only_for(major: int, hook: Any) -> Any:
    if isinstance(hook, dict):
        return {**hook, "sql": _only_for(major, hook.get("sql", ""))}
    return f"{{% if not execute or model.version | string == '{major}' %}}{hook}{{% endif %}}"
