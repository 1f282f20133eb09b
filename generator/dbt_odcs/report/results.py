"""What dbt found for each clause, and the history that the on-run-end hooks copy out of the warehouse."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from enum import Enum
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from dbt_odcs.odcs.durations import parse_moment

HISTORY_FORMAT = 1
BUILD = "dbt.build"  # the clause that says whether dbt built and published the model
PARENT = "dbt.parent"  # of a view: says that a table under it was rebuilt
QUARANTINE = "dbt.quarantine"  # counts the rows that a model's quarantine table holds after a build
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
    hash: str | None = None  # of the arguments that it was checked with
    failed_parents: str | None = None  # of a skipped build, between commas

    @property
    def blocked(self) -> bool:
        return self.stage == "blocked"

    @property
    def is_monitor(self) -> bool:
        return (self.kind or "").endswith(".anomaly")

    @property
    def expected(self) -> tuple[float, float] | None:
        """A monitor's range, which it promises as `1,200 to 1,950` or `0% to 10%`."""
        ends = re.fullmatch(r"([0-9.]+)%? to ([0-9.]+)%?", (self.promised or "").replace(",", ""))
        return (float(ends[1]), float(ends[2])) if ends and self.is_monitor else None

    @property
    def is_hand_written(self) -> bool:
        return self.contract is None or self.hash == "hand-written"

    @property
    def is_breach(self) -> bool:
        return self.verdict in (Verdict.FAIL, Verdict.ERROR)

    @property
    def is_only_held(self) -> bool:
        """Whether the bad rows all went to the quarantine, so that readers do not have them."""
        return self.verdict is Verdict.WARN and self.held > 0 and not self.tolerated

    @property
    def is_late(self) -> bool:
        return self.measured is None or self.limit is None or self.measured > self.limit


class Window(NamedTuple):
    days: int
    target_percent: float


@dataclass
class Results:
    by_node: dict[str, dict[str, tuple[Result, ...]]] = field(default_factory=dict)  # by clause, oldest first
    aging: dict[str, dict[str, str]] = field(default_factory=dict)  # by node and clause, the status when overdue
    target: str | None = None
    settings_target: str | None = None  # the name under `targets:` that applied, where history recorded the run
    given_target: str | None = None  # by --target, where history did not record the run
    has_history: bool = False
    copied_at: datetime | None = None  # when the last recorded run ended
    window: Window | None = None

    @property
    def as_of(self) -> datetime | None:
        return max((found[-1].at for each in self.by_node.values() for found in each.values()), default=None)

    def add(self, node: str, clause: str, results: Iterable[Result]) -> None:
        """Adds results. If two have the same time, the one that is added later wins."""
        known = self.by_node.setdefault(node, {})
        by_time = {result.at: result for result in (*known.get(clause, ()), *results)}
        known[clause] = tuple(by_time[at] for at in sorted(by_time))

    def set_aging(self, clauses: Iterable[Mapping[str, str]]) -> None:
        """As the macro `_aging_clauses` gives them."""
        for each in clauses:
            self.aging.setdefault(each["node_id"], {})[each["clause"]] = each["overdue"]


def expectation_id(contract: str, table: str) -> str:
    """What the macro `_tested_node` records an expectation's results under, in place of the table's own id."""
    return f"expectation.{contract}.{table}"


def counted_once(results: tuple[Result, ...]) -> tuple[Result, ...]:
    """`dbt run` and a later `dbt test` judge one build twice, so the gate's result gives way to a test that agrees."""
    return (*(first for first, then in pairwise(results) if not _is_repeat(first, then)), *results[-1:])


def _is_repeat(first: Result, then: Result) -> bool:
    return (first.stage, then.stage, first.verdict) == ("gate", "test", then.verdict)


@cache
def utc(text: str) -> datetime:
    moment = parse_moment(text)
    if not isinstance(moment, datetime):
        raise ValueError(f"`{text}` is not a timestamp")
    return moment.astimezone(timezone.utc) if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


_TEXTS = ("promised", "message", "tolerated", "contract_version", "contract_id", "terms_hash", "failed_parents")


def result_of(row: Mapping[str, Any], at: datetime) -> Result:
    """Makes a result from a row of the results table."""
    numbers = row.get("measured"), row.get("limit_value")
    rest = row["stage"], row.get("held_rows") or 0, row.get("unit"), row.get("check_type"), *map(row.get, _TEXTS)
    return Result._make((at, Verdict(row["status"]), *numbers, *rest))


def read_history(data: Mapping[str, Any], results: Results) -> None:
    """Adds a copy, as macros/results/copies.sql writes it, to those that are older."""
    if data["format"] != HISTORY_FORMAT:
        raise ValueError(f"it has format {data['format']}, and this dbt-odcs reads format {HISTORY_FORMAT}")
    results.target, results.settings_target, results.has_history = data["target"], data.get("settings_target"), True
    results.copied_at = utc(data["until"]) if "until" in data else None
    results.window = Window(*data["window"]) if "window" in data else None
    for row in data["clauses"]:
        points = (_point(row, *cells.split("|")) for cells in row["points"].split(","))
        *earlier, last = sorted(points, key=lambda each: each.at)
        results.add(row["node_id"], row["clause"], [*earlier, Result._make((*last[:8], *map(row.get, _TEXTS)))])
        results.aging.get(row["node_id"], {}).pop(row["clause"], None)
    results.set_aging(data.get("aging", ()))


def _point(row: Mapping[str, Any], at: str, stage: str, status: str, *numbers: str) -> Result:
    *figures, expected = [*numbers, "", ""][:4]
    measured, limit, held = (float(text) if text else None for text in figures)
    rest = stage, int(held or 0), row["unit"], row.get("check_type"), expected or None
    return Result(utc(at), Verdict(status), measured, limit, *rest)
