"""Checks that a contract's promises agree with each other and with its examples."""

import operator
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import product

from dbt_odcs.clauses import clauses_of, kinds
from dbt_odcs.diagnostics import Diagnostic
from dbt_odcs.model import Check, Column, Condition, Contract, Kind, Operator, Rule, RuleKind, has_variable
from dbt_odcs.model.formats import STRING_FORMATS
from dbt_odcs.model.types import NUMERIC, TEMPORAL
from dbt_odcs.odcs.bounds import magnitude
from dbt_odcs.odcs.fields import parse_flag, parse_number
from dbt_odcs.odcs.lint import findings

# Why no engine can run a pattern. The engines belong to the dialects, which this layer cannot see.
PatternFault = Callable[[str], str | None]

_COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_NONE_AT_ALL = (Condition(Operator.EQUAL, (Decimal(0),)),)


def check_consistency(contract: Contract, pattern_fault: PatternFault) -> Iterator[Diagnostic]:
    for table in contract.tables:
        for column in table.walk():
            yield from _check_bounds(column)
            yield from _check_examples(column)
        for clause in clauses_of(contract, table):
            at, pattern = clause.at, clause.limits["value"] if clause.kind is kinds.PATTERN else None
            if isinstance(rule := clause.origin, Rule):
                at, pattern = rule.where("arguments"), rule.pattern
                yield from _check_threshold(rule)
            if pattern and (fault := pattern_fault(pattern)):
                yield findings.INVALID_PATTERN.broken(at, f"The pattern is invalid: {fault}")


def _check_bounds(column: Column) -> Iterator[Diagnostic]:
    for low, high in product(column.checks, repeat=2):
        are_opposed = low.kind.sign in (">=", ">", "=") and high.kind.sign in ("<=", "<", "=")
        if low.kind is high.kind or low.kind.measures != high.kind.measures or not are_opposed:
            continue
        lowest, highest = magnitude(low.value), magnitude(high.value)
        if lowest and highest and lowest.scale == highest.scale:
            exclusive = (low.kind.sign == ">") + (high.kind.sign == "<")
            room = highest.amount - lowest.amount
            no_whole_number = (
                column.type.kind is Kind.INTEGER and exclusive == 2 and room == 1 and lowest.amount % 1 == 0
            )
            if room < 0 or (room == 0 and exclusive) or no_whole_number:
                message = f"No value of `{column.name}` can meet both {_clause(low)} and {_clause(high)}"
                yield findings.CONTRADICTORY_BOUNDS.broken(max(low.at, high.at), message)


def _check_threshold(rule: Rule) -> Iterator[Diagnostic]:
    for condition in rule.conditions:
        limit = condition.limits[-1]
        if isinstance(limit, str) or rule.kind in (RuleKind.SQL, RuleKind.CUSTOM, RuleKind.TEXT, RuleKind.UNKNOWN):
            continue
        below_zero = {Operator.LESS: limit <= 0, Operator.LESS_OR_EQUAL: limit < 0, Operator.EQUAL: limit < 0}
        if below_zero.get(condition.operator):
            message = f"A count is never negative, so `{condition.operator.value}: {limit}` always fails"
            yield findings.CONTRADICTORY_BOUNDS.broken(
                rule.where(condition.operator.value), message, "Raise the limit."
            )


def _check_examples(column: Column) -> Iterator[Diagnostic]:
    if not column.examples:
        return
    checks = list(column.checks)
    for rule in column.rules:
        if rule.kind is RuleKind.INVALID_VALUES and rule.conditions == _NONE_AT_ALL:
            promised = ((kinds.ENUM, rule.values), (kinds.PATTERN, rule.pattern), (kinds.FORMAT, rule.format))
            checks += [Check(kind, value, rule.at, "quality") for kind, value in promised if value]
    for example in column.examples:
        if not _is_of_type(example, column):
            faults = [f"is not of type {column.physical_type or column.logical_type}"]
        else:
            faults = [f"breaks {_clause(check)}" for check in checks if _breaks(example, check, column)]
        if faults:
            message = f"The example `{example:.60}` of `{column.name}` {' and '.join(faults)}"
            yield findings.INVALID_EXAMPLE.broken(column.where("examples"), message)


def _is_of_type(example: str, column: Column) -> bool:
    """Dates are left alone, as their examples follow the contract's own `format`."""
    if column.type.kind in NUMERIC:
        number = parse_number(example)
        return number is not None and (column.type.kind is not Kind.INTEGER or number == number.to_integral_value())
    return column.type.kind is not Kind.BOOLEAN or parse_flag(example) is not None or example in ("0", "1")


def _breaks(example: str, check: Check, column: Column) -> bool:
    kind, limit = check.kind, check.value
    if has_variable(limit):
        return False
    if (holds := _COMPARISONS.get(kind.sign)) and kind.measures == "value":
        value, bound = magnitude(example), magnitude(limit)
        return bool(value and bound and value.scale == bound.scale and not holds(value.amount, bound.amount))
    if holds and kind.measures == "characters":
        return not holds(len(example), limit)
    if kind is kinds.MULTIPLE_OF:
        return (number := parse_number(example)) is not None and Fraction(number) % Fraction(limit) != 0
    if kind is kinds.ENUM:
        by_value = column.type.kind in NUMERIC | TEMPORAL and magnitude(example)
        return example not in limit and not (by_value and by_value in map(magnitude, limit))
    if kind is kinds.FORMAT:
        return not re.fullmatch(STRING_FORMATS[limit], example)
    return kind is kinds.PATTERN and _matches(limit, example) is False


def _clause(check: Check) -> str:
    value = ", ".join(check.value) if check.kind is kinds.ENUM else str(check.value)
    return f"`{check.kind.keyword}: {value:.80}`{f' (from its {check.implied_by})' if check.implied_by else ''}"


def _matches(pattern: str, text: str) -> bool | None:
    """None where it cannot be told. JSON Schema's patterns are ECMA-262 too, and this engine limits backtracking."""
    import jsonschema_rs

    try:
        errors = list(jsonschema_rs.validator_for({"pattern": pattern}).iter_errors(text))
    except ValueError:
        return None
    return None if any(type(error.kind).__name__ != "Pattern" for error in errors) else not errors
