"""Finds out from compiled SQL whether a model reads certain columns of a table."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from typing import Any

from dbt_odcs.dialects import DIALECTS
from dbt_odcs.model.manifest import ManifestNode


@dataclass(frozen=True, slots=True)
class Usage:
    named: frozenset[str] = frozenset()  # in its text
    passed_on: frozenset[str] = frozenset()  # to its own output, by a `*`
    doubt: str | None = None


class _CannotTell(Exception):
    pass


def column_usage(sql: str, adapter: str, table: ManifestNode, columns: Set[str]) -> Usage:
    """`columns` are in lower case. A name that could belong to the table counts as read."""
    import sqlglot
    from sqlglot.optimizer.scope import traverse_scope

    dialect = DIALECTS[adapter].sqlglot if adapter in DIALECTS else adapter
    try:
        known = dialect if sqlglot.Dialect.get(dialect) else None
        query = sqlglot.parse_one(sql, read=known)
        return _Tracer(table, columns).trace(traverse_scope(query.unnest()))
    except (sqlglot.errors.SqlglotError, RecursionError):
        return Usage(doubt="its SQL could not be parsed")
    except _CannotTell as doubt:
        return Usage(doubt=str(doubt))


class _Tracer:
    """Follows the columns through each `select *`, from the table to the query's output."""

    def __init__(self, table: ManifestNode, columns: Set[str]) -> None:
        from sqlglot import exp

        self.exp, self.table, self.columns = exp, table, columns
        self.carriers: set[int] = set()  # the queries whose output holds the columns
        self.named: set[str] = set()
        self.found = False

    def trace(self, scopes: list[Any]) -> Usage:
        for scope in scopes:  # inner queries come first
            if isinstance(scope.expression, self.exp.SetOperation):
                if any(id(side.unnest()) in self.carriers for side in (scope.expression.left, scope.expression.right)):
                    raise _CannotTell("it combines `select *` with other rows")
            elif holders := self._holders(scope):
                self._read(scope, holders)
        if not self.found:
            raise _CannotTell("the table was not found in its SQL")
        passes = id(scopes[-1].expression) in self.carriers
        return Usage(frozenset(self.named), frozenset(self.columns if passes else ()))

    def _holders(self, scope: Any) -> set[str]:
        """The names in this query of the sources that hold the columns."""
        holders = set()
        for name, (node, source) in scope.selected_sources.items():
            if isinstance(source, self.exp.Table):
                same_schema = source.db.lower() in ("", (self.table.schema or source.db).lower())
                holds = same_schema and source.name.lower() == (self.table.identifier or "").lower()
                self.found = self.found or holds
            else:
                holds = id(source.expression.unnest()) in self.carriers
            if holds:
                wrappers = (node, node.parent, getattr(source, "expression", None) and source.expression.parent)
                if any(each and (each.args.get("pivots") or each.alias_column_names) for each in wrappers):
                    raise _CannotTell("it pivots or renames columns by position")
                holders.add(name.lower())
        return holders

    def _read(self, scope: Any, holders: set[str]) -> None:
        exp, select = self.exp, scope.expression
        for node in self._own_nodes(select):
            if node.key in ("columns", "positionalcolumn") or node.text("method").upper() == "NATURAL":
                raise _CannotTell("it picks columns without naming them")
            if isinstance(node, exp.Join):
                self.named.update(self.columns & {name.name.lower() for name in node.args.get("using") or ()})
            elif isinstance(node, exp.Column | exp.TableColumn) and not node.is_star:
                parts = [part.name.lower() for part in getattr(node, "parts", [node])]
                if len(parts) == 1 and parts[0] in holders and parts[0] not in self.columns:
                    raise _CannotTell("it uses whole rows")
                if parts[0] in holders or parts[0] not in map(str.lower, scope.selected_sources) or len(parts) == 1:
                    self.named.update(self.columns & set(parts))
            elif isinstance(node, exp.Star) and node.parent_select is select:
                self._star(node, select, holders)

    def _star(self, star: Any, select: Any, holders: set[str]) -> None:
        whole = star.parent if isinstance(star.parent, self.exp.Column) else star
        if whole is not star and whole.table.lower() not in holders:
            return
        for replaced in star.args.get("replace") or ():
            self.named.update(self.columns & {replaced.alias.lower()})
        if whole.parent is select and not (select.args.get("distinct") or select.args.get("group")):
            self.carriers.add(id(select))
        elif not isinstance(whole.parent, self.exp.Count):
            raise _CannotTell("it uses whole rows")

    def _own_nodes(self, select: Any) -> Iterator[Any]:
        """Yields a select's nodes. Subqueries are included, as they can see its sources. CTEs cannot, and are not."""
        nodes: Iterator[Any] = select.walk(prune=lambda node: isinstance(node, self.exp.With))
        return nodes
