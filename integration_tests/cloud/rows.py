"""A clause case's table as BigQuery's or Snowflake's SQL. DuckDB reads the rows, and each value is written anew."""

import json
from functools import cache

import duckdb

from dbt_odcs.dialects import DIALECTS
from dbt_odcs.model import Kind
from dbt_odcs.model.types import NESTED


@cache
def _duckdb():
    return duckdb.connect().execute("set TimeZone = 'UTC'")


def selects(example, adapter):
    found = example.selects("duckdb")
    if isinstance(example.rows, dict) and "select" in example.rows:
        return found
    return {table.name: _select(table, found[table.name], DIALECTS[adapter]) for table in example.tables()}


def _select(table, select, dialect):
    texts = [
        f"cast({f'to_json(#{n})' if column.type.kind in NESTED else f'#{n}'} as varchar)"
        for n, column in enumerate(table.columns, 1)
    ]
    rows = _duckdb().execute(f"select {', '.join(texts)} from ({select})").fetchall()
    lines = [
        ", ".join(
            f"{_value(text, column.type, dialect)} as {dialect.identifier(column.physical_name)}"
            for text, column in zip(row, table.columns, strict=True)
        )
        for row in rows or [[None] * len(texts)]
    ]
    return f"select * from (select {' union all select '.join(lines)}) as given where {int(bool(rows))} = 1"


def _value(text, type_, dialect):
    """`text` is JSON for a container."""
    spelled = dialect.translate(type_)
    if text is None:
        return f"cast(null as {spelled})"
    if type_.kind is Kind.STRUCT and dialect.name == "snowflake":
        text = json.dumps({name: part for name, part in json.loads(text).items() if part is not None})
    if type_.kind in NESTED and (dialect.name == "snowflake" or dialect.stores_as_json(type_)):
        return f"cast(parse_json({dialect.literal(text)}) as {spelled})"
    if type_.kind is Kind.ARRAY:
        return f"{spelled}[{', '.join(_part(item, type_.element, dialect) for item in json.loads(text))}]"
    if type_.kind is Kind.STRUCT:
        parts = zip(json.loads(text).values(), type_.fields, strict=True)
        return f"{spelled}({', '.join(_part(part, inner, dialect) for part, (_, inner) in parts)})"
    return f"cast({dialect.literal(text)} as {spelled})"


def _part(value, type_, dialect):
    is_text = value is None or (isinstance(value, str) and type_.kind not in NESTED)
    return _value(value if is_text else json.dumps(value), type_, dialect)
