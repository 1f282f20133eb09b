"""Plans the publishing gate: the hook, and which tests it can run before a table is published."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dbt_odcs.dbt.context import Context
from dbt_odcs.dbt.nodes import BoundNode
from dbt_odcs.dbt.suite import Suite
from dbt_odcs.dbt.text import call_of, jinja_string
from dbt_odcs.model import NodeRef


@dataclass(frozen=True, slots=True)
class Gate:
    """Of all the versions of a model."""

    config: Mapping[str, Sequence[str]]  # the hooks that the model gets
    tests: Mapping[BoundNode, frozenset[str]]  # for each version that may block, those that run before it is published


def plan_gate(suites: Sequence[Suite], context: Context) -> Gate:
    blocking = [suite for suite in suites if _may_block(suite.node, context) and not suite.node.unchecked]
    protected = [suite for suite in blocking if _can_protect(suite.node, context)]
    # A ref in the hook becomes a parent of every version, so it must not lie downstream of any.
    available = {
        ref
        for suite in protected
        for test in suite.tests
        for ref in test.reads
        if ref.source or (_is_upstream(ref, suite.node, context) and not _reads_model(ref, suite.node.name, context))
    }
    gated = {
        suite.node: frozenset(
            test.name
            for test in (suite.tests if suite in protected else ())
            if test.macro in ("quality", "completeness") and available.issuperset(test.reads)
        )
        for suite in blocking
    }
    tables = ", ".join(f"{jinja_string(call)}: {call}" for call in sorted(map(call_of, available)))
    arguments = [f"default='{context.settings.on_violation}'", *([f"tables={{{tables}}}"] if tables else [])]
    hooks = {
        "pre_hook": ["{{ dbt_odcs._begin_again() }}"],
        "post_hook": [f"{{{{ dbt_odcs.gate({', '.join(arguments)}) }}}}"],
    }
    return Gate(hooks if protected else {}, gated)


def _may_block(node: BoundNode, context: Context) -> bool:
    own, anywhere = node.table.options.on_violation, context.settings.on_any_target("on_violation")
    return own == "block" or (own is None and "block" in anywhere and not node.source)


def _can_protect(node: BoundNode, context: Context) -> bool:
    lacking = [dialect.name for dialect in context.dialects if not dialect.transactional_ddl]
    reason, hint = None, "Its tests still run after the build."
    if node.source:
        reason = "dbt does not build a source"
    elif node.materialization not in ("table", "incremental", None):
        reason, hint = f"a {node.materialization} holds no rows to roll back", f"{hint} Build it as a table."
    elif node.file and node.file.is_python:
        reason = "a Python model is not built inside dbt's transaction"
    elif node.own_config.get("incremental_strategy") == "microbatch":
        reason = "dbt commits each microbatch on its own"
    problem = reason or (lacking and f"a build cannot be rolled back on {' or '.join(lacking)}")
    if problem:
        message = f"`on_violation: block` cannot protect `{node.ref}`: {problem}"
        context.diagnostics.warn(node.table.at, "cannot-gate", message, hint)
    return reason is None and len(lacking) < len(context.dialects)


def _is_upstream(ref: NodeRef, node: BoundNode, context: Context) -> bool:
    wanted = [file.path for file in context.files_of(ref.name, ref.version)] or [ref.name]
    return context.lineage.reads(node.name, str(node.major), wanted[0])


def _reads_model(ref: NodeRef, model: str, context: Context) -> bool:
    return ref.name == model or context.lineage.reads(ref.name, ref.version, model)
