"""Compares service levels and end dates."""

import re
from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Recorder, pair
from dbt_odcs.changes.comparison.columns import Renames
from dbt_odcs.changes.comparison.metadata import canonical, compare_common
from dbt_odcs.clauses import Clause, kinds, origins
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import Contract, Duration, ServiceLevel, ServiceLevelKind, Table, path_text
from dbt_odcs.model.kinds import Tighter
from dbt_odcs.odcs.bounds import Magnitude
from dbt_odcs.odcs.durations import parse_duration
from dbt_odcs.odcs.fields import parse_number

_END_DATES = (ServiceLevelKind.END_OF_SUPPORT, ServiceLevelKind.END_OF_LIFE)
_SYNONYMS = {
    "latency": "freshness",
    "av": "availability",
    "td": "timetodetect",
    "tn": "timetonotify",
    "tr": "timetorepair",
    "ga": "generalavailability",
}
# Which way is tighter, also for the levels that no clause checks.
_TIGHTER = {
    **{kind.keyword: kind.tighter for kind in (kinds.FRESHNESS, kinds.FREQUENCY, kinds.RETENTION, kinds.COMPLETENESS)},
    **{kind.keyword: kind.tighter for kind in (kinds.TIME_OF_AVAILABILITY, kinds.THROUGHPUT, kinds.ROW_LATENCY)},
    "availability": Tighter.HIGHER,
    **dict.fromkeys((kinds.ERROR_RATE.keyword, "timetodetect", "timetonotify", "timetorepair"), Tighter.LOWER),
}


class KeptTable(NamedTuple):
    old: Table
    old_paths: Renames


def compare_service_levels(
    recorder: Recorder, old: Sequence[Clause], new: Sequence[Clause], kept: Mapping[str, KeptTable], at: Location
) -> None:
    """The clauses are those of the contract and of the objects in `kept`, which goes by the new names."""
    tables = {table.old.name: table for table in kept.values()}
    olds, news = _levels(old, tables), [_in_old_names(level, kept) for level in _levels(new, kept)]
    pairing = pair(
        olds,
        news,
        lambda level: (
            _place(level),
            frozenset(level.columns),
            _amount(level) or level.text,
            _compared_to(level),
            level.schedule,
            level.percent,
        ),
        lambda level: level.id and (level.id, _place(level)),
        lambda level: (_place(level), frozenset(level.columns), _compared_to(level)),
        lambda level: (_place(level), frozenset(level.columns)),
        _place,
    )
    # A level whose element matched no object is paired again once that element is corrected.
    placed = pair([level for level in pairing.removed if level.table is None], pairing.added, _property)

    def recorder_of(level: ServiceLevel) -> Recorder:
        if level.table is None:
            return recorder
        # Everyone who reads an object relies on its freshness, whichever column shows it.
        paths = level.columns if level.kind is ServiceLevelKind.COMPLETENESS else ()
        return replace(recorder.of_table(tables[level.table].old), columns=paths)

    for before, after in pairing:
        judged = ("arrived_at", "percentile") if before.arrival and after.arrival else ()
        compare_common(recorder_of(before), before, after, "sla", judged)
        if bool(_compared_to(before)) != bool(_compared_to(after)):  # it counts records in place of values
            options = (level.options.plain().get("compare_to") for level in (before, after))
            recorder_of(before).add(rulebook.SERVICE_LEVEL_LOOSENED, after.at, f"{after.name} compare_to", *options)
        _compare_amount(recorder_of(before), before, after)
        _compare_conditions(recorder_of(before), before, after)
        if before.table:
            _compare_coverage(recorder_of(before), before, after, tables[before.table])
    for before, after in placed:
        _compare_amount(recorder_of(after), before, after)
        recorder_of(after).add(rulebook.SERVICE_LEVEL_TIGHTENED, after.at, after.name, "not enforced", after.text)
    for before in placed.removed + [level for level in pairing.removed if level.table]:
        rule = rulebook.METADATA_CHANGED if _is_a_record(before) else rulebook.SERVICE_LEVEL_REMOVED
        recorder_of(before).add(rule, at, before.name, before.text, None)
    for after in placed.added:
        rule = rulebook.METADATA_CHANGED if _is_a_record(after) else rulebook.SERVICE_LEVEL_ADDED
        recorder_of(after).add(rule, after.at, after.name, None, after.text)


