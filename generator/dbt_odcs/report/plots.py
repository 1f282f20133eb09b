"""The geometry of the plots and of the version timeline. The templates draw them."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from dbt_odcs.model import ServiceLevelKind
from dbt_odcs.report.pages import Page, Row
from dbt_odcs.report.results import Point, ResultStatus, utc
from dbt_odcs.report.wording import day, quantity

LEFT, RIGHT, TOP, BOTTOM = 58, 330, 14, 104


class Dot(NamedTuple):
    x: float
    y: float
    point: Point


class Plot(NamedTuple):
    row: Row
    dots: list[Dot]
    limit_paths: list[str]
    ticks: list[tuple[float, str]]
    start: str
    end: str


def plots(rows: Sequence[Row]) -> list[Plot]:
    """A count of offending rows that was always 0 is a flat line, and gets no plot."""
    return [
        _plot(row, points, row.series.unit)
        for row in rows
        if row.series and len(points := [point for point in row.series.points if point.measured is not None]) > 1
        if any(point.measured or point.limit or point.verdict is not ResultStatus.PASS for point in points)
    ]


def _plot(row: Row, points: Sequence[Point], unit: str | None) -> Plot:
    values = [value for point in points for value in (point.measured, point.limit) if value is not None]
    low, high = min(values), max(values)
    first, last = points[0].at, points[-1].at

    def y(value: float) -> float:
        return round(BOTTOM - ((value - low) / (high - low) if high > low else 0.5) * (BOTTOM - TOP), 1)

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
    return Plot(row, dots, limit_paths, ticks, *ends)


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
    ends = {
        (level.date, labels[level.kind]) for level in contract.service_levels if level.date and level.kind in labels
    }
    return starts, list(ends)
