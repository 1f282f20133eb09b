"""Reads the service levels about deadlines, throughput and the latency of each row."""

import re
from dataclasses import replace
from datetime import time, timedelta
from decimal import Decimal

from dbt_odcs.diagnostics import Diagnostics, suggest
from dbt_odcs.model import Kind, ServiceLevel, ServiceLevelKind, Skipped, Table
from dbt_odcs.model.checks import REPEATED_STEPS
from dbt_odcs.odcs.durations import parse_moment
from dbt_odcs.odcs.fields import Fields, parse_limit
from dbt_odcs.odcs.references import find_column

_SCHEDULED = (ServiceLevelKind.LATENCY, ServiceLevelKind.FREQUENCY, ServiceLevelKind.TIME_OF_AVAILABILITY)
_UNCHECKED = (ServiceLevelKind.OTHER, ServiceLevelKind.END_OF_SUPPORT, ServiceLevelKind.END_OF_LIFE)
_RATE = re.compile(r"(?i)(\S+?) *(?:rows?|records?|events?|messages?)? *(?:/|per ) *(hour|hr|h|day|d|week|wk|w)")
_PERIODS = {"h": "hour", "d": "day", "w": "week"}


def with_schedule(level: ServiceLevel, fields: Fields) -> ServiceLevel:
    """A schedule that is not read is reported, and the rest of the clause holds on every day."""
    if not fields.node.get("schedule") or level.kind in _UNCHECKED:
        return level
    reason = "this service level is checked on every day"
    if level.kind in _SCHEDULED:
        from dbt_odcs.odcs.schedules import parse_schedule  # few contracts need cronsim

        text = fields.lenient().text("schedule") or ""
        schedule = parse_schedule(text)
        if not isinstance(schedule, str):
            attributes = {key: value for key, value in level.attributes.items() if key != "schedule"}
            return replace(level, schedule=schedule, attributes=attributes)
        reason = f"`{text:.60}` is not a cron expression ({schedule}), so {reason}"
    return replace(level, skipped=(*level.skipped, Skipped("schedule", fields.where("schedule"), reason)))


def with_deadline(level: ServiceLevel) -> ServiceLevel:
    moment = parse_moment(level.text)
    if not isinstance(moment, time) or abs(moment.utcoffset() or timedelta()) > timedelta(hours=14):
        return replace(level, problem=f"`{level.text}` is not a time of day such as `09:00` or `09:00-08:00`")
    return replace(level, deadline=moment.replace(microsecond=0))


def with_rate(level: ServiceLevel) -> ServiceLevel:
    rate = _RATE.fullmatch(level.text)
    rows = parse_limit(rate[1]) if rate else None
    if not rate or rows is None:
        return replace(level, problem=f"`{level.text}` is not a number of `rows/hour`, `rows/day` or `rows/week`")
    if isinstance(rows, Decimal) and rows <= 0:
        return replace(level, problem=f"every table has at least `{level.text}`; promise more than 0")
    return replace(level, rows=rows, period=_PERIODS[rate[2][0].lower()])


def as_row_latency(level: ServiceLevel, fields: Fields) -> ServiceLevel:
    """With `arrived_at`, a latency is about each row, and not about the newest."""
    options = level.options
    if options.arrived_at is None:
        if options.percentile is not None:
            hint = "Name the column that says when each row arrived."
            message = "The option `percentile` needs `arrived_at`"
            fields.diagnostics.error(level.where("option percentile"), "missing-key", message, hint)
        return level
    if options.warn_after is not None:
        message, hint = "`warn_after` does not apply to a latency with `arrived_at`", "Remove it."
        fields.diagnostics.error(level.where("option warn_after"), "unknown-option", message, hint)
    percent = Decimal(100) if options.percentile is None else options.percentile
    if percent <= 1:
        message, hint = f"`percentile` must be a percentage above 1, not `{percent}`", "Write 95 for 95% of the rows."
        fields.diagnostics.error(level.where("option percentile"), "invalid-value", message, hint)
    return replace(level, kind=ServiceLevelKind.ROW_LATENCY, percent=percent)


def with_arrival(level: ServiceLevel, table: Table, diagnostics: Diagnostics) -> ServiceLevel:
    name = level.options.arrived_at or ""
    column = find_column(table.columns, name.removeprefix(f"{table.name}."))
    if column is None and "element" in level.locations:
        message = f"The option `arrived_at` names `{name}`, which is not a property of `{table.name}`"
        hint = suggest(name, (each.name for each in table.columns))
        diagnostics.error(level.where("option arrived_at"), "invalid-value", message, hint)
    if column is None or REPEATED_STEPS.intersection(column.path):
        return replace(level, problem=f"`{table.name}` has no column `{name}`")
    if Kind.TIMESTAMP not in (column.type.kind, column.logical_type):
        return replace(level, problem=f"`arrived_at` names `{name}`, which is not a timestamp")
    return replace(level, arrival=column.path)
