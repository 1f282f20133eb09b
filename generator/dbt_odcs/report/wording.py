"""Says promises, numbers and times in a reader's words."""

import re
from datetime import datetime

from dbt_odcs.clauses import value_text
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import Check, Column, Contract, Operator, Rule, RuleKind, ServiceLevelKind, Table
from dbt_odcs.report.results import BUILD

BUILT_IN = {
    BUILD: "The model builds and is published",
    "extra": "No other columns",
    "enforced": "dbt's model contract is on",
    "end_date": "Not built past its end date",
}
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
_LEVELS = {
    ServiceLevelKind.LATENCY: "Newest row at most {} old",
    ServiceLevelKind.FREQUENCY: "New rows every {}",
    ServiceLevelKind.RETENTION: "No row older than {}",
}


def promises(contract: Contract, table: Table) -> dict[tuple[Location, str] | Location, str]:
    """By where each is written; also by the end of its clause id, where several can share a place."""
    found: dict[tuple[Location, str] | Location, str] = {}
    for column in table.walk():
        found[column.at, "column"] = f"Present, as {type_text(column)}"
        found[column.where("logicalType"), "type"] = f"Holds {type_text(column)}"
        found[column.where("primaryKey"), "primaryKey"] = f"One row for each {', '.join(table.primary_key)}"
        for check in column.checks:
            found[check.at] = found[check.at, check.kind.keyword] = check_text(check)
    for rule in table.all_rules():
        found[rule.at] = _rule_text(rule)
    for relationship in table.relationships:
        found[relationship.at] = f"Found in {', '.join(to.text for to in relationship.to)}"
    for level in contract.service_levels_of(table):
        wording = _LEVELS.get(level.kind)
        found[level.at] = wording.format(level.duration) if wording else f"At least {level.percent}% complete"
    change = f"Row count changes by at most {table.options.max_row_change}%"
    found[table.where("customProperties"), "rowCountChange"] = change
    return found


def type_text(column: Column) -> str:
    return column.physical_type or column.logical_type or str(column.type)


def check_text(check: Check) -> str:
    return check.kind.wording.format(value=value_text(check.value))


def _rule_text(rule: Rule) -> str:
    sign = "%" if rule.percent else ""
    limits = " and ".join(
        f"{_OPERATORS[each.operator]} {' and '.join(f'{limit}{sign}' for limit in each.limits)}"
        for each in rule.conditions
    )
    metric = {RuleKind.SQL: "Query result", RuleKind.CUSTOM: "A dbt test passes"}.get(rule.kind)
    metric = metric or re.sub("(?=[A-Z])", " ", rule.kind.value).capitalize()
    promise = f"{metric}: {limits}" if limits else metric
    return f"{rule.description.strip().rstrip('.')}. {promise}" if rule.description else promise


def quantity(number: float | None, unit: str | None, limit: float | None = None) -> str:
    """Never rounded onto a limit that it misses."""
    if number is None:
        return ""
    size, suffix = 1, {"percent": "%", "rows": " row" if number == 1 else " rows"}.get(unit or "", "")
    if unit == "seconds":
        steps = ((3 * 86_400, 86_400, " d"), (3_600, 3_600, " h"), (60, 60, " min"))
        size, suffix = next(((size, name) for start, size, name in steps if number >= start), (1, " s"))
    digits = 1 if unit == "seconds" else 2
    while digits < 8 and any(
        number != edge and round(number / size, digits) == edge / size for edge in (0, limit or 0)
    ):
        digits += 1
    return f"{number / size:,.{digits}f}".rstrip("0").rstrip(".") + suffix


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def minute(moment: datetime) -> str:
    return f"{day(moment)}, {moment:%H:%M} UTC"
