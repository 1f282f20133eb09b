"""Binds a clause to its dbt node: the check that the macros get for it, or why they get none."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dbt_odcs.clauses import Clause, default_id, kinds, row_scope
from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.checks import constraints
from dbt_odcs.dbt.checks.custom_tests import custom_tests, why_not_for_dbt
from dbt_odcs.dbt.checks.support import (
    is_vouched_for,
    may_be_json,
    pattern_spellings,
    why_unsupported,
    without_nested_data,
)
from dbt_odcs.dbt.syntax.escaping import call_of, without_empty
from dbt_odcs.model import ClauseKind, Column, ColumnPath, Kind, NodeRef, Operator, Relationship, Rule, ServiceLevel
from dbt_odcs.model.checks import KEYS, REPEATED_STEPS
from dbt_odcs.model.kinds import Grain, Sees
from dbt_odcs.model.privacy import has_sensitive, is_sensitive

ROW_RULE = "rowRule"  # the check for a SQL rule that counts the rows which meet a condition
_RANGES = (Operator.BETWEEN.value, Operator.NOT_BETWEEN.value)


@dataclass(frozen=True, slots=True, eq=False)
class BoundClause:
    clause: Clause
    macro: str | None = None  # the generic test that checks it
    arguments: Mapping[str, Any] = field(default_factory=dict)
    reads: tuple[NodeRef, ...] = ()
    dbt_tests: tuple[Mapping[str, Any], ...] = ()  # of an `engine: dbt` rule
    also: str = ""  # what enforces it besides a test
    problems: tuple[str, ...] = ()  # why it is not checked, on some warehouses or at all
    skipped_on: tuple[str, ...] = ()  # the warehouses on which the macros skip it

    @property
    def is_row_rule(self) -> bool:
        return self.arguments.get("check") == ROW_RULE

    @property
    def needs_gate(self) -> bool:
        return self.clause.kind.compares or "previous" in self.arguments

    @property
    def column(self) -> str | None:
        """The column under which the clause's own tests are written."""
        paths = self.clause.columns
        return paths[0][0] if paths and len(paths[0]) == 1 else None


def bind_clause(clause: Clause, node: BoundNode, context: Context) -> BoundClause | None:
    """None for a clause that the column's own type covers, or that was refused with an error."""
    if clause.informative is not None:
        return BoundClause(clause)
    if clause.kind is kinds.TYPE and is_vouched_for(clause, node, context.dialects):
        return None
    if problem := clause.problem or why_unsupported(clause, node, context.settings):
        return BoundClause(clause, problems=(problem,))
    bound = _BINDERS.get(clause.kind, _check)(clause, node, context)
    if isinstance(bound, str):
        return BoundClause(clause, problems=(bound,))
    if bound and (private := tuple(filter(None, (context.why_private(ref, node) for ref in bound.reads)))):
        return BoundClause(clause, problems=private[:1])
    if bound and bound.macro and (lacking := without_nested_data(clause, node, context.dialects)):
        return replace(bound, skipped_on=lacking)
    return bound


def without_empty_error_rates(clauses: tuple[BoundClause, ...]) -> tuple[BoundClause, ...]:
    """An error rate that no clause counts towards could never fail, so it is reported."""

    def is_empty(rate: Clause) -> bool:
        return not any(_may_count_towards(rate, each.clause) for each in clauses if each.macro == "quality")

    problem = "there is no row check for a row to fail; add one, such as `required` or a bound"
    return tuple(
        BoundClause(each.clause, problems=(problem,))
        if each.clause.kind is kinds.ERROR_RATE and each.macro and is_empty(each.clause)
        else each
        for each in clauses
    )


def _may_count_towards(rate: Clause, clause: Clause) -> bool:
    """Keys and relationships count only through held rows, and only towards the rate of the whole table."""
    if isinstance(clause.origin, ServiceLevel) or clause.kind in (*kinds.ANOMALIES, kinds.ROW_COUNT):
        return False
    if not rate.columns:
        return True
    is_about_it = any(path[: len(element)] == element for path in clause.columns for element in rate.columns)
    return is_about_it and clause.kind.grain is not Grain.KEY and clause.kind is not kinds.RELATIONSHIP


def column_argument(path: ColumnPath) -> str | list[str]:
    return path[0] if len(path) == 1 else list(path)