def _levels(clauses: Sequence[Clause], tables: Container[str]) -> list[ServiceLevel]:
    """In the contract's order, without end dates. The levels of an added or removed object come and go with it."""
    found = (each for each in origins(clauses, ServiceLevel) if each.table is None or each.table in tables)
    return sorted((level for level in found if not level.date), key=lambda level: level.at)


def compare_end_dates(recorder: Recorder, old: Contract, new: Contract) -> None:
    for kind in _END_DATES:
        before, after = (_end(contract, kind) for contract in (old, new))
        was, is_now = (level.date if level else None for level in (before, after))
        at = after.where("value") if after else new.where("slaProperties")
        if was == is_now:
            if before and after:
                compare_common(recorder, before, after, "sla")
            continue
        if was is None and is_now == new.end_date:
            was = old.end_date  # an end of support takes the place of an end of life
        recorder.add(_end_date_rule(was, is_now), at, kind.value, date_text(was), date_text(is_now))


def compare_element_ends(recorder: Recorder, old: Contract, new: Contract, kept: Mapping[str, KeptTable]) -> None:
    """The end dates of single objects and columns."""
    if not (old.element_ends or new.element_ends):
        return
    for name, (table, old_paths) in kept.items():
        for path, old_path in {(): (), **old_paths}.items():
            before, after = old.element_ends.get((table.name, old_path)), new.element_ends.get((name, path))
            was, is_now = (level.date if level else None for level in (before, after))
            if was != is_now:
                own = recorder.of_table(table).of_columns(*filter(None, [old_path]))
                at, subject = after.where("value") if after else new.where("slaProperties"), "end date"
                own.add(_end_date_rule(was, is_now), at, subject, date_text(was), date_text(is_now))


def _end_date_rule(was: datetime | None, is_now: datetime | None) -> rulebook.ChangeRule:
    if was is None or was == is_now:
        return rulebook.END_DATE_ADDED
    return rulebook.END_DATE_EARLIER if is_now and is_now < was else rulebook.END_DATE_LATER


def date_text(moment: datetime | None) -> str | None:
    if moment and moment.time() == time() and moment.utcoffset() == timedelta():
        return moment.date().isoformat()
    return moment.isoformat() if moment else None


def _end(contract: Contract, kind: ServiceLevelKind) -> ServiceLevel | None:
    dated = [
        (level.date, level)
        for level in contract.service_levels
        if level.kind is kind and level.date and not level.table
    ]
    return min(dated, key=lambda entry: entry[0])[1] if dated else None


def _in_old_names(level: ServiceLevel, kept: Mapping[str, KeptTable]) -> ServiceLevel:
    if level.table is None:
        return level
    table, old_paths = kept[level.table]
    columns = tuple(old_paths.get(path, path) for path in level.columns)
    return replace(
        level, table=table.name, columns=columns, arrival=level.arrival and old_paths.get(level.arrival, level.arrival)
    )


def _property(level: ServiceLevel) -> str:
    name = re.sub(r"[\s_-]", "", level.name.lower()) if level.kind is ServiceLevelKind.OTHER else level.kind.value
    return _SYNONYMS.get(name, name)


def _place(level: ServiceLevel) -> Hashable:
    return _property(level), level.table


def _compared_to(level: ServiceLevel) -> str:
    return canonical(level.options.plain().get("compare_to"))


def _is_a_record(level: ServiceLevel) -> bool:
    return _property(level) == "generalavailability"


def _amount(level: ServiceLevel) -> Magnitude | None:
    if deadline := level.deadline:  # another offset also moves the days, so only times of one offset compare
        seconds = deadline.hour * 3600 + deadline.minute * 60 + deadline.second
        return Magnitude(f"time {deadline.utcoffset()}", Decimal(seconds))
    if isinstance(level.rows, Decimal):
        return Magnitude(f"rows each {level.period}", level.rows)
    if isinstance(duration := level.duration or parse_duration(level.text), Duration):
        return Magnitude("seconds", duration.approximate_seconds)
    if isinstance(level.percent, Decimal):
        return Magnitude("%", level.percent)
    value, _, unit = level.text.replace("%", " % ").partition(" ")
    number = parse_number(value)
    unit = " ".join(unit.lower().replace("percent", "%").split()) or ("%" if _property(level) == "availability" else "")
    return None if number is None else Magnitude(unit, number)


