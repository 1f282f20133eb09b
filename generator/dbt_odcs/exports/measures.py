"""Each clause as a number that SQL measures, and the limits on it. Great Expectations and Soda run the same ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

from dbt_odcs.clauses import kinds
from dbt_odcs.exports.job import Job, Subject
from dbt_odcs.exports.ledger import (
    ON_EVERY_ROW,
    Inexpressible,
    Label,
    check_clause,
    entry_clause,
    key_clause,
    option_clause,
    type_clause,
)
from dbt_odcs.exports.sql_rows import RowSql
from dbt_odcs.exports.values import Demand, known, require_kind, rule_demands
from dbt_odcs.model import (
    Column,
    ColumnPath,
    Duration,
    Kind,
    Operator,
    Relationship,
    Rule,
    RuleKind,
    ServiceLevel,
    ServiceLevelKind,
    path_text,
)
from dbt_odcs.model.types import NUMERIC

Threshold = tuple[str, Decimal]
ZERO: tuple[Threshold, ...] = (("=", Decimal(0)),)
_SIGNS = {
    Operator.EQUAL: "=",
    Operator.NOT_EQUAL: "!=",
    Operator.GREATER: ">",
    Operator.GREATER_OR_EQUAL: ">=",
    Operator.LESS: "<",
    Operator.LESS_OR_EQUAL: "<=",
}


@dataclass(frozen=True, slots=True)
class Measure:
    clause: Label
    value: str  # never null: an aggregate over the table, or a scalar that holds its own queries
    is_aggregate: bool = True
    thresholds: tuple[Threshold, ...] = ZERO  # all must hold
    warns: bool = False
    remark: str = ""
    # What it measures, for a tool that has its own way to say so. Absent where only some rows count.
    column: Column | None = None
    origin: Demand | Rule | Duration | None = None

    @property
    def title(self) -> str:
        return f"{self.clause}{f' ({self.remark})' if self.remark else ''}"


def passes(value: str, thresholds: Sequence[Threshold]) -> str:
    return " and ".join(f"{value} {sign} {limit:f}" for sign, limit in thresholds)


def _rows_where(condition: str) -> str:
    return f"count(case when {condition} then 1 end)"


def _breach_unless(condition: str) -> str:
    return f"case when {condition} then 0 else 1 end"


def _percent(count: str, total: str = "count(*)", empty: str = "0") -> str:
    return f"coalesce(100.0 * {count} / nullif({total}, 0), {empty})"


def measures(job: Job, subject: Subject) -> Iterator[Measure]:
    """A tool that gets a measure either keeps its clause or says why not."""
    for clause, measure in _Measurer(job, subject).all():
        found: list[Measure] = []
        with subject.ledger.attempt(clause):
            found = measure(clause)
        yield from found


class _Measurer:
    def __init__(self, job: Job, subject: Subject) -> None:
        self.job, self.subject, self.table = job, subject, subject.table
        self.sql = RowSql(subject.table, job.dialect)
        self.relation = job.relations.of(subject.table)
        self.scope: list[str] = []
        for option, condition in (("filter", self._filter), ("window", self._window)):
            if option in self.table.options.given():
                with subject.ledger.attempt(option_clause(self.table, self.table, option), f"; {ON_EVERY_ROW}"):
                    self.scope.append(condition())

    def all(self) -> Iterator[tuple[Label, Callable[[Label], list[Measure]]]]:
        table = self.table
        for column in table.walk():
            if len(column.path) == 1:
                yield type_clause(table, column), partial(self._type, column)
            if json_type := self.sql.json_type(column):
                yield type_clause(table, column), partial(self._json_type, column, json_type)
            for check in column.checks:
                clause = check_clause(table, column, check)
                yield clause, partial(self._check, column, Demand(clause, check.kind, check.value))
        if table.primary_key:
            yield key_clause(table), self._key
        for rule in table.all_rules():
            if not rule.problem and rule.kind not in (RuleKind.TEXT, RuleKind.CUSTOM):
                yield entry_clause(table, rule), partial(self._query if rule.query else self._rule, rule)
        for relationship in table.relationships:
            yield entry_clause(table, relationship), partial(self._relationship, relationship)
        for level in self.subject.contract.service_levels_of(table):
            if not (level.problem or level.informative):
                is_share = level.kind is ServiceLevelKind.COMPLETENESS
                yield entry_clause(table, level), partial(self._completeness if is_share else self._age, level)

    def _filter(self) -> str:
        start = "select 1 where "
        as_rule = Rule(at=self.table.at, kind=RuleKind.SQL, query=f"{start}{self.table.options.filter}")
        return f"({self._sql_of(as_rule).removeprefix(start)})"

    def _sql_of(self, rule: Rule) -> str:
        column = self.sql.single(rule.columns[0]).sql if rule.columns else ""
        query: str = known(self.job.relations.query(self.table, rule, column))
        return query + "\n" * ("--" in query)  # it may end in a comment

    def _window(self) -> str:
        window = self.table.options.window
        assert window
        return f"coalesce({self._instant(window.path or ('',))} >= {self._ago(window.last)}, true)"

    def _rows(self, alias: str = "checked") -> str:
        rows = f"(select * from {self.relation} where {' and '.join(self.scope)})" if self.scope else self.relation
        return f"{rows} as {alias}"

    def _of_rows(self, measure: Measure) -> Measure:
        """Over only the rows that `filter` and `window` leave."""
        if not self.scope:
            return measure
        value = f"(select {measure.value} from {self._rows()})" if measure.is_aggregate else measure.value
        return replace(measure, value=value, is_aggregate=False, column=None, origin=None)

    def _json_type(self, column: Column, name: str, clause: Label) -> list[Measure]:
        return [self._of_rows(Measure(clause, _rows_where(f"not ({self.sql.has_json_type(column, name)})")))]

    def _type(self, column: Column, clause: Label) -> list[Measure]:
        type_of, spelled = self.sql.words().type_of.format, self.sql.type(column)
        alike = (
            {spelled, "text", "varchar"}
            if spelled.startswith(("text", "varchar")) and "[" not in spelled
            else {spelled}
        )
        expected = ", ".join(type_of(f"cast(null as {name})") for name in sorted(alike))
        actual = type_of(f"(select {self.sql.name(column)} from {self.relation} limit 0)")
        return [Measure(clause, _breach_unless(f"{actual} in ({expected})"), is_aggregate=False, remark=spelled)]

    def _check(self, column: Column, demand: Demand, clause: Label) -> list[Measure]:
        if demand.kind is kinds.UNIQUE:
            measure = Measure(clause, self._surplus([column.path]), is_aggregate=False)
        else:
            measure = Measure(clause, _rows_where(f"not ({self.sql.holds(column, demand)})"))
        return [self._of_rows(replace(measure, column=column, origin=demand) if len(column.path) == 1 else measure)]

    def _key(self, clause: Label) -> list[Measure]:
        columns = [self.sql.place((name,)).column for name in self.table.primary_key]
        found = []
        for column in columns:
            if not column.check(kinds.REQUIRED):
                (measure,) = self._check(column, Demand(clause, kinds.REQUIRED, True), clause)
                found.append(replace(measure, remark=f"{column.physical_name} is not null"))
        if len(columns) == 1:
            return found + self._check(columns[0], Demand(clause, kinds.UNIQUE, True), clause)
        return [*found, Measure(clause, self._surplus([column.path for column in columns]), is_aggregate=False)]

    def _surplus(self, paths: Sequence[ColumnPath]) -> str:
        places = [self.sql.single(path) for path in paths]
        known_ = " and ".join(f"{place.sql} is not null" for place in places)
        keys = ", ".join(self.sql.as_text(place.sql) if place.is_json else place.sql for place in places)
        groups = f"select count(*) as copies from {self._rows()} where {known_} group by {keys}"
        return f"(select coalesce(sum(copies - 1), 0) from ({groups}) as grouped)"

    def _rule(self, rule: Rule, clause: Label) -> list[Measure]:
        measure = Measure(clause, "count(*)", warns=rule.warns, origin=rule)
        if rule.kind is RuleKind.ROW_COUNT:
            return [self._judged(measure, rule)]
        if rule.kind is RuleKind.DUPLICATE_VALUES:
            counts = [replace(measure, value=self._surplus(rule.columns), is_aggregate=False)]
        else:
            counts = []
            for path in rule.columns:
                column = self.sql.place(path).column
                misses = (f"not ({self.sql.holds(column, demand)})" for demand in rule_demands(self.table, rule))
                remark = path_text(path) * (len(rule.columns) > 1)
                counts.append(replace(measure, value=_rows_where(" or ".join(misses)), remark=remark))
        return [self._of_rows(self._judged(count, rule)) for count in counts]

    def _judged(self, count: Measure, rule: Rule) -> Measure:
        total = "count(*)" if count.is_aggregate else f"(select count(*) from {self._rows()})"
        value = _percent(count.value, total) if rule.percent else count.value
        if any(condition.operator is Operator.NOT_BETWEEN for condition in rule.conditions):
            return replace(count, value=_breach_unless(self._meets(value, rule)), origin=None)
        return replace(count, value=value, thresholds=self._thresholds(rule))

    def _thresholds(self, rule: Rule) -> tuple[Threshold, ...]:
        """Of every condition but `mustNotBeBetween`."""
        between = (">=", "<=") if self.job.settings.between_includes_bounds else (">", "<")
        found: list[Threshold] = []
        for condition in rule.conditions:
            if condition.operator is not Operator.NOT_BETWEEN:
                signs = between if condition.operator is Operator.BETWEEN else (_SIGNS[condition.operator],)
                found += zip(signs, known(condition.limits), strict=True)
        return tuple(found)

    def _meets(self, value: str, rule: Rule) -> str:
        tests = [passes(value, self._thresholds(rule))]
        for condition in rule.conditions:
            if condition.operator is Operator.NOT_BETWEEN:
                inside = replace(rule, conditions=(replace(condition, operator=Operator.BETWEEN),))
                tests.append(f"not ({passes(value, self._thresholds(inside))})")
        return " and ".join(filter(None, tests))

    def _query(self, rule: Rule, clause: Label) -> list[Measure]:
        query = self._sql_of(rule)
        true, false = (1, 0) if rule.conditions else (0, 1)  # without an operator, 0 and true pass
        as_number = f"cast(answer as {self.sql.words().number})"
        value = f"(case answer when 'true' then {true} when 'false' then {false} else {as_number} end)"
        test = self._meets(value, rule) if rule.conditions else passes(value, ZERO)
        answered = f"(select cast(({query}) as varchar) as answer) as answered"
        return [Measure(clause, f"(select {_breach_unless(test)} from {answered})", False, warns=rule.warns)]

    def _relationship(self, relationship: Relationship, clause: Label) -> list[Measure]:
        target = self.job.catalog.resolve(relationship, self.subject.contract)
        if isinstance(target, str):
            raise Inexpressible(target)
        sides = (
            RowSql(self.table, self.job.dialect, alias="child"),
            RowSql(target.table, self.job.dialect, alias="parent"),
        )
        known_, equal = [], []
        for paths in zip(relationship.columns, target.columns, strict=True):
            places = [side.single(path) for side, path in zip(sides, paths, strict=True)]
            values = [side.value(place) for side, place in zip(sides, places, strict=True)]
            kinds = {place.column.type.kind for place in places}
            comparable = len(kinds) == 1 or kinds <= NUMERIC
            known_.append(f"{values[0]} is not null")
            equal.append(" = ".join(value if comparable else self.sql.as_text(value) for value in values))
        match = f"select 1 from {self.job.relations.of(target.table)} as parent where {' and '.join(equal)}"
        orphans = f"(select count(*) from {self._rows('child')} where {' and '.join(known_)} and not exists ({match}))"
        return [Measure(clause, orphans, is_aggregate=False)]

    def _completeness(self, level: ServiceLevel, clause: Label) -> list[Measure]:
        enough = Measure(clause, "", thresholds=((">=", known(level.percent)),), warns=level.warns)
        if level.options.compare_to is not None:
            return [replace(enough, value=self._arrived(level), is_aggregate=False)]
        # A quiet window is for freshness to report; only an empty table is incomplete.
        empty = f"case when exists (select 1 from {self.relation}) then 100 else 0 end" if self.scope else "0"
        shares = {
            path_text(path): _percent(f"count({self.sql.single(path).sql})", empty=empty) for path in level.columns
        }
        found = [
            self._of_rows(replace(enough, value=share, remark=name * (len(shares) > 1)))
            for name, share in shares.items()
        ]
        if level.warns:  # an empty table fails all the same
            found.append(Measure(clause, "count(*)", thresholds=((">", Decimal(0)),), remark="not empty"))
        return found

    def _arrived(self, level: ServiceLevel) -> str:
        other = level.options.compare_to
        assert other
        own = RowSql(self.table, self.job.dialect, alias="own")
        names = [self.job.dialect.identifier(name) for name in other.columns or (path[-1] for path in level.columns)]
        if len(names) != len(level.columns):
            raise Inexpressible("`compare_to` lists another number of columns than the key has")
        relation = self.job.relations.of_option(other.node, self.subject.contract)
        known_ = " and ".join(f"{name} is not null" for name in names)
        equal = " and ".join(
            f"{own.single(path).sql} = sent.{name}" for path, name in zip(level.columns, names, strict=True)
        )
        share = _percent(_rows_where(f"exists (select 1 from {self.relation} as own where {equal})"), empty="100")
        return f"(select {share} from (select distinct {', '.join(names)} from {relation} where {known_}) as sent)"

    def _age(self, level: ServiceLevel, clause: Label) -> list[Measure]:
        found = []
        for path in level.columns:
            instant, column = self._instant(path), self.sql.single(path).column
            if level.kind is ServiceLevelKind.RETENTION:
                too_old = _rows_where(f"{instant} < {self._ago(level.duration)}")
                found.append(Measure(clause, too_old, warns=level.warns))
                continue
            newest = f"max(case when {not_in_the_future(self.sql, column)} then {instant} end)"
            for duration, warns in ((level.duration, level.warns), (level.warn_after, True)):
                if duration is not None:
                    value = _breach_unless(f"{newest} >= {self._ago(duration)}")
                    found.append(Measure(clause, value, True, ZERO, warns, str(duration), column, known(duration)))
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


def not_in_the_future(sql: RowSql, column: Column) -> str:
    value = sql.value(sql.single(column.path))
    start = sql.in_zone(f"cast({value} as timestamp)", column) if column.type.kind is Kind.DATE else value
    return f"{start} <= current_timestamp + interval '5 minutes'"
