"""Plans the publishing gate: the hook, and which tests it can run before a table is published."""

from collections.abc import Sequence
from dataclasses import replace

from dbt_odcs.dbt.context import Context
from dbt_odcs.dbt.nodes import Node
from dbt_odcs.dbt.suite import Suite
from dbt_odcs.dbt.text import call_of, jinja_string
from dbt_odcs.model import NodeRef
from dbt_odcs.model.clauses import ClauseStatus


def plan_gate(suites: Sequence[Suite], context: Context) -> str | None:
    """The post-hook for a model with these versions, if any needs one. Marks each clause as gated or not."""
    blocking = [suite for suite in suites if _may_block(suite.node, context) and not suite.node.unchecked]
    protected = [suite for suite in blocking if _can_protect(suite.node, context)]
    versions = [suite.node for suite in suites]
    # A ref in the hook becomes a parent of every version, so it must not lie downstream of any.
    available = {
        call_of(ref): ref
        for suite in protected
        for test in suite.tests
        for ref in test.reads
        if ref.source or (_is_upstream(ref, suite.node, context) and not _reads_any(ref, versions, context))
    }
    for suite in blocking:
        gated = {
            test.name
            for test in (suite.tests if suite in protected else ())
            if test.macro in ("quality", "completeness") and all(call_of(ref) in available for ref in test.reads)
        }
        suite.clauses = [
            replace(clause, gated=clause.test in gated or clause.id.endswith(".column"))
            if clause.status is ClauseStatus.ENFORCED
            else clause
            for clause in suite.clauses
        ]
    if not protected:
        return None
    tables = ", ".join(f"{jinja_string(call)}: {call}" for call in sorted(available))
    arguments = [f"default='{context.settings.on_violation}'", *([f"tables={{{tables}}}"] if tables else [])]
    return f"{{{{ dbt_odcs.gate({', '.join(arguments)}) }}}}"


def _may_block(node: Node, context: Context) -> bool:
    settings = context.settings
    anywhere = [settings.on_violation, *(target.get("on_violation") for target in settings.targets.values())]
    own = node.table.options.on_violation
    return bool(own == "block" or (own is None and "block" in anywhere and not node.source))


def _can_protect(node: Node, context: Context) -> bool:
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


def _ancestors(name: str, version: str | None, context: Context) -> set[str]:
    """The paths of the SQL files upstream of a ref, and the names of the nodes that they read."""
    seen: set[str] = set()
    waiting = context.files_of(name, version)
    while waiting:
        for parent, parent_version in waiting.pop().refs:
            files = [file for file in context.files_of(parent, parent_version) if file.path not in seen]
            seen |= {parent, *(file.path for file in files)}
            waiting += files
    return seen


def _is_upstream(ref: NodeRef, node: Node, context: Context) -> bool:
    wanted = [file.path for file in context.files_of(ref.name, ref.version)] or [ref.name]
    return wanted[0] in _ancestors(node.name, str(node.major), context)


def _reads_any(ref: NodeRef, versions: Sequence[Node], context: Context) -> bool:
    return ref.name == versions[0].name or versions[0].name in _ancestors(ref.name, ref.version, context)
