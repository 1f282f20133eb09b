"""A property's `dbt` option `severity`: which of its keywords only warn."""

from collections.abc import Collection

from dbt_odcs.diagnostics import suggest
from dbt_odcs.odcs.document import Map
from dbt_odcs.odcs.fields import Fields

WARNING_SEVERITIES = frozenset({"info", "warn", "warning", "low", "minor"})


def read_severity(fields: Fields, key: str) -> str | dict[str, str] | None:
    """`warn` or `error`, for all the keywords or for each."""
    if not isinstance(fields.node[key], Map):
        return _level(fields, key)
    by_keyword = Fields(fields.node[key], fields.diagnostics)
    return {keyword: level for keyword in by_keyword.node if (level := _level(by_keyword, keyword))}


def _level(fields: Fields, key: str) -> str | None:
    word = fields.keyword(key)
    if word in WARNING_SEVERITIES:
        return "warn"
    return fields.choice(key, ("warn", "error"))


def check_severity_keywords(severity: object, written: Collection[str], fields: Fields) -> None:
    """`written` has the keywords of the property that can warn."""
    for keyword in severity if isinstance(severity, dict) else ():
        if keyword not in written:
            message = f"The option `severity` names `{keyword}`, and this property has no such keyword"
            hint = suggest(keyword, written) or "Remove it."
            fields.diagnostics.error(fields.where("customProperties"), "unknown-option", message, hint)
