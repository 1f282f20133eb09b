"""Promises about time and completeness."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from dbt_odcs.model.checks import ColumnPath, Limit
from dbt_odcs.model.durations import Duration
from dbt_odcs.model.element import Element


class ServiceLevelKind(str, Enum):
    LATENCY = "latency"
    FREQUENCY = "frequency"
    COMPLETENESS = "completeness"
    RETENTION = "retention"
    END_OF_SUPPORT = "endOfSupport"
    END_OF_LIFE = "endOfLife"
    OTHER = "other"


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
    date: datetime | None = None  # always with a zone
    warns: bool = False
    informative: str | None = None  # why it is documentation only
    problem: str | None = None  # why it cannot be enforced
