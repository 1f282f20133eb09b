"""Compares the promises that a column makes about each of its values."""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Site, shown
from dbt_odcs.changes.rulebook import ChangeRule
from dbt_odcs.clauses import kinds
from dbt_odcs.model import Check, ClauseKind, Column, Kind
from dbt_odcs.model.types import NUMERIC, TEMPORAL
from dbt_odcs.odcs.bounds import magnitude

_FROM_BELOW, _FROM_ABOVE = 1, -1
# Keywords that limit the same thing, and from which side. The second one excludes its bound.
_LIMITS: dict[tuple[ClauseKind, ...], int] = {
    (kinds.MINIMUM, kinds.EXCLUSIVE_MINIMUM): _FROM_BELOW,
    (kinds.MAXIMUM, kinds.EXCLUSIVE_MAXIMUM): _FROM_ABOVE,
    **{(kind,): _FROM_BELOW for kind in (kinds.MIN_LENGTH, kinds.MIN_ITEMS, kinds.MIN_PROPERTIES)},
    **{(kind,): _FROM_ABOVE for kind in (kinds.MAX_LENGTH, kinds.MAX_ITEMS, kinds.MAX_PROPERTIES)},
}
_OTHERS = tuple(kind for kind in kinds.KINDS.values() if kind not in {kinds.REQUIRED, kinds.UNIQUE, *sum(_LIMITS, ())})


class _Bound(NamedTuple):
    tightness: tuple[Fraction, bool]  # the higher, the fewer values pass
    check: Check


def compare_constraints(site: Site, old: Column, new: Column, retyped: bool) -> None:
    if not (old.checks or new.checks):
        return
    for alike, side in _LIMITS.items():
        _compare_limit(site, old, new, alike, side, retyped)
    for kind in _OTHERS:
        before, after = old.check(kind), new.check(kind)
        if not (before and after):
            if (only := before or after) and not (retyped and only.implied_by):
                rule = rulebook.CONSTRAINT_LOOSENED if before else rulebook.CONSTRAINT_TIGHTENED
                site.add(rule, new.where(kind.keyword), kind.keyword, before and before.value, after and after.value)
        elif kind is kinds.ENUM:
            _compare_enum(site, before, after, new.type.kind)
        elif before.value != after.value and not (retyped and after.implied_by):
            site.add(_replaced(before, after), after.at, kind.keyword, before.value, after.value)


def _replaced(before: Check, after: Check) -> ChangeRule:
    if after.kind is kinds.PATTERN:
        return rulebook.PATTERN_CHANGED
    if after.kind is kinds.MULTIPLE_OF and isinstance(before.value, Decimal) and isinstance(after.value, Decimal):
        ratio = Fraction(after.value) / Fraction(before.value)
        if 1 in (ratio.numerator, ratio.denominator):
            return rulebook.CONSTRAINT_TIGHTENED if ratio > 1 else rulebook.CONSTRAINT_LOOSENED
    return rulebook.CONSTRAINT_CHANGED


def _compare_enum(site: Site, before: Check, after: Check, kind: Kind) -> None:
    def identity(value: str) -> object:
        return (magnitude(value) or value) if kind in NUMERIC | TEMPORAL else value

    old, new = ({identity(value): value for value in check.value} for check in (before, after))
    if gone := [value for key, value in old.items() if key not in new]:
        site.add(rulebook.ENUM_VALUE_REMOVED, after.at, "", gone, None)
    if come := [value for key, value in new.items() if key not in old]:
        site.add(rulebook.ENUM_VALUE_ADDED, after.at, "", None, come)


def _compare_limit(
    site: Site, old: Column, new: Column, kinds: tuple[ClauseKind, ...], side: int, retyped: bool
) -> None:
    olds, news = ([check for check in column.checks if check.kind in kinds] for column in (old, new))
    if (not retyped and _written(olds) == _written(news)) or not (olds or news):
        return
    keyword = kinds[0].keyword
    at = news[-1].at if news else new.where("logicalTypeOptions")
    scales = {size and size.scale for size in (magnitude(check.value) for check in olds + news)}
    if None in scales or len(scales) > 1:
        if _written(olds) != _written(news):
            added_or_removed = rulebook.CONSTRAINT_TIGHTENED if news else rulebook.CONSTRAINT_LOOSENED
            rule = rulebook.UNRECOGNIZED_CHANGE if olds and news else added_or_removed
            site.add(rule, at, keyword, *(_text(checks[-1], kinds) if checks else None for checks in (olds, news)))
        return
    if retyped and _written(olds, False) == _written(news, False):
        return
    before, after = (_tightest(checks, column, kinds, side) for checks, column in ((olds, old), (news, new)))
    if (before and before.tightness) == (after and after.tightness):
        return
    tightened = before is None or (after is not None and after.tightness > before.tightness)
    tighter = after if tightened else before
    # The length of a varchar(n) and the range of an i32 belong to the type, whose change is reported.
    if not (retyped and tighter and tighter.check.implied_by):
        rule = rulebook.CONSTRAINT_TIGHTENED if tightened else rulebook.CONSTRAINT_LOOSENED
        values = (bound and _text(bound.check, kinds) for bound in (before, after))
        site.add(rule, after.check.at if after else at, keyword, *values)


def _written(checks: list[Check], with_implied: bool = True) -> set[tuple[ClauseKind, object]]:
    return {(check.kind, check.value) for check in checks if with_implied or not check.implied_by}


def _text(check: Check, kinds: tuple[ClauseKind, ...]) -> str:
    return f"{shown(check.value)}{'' if check.kind is kinds[0] else ' (exclusive)'}"


def _tightest(checks: list[Check], column: Column, kinds: tuple[ClauseKind, ...], side: int) -> _Bound | None:
    bounds = _effective(checks, column, kinds, side)
    return max(bounds, key=lambda bound: (bound.tightness, not bound.check.implied_by), default=None)


def _effective(checks: list[Check], column: Column, kinds: tuple[ClauseKind, ...], side: int) -> Iterator[_Bound]:
    """Without the bounds that refuse nothing, such as `minLength: 0`."""
    of_size = len(kinds) == 1
    whole = None if of_size else column.type.whole_range
    given = 0 if of_size and side == _FROM_BELOW else min(side * end for end in whole) if whole else None
    for check in checks:
        if size := magnitude(check.value):
            amount, exclusive = side * Fraction(size.amount), check.kind is not kinds[0]
            if whole:
                amount, exclusive = Fraction(math.floor(amount) + 1 if exclusive else math.ceil(amount)), False
            if given is None or amount > given:
                yield _Bound((amount, exclusive), check)
