"""The macro file through which dbt's builds reach the gate. dbt takes an override of its own macros only from the
project that it builds, so the package cannot bring it."""

import posixpath
import re
from collections.abc import Mapping

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.syntax.escaping import MARK
from dbt_odcs.dbt.user_project.facts import MACRO_FILE, is_dynamic
from dbt_odcs.diagnostics import Location

_NEEDS_FILE = re.compile(r"dbt_odcs\.(gate|protect)\(")
_BY_POSITION = {"snowflake": ("insert_overwrite",), "databricks": ("replace_where", "microbatch")}
_HEADER = f"""-- {MARK}. Do not edit. Change the contracts and run generate-dbt.
-- These let dbt_odcs audit a gated model's rows before dbt publishes them. Other nodes run as they would without them.
"""
_OVERRIDES = {
    "run_hooks": """
{% macro run_hooks(hooks, inside_transaction=True) %}
  {% if not dbt_odcs.gate_hooks(hooks, inside_transaction) %}
    {% do dbt_odcs.dbt_run_hooks(hooks, inside_transaction) %}
  {% endif %}
{% endmacro %}
""",
    "statement": """
{% macro statement(name=None, fetch_result=False, auto_begin=True, language='sql') -%}
  {%- if execute -%}
    {%- set text = dbt_odcs.gate_sql(name, caller()) -%}
    {%- do dbt_odcs.dbt_statement(text, name, fetch_result, auto_begin, language) -%}
  {%- endif -%}
{%- endmacro %}
""",
}
# For a project that has its own macro of that name: what it must call, and the edit that does so.
_EDITS = {
    "run_hooks": (
        "dbt_odcs.gate_hooks",
        "Begin it with: {% if dbt_odcs.gate_hooks(hooks, inside_transaction) %}{{ return('') }}{% endif %}",
    ),
    "statement": ("dbt_odcs.gate_sql", "In it, replace `caller()` with `dbt_odcs.gate_sql(name, caller())`."),
}


def macro_file(files: Mapping[str, str], context: Context) -> dict[str, str]:
    """The file, if a model or a hook in the generated `files` needs it. It leaves out a macro that the project has."""
    facts, diagnostics = context.facts, context.diagnostics
    for own in facts.materializations:
        if "dbt_odcs.needs_stage" in own.body:
            message = f"The materialization `{own.kind}` calls `dbt_odcs.needs_stage`, which no longer exists"
            diagnostics.error(Location(own.path), "cannot-gate", message, "Delete that line. The gate needs none.")
    if not (any(map(_NEEDS_FILE.search, files.values())) or _may_insert_by_position(context)):
        return {}
    for name, (call, edit) in _EDITS.items():
        if name in facts.macros and call not in facts.macros[name]:
            message = f"The project's own macro `{name}` hides the gate, so no gated or protected model can be built"
            diagnostics.error(Location(facts.macro_path), "cannot-gate", message, edit)
    blocks = "".join(text for name, text in _OVERRIDES.items() if name not in facts.macros)
    return {posixpath.join(facts.macro_path, MACRO_FILE): _HEADER + blocks} if blocks else {}


def _may_insert_by_position(context: Context) -> bool:
    """Whether a model may use a strategy that inserts by position.

    The macros then reorder its columns, with or without a gate.
    """
    by_position = [name for dialect in context.dialects for name in _BY_POSITION.get(dialect.name, ())]
    strategies = (node.own_config.get("incremental_strategy") for node in context.nodes if not node.unchecked)
    return bool(by_position) and any(strategy in by_position or is_dynamic(strategy) for strategy in strategies)
