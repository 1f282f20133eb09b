"""Reads quality rules."""

import re
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal

from dbt_odcs.diagnostics import suggest
from dbt_odcs.model import Column, ColumnPath, Condition, Limit, Operator, Rule, RuleKind, Skipped
from dbt_odcs.odcs.column_checks import string_format
from dbt_odcs.odcs.document import Map, to_data
from dbt_odcs.odcs.elements import read_attributes, read_common
from dbt_odcs.odcs.fields import Fields, parse_flag, parse_limit
from dbt_odcs.odcs.references import find_column
from dbt_odcs.odcs.severity import WARNING_SEVERITIES

_METRIC_NAMES = {
    RuleKind.NULL_VALUES: "nullvalues nullcheck nullcount nullpercent nonulls notnull nulls",
    RuleKind.MISSING_VALUES: "missingvalues missingcount missingpercent missingcheck",
    RuleKind.INVALID_VALUES: "invalidvalues validvalues invalidcount invalidpercent acceptedvalues allowedvalues"
    " regex pattern",
    RuleKind.DUPLICATE_VALUES: "duplicatevalues duplicatecount duplicatepercent duplicatecheck duplicates noduplicates"
    " unique uniquecheck",
    RuleKind.ROW_COUNT: "rowcount countcheck rowcountcheck",
}
_METRICS = {name: kind for kind, names in _METRIC_NAMES.items() for name in names.split()}
_MEASURE_KEYS = frozenset({"query", "engine", "implementation", "arguments", "validValues"})
_KINDS_BY_KEY: dict[str, Collection[RuleKind]] = {
    "query": {RuleKind.SQL},
    **{key: {RuleKind.CUSTOM} for key in ("engine", "implementation")},
    "missingValues": {RuleKind.MISSING_VALUES},
    "properties": _METRIC_NAMES.keys() - {RuleKind.ROW_COUNT},
    **{key: {RuleKind.INVALID_VALUES} for key in ("validValues", "pattern", "format")},
    **{key: _METRIC_NAMES.keys() for key in ("metric", "rule")},
    **{operator.value: {*_METRIC_NAMES, RuleKind.SQL} for operator in Operator},
}
_PERCENT_UNITS = ("percent", "percentage", "%", "pct")
_ROW_UNITS = ("rows", "row", "count", "records")


def metric_kind(name: str) -> RuleKind | None:
    """The metric that a name of ODCS 3.0, or of another tool, stands for."""
    return _METRICS.get(re.sub(r"[\s_-]", "", name.lower()))


def read_rules(owner: Fields, path: ColumnPath | None, columns: tuple[Column, ...]) -> tuple[Rule, ...]:
    """The rules of a property at `path`, or those of an object with `columns`."""
    return tuple(_with_unused(_read_rule(fields, path, columns), fields) for fields in owner.mappings("quality"))


def _with_unused(rule: Rule, fields: Fields) -> Rule:
    """Reports the keys that belong to another kind of rule, as their author expects them to count."""
    if rule.problem or rule.kind is RuleKind.TEXT or (rule.kind is RuleKind.CUSTOM and rule.engine != "dbt"):
        return rule
    arguments = fields.node.get("arguments")
    written = [(key, fields.where(key)) for key in fields.node if key in _KINDS_BY_KEY and fields.node[key] is not None]
    written += [(key, arguments.where(key)) for key in arguments] if isinstance(arguments, Map) else []
    reason = f"a {rule.kind.value} rule does not use it"
    unused = [Skipped(key, at, reason) for key, at in written if rule.kind not in _KINDS_BY_KEY.get(key, [rule.kind])]
    if fields.text("metric") and metric_kind(fields.text("rule") or rule.kind.value) is not rule.kind and not unused:
        unused.append(Skipped("rule", fields.where("rule"), "`metric` says something else, and wins"))
    return replace(rule, skipped=(*rule.skipped, *unused))


def _read_rule(fields: Fields, path: ColumnPath | None, columns: tuple[Column, ...]) -> Rule:
    metric = fields.text("metric") or fields.text("rule")
    rule = Rule(
        **read_common(fields, "quality"),
        id=fields.text("id"),
        name=fields.text("name") or "",
        description=fields.lenient().text("description") or "",
        kind=RuleKind.UNKNOWN,
        conditions=_conditions(fields),
        warns=fields.keyword("severity") in WARNING_SEVERITIES,
        columns=(path,) if path else (),
    )
    type_ = fields.keyword("type")
    if type_ == "text" or not (type_ or metric or fields.node.keys() & _MEASURE_KEYS or rule.conditions):
        return replace(rule, kind=RuleKind.TEXT)
    if type_ == "sql" or (type_ != "custom" and "query" in fields.node and not metric):
        query = fields.text("query")
        return _with_operator(replace(rule, kind=RuleKind.SQL, query=query, problem=None if query else _NO_QUERY))
    if type_ == "custom" or ("engine" in fields.node and not metric):
        implementation = to_data(fields.node.get("implementation"))
        return replace(rule, kind=RuleKind.CUSTOM, engine=fields.keyword("engine") or "", implementation=implementation)
    kind = metric_kind(metric or "")
    if kind is None:
        hint = suggest(metric or "", [kind.value for kind in _METRIC_NAMES])
        problem = f"the metric `{metric}` is unknown. {hint}" if metric else "it names no `metric`"
        arguments = to_data(fields.node.get("arguments"))  # so that `diff` sees them change
        return replace(rule, name=rule.name or metric or "", problem=problem, implementation=arguments)
    rule = replace(rule, kind=kind, percent=(metric or "").lower().endswith("percent") or _is_percent(fields))
    return _with_operator(_with_arguments(rule, fields, columns))


