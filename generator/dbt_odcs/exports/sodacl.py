"""Checks for Soda Core 3. A built-in metric stands where it gives the same result as dbt, and SQL elsewhere."""

import re
from collections.abc import Iterator
from typing import Any

from dbt_odcs.clauses import kinds
from dbt_odcs.exports.custom_rules import implementation, rules_for
from dbt_odcs.exports.demands import Demand
from dbt_odcs.exports.job import ExportedObject, Job
from dbt_odcs.exports.ledger import Inexpressible, Label
from dbt_odcs.exports.measures import Measure, measures, not_in_the_future
from dbt_odcs.exports.names import Namespace, snake
from dbt_odcs.exports.sql_rows import RowSql
from dbt_odcs.exports.text import one_line, yaml_text
from dbt_odcs.model import Duration, Kind, Rule, RuleKind
from dbt_odcs.odcs.references import find_named

_OPPOSITE = {"=": "!=", "!=": "=", ">": "<=", ">=": "<", "<": ">=", "<=": ">"}
_BUILT_IN = {kinds.REQUIRED: "missing_count", kinds.UNIQUE: "duplicate_count"}
# The words of SodaCL's grammar, which it does not take for a name.
_KEYWORD = re.compile(
    "and|avg|between|change|d|default|fail|filter|for|h|in|last|m|max|min|must|not|pass|percent|warn|with",
    re.IGNORECASE,
)
_THRESHOLDS = {
    "must_be": "=",
    "must_not_be": "!=",
    "must_be_less_than": "<",
    "must_be_less_than_or_equal": "<=",
    "must_be_greater_than": ">",
    "must_be_greater_than_or_equal": ">=",
}


def export(job: Job, subject: ExportedObject) -> dict[str, str]:
    path, table = f"{subject.stem}.sodacl.yml", subject.table
    sql, relation = RowSql(table, job.dialect), job.relations.of(table)
    if re.search(r"""[\\'\x00-\x1f]|\$\{|.".""", relation):
        message = f"Soda cannot name the table {relation}"
        job.diagnostics.error(table.at, "unexportable-name", message, "Give the object a plainer `physicalName`.")
    header = f'checks for "{relation.lower()}"' if _KEYWORD.fullmatch(relation) else f"checks for {relation}"
    columns = {sql.stored_name(column): None for column in table.columns}
    fail: dict[str, Any] = {"when mismatching columns": columns}
    if table.allows_extra_columns:
        fail = {"when required column missing": [*columns]}
    schema = {"name": _title(f"columns of {table.name}"), "fail": fail}
    sections: dict[str, Any] = {header: [{"schema": schema}]}
    metrics = Namespace()
    for measure in measures(job, subject):
        with subject.ledger.attempt(measure.label):
            sections[header] += list(_checks(sql, measure, metrics))
    for label, rule in rules_for(subject.ledger, "soda", "sodacl", "sodacore"):
        with subject.ledger.attempt(label):
            for key, content in _passed_through(sql, rule, label, header):
                _merge(sections, key, content)
    return {path: yaml_text(job.header(path, subject.contract), sections)}


def _title(text: str) -> str:
    return one_line(text).replace("${", "$ {")  # Soda renders a name that holds `${` as Jinja


def _checks(sql: RowSql, measure: Measure, metrics: Namespace) -> Iterator[dict[str, Any]]:
    if "${" in measure.value:
        raise Inexpressible("Soda would take the `${` in it for a variable")
    column, origin = measure.column, measure.origin
    name = sql.name(column) if column and len(column.path) == 1 else ""
    is_plain = re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name) and not _KEYWORD.fullmatch(name)
    settings: dict[str, Any] = {}
    limits = [(sign, f"{limit:f}") for sign, limit in measure.thresholds]
    if isinstance(origin, Rule) and origin.kind is RuleKind.ROW_COUNT:
        metric = "row_count"
    elif column and is_plain and isinstance(origin, Demand) and origin.kind in _BUILT_IN and not column.children:
        metric, settings = f"{_BUILT_IN[origin.kind]}({name})", {"samples limit": 0}
    elif column and is_plain and isinstance(origin, Duration) and _is_plain_freshness(measure, origin):
        metric, settings = f"freshness({name})", {"filter": not_in_the_future(sql, column)}
        limits = [("<=", str(origin).replace("min", "m"))]
    else:
        metric = metrics.claim(snake(f"{measure.label.subject} {measure.label.keyword}"))
        kind, text = ("expression", measure.value) if measure.is_aggregate else ("query", f"select {measure.value}")
        settings = {f"{metric} {kind}": text}
    for sign, limit in limits:
        title = _title(measure.title + f" {sign} {limit}" * (len(limits) > 1))
        yield {
            metric: {"name": title, "warn" if measure.warns else "fail": f"when {_OPPOSITE[sign]} {limit}", **settings}
        }


def _is_plain_freshness(measure: Measure, duration: Duration) -> bool:
    """Soda's own freshness takes a timestamp without a zone for UTC, and fails an empty table whatever the severity."""
    column = measure.column
    is_utc = column is not None and column.type.kind is Kind.TIMESTAMP and column.default_timezone in (None, "UTC")
    return is_utc and not measure.warns and bool(re.fullmatch("[1-9][0-9]*(d|h|min)", str(duration)))


def _passed_through(sql: RowSql, rule: Rule, label: Label, header: str) -> list[tuple[str, Any]]:
    data = implementation(rule)
    if isinstance(data, dict) and "type" in data:
        return [(header, _from_data_contract(sql, rule, label, data))]
    if not (isinstance(data, dict) and any(re.match("checks( for .*)?$", key) for key in data)):
        return [(header, data if isinstance(data, list) else [data])]
    own = {key for key in data if key == "checks" or find_named([sql.table], key.removeprefix("checks for "))}
    return [(header if key in own else key, content) for key, content in data.items()]


def _from_data_contract(sql: RowSql, rule: Rule, label: Label, data: dict[str, Any]) -> list[dict[str, Any]]:
    """The standard's own example is in the syntax of Soda's data contracts, which `soda scan` does not read."""
    limits = [(_THRESHOLDS[key], value) for key, value in data.items() if key in _THRESHOLDS]
    if not limits or data.keys() - {"type", "name", "column", "columns", *_THRESHOLDS}:
        raise Inexpressible("its `implementation` is not SodaCL")
    columns = data.get("columns") or data.get("column") or [sql.single(path).sql for path in rule.columns]
    listed = ", ".join(map(str, columns if isinstance(columns, list) else [columns]))
    metric = f"{data['type']}({listed})" if listed else str(data["type"])
    title = _title(str(data.get("name") or label))
    level = "warn" if rule.warns else "fail"
    return [{metric: {"name": title, level: f"when {_OPPOSITE[sign]} {limit}"}} for sign, limit in limits]


def _merge(sections: dict[str, Any], key: str, content: Any) -> None:
    if isinstance(sections.get(key), list) and isinstance(content, list):
        sections[key] = sections[key] + content
    elif sections.setdefault(key, content) != content:
        raise Inexpressible(f"its section `{key}` clashes with another")
