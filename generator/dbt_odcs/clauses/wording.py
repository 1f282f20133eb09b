"""Says a clause in a reader's words."""

from typing import Any

from dbt_odcs.clauses.clause import Clause
from dbt_odcs.clauses.logical_types import implies
from dbt_odcs.model import Column, Operator, Reference, Rule, ServiceLevel, path_text

_OPERATORS = {
    Operator.EQUAL: "exactly",
    Operator.NOT_EQUAL: "anything but",
    Operator.GREATER: "more than",
    Operator.GREATER_OR_EQUAL: "at least",
    Operator.LESS: "less than",
    Operator.LESS_OR_EQUAL: "at most",
    Operator.BETWEEN: "between",
    Operator.NOT_BETWEEN: "not between",
}


def promise_text(clause: Clause) -> str:
    origin = clause.origin
    words = {
        "value": value_text(clause.limits.get("value")),
        "min_percent": clause.limits.get("min_percent"),
        "columns": ", ".join(map(path_text, clause.columns)),
        "reads": ", ".join(to.text if isinstance(to, Reference) else str(to) for to in clause.reads),
        "type": _type(origin, clause) if isinstance(origin, Column) else "",
        "duration": origin.duration if isinstance(origin, ServiceLevel) else "",
        "deadline": clause.limits.get("deadline"),
        "period": clause.limits.get("period"),
        "conditions": _conditions(origin) if isinstance(origin, Rule) else "",
    }
    promise = clause.kind.wording.format_map(words)
    if isinstance(origin, ServiceLevel) and origin.schedule:
        return f"{promise}, on the schedule {origin.schedule.cron}"
    if not isinstance(origin, Rule):
        return promise
    return ". ".join(filter(None, [origin.description.strip().rstrip("."), promise.removesuffix(": ")]))


def value_text(value: Any) -> str:
    if not isinstance(value, tuple):
        return str(value)
    return ", ".join(map(str, value[:12])) + (f" and {len(value) - 12} more" if len(value) > 12 else "")


def _type(column: Column, clause: Clause) -> str:
    is_read_as = not implies(column.type, clause.limits.get("value"))
    return str((is_read_as and column.logical_type) or column.physical_type or column.logical_type or column.type)


def _conditions(rule: Rule) -> str:
    sign = "%" if rule.percent else ""
    return " and ".join(
        f"{_OPERATORS[each.operator]} {' and '.join(f'{limit}{sign}' for limit in each.limits)}"
        for each in rule.conditions
    )
