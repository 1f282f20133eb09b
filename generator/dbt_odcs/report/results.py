"""What dbt found for each clause, and the history that the on-run-end hooks copy out of the warehouse."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from enum import Enum
from itertools import pairwise
from typing import Any, NamedTuple

from dbt_odcs.odcs.durations import parse_moment

HISTORY_FORMAT = 1
BUILD = "dbt.build"  # the clause that says whether dbt built and published the model


class ResultStatus(str, Enum):
    """From the worst to the best."""

    FAIL = "fail"
    ERROR = "error"
    WARN = "warn"
    UNKNOWN = "unknown"
    SKIPPED = "skipped"
    PASS = "pass"

    @property
    def rank(self) -> int:
        return list(ResultStatus).index(self)


class Point(NamedTuple):
    at: datetime
    verdict: ResultStatus
    measured: float | None = None
    limit: float | None = None
    stage: str = "test"
    held: int = 0  # rows that were quarantined

    @property
    def blocked(self) -> bool:
        return self.stage == "blocked"


@dataclass(frozen=True, slots=True)
class Series:
    """The results of one clause, oldest first. The other fields describe the last."""

    points: tuple[Point, ...]
    unit: str | None = None
    promised: str | None = None
    message: str | None = None
    version: str | None = None
    tolerated: str | None = None  # the reason

    @property
    def last(self) -> Point:
        return self.points[-1]


@dataclass
class Results:
    by_node: dict[str, dict[str, Series]] = field(default_factory=dict)  # by dbt's unique id, then by clause
    history_target: str | None = None

    @property
    def as_of(self) -> datetime | None:
        return max((series.last.at for each in self.by_node.values() for series in each.values()), default=None)

    def extend(self, other: "Results") -> None:
        for node, clauses in other.by_node.items():
            known = self.by_node.setdefault(node, {})
            for clause, series in clauses.items():
                both = sorted([known[clause], series] if clause in known else [series], key=lambda each: each.last.at)
                by_time = {point.at: point for each in both for point in each.points}
                known[clause] = replace(both[-1], points=_counted_once([by_time[at] for at in sorted(by_time)]))


def _counted_once(points: list[Point]) -> tuple[Point, ...]:
    """`dbt run` and a later `dbt test` judge one build twice, so the gate's result gives way to a test that agrees."""
    earlier = (a for a, b in pairwise(points) if (a.stage, b.stage, a.verdict) != ("gate", "test", b.verdict))
    return (*earlier, points[-1])


def utc(text: str) -> datetime:
    moment = parse_moment(text)
    if not isinstance(moment, datetime):
        raise ValueError(f"`{text}` is not a timestamp")
    return moment.astimezone(timezone.utc) if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


def read_history(data: Mapping[str, Any]) -> Results:
    if data["format"] != HISTORY_FORMAT:
        raise ValueError(f"it has format {data['format']}, and this dbt-odcs reads format {HISTORY_FORMAT}")
    results = Results(history_target=data["target"])
    for row in data["clauses"]:
        points = sorted(map(_point, row["points"].split(",")), key=lambda point: point.at)
        series = Series(tuple(points), *map(row.get, ("unit", "promised", "message", "contract_version", "tolerated")))
        results.by_node.setdefault(row["node_id"], {})[row["clause"]] = series
    return results


def _point(packed: str) -> Point:
    at, stage, status, *numbers = packed.split("|")
    measured, limit, held = (float(number) if number else None for number in [*numbers, ""][:3])
    return Point(utc(at), ResultStatus(status), measured, limit, stage, int(held or 0))
