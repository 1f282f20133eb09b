"""Finds out from compiled SQL which columns of other tables each output column is made from."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.lineage import lineage
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import build_scope
from sqlglot.schema import MappingSchema

from dbt_odcs.dialects import DIALECTS
from dbt_odcs.model.manifest import ManifestNode

# Stands for a table's columns that nothing lists, so that a `*` can be expanded to those that are known.
UNLISTED = "odcs_unlisted"
_EPHEMERAL = "__dbt__cte__"
_COUNTS = (exp.Count, exp.CountIf, exp.ApproxDistinct, exp.Exists)


class Input(NamedTuple):
    node: ManifestNode
    columns: Sequence[str]  # in lower case


class CannotFollow(Exception):
    """The message says why."""


def column_flow(sql: str, adapter: str, inputs: Sequence[Input]) -> dict[str, set[tuple[str, str]]]:
    """For each output column, in order: the unique id and the column of each input that gives it values."""
    dialect = DIALECTS[adapter].sqlglot if adapter in DIALECTS else adapter
    known = dialect if sqlglot.Dialect.get(dialect) else None
    try:
        query = sqlglot.parse_one(sql, read=known).unnest()
        if not isinstance(query, exp.Query):
            raise CannotFollow("its SQL is not one query")
        _keep_only_values(query)
        _name_functions(query)
        schema = MappingSchema(_name_inputs(query, inputs), dialect=known, normalize=False)
        query = qualify(query, known, schema=schema, allow_partial_qualification=True, validate_qualify_columns=False)
        _require_named_columns(query)
        trace = partial(lineage, sql=query, schema=schema, dialect=known, scope=build_scope(query), copy=False)
        return {
            name: set(_origins(trace(exp.column(name, quoted=True), trim_selects=False), inputs))
            for name in query.named_selects
        }
    except CannotFollow:
        raise
    except Exception:  # sqlglot raises many kinds for SQL that it does not know
        raise CannotFollow("its SQL could not be parsed") from None


def _keep_only_values(query: Any) -> None:
    """Removes the parts of a query that pass no value on: counts, filters, ordering and tests for null."""
    for node in list(query.walk()):
        if isinstance(node, exp.Identifier):
            node.args.update(this=node.name.lower(), quoted=True)
        elif isinstance(node, _COUNTS) or (isinstance(node, exp.Is) and isinstance(node.expression, exp.Null)):
            node.replace(exp.Literal.number(0))
        elif isinstance(node, exp.Sum) and all(map(_is_tally, _results(node.this))):
            node.set("this", exp.Literal.number(0))
        elif isinstance(node, exp.ArgMax | exp.ArgMin):
            node.set("expression", exp.Null())
        elif isinstance(node, exp.Window):
            node.args.update(partition_by=None, order=None)
        elif isinstance(node, exp.Filter | exp.Order) and not _picks_a_value(node.parent):
            node.args.update(expression=None, expressions=[exp.Ordered(this=exp.Null())])
    for node in list(query.find_all(exp.Except))[::-1]:
        node.set("expression", node.this.copy())


def _is_tally(value: Any) -> bool:
    inner = value.this.unnest() if isinstance(value, exp.Cast) else value
    return inner.is_number or isinstance(inner, exp.Null | exp.Predicate)


def _picks_a_value(call: Any) -> bool:
    """Whether the call returns a value of the column that it orders by, as a median does."""
    return isinstance(call, exp.WithinGroup) and not isinstance(call.this, exp.GroupConcat | exp.ArrayAgg)


def _results(value: Any) -> list[Any]:
    branches = value.args["ifs"] if isinstance(value, exp.Case) else [value] if isinstance(value, exp.If) else []
    results = [each.args.get(key) for each in (value, *branches) for key in ("true", "false", "default")]
    return list(filter(None, results)) if branches else [value]


def _name_functions(query: Any) -> None:
    """A function in `from` is lateral, and its rows go by its alias or, for JSON, by `key` and `value`."""
    for table in list(query.find_all(exp.Table)):
        if isinstance(table.this, exp.Func) and table.this.find(exp.Column):
            table.replace(exp.Lateral(this=table.this, alias=table.args.get("alias")))
    for index, source in enumerate(list(query.find_all(exp.Lateral, exp.Unnest))):
        call = source.this if isinstance(source, exp.Lateral) else source
        if (
            isinstance(source.parent, exp.From | exp.Join)
            and isinstance(call, exp.Func)
            and not source.alias_column_names
        ):
            alias = exp.to_identifier(source.alias or f"odcs_function_{index}", quoted=True)
            source.set("alias", exp.TableAlias(this=alias))
            names = (alias.name, "key", "value") if call.name.lower().startswith("json") else (alias.name,)
            for column in source.parent_select.find_all(exp.Column):
                is_argument = any(column is each for each in call.walk())
                if column.name in names and not column.table and not is_argument:
                    column.set("table", alias.copy())


def _name_inputs(query: Any, inputs: Sequence[Input]) -> dict[str, object]:
    """Renames each table to its node's id, and gives the columns of all tables."""
    joined_by = [name.name for join in query.find_all(exp.Join) for name in join.args.get("using") or ()]
    schema: dict[str, object] = {}
    for cte in [each for each in query.find_all(exp.CTE) if each.alias.startswith(_EPHEMERAL)]:
        cte.pop()
    ctes = {cte.alias for cte in query.find_all(exp.CTE)}
    for table in list(query.find_all(exp.Table)):
        if isinstance(table.this, exp.Identifier) and (table.db or table.name not in ctes):
            found = _input_for(table, inputs)
            columns = found.columns if found else [UNLISTED]
            if not table.alias:
                table.set("alias", exp.TableAlias(this=table.this.copy()))
            if found or not table.db or table.db not in {each.alias_or_name for each in query.find_all(exp.Table)}:
                name = found.node.unique_id if found else f"other {table.name}"
                table.args.update(this=exp.to_identifier(name.lower(), quoted=True), db=None, catalog=None)
                schema[name.lower()] = dict.fromkeys([*columns, *joined_by * (UNLISTED in columns)], "unknown")
    return schema


