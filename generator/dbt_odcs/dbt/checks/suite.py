"""Groups a node's clauses into as few dbt tests as can check them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dbt_odcs.clauses import clauses_of, kinds, row_scope
from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.checks.bound_clauses import BoundClause, bind_clause, column_argument, without_empty_error_rates
from dbt_odcs.dbt.checks.ranges import range_clauses
from dbt_odcs.dbt.syntax.escaping import call_of, without_empty
from dbt_odcs.model import NodeRef
from dbt_odcs.model.names import digest, slug
from dbt_odcs.odcs.yaml_text import OneLine

_LONGEST_TEST_NAME = 50  # --store-failures makes a table of it, and Postgres allows 63 bytes
_AGES = (kinds.FRESHNESS, kinds.FREQUENCY)
# A failing test that refs a second node does not skip the first one's children, so such checks stay out of the scan.
_ALONE = (kinds.RELATIONSHIP, kinds.SQL, kinds.ARRIVED, *_AGES, kinds.TIME_OF_AVAILABILITY)
_RULES = "rules"  # the test of the row rules, which hold SQL that a person wrote
_CHANGES = "changes"  # the test that reports what the gate found of the promises about change


@dataclass(frozen=True, slots=True, eq=False)
class Test:
    macro: str
    name: str
    arguments: Mapping[str, Any]
    clauses: tuple[BoundClause, ...]
    column: str | None = None  # the one that it stands on

    @property
    def reads(self) -> list[NodeRef]:
        return [ref for bound in self.clauses for ref in bound.reads]


@dataclass(frozen=True, slots=True, eq=False)
class Suite:
    node: BoundNode
    context: Context
    clauses: tuple[BoundClause, ...]
    tests: tuple[Test, ...]


def build_suite(node: BoundNode, context: Context, taken: set[str]) -> Suite:
    """`taken` has the names of the project's tests so far, and gets the new ones."""
    promised = clauses_of(node.contract, node.table)
    if node.contract.options.expects:  # the producer may widen a type, so its size is no promise
        promised = tuple(each for each in promised if getattr(each.origin, "implied_by", None) != "physicalType")
    else:
        promised += tuple(range_clauses(node.table, context.dialects))
    bound = (bind_clause(clause, node, context) for clause in promised)
    clauses = without_empty_error_rates(tuple(filter(None, bound)))
    groups: dict[object, list[BoundClause]] = {}
    by_clause = node.table.options.tests == "by_clause"
    for each in clauses:
        if each.macro:
            groups.setdefault(_group(each, by_clause), []).append(each)
    tests: list[Test] = []
    for key, members in groups.items():
        macro = str(members[0].macro)
        is_plain = key == macro or (
            members[0].clause.kind in _AGES
            and not by_clause
            and all(test.clauses[0].clause.kind not in _AGES for test in tests)
        )
        purpose = macro.removeprefix("contract_") if is_plain else key if isinstance(key, str) else members[0].clause.id
        name = _name(node, purpose, taken)
        columns = {path[0] for path in members[0].clause.columns} if by_clause and not is_plain else set()
        column = columns.pop() if len(columns) == 1 else None
        tests.append(Test(macro, name, _arguments(macro, members, node), tuple(members), column))
    return Suite(node, context, clauses, tuple(tests))


def _group(bound: BoundClause, by_clause: bool) -> object:
    """Clauses of one group share a test."""
    if by_clause and bound.macro != "contract_drift":
        return bound
    if bound.is_row_rule:
        return _RULES
    if bound.clause.kind in kinds.ANOMALIES:
        return "anomalies"
    if bound.clause.kind.compares:
        return _CHANGES
    return bound if bound.clause.kind in _ALONE else bound.macro


def _arguments(macro: str, members: Sequence[BoundClause], node: BoundNode) -> Mapping[str, Any]:
    if macro == "contract_drift":
        end_date = node.contract.end_date_of(node.table)
        return without_empty(
            {
                "enforced": node.takes_dbt_contract or None,
                "allow_extra_columns": node.table.allows_extra_columns or None,
                "end_date": end_date and end_date.isoformat(),
            }
        )
    kind = members[0].clause.kind
    if macro == "freshness" or kind is kinds.ARRIVED:
        return members[0].arguments
    if kind is kinds.SQL and not members[0].is_row_rule:
        return {"checks": [members[0].arguments]}
    entries = {"checks" if macro == "quality" else "columns": [OneLine(each.arguments) for each in members]}
    scope = members[0].clause.scope if kind.compares or kind in kinds.ANOMALIES else row_scope(node.table)
    if scope is None:
        return entries
    column = scope.column
    window = column and {
        "column": column_argument(column.path),
        "last": scope.last,
        "timezone": column.default_timezone,
    }
    return without_empty({"window": window and OneLine(without_empty(window)), "filter": scope.filter, **entries})


def _name(node: BoundNode, purpose: str, taken: set[str]) -> str:
    name = slug(f"{node.source}_{node.name}_{purpose}" if node.source else f"{node.versioned_name}_{purpose}")
    if len(name.encode()) > _LONGEST_TEST_NAME or name in taken:
        start = name.encode()[: _LONGEST_TEST_NAME - 7].decode(errors="ignore")
        name = f"{start}_{digest(f'{call_of(node.ref)} {purpose}')}"
    taken.add(name)
    return name
