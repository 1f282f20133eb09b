"""What dbt found for each clause, and the history that the on-run-end hooks copy out of the warehouse."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from enum import Enum
from itertools import pairwise
from typing import Any, NamedTuple

from dbt_odcs.odcs.durations import parse_moment

HISTORY_FORMAT = 1
BUILD = "dbt.build"  # the clause that says whether dbt built and published the model
AGED = "aged"  # the stage of a freshness result that was carried forward in time, and not measured


class Verdict(str, Enum):
    """From the worst to the best."""

    FAIL = "fail"
    ERROR = "error"
    WARN = "warn"
    UNKNOWN = "unknown"
    SKIPPED = "skipped"
    PASS = "pass"

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)


class Result(NamedTuple):
    """History copies the texts of a clause's newest published result and of its newest blocked one, and no others."""

    at: datetime
    verdict: Verdict
    measured: float | None = None
    limit: float | None = None
    stage: str = "test"
    held: int = 0  # rows that were quarantined
    unit: str | None = None
    kind: str | None = None  # the macros' name for the check
    promised: str | None = None
    message: str | None = None
    tolerated: str | None = None  # the reason
    version: str | None = None  # the contract's
    contract: str | None = None  # its id
    terms: str | None = None  # a hash of the arguments that it was checked with
    failed_parents: str | None = None  # of a skipped build, between commas

    @property
    def blocked(self) -> bool:
        return self.stage == "blocked"

    @property
    def is_hand_written(self) -> bool:
        return self.contract is None or self.terms == "hand-written"

    @property
    def is_breach(self) -> bool:
        return self.verdict in (Verdict.FAIL, Verdict.ERROR)

    @property
    def is_late(self) -> bool:
        return self.measured is None or self.limit is None or self.measured > self.limit

    @property
    def spends_budget(self) -> bool:
        """Passing only `warn_after` does not."""
        is_early_warning = self.verdict is Verdict.WARN and self.kind == "freshness" and not self.is_late
        return not (self.blocked or self.verdict is Verdict.PASS or is_early_warning)


class Incident(NamedTuple):
    started_at: datetime
    ended_at: datetime | None = None
    reached_readers_at: datetime | None = None  # None where no published row is known to have broken the clause
    failed_runs: int = 0
    blocked_runs: int = 0


class Stretch(NamedTuple):
    """The results of one verdict in a thirtieth of the window."""

    first: datetime
    last: datetime
    verdict: Verdict
    blocked: bool
    lowest: float
    highest: float
    limit: float | None


class Summary(NamedTuple):
    """What the views had of a clause at one time."""

    until: datetime | None = None
    counts: tuple[int, ...] = (0, 0, 0)  # checks, breaches and blocked builds
    incidents: tuple[Incident, ...] = ()
    stretches: tuple[Stretch, ...] = ()


class Window(NamedTuple):
    days: int
    target_percent: float


@dataclass
class Results:
    by_node: dict[str, dict[str, tuple[Result, ...]]] = field(default_factory=dict)  # by clause, oldest first
    summaries: dict[str, dict[str, Summary]] = field(default_factory=dict)
    summarized_at: dict[str, datetime] = field(default_factory=dict)  # by node
    target: str | None = None
    given_target: str | None = None  # by --target, where history did not record the run
    has_history: bool = False
    window: Window | None = None

    @property
    def as_of(self) -> datetime | None:
        return max((found[-1].at for each in self.by_node.values() for found in each.values()), default=None)

    def add(self, node: str, clause: str, results: Iterable[Result]) -> None:
        """Of two for one time, the later wins."""
        known = self.by_node.setdefault(node, {})
        by_time = {result.at: result for result in (*known.get(clause, ()), *results)}
        known[clause] = tuple(by_time[at] for at in sorted(by_time))

    def summary(self, node: str, clause: str) -> Summary:
        return self.summaries.get(node, {}).get(clause, Summary())._replace(until=self.summarized_at.get(node))


def expectation_id(contract: str, table: str) -> str:
    """What the macro `_tested_node` records an expectation's results under, in place of the table's own id."""
    return f"expectation.{contract}.{table}"


def counted_once(results: tuple[Result, ...]) -> tuple[Result, ...]:
    """`dbt run` and a later `dbt test` judge one build twice, so the gate's result gives way to a test that agrees."""
    return (*(first for first, then in pairwise(results) if not is_repeat(first, then)), *results[-1:])


def is_repeat(first: Result, then: Result) -> bool:
    return (first.stage, then.stage, first.verdict) == ("gate", "test", then.verdict)


def utc(text: str) -> datetime:
    moment = parse_moment(text)
    if not isinstance(moment, datetime):
        raise ValueError(f"`{text}` is not a timestamp")
    return moment.astimezone(timezone.utc) if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


_TEXTS = ("promised", "message", "tolerated", "contract_version", "contract_id", "terms_hash", "failed_parents")


def read_history(data: Mapping[str, Any], results: Results) -> None:
    """Adds a copy, as macros/results/copies.sql writes it, to those that are older."""
    if data["format"] != HISTORY_FORMAT:
        raise ValueError(f"it has format {data['format']}, and this dbt-odcs reads format {HISTORY_FORMAT}")
    results.target, results.has_history = data["target"], True
    results.window = Window(*data["window"]) if "window" in data else None
    for row in data["clauses"]:
        *earlier, last = sorted((_result(row, *cells) for cells in _cells(row["points"])), key=lambda each: each.at)
        results.add(row["node_id"], row["clause"], [*earlier, Result._make((*last[:8], *map(row.get, _TEXTS)))])
    found: dict[str, dict[str, Summary]] = defaultdict(lambda: defaultdict(Summary))
    for name, read in (("counts", _counts), ("incidents", _incidents), ("stretches", _stretches)):
        for node, clause, packed in data.get(name, ()):
            values: dict[str, Any] = {name: tuple(read(packed))}
            found[node][clause] = found[node][clause]._replace(**values)
    for node in data.get("summarized", ()):
        results.summaries[node], results.summarized_at[node] = found[node], utc(data["until"])


def _cells(packed: str) -> list[list[str]]:
    return [each.split("|") for each in packed.split(",")]


def _number(text: str) -> float | None:
    return float(text) if text else None


def _result(row: Mapping[str, Any], at: str, stage: str, status: str, *numbers: str) -> Result:
    measured, limit, held = map(_number, [*numbers, ""][:3])
    return Result(utc(at), Verdict(status), measured, limit, stage, int(held or 0), row["unit"], row.get("check_type"))


def _counts(packed: str) -> Iterator[int]:
    return map(int, packed.split("|"))


def _incidents(packed: str) -> Iterator[Incident]:
    for start, end, reached, failed, blocked in sorted(_cells(packed), key=lambda cells: utc(cells[0])):
        yield Incident(
            utc(start), utc(end) if end else None, utc(reached) if reached else None, int(failed), int(blocked)
        )


def _stretches(packed: str) -> Iterator[Stretch]:
    for first, last, status, blocked, lowest, highest, limit in _cells(packed):
        values = float(lowest), float(highest), _number(limit)
        yield Stretch(utc(first), utc(last), Verdict(status), blocked == "1", *values)
