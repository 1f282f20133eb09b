"""Compares quality rules by what they accept, wherever in the object they are written."""

import json
import math
import operator
import re
from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Pairing, Recorder, pair, shown
from dbt_odcs.changes.comparison.columns import Renames
from dbt_odcs.changes.comparison.metadata import compare_common, compare_fields
from dbt_odcs.clauses import Clause, origins
from dbt_odcs.model import ColumnPath, Condition, Operator, Rule, RuleKind, Table
from dbt_odcs.odcs.legacy.drafts import NO_ENGINE

_SQL_TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|('(?:[^']|'')*'|"[^"]*")|(\w+|[^\s;])""", re.DOTALL)
_PLACEHOLDER = re.compile(r"\$?\{(?:(object|table|model)|property|column|field)\}")
# Without an operator, a query must give 0 or true.
_SQL_DEFAULTS = {Condition(Operator.EQUAL, (Decimal(limit),)) for limit in (0, 1)}
_COMPARISONS: dict[Operator, Callable[[Fraction, Fraction], bool]] = {
    Operator.EQUAL: operator.eq,
    Operator.NOT_EQUAL: operator.ne,
    Operator.GREATER: operator.gt,
    Operator.GREATER_OR_EQUAL: operator.ge,
    Operator.LESS: operator.lt,
    Operator.LESS_OR_EQUAL: operator.le,
}


def compare_rules(
    recorder: Recorder,
    old_side: tuple[Table, Sequence[Clause]],
    new_side: tuple[Table, Sequence[Clause]],
    old_paths: Renames,
    between_includes_bounds: bool,
) -> None:
    """The rules of a column that was added or removed come and go with it."""
    old, new = old_side[0], new_side[0]
    olds, news = _rules_of_kept(*old_side, set(old_paths.values())), _rules_of_kept(*new_side, old_paths)
    news = [replace(rule, columns=tuple(old_paths.get(path, path) for path in rule.columns)) for rule in news]
    pairing = pair(
        [_whole_row_as_no_column(rule, old) for rule in olds],
        [_whole_row_as_no_column(rule, new) for rule in news],
        lambda rule: rule.id and (rule.id, _target(rule)),
        lambda rule: (_measure(rule), frozenset(rule.conditions), rule.percent, rule.warns, rule.description),
        lambda rule: (_measure(rule), frozenset(rule.conditions), rule.percent),
        lambda rule: (rule.name, _target(rule)) if rule.name else None,
        _measure,
        _target,
        lambda rule: frozenset(rule.columns) if rule.problem or rule.engine == NO_ENGINE else None,
    )
    for before, after in _with_operators_together(pairing):
        own = recorder.of_columns(*before.columns)
        compare_common(own, before, after, "quality")
        if before.problem and after.engine == NO_ENGINE:
            continue  # restated by `migrate`; nothing runs either of them
        compare_fields(own, before, after, name="name")
        if after.kind is not RuleKind.TEXT:
            _RuleComparison(own, before, after, between_includes_bounds).run()
    for before in pairing.removed:
        rule = rulebook.METADATA_CHANGED if before.kind is RuleKind.TEXT else rulebook.RULE_REMOVED
        holder = new.column(before.columns[0]) if len(before.columns) == 1 else None
        recorder.of_columns(*before.columns).add(rule, (holder or new).where("quality"), _label(before), _text(before))
    for after in pairing.added:
        rule = rulebook.METADATA_CHANGED if after.kind is RuleKind.TEXT else rulebook.RULE_ADDED
        recorder.of_columns(*after.columns).add(rule, after.at, _label(after), None, _text(after))


def _rules_of_kept(table: Table, clauses: Sequence[Clause], kept: Container[ColumnPath]) -> list[Rule]:
    of_others = {id(rule) for column in table.walk() if column.path not in kept for rule in column.rules}
    return [rule for rule in origins(clauses, Rule) if id(rule) not in of_others]


