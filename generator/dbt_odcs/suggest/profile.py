"""What macros/profile measures of a table, and what is proposed from it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

FEWEST_ROWS = 50
FORMATS = ("uuid", "email", "ipv4", "uri")
KINDS = (
    *("required", "completeness", "unique", "enum", "format", "minimum", "maximum"),
    *("relationship", "latency", "anomalies"),
)
_IDENTIFIERS = frozenset({"id", "key", "pk", "sk", "fk", "uuid", "guid", "hash", "number", "no", "nr", "ref"})


class Suggestion(NamedTuple):
    columns: tuple[str, ...]
    keyword: str
    value: Any
    evidence: str


class Quarter(NamedTuple):
    rows: float
    nulls: float
    low: float | None
    high: float | None
    size: float | None  # the mean, without signs


class Parent(NamedTuple):
    column: str
    reference: str  # to the key that it may point at
    orphans: int  # the rows whose value that key lacks
    reach: float = 1  # the share of the key's values that lie in the column's range, where they are whole numbers


class Value(NamedTuple):
    text: str
    rows: float
    first_quarters: Sequence[float | None]  # in each order


@dataclass(frozen=True, slots=True)
class Measured:
    """`low` and `high` are of a number, of a text's length, or of a time in seconds. A sensitive column has none."""

    name: str
    kind: str  # integer, fraction, text, uuid, date, timestamp, or one of which only nulls are counted
    filled: int
    nulls: int
    distinct: int | None
    low: float | None
    high: float | None
    nonzero: int
    formats: Mapping[str, int]
    orders: Sequence[Mapping[float, Quarter]]  # for each order in which the rows may have arrived, oldest first
    values: Sequence[Value]
    pauses: Sequence[float | None]  # how many hours have a row, and the longest wait between two

    @property
    def words(self) -> list[str]:
        return words_of(self.name)

    @property
    def is_identifier(self) -> bool:
        return self.words[-1] in _IDENTIFIERS or self.words[0] == "id"

    def histories(self) -> list[list[Quarter]]:
        """For each order, the quarters that are large enough to tell something."""
        return [[each for each in order.values() if each.rows >= 10] for order in self.orders]


@dataclass(frozen=True, slots=True)
class Profile:
    rows: int
    now: float
    columns: Mapping[str, Measured]
    pairs: Sequence[tuple[str, str, int]]  # two columns, and how many distinct pairs they hold
    parents: Sequence[Parent]


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)] or [""]


def read_profile(answer: Mapping[str, Any], links: Sequence[tuple[str, str]] = ()) -> Profile:
    """`links` are the columns and references that were asked about."""
    columns = {
        name: Measured(
            name=name,
            kind=totals["kind"],
            filled=answer["rows"] - totals["nulls"],
            nulls=totals["nulls"],
            distinct=totals.get("distinct"),
            low=totals.get("low"),
            high=totals.get("high"),
            nonzero=totals.get("nonzero", 0),
            formats={format_: totals.get(format_, 0) for format_ in FORMATS},
            orders=[_quarters(answer.get("slices", {}).get(name, ()), order) for order in (0, 1)],
            values=[Value(text, rows, firsts) for text, rows, *firsts in answer.get("values", {}).get(name, ())],
            pauses=answer.get("pauses", {}).get(name, ()),
        )
        for name, totals in answer["columns"].items()
    }
    parents = [Parent(*links[index], *counts) for index, *counts in answer.get("orphans", ())]
    return Profile(answer["rows"], answer["now"], columns, answer.get("pairs", ()), parents)


def _quarters(slices: Sequence[Sequence[Any]], order: int) -> dict[float, Quarter]:
    parts = defaultdict(list)
    for cells in slices:
        if cells[order] is not None:
            parts[cells[order]].append(Quarter(*[*cells[2:], None, None, None][:5]))
    return {number: _merged(parts[number]) for number in sorted(parts)}


def _merged(parts: Sequence[Quarter]) -> Quarter:
    rows, nulls = sum(each.rows for each in parts), sum(each.nulls for each in parts)
    sizes = [each.size * (each.rows - each.nulls) for each in parts if each.size is not None]
    return Quarter(
        rows,
        nulls,
        min((each.low for each in parts if each.low is not None), default=None),
        max((each.high for each in parts if each.high is not None), default=None),
        sum(sizes) / (rows - nulls) if sizes else None,
    )
