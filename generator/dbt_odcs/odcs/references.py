"""Parses references to properties, and finds what they point at."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from dbt_odcs.model import Column, ColumnPath, Contract, Reference, Relationship, Table, latest
from dbt_odcs.model.checks import ITEMS

_Named = TypeVar("_Named", Column, Table)
_FILE_AND_REST = re.compile(r"(.+?\.(?:ya?ml|json))[#/]+(.*)|([^#]*)#(.*)", re.IGNORECASE | re.DOTALL)


def parse_reference(text: str) -> Reference | None:
    """`orders.id`, `schema/<id>/properties/<id>`, or either after `file.yaml#`."""
    file, rest = None, text.strip()
    if len(rest) > 2000:
        return None
    if match := _FILE_AND_REST.fullmatch(rest):
        file, rest = match[1] or match[3] or None, match[2] or match[4] or ""
    steps = rest.strip("/").split("/")
    if steps[0] == "schema" and len(steps) > 1:
        names = re.findall(r"/properties/([^/]+)", "/" + "/".join(steps[2:]))
        return Reference(text, file, steps[1], tuple(names), by_id=True)
    table, *properties = (step.strip() for step in rest.strip("/").split("."))
    return Reference(text, file, table, tuple(properties)) if table and all(properties) else None


def find_named(candidates: Sequence[_Named], name: str, by_id: bool = False) -> _Named | None:
    """By name, physical name or id; an exact match before one that ignores case."""
    index = _index(_ByIdentity(candidates), by_id)
    found: _Named | None = index.get((name, False)) or index.get((name.lower(), True))
    return found


class _ByIdentity:
    """A cache key for a sequence that is too large to hash."""

    __slots__ = ("items",)

    def __init__(self, items: Sequence[Any]) -> None:
        self.items = items if isinstance(items, tuple) else tuple(items)

    def __hash__(self) -> int:
        return id(self.items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and self.items is other.items


@lru_cache(maxsize=1024)
def _index(candidates: _ByIdentity, by_id: bool) -> dict[tuple[str, bool], Any]:
    """Indexes the candidates, so that many references into one wide object do not take quadratic time."""
    index: dict[tuple[str, bool], Any] = {}
    for key in ("id", "name", "physical_name") if by_id else ("name", "physical_name", "id"):
        for candidate in candidates.items:
            if value := getattr(candidate, key):
                index.setdefault((value, False), candidate)
                index.setdefault((value.lower(), True), candidate)
    return index


def find_nested(columns: Sequence[Column], names: Sequence[str], by_id: bool = False) -> Column | None:
    column = find_named(columns, ".".join(names), by_id) if len(names) > 1 else None
    if column is None:
        for name in names:
            if (column := find_named(columns, name, by_id)) is None:
                return None
            columns = (column.child(ITEMS) or column).children
    return column


def find_column(columns: Sequence[Column], dotted_name: str) -> Column | None:
    return find_nested(columns, dotted_name.split("."))


class Target(NamedTuple):
    contract: Contract
    table: Table
    columns: tuple[ColumnPath, ...]


class Catalog:
    """Finds objects across the contracts of a project. It never opens a file or an address."""

    def __init__(self, contracts: Iterable[Contract]) -> None:
        self._by_path: dict[str, list[Contract]] = defaultdict(list)
        self._by_table: dict[str, list[Contract]] = defaultdict(list)
        for contract in contracts:
            self._by_path[contract.path].append(contract)
            names = {
                name.lower()
                for table in contract.tables
                for name in (table.name, table.physical_name, table.id)
                if name
            }
            for name in names:
                self._by_table[name].append(contract)

    def find_table(self, name: str, origin: Contract, by_id: bool = False) -> tuple[Contract, Table] | str | None:
        """Finds the object in `origin`, or else in the latest version of another contract.

        Returns a string if the name is ambiguous.
        """
        if table := find_named(origin.tables, name, by_id):
            return origin, table
        return self._latest_of(self._by_table.get(name.lower(), []), name, by_id)

    def resolve(self, relationship: Relationship, origin: Contract) -> Target | str:
        """The relationship's target, or the reason why there is none."""
        if relationship.problem:
            return relationship.problem
        first = relationship.to[0]
        if any((other.file, other.table) != (first.file, first.table) for other in relationship.to):
            return "its `to` columns are in different objects"
        found = self._in_file(first, origin) if first.file else self.find_table(first.table, origin, first.by_id)
        if found is None and all(len(reference.properties) > 1 for reference in relationship.to):
            # `shop.customers.id` starts with the warehouse's schema.
            inner = tuple(replace(to, table=to.properties[0], properties=to.properties[1:]) for to in relationship.to)
            if len(first.properties) <= 3 and isinstance(
                target := self.resolve(replace(relationship, to=inner), origin), Target
            ):
                return target
        if not isinstance(found, tuple):
            return found or f"no contract has an object `{first.table}`"
        contract, table = found
        columns = []
        for reference in relationship.to:
            if reference.properties:
                column = find_nested(table.columns, reference.properties, reference.by_id)
                if column is None:
                    return f"`{table.name}` has no property `{'.'.join(reference.properties)}`"
                columns.append(column.path)
            elif len(table.primary_key) == 1:
                columns.append(table.primary_key)
            else:
                return f"`{reference.text}` names no property"
        return Target(contract, table, tuple(columns))

    def _in_file(self, reference: Reference, origin: Contract) -> tuple[Contract, Table] | str | None:
        file = (reference.file or "").removeprefix("file://")
        if "://" in file:
            return f"`{reference.file}` is outside the project; copy that contract into it"
        for path in (posixpath.join(posixpath.dirname(origin.path), file), file.lstrip("/")):
            if contracts := self._by_path.get(posixpath.normpath(path)):
                holders = [each for each in contracts if find_named(each.tables, reference.table, reference.by_id)]
                found = self._latest_of(holders, reference.table, reference.by_id)
                return found or f"`{reference.file}` has no object `{reference.table}`"
        return f"`{reference.file}` is not one of the project's contracts"

    @staticmethod
    def _latest_of(contracts: list[Contract], name: str, by_id: bool) -> tuple[Contract, Table] | str | None:
        if not contracts:
            return None
        if len({contract.version.major for contract in contracts}) < len(contracts):
            files = ", ".join(sorted(contract.path for contract in contracts))
            return f"`{name}` is an object of several contracts ({files}); name the file"
        contract = latest(contracts)
        table = find_named(contract.tables, name, by_id)
        return (contract, table) if table else None
