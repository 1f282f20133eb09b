"""Which monitors the option `anomalies` gives an object."""

import re
from collections.abc import Iterator
from typing import Any

from dbt_odcs.clauses import kinds
from dbt_odcs.model import ClauseKind, Column, ColumnPath, Table
from dbt_odcs.model.types import NUMERIC, TEMPORAL

_MOST_VALUES = 50  # of an enum whose mix is watched; each is an aggregate
_KEY_NAME = re.compile(r"(?i:(^|[_ ])(id|key|pk|sk|fk|uuid))$|[a-z](Id|ID|Key)$")

Monitor = tuple[ClauseKind, tuple[ColumnPath, ...], dict[str, Any]]


def monitors_of(table: Table) -> Iterator[Monitor]:
    """The kind, columns and limits of each. A key or a time is watched only if `columns` names it, and for nulls."""
    option = table.options.anomalies
    if option is None or (time := table.column((option.time,))) is None:
        return
    limits = {"time": option.time, "period": option.period}
    limits |= {"timezone": time.default_timezone} if time.default_timezone else {}
    yield kinds.ROW_COUNT_ANOMALY, (), limits
    for column in table.columns:
        is_left_out = column is time or _is_time(column) or _is_key(column, table)
        if is_left_out if option.columns is None else column.path[0] not in option.columns:
            continue
        yield kinds.NULLS_ANOMALY, (column.path,), limits
        if is_left_out:
            continue
        if enum := column.check(kinds.ENUM):
            values = tuple(value for value in enum.value if value is not None)
            # If values change over time, the newest rows always have a different mix from the old ones.
            if 1 < len(values) <= _MOST_VALUES and not column.options.transitions:
                yield kinds.MIX_ANOMALY, (column.path,), {**limits, "value": values}
        elif column.type.kind in NUMERIC or column.logical_type in ("integer", "number"):
            yield kinds.SIZE_ANOMALY, (column.path,), limits


def _is_time(column: Column) -> bool:
    return column.logical_type in TEMPORAL or column.type.kind in TEMPORAL


def _is_key(column: Column, table: Table) -> bool:
    is_linked = any(column.path in link.columns for link in table.relationships)
    return bool(column.in_primary_key or column.check(kinds.UNIQUE) or is_linked or _KEY_NAME.search(column.path[0]))
