"""Great Expectations 1.x suites. A built-in expectation is used where it agrees with dbt, and SQL elsewhere."""

import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from dbt_odcs.clauses import kinds
from dbt_odcs.exports.custom_rules import implementation, rules_for
from dbt_odcs.exports.demands import BOUNDS, Demand
from dbt_odcs.exports.job import ExportedObject, Job
from dbt_odcs.exports.ledger import Inexpressible, Label
from dbt_odcs.exports.measures import Measure, measures, passes
from dbt_odcs.exports.names import snake
from dbt_odcs.exports.sql_rows import RowSql, is_plain_text
from dbt_odcs.exports.text import json_number, json_text, present
from dbt_odcs.exports.values import members, regex
from dbt_odcs.model import Column, Kind, Rule

LIMITS = "only dbt or another engine runs it"
_Expectation = tuple[str, dict[str, Any]]
_LENGTHS = {kinds.MIN_LENGTH: "min_value", kinds.MAX_LENGTH: "max_value"}
# What SQLAlchemy would take for a bound parameter, or for an escaped one.
_PARAMETER = re.compile(r"(?:(?<![:\w$]):[\w$]+|(?<=\\):)(?![:\w$])")
_JOIN = re.compile(r"\bjoin\b", re.IGNORECASE)


def export(job: Job, subject: ExportedObject) -> dict[str, str]:
    path, table = f"{subject.stem}.suite.json", subject.table
    sql = RowSql(table, job.dialect)
    listed = [sql.stored_name(column) for column in table.columns]
    names = {"column_set": listed, "exact_match": not table.allows_extra_columns}
    expectations = [_entry(("expect_table_columns_to_match_set", names), f"columns of {table.name}", warns=False)]
    for measure in measures(job, subject):
        expectation = None
        if measure.column and isinstance(measure.origin, Demand):
            with suppress(Inexpressible):
                expectation = _built_in(sql, measure.column, measure.origin)
        expectations.append(_entry(expectation or _as_query(job, subject, measure), measure.title, measure.warns))
    for label, rule in rules_for(subject.ledger, "greatexpectations", "gx"):
        with subject.ledger.attempt(label):
            expectations += _passed_through(sql, rule, label)
    about = {"contract_id": subject.contract.id, "contract_version": str(subject.contract.version)}
    meta = {"comment": job.header(path, subject.contract), **about}
    suite = {"name": subject.stem, "meta": meta, **present(notes=subject.description), "expectations": expectations}
    return {path: json_text(suite)}


def _entry(expectation: _Expectation, title: str, warns: bool) -> dict[str, Any]:
    type_, kwargs = expectation
    return {"type": type_, "kwargs": kwargs, "description": title, "severity": "warning" if warns else "critical"}


def _built_in(sql: RowSql, column: Column, demand: Demand) -> _Expectation | None:
    name = sql.stored_name(column)
    # Great Expectations matches names without case, and reads quotes in one as its own.
    if not re.fullmatch("[a-z_][a-z0-9_]*", name) or column.options.data_type is not None:
        return None
    kind, on = column.type.kind, {"column": name}
    is_text = is_plain_text(column)
    if demand.kind is kinds.REQUIRED:
        return "expect_column_values_to_not_be_null", on
    if demand.kind is kinds.UNIQUE and not sql.dialect.stores_as_json(column.type):
        return "expect_column_values_to_be_unique", on
    if demand.kind is kinds.ENUM and is_text:
        return "expect_column_values_to_be_in_set", on | {"value_set": members(column, demand.value)}
    if demand.kind in (kinds.PATTERN, kinds.FORMAT) and is_text:
        return "expect_column_values_to_match_regex", on | {"regex": regex(demand, sql.dialect.regex)}
    if demand.kind in _LENGTHS and is_text:
        return "expect_column_value_lengths_to_be_between", on | {_LENGTHS[demand.kind]: json_number(demand.value)}
    # Limits go through a float, and a lower one would let NaN pass.
    if demand.kind in BOUNDS and kind is Kind.INTEGER and abs(Decimal(demand.value)) < 2**31:
        sign = demand.kind.sign
        side = "min" if ">" in sign else "max"
        limits = {f"{side}_value": json_number(demand.value), f"strict_{side}": "=" not in sign}
        return "expect_column_values_to_be_between", on | limits
    return None


def _as_query(job: Job, subject: ExportedObject, measure: Measure) -> _Expectation:
    """The batch takes the table's name, so the query reads the data that the Checkpoint chose."""
    relation = job.relations.of(subject.table)
    measured = f"select {measure.value} as measured" + f" from {relation}" * measure.is_aggregate
    query = f"select measured from ({measured}) as result where not ({passes('measured', measure.thresholds)})"
    # Great Expectations gives the batch an alias only when the query has no join.
    batch = "batch.* from {batch} as batch cross join (select 1) as one" if _JOIN.search(query) else "* from {batch}"
    text = f"with {_escaped(relation)} as (select {batch}) {_escaped(query)}"
    return "unexpected_rows_expectation", {"unexpected_rows_query": text}


def _escaped(sql: str) -> str:
    return _PARAMETER.sub(r"\\\g<0>", sql).replace("{", "{{").replace("}", "}}")


def _passed_through(sql: RowSql, rule: Rule, label: Label) -> list[dict[str, Any]]:
    data = implementation(rule)
    data = data.get("expectations", [data]) if isinstance(data, dict) else data
    found = []
    for entry in data if isinstance(data, list) else [data]:
        type_ = isinstance(entry, dict) and (entry.get("type") or entry.get("expectation_type"))
        if not isinstance(type_, str) or not isinstance(entry.get("kwargs") or {}, dict):
            raise Inexpressible("its `implementation` is not an expectation with a `type` and `kwargs`")
        # The standard's own example has `minValue`, with which Great Expectations would drop the expectation.
        kwargs = {
            snake(key) if re.fullmatch("[a-z]+([A-Z][a-z]+)+", key) else key: value
            for key, value in (entry.get("kwargs") or {}).items()
        }
        if rule.columns and re.match("expect_column_(?!pair)", type_) and "column" not in kwargs:
            kwargs["column"] = sql.stored_name(sql.place(rule.columns[0][:1]).column)
        own = {key: value for key, value in entry.items() if key in ("meta", "notes", "description", "severity")}
        title = rule.description or str(label)
        found.append(_entry((type_, kwargs), title, rule.warns) | own)
    return found