def _check(clause: Clause, node: BoundNode, context: Context) -> BoundClause:
    """Makes an entry of the `quality` test. Every row check and metric goes through here."""
    kind, limits = clause.kind, clause.limits
    key = "value" if kind is kinds.PATTERN else "pattern"
    regex, problems = pattern_spellings(limits[key], context.dialects) if key in limits else ({}, ())
    if regex is None:
        return BoundClause(clause, problems=problems)
    names = [column_argument(path) for path in clause.columns]
    arguments: dict[str, Any] = {"check": kind.keyword}
    if names[1:] or kind is kinds.PRIMARY_KEY:
        arguments["columns"] = names
    elif names:
        arguments["column"] = names[0]
    arguments |= _limits(clause, context, {key: regex}) | _label(clause)
    also = ""
    if not clause.warns and (kind is kinds.PRIMARY_KEY or (kind is kinds.REQUIRED and len(clause.columns[0]) == 1)):
        also = constraints.describe("not_null" if kind is kinds.REQUIRED else "primary_key", node, context)
    return BoundClause(clause, "quality", arguments, also=also, problems=problems)


def _limits(clause: Clause, context: Context, after: Mapping[str, Mapping[str, Any]] | None = None) -> dict[str, Any]:
    """Returns the clause's limits and severity. `after` has the arguments that follow a limit."""
    arguments: dict[str, Any] = {}
    for name, value in clause.limits.items():
        arguments |= {name: value, **(after or {}).get(name, {})}
        if name in _RANGES and context.settings.between_includes_bounds:
            arguments["includes_bounds"] = True
        elif name == Operator.BETWEEN.value and value[0] == 0 and isinstance(clause.origin, Rule):
            message = "`mustBeBetween` excludes its bounds, so a result of 0 fails this rule"
            hint = "Use `mustBeLessThan`, or the setting `between_includes_bounds: true`."
            context.diagnostics.warn(clause.origin.where(name), "between-excludes-zero", message, hint)
    return arguments | ({"severity": "warn"} if clause.warns else {})


def _label(clause: Clause, checked_as: ClauseKind | None = None) -> dict[str, str]:
    return {} if clause.id == default_id(checked_as or clause.kind, clause.columns) else {"id": clause.id}


def _column(clause: Clause, node: BoundNode, context: Context) -> BoundClause:
    return BoundClause(clause, "contract_drift", also="dbt's model contract" if node.takes_dbt_contract else "")


def _type(clause: Clause, node: BoundNode, context: Context) -> BoundClause:
    column, name = clause.origin, clause.limits["value"]
    is_text = isinstance(column, Column) and column.type.kind is Kind.STRING and not column.children
    is_read = name not in ("string", "date", "time", "timestamp")  # JSON itself holds a time as text
    is_key = clause.columns[0][-1] == KEYS  # which the macros read as text wherever it is
    if is_text and is_read and not is_key and may_be_json(clause.columns[0][:-1], node, context.dialects):
        as_text = _check(replace(clause, limits={"value": "string"}), node, context)
        return replace(as_text, clause=clause, problems=(f"text inside JSON is not read as {name}; use `pattern`",))
    return _check(clause, node, context)


def _completeness(clause: Clause, node: BoundNode, context: Context) -> BoundClause:
    arguments = {"column": column_argument(clause.columns[0]), **_limits(clause, context), **_label(clause)}
    return BoundClause(clause, "completeness", arguments)


def _freshness(clause: Clause, node: BoundNode, context: Context) -> BoundClause:
    arguments = {"column": column_argument(clause.columns[0]), **clause.limits, **_label(clause, kinds.FRESHNESS)}
    return BoundClause(clause, "freshness", arguments)


def _custom(clause: Clause, node: BoundNode, context: Context) -> BoundClause | str | None:
    assert isinstance(clause.origin, Rule)
    if reason := why_not_for_dbt(clause.origin):
        return reason
    if node.contract.options.expects:
        return "dbt's own tests cannot be attached to another project's table; use a SQL rule"
    is_secret = has_sensitive(node.table, context.settings)
    tests = custom_tests(clause.origin, clause.id, is_secret, context.diagnostics)
    return BoundClause(clause, dbt_tests=tests) if tests else None


def _sql(clause: Clause, node: BoundNode, context: Context) -> BoundClause | str | None:
    from dbt_odcs.dbt.checks.sql_rules import prepare_query

    assert isinstance(clause.origin, Rule)
    prepared = prepare_query(clause.origin, node, context)
    if prepared is None or isinstance(prepared, str):
        return prepared
    condition = prepared.row_condition
    arguments = {
        "check": ROW_RULE if condition else "sql",
        "id": clause.id,
        **({"condition": condition.sql} if condition else {"query": prepared.query}),
        "column": column_argument(clause.columns[0]) if clause.columns else None,
        "tables": {key: call_of(ref) for key, ref in prepared.tables.items()},
        "previous": prepared.reads_previous or None,
        "sensitive": prepared.returns_secret or None,
        # The macros would read `${` as the start of a variable.
        "description": " ".join(clause.origin.description.replace("${", "$ {").split()).rstrip(".") or None,
    }
    checked = replace(clause, scope=row_scope(node.table)) if condition else clause
    reads = tuple(prepared.tables.values())
    return BoundClause(checked, "quality", without_empty(arguments) | _limits(clause, context), reads)


