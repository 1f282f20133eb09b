"""Each clause as a number that SQL measures, and the limits on it. Great Expectations and Soda run the same ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain
from typing import Any, cast

from dbt_odcs.clauses import Clause, kinds
from dbt_odcs.exports.demands import Demand, demands_of
from dbt_odcs.exports.job import ExportedObject, Job
from dbt_odcs.exports.ledger import ON_EVERY_ROW, Inexpressible, Label
from dbt_odcs.exports.sql_rows import RowSql
from dbt_odcs.exports.values import known, require_kind
from dbt_odcs.model import Column, ColumnPath, DataType, Duration, Kind, Relationship, ServiceLevel, path_text
from dbt_odcs.model.checks import Condition, Operator, Rule, RuleKind
from dbt_odcs.model.kinds import ClauseKind, Grain
from dbt_odcs.model.options import CompareTo
from dbt_odcs.model.types import NUMERIC

Threshold = tuple[str, Decimal]
ZERO: tuple[Threshold, ...] = (("=", Decimal(0)),)
_SIGNS = {
    Operator.EQUAL: ("=",),
    Operator.NOT_EQUAL: ("!=",),
    Operator.GREATER: (">",),
    Operator.GREATER_OR_EQUAL: (">=",),
    Operator.LESS: ("<",),
    Operator.LESS_OR_EQUAL: ("<=",),
}


@dataclass(frozen=True, slots=True)
class Measure:
    label: Label
    value: str  # never null: an aggregate over the table, or a scalar that holds its own queries
    is_aggregate: bool = True
    thresholds: tuple[Threshold, ...] = ZERO  # all must hold
    warns: bool = False
    remark: str = ""
    # What it measures, for a tool that has its own way to say so. Absent where only some rows count.
    column: Column | None = None
    origin: Demand | Rule | Duration | None = None
    is_of_table: bool = False  # even where its clause sees only some rows

    @property
    def title(self) -> str:
        return f"{self.label}{f' ({self.remark})' if self.remark else ''}"


def passes(value: str, thresholds: Sequence[Threshold]) -> str:
    return " and ".join(f"{value} {sign} {limit:f}" for sign, limit in thresholds)


def _rows_where(condition: str) -> str:
    return f"count(case when {condition} then 1 end)"


def _breach_unless(condition: str) -> str:
    return f"case when {condition} then 0 else 1 end"


def _percent(count: str, total: str = "count(*)", empty: str = "0") -> str:
    return f"coalesce(100.0 * {count} / nullif({total}, 0), {empty})"


def measures(job: Job, subject: ExportedObject, clauses: Sequence[Clause] | None = None) -> Iterator[Measure]:
    """Yields the measures. The exporter must then mark each one's clause as kept, or say why it is not."""
    measurer, ledger = _Measurer(job, subject), subject.ledger
    for clause in ledger.clauses if clauses is None else clauses:
        measure = _MEASURES.get(clause.kind, _Measurer.check if clause.grain is Grain.ROW else None)
        if measure and clause.is_checkable:
            found: list[Measure] = []
            with ledger.attempt(label := ledger.label(clause)):
                found = measure(measurer, clause, Measure(label, "count(*)", warns=clause.warns))
            yield from (measurer.in_scope(clause, each) for each in found)


