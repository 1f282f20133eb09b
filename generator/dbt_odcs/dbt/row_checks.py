"""Turns what properties promise into checks of the shared scan."""

from typing import Any

from dbt_odcs.clauses import kinds
from dbt_odcs.dbt import constraints
from dbt_odcs.dbt.suite import Suite, column_argument
from dbt_odcs.diagnostics import Location
from dbt_odcs.dialects.patterns import InvalidPattern, UnsupportedPattern, translate
from dbt_odcs.model import Check, Column, Kind, has_variable, path_text
from dbt_odcs.model.checks import KEYS, REPEATED_STEPS
from dbt_odcs.model.types import NESTED, logical_type_of


def add_row_checks(suite: Suite) -> None:
    table = suite.node.table
    if table.primary_key:
        id_ = suite.unique_id("primaryKey")
        test = suite.add_to_scan("quality", {"check": "primaryKey", "columns": list(table.primary_key)})
        first = next(column for column in table.columns if column.in_primary_key)
        key_constraint = constraints.describe("primary_key", suite.node, suite.context)
        suite.enforced(first.where("primaryKey"), id_, test, key_constraint)
    for column in table.walk():
        _add_json_type(suite, column)
        for check in column.checks:
            _add_check(suite, column, check)
    if (percent := table.options.max_row_change) is not None:
        _add_volume(suite, percent)


def pattern_arguments(suite: Suite, pattern: str, at: Location, id_: str) -> dict[str, Any] | None:
    """`regex` holds the engines' own spelling where it differs. None if no engine can run the pattern."""
    if has_variable(pattern):
        return {}
    translations: dict[str, str | None] = {}
    for dialect in suite.context.dialects:
        try:
            translations[dialect.name] = translate(pattern, dialect.regex)
        except UnsupportedPattern as lack:
            translations[dialect.name] = None
            suite.not_enforced(at, id_, f"{dialect.name} cannot run the pattern: {lack}")
        except InvalidPattern as fault:
            suite.not_enforced(at, id_, f"the pattern is not a valid regular expression: {fault}")
            return None
    spellings = set(translations.values())
    if spellings == {None}:
        return None
    return {} if spellings == {pattern} else {"regex": spellings.pop() if len(spellings) == 1 else translations}


def _add_check(suite: Suite, column: Column, check: Check) -> None:
    default_id = f"{path_text(column.path)}.{check.kind.keyword}"
    implied = f"{path_text(column.path)}.{check.implied_by}.{check.kind.keyword}"
    has_twin = check.implied_by and sum(other.kind is check.kind for other in column.checks) > 1
    id_ = suite.unique_id(implied if has_twin else default_id)
    entry: dict[str, Any] = {"check": check.kind.keyword, "column": column_argument(column.path)}
    if check.kind is kinds.UNIQUE and REPEATED_STEPS.intersection(column.path):
        suite.not_enforced(check.at, id_, "uniqueness across rows is not checked inside arrays; use `uniqueItems`")
        return
    if check.value is not True:
        entry["value"] = check.value
    if check.kind is kinds.PATTERN:
        if (regex := pattern_arguments(suite, check.value, check.at, id_)) is None:
            return
        entry |= regex
    if check.kind.zoned and column.default_timezone:
        entry["timezone"] = column.default_timezone
    if id_ != default_id:
        entry["id"] = id_
    is_constraint = check.kind is kinds.REQUIRED and len(column.path) == 1
    also = constraints.describe("not_null", suite.node, suite.context) if is_constraint else ""
    suite.enforced(check.at, id_, suite.add_to_scan("quality", entry), also)


def _add_json_type(suite: Suite, column: Column) -> None:
    """JSON takes any value, so its types need a check. The macros skip it where the live type is native."""
    nested = len(column.path) > 1
    if not nested and not column.children and not (column.type.kind in NESTED and column.logical_type == "array"):
        return
    holders = (suite.node.table.column(column.path[: depth + 1]) for depth in range(len(column.path)))
    if not any(holder and _may_be_json(suite, holder) for holder in holders):
        return
    exact = not column.guessed and column.type.kind is not Kind.JSON and (nested or column.type.kind in NESTED)
    logical = logical_type_of(column.type) if exact and column.physical_type else column.logical_type
    if not nested and column.children:
        logical = "array" if column.child("[]") else "object"
    if logical and column.physical_name != KEYS:
        value = {"map": "object", "vector": "array"}.get(logical, logical)
        test = suite.add_to_scan("quality", {"check": "type", "column": column_argument(column.path), "value": value})
        suite.enforced(column.where("logicalType"), suite.unique_id(f"{path_text(column.path)}.type"), test)


def _may_be_json(suite: Suite, column: Column) -> bool:
    is_open = (column.guessed and not suite.node.takes_dbt_contract) or column.options.data_type is not None
    holds_json_text = column.type.kind is Kind.STRING and bool(column.children)
    return is_open or holds_json_text or any(each.stores_as_json(column.type) for each in suite.context.dialects)


def _add_volume(suite: Suite, percent: object) -> None:
    settings, at = suite.context.settings, suite.node.table.where("customProperties")
    id_ = suite.unique_id("rowCountChange")
    if settings.history or any(target.get("history") for target in settings.targets.values()):
        suite.enforced(at, id_, suite.add_to_scan("quality", {"check": "rowCountChange", "value": percent}))
    else:
        suite.not_enforced(at, id_, "it compares with earlier runs, which needs the setting `history: true`")
