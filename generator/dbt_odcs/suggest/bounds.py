"""Bounds that catch a flipped sign or another unit, and leave room for everything else."""

import math
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Context
from itertools import pairwise

from dbt_odcs.suggest.profile import Measured, Quarter, Suggestion

_DEGREES = {"lat": 90, "latitude": 90, "lon": 180, "lng": 180, "longitude": 180}
_SIGNED = frozenset(
    [
        "temp",
        "temperature",
        "celsius",
        "dewpoint",
        "delta",
        "change",
        "diff",
        "difference",
        "balance",
        "profit",
        "margin",
        "net",
        "pnl",
        "growth",
        "delay",
        "offset",
        "adjustment",
        "gain",
        "variance",
        "anomaly",
        "altitude",
        "elevation",
    ]
)
_GROWING = frozenset(
    [
        "cum",
        "cumulative",
        "running",
        "lifetime",
        "ytd",
        "odometer",
        "seq",
        "sequence",
        "serial",
        "index",
        "rank",
        "version",
        "year",
        "date",
        "epoch",
        "ts",
        "timestamp",
        "at",
    ]
)


def bounds(column: Measured) -> Iterator[Suggestion]:
    low, high, words = column.low, column.high, column.words
    if column.kind not in ("integer", "fraction") or column.is_identifier or low is None or high is None:
        return
    if not (math.isfinite(low) and math.isfinite(high)):
        return
    size, seen = max(-low, high), f"from {_shown(low)} to {_shown(high)} in {column.filled:,} rows"
    histories = [[each for each in history if each.size is not None] for history in column.histories()]
    if size <= _DEGREES.get(words[-1], -1) and column.kind == "fraction":
        far = _DEGREES[words[-1]]
    elif column.nonzero < 30 or not _GROWING.isdisjoint(words) or any(map(_grows, histories)):
        far = 0
    else:
        far = _rounded_up(size * _room(size, histories))
    keeps_sign = _SIGNED.isdisjoint(words) and words[-1] not in _DEGREES and column.nonzero >= 30
    keeps_sign = keeps_sign and (column.kind == "integer" or not any(map(_nears_zero, histories)))
    if (is_positive := keeps_sign and low >= 0) or far:
        yield Suggestion((column.name,), "minimum", 0 if is_positive else -far, seen)
    if (is_negative := keeps_sign and high <= 0) or far:
        yield Suggestion((column.name,), "maximum", 0 if is_negative else far, seen)


def _room(size: float, histories: Sequence[Sequence[Quarter]]) -> int:
    """How much margin to leave.

    The further the largest value is from the usual one, the larger the next maximum can be.
    """
    usual = min((each.size for history in histories for each in history if each.size), default=0)
    return 5 if size <= 4 * usual else 10 if size <= 30 * usual else 20


def _grows(history: Sequence[Quarter]) -> bool:
    """Whether the column grows from quarter to quarter, like a counter or a measure that has more than doubled."""
    sizes = [each.size or 0 for each in history]
    if len(sizes) < 3 or any(later <= earlier for earlier, later in pairwise(sizes)):
        return False
    counts_up = all((later.low or 0) >= (earlier.high or 0) for earlier, later in pairwise(history))
    return counts_up or sizes[-1] > 2 * sizes[0]


def _nears_zero(history: Sequence[Quarter]) -> bool:
    """Whether the values would cross zero if they fell as far again, twice."""
    nearest = [min(abs(each.low or 0), abs(each.high or 0)) for each in history]
    sizes = [each.size or 0 for each in history]
    falls = len(sizes) > 2 and all(
        later < earlier for series in (sizes, nearest) for earlier, later in pairwise(series)
    )
    return falls and sizes[-1] < 0.8 * sizes[0] and nearest[-1] < 2 * (nearest[0] - nearest[-1])


def _rounded_up(number: float) -> int:
    """Rounds up to one significant digit, and to a whole number."""
    return math.ceil(Context(prec=1, rounding=ROUND_CEILING).create_decimal(repr(number)))


def _shown(number: float) -> str:
    return f"{number:.0f}" if 1e5 <= abs(number) < 1e15 else f"{number:.6g}"
