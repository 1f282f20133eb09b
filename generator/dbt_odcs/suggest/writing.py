"""Adds suggestions to a contract, except where it already has such a clause."""

import re
from collections.abc import Mapping

from dbt_odcs.clauses import clauses_of
from dbt_odcs.model import Column, Contract, Table
from dbt_odcs.model.types import logical_type_of
from dbt_odcs.odcs.editing.parts import Part
from dbt_odcs.suggest.profile import Suggestion

_ON_NULLS = {"required", "primaryKey", "completeness", "nullValues", "missingValues", "not_null"}
_ON_VALUES = {"enum", "format", "pattern", "invalidValues", "accepted_values"}
_SETTLED_BY = {
    "required": _ON_NULLS,
    "completeness": _ON_NULLS,
    "unique": {"unique", "primaryKey", "duplicateValues"},
    "enum": _ON_VALUES,
    "format": _ON_VALUES,
    "minimum": {"minimum", "exclusiveMinimum", "accepted_range", *_ON_VALUES},
    "maximum": {"maximum", "exclusiveMaximum", "accepted_range", *_ON_VALUES},
    "relationship": {"relationship", "relationships"},
    "latency": {"latency", "freshness", "frequency"},
}
_LOGICAL_TYPES = {"format": ("string",), "minimum": ("integer", "number"), "maximum": ("integer", "number")}


def is_news(suggestion: Suggestion, contract: Contract, table: Table) -> bool:
    """Whether the contract lacks such a clause. A limit that someone chose is never replaced."""
    keyword, paths = suggestion.keyword, {(name,) for name in suggestion.columns}
    column = table.column(suggestion.columns[:1])
    if column is None or _logical_type(column) not in _LOGICAL_TYPES.get(keyword, (_logical_type(column),)):
        return False
    if keyword == "anomalies":
        return table.options.anomalies is None and _logical_type(column) in ("date", "timestamp")
    # `adopt` keeps a dbt test that only warns or has a `where`. Such a test suggests that the plain clause would not
    # hold.
    tests = " ".join(str(rule.implementation) for rule in column.rules if rule.engine == "dbt")
    if len(paths) == 1 and _SETTLED_BY[keyword].intersection(re.findall(r"\w+", tests)):
        return False
    for clause in clauses_of(contract, table):
        own = {*clause.columns}
        overlaps = own <= paths if keyword == "unique" else bool(own & paths)
        if clause.kind.keyword in _SETTLED_BY[keyword] and (overlaps or keyword == "latency"):
            return False
    return True


def add(suggestion: Suggestion, document: Part, table: Table, holder: Part, parts: Mapping[str, Part]) -> None:
    """`holder` is the object, and `parts` are its properties by their physical names."""
    names, keyword, value, _ = suggestion
    columns = [column for name in names for column in table.columns if column.physical_name == name]
    part, element = parts[names[0]], f"{table.name}.{columns[0].name}"
    if keyword == "unique" and len(names) > 1:
        arguments = {"properties": [column.name for column in columns]}
        holder.add("quality", {"metric": "duplicateValues", "arguments": arguments, "mustBe": 0})
    elif keyword in ("completeness", "latency"):
        unit = "d" if keyword == "latency" else "percent"
        document.add("slaProperties", {"property": keyword, "value": value, "unit": unit, "element": element})
    elif keyword == "anomalies":
        holder.set_option(keyword, {"time": columns[0].name})
    elif keyword == "relationship":
        part.add("relationships", {"to": value})
    elif keyword == "enum" and str(document.node.get("apiVersion")) < "v3.2":  # which brought the keyword
        part.add("quality", {"metric": "invalidValues", "arguments": {"validValues": value}, "mustBe": 0})
    elif keyword == "enum":
        part.set("enum", [{"value": each} for each in value])
    elif keyword in _LOGICAL_TYPES:
        if not columns[0].logical_type:
            part.set("logicalType", _logical_type(columns[0]))
        part.inside("logicalTypeOptions").set(keyword, value)
    else:
        part.set(keyword, value)


def _logical_type(column: Column) -> str:
    return column.logical_type or logical_type_of(column.type)
