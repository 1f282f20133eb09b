"""One clause, however the contract wrote it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from dbt_odcs.clauses import kinds
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import (
    Check,
    ClauseKind,
    Column,
    ColumnPath,
    Duration,
    Element,
    NodeRef,
    Reference,
    Table,
    path_text,
)
from dbt_odcs.model.kinds import Grain

_Origin = TypeVar("_Origin", bound=Element)


class RowScope(NamedTuple):
    """The rows that an object's options `window` and `filter` leave."""

    filter: str | None
    column: Column | None  # the window's
    last: Duration | str | None


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Clause:
    id: str  # as in breach lines and the results table; unique in its object, unless the kind is OTHER
    kind: ClauseKind
    at: Location
    origin: Check | Element  # the check, rule, relationship or service level; else what holds the keyword
    columns: tuple[ColumnPath, ...] = ()
    limits: Mapping[str, Any] = field(default_factory=dict)  # by the names that the macros take
    warns: bool = False  # its severity: a breach only warns
    scope: RowScope | None = None  # None where it sees every row
    reads: tuple[Reference | NodeRef, ...] = ()  # other tables; those of a SQL rule are found when it is bound
    problem: str | None = None  # why nothing can enforce it
    informative: str | None = None  # set, if only to "", where it is documentation

    @property
    def grain(self) -> Grain:
        return self.kind.grain

    @property
    def is_checkable(self) -> bool:
        return self.problem is None and self.informative is None


def row_scope(table: Table) -> RowScope | None:
    window, filter_ = table.options.window, table.options.filter
    column = table.column(window.path) if window and window.path else None
    return RowScope(filter_, column, window.last if window else None) if column or filter_ else None


def filter_scope(table: Table) -> RowScope | None:
    """The rows that a promise about change covers. It has no window, because it protects old rows."""
    return RowScope(table.options.filter, None, None) if table.options.filter else None


def default_id(kind: ClauseKind, columns: Sequence[ColumnPath] = ()) -> str:
    """The id of a clause that has none of its own. The macros give a hand-written check the same one."""
    names = "" if kind is kinds.PRIMARY_KEY else ",".join(map(path_text, columns))
    return f"{names}.{kind.keyword}" if names else kind.keyword


def by_column(clauses: Iterable[Clause]) -> dict[ColumnPath, list[Clause]]:
    """Groups the clauses that are about a single column by that column. Any other path gives an empty list."""
    found: dict[ColumnPath, list[Clause]] = defaultdict(list)
    for clause in clauses:
        if len(clause.columns) == 1:
            found[clause.columns[0]].append(clause)
    return found


def origins(clauses: Iterable[Clause], type_: type[_Origin]) -> list[_Origin]:
    """The rules, relationships or service levels behind the clauses, each once. One can give a clause per column."""
    return list({id(each.origin): each.origin for each in clauses if isinstance(each.origin, type_)}.values())
