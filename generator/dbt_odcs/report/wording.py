"""Says promises, numbers and times in a reader's words."""

from datetime import date, datetime

from dbt_odcs.clauses import value_text
from dbt_odcs.model import Check, Column
from dbt_odcs.report.results import BUILD

BUILT_IN = {
    BUILD: "The model builds and is published",
    "required": "Every required column has a value",
    "extra": "No other columns",
    "enforced": "dbt's model contract is on",
    "end_date": "Not built past its end date",
}


def type_text(column: Column) -> str:
    return column.physical_type or column.logical_type or str(column.type)


def check_text(check: Check) -> str:
    return check.kind.wording.format(value=value_text(check.value)) + " (warns)" * check.warns


def quantity(number: float | None, unit: str | None, limit: float | None = None) -> str:
    """Formats a number, without rounding it to a limit that it misses."""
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


def budget_left(percent: float | None) -> str:
    """Says how much of an error budget is left, or else how far it is overspent."""
    if percent is None:
        return ""
    if percent >= 0:
        return quantity(percent, "percent")
    if percent > -100:
        return f"None, {quantity(-percent, 'percent')} over"
    return f"None, spent {quantity(round(1 - percent / 100, 1), None)} times"


def day(moment: date) -> str:
    return f"{moment.day} {moment:%b %Y}"


def minute(moment: datetime) -> str:
    return f"{day(moment)}, {moment:%H:%M} UTC"