def implies(given: Rule, wanted: Rule, between_includes_bounds: bool) -> bool:
    """Whether rows that pass `given` also pass `wanted`."""
    if _target(given) != _target(wanted):
        return False
    recorder = Recorder([], "")
    _RuleComparison(recorder, wanted, given, between_includes_bounds).run()
    return all(change.rule in (rulebook.RULE_TIGHTENED, rulebook.SEVERITY_RAISED) for change in recorder.changes)


def _with_operators_together(pairing: Pairing[Rule]) -> list[tuple[Rule, Rule]]:
    """Pairs a rule that has several operators with the separate rules for each, and takes them out of the added and the
    removed.
    """
    return [(_joined(old, new, pairing.removed), _joined(new, old, pairing.added)) for old, new in pairing]


def _joined(rule: Rule, whole: Rule, spare: list[Rule]) -> Rule:
    for part in list(spare) if len(whole.conditions) > 1 else ():
        is_alike = (_measure(part), part.percent, part.warns) == (_measure(rule), rule.percent, rule.warns)
        if is_alike and part.conditions and set(part.conditions) <= set(whole.conditions):
            spare.remove(part)
            rule = replace(rule, conditions=rule.conditions + part.conditions)
    return rule


def _whole_row_as_no_column(rule: Rule, table: Table) -> Rule:
    """A rule against duplicate rows lists every column, and stays the same rule when a column is added."""
    is_of_rows = rule.kind is RuleKind.DUPLICATE_VALUES and "arguments" not in rule.locations
    return replace(rule, columns=()) if is_of_rows and any(rule.at == own.at for own in table.rules) else rule


def _target(rule: Rule) -> Hashable:
    return rule.kind, frozenset(rule.columns)


def _measure(rule: Rule) -> Hashable:
    return _target(rule), _code(rule), frozenset(rule.values or ()), rule.pattern, rule.format


def _code(rule: Rule) -> Hashable:
    query = _PLACEHOLDER.sub(lambda found: "{object}" if found[1] else "{property}", rule.query or "")
    tokens = tuple(text or word.lower() for text, word in _SQL_TOKEN.findall(query) if text or word)
    implementation = rule.implementation.strip() if isinstance(rule.implementation, str) else rule.implementation
    if isinstance(implementation, list):
        implementation = {"rules": implementation}  # as `migrate` writes it
    return (
        tokens,
        rule.engine or NO_ENGINE,
        json.dumps(implementation, sort_keys=True),
        rule.kind is RuleKind.UNKNOWN and rule.problem,
    )


def _label(rule: Rule) -> str:
    return rule.id or rule.name or f"{rule.kind.value} rule"


def _threshold(rule: Rule) -> str:
    unit = "%" if rule.percent else ""
    return ", ".join(
        f"{condition.operator.value} {' and '.join(f'{shown(limit)}{unit}' for limit in condition.limits)}"
        for condition in rule.conditions
    )


def _text(rule: Rule) -> str:
    parts = (rule.query, rule.engine, shown(rule.implementation), _threshold(rule))
    return " ".join(filter(None, parts)) or rule.description


