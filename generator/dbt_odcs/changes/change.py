"""One change, and the two tools that every comparison uses: pairing, and a place to record what differs."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Generic, TypeVar

from dbt_odcs.changes.rulebook import ChangeRule
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import ColumnPath, Table, path_text

_Item = TypeVar("_Item")


@dataclass(frozen=True, slots=True)
class Change:
    rule: ChangeRule
    element: str  # what a waiver names: `orders.lines[].sku`, `orders`, or the contract's id
    at: Location
    subject: str = ""  # the keyword, rule or service level
    old: str | None = None
    new: str | None = None
    table: Table | None = field(default=None, compare=False)  # as it was; None for the whole contract
    columns: tuple[ColumnPath, ...] = ()  # as they were; none for the whole object
    remedy: str = ""  # in place of the rule's; never holds a contract's text
    wording: str = ""  # in place of the rule's summary and the values; never holds a contract's free text
    outside: bool = False  # it is made in the project, so the contract's version need not show it


@dataclass(frozen=True, slots=True)
class Recorder:
    """Records the changes of the element that is being compared."""

    changes: list[Change]
    element: str
    table: Table | None = None
    columns: tuple[ColumnPath, ...] = ()

    def of_table(self, table: Table) -> "Recorder":
        return Recorder(self.changes, table.name, table)

    def of_columns(self, *paths: ColumnPath) -> "Recorder":
        """A recorder for a change to several columns, which is reported under their object's name."""
        named = self.table and len(paths) == 1
        element = f"{self.table.name}.{path_text(paths[0])}" if self.table and named else self.element
        return replace(self, element=element, columns=paths)

    def add(self, rule: ChangeRule, at: Location, subject: str = "", old: object = None, new: object = None) -> None:
        self.changes.append(Change(rule, self.element, at, subject, shown(old), shown(new), self.table, self.columns))


def shown(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bool | dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


@dataclass(slots=True)
class Pairing(Generic[_Item]):
    pairs: list[tuple[_Item, _Item]]
    removed: list[_Item]
    added: list[_Item]

    def __iter__(self) -> Iterator[tuple[_Item, _Item]]:
        return iter(self.pairs)


def pair(old: Iterable[_Item], new: Iterable[_Item], *keys: Callable[[_Item], Hashable]) -> Pairing[_Item]:
    """Pairs old and new items by each key in turn, trying each key on the items that are still unpaired.

    A key of None never matches.
    """
    pairing = Pairing([], list(old), list(new))
    for key in keys:
        if not (pairing.removed and pairing.added):
            break
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, item in enumerate(pairing.added):
            waiting[key(item)].append(index)
        waiting.pop(None, None)
        taken, unmatched = set(), []
        for item in pairing.removed:
            if candidates := waiting.get(key(item)):
                taken.add(candidates[0])
                pairing.pairs.append((item, pairing.added[candidates.popleft()]))
            else:
                unmatched.append(item)
        pairing.removed = unmatched
        pairing.added = [item for index, item in enumerate(pairing.added) if index not in taken]
    return pairing


def dbt_name(table: Table) -> str:
    """`model`, or `source.table`."""
    is_title = table.physical_name and not re.fullmatch(r"\w[\w-]*", table.name) and table.options.source is None
    name = str(table.options.model or (table.physical_name if is_title else table.name))
    return f"{source.name}.{name}" if (source := table.options.source) else name
