"""Plans what happens around a model's build: its hooks, and which tests run before it is published."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.binding.sql_files import other_types
from dbt_odcs.dbt.checks import constraints
from dbt_odcs.dbt.checks.suite import Suite
from dbt_odcs.dbt.gate.materializations import line_to_add
from dbt_odcs.dbt.syntax.escaping import call_of, jinja_string
from dbt_odcs.dbt.user_project.facts import is_dynamic
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import NodeRef
from dbt_odcs.model.privacy import has_sensitive

_GATES = ("block", "quarantine")
_TESTS_STILL_RUN = "Its tests still run after the build."
# macros/publish/obstacles.sql and hooks.sql find the same when dbt runs, where no config is hidden in Jinja.
_STRATEGIES = (None, "default", "append", "merge", "delete+insert", "insert_overwrite", "replace_where", "microbatch")
_PARTIAL_MERGE = re.compile(r"merge_(?!returning|with_schema)|.*matched_|(source|target)_alias")
_CHANGES_TABLE = re.compile(
    r"(?i)\b(insert|update|delete|merge|truncate|drop)(\s+(into|overwrite|from|table|only))*\s+\{\{\s*this\s*\}\}(?!\w)"
)


@dataclass(frozen=True, slots=True)
class Gate:
    """Of all the versions of a model."""

    config: Mapping[str, Sequence[str]]  # the hooks that the model gets
    tests: Mapping[BoundNode, frozenset[str]]  # for each version that may block, those that run before it is published


def plan_gate(suites: Sequence[Suite], context: Context) -> Gate:
    checked = [suite for suite in suites if not suite.node.unchecked]
    modes = {suite: mode for suite in checked if (mode := _mode(suite.node, context))}
    hooked = [suite for suite, mode in modes.items() if _has_rows_to_audit(suite.node, mode, context)]
    protected = [suite for suite in hooked if _can_protect(suite.node, modes[suite], context)]
    # A ref in the hook becomes a parent of every version, so it must not lie downstream of any.
    available = {
        ref
        for suite in hooked
        for test in suite.tests
        for ref in test.reads
        if ref.source or (_is_upstream(ref, suite.node, context) and not _reads_model(ref, suite.node.name, context))
    }
    gated = {
        suite.node: frozenset(
            test.name
            for test in (suite.tests if suite in protected else ())
            if (test.macro in ("quality", "completeness") and available.issuperset(test.reads))
            or test.arguments.get("allow_extra_columns")
        )
        for suite in modes
    }
    for suite in checked:
        _check_scope(suite.node, suite in protected, context)
    tables = ", ".join(f"{jinja_string(call)}: {call}" for call in sorted(map(call_of, available)))
    arguments = [f"default='{context.settings.on_violation}'", *([f"tables={{{tables}}}"] if tables else [])]
    prepares = any(_needs_preparing(suite.node, context) for suite in checked)
    before = ["{{ dbt_odcs._begin_again() }}"] * bool(hooked) + ["{{ dbt_odcs._prepare() }}"] * prepares
    after = [f"{{{{ dbt_odcs.gate({', '.join(arguments)}) }}}}"] * bool(hooked)
    return Gate({"pre_hook": before, "post_hook": after}, gated)


def may_be_gated(node: BoundNode, context: Context) -> bool:
    return _mode(node, context) is not None


def _mode(node: BoundNode, context: Context) -> str | None:
    """The gate that the node has on any target."""
    own = node.table.options.on_violation
    # The gate of the version that an adapter view reads covers its rows.
    takes_setting = node.kind == "model" and node.table.options.served_from is None
    chosen = [own] if own or not takes_setting else context.settings.on_any_target("on_violation")
    return next((mode for mode in reversed(_GATES) if mode in chosen), None)


def _needs_preparing(node: BoundNode, context: Context) -> bool:
    """For an incremental table's old types, a constraint that a tolerance lifts, a type that is one of two, or an
    error that would quote a sensitive value."""
    has_not_null = constraints.adapters_with("not_null", node, context)
    is_constrained = has_not_null and any(column.required for column in node.table.columns)
    has_choice = node.takes_dbt_contract and any(other_types(each, context.dialects) for each in node.table.columns)
    is_secret = node.materialization == "table" and has_sensitive(node.table, context.settings)
    may_merge = node.materialization in ("incremental", None)
    return not node.source and bool(may_merge or is_constrained or has_choice or is_secret)


def _has_rows_to_audit(node: BoundNode, mode: str, context: Context) -> bool:
    if node.source:
        _warn(node, mode, "dbt does not build a source", _TESTS_STILL_RUN, context)
    elif node.kind != "model":
        _warn(node, mode, f"a {node.kind} is not staged", _TESTS_STILL_RUN, context)
    elif node.materialization not in ("table", "incremental", None):
        hint = f"{_TESTS_STILL_RUN} Build it as a table."
        _warn(node, mode, f"a {node.materialization} holds no rows to stage", hint, context)
    elif node.file and node.file.is_python:
        _warn(node, mode, "a Python model has no SQL to stage", _TESTS_STILL_RUN, context)
    else:
        return True
    return False


def _can_protect(node: BoundNode, mode: str, context: Context) -> bool:
    """Whether bad rows are stopped on some warehouse: in a stage, or else by a rollback."""
    in_batches = node.own_config.get("incremental_strategy") == "microbatch"
    exposed = []
    for dialect in context.dialects:
        if any(_is_committed_change(hook, dialect) for hook in _hooks(node, "pre", context)):
            reason = f"a pre-hook changes the table before the audit, and {dialect.name} does not undo that"
            _warn(node, mode, reason, "Bad rows are still refused. Let the strategy replace the old rows.", context)
        reason, remedy = next(_stage_obstacles(node, dialect, context), ("", ""))
        if reason and (in_batches or not dialect.transactional_ddl):
            exposed.append(dialect)
            _warn(node, mode, f"{reason}, and the build cannot be rolled back on {dialect.name}", remedy, context)
        elif reason:
            message = f"The rows of `{node.ref}` are not staged on {dialect.name}: {reason}"
            hint = f"The whole table is audited before the commit, and a breach blocks all of it. {remedy}"
            say = context.diagnostics.warn if mode == "quarantine" else context.diagnostics.note
            say(node.table.at, "cannot-gate", message, hint)
    return len(exposed) < len(context.dialects)


def _stage_obstacles(node: BoundNode, dialect: Dialect, context: Context) -> Iterator[tuple[str, str]]:
    config = node.own_config
    for kind in [node.materialization] if node.materialization else ["table", "incremental"]:
        if missing := line_to_add(kind, dialect, context.facts):
            yield f"the project overrides the materialization `{kind}`", missing
    if node.materialization != "table":
        strategy = config.get("incremental_strategy")
        if strategy not in _STRATEGIES and not is_dynamic(strategy):
            yield f"the strategy `{strategy}` is not one of dbt's own", "Use a built-in strategy."
        for key in config:
            if config[key] and _PARTIAL_MERGE.match(key) and strategy in (None, "merge"):
                yield f"with `{key}` the staged row is not the published row", "Select the final values in the model."


def _hooks(node: BoundNode, when: str, context: Context) -> list[Any]:
    assert node.file is not None
    configs = (
        context.facts.project_config(node.file, node.name, node.major),
        node.table.options.config,
        node.file.config,
    )
    given = [config.get(key) for config in configs for key in (f"{when}_hook", f"{when}-hook")]
    return [hook for each in given if each for hook in (each if isinstance(each, list | tuple) else [each])]


def _is_committed_change(hook: Any, dialect: Dialect) -> bool:
    sql, in_transaction = (hook.get("sql"), hook.get("transaction", True)) if isinstance(hook, dict) else (hook, True)
    commits = not (in_transaction and dialect.transactional_ddl) or re.search(r"(?i)\bcommit\b", str(sql))
    return bool(commits and _CHANGES_TABLE.search(str(sql)))


def _check_scope(node: BoundNode, is_protected: bool, context: Context) -> None:
    if node.table.options.scope == "batch" and not (is_protected and node.materialization in ("incremental", None)):
        message = f"`scope: batch` has no effect on `{node.ref}`, so the whole table is checked"
        hint = "It needs an incremental model, and `on_violation: block` or `quarantine`."
        context.diagnostics.warn(node.table.at, "cannot-gate", message, hint)


def _warn(node: BoundNode, mode: str, reason: str, hint: str, context: Context) -> None:
    message = f"`on_violation: {mode}` cannot protect `{node.ref}`: {reason}"
    context.diagnostics.warn(node.table.at, "cannot-gate", message, hint)


def _is_upstream(ref: NodeRef, node: BoundNode, context: Context) -> bool:
    wanted = [file.path for file in context.files_of(ref.name, ref.version)] or [ref.name]
    return context.lineage.reads(node.name, str(node.major), wanted[0])


def _reads_model(ref: NodeRef, model: str, context: Context) -> bool:
    return ref.name == model or context.lineage.reads(ref.name, ref.version, model)
