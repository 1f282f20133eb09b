"""Plans what happens around a model's build: its hooks, and which tests run before it is published."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.binding.sql_files import other_types
from dbt_odcs.dbt.checks import constraints
from dbt_odcs.dbt.checks.suite import Suite
from dbt_odcs.dbt.privacy.grants import PROTECT_HOOK, has_protection
from dbt_odcs.dbt.syntax.escaping import call_of, jinja_string
from dbt_odcs.dbt.user_project.facts import is_dynamic
from dbt_odcs.model import NodeRef
from dbt_odcs.model.privacy import has_sensitive

_GATES = ("block", "quarantine")
_TESTS_STILL_RUN = "Its tests still run after the build."
_VIEWS = ("view", "materialized_view", "dynamic_table", "ephemeral")
_RUNS_HOOKS = re.compile(r"run_(pre_)?hooks|materialization_")
_RESERVED = re.compile(
    r"(?i)odcs_(clauses|invocation_id|held_at|(row_|published_)?hash|replayed|rejected_at|batch|full_refresh)"
)
# dbt gives only the last microbatch the model's post-hooks, and that is how the gate knows it.
_LAST_BATCH = "{# dbt_odcs: marks the last microbatch #}"


@dataclass(frozen=True, slots=True)
class Gate:
    """The gate of all the versions of a model."""

    config: Mapping[str, Sequence[str]]  # the hooks that the model gets
    tests: Mapping[BoundNode, frozenset[str]]  # for each version that may block, those that run before it is published
    staged: frozenset[BoundNode]  # of those versions, the ones that have rows to stage


NO_GATE = Gate({}, {}, frozenset())


def plan_gate(suites: Sequence[Suite], context: Context) -> Gate:
    checked = [suite for suite in suites if not suite.node.unchecked]
    modes = {suite: mode for suite in checked if (mode := _mode(suite.node, context))}
    hooked = [suite for suite, mode in modes.items() if _can_be_staged(suite.node, mode, context)]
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
            for test in (suite.tests if suite in hooked else ())
            if (test.macro in ("quality", "completeness") and available.issuperset(test.reads))
            or test.arguments.get("allow_extra_columns")
        )
        for suite in modes
    }
    for suite in checked:
        _check_scope(suite.node, suite in hooked, context)
    for suite in hooked:
        _check_side_tables(suite.node, modes[suite], context)
        _check_anomalies(suite.node, context)
    tables = ", ".join(f"{jinja_string(call)}: {call}" for call in sorted(map(call_of, available)))
    arguments = [f"default='{context.settings.on_violation}'", *([f"tables={{{tables}}}"] if tables else [])]
    nodes = [suite.node for suite in checked]
    before = [f"{{{{ dbt_odcs.gate({', '.join(arguments)}) }}}}"] * bool(hooked)
    if any(has_protection(node, context) or _has_secret_rows(node, context) for node in nodes):
        before.append(PROTECT_HOOK)
    if not before and any(_needs_preparing(node, context) for node in nodes):
        before.append("{{ dbt_odcs.prepare() }}")
    after = [_LAST_BATCH] * any(_may_have_batches(suite.node) for suite in hooked)
    return Gate({"pre_hook": before, "post_hook": after}, gated, frozenset(suite.node for suite in hooked))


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
    """Whether the model needs the hook `prepare`: to check an incremental table's types, to lift a tolerated
    constraint, or to choose between two types.
    """
    has_not_null = constraints.adapters_with("not_null", node, context)
    is_constrained = has_not_null and any(column.required for column in node.table.columns)
    has_choice = node.takes_dbt_contract and any(other_types(each, context.dialects) for each in node.table.columns)
    may_merge = node.materialization in ("incremental", None)
    return not node.source and bool(may_merge or is_constrained or has_choice)


def _has_secret_rows(node: BoundNode, context: Context) -> bool:
    """Whether its build has sensitive values to protect.

    An error could quote one. Also, a gate that the model no longer has may have left some in a side table.
    """
    is_plain = node.kind == "model" and node.materialization in ("table", "incremental", "view", None)
    return is_plain and has_sensitive(node.table, context.settings)


def _may_have_batches(node: BoundNode) -> bool:
    strategy = node.own_config.get("incremental_strategy")
    return node.materialization != "table" and (strategy == "microbatch" or is_dynamic(strategy))


def _can_be_staged(node: BoundNode, mode: str, context: Context) -> bool:
    """Whether the gate can stage the node.

    Other obstacles can be hidden in Jinja, so the macros report those during the build.
    """
    kinds = [node.materialization] if node.materialization else ["table", "incremental"]
    own = (each for each in context.facts.materializations if each.kind in kinds)
    if node.source:
        _warn(node, mode, "dbt does not build a source", _TESTS_STILL_RUN, context)
    elif node.kind != "model":
        _warn(node, mode, f"a {node.kind} is not staged", _TESTS_STILL_RUN, context)
    elif node.materialization not in ("table", "incremental", None):
        # A gate for the whole project is not meant for its views.
        if node.table.options.on_violation or node.materialization not in _VIEWS:
            hint = f"{_TESTS_STILL_RUN} Build it as a table."
            _warn(node, mode, f"a {node.materialization} holds no rows to stage", hint, context)
    elif node.file and node.file.is_python:
        _warn(node, mode, "a Python model has no SQL to stage", _TESTS_STILL_RUN, context)
    else:
        for each in own:
            if not _RUNS_HOOKS.search(each.body):
                message = f"`{node.ref}` cannot be gated: the project's materialization `{each.kind}` runs no hooks"
                hint = f"Have it call `run_hooks(pre_hooks)` first and `run_hooks(post_hooks)` last, in {each.path}."
                context.diagnostics.error(node.table.at, "cannot-gate", message, hint)
        return True
    return False


def _check_side_tables(node: BoundNode, mode: str, context: Context) -> None:
    for column in node.table.columns:
        if _RESERVED.fullmatch(column.physical_name):
            message = f"The gate's side tables need the column name `{column.physical_name}` for themselves"
            hint = "Rename the column, or give this object `on_violation: fail`."
            context.diagnostics.error(column.at, "cannot-gate", message, hint)
    if mode == "quarantine" and node.materialization == "incremental" and not _may_have_key(node):
        message = f"`{node.ref}` is incremental and has no key, so it holds no rows: a breach blocks its whole build"
        hint = "Give it a `primaryKey`. Without one, a row that is read twice cannot be told from two equal rows."
        hint += " Under a `filter`, that key must also be the model's `unique_key`." * bool(node.table.options.filter)
        context.diagnostics.warn(node.table.at, "cannot-gate", message, hint)


def _check_anomalies(node: BoundNode, context: Context) -> None:
    option, strategy = node.table.options.anomalies, node.own_config.get("incremental_strategy")
    if option and option.severity == "error" and _may_have_batches(node) and strategy == "microbatch":
        message = f"The gate cannot block an anomaly of `{node.ref}`: dbt publishes its microbatches one at a time"
        hint = "Give `anomalies` the severity `warn`, or use another incremental strategy."
        context.diagnostics.error(node.table.where("customProperties"), "cannot-gate", message, hint)


def _may_have_key(node: BoundNode) -> bool:
    """Whether the model may have a key.

    `_identity` in the macros finds the actual key, as the strategy depends on the warehouse.
    """
    table, config = node.table, node.own_config
    merges = config.get("unique_key") and config.get("incremental_strategy") not in ("append", "delete+insert")
    if table.options.filter:
        return bool(merges or (table.primary_key and _may_be_unique_key(table.primary_key, config.get("unique_key"))))
    has_unique = any(
        each.required and "unique" in {check.kind.keyword for check in each.checks} for each in table.columns
    )
    return bool((table.primary_key and not table.key_warns) or has_unique or merges)


def _may_be_unique_key(names: Sequence[str], unique_key: object) -> bool:
    words = re.compile(r"\w+").findall
    return is_dynamic(unique_key) or {*words(str(unique_key or "").lower())} == {*words(" ".join(names).lower())}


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
