"""`create table` statements with constraints and comments, one file an object."""

from dbt_odcs.clauses import kinds
from dbt_odcs.exports.job import Job, Subject
from dbt_odcs.exports.ledger import Inexpressible, entry_clause, key_clause, keyword_clause, type_clause
from dbt_odcs.exports.sql_rows import RowSql
from dbt_odcs.exports.text import printable_lines
from dbt_odcs.exports.values import Demand, allows_none, demands
from dbt_odcs.model import Column, Element, RuleKind
from dbt_odcs.model.types import NESTED

LIMITS = "a constraint judges rows as they are written, and only accepts or rejects them"
_NO_FOREIGN_KEYS = "a foreign key would fix the order of loads, and break when its parent is rebuilt"


def export(job: Job, subject: Subject) -> dict[str, str]:
    path, table = f"{subject.stem}.sql", subject.table
    sql, relation = RowSql(table, job.dialect, subqueries=False), job.relations.of(table)
    lines = [_column(sql, subject, column) for column in table.columns] + _constraints(sql, subject)
    statements = [f"create table {relation} (\n  " + ",\n  ".join(lines) + "\n);"]
    comments: list[tuple[Element, str, str]] = [(table, f"table {relation}", subject.description)]
    comments += [(column, f"column {relation}.{sql.name(column)}", column.description) for column in table.columns]
    for element, target, text in comments:
        if text:
            with subject.ledger.attempt(keyword_clause(table, element, "description")):
                sql.words()
                literal = job.dialect.literal("\n".join(printable_lines(text)))
                statements.append(f"comment on {target} is {literal};")
    return {path: "\n".join([f"-- {job.header(path, subject.contract)}", "", *statements, ""])}


def _column(sql: RowSql, subject: Subject, column: Column) -> str:
    type_ = sql.dialect.spell(column.type)
    with subject.ledger.attempt(type_clause(subject.table, column)):
        type_ = sql.type(column)
        if sql.dialect.loses_digits(column.type):
            raise Inexpressible(f"{sql.dialect.name} has no decimal that wide, so the column is {type_}")
    required = [demand for demand in demands(subject.table, column) if demand.kind is kinds.REQUIRED]
    enforces = "not_null" in sql.dialect.constraints
    for demand in required:
        with subject.ledger.attempt(demand.clause):
            if not enforces:
                raise Inexpressible(f"{sql.dialect.name} enforces no such constraint")
    return f"{sql.name(column)} {type_}" + " not null" * (enforces and bool(required))


def _constraints(sql: RowSql, subject: Subject) -> list[str]:
    table, ledger = subject.table, subject.ledger
    found: list[str] = []
    if table.primary_key:
        with ledger.attempt(key_clause(table)):
            found.append(f"primary key ({_key(sql, [(name,) for name in table.primary_key])})")
    for column in table.walk():
        if json_type := sql.json_type(column):
            with ledger.attempt(type_clause(table, column)):
                found.append(f"check ({sql.has_json_type(column, json_type)})")
        for demand in demands(table, column):
            if _is_in_the_type(sql, column, demand):
                ledger.keep(demand.clause)
            elif demand.kind is not kinds.REQUIRED or len(column.path) > 1:
                with ledger.attempt(demand.clause):
                    sql.words()
                    if demand.kind is not kinds.UNIQUE:
                        found.append(f"check ({sql.holds(column, demand)})")
                    elif column.path != table.primary_key or len(column.path) > 1:
                        found.append(f"unique ({_key(sql, [column.path])})")
    for rule in table.rules:
        if rule.kind is RuleKind.DUPLICATE_VALUES and len(rule.columns) > 1 and allows_none(rule):
            with ledger.attempt(entry_clause(table, rule)):
                found.append(f"unique ({_key(sql, list(rule.columns))})")
    for relationship in table.relationships:
        ledger.lose(entry_clause(table, relationship), _NO_FOREIGN_KEYS)
    return list(dict.fromkeys(found))


def _is_in_the_type(sql: RowSql, column: Column, demand: Demand) -> bool:
    """Whether the warehouse enforces it as the length of a varchar."""
    is_length = demand.kind is kinds.MAX_LENGTH and len(column.path) == 1 and column.options.data_type is None
    keeps = sql.dialect.export_sql is not None and sql.dialect.keeps_length
    return is_length and keeps and f"({demand.value})" in sql.dialect.spell(column.type)


def _key(sql: RowSql, paths: list[tuple[str, ...]]) -> str:
    sql.words()
    places = [sql.place(path) for path in paths]
    if any(len(place.column.path) > 1 or place.column.type.kind in NESTED for place in places):
        raise Inexpressible("a key is made of plain top-level columns")
    return ", ".join(place.sql for place in places)
