"""Promises about time and completeness."""

from dataclasses import dataclass, field
from datetime import datetime, time
from enum import Enum

from dbt_odcs.model.checks import ColumnPath, Limit
from dbt_odcs.model.durations import Duration
from dbt_odcs.model.element import Element


class ServiceLevelKind(str, Enum):
    LATENCY = "latency"
    FREQUENCY = "frequency"
    COMPLETENESS = "completeness"
    RETENTION = "retention"
    TIME_OF_AVAILABILITY = "timeOfAvailability"
    THROUGHPUT = "throughput"
    ERROR_RATE = "errorRate"
    ROW_LATENCY = "rowLatency"  # a latency with the option `arrived_at`
    END_OF_SUPPORT = "endOfSupport"
    END_OF_LIFE = "endOfLife"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Schedule:
    """A cron expression, with each field spelled out. A field that allows every value is empty."""

    cron: str = field(compare=False)
    minutes: tuple[int, ...]
    hours: tuple[int, ...]
    days: tuple[str, ...]  # of the month; `L` is its last, and `LW` its last weekday
    months: tuple[int, ...]
    weekdays: tuple[str, ...]  # 0 is Sunday; `1#2` is the month's second Monday, and `5L` its last Friday
    either_day: bool  # where both are given, cron takes a day that matches one of them


@dataclass(frozen=True, slots=True, kw_only=True)
class ServiceLevel(Element):
    """An entry of `slaProperties`, once for each object that it covers. `name` is its property as written."""

    kind: ServiceLevelKind
    text: str  # value and unit as written
    table: str | None = None  # the object's name
    columns: tuple[ColumnPath, ...] = ()
    duration: Duration | str | None = None  # text where it holds a `${VAR}`
    warn_after: Duration | str | None = None
    percent: Limit | None = None
    schedule: Schedule | None = None
    deadline: time | None = None  # with its offset, if it has one
    rows: Limit | None = None  # in each `period`
    period: str | None = None  # hour, day or week
    arrival: ColumnPath | None = None
    date: datetime | None = None  # always with a zone
    warns: bool = False
    informative: str | None = None  # why it is documentation only
    problem: str | None = None  # why it cannot be enforced
