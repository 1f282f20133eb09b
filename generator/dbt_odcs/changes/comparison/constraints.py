"""Compares the promises that a column makes about each of its values."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Recorder, shown
from dbt_odcs.changes.rulebook import ChangeRule
from dbt_odcs.clauses import Clause, kinds
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import Check, ClauseKind, Column, Kind, Rule, ServiceLevel
from dbt_odcs.model.kinds import Takes, Tighter
from dbt_odcs.model.types import NUMERIC, TEMPORAL
from dbt_odcs.odcs.bounds import magnitude

_SIDES = {Tighter.HIGHER: 1, Tighter.LOWER: -1}


class Checked(NamedTuple):
    column: Column
    checks: list[Check]


class _Bound(NamedTuple):
    tightness: tuple[Fraction, bool]  # the higher, the fewer values pass
    check: Check


def compare_constraints(recorder: Recorder, old: Checked, new: Checked, retyped: bool) -> None:
    """Each kind says which way is tighter, so a new kind of check needs nothing here."""
    found = sorted({check.kind for check in old.checks + new.checks} - {kinds.REQUIRED, kinds.UNIQUE}, key=_rank)
    for keyword, kind in {_family(kind): kind for kind in found}.items():
        olds, news = ([check for check in side.checks if _family(check.kind) == keyword] for side in (old, new))
        if kind.tighter in _SIDES:
            _compare_limit(recorder, Checked(old.column, olds), Checked(new.column, news), keyword, retyped)
        elif not (olds and news):
            rule = rulebook.CONSTRAINT_LOOSENED if olds else rulebook.CONSTRAINT_TIGHTENED
            if not (retyped and (olds + news)[0].implied_by):
                recorder.add(
                    rule, new.column.where(keyword), keyword, *(c[0].value if c else None for c in (olds, news))
                )
        elif kind is kinds.TRANSITIONS:
            _compare_moves(recorder, olds[0], news[0])
        elif kind.tighter is Tighter.SUBSET:
            _compare_enum(recorder, olds[0], news[0], new.column.type.kind)
        elif olds[0].value != news[0].value and not (retyped and news[0].implied_by):
            recorder.add(_replaced(olds[0], news[0]), news[0].at, keyword, olds[0].value, news[0].value)


def compare_severities(recorder: Recorder, old: Sequence[Clause], new: Sequence[Clause], at: Location) -> None:
    """Compares the severity of the keywords that both versions have.

    Old data may breach a keyword that only warned, so making it fail tightens the contract.
    """
    before, after = _severities(old), _severities(new)
    for keyword, severity in after.items():
        if before.get(keyword, severity) != severity:
            rule = rulebook.SEVERITY_LOWERED if severity == "warning" else rulebook.CONSTRAINT_TIGHTENED
            recorder.add(rule, at, f"severity of {keyword}", before[keyword], severity)


def _severities(clauses: Sequence[Clause]) -> dict[str, str]:
    found = {}
    for clause in (each for each in clauses if each.kind not in kinds.ANOMALIES):  # their option has the severity
        implied_by = clause.origin.implied_by if isinstance(clause.origin, Check) else None
        if clause.is_checkable and not isinstance(clause.origin, Rule | ServiceLevel):
            keyword = clause.id if clause.columns[1:] else implied_by or _family(clause.kind)
            found[keyword] = "warning" if clause.warns else "error"
    return found


def _rank(kind: ClauseKind) -> tuple[object, ...]:
    """Changes at one place are listed in this order: bounds, sizes, and the rest."""
    limit = (0, kind.takes is Takes.SIZE, -_SIDES[kind.tighter]) if kind.tighter in _SIDES else (1,)
    return *limit, list(kinds.KINDS).index(kind.keyword)


def _family(kind: ClauseKind) -> str:
    """`exclusiveMinimum` limits the same thing as `minimum`."""
    return kind.keyword.removeprefix("exclusive").lower() if kind.keyword.startswith("exclusive") else kind.keyword


def _replaced(before: Check, after: Check) -> ChangeRule:
    if after.kind.tighter is Tighter.MULTIPLE and {type(before.value), type(after.value)} == {Decimal}:
        ratio = Fraction(after.value) / Fraction(before.value)
        if 1 in (ratio.numerator, ratio.denominator):
            return rulebook.CONSTRAINT_TIGHTENED if ratio > 1 else rulebook.CONSTRAINT_LOOSENED
    return rulebook.PATTERN_CHANGED if after.kind is kinds.PATTERN else rulebook.CONSTRAINT_CHANGED


def _compare_enum(recorder: Recorder, before: Check, after: Check, kind: Kind) -> None:
    def identity(value: str) -> object:
        return (magnitude(value) or value) if kind in NUMERIC | TEMPORAL else value

    old, new = ({identity(value): value for value in check.value} for check in (before, after))
    if gone := [value for key, value in old.items() if key not in new]:
        recorder.add(rulebook.ENUM_VALUE_REMOVED, after.at, "", gone, None)
    if come := [value for key, value in new.items() if key not in old]:
        recorder.add(rulebook.ENUM_VALUE_ADDED, after.at, "", None, come)


def _compare_moves(recorder: Recorder, before: Check, after: Check) -> None:
    """Compares all the transitions that are possible in any number of steps, so adding a shortcut changes nothing."""
    old, new = before.value.moves(), after.value.moves()
    for rule, moves in ((rulebook.CONSTRAINT_TIGHTENED, old - new), (rulebook.CONSTRAINT_LOOSENED, new - old)):
        if moves:
            recorder.add(rule, after.at, "transitions", str(before.value), str(after.value))


def _compare_limit(recorder: Recorder, old: Checked, new: Checked, keyword: str, retyped: bool) -> None:
    olds, news = old.checks, new.checks
    at = news[-1].at if news else new.column.where("logicalTypeOptions")
    scales = {size and size.scale for size in (magnitude(check.value) for check in olds + news)}
    if None in scales or len(scales) > 1:
        if _written(olds) != _written(news):
            added_or_removed = rulebook.CONSTRAINT_TIGHTENED if news else rulebook.CONSTRAINT_LOOSENED
            rule = rulebook.UNRECOGNIZED_CHANGE if olds and news else added_or_removed
            recorder.add(rule, at, keyword, *(_text(checks[-1]) if checks else None for checks in (olds, news)))
        return
    if _written(olds, not retyped) == _written(news, not retyped):
        return
    before, after = _tightest(old), _tightest(new)
    if (before and before.tightness) == (after and after.tightness):
        return
    tightened = before is None or (after is not None and after.tightness > before.tightness)
    tighter = after if tightened else before
    # The length of a varchar(n) and the range of an i32 belong to the type, whose change is reported.
    if not (retyped and tighter and tighter.check.implied_by):
        rule = rulebook.CONSTRAINT_TIGHTENED if tightened else rulebook.CONSTRAINT_LOOSENED
        values = (bound and _text(bound.check) for bound in (before, after))
        recorder.add(rule, after.check.at if after else at, keyword, *values)


def _written(checks: list[Check], with_implied: bool = True) -> set[tuple[ClauseKind, object]]:
    return {(check.kind, check.value) for check in checks if with_implied or not check.implied_by}


def _is_exclusive(check: Check) -> bool:
    return check.kind.sign in ("<", ">")


def _text(check: Check) -> str:
    return f"{shown(check.value)}{' (exclusive)' * _is_exclusive(check)}"


def _tightest(checked: Checked) -> _Bound | None:
    """Returns the tightest bound, ignoring bounds that refuse nothing, such as `minLength: 0`."""
    bounds = []
    for check in checked.checks:
        side, size = _SIDES[check.kind.tighter], magnitude(check.value)
        whole = checked.column.type.whole_range if check.kind.takes is Takes.BOUND else None
        given = (
            min(side * end for end in whole) if whole else 0 if check.kind.takes is Takes.SIZE and side > 0 else None
        )
        amount, exclusive = side * Fraction(size.amount if size else 0), _is_exclusive(check)
        if whole:
            amount, exclusive = Fraction(math.floor(amount) + 1 if exclusive else math.ceil(amount)), False
        if given is None or amount > given:
            bounds.append(_Bound((amount, exclusive), check))
    return max(bounds, key=lambda bound: (bound.tightness, not bound.check.implied_by), default=None)
