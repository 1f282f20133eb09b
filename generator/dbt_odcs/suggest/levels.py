"""Proposes completeness, freshness and anomaly monitors."""

import math
from collections.abc import Iterator

from dbt_odcs.suggest.profile import Measured, Profile, Suggestion

_HOUR = 3600
_LOAD_WORDS = frozenset({"loaded", "ingested", "synced", "inserted", "updated", "modified", "etl"})


def presence(profile: Profile, column: Measured) -> Iterator[Suggestion]:
    if not column.nulls and _is_surely_full(profile, column):
        yield Suggestion((column.name,), "required", True, f"no null in {profile.rows:,} rows")
        return
    shares = [[each.nulls / each.rows for each in history] for history in column.histories() if history]
    worst = max([column.nulls / profile.rows, *(share for history in shares for share in history)])
    rise = max([0, *(history[-1] - history[0] for history in shares)])
    # Four standard deviations of a small batch, the trend so far once more, and room for a bad week.
    allowed = 1.2 * worst + 4 * math.sqrt(worst * (1 - worst) / min(profile.rows, 500)) + rise + 0.05
    if (percent := 5 * math.floor(20 * (1 - allowed))) >= 25:
        evidence = f"{column.filled / profile.rows:.1%} of {profile.rows:,} rows, {1 - worst:.1%} in the worst quarter"
        yield Suggestion((column.name,), "completeness", percent, evidence)


def _is_surely_full(profile: Profile, column: Measured) -> bool:
    """One null fails `required`, and readings go missing more often than labels.

    Only the column itself counts, so that the same rows get the same clause in every model that passes them on.
    """
    if column.is_identifier and column.distinct == profile.rows:
        return True
    is_reading = column.kind in ("fraction", "integer") and not column.is_identifier
    return profile.rows >= (500 if is_reading else 200)


def freshness(profile: Profile) -> Iterator[Suggestion]:
    """Proposes a latency, on the column that best shows when rows last arrived."""
    found = []
    for column in profile.columns.values():
        hours, longest = column.pauses or (0, None)
        if column.low is None or column.high is None or not (hours and longest):
            continue
        age = max(profile.now - column.high, 0) / _HOUR
        # Two weeks include a weekend. A column with many future times holds planned dates, and not events.
        has_rhythm = hours >= 12 and column.high - column.low >= max(14 * 24, 8 * longest) * _HOUR
        if has_rhythm and age <= 2 * longest + 48 and column.nonzero >= 0.99 * column.filled:
            # A table that is loaded once a day is a day old before each load, however dense its times are.
            days = math.ceil((2 * max(longest, age) + 24) / 24)
            evidence = f"the newest value is {age:.0f}h old, and the longest pause was {longest:.0f}h"
            found.append(
                (days, _LOAD_WORDS.isdisjoint(column.words), Suggestion((column.name,), "latency", days, evidence))
            )
    if found:
        yield min(found, key=lambda each: each[:2])[2]


def anomalies(profile: Profile) -> Iterator[Suggestion]:
    """Proposes monitors on the first time column that is never updated, if it has enough rows and days and is up to
    date.
    """
    for column in profile.columns.values():
        _, longest = column.pauses or (0, None)
        if column.low is None or column.high is None or not longest or {"updated", "modified"} & {*column.words}:
            continue
        days, age = (column.high - column.low) / _HOUR / 24, (profile.now - column.high) / _HOUR
        is_steady = longest <= 4 * 24 and age <= longest + 24 and column.nonzero >= 0.99 * profile.rows
        if is_steady and days >= 28 and profile.rows >= 10 * days:
            yield Suggestion((column.name,), "anomalies", True, f"{days:.0f} days of {profile.rows / days:,.0f} rows")
            return
