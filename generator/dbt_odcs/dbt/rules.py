"""Turns quality rules into checks and tests."""

from typing import Any

from dbt_odcs.dbt.custom_tests import add_custom_test
from dbt_odcs.dbt.row_checks import pattern_arguments
from dbt_odcs.dbt.suite import Suite, column_argument
from dbt_odcs.dbt.text import call_of
from dbt_odcs.model import ColumnPath, Kind, Operator, Rule, RuleKind, path_text
from dbt_odcs.model.checks import REPEATED_STEPS
from dbt_odcs.model.names import digest, slug

_EXPORTS = {"soda": "sodacl", "sodacl": "sodacl", "greatexpectations": "gx"}


def add_rules(suite: Suite) -> None:
    for rule in suite.node.table.all_rules():
        is_per_column = rule.kind in (RuleKind.NULL_VALUES, RuleKind.MISSING_VALUES, RuleKind.INVALID_VALUES)
        singly: list[tuple[ColumnPath, ...]] = [(path,) for path in rule.columns if is_per_column]
        for columns in singly or [rule.columns]:
            _add_rule(suite, rule, columns)


def _add_rule(suite: Suite, rule: Rule, columns: tuple[ColumnPath, ...]) -> None:
    default_id = ".".join(filter(None, [",".join(map(path_text, columns)), rule.kind.value]))
    label = slug(rule.name) or (f"{default_id}.{digest(' '.join(rule.query.split()))}" if rule.query else None)
    id_ = suite.unique_id(rule.id or label or default_id)
    if rule.kind is RuleKind.TEXT:
        suite.documentation(rule.at, id_, "a text rule")
    elif rule.problem:
        suite.not_enforced(rule.at, id_, rule.problem)
    elif rule.kind is RuleKind.CUSTOM and rule.engine == "dbt":
        add_custom_test(suite, rule, id_)
    elif rule.kind is RuleKind.CUSTOM:
        export = _EXPORTS.get(slug(rule.engine or "").replace("_", ""))
        way = f"; `dbt-odcs export {export}` passes it on" if export else ""
        suite.not_enforced(rule.at, id_, f"dbt cannot run a rule for the engine `{rule.engine}`{way}")
    elif rule.kind is RuleKind.SQL:
        _add_sql(suite, rule, id_)
    elif rule.kind is RuleKind.DUPLICATE_VALUES and any(REPEATED_STEPS.intersection(path) for path in columns):
        suite.not_enforced(rule.at, id_, "duplicates across rows are not counted inside arrays; use `uniqueItems`")
    else:
        _add_metric(suite, rule, columns, id_, {} if id_ == default_id else {"id": id_})


def _add_metric(suite: Suite, rule: Rule, columns: tuple[ColumnPath, ...], id_: str, label: dict[str, str]) -> None:
    entry: dict[str, Any] = {"check": rule.kind.value}
    if len(columns) == 1:
        entry["column"] = column_argument(columns[0])
    elif columns:
        entry["columns"] = [column_argument(path) for path in columns]
    column = suite.node.table.column(columns[0]) if columns else None
    if column and rule.kind is RuleKind.INVALID_VALUES and column.type.kind in (Kind.ARRAY, Kind.STRUCT, Kind.MAP):
        suite.not_enforced(rule.at, id_, "it applies to single values; put it on `items` or on a nested property")
        return
    if column and column.default_timezone and rule.values:
        entry["timezone"] = column.default_timezone
    if rule.values is not None:
        entry["missingValues" if rule.kind is RuleKind.MISSING_VALUES else "validValues"] = rule.values
    if rule.pattern:
        if (regex := pattern_arguments(suite, rule.pattern, rule.at, id_)) is None:
            return
        entry |= {"pattern": rule.pattern, **regex}
    if rule.format:
        entry["format"] = rule.format
    if rule.percent:
        entry["unit"] = "percent"
    suite.enforced(rule.at, id_, suite.add_to_scan("quality", entry | _verdict_arguments(suite, rule) | label))


def _add_sql(suite: Suite, rule: Rule, id_: str) -> None:
    from dbt_odcs.dbt.sql_rules import prepare_query

    prepared = prepare_query(rule, suite.node, suite.context)
    if isinstance(prepared, str):
        suite.not_enforced(rule.at, id_, prepared)
    elif prepared:
        entry: dict[str, Any] = {"check": "sql", "id": id_, "query": prepared.query}
        if rule.columns:
            entry["column"] = column_argument(rule.columns[0])
        if prepared.tables:
            entry["tables"] = {key: call_of(ref) for key, ref in prepared.tables.items()}
        checks = [entry | _verdict_arguments(suite, rule)]
        suite.enforced(rule.at, id_, suite.new_test("quality", id_, {"checks": checks}, [*prepared.tables.values()]))


def _verdict_arguments(suite: Suite, rule: Rule) -> dict[str, Any]:
    inclusive = suite.context.settings.between_includes_bounds
    arguments: dict[str, Any] = {}
    for condition in rule.conditions:
        is_range = len(condition.limits) == 2
        arguments[condition.operator.value] = condition.limits if is_range else condition.limits[0]
        if is_range and inclusive:
            arguments["includes_bounds"] = True
        elif condition.operator is Operator.BETWEEN and condition.limits[0] == 0:
            message = "`mustBeBetween` excludes its bounds, so a result of 0 fails this rule"
            hint = "Use `mustBeLessThan`, or the setting `between_includes_bounds: true`."
            suite.context.diagnostics.warn(rule.where("mustBeBetween"), "between-excludes-zero", message, hint)
    return arguments | ({"severity": "warn"} if rule.warns else {})
