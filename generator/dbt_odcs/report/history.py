"""Works out ageing, statuses, incidents and error budgets, by running the SQL of the history views on SQLite."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from dbt_odcs.report.macros import Macros
from dbt_odcs.report.results import AGED, Result, Results, Verdict
from dbt_odcs.report.wording import quantity

# Times are whole microseconds since 1970 there.
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=timezone.utc), timedelta(microseconds=1)
_TYPES = {"integer": "integer", "number": "real", "timestamp": "integer", "plus_seconds": "{1} + {0} * 1000000"}
_DBT = SimpleNamespace(
    concat=" || ".join,
    datediff=lambda start, end, unit: {"second": f"({end} / 1000000 - {start} / 1000000)"}[unit],
    dateadd=lambda unit, count, start: {"day": f"({start} + {count} * 86400000000)"}[unit],
)
_COLUMNS = "node_id, clause, checked_at, check_type, stage, status, measured, limit_value, tolerated"
_KNOWN = "select *, false as is_edited from known"


class Incident(NamedTuple):
    started_at: datetime
    ended_at: datetime | None
    reached_readers_at: datetime | None  # None where no published row is known to have broken the clause
    failed_runs: int
    blocked_runs: int

    def seconds(self, now: datetime) -> float:
        return ((self.ended_at or now) - self.started_at).total_seconds()


class Budget(NamedTuple):
    checks: int
    breaches: int
    blocked_builds: int
    compliance_percent: float | None
    allowed_breaches: float
    remaining_percent: float | None  # below 0 when it is overspent, and None where there is no budget


@dataclass(slots=True)
class ClauseHistory:
    results: list[Result] = field(default_factory=list)  # oldest first, with those of the stage `aged`
    published: Result | None = None  # the one that is true of what readers have
    blocking: Result | None = None  # its failure in the last build, which was not published
    incidents: list[Incident] = field(default_factory=list)  # oldest first
    budget: Budget | None = None

    def at(self, microseconds: int) -> Result:
        moment = _moment(microseconds)
        return next(result for result in reversed(self.results) if result.at == moment)


def analyze(results: Results, package: Path, now: datetime) -> dict[str, dict[str, ClauseHistory]]:
    """Returns the analysis by node, and then by clause."""
    macros = Macros(package, {"dbt": _DBT}, _history_templates=lambda: {**_TYPES, "utc_now": _number(now)})
    found = {
        node: {clause: ClauseHistory([*each]) for clause, each in clauses.items()}
        for node, clauses in results.by_node.items()
    }
    with closing(sqlite3.connect(":memory:")) as database:
        _load(database, macros, results)
        aged = "select node_id, clause, measured_at, checked_at, measured, status from known where stage = ?"
        carried: dict[tuple[str, str], list[Result]] = defaultdict(list)
        for node, clause, measured_at, at, age, status in database.execute(aged, [AGED]):
            carried[node, clause].append(_aged(found[node][clause].at(measured_at), _moment(at), age, Verdict(status)))
        for (node, clause), more in carried.items():
            found[node][clause].results = sorted(found[node][clause].results + more, key=lambda result: result.at)

        columns = "node_id, clause, published_status, published_checked_at, blocked_at"
        statuses = f"select {columns} from ({macros._clause_statuses(_KNOWN)})"
        for node, clause, status, published_at, blocked_at in database.execute(statuses):
            history = found[node][clause]
            history.published = history.at(published_at) if status else None
            history.blocking = history.at(blocked_at) if blocked_at else None

        incidents = f"{macros._incidents(_KNOWN)} order by started_at"
        for node, clause, start, end, reached, *counts in database.execute(incidents):
            times = _moment(start), _moment(end) if end else None, _moment(reached) if reached else None
            found[node][clause].incidents.append(Incident(*times, *counts))

        budgets = database.execute(macros._error_budgets(_KNOWN, *results.window)) if results.window else ()
        for node, clause, *figures in budgets:
            found[node][clause].budget = Budget(*figures)
    return found


def _load(database: sqlite3.Connection, macros: Macros, results: Results) -> None:
    """Leaves the table `known`, which has the results and the aged ones."""
    database.create_function("floor", 1, lambda value: value and math.floor(value))
    database.execute(f"create table results ({', '.join(macros._history_columns())})")
    rows = _rows(results, ("build", *macros._service_level_kinds()))
    database.executemany(f"insert into results ({_COLUMNS}) values (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    database.execute("create index by_time on results (node_id, checked_at)")
    database.execute("create table aging (node_id, clause, overdue)")
    aging = ((node, *each) for node, clauses in results.aging.items() for each in clauses.items())
    database.executemany("insert into aging values (?, ?, ?)", aging)
    known = macros._with_aged_results(
        "from results where true", "select * from aging", "node_id in (select node_id from aging)"
    )
    database.execute(f"create table known as {known}")


def _rows(results: Results, whole_kinds: Sequence[str]) -> Iterator[tuple[object, ...]]:
    """Yields the rows to load.

    For most clauses only the newest results matter, as they have no incident and no budget.
    """
    for node, clauses in results.by_node.items():
        for clause, found in clauses.items():
            is_whole = found[-1].kind in whole_kinds or any(each.is_breach for each in found)
            for each in found if is_whole else {each.blocked: each for each in found}.values():
                outcome = each.kind, each.stage, each.verdict.value, each.measured, each.limit, each.tolerated
                yield node, clause, _number(each.at), *outcome


def _aged(measured: Result, at: datetime, age: float, verdict: Verdict) -> Result:
    result = measured._replace(at=at, measured=age, stage=AGED, verdict=verdict)
    if not result.is_late or measured.tolerated:
        return result
    promised = result.promised or f"at most {quantity(result.limit, 'seconds')}"
    message = f"the newest row is {quantity(age, 'seconds', result.limit)} old, the contract promises {promised}"
    return result._replace(message=message)


def _number(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def _moment(microseconds: int) -> datetime:
    return _EPOCH + microseconds * _MICROSECOND
