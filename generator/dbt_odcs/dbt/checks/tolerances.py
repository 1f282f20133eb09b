"""Makes sure that each tolerance names a clause that it can excuse. The macros read them when dbt runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from dbt_odcs.clauses import Clause, clauses_of, kinds
from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.checks.bound_clauses import bind_clause
from dbt_odcs.diagnostics import Diagnostics, suggest
from dbt_odcs.model.kinds import Grain
from dbt_odcs.model.settings import Tolerance

_COUNT_ROWS = (kinds.RETENTION, kinds.ARRIVED)  # although they are about the whole table


def names_of(node: BoundNode) -> list[str]:
    """The names by which a tolerance may refer to the node."""
    return [node.name, f"{node.name}.v{node.major}"] if node.ref.version else [str(node.ref)]


def check_tolerances(context: Context, expected: Sequence[BoundNode], diagnostics: Diagnostics) -> None:
    named: dict[str, list[BoundNode]] = defaultdict(list)
    for node in (*context.nodes, *expected):
        for name in names_of(node):
            named[name].append(node)
    for tolerance in context.settings.all_tolerances():
        model = tolerance.model
        if model in named:
            _check_clause(tolerance, named[model], context, diagnostics)
        elif context.facts.has_node(model) or model.partition(".")[::2] in context.facts.described_tables:
            message = f"No contract describes `{model}`, so this tolerance reaches only its hand-written dbt_odcs tests"
            diagnostics.note(tolerance.at, "invalid-tolerance", message)
        else:
            message = f"The tolerance names `{model}`, and there is no such model or source table"
            diagnostics.error(tolerance.at, "invalid-tolerance", message, suggest(model, named))


def _check_clause(tolerance: Tolerance, nodes: list[BoundNode], context: Context, diagnostics: Diagnostics) -> None:
    clauses = [(node, each) for node in nodes for each in clauses_of(node.contract, node.table) if each.is_checkable]
    # The drift test finds columns that the contract lacks, where dbt's own contract has not refused them.
    finds_extra = any(not (node.takes_dbt_contract or node.table.allows_extra_columns) for node in nodes)
    ids = [clause.id for _, clause in clauses] + ["extra"] * finds_extra
    if tolerance.clause not in ids:
        message = f"The tolerance names `{tolerance.clause}`, and `{tolerance.model}` has no such clause to check"
        diagnostics.error(tolerance.at, "invalid-tolerance", message, suggest(tolerance.clause, ids))
    for node, clause in clauses:
        if clause.id == tolerance.clause and (obstacle := _obstacle(tolerance, clause, node, context)):
            message = f"`{clause.id}` of `{tolerance.model}` cannot have this tolerance: {obstacle[0]}"
            diagnostics.error(tolerance.at, "invalid-tolerance", message, obstacle[1])


def _obstacle(tolerance: Tolerance, clause: Clause, node: BoundNode, context: Context) -> tuple[str, str] | None:
    if clause.kind is kinds.CUSTOM:
        return "dbt judges its own tests", "Give the rule `severity: warn`, or leave its test out with `--exclude`."
    if clause.kind is kinds.COLUMN and node.takes_dbt_contract:
        return "dbt's model contract refuses the build", "Cast the column in the model's SQL, or change the contract."
    is_in_the_type = getattr(clause.origin, "implied_by", None) == "physicalType" and len(clause.columns[0]) == 1
    refusing = [dialect.name for dialect in context.dialects if dialect.keeps_length]
    if is_in_the_type and refusing and node.takes_dbt_contract and node.materialization != "view":
        return f"the column's type cannot hold such a value on {refusing[0]}", "Widen its `physicalType`."
    if tolerance.max_rows is not None and clause.grain is Grain.TABLE and clause.kind not in _COUNT_ROWS:
        bound = bind_clause(clause, node, replace(context, diagnostics=Diagnostics()))
        if not (bound and bound.is_row_rule):
            return "it counts no rows", "Leave `max_rows` out."
    return None
