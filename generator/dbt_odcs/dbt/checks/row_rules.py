"""Recognises a SQL rule that counts the rows which meet a condition. The macros can check such a rule row by row."""

import re
from collections.abc import Collection

from sqlglot import TokenType, exp, tokenize

from dbt_odcs.model.checks import RowCondition

_PLACEHOLDER = re.compile(r"\{object\}|\{property\}|\$\{\w+(?::-[^}]*)?\}")
_BEYOND_THE_ROW = (exp.Query, exp.Table, exp.Window, exp.AggFunc, exp.Star, exp.Columns, exp.PositionalColumn)
_RANDOM = (exp.Rand, exp.Uuid)  # the rows that are counted and the rows that are held would differ
_CLOCKS = (exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.CurrentDatetime)
_CLOCK_WORDS = re.compile(r"(?i)\b((now|today|yesterday|tomorrow|localtime\w*)\b|age\(|\w+_timestamp\(\))")
# These belong to a stored table, and a subquery over it does not have them.
_SYSTEM_COLUMN = re.compile(r"rowid|ctid|[xc](min|max)|tableoid|_\w+|.*\$.*")


def with_plain_names(query: str) -> str:
    """A prepared query that a parser accepts. Each placeholder becomes a name of the same length."""
    return _PLACEHOLDER.sub(lambda found: "x" * len(found[0]), query)


def row_condition(query: str, tree: exp.Query, dialect: str | None, columns: Collection[str]) -> RowCondition | None:
    """The `P` of `select count(*) from {object} where P`, if it reads only the row.

    `tree` is parsed from `with_plain_names(query)`, and `columns` are the table's, in lower case.
    """
    table = _counted_table(tree)
    if table is None or not query.startswith("{object}", table.parts[0].meta.get("start", 0)):
        return None
    condition, alias, qualifiers = tree.args["where"].this, table.alias.lower(), []
    if condition.find(*_BEYOND_THE_ROW, *_RANDOM):
        return None
    unknown = []
    for column in condition.find_all(exp.Column):
        parts = column.parts
        if parts[1:] and parts[0].name.lower() == alias:
            if not all("start" in part.meta for part in parts[:2]):
                return None
            qualifiers.append((parts[0].meta["start"], parts[1].meta["start"]))
            parts = parts[1:]
        name = parts[0].name.lower()
        if name not in columns and (name == alias or _SYSTEM_COLUMN.fullmatch(name)):
            return None
        if name not in columns and not _PLACEHOLDER.match(query, parts[0].meta.get("start", 0)):
            unknown.append(parts[0].name)

    where = next(token for token in tokenize(with_plain_names(query), dialect) if token.token_type is TokenType.WHERE)
    sql = query
    for start, end in sorted(qualifiers, reverse=True):
        sql = sql[:start] + sql[end:]
    sql = sql[where.end + 1 :].strip()
    return RowCondition(sql, bool(condition.find(*_CLOCKS) or _CLOCK_WORDS.search(sql)), tuple(unknown))


def _counted_table(tree: exp.Query) -> exp.Table | None:
    """The table of a query that is nothing but `select count(*) from TABLE where ...`."""
    if not isinstance(tree, exp.Select) or _parts_of(tree) != {"expressions", "from_", "where"} or tree.selects[1:]:
        return None
    count, table = tree.selects[0].unalias(), tree.args["from_"].this
    counts_rows = isinstance(count, exp.Count) and isinstance(count.this, exp.Star | exp.Literal | None)
    is_plain = isinstance(table, exp.Table) and _parts_of(table) == {"this", "alias"} and not table.alias_column_names
    return table if counts_rows and not count.expressions and is_plain else None


def _parts_of(node: exp.Expr) -> set[str]:
    return {name for name, value in node.args.items() if value}
