"""Reads a cron expression."""

from collections.abc import Iterable
from datetime import datetime

from cronsim import CronSim, CronSimError

from dbt_odcs.model.service_levels import Schedule

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_DAYS = {CronSim.LAST: "L", CronSim.LAST_WEEKDAY: "LW"}


def parse_schedule(text: str) -> Schedule | str:
    """Returns the schedule, or a string that says why it cannot be read."""
    cron = " ".join(text.split())
    expression = _SHORTHANDS.get(cron.lower(), cron)
    if len(expression.split()) != 5:
        return "it does not have five fields"
    try:
        parsed = CronSim(expression, datetime(2000, 1, 1))
        next(parsed)
    except CronSimError as error:
        return str(error).lower()
    except StopIteration:
        return "it names no day that exists"
    days = [_DAYS.get(day, str(day)) for day in sorted(parsed.days)]
    weekdays = sorted({_weekday(each) for each in parsed.weekdays})
    has_every_day = {str(day) for day in range(1, 32)} <= {*days}
    has_every_weekday = {*"0123456"} <= {*weekdays}
    if not parsed.day_and and (has_every_day or has_every_weekday):
        has_every_day = has_every_weekday = True
    return Schedule(
        cron,
        minutes=_unless_all(parsed.minutes, 60),
        hours=_unless_all(parsed.hours, 24),
        days=() if has_every_day else tuple(days),
        months=_unless_all(parsed.months, 12),
        weekdays=() if has_every_weekday else tuple(weekdays),
        either_day=not (parsed.day_and or has_every_day),
    )


def _weekday(item: int | tuple[int, int]) -> str:
    if isinstance(item, int):
        return str(item % 7)
    return f"{item[0] % 7}L" if item[1] == CronSim.LAST else f"{item[0] % 7}#{item[1]}"


def _unless_all(values: Iterable[int], count: int) -> tuple[int, ...]:
    listed = tuple(sorted(values))
    return () if len(listed) == count else listed
