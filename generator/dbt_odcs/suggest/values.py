"""The values that a column may hold: a closed set, or a format."""

from collections.abc import Iterator

from dbt_odcs.suggest.profile import Measured, Suggestion, Value

# A new row passes through these, so some of their values are only ever among the newest rows.
_LIFECYCLES = frozenset({"status", "state", "stage", "phase"})
_CODES = _LIFECYCLES | {"code", "type", "kind", "class", "category", "level", "tier", "flag", "priority", "method"}
_OPEN_SETS = frozenset(
    [
        "name",
        "title",
        "label",
        "city",
        "town",
        "country",
        "sku",
        "product",
        "brand",
        "model",
        "version",
        "release",
        "campaign",
        "user",
        "customer",
        "account",
        "store",
        "shop",
        "vendor",
        "supplier",
        "author",
        "agent",
        "owner",
        "by",
        "symbol",
        "ticker",
        "host",
        "domain",
        "file",
        "batch",
        "date",
        "day",
        "week",
        "month",
        "quarter",
        "year",
        "period",
        "comment",
        "note",
        "notes",
        "description",
        "message",
    ]
)


def text_format(column: Measured) -> Iterator[Suggestion]:
    for name, rows in column.formats.items():
        if rows == column.filled and (column.distinct or 0) > 20:
            yield Suggestion((column.name,), "format", name, f"all {rows:,} values have it")
            return


def enum(column: Measured) -> Iterator[Suggestion]:
    values = sorted(column.values, key=lambda value: int(value.text) if column.kind == "integer" else value.text)
    if not (values and _is_named_as_closed(column)):
        return
    rarest = min(value.rows for value in values)
    # Where some values are rare, others have not been seen yet.
    has_tail = rarest < max(5, column.filled / 2000) or column.filled < 15 * len(values)
    is_untidy = len({value.text.strip().lower() for value in values}) < len(values)
    grows = _LIFECYCLES.isdisjoint(column.words) and any(_came_late(column, value) for value in values)
    if not (has_tail or is_untidy or grows or any("${" in value.text for value in values)):
        listed = [int(value.text) if column.kind == "integer" else value.text for value in values]
        evidence = f"{len(values)} values in {column.filled:,} rows, the rarest in {rarest:,.0f}"
        yield Suggestion((column.name,), "enum", listed, evidence)


def _is_named_as_closed(column: Measured) -> bool:
    words = column.words
    if column.kind == "integer":
        return words[-1] in _CODES and _OPEN_SETS.isdisjoint(words[-2:-1] if words[-1] == "code" else ())
    subject = words[-2] if len(words) > 1 and words[-1] in ("code", "name") else words[-1]
    is_a_name = words[-1] == "name" and subject not in _CODES
    return not (column.is_identifier or is_a_name or subject in _OPEN_SETS)


def _came_late(column: Measured, value: Value) -> bool:
    """Whether the earliest rows lack the value, and chance cannot explain that."""
    for order, first in zip(column.orders, value.first_quarters, strict=True):
        before = sum(each.rows - each.nulls for number, each in order.items() if first is not None and number < first)
        if (1 - before / column.filled) ** value.rows < 0.005:
            return True
    return False