class _Measurer:
    """Each public method measures one kind of clause. `base` counts rows, and has the clause's label and severity."""

    def __init__(self, job: Job, subject: ExportedObject) -> None:
        self.job, self.contract, self.table = job, subject.contract, subject.table
        self.sql = RowSql(subject.table, job.dialect)
        self.relation = job.relations.of(subject.table)
        self.scope: list[str] = []
        for option, condition in (("filter", self._filter), ("window", self._window)):
            if value := getattr(self.table.options, option):
                with subject.ledger.attempt(subject.ledger.option_label(self.table, option), f"; {ON_EVERY_ROW}"):
                    self.scope.append(condition(value))

    def _filter(self, condition: Any) -> str:
        start = "select 1 where "
        query = self._sql_of(Rule(at=self.table.at, kind=RuleKind.SQL, query=start + condition))
        return f"({query.removeprefix(start)})"

    def _sql_of(self, rule: Rule) -> str:
        column = self.sql.single(rule.columns[0]).sql if rule.columns else ""
        query: str = known(self.job.relations.query(self.table, rule, column))
        return query + "\n" * ("--" in query)  # it may end in a comment

    def _window(self, window: Any) -> str:
        return f"coalesce({self._instant(window.path or ('',))} >= {self._ago(window.last)}, true)"

    def _rows(self, alias: str = "checked") -> str:
        rows = f"(select * from {self.relation} where {' and '.join(self.scope)})" if self.scope else self.relation
        return f"{rows} as {alias}"

    def in_scope(self, clause: Clause, measure: Measure) -> Measure:
        """Limits a measure to the rows that `filter` and `window` leave, if they limit the clause in dbt."""
        if not (self.scope and clause.scope) or measure.is_of_table:
            return measure
        value = f"(select {measure.value} from {self._rows()})" if measure.is_aggregate else measure.value
        return replace(measure, value=value, is_aggregate=False, column=None, origin=None)

    def column(self, clause: Clause, base: Measure) -> list[Measure]:
        column = self.sql.place(clause.columns[0]).column
        type_of, spelled = self.sql.words().type_of.format, self.sql.type(column)
        is_text = spelled.startswith(("text", "varchar")) and "[" not in spelled
        alike = sorted({spelled, "text", "varchar"}) if is_text else [spelled]
        expected = ", ".join(type_of(f"cast(null as {name})") for name in alike)
        actual = type_of(f"(select {self.sql.name(column)} from {self.relation} limit 0)")
        return [replace(base, value=_breach_unless(f"{actual} in ({expected})"), is_aggregate=False, remark=spelled)]

    def check(self, clause: Clause, base: Measure) -> list[Measure]:
        (path,), found = clause.columns, demands_of(clause, base.label)
        return [self._misses(path, each, base) for each in found if not self.sql.is_in_the_type(path, each)]

    def _misses(self, path: ColumnPath, demand: Demand, base: Measure) -> Measure:
        if demand.kind is kinds.UNIQUE:
            measure = replace(base, value=self._surplus([path]), is_aggregate=False)
        else:
            measure = replace(base, value=_rows_where(f"not ({self.sql.holds(path, demand)})"))
        return replace(measure, column=self.table.column(path), origin=demand) if len(path) == 1 else measure

    def key(self, clause: Clause, base: Measure) -> list[Measure]:
        found = [
            self._misses(path, Demand(base.label, kinds.REQUIRED), replace(base, remark=f"{path[0]} is not null"))
            for path in clause.columns
            if not (required := self.sql.place(path).column.check(kinds.REQUIRED)) or required.warns > clause.warns
        ]
        if len(clause.columns) == 1:
            return [*found, self._misses(clause.columns[0], Demand(base.label, kinds.UNIQUE), base)]
        return [*found, replace(base, value=self._surplus(clause.columns), is_aggregate=False)]

    def _surplus(self, paths: Sequence[ColumnPath]) -> str:
        places = [self.sql.single(path) for path in paths]
        known_ = " and ".join(f"{place.sql} is not null" for place in places)
        keys = ", ".join(self.sql.as_text(place.sql) if place.is_json else place.sql for place in places)
        groups = f"select count(*) as copies from {self._rows()} where {known_} group by {keys}"
        return f"(select coalesce(sum(copies - 1), 0) from ({groups}) as grouped)"

    def metric(self, clause: Clause, base: Measure) -> list[Measure]:
        rule = cast(Rule, clause.origin)
        count, total = replace(base, origin=rule), "count(*)"
        if clause.kind is kinds.DUPLICATE_VALUES:
            count = replace(count, value=self._surplus(clause.columns), is_aggregate=False)
            total = f"(select count(*) from {self._rows()})"
        elif clause.kind is not kinds.ROW_COUNT:
            (path,) = clause.columns
            misses = (f"not ({self.sql.holds(path, demand)})" for demand in demands_of(clause, base.label))
            remark = path_text(path) * (len(rule.columns) > 1)
            count = replace(count, value=_rows_where(" or ".join(misses)), remark=remark)
        value = _percent(count.value, total) if rule.percent else count.value
        if any(condition.operator is Operator.NOT_BETWEEN for condition in rule.conditions):
            return [replace(count, value=_breach_unless(self._meets(value, rule)), origin=None)]
        return [replace(count, value=value, thresholds=self._thresholds(*rule.conditions))]

    def _thresholds(self, *conditions: Condition) -> tuple[Threshold, ...]:
        """For `mustNotBeBetween`, those of the range that it excludes."""
        between = (">=", "<=") if self.job.settings.between_includes_bounds else (">", "<")
        pairs = (zip(_SIGNS.get(each.operator, between), known(each.limits), strict=True) for each in conditions)
        return tuple(chain.from_iterable(pairs))

    def _meets(self, value: str, rule: Rule) -> str:
        tests = [(each.operator is Operator.NOT_BETWEEN, self._thresholds(each)) for each in rule.conditions]
        held = [passes(value, limits) for excludes, limits in tests if not excludes]
        return " and ".join(held + [f"not ({passes(value, limits)})" for excludes, limits in tests if excludes])

    def query(self, clause: Clause, base: Measure) -> list[Measure]:
        rule = cast(Rule, clause.origin)
        query = self._sql_of(rule)
        column = self.sql.single(rule.columns[0]).sql if rule.columns else ""
        if condition := self.job.relations.row_condition(self.table, rule, column):
            query = f"select count(*) from {self._rows()} where {condition.sql}" if self.scope else query
            if all(each.operator is not Operator.NOT_BETWEEN for each in rule.conditions):
                thresholds = self._thresholds(*rule.conditions) or ZERO
                return [replace(base, value=f"({query})", is_aggregate=False, thresholds=thresholds)]
        true, false = (1, 0) if rule.conditions else (0, 1)  # without an operator, 0 and true pass
        dialect = self.job.dialect
        is_portable = self.job.writes_untried_sql and dialect.export_sql is None
        number = dialect.spell(DataType(Kind.FLOAT, bits=64)) if is_portable else self.sql.words().number
        as_number = f"cast(answer as {number})"
        value = f"(case answer when 'true' then {true} when 'false' then {false} else {as_number} end)"
        test = self._meets(value, rule) if rule.conditions else passes(value, ZERO)
        text = dialect.spell(DataType(Kind.STRING)) if is_portable else "varchar"
        answered = f"(select cast(({query}) as {text}) as answer) as answered"
        return [replace(base, value=f"(select {_breach_unless(test)} from {answered})", is_aggregate=False)]

    def relationship(self, clause: Clause, base: Measure) -> list[Measure]:
        target = self.job.catalog.resolve(cast(Relationship, clause.origin), self.contract)
        if isinstance(target, str):
            raise Inexpressible(target)
        sides = RowSql(self.table, self.job.dialect, "child"), RowSql(target.table, self.job.dialect, "parent")
        known_, equal = [], []
        for paths in zip(clause.columns, target.columns, strict=True):
            places = [side.single(path) for side, path in zip(sides, paths, strict=True)]
            values = [side.value(place) for side, place in zip(sides, places, strict=True)]
            types = {place.column.type.kind for place in places}
            comparable = len(types) == 1 or types <= NUMERIC
            known_.append(f"{values[0]} is not null")
            equal.append(" = ".join(value if comparable else self.sql.as_text(value) for value in values))
        parent = self.job.relations.of(target.table, with_schema=target.table is not self.table)
        match = f"select 1 from {parent} as parent where {' and '.join(equal)}"
        orphans = f"(select count(*) from {self._rows('child')} where {' and '.join(known_)} and not exists ({match}))"
        return [replace(base, value=orphans, is_aggregate=False)]

    def completeness(self, clause: Clause, base: Measure) -> list[Measure]:
        level, (path,) = cast(ServiceLevel, clause.origin), clause.columns
        if level.warns and not clause.warns:  # an empty table fails all the same
            return [replace(base, thresholds=((">", Decimal(0)),), remark="not empty", is_of_table=True)]
        # An empty window is left to the freshness check. Only an empty table is incomplete.
        empty = f"case when exists (select 1 from {self.relation}) then 100 else 0 end" if self.scope else "0"
        enough, remark = ((">=", known(level.percent)),), path_text(path) * (len(level.columns) > 1)
        share = _percent(f"count({self.sql.single(path).sql})", empty=empty)
        return [replace(base, value=share, thresholds=enough, remark=remark)]

    def arrived(self, clause: Clause, base: Measure) -> list[Measure]:
        level = cast(ServiceLevel, clause.origin)
        enough, other = ((">=", known(level.percent)),), cast(CompareTo, level.options.compare_to)
        own = RowSql(self.table, self.job.dialect, alias="own")
        names = [self.job.dialect.identifier(name) for name in other.columns or (path[-1] for path in level.columns)]
        if len(names) != len(level.columns):
            raise Inexpressible("`compare_to` lists another number of columns than the key has")
        relation = self.job.relations.of_option(other.node, self.contract)
        known_ = " and ".join(f"{name} is not null" for name in names)
        equal = " and ".join(
            f"{own.single(path).sql} = sent.{name}" for path, name in zip(level.columns, names, strict=True)
        )
        share = _percent(_rows_where(f"exists (select 1 from {self.relation} as own where {equal})"), empty="100")
        value = f"(select {share} from (select distinct {', '.join(names)} from {relation} where {known_}) as sent)"
        return [replace(base, value=value, is_aggregate=False, thresholds=enough)]

    def retention(self, clause: Clause, base: Measure) -> list[Measure]:
        too_old = f"{self._instant(clause.columns[0])} < {self._ago(clause.limits['value'])}"
        return [replace(base, value=_rows_where(too_old))]

    def freshness(self, clause: Clause, base: Measure) -> list[Measure]:
        level, (path,) = cast(ServiceLevel, clause.origin), clause.columns
        if level.schedule:
            raise Inexpressible("only dbt follows its schedule")
        instant, column = self._instant(path), self.sql.single(path).column
        newest = f"max(case when {not_in_the_future(self.sql, column)} then {instant} end)"
        found = []
        for age, warns in ((level.duration, clause.warns), (level.warn_after, True)):
            if age is not None:
                value = _breach_unless(f"{newest} >= {self._ago(age)}")
                found.append(replace(base, value=value, warns=warns, remark=str(age), column=column, origin=known(age)))
        return found

    def _instant(self, path: ColumnPath) -> str:
        """A date counts from the end of its day."""
        place = self.sql.single(path)
        require_kind(place.column, Kind.DATE, Kind.TIMESTAMP)
        value = self.sql.value(place)
        if place.column.type.kind is Kind.DATE:
            return self.sql.in_zone(f"(cast({value} as timestamp) + interval '1 day')", place.column)
        return value

    def _ago(self, duration: Duration | str | None) -> str:
        self.sql.words()
        span: Duration = known(duration)
        now = "current_timestamp"
        if span.months:
            now = f"((current_timestamp at time zone 'UTC') - interval '{span.months} months') at time zone 'UTC'"
        return f"({now} - interval '{span.seconds:f} seconds')"


