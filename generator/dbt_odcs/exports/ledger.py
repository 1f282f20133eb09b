"""Tracks which of an object's clauses an export includes."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from dbt_odcs.clauses import Clause, by_column, clauses_of, contract_clauses, kinds
from dbt_odcs.clauses.logical_types import implies
from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.model import (
    Check,
    Column,
    ColumnPath,
    Contract,
    Element,
    Kind,
    Relationship,
    Rule,
    ServiceLevel,
    Table,
    path_text,
)
from dbt_odcs.model.options import CHANGE_CLASSES, ChangeClass
from dbt_odcs.odcs.elements import UNKNOWN_KEYWORD

NOT_EXPORTED = "not-exported"
ON_EVERY_ROW = "here the checks apply to every row"
_ONLY_WARNS = "it only warns, and this format would refuse the data"
_CONTAINERS = {Kind.ARRAY: "array", Kind.STRUCT: "object", Kind.MAP: "object"}
_LACKED_OPTIONS = {
    **dict.fromkeys(("filter", "window"), ON_EVERY_ROW),
    **{
        name: "only dbt runs it"
        for name, change in CHANGE_CLASSES.items()
        if change is ChangeClass.PROMISE and name not in kinds.KINDS
    },
}


class Inexpressible(Exception):
    """The format has no way to say this. The message says why."""

    def __init__(self, reason: str = "it has no form for this kind of check") -> None:
        super().__init__(reason)


class Label(NamedTuple):
    """What the contract wrote. The clauses that one rule gives for several columns share a label."""

    at: Location
    keyword: str
    subject: str  # `orders` or `orders.lines[].sku`

    def __str__(self) -> str:
        return f"{self.keyword} of {self.subject}"


def is_vouched_for(column: Column, logical: str) -> bool:
    """Whether the type that a format gives the column says as much as that logical type."""
    return implies(column.type, logical) or (column.type.kind is Kind.JSON and logical in _CONTAINERS.values())


def _needs_a_check(clause: Clause) -> bool:
    if clause.kind is not kinds.TYPE or not isinstance(clause.origin, Column):
        return False
    return bool(clause.problem) or not is_vouched_for(clause.origin, clause.limits["value"])


class Ledger:
    """A clause counts as lost until an exporter says that it kept it, so none can be dropped in silence."""

    def __init__(self, contract: Contract, table: Table) -> None:
        self.contract, self.table = contract, table
        self._kept: set[Label] = set()
        self.lost: dict[Label, str] = {}

    @cached_property
    def clauses(self) -> list[Clause]:
        """All the clauses except prose. The columns' own come first, in the order of the columns."""
        listed = [clause for clause in clauses_of(self.contract, self.table) if clause.informative is None]
        # Where JSON stands in for a container that only its type describes, dbt takes any JSON, but a DDL must not.
        typed = {clause.columns for clause in listed if clause.kind is kinds.TYPE}
        for column in self.table.walk():
            if (name := _CONTAINERS.get(column.type.kind)) and (column.path,) not in typed:
                limits, paths = {"value": name}, (column.path,)
                listed.append(Clause(id="", kind=kinds.TYPE, at=column.at, origin=column, columns=paths, limits=limits))
        places = {column.path: place for place, column in enumerate(self.table.walk())}

        def place(clause: Clause) -> tuple[int, bool]:
            is_own = isinstance(clause.origin, Column | Check)
            return places[clause.columns[0]] if is_own else len(places), isinstance(clause.origin, Check)

        return sorted(listed, key=place)

    @cached_property
    def by_column(self) -> dict[ColumnPath, list[Clause]]:
        return by_column(self.clauses)

    def label(self, clause: Clause) -> Label:
        origin, kind = clause.origin, clause.kind
        if "keyword" in clause.limits:
            return self._label(clause.at, clause.limits["keyword"], clause.columns)
        if isinstance(origin, Rule | Relationship | ServiceLevel):
            keyword = origin.name if isinstance(origin, ServiceLevel) else kind.keyword
            keyword = f"{origin.engine or origin.kind.value} rule" if isinstance(origin, Rule) else keyword
            return self._label(clause.at, f"{keyword} {origin.id}" if origin.id else keyword, origin.columns)
        if isinstance(origin, Column):
            return self.keyword_label(origin, "logicalType") if _needs_a_check(clause) else self.type_label(origin)
        if kind is kinds.PRIMARY_KEY:
            return self._label((self.table.column(clause.columns[0]) or self.table).where(kind.keyword), kind.keyword)
        if kind in kinds.ANOMALIES:
            return self.option_label(self.table, "anomalies")
        if kind is kinds.ROW_COUNT_CHANGE:
            return self.option_label(self.table, "max_row_change")
        return self._label(clause.at, kind.keyword, clause.columns)

    def keyword_label(self, element: Element, keyword: str, written_at: str = "") -> Label:
        paths = (element.path,) if isinstance(element, Column) else ()
        return self._label(element.where(written_at or keyword), keyword, paths)

    def type_label(self, column: Column) -> Label:
        return self.keyword_label(column, "type", "physicalType")

    def option_label(self, element: Element, option: str) -> Label:
        return self.keyword_label(element, f"option {option}", "customProperties")

    def _label(self, at: Location, keyword: str, paths: tuple[ColumnPath, ...] = ()) -> Label:
        return Label(at, keyword, f"{self.table.name}.{path_text(paths[0])}" if len(paths) == 1 else self.table.name)

    def lose(self, label: Label, reason: str) -> None:
        self.lost.setdefault(label, reason)

    @contextmanager
    def attempt(self, label: Label, consequence: str = "") -> Iterator[None]:
        try:
            yield
        except Inexpressible as reason:
            self.lose(label, f"{reason}{consequence}")
        else:
            self._kept.add(label)

    def report(self, format_: str, limits: str, diagnostics: Diagnostics) -> None:
        """`limits` is the reason for the clauses that the exporter did not try."""
        untried = {label: why or limits for label, why in self._promises() if label not in self._kept}
        for label, reason in (untried | self.lost).items():
            message = f"The {format_} export lacks the {label.keyword} of `{label.subject}`: {reason}"
            diagnostics.warn(label.at, NOT_EXPORTED, message)

    def _promises(self) -> Iterator[tuple[Label, str | None]]:
        """Yields each promise, with the reason why it is not exported if that is the same for every format."""
        for element in (self.table, *self.table.walk()):
            for option in filter(element.options.given().__contains__, _LACKED_OPTIONS):
                yield self.option_label(element, option), _LACKED_OPTIONS[option]
        for clause in self.clauses:
            is_misspelt = clause.problem == UNKNOWN_KEYWORD and not isinstance(clause.origin, Table | Column)
            # Every format has types of its own, and each says where one falls short. The reader warns of typos.
            is_option = clause.kind in (kinds.ROW_COUNT_CHANGE, *kinds.ANOMALIES)
            is_counted = clause.kind in (kinds.COLUMN, kinds.TYPE) or is_option or is_misspelt
            if _needs_a_check(clause) or not is_counted:
                why = "it is written for another engine" if clause.kind is kinds.CUSTOM else clause.problem
                why = why or ("only the gate has the table as it was before a build" if clause.kind.compares else None)
                is_soft = clause.warns and not isinstance(clause.origin, Rule | ServiceLevel)
                yield self.label(clause), why or (_ONLY_WARNS if is_soft else None)
        for clause in contract_clauses(self.contract):
            if isinstance(clause.origin, ServiceLevel) and clause.problem and "keyword" not in clause.limits:
                yield Label(clause.at, clause.origin.name, self.contract.id), clause.problem
