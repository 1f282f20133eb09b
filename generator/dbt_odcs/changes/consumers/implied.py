"""Finds the rules and service levels of an expectation that a contract keeps, however it words them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from dbt_odcs.changes.comparison.contracts import pair_tables
from dbt_odcs.changes.comparison.quality import implies
from dbt_odcs.clauses import kinds
from dbt_odcs.model import Column, Condition, Contract, Operator, Rule, RuleKind, ServiceLevel, ServiceLevelKind, Table

_NONE = (Condition(Operator.EQUAL, (Decimal(0),)),)


def without_implied(expectation: Contract, contract: Contract, between_includes_bounds: bool) -> Contract:
    """Removes the clauses that the contract implies.

    `diff` pairs clauses one to one, but a single promise can meet several needs, even of another kind.
    """
    promised = {own.name: table for own, table in pair_tables(expectation.tables, contract.tables)}

    def rest(rules: Sequence[Rule], table: Table) -> tuple[Rule, ...]:
        return tuple(
            rule
            for rule in _told_apart(rules)
            if not any(implies(each, rule, between_includes_bounds) for each in _promises(rule, table))
        )

    def pared(column: Column, table: Table) -> Column:
        children = tuple(pared(child, table) for child in column.children)
        return replace(column, rules=rest(column.rules, table), children=children)

    tables = (
        replace(own, rules=rest(own.rules, table), columns=tuple(pared(column, table) for column in own.columns))
        if (table := promised.get(own.name))
        else own
        for own in expectation.tables
    )
    levels = (
        level
        for level in expectation.service_levels
        if not ((table := promised.get(level.table or "")) and _is_complete(level, contract, table))
    )
    return replace(expectation, tables=tuple(tables), service_levels=tuple(levels))


def _told_apart(rules: Sequence[Rule]) -> Iterator[Rule]:
    """Makes rules of one kind distinct, so that a pending rule cannot hide the loss of another."""
    seen: Counter[RuleKind] = Counter()
    for rule in rules:
        seen[rule.kind] += 1
        is_named = rule.id or rule.name or seen[rule.kind] == 1
        yield rule if is_named else replace(rule, name=f"{rule.kind.value} rule {seen[rule.kind]}")


def _promises(wanted: Rule, table: Table) -> Iterator[Rule]:
    """The object's rules, and `required`, `unique` and its key as a rule of the wanted kind."""
    yield from table.all_rules()
    column = table.column(wanted.columns[0]) if len(wanted.columns) == 1 else None
    unique = column.check(kinds.UNIQUE) if column else None
    has_key = table.primary_key and not table.key_warns and {(name,) for name in table.primary_key} <= {*wanted.columns}
    if (wanted.kind is RuleKind.NULL_VALUES and column and table.refuses_null(column)) or (
        wanted.kind is RuleKind.DUPLICATE_VALUES and (has_key or (unique and not unique.warns))
    ):
        yield replace(wanted, conditions=_NONE, percent=False, warns=False)


def _is_complete(wanted: ServiceLevel, contract: Contract, table: Table) -> bool:
    def share(level: ServiceLevel) -> Decimal | None:
        of_values = level.kind is ServiceLevelKind.COMPLETENESS and not (level.options.compare_to or level.problem)
        return level.percent if of_values and isinstance(level.percent, Decimal) else None

    if (least := share(wanted)) is None:
        return False
    levels = (each for each in contract.service_levels_of(table) if wanted.warns or not each.warns)
    kept = {path for each in levels if (share(each) or 0) >= least for path in each.columns}
    kept |= {column.path for column in table.walk() if table.refuses_null(column)}
    return bool(wanted.columns) and kept.issuperset(wanted.columns)
