"""Parses durations and points in time."""

import re
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

from dbt_odcs.model import Duration, has_variable

# macros/engine/generated_tables.sql is written from these units.
SECONDS_IN = {
    name: Decimal(size)
    for size, names in {
        "0.001": "ms millisecond milliseconds millis",
        "1": "s sec secs second seconds",
        "60": "m min mins minute minutes",
        "3600": "h hr hrs hour hours",
        "86400": "d day days",
        "604800": "w wk wks week weeks",
    }.items()
    for name in names.split()
}
MONTHS_IN = dict.fromkeys(("mo", "mos", "month", "months"), 1) | dict.fromkeys(("y", "yr", "yrs", "year", "years"), 12)
_LONGEST = Duration(months=12 * 1000).approximate_seconds

_AMOUNT = r"([0-9]{1,15}(?:\.[0-9]{1,9})?)"
_PART = re.compile(rf"{_AMOUNT}\s*([a-z]+)\s*")
_ISO = re.compile("p{0}y)?{0}m)?{0}w)?{0}d)?(?:t{0}h)?{0}m)?{0}s)?)?".format(f"(?:{_AMOUNT}"))
_ISO_UNITS = ("y", "mo", "w", "d", "h", "min", "s")
_CLOCK = r"(\d{1,2}):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?\s*(Z|UTC|[-+]\d\d(?::?\d\d)?)?"
_MOMENT = re.compile(rf"(\d{{4}})-(\d\d?)-(\d\d?)(?:[T ]\s*{_CLOCK})?", re.IGNORECASE | re.ASCII)
_TIME = re.compile(_CLOCK, re.IGNORECASE | re.ASCII)


def parse_duration(text: str) -> Duration | str | None:
    """`2h`, `1 day 12 hours` or `PT2H`. Text with a `${VAR}` is left for dbt, and prose gives None."""
    if has_variable(text):
        return text
    parts = _parts(text.strip().lower())
    if not parts:
        return None
    seconds, months = Decimal(0), Decimal(0)
    for amount, unit in parts:
        if unit in MONTHS_IN:
            months += Decimal(amount) * MONTHS_IN[unit]
        elif unit in SECONDS_IN:
            seconds += Decimal(amount) * SECONDS_IN[unit]
        else:
            return None
    duration = Duration(seconds + months % 1 * 30 * SECONDS_IN["d"], int(months))
    return duration if duration.approximate_seconds <= _LONGEST else None


def uses_bare_m(text: str) -> bool:
    return any(unit == "m" for _, unit in _parts(text.strip().lower()))


def _parts(text: str) -> list[tuple[str, str]]:
    if len(text) > 200:
        return []
    if iso := _ISO.fullmatch(text):
        return [(amount, unit) for amount, unit in zip(iso.groups(), _ISO_UNITS, strict=True) if amount]
    return [] if _PART.sub("", text) else _PART.findall(text)


def parse_moment(text: str) -> date | datetime | time | None:
    """An ISO date, timestamp or time of day, with its offset if it has one."""
    try:
        if match := _TIME.fullmatch(text.strip()):
            return _time(*match.groups())
        if match := _MOMENT.fullmatch(text.strip()):
            day = date(*map(int, match.groups()[:3]))
            return datetime.combine(day, _time(*match.groups()[3:])) if match[4] else day
    except ValueError:
        pass
    return None


def _time(hour: str, minute: str, second: str | None, fraction: str | None, offset: str | None) -> time:
    zone = None
    if offset:
        digits = re.sub(r"\D", "", offset).ljust(4, "0")
        shift = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
        zone = timezone(-shift if offset.startswith("-") else shift)
    return time(int(hour), int(minute), int(second or 0), int((fraction or "").ljust(6, "0")[:6]), zone)