# A row check is `check`. Any other kind that is not here is reported.
_MEASURES: dict[ClauseKind, Callable[[_Measurer, Clause, Measure], list[Measure]]] = {
    kinds.COLUMN: _Measurer.column,
    kinds.UNIQUE: _Measurer.check,
    kinds.PRIMARY_KEY: _Measurer.key,
    kinds.RELATIONSHIP: _Measurer.relationship,
    **dict.fromkeys((kinds.NULL_VALUES, kinds.MISSING_VALUES, kinds.INVALID_VALUES), _Measurer.metric),
    **dict.fromkeys((kinds.DUPLICATE_VALUES, kinds.ROW_COUNT), _Measurer.metric),
    kinds.SQL: _Measurer.query,
    kinds.COMPLETENESS: _Measurer.completeness,
    kinds.ARRIVED: _Measurer.arrived,
    kinds.RETENTION: _Measurer.retention,
    **dict.fromkeys((kinds.FRESHNESS, kinds.FREQUENCY), _Measurer.freshness),
}


def not_in_the_future(sql: RowSql, column: Column) -> str:
    value = sql.value(sql.single(column.path))
    start = sql.in_zone(f"cast({value} as timestamp)", column) if column.type.kind is Kind.DATE else value
    return f"{start} <= current_timestamp + interval '5 minutes'"