def _change(clause: Clause, node: BoundNode, context: Context) -> BoundClause:
    transitions = clause.limits.get("value")
    column = node.table.column(clause.columns[0][:1]) if transitions else None
    arguments = {
        "check": clause.kind.keyword,
        "column": column_argument(clause.columns[0]) if clause.columns else None,
        "key": list(node.table.primary_key),
        "moves": transitions and [{"from": start, "to": ends} for start, ends in transitions.reachable().items()],
        # As this changes the clause's hash, the report also drops the values that earlier results named.
        "sensitive": (column and is_sensitive(column, context.settings)) or None,
        "severity": "warn" if clause.warns else None,
    }
    return BoundClause(clause, "quality", without_empty(arguments) | _label(clause))


def _anomaly(clause: Clause, node: BoundNode, context: Context) -> BoundClause | str:
    time, *watched = (node.table.column(path) for path in ((clause.limits["time"],), *clause.columns))
    if time and is_sensitive(time, context.settings):
        return f"its results would tell the dates in `{time.name}`, which is sensitive"
    if clause.kind.sees is Sees.VALUE and any(each and is_sensitive(each, context.settings) for each in watched):
        return BoundClause(replace(clause, informative="of a sensitive column, only nulls are watched"))
    return _check(clause, node, context)


def _relationship(clause: Clause, node: BoundNode, context: Context) -> BoundClause | str:
    """Always a test: a foreign-key constraint would break when only the parent is rebuilt."""
    assert isinstance(clause.origin, Relationship)
    target = context.target_of(clause.origin, node.contract)
    if isinstance(target, str):
        return target
    ref, to_columns = target
    if any(REPEATED_STEPS.intersection(path) for path in (*clause.columns, *to_columns)):
        return "keys inside arrays and maps are not compared; use a SQL rule"
    reads = () if ref == node.ref else (ref,)
    arguments = {
        "check": "relationship",
        "id": clause.id,
        "columns": [column_argument(path) for path in clause.columns],
        **({"to": call_of(ref)} if reads else {}),
        "to_columns": [column_argument(path) for path in to_columns],
        **_limits(clause, context),
    }
    lacking = without_nested_data(replace(clause, columns=to_columns), None, context.dialects)
    return BoundClause(clause, "quality", arguments, reads, skipped_on=lacking)


def _arrived(clause: Clause, node: BoundNode, context: Context) -> BoundClause | str | None:
    assert isinstance(clause.origin, ServiceLevel) and clause.origin.options.compare_to
    named, columns = clause.origin.options.compare_to
    is_bare = named == NodeRef(named.name)
    ref = context.ref_by_name(named.name, node.contract) if is_bare and context.why_missing(named) else named
    if isinstance(ref, str) or (reason := context.why_missing(ref)):
        return ref if isinstance(ref, str) else reason
    if len(columns) not in (0, len(clause.columns)):
        message = f"`compare_to` lists {len(columns)} column(s) for a key of {len(clause.columns)}"
        context.diagnostics.error(
            clause.at, "invalid-value", message, "List the same number of columns, in the same order."
        )
        return None
    arguments = {
        "columns": [column_argument(path) for path in clause.columns],
        **clause.limits,
        "compare_to": call_of(ref),
        "compare_to_columns": columns,
        "id": clause.id,
    }
    return BoundClause(clause, "completeness", without_empty(arguments), (ref,))


_BINDERS: dict[ClauseKind, Callable[[Clause, BoundNode, Context], BoundClause | str | None]] = {
    kinds.COLUMN: _column,
    kinds.TYPE: _type,
    kinds.RELATIONSHIP: _relationship,
    kinds.SQL: _sql,
    kinds.TRANSITIONS: _change,
    kinds.IMMUTABLE: _change,
    kinds.DELETES: _change,
    **dict.fromkeys(kinds.ANOMALIES, _anomaly),
    kinds.CUSTOM: _custom,
    kinds.COMPLETENESS: _completeness,
    kinds.ARRIVED: _arrived,
    kinds.FRESHNESS: _freshness,
    kinds.FREQUENCY: _freshness,
    kinds.TIME_OF_AVAILABILITY: _freshness,
}
