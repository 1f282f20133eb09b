"""Lists what an object promises, and keeps account of which promises an export holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.model import (
    Check,
    Column,
    Contract,
    Element,
    Relationship,
    Rule,
    RuleKind,
    ServiceLevel,
    Table,
    path_text,
)

NOT_EXPORTED = "not-exported"
ON_EVERY_ROW = "here the checks apply to every row"
_PROMISING_OPTIONS = {
    **dict.fromkeys(("filter", "window"), ON_EVERY_ROW),
    **dict.fromkeys(("max_row_change", "constraints"), "only dbt runs it"),
}


class Inexpressible(Exception):
    """The format has no way to say this. The message says why."""


class Label(NamedTuple):
    at: Location
    keyword: str
    subject: str  # `orders` or `orders.lines[].sku`

    def __str__(self) -> str:
        return f"{self.keyword} of {self.subject}"


def keyword_clause(table: Table, element: Element, keyword: str, at: Location | None = None) -> Label:
    subject = f"{table.name}.{path_text(element.path)}" if isinstance(element, Column) else table.name
    return Label(at or element.where(keyword), keyword, subject)


def check_clause(table: Table, column: Column, check: Check) -> Label:
    return keyword_clause(table, column, check.kind.keyword, check.at)


def type_clause(table: Table, column: Column) -> Label:
    return keyword_clause(table, column, "type", column.where("physicalType"))


def key_clause(table: Table) -> Label:
    first = table.column(table.primary_key[:1]) or table
    return Label(first.where("primaryKey"), "primaryKey", table.name)


def entry_clause(table: Table, entry: Rule | Relationship | ServiceLevel) -> Label:
    keyword = entry.name if isinstance(entry, ServiceLevel) else "relationship"
    if isinstance(entry, Rule):
        keyword = f"{entry.engine or entry.kind.value} rule"
    subject = f"{table.name}.{path_text(entry.columns[0])}" if len(entry.columns) == 1 else table.name
    return Label(entry.at, f"{keyword} {entry.id}" if entry.id else keyword, subject)


def promises(contract: Contract, table: Table) -> Iterator[tuple[Label, str | None]]:
    """Every clause, and the reason for lacking it where that is the same for every format."""
    for element in (table, *table.walk()):
        if isinstance(element, Column):
            yield from ((check_clause(table, element, check), None) for check in element.checks)
        for skipped in element.skipped:
            yield keyword_clause(table, element, skipped.keyword, skipped.at), skipped.reason
        for option in filter(element.options.given().__contains__, _PROMISING_OPTIONS):
            yield option_clause(table, element, option), _PROMISING_OPTIONS[option]
    if table.primary_key:
        yield key_clause(table), None
    rules = [rule for rule in table.all_rules() if rule.kind is not RuleKind.TEXT]
    levels = [level for level in contract.service_levels_of(table) if not level.informative]
    entries: list[Rule | Relationship | ServiceLevel] = [*rules, *table.relationships, *levels]
    for entry in entries:
        is_custom = isinstance(entry, Rule) and entry.kind is RuleKind.CUSTOM
        yield entry_clause(table, entry), "it is written for another engine" if is_custom else entry.problem
    for level in contract.service_levels:
        if level.table is None and level.problem:
            yield Label(level.at, level.name, contract.id), level.problem


def option_clause(table: Table, element: Element, option: str) -> Label:
    return keyword_clause(table, element, f"option {option}", element.where("customProperties"))


class Ledger:
    """A clause counts as lost until an exporter says that it kept it, so none can be dropped in silence."""

    def __init__(self) -> None:
        self._kept: set[Label] = set()
        self._lost: dict[Label, str] = {}

    def keep(self, clause: Label) -> None:
        self._kept.add(clause)

    def lose(self, clause: Label, reason: str) -> None:
        self._lost.setdefault(clause, reason)

    @contextmanager
    def attempt(self, clause: Label, consequence: str = "") -> Iterator[None]:
        try:
            yield
        except Inexpressible as reason:
            self.lose(clause, f"{reason}{consequence}")
        else:
            self.keep(clause)

    def report(self, contract: Contract, table: Table, format_: str, limits: str, diagnostics: Diagnostics) -> None:
        """`limits` is the reason for the clauses that the exporter did not try."""
        untried = {clause: why or limits for clause, why in promises(contract, table) if clause not in self._kept}
        for clause, reason in (untried | self._lost).items():
            message = f"The {format_} export lacks the {clause.keyword} of `{clause.subject}`: {reason}"
            diagnostics.warn(clause.at, NOT_EXPORTED, message)
