"""Reads `slaProperties`, and finds the columns that each one is about."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timezone
from decimal import Decimal
from difflib import get_close_matches

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model import Column, ColumnPath, Duration, Kind, ServiceLevel, ServiceLevelKind, Skipped, Table, path_text
from dbt_odcs.model.checks import REPEATED_STEPS
from dbt_odcs.odcs.document import to_data
from dbt_odcs.odcs.durations import parse_duration, parse_moment, uses_bare_m
from dbt_odcs.odcs.elements import read_common
from dbt_odcs.odcs.fields import Fields, parse_limit
from dbt_odcs.odcs.references import find_column, find_named, find_nested, parse_reference
from dbt_odcs.odcs.time_levels import as_row_latency, with_arrival, with_deadline, with_rate, with_schedule

_Kind = ServiceLevelKind
_KINDS = {
    **dict.fromkeys(("latency", "ly", "freshness"), _Kind.LATENCY),
    **dict.fromkeys(("frequency", "fy", "frequencyofupdate"), _Kind.FREQUENCY),
    **dict.fromkeys(("retention", "re"), _Kind.RETENTION),
    **dict.fromkeys(("endofsupport", "es"), _Kind.END_OF_SUPPORT),
    **dict.fromkeys(("endoflife", "el"), _Kind.END_OF_LIFE),
    **dict.fromkeys(("throughput", "th"), _Kind.THROUGHPUT),
    **dict.fromkeys(("errorrate", "er"), _Kind.ERROR_RATE),
    "timeofavailability": _Kind.TIME_OF_AVAILABILITY,
    "completeness": _Kind.COMPLETENESS,
}
_DATES_OF_RECORD = ("generalavailability", "ga")
_OPTION_KINDS = {
    "warn_after": (_Kind.LATENCY, _Kind.FREQUENCY),
    "compare_to": (_Kind.COMPLETENESS,),
    "arrived_at": (_Kind.LATENCY,),
    "percentile": (_Kind.LATENCY,),
}
_UNTIMED = (_Kind.COMPLETENESS, _Kind.ERROR_RATE)


def read_service_levels(contract: Fields, tables: tuple[Table, ...]) -> tuple[ServiceLevel, ...]:
    default_element = contract.text("slaDefaultElement")
    levels = []
    for fields in contract.mappings("slaProperties"):
        if fields.require("property"):
            level = _read_level(fields)
            element = ",".join(fields.names("element"))
            if level.date:
                levels += _place_end_date(level, element, tables, contract.diagnostics)
                continue
            # The default element is usually a time column, so it does not apply to these kinds.
            element = element or ("" if level.kind in _UNTIMED else default_element or "")
            measurable = any(each is not None for each in (level.duration, level.percent, level.deadline, level.rows))
            levels += _place(level, element, tables, contract.diagnostics) if measurable else [level]
    by_name = {table.name: table for table in tables}
    latency_columns: dict[str | None, set[ColumnPath]] = defaultdict(set)
    for level in levels:
        latency_columns[level.table].update(level.columns if level.kind is _Kind.LATENCY else ())
    untimed = {
        (table.name, column.path) for table in tables if levels for column in table.walk() if not _holds_time(column)
    }
    done = [
        _with_columns(level, by_name, untimed, latency_columns[level.table], contract.diagnostics) for level in levels
    ]
    timed = {level.table for level in done if level.kind is _Kind.LATENCY and not level.problem} - {None}
    first_lines: dict[object, int] = {}
    for index, level in enumerate(done):
        if level.kind is _Kind.FREQUENCY and level.table in timed:
            done[index] = replace(level, problem=None, informative="the object's latency is checked instead")
        elif level.kind is _Kind.LATENCY and not (level.problem or level.options.given() or level.id):
            promise = (level.table, level.columns, level.duration, level.schedule)
            if promise in first_lines:
                done[index] = replace(level, informative=f"line {first_lines[promise]} promises the same")
            first_lines.setdefault(promise, level.at.line)
    return tuple(done)


def kind_named(name: str) -> ServiceLevelKind:
    return _KINDS.get(_folded(name), _Kind.OTHER)


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def _read_level(fields: Fields) -> ServiceLevel:
    name = fields.text("property") or ""
    raw = fields.node.get("value")
    value = raw.strip() if isinstance(raw, str) else "" if raw is None else str(to_data(raw))
    unit = fields.text("unit") or ""
    level = ServiceLevel(
        **read_common(fields, "sla"),
        id=fields.text("id"),
        name=name,
        description=fields.lenient().text("description") or "",
        kind=kind_named(name),
        text=f"{value} {unit}".strip(),
    )
    level = replace(level, skipped=(*level.skipped, *_unchecked_fields(level, value, fields)))
    for option, kinds in _OPTION_KINDS.items():
        if option in level.options.given() and level.kind not in kinds:
            message, hint = f"The option `{option}` does not apply to `{name}`", f"Put it on a {kinds[0].value} entry."
            fields.diagnostics.error(fields.where("customProperties"), "unknown-option", message, hint)
    level = with_schedule(as_row_latency(level, fields) if level.kind is _Kind.LATENCY else level, fields)
    if _folded(name) in _DATES_OF_RECORD:
        return replace(level, informative="it records a date")
    if level.kind is _Kind.OTHER:
        names = ["freshness", *(kind.value for kind in _Kind if kind not in (_Kind.OTHER, _Kind.ROW_LATENCY))]
        hint = "".join(f". Did you mean `{near}`?" for near in get_close_matches(name[:100], names, 1, 0.75))
        return replace(level, problem=f"a table's rows do not show it{hint}")
    if level.kind in (_Kind.END_OF_SUPPORT, _Kind.END_OF_LIFE):
        return _with_date(level, value)
    if level.kind is _Kind.ERROR_RATE and not unit and parse_limit(value) not in (None, 0):
        return replace(level, problem=f"`{value}` has no unit; add `unit: percent`")
    if level.kind in _UNTIMED:
        return _with_percent(level, value, unit, fields)
    if level.kind is _Kind.TIME_OF_AVAILABILITY:
        return with_deadline(level)
    if level.kind is _Kind.THROUGHPUT:
        return with_rate(level)
    return _with_duration(level, value, fields)


def _unchecked_fields(level: ServiceLevel, value: str, fields: Fields) -> Iterator[Skipped]:
    """The fields that change what a service level promises, and that no check reads."""
    if fields.node.get("valueExt") not in (None, "", value):
        yield Skipped("valueExt", fields.where("valueExt"), "only `value` is checked; put the limit there")


def _with_date(level: ServiceLevel, value: str) -> ServiceLevel:
    moment = parse_moment(value)
    if not isinstance(moment, date):
        return replace(level, problem=f"`{value}` is not a date such as 2030-01-31")
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return replace(level, date=moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc))


def _with_percent(level: ServiceLevel, value: str, unit: str, fields: Fields) -> ServiceLevel:
    percent = parse_limit(re.sub(r"(?i)(%|percent)$", "", value))
    if percent is None or unit.lower() not in ("", "%", "percent", "percentage", "pct"):
        return replace(level, problem=f"`{level.text}` is not a percentage")
    if isinstance(percent, Decimal) and not 0 <= percent <= 100:
        fields.wrong("value", "a percentage from 0 to 100")
    elif isinstance(percent, Decimal) and 0 < percent <= 1 and not unit and parse_limit(value) is not None:
        message = f"A completeness of `{value}` could be {percent}% or {(percent * 100).normalize():f}%"
        fields.diagnostics.error(fields.where("value"), "ambiguous-value", message, "Write it with a `%` sign.")
    return replace(level, percent=percent)


def _with_duration(level: ServiceLevel, value: str, fields: Fields) -> ServiceLevel:
    duration = parse_duration(level.text) or parse_duration(value)
    if duration is None:
        reason = "has no unit" if parse_limit(level.text) is not None else "is not a duration such as `24h`"
        return replace(level, problem=f"`{level.text}` {reason}" if value else "it has no `value`")
    if level.kind is _Kind.RETENTION and uses_bare_m(level.text):
        message = f"A retention of `{level.text}` could be minutes or months"
        fields.diagnostics.error(fields.where("value"), "ambiguous-value", message, "Write `min` or `mo`.")
    soft = level.options.warn_after
    comparable = isinstance(soft, Duration) and isinstance(duration, Duration)
    if comparable and soft.approximate_seconds >= duration.approximate_seconds:  # type: ignore[union-attr]
        message = f"`warn_after` is {soft}, so it would never warn before the limit of {duration}"
        fields.diagnostics.error(fields.where("customProperties"), "invalid-value", message, "Make it shorter.")
    return replace(level, duration=duration, warn_after=soft, warns=level.kind in (_Kind.FREQUENCY, _Kind.RETENTION))


def _place(
    level: ServiceLevel, element: str, tables: tuple[Table, ...], diagnostics: Diagnostics
) -> list[ServiceLevel]:
    """One service level for each object that the element names; with no element, for every object."""
    if not element:
        placed = [replace(level, table=table.name) for table in tables if table.columns]
        return placed or [replace(level, problem="the contract has no object with properties")]
    by_table: dict[str, dict[ColumnPath, None]] = defaultdict(dict)
    lost = []
    for text in filter(None, map(str.strip, element.split(","))):
        found = _find_element(text, tables, level, diagnostics)
        if not found:
            lost.append(replace(level, problem=f"its element `{text}` is not in the contract"))
        for table, column in found:
            by_table[table.name].update({column.path: None} if column else {})
    return [*(replace(level, table=name, columns=tuple(paths)) for name, paths in by_table.items()), *lost]


def _place_end_date(
    level: ServiceLevel, element: str, tables: tuple[Table, ...], diagnostics: Diagnostics
) -> list[ServiceLevel]:
    """An end date is that of the whole contract, unless its element names a column, or only some of the objects."""
    texts = filter(None, map(str.strip, element.split(",")))
    placed = [each for text in texts for each in _place(level, text, tables, diagnostics)]
    whole = {each.table for each in placed if each.table and not each.columns}
    if not placed or (whole and whole == {table.name for table in tables}):
        return [level]
    for each, table in ((each, table) for each in placed for table in tables if table.name == each.table):
        for column in filter(None, map(table.column, each.columns)):
            if not column.deprecated:
                message = f"`{level.name}` is the end date of the column `{column.name}`, which is not deprecated"
                hint = "Add `deprecated: true` to the column. For the whole contract's end date, remove `element`."
                diagnostics.warn(level.where("element"), "end-date-without-deprecation", message, hint)
    return [replace(each, date=None) if each.problem else each for each in placed]


def _find_element(
    text: str, tables: tuple[Table, ...], level: ServiceLevel, diagnostics: Diagnostics
) -> list[tuple[Table, Column | None]]:
    reference = parse_reference(text)
    if reference is None or reference.file:
        return []
    if table := find_named(tables, reference.table, reference.by_id):
        if not reference.properties:
            return [(table, None)]
        column = find_nested(table.columns, reference.properties, reference.by_id)
        return [(table, column)] if column else []
    if bare := [(table, column) for table in tables if (column := find_column(table.columns, text))]:
        return list(bare)
    steps = text.split(".")
    holders = [table] if len(steps) > 2 and (table := find_named(tables, steps[-2])) else tables
    alike = [(table, column) for table in holders if (column := find_named(table.columns, steps[-1]))]
    if len(alike) != 1:
        return []
    message = f"The contract has no `{text}`; reading it as `{alike[0][0].name}.{alike[0][1].name}`"
    diagnostics.warn(level.where("element"), "guessed-element", message, "Correct the `element`.")
    return list(alike)


def _with_columns(
    level: ServiceLevel,
    tables: dict[str, Table],
    untimed: set[tuple[str, ColumnPath]],
    timed: set[ColumnPath],
    diagnostics: Diagnostics,
) -> ServiceLevel:
    if level.table is None or level.date:
        return level
    table = tables[level.table]
    if any(REPEATED_STEPS.intersection(path) for path in level.columns):
        return replace(level, problem="its element is inside an array or a map")
    if level.kind is _Kind.COMPLETENESS:
        return level if level.columns else _guess_complete_columns(level, table)
    if level.kind is _Kind.ERROR_RATE:
        return level
    if level.kind is _Kind.ROW_LATENCY and (level := with_arrival(level, table, diagnostics)).problem:
        return level
    for path in level.columns:
        if (table.name, path) in untimed:
            return replace(level, problem=f"its element `{path_text(path)}` is not a date or a timestamp")
    if level.columns:
        return level
    candidates = timed or {
        column.path
        for column in table.columns
        if Kind.TIMESTAMP in (column.type.kind, column.logical_type) and _holds_time(column)
    }
    candidates = candidates - {level.arrival}
    if len(candidates) != 1:
        how_many = "several timestamp columns" if candidates else "no timestamp column"
        dates = [f"`element: {table.name}.{column.name}`" for column in table.columns if _holds_time(column)]
        way = f"; to measure it by the day, add {' or '.join(dates[:3])}" if dates and not candidates else ""
        return replace(level, problem=f"it names no `element`, and `{table.name}` has {how_many}{way}")
    message = f"`{level.name}` names no column; measuring it on `{table.name}.{path_text(min(candidates))}`"
    diagnostics.note(level.at, "guessed-element", message, "Add `element` to choose.")
    return replace(level, columns=tuple(candidates))


def _holds_time(column: Column) -> bool:
    as_text = column.type.kind in (Kind.STRING, Kind.JSON) and column.logical_type in ("date", "timestamp")
    return as_text or column.type.kind in (Kind.DATE, Kind.TIMESTAMP)


def _guess_complete_columns(level: ServiceLevel, table: Table) -> ServiceLevel:
    if level.options.compare_to is not None:
        if not table.primary_key:
            return replace(level, problem="`compare_to` needs an `element` or a primary key")
        return replace(level, columns=tuple((name,) for name in table.primary_key))
    critical = [column for column in table.walk() if column.critical and not REPEATED_STEPS.intersection(column.path)]
    warns = not critical and sum(not column.required for column in table.columns) > 1
    return replace(level, columns=tuple(column.path for column in critical or table.columns), warns=warns)