def _compare_amount(recorder: Recorder, old: ServiceLevel, new: ServiceLevel) -> None:
    before, after = _amount(old), _amount(new)
    if (before or old.text.split()) == (after or new.text.split()):
        return
    rule = rulebook.METADATA_CHANGED if _is_a_record(new) else rulebook.UNRECOGNIZED_CHANGE
    if before and after and before.scale == after.scale and _property(new) in _TIGHTER:
        stricter = (after.amount > before.amount) == (_TIGHTER[_property(new)] is Tighter.HIGHER)
        rule = rulebook.SERVICE_LEVEL_TIGHTENED if stricter else rulebook.SERVICE_LEVEL_LOOSENED
        if stricter and new.kind is ServiceLevelKind.RETENTION:
            rule = rulebook.RETENTION_EXTENDED
    recorder.add(rule, new.where("value"), new.name, old.text, new.text)


def _compare_conditions(recorder: Recorder, old: ServiceLevel, new: ServiceLevel) -> None:
    """Compares schedules and percentiles.

    A schedule exempts some times from a promise, and a lower percentile exempts some rows.
    """
    if old.schedule != new.schedule:
        rule = rulebook.SERVICE_LEVEL_TIGHTENED if new.schedule is None else rulebook.SERVICE_LEVEL_LOOSENED
        crons = (level.schedule and level.schedule.cron for level in (old, new))
        recorder.add(rule, new.where("schedule"), f"{new.name} schedule", *crons)
    if old.arrival and new.arrival and isinstance(old.percent, Decimal) and isinstance(new.percent, Decimal):
        if old.percent != new.percent:
            rule = rulebook.SERVICE_LEVEL_TIGHTENED if new.percent > old.percent else rulebook.SERVICE_LEVEL_LOOSENED
            recorder.add(rule, new.where("option percentile"), f"{new.name} percentile", old.percent, new.percent)
        if old.arrival != new.arrival:
            names = map(path_text, (old.arrival, new.arrival))
            recorder.add(rulebook.UNRECOGNIZED_CHANGE, new.where("option arrived_at"), f"{new.name} arrived_at", *names)


def _compare_coverage(recorder: Recorder, old: ServiceLevel, new: ServiceLevel, table: KeptTable) -> None:
    if old.informative or new.informative:
        return
    before, after = set(old.columns), set(new.columns)
    if new.kind is ServiceLevelKind.COMPLETENESS:  # a removed column is a change of its own
        before.intersection_update(table.old_paths.values())
    if new.kind is ServiceLevelKind.COMPLETENESS and "element" not in new.locations:
        # Without an element it covers whatever columns there are.
        after.intersection_update(table.old_paths.values())
    looser, stricter = bool(before - after), bool(after - before)
    if new.kind is ServiceLevelKind.ERROR_RATE and bool(before) != bool(after):  # with no element it covers all
        looser, stricter = stricter, looser
    if new.warns and not old.warns:  # a guess at the columns only warns
        rule = rulebook.SEVERITY_LOWERED if "element" in old.locations else rulebook.GUARD_WEAKENED
        recorder.add(rule, new.where("element"), new.name, "error", "warning, as it has no `element`")
    if old.problem or new.problem:
        looser, stricter = not old.problem, not new.problem
    values = [
        f"not enforced: {level.problem}"
        if level.problem
        else f"on {', '.join(map(path_text, level.columns)) or 'every column'}"
        for level in (old, new)
    ]
    if looser:
        recorder.add(rulebook.SERVICE_LEVEL_LOOSENED, new.where("element"), new.name, *values)
    if stricter:
        recorder.add(rulebook.SERVICE_LEVEL_TIGHTENED, new.where("element"), new.name, *values)