class _RuleComparison:
    def __init__(self, recorder: Recorder, old: Rule, new: Rule, between_includes_bounds: bool) -> None:
        self.recorder, self.old, self.new = recorder, old, new
        self.within: Callable[[Fraction, Fraction], bool] = operator.le if between_includes_bounds else operator.lt

    def run(self) -> None:
        old, new = self.old, self.new
        if old.warns != new.warns:
            severities = ("warning" if rule.warns else "error" for rule in (old, new))
            self._add(rulebook.SEVERITY_LOWERED if new.warns else rulebook.SEVERITY_RAISED, "severity", *severities)
        if _code(old) != _code(new):
            self._add(rulebook.RULE_REWRITTEN, "query" if new.query else "implementation", _text(old), _text(new))
        elif bool(old.problem) != bool(new.problem):
            states = (f"not enforced: {rule.problem}" if rule.problem else "enforced" for rule in (old, new))
            self._add(rulebook.RULE_LOOSENED if new.problem else rulebook.RULE_TIGHTENED, "", *states)
        else:
            self._compare_arguments()
            self._compare_thresholds()

    def _add(self, rule: rulebook.ChangeRule, keyword: str, old: object, new: object) -> None:
        self.recorder.add(rule, self.new.where(keyword), _label(self.old), old, new)

    def _add_either(self, looser: bool, stricter: bool, keyword: str, old: object, new: object) -> None:
        if looser:
            self._add(rulebook.RULE_LOOSENED, keyword, old, new)
        if stricter:
            self._add(rulebook.RULE_TIGHTENED, keyword, old, new)

    def _compare_arguments(self) -> None:
        old, new = self.old, self.new
        before, after = set(old.values or ()), set(new.values or ())
        if new.kind is RuleKind.MISSING_VALUES:
            self._add_either(bool(before - after), bool(after - before), "arguments", old.values, new.values)
        elif old.values is not None and new.values is not None:
            self._add_either(bool(after - before), bool(before - after), "arguments", old.values, new.values)
        elif old.values != new.values:
            self._add_either(new.values is None, old.values is None, "arguments", old.values, new.values)
        for was, is_now in ((old.pattern, new.pattern), (old.format, new.format)):
            if was and is_now and was != is_now:
                self._add(rulebook.PATTERN_CHANGED, "arguments", was, is_now)
            elif was != is_now:
                self._add_either(not is_now, not was, "arguments", was, is_now)

    def _compare_thresholds(self) -> None:
        old, new = self.old, self.new
        if (set(old.conditions), old.percent) == (set(new.conditions), new.percent):
            return
        keyword = new.conditions[0].operator.value if new.conditions else ""
        values = (_threshold(old) or None, _threshold(new) or None)
        if new.kind is RuleKind.SQL and not old.conditions and set(new.conditions) <= _SQL_DEFAULTS:
            return
        limits = [limit for condition in old.conditions + new.conditions for limit in condition.limits]
        if any(isinstance(limit, str) for limit in limits) or not (old.conditions and new.conditions):
            self._add(rulebook.RULE_REWRITTEN, keyword, *values)
            return
        marks = [Fraction(limit) for limit in limits]
        before, after = (
            {value for value in _possible(rule, marks) if all(self._holds(each, value) for each in rule.conditions)}
            for rule in (old, new)
        )
        # Limits in rows and in percent can be compared only at zero.
        if old.percent == new.percent:
            self._add_either(bool(after - before), bool(before - after), keyword, *values)
        elif {0} in (before, after) and 0 in before & after:
            self._add_either(after != {0}, before != {0}, keyword, *values)
        else:
            self._add(rulebook.RULE_REWRITTEN, keyword, *values)

    def _holds(self, condition: Condition, value: Fraction) -> bool:
        low, high = Fraction(condition.limits[0]), Fraction(condition.limits[-1])
        if condition.operator in _COMPARISONS:
            return _COMPARISONS[condition.operator](value, low)
        return (self.within(low, value) and self.within(value, high)) == (condition.operator is Operator.BETWEEN)


def _possible(rule: Rule, limits: Sequence[Fraction]) -> list[Fraction]:
    """Returns sample values on each limit and in each gap between limits, which are enough to tell two thresholds
    apart.
    """
    marks = sorted({Fraction(0), Fraction(100), *limits})
    values = [marks[0] - 1, *marks, marks[-1] + 1, *((low + high) / 2 for low, high in pairwise(marks))]
    if rule.percent:
        return [value for value in values if 0 <= value <= 100]
    if rule.kind in (RuleKind.SQL, RuleKind.CUSTOM, RuleKind.UNKNOWN):
        return values
    return [Fraction(count) for mark in marks for step in (-1, 0, 1) if (count := math.floor(mark) + step) >= 0]
