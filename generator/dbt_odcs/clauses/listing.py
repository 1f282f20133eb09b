"""Walks a contract once, and gives each of its clauses an id."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from dbt_odcs.clauses import kinds
from dbt_odcs.clauses.clause import Clause, default_id, filter_scope, row_scope
from dbt_odcs.clauses.logical_types import promised_type, why_not_iso, why_unreadable
from dbt_odcs.clauses.monitors import monitors_of
from dbt_odcs.model import (
    Check,
    ClauseKind,
    Column,
    ColumnPath,
    Contract,
    Element,
    Kind,
    Relationship,
    Rule,
    RuleKind,
    ServiceLevel,
    ServiceLevelKind,
    Table,
    path_text,
)
from dbt_odcs.model.checks import REPEATED_STEPS
from dbt_odcs.model.kinds import Grain, Takes
from dbt_odcs.model.names import digest, slug

_Paths = tuple[ColumnPath, ...]
_CARRIED = ("description", "tags", "classification", "criticalDataElement", "deprecated", "team", "support")
# The macros require a `value` for every other check of a column.
_WITHOUT_VALUE = (kinds.REQUIRED, kinds.UNIQUE, kinds.UNIQUE_ITEMS, kinds.IMMUTABLE)
_ONE_FOR_EACH_COLUMN = (kinds.NULL_VALUES, kinds.MISSING_VALUES, kinds.INVALID_VALUES)
_LEVELS = {
    ServiceLevelKind.LATENCY: kinds.FRESHNESS,
    ServiceLevelKind.FREQUENCY: kinds.FREQUENCY,
    ServiceLevelKind.RETENTION: kinds.RETENTION,
    ServiceLevelKind.COMPLETENESS: kinds.COMPLETENESS,
    ServiceLevelKind.TIME_OF_AVAILABILITY: kinds.TIME_OF_AVAILABILITY,
    ServiceLevelKind.THROUGHPUT: kinds.THROUGHPUT,
    ServiceLevelKind.ROW_LATENCY: kinds.ROW_LATENCY,
    ServiceLevelKind.ERROR_RATE: kinds.ERROR_RATE,
    ServiceLevelKind.END_OF_SUPPORT: kinds.END_DATE,
    ServiceLevelKind.END_OF_LIFE: kinds.END_DATE,
    ServiceLevelKind.OTHER: kinds.OTHER,
}


def clauses_of(contract: Contract, table: Table) -> tuple[Clause, ...]:
    """Columns, key, checks, rules, relationships, service levels; then the keywords that nothing checks."""
    lister = _Lister(table)
    found = [*lister.of_columns()]
    found += (clause for rule in table.all_rules() for clause in lister.of_rule(rule))
    found += (lister.of_relationship(link) for link in table.relationships)
    found += (clause for level in contract.service_levels_of(table) for clause in lister.of_level(level))
    found += lister.of_anomalies()
    found += (clause for element in (table, *table.walk()) for clause in _keywords(element))
    found += (clause for entry in (*table.all_rules(), *table.relationships) for clause in _skipped(entry))
    found += (
        _other(
            rule, "schedule", at=rule.where("schedule"), informative="dbt decides when; it is checked at every build"
        )
        for rule in table.all_rules()
        if "schedule" in rule.attributes
    )
    found += (
        _other(table, name, at=table.where(f"measure {name}"), informative="a measure, which is not a column")
        for name in (str(measure.get("name")) for measure in table.measures)
    )
    return tuple(found)


def contract_clauses(contract: Contract) -> Iterator[Clause]:
    """Yields the clauses that do not belong to a single object."""
    yield from _keywords(contract)
    for level in {level.at: level for level in contract.service_levels}.values():  # one entry can cover many objects
        yield from _skipped(level)
    for level in contract.service_levels:
        if level.table is None:
            clause = _unmeasured(level)
            is_end = clause.kind is kinds.END_DATE and level.date == contract.end_date
            why = None if is_end or level.problem else level.informative or "endOfSupport sets the date"
            yield replace(clause, informative=why)


class _Lister:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.ids: Counter[str] = Counter()
        self.scope = row_scope(table)

    def clause(
        self,
        kind: ClauseKind,
        origin: Check | Element,
        columns: _Paths,
        id_: str | None = None,
        **rest: Any,
    ) -> Clause:
        rest.setdefault("at", origin.at)
        scope = None if kind.grain is Grain.TABLE else filter_scope(self.table) if kind.compares else self.scope
        id_ = self.unique(id_ or default_id(kind, columns))
        return Clause(id=id_, kind=kind, origin=origin, columns=columns, scope=scope, **rest)

    def unique(self, wanted: str) -> str:
        self.ids[wanted] += 1
        return wanted if self.ids[wanted] == 1 else self.unique(f"{wanted}.{self.ids[wanted]}")

    def of_columns(self) -> Iterator[Clause]:
        table = self.table
        yield from (self.clause(kinds.COLUMN, column, (column.path,)) for column in table.columns)
        if first := next((column for column in table.columns if column.in_primary_key), None):
            key = tuple((name,) for name in table.primary_key)
            yield self.clause(kinds.PRIMARY_KEY, table, key, at=first.where("primaryKey"), warns=table.key_warns)
        for column in table.walk():
            if name := promised_type(column):
                at, problem = column.where("logicalType"), why_unreadable(column, name)
                rest = {"at": at, "problem": problem, "warns": column.options.warns_of("logicalType")}
                yield self.clause(kinds.TYPE, column, (column.path,), None, limits={"value": name}, **rest)
            yield from (self._of_check(column, check) for check in column.checks)
        if (percent := table.options.max_row_change) is not None:
            at = table.where("customProperties")
            yield self.clause(kinds.ROW_COUNT_CHANGE, table, (), at=at, limits={"value": percent})
        if table.options.deletes == "forbid":
            yield self.clause(kinds.DELETES, table, (), at=table.where("option deletes"), problem=self._lacks_key())

    def of_anomalies(self) -> Iterator[Clause]:
        table, option = self.table, self.table.options.anomalies
        problem = option and _why_no_time(table.column((option.time,)))
        at, warns = table.where("customProperties"), bool(option and option.severity == "warn")
        for kind, columns, limits in monitors_of(table):
            yield self.clause(kind, table, columns, at=at, limits=limits, warns=warns, problem=problem)

    def _lacks_key(self) -> str | None:
        return None if self.table.primary_key else "it compares rows by primary key, and the object has none"

    def _of_check(self, column: Column, check: Check) -> Clause:
        has_twin = check.implied_by and sum(other.kind is check.kind for other in column.checks) > 1
        id_ = default_id(check.kind, [(*column.path, check.implied_by)]) if has_twin and check.implied_by else None
        limits = {} if check.kind in _WITHOUT_VALUE else {"value": check.value}
        if check.kind.zoned and column.default_timezone:
            limits["timezone"] = column.default_timezone
        problem = _why_no_time(column) if check.kind.takes is Takes.BOUND else None
        if check.kind.compares:
            problem = self._lacks_key() or _why_not_compared(column, check)
        return self.clause(check.kind, check, (column.path,), id_, limits=limits, problem=problem, warns=check.warns)

    def of_relationship(self, link: Relationship) -> Clause:
        columns = [self.table.column(path) for path in link.columns]
        warns = bool(columns) and all(column and column.options.warns_of("relationships") for column in columns)
        rest = {"reads": link.to, "problem": link.problem, "warns": warns}
        return self.clause(kinds.RELATIONSHIP, link, link.columns, link.id, **rest)

    def of_rule(self, rule: Rule) -> Iterator[Clause]:
        kind = kinds.KINDS.get(rule.kind.value, kinds.OTHER)
        singly: list[_Paths] = [(path,) for path in rule.columns if kind in _ONE_FOR_EACH_COLUMN]
        for columns in singly or [rule.columns]:
            default = default_id(replace(kind, keyword=rule.kind.value), columns)
            label = slug(rule.name) or (f"{default}.{digest(' '.join(rule.query.split()))}" if rule.query else None)
            limits = {
                "timezone": self._zone(columns[0]) if rule.values and columns else None,
                "missingValues" if kind is kinds.MISSING_VALUES else "validValues": rule.values,
                "pattern": rule.pattern,
                "format": rule.format,
                "unit": "percent" if rule.percent else None,
                **{each.operator.value: each.limits if each.limits[1:] else each.limits[0] for each in rule.conditions},
            }
            informative = "a text rule" if rule.kind is RuleKind.TEXT else None
            rest = {"limits": _given(limits), "warns": rule.warns, "problem": rule.problem, "informative": informative}
            yield self.clause(kind, rule, columns, rule.id or label or default, **rest)

    def of_level(self, level: ServiceLevel) -> Iterator[Clause]:
        kind, other = _LEVELS[level.kind], level.options.compare_to
        if level.date:
            yield self._of_end_date(level)
        elif level.informative or level.problem:
            yield replace(_unmeasured(level), id=self.unique(level.id or level.name))
        elif kind is kinds.ERROR_RATE:
            yield self.clause(kind, level, level.columns, level.id, limits={"value": level.percent})
        elif other:
            limits = {"min_percent": level.percent}
            yield self.clause(kinds.ARRIVED, level, level.columns, level.id, limits=limits, reads=(other.node,))
        else:
            for path in level.columns:
                id_ = level.id if len(level.columns) == 1 else level.id and f"{level.id}.{path_text(path)}"
                limits = _given({**self._level_limits(level), "timezone": self._zone(path) if kind.zoned else None})
                problem = _why_no_time(column := self.table.column(path)) if kind.zoned else None
                if level.period == "hour" and column and Kind.DATE in (column.type.kind, column.logical_type):
                    problem = f"`{column.name}` is a date, which has no hours"
                if level.arrival == path:
                    problem = "`arrived_at` names the element itself, so no row could be late"
                yield self.clause(kind, level, (path,), id_, limits=limits, warns=level.warns, problem=problem)
            if kind is kinds.COMPLETENESS and level.warns:
                # A completeness whose columns were guessed only warns, but an empty table still fails.
                yield self.clause(kind, level, level.columns[:1], default_id(kind), limits={"min_percent": 0})

    def _level_limits(self, level: ServiceLevel) -> dict[str, Any]:
        kind, window = _LEVELS[level.kind], self.table.options.window
        if kind is kinds.COMPLETENESS:
            return {"min_percent": level.percent}
        if kind is kinds.RETENTION:
            return {"value": level.duration}
        if kind is kinds.THROUGHPUT:
            return {"value": level.rows, "period": level.period, "last": window and window.last}
        if level.arrival:
            arrival = {"arrived_at": level.arrival, "arrival_timezone": self._zone(level.arrival)}
            return {"value": level.duration, "min_percent": level.percent, **arrival}
        schedule = level.schedule and {name: value for name, value in asdict(level.schedule).items() if value}
        if level.deadline:
            clock = level.deadline.isoformat("seconds" if level.deadline.second else "minutes")
            return {"deadline": clock, "schedule": schedule}
        soft, hard = (level.duration, None) if level.warns else (None, level.duration)
        return {"warn_after": level.warn_after or soft, "error_after": hard, "schedule": schedule}

    def _of_end_date(self, level: ServiceLevel) -> Clause:
        id_ = level.id or ".".join([*map(path_text, level.columns), level.name])
        effect = "`diff` lets the column be removed after it" if level.columns else "the model's deprecation_date"
        return replace(_unmeasured(level), id=self.unique(id_), informative=effect)

    def _zone(self, path: ColumnPath) -> str | None:
        column = self.table.column(path)
        return column.default_timezone if column else None


def _given(limits: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in limits.items() if value is not None}


def _why_not_compared(column: Column, check: Check) -> str | None:
    if REPEATED_STEPS.intersection(column.path):
        return "the items of an array or a map have no key; put `immutable` on the whole column"
    if column.in_primary_key:
        return "a row with another key counts as another row; `deletes: forbid` promises that each key stays"
    if check.kind is kinds.TRANSITIONS and column.type.kind not in kinds.ENUM.types:
        return "it applies to single values"
    return None


def _why_no_time(column: Column | None) -> str | None:
    return why_not_iso(column) if column and column.type.kind is Kind.STRING else None


def _unmeasured(level: ServiceLevel) -> Clause:
    clause = partial(Clause, id=level.id or level.name, at=level.at, origin=level, columns=level.columns)
    return clause(kind=_LEVELS[level.kind], problem=level.problem, informative=level.informative)


def _keywords(element: Element) -> Iterator[Clause]:
    yield from _skipped(element)
    for keyword in _CARRIED:
        if keyword in element.locations:
            yield _other(element, keyword, at=element.where(keyword), informative="carried into dbt's docs and meta")
    reported = {skipped.keyword for skipped in element.skipped} | {"enum", *_CARRIED}
    for keyword, attribute in (*element.attributes.items(), *element.custom.items()):
        if keyword not in reported:
            yield _other(element, keyword, at=attribute.at, informative="")


def _skipped(element: Element) -> Iterator[Clause]:
    return (_other(element, each.keyword, at=each.at, problem=each.reason) for each in element.skipped)


def _other(element: Element, keyword: str, **rest: Any) -> Clause:
    columns = (element.path,) if isinstance(element, Column) else ()
    id_ = f"{path_text(columns[0])}.{keyword}" if columns else keyword
    return Clause(id=id_, kind=kinds.OTHER, origin=element, columns=columns, limits={"keyword": keyword}, **rest)