def _input_for(table: Any, inputs: Sequence[Input]) -> Input | None:
    """Finds the input that a table name refers to.

    The schema only breaks a tie, as a consumer may read production while our manifest is from CI.
    """
    name = table.name.removeprefix(_EPHEMERAL)
    named = [each for each in inputs if name in ((each.node.identifier or "").lower(), each.node.name.lower())]
    named.sort(
        key=lambda each: ((each.node.identifier or "").lower() != name, (each.node.schema or "").lower() != table.db)
    )
    return named[0] if named else None


def _require_named_columns(query: Any) -> None:
    sources = {each.alias_or_name for each in query.find_all(exp.Table, exp.Subquery)}
    for node in query.walk():
        is_row = isinstance(node, exp.Column) and not node.table and node.name in sources
        if is_row or node.key in ("star", "tablecolumn", "columns", "positionalcolumn", "pivot"):
            raise CannotFollow("it pivots, uses whole rows, or picks columns without naming them")
        if isinstance(node, exp.SetOperation):
            sides = (node.left.named_selects, node.right.named_selects)
            if sides[0] != sides[1] and (node.args.get("by_name") or UNLISTED in (*sides[0], *sides[1])):
                raise CannotFollow("it combines rows by name, or by a `*` whose columns are not known")
        elif isinstance(node, exp.Table) and node.alias_column_names and isinstance(node.this, exp.Identifier):
            raise CannotFollow("it renames columns by position")


def _origins(output: Any, inputs: Sequence[Input]) -> Iterator[tuple[str, str]]:
    waiting, seen = [output], set()
    while waiting:
        node = waiting.pop()
        # A name that sqlglot cannot place, as in a correlated subquery, may be of any input.
        is_unplaced = isinstance(node.expression, exp.Placeholder)
        if is_unplaced or isinstance(node.expression, exp.Table):
            tables = (each.node.unique_id for each in inputs)
            name = exp.to_column(node.name).name
            yield from ((table, name) for table in tables if is_unplaced or table.lower() == node.expression.name)
        # For a column that a `*` passed on unlisted, sqlglot gives the whole select.
        elif id(node) not in seen and not isinstance(node.expression, exp.Select):
            seen.add(id(node))
            waiting += node.downstream