_NO_QUERY = "it has no `query`"


def _is_percent(fields: Fields) -> bool:
    unit = fields.keyword("unit")
    if unit not in (None, *_PERCENT_UNITS, *_ROW_UNITS):
        fields.wrong("unit", "`rows` or `percent`")
    limits = (value for operator in Operator for value, _ in fields.items(operator.value))
    return unit in _PERCENT_UNITS or any(isinstance(value, str) and value.strip().endswith("%") for value in limits)


def _with_arguments(rule: Rule, fields: Fields, columns: tuple[Column, ...]) -> Rule:
    arguments = fields.mapping("arguments") or Fields(Map(fields.at), fields.diagnostics)
    attributes, skipped = read_attributes(arguments, "arguments")
    rule = replace(rule, attributes={**rule.attributes, **attributes}, skipped=rule.skipped + skipped)
    if rule.kind is RuleKind.ROW_COUNT:
        return replace(rule, columns=(), problem="a row count has no percentage" if rule.percent else None)
    names = arguments.names("properties")
    if names and rule.columns:
        if [name.lower() for name in names] != [rule.columns[0][-1].lower()]:
            return replace(rule, problem="`arguments.properties` belongs on a rule of the object, not of a property")
    elif names:
        found = {name: find_column(columns, name) for name in names}
        if missing := [name for name, column in found.items() if column is None]:
            return replace(rule, problem=f"the object has no property `{missing[0]}`")
        rule = replace(rule, columns=tuple(column.path for column in found.values() if column))
    elif not rule.columns and columns and _is_of_whole_rows(rule, fields):
        rule = replace(rule, columns=tuple(column.path for column in columns))
    elif not rule.columns:
        return replace(rule, problem="it names no column; move it to a property, or add `arguments.properties`")
    if rule.kind is RuleKind.MISSING_VALUES:
        return replace(rule, values=arguments.texts("missingValues"))
    return _with_valid_values(rule, fields, arguments) if rule.kind is RuleKind.INVALID_VALUES else rule


def _is_of_whole_rows(rule: Rule, fields: Fields) -> bool:
    """Whether a rule against duplicates compares whole rows.

    That is a weaker promise, so it is not assumed for `uniqueCheck`, or for a rule with an unknown key such as
    `column`.
    """
    name = (fields.text("metric") or fields.text("rule") or "").lower()
    names_columns = any(re.search("(?i)col|field|propert|key", each.keyword) for each in rule.skipped)
    return rule.kind is RuleKind.DUPLICATE_VALUES and "unique" not in name and not names_columns


def _with_valid_values(rule: Rule, fields: Fields, arguments: Fields) -> Rule:
    holder = fields if "validValues" in fields.node else arguments  # ODCS 3.0 has them on the rule
    values = holder.texts("validValues") if holder.node.get("validValues") is not None else None
    written_format = arguments.text("format")
    rule = replace(
        rule, values=values, pattern=arguments.verbatim("pattern") or None, format=string_format(written_format or "")
    )
    if written_format and not rule.format:
        return replace(rule, problem=f"the format `{written_format}` is unknown; use `pattern`")
    if values is None and not rule.pattern and not rule.format:
        return replace(rule, problem="it has neither `validValues` nor `pattern` in its `arguments`")
    return rule


def _with_operator(rule: Rule) -> Rule:
    if rule.conditions or rule.problem:
        return rule
    if misspelt := next((skip.keyword for skip in rule.skipped if skip.keyword.lower().startswith("must")), None):
        return replace(rule, problem=f"`{misspelt}` is not an operator")
    if rule.kind is RuleKind.ROW_COUNT:
        return replace(rule, problem="it has no operator, such as `mustBeGreaterThan`")
    if rule.kind is RuleKind.SQL:
        return rule
    return replace(rule, conditions=(Condition(Operator.EQUAL, (Decimal(0),)),))


def _conditions(fields: Fields) -> tuple[Condition, ...]:
    conditions = []
    for operator in Operator:
        items = fields.items(operator.value)
        if not items:
            continue
        limits = tuple(limit for value, _ in items if (limit := _limit(value)) is not None)
        is_range = operator in (Operator.BETWEEN, Operator.NOT_BETWEEN)
        if not len(items) == len(limits) == (2 if is_range else 1):
            fields.wrong(operator.value, "a list of two numbers" if is_range else "a number")
        elif isinstance(limits[0], Decimal) and isinstance(limits[-1], Decimal) and limits[0] > limits[-1]:
            fields.wrong(operator.value, "two numbers, the smaller one first")
        else:
            conditions.append(Condition(operator, limits))
    return tuple(conditions)


def _limit(value: object) -> Limit | None:
    if not isinstance(value, str):
        return None
    flag = parse_flag(value)
    return parse_limit(value.strip().removesuffix("%")) if flag is None else Decimal(flag)
