"""`create table` statements with constraints and comments, one file an object."""

from collections.abc import Callable, Iterator, Sequence

from dbt_odcs.clauses import Clause, kinds
from dbt_odcs.exports.demands import Demand, allows_none, demands
from dbt_odcs.exports.job import ExportedObject, Job
from dbt_odcs.exports.ledger import Inexpressible, Ledger
from dbt_odcs.exports.sql_rows import RowSql
from dbt_odcs.exports.text import printable_lines
from dbt_odcs.exports.values import known
from dbt_odcs.model import ClauseKind, Column, ColumnPath, Element, Rule, path_text
from dbt_odcs.model.types import NESTED

LIMITS = "a constraint judges rows as they are written, and only accepts or rejects them"
_NO_FOREIGN_KEYS = "a foreign key would fix the order of loads, and break when its parent is rebuilt"


def export(job: Job, subject: ExportedObject) -> dict[str, str]:
    path, table = f"{subject.stem}.sql", subject.table
    sql, relation = RowSql(table, job.dialect, subqueries=False), job.relations.of(table, with_schema=True)
    lines = [_column(sql, subject, column) for column in table.columns] + _constraints(sql, subject.ledger)
    lines += _row_rules(job, sql, subject.ledger)
    statements = [f"create table {relation} (\n  " + ",\n  ".join(lines) + "\n);"]
    comments: list[tuple[Element, str, str]] = [(table, f"table {relation}", subject.description)]
    comments += [(column, f"column {relation}.{sql.name(column)}", column.description) for column in table.columns]
    for element, target, description in comments:
        lines = []
        for keyword, text in (("description", description), ("classification", _classifications(element))):
            if text:
                with subject.ledger.attempt(subject.ledger.keyword_label(element, keyword)):
                    sql.words()
                    lines += printable_lines(text)
        if comment := "\n".join(lines):
            statements.append(f"comment on {target} is {job.dialect.literal(comment)};")
    return {path: "\n".join([f"-- {job.header(path, subject.contract)}", "", *statements, ""])}


def _classifications(element: Element) -> str:
    return "\n".join(
        f"Classification{f' of {path_text(part.path)}' * (part is not element)}: {part.classification}"
        for part in (element.walk() if isinstance(element, Column) else ())
        if part.classification
    )


def _column(sql: RowSql, subject: ExportedObject, column: Column) -> str:
    type_ = sql.dialect.spell(column.type)
    with subject.ledger.attempt(subject.ledger.type_label(column)):
        type_ = sql.type(column)
        if sql.dialect.loses_digits(column.type):
            raise Inexpressible(f"{sql.dialect.name} has no decimal that wide, so the column is {type_}")
    required = [demand for demand in demands(subject.ledger, column) if demand.kind is kinds.REQUIRED]
    enforces = "not_null" in sql.dialect.constraints
    for demand in required:
        with subject.ledger.attempt(demand.label):
            if not enforces:
                raise Inexpressible(f"{sql.dialect.name} enforces no such constraint")
    return f"{sql.name(column)} {type_}" + " not null" * (enforces and bool(required))


def _constraints(sql: RowSql, ledger: Ledger) -> list[str]:
    found: list[str] = []

    def add_keys(kind: ClauseKind, constraint: str, applies: Callable[[Clause], bool] = bool) -> None:
        for clause in ledger.clauses:
            if clause.kind is kind and applies(clause):
                with ledger.attempt(ledger.label(clause)):
                    found.append(f"{constraint} ({_key(sql, clause.columns)})")

    add_keys(kinds.PRIMARY_KEY, "primary key", lambda clause: not clause.warns)
    for column in sql.table.walk():
        for demand in demands(ledger, column, with_types=True):
            is_not_null = demand.kind is kinds.REQUIRED and len(column.path) == 1
            if not (is_not_null or sql.is_in_the_type(column.path, demand)):
                with ledger.attempt(demand.label):
                    sql.words()
                    is_the_key = column.path == sql.table.primary_key and not (column.path[1:] or sql.table.key_warns)
                    if demand.kind is kinds.UNIQUE and not is_the_key:
                        found.append(f"unique ({_key(sql, [column.path])})")
                    elif demand.kind is not kinds.UNIQUE and not _is_the_varchar(sql, column, demand):
                        found.append(f"check ({sql.holds(column.path, demand)})")
    add_keys(kinds.DUPLICATE_VALUES, "unique", lambda clause: len(clause.columns) > 1 and allows_none(clause))
    for clause in (each for each in ledger.clauses if each.kind is kinds.RELATIONSHIP):
        ledger.lose(ledger.label(clause), _NO_FOREIGN_KEYS)
    return list(dict.fromkeys(found))


def _row_rules(job: Job, sql: RowSql, ledger: Ledger) -> Iterator[str]:
    for clause in ledger.clauses:
        rule = clause.origin
        if clause.kind is not kinds.SQL or not isinstance(rule, Rule):
            continue
        if allows_none(clause) or (clause.is_checkable and not rule.conditions and not clause.warns):
            with ledger.attempt(ledger.label(clause)):
                sql.words()
                column = sql.single(rule.columns[0]).sql if rule.columns else ""
                condition = job.relations.row_condition(sql.table, rule, column)
                if condition is None:
                    raise Inexpressible(LIMITS)
                if condition.reads_clock:
                    raise Inexpressible("it reads the clock, and a constraint is checked only when a row is written")
                if condition.unknown_columns:
                    raise Inexpressible(f"it reads `{condition.unknown_columns[0]}`, which is not in the contract")
                yield f"check (not ({known(condition.sql)}))"


def _is_the_varchar(sql: RowSql, column: Column, demand: Demand) -> bool:
    """Whether the warehouse enforces it as the length of a varchar."""
    is_length = demand.kind is kinds.MAX_LENGTH and len(column.path) == 1 and column.options.data_type is None
    return is_length and sql.dialect.keeps_length and f"({demand.value})" in sql.dialect.spell(column.type)


def _key(sql: RowSql, paths: Sequence[ColumnPath]) -> str:
    sql.words()
    places = [sql.place(path) for path in paths]
    if any(len(place.column.path) > 1 or place.column.type.kind in NESTED for place in places):
        raise Inexpressible("a key is made of plain top-level columns")
    return ", ".join(place.sql for place in places)
