"""Finds the clauses that one of dbt's four built-in tests expresses exactly."""

from collections.abc import Iterator
from typing import Any

from dbt_odcs.clauses import Clause, kinds
from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.syntax.escaping import call_of
from dbt_odcs.exports.sql_rows import is_plain_text
from dbt_odcs.model import Kind, Relationship


def built_in_tests(clause: Clause, node: BoundNode, context: Context, nests_arguments: bool) -> list[Any]:
    """The tests for the clause's one column; none where they do not fit. Older dbt nests no arguments."""
    tests = []
    for name, arguments in _tests(clause, node, context):
        body = {"arguments": arguments} if arguments and nests_arguments else dict(arguments)
        body |= {"config": {"severity": "warn"}} if clause.warns else {}
        tests.append({name: body} if body else name)
    return tests


def _tests(clause: Clause, node: BoundNode, context: Context) -> Iterator[tuple[str, dict[str, Any]]]:
    column = node.table.column(clause.columns[0]) if len(clause.columns) == 1 else None
    if clause.scope or column is None or column.path[1:] or column.children or column.type.kind is Kind.JSON:
        return
    if clause.kind in (kinds.REQUIRED, kinds.PRIMARY_KEY):
        yield "not_null", {}
    if clause.kind in (kinds.UNIQUE, kinds.PRIMARY_KEY):
        yield "unique", {}
    if clause.kind is kinds.ENUM and (values := list(clause.limits["value"])):
        # dbt renders each value, and pastes it between quotes.
        if is_plain_text(column) and not any(set(value) & set("'\\{(\n\r") for value in values):
            yield "accepted_values", {"values": values}
        elif column.type.kind is Kind.INTEGER and all(value.removeprefix("-").isdecimal() for value in values):
            yield "accepted_values", {"values": list(map(int, values)), "quote": False}
    if isinstance(clause.origin, Relationship) and column.type.kind not in (Kind.DATE, Kind.TIMESTAMP):
        target = context.target_of(clause.origin, node.contract)
        if isinstance(target, tuple) and len(key := target[1][0]) == 1:
            field = context.dialects[0].identifier(key[0])
            yield "relationships", {"to": str(call_of(target[0])), "field": field}
