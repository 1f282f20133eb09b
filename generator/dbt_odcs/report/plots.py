"""The geometry of the plots and of the version timeline. The templates draw them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from dbt_odcs.model import ServiceLevelKind
from dbt_odcs.report.health import ClauseHealth
from dbt_odcs.report.pages import Page
from dbt_odcs.report.results import Result, Verdict, utc
from dbt_odcs.report.wording import day, quantity

LEFT, RIGHT, TOP, BOTTOM = 58, 330, 14, 104
RECENT, _PARTS = 60, 30  # the results that each get a point, and the parts into which those before them are grouped


class Dot(NamedTuple):
    x: float
    y: float
    point: Result


class Plot(NamedTuple):
    clause: ClauseHealth
    dots: list[Dot]
    line: list[Dot]  # what was published
    limit_paths: list[str]
    ticks: list[tuple[float, str]]
    start: str
    end: str
    band: list[tuple[float, float]]  # the outline of a monitor's expected range


def plots(clauses: Sequence[ClauseHealth], start: datetime | None) -> list[Plot]:
    """Plots the results since `start`. A count of bad rows that was always 0 would be a flat line, and gets no plot."""
    return [
        _plot(clause, points)
        for clause in clauses
        if len(points := sorted(_points(clause, start), key=lambda point: point.at)) > 1
        if any(each.measured or each.limit or each.expected or each.verdict is not Verdict.PASS for each in points)
    ]


def _points(clause: ClauseHealth, start: datetime | None) -> Iterator[Result]:
    """Yields the clause's recent results.

    For older ones, it yields the worst of each status in each part of the period, and the start and end of each breach.
    """
    measured = [each for each in clause.results if each.measured is not None and each.at >= (start or each.at)]
    measured = [each._replace(limit=None) if each.expected else each for each in measured]  # a band stands for it
    earlier = measured[:-RECENT]
    yield from measured[-RECENT:]
    parts = defaultdict(list)
    for each in earlier:
        part = int(_PARTS * (each.at - measured[0].at) / (measured[-1].at - measured[0].at))
        parts[part, each.verdict, each.blocked, each.limit].append(each)
    for (_, verdict, _, limit), found in parts.items():
        distances = {each: abs((each.measured or 0) - (limit or 0)) for each in found}
        if verdict is Verdict.PASS:
            yield (max if limit is None else min)(found, key=distances.__getitem__)
        else:
            yield from {found[0], max(found, key=distances.__getitem__), found[-1]}


def _plot(clause: ClauseHealth, points: Sequence[Result]) -> Plot:
    unit = points[-1].unit
    values = [v for point in points for v in (point.measured, point.limit, *(point.expected or ())) if v is not None]
    low, high = min(values), max(values)
    first, last = points[0].at, points[-1].at
    # A hundredfold day would flatten a monitor's band on a linear axis.
    scale = math.log if points[-1].expected and unit != "percent" and low > 0 else float

    def y(value: float) -> float:
        share = (scale(value) - scale(low)) / (scale(high) - scale(low)) if high > low else 0.5
        return round(BOTTOM - share * (BOTTOM - TOP), 1)

    span = (last - first) or timedelta(seconds=1)
    dots = [Dot(round(LEFT + (p.at - first) / span * (RIGHT - LEFT), 1), y(p.measured or 0), p) for p in points]
    limit_paths, start = [], float(LEFT)
    for limit, group in groupby(dots, lambda dot: dot.point.limit):
        end = [*group][-1].x
        limit_paths += [] if limit is None else [f"M{start} {y(limit)}H{end}"]
        start = end
    ticks: list[tuple[float, str]] = []
    for value in (points[-1].limit, high, low):
        if value is not None and all(abs(y(value) - taken) > 12 for taken, _ in ticks):
            ticks.append((y(value), quantity(value, None if unit == "rows" else unit)))
    ends = (f"{at:%H:%M} UTC" if first.date() == last.date() else day(at) for at in (first, last))
    ranges = [(dot.x, *expected) for dot in dots if (expected := dot.point.expected)]
    band = [(x, y(top)) for x, _, top in ranges] + [(x, y(bottom)) for x, bottom, _ in reversed(ranges)]
    since, until = ends
    return Plot(clause, dots, [dot for dot in dots if not dot.point.blocked], limit_paths, ticks, since, until, band)


class Span(NamedTuple):
    page: Page
    dates: list[tuple[datetime, str]]
    left: float  # in percent, as are `width` and `marks`
    width: float
    marks: list[float]


class Timeline(NamedTuple):
    spans: list[Span]
    now: float | None


def timeline(versions: Sequence[Page], now: datetime | None) -> Timeline:
    """A version with no date for its start or its end runs off that side."""
    dated = [(page, *_dates(page)) for page in versions]
    moments = [at for _, starts, ends in dated for at, _ in (*starts, *ends)] + ([now] if now else [])

    def position(at: datetime) -> float:
        span = max(moments) - min(moments)
        return round(6 + 88 * (at - min(moments)) / span, 1) if span else 50

    spans = []
    for page, starts, ends in dated:
        left, right = position(min(starts)[0]) if starts else 0, position(max(ends)[0]) if ends else 100
        dates = sorted([*starts, *ends])
        spans.append(Span(page, dates, left, round(max(right - left, 0), 1), [position(at) for at, _ in dates]))
    return Timeline(spans, position(now) if now else None)


def _dates(page: Page) -> tuple[list[tuple[datetime, str]], list[tuple[datetime, str]]]:
    contract, starts = page.contract, []
    created = contract.attributes.get("contractCreatedTs")
    written = [(str(created.value), "Created")] if created else []
    for level in contract.service_levels:
        if level.name.lower().replace("_", "") in ("generalavailability", "ga"):
            written.append((level.text, "Available"))
    for text, label in dict.fromkeys(written):
        with suppress(ValueError, OverflowError):  # `lint` reports it
            starts.append((utc(text if len(text) > 10 else f"{text} 00:00"), label))
    labels = {ServiceLevelKind.END_OF_SUPPORT: "End of support", ServiceLevelKind.END_OF_LIFE: "End of life"}
    ends = {(level.date, labels[level.kind]) for level in contract.service_levels if level.date and not level.table}
    return starts, list(ends)
