"""Checks that a SQL rule is one read-only query, and points its tables at dbt's nodes."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.checks.row_rules import row_condition, with_plain_names
from dbt_odcs.dbt.checks.sql_secrets import converted_secrets, returns_secret
from dbt_odcs.dbt.syntax.escaping import call_of
from dbt_odcs.dialects.reserved import RESERVED
from dbt_odcs.model import Kind, NodeRef, Rule, has_variable
from dbt_odcs.model.checks import REPEATED_STEPS, RowCondition
from dbt_odcs.model.names import slug
from dbt_odcs.model.privacy import is_sensitive
from dbt_odcs.odcs.options import parse_node_call

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)

_OBJECT = r"\$?\{\s*(?:object|table|model)\s*\}"
_PROPERTY = r"\$?\{\s*(?:property|column|field)\s*\}"
_PREVIOUS = r"\$?\{\s*previous\s*\}"
_PIECE = re.compile(
    "|".join(
        [
            rf"(?P<object>{_OBJECT}|\"{_OBJECT}\"|`{_OBJECT}`)",
            rf"(?P<property>{_PROPERTY}|\"{_PROPERTY}\"|`{_PROPERTY}`)",
            rf"(?P<previous>{_PREVIOUS}|\"{_PREVIOUS}\"|`{_PREVIOUS}`)",
            r"(?P<place>[\"`]?\$?\{(?:schema|dataset|database|catalog|project)\}[\"`]?\.)",
            r"(?P<variable>\$\{\w+(?::-[^}]*)?\})",
            r"(?P<jinja>\{\{\s*[A-Za-z_].*?\}\}|\{%.*?%\})",
            r"(?P<comment>--[^\n]*|/\*.*?\*/)",
            r"(?P<text>(?<!\w)[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|\"[^\"]*\"|\$(?P<tag>\w*)\$.*?\$(?P=tag)\$)",
            r"(?P<end>;)",
        ]
    ),
    re.DOTALL,
)
_ONLY_ENDS = re.compile(r"(?:[\s;]|--[^\n]*(?=\n|\Z)|/\*(?:(?!\*/).)*\*/)*", re.DOTALL)
_WRITES = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock, exp.NextValueFor)
_FUNCTIONS_THAT_WRITE = re.compile(
    r"nextval|setval|set_config|dblink\w*|lo_(import|export|unlink|create|put|from_bytea)|(force_)?checkpoint"
    r"|pg_(terminate_backend|cancel_backend|reload_conf|notify|\w*advisory\w*|stat_reset\w*|(create|drop)_\w+)"
    r"|query(_to_xml\w*)?|\w+_execute",
    re.IGNORECASE,
)
_LONGEST_QUERY = 200_000
_TEXTS = (Kind.STRING, Kind.JSON)
_THIS = "object"


class Prepared(NamedTuple):
    query: str  # with `{object}`, `{property}`, and each key of `tables` in braces
    tables: dict[str, NodeRef]
    returns_secret: bool
    reads_previous: bool  # it holds `{previous}`, the table as it was published before the build
    row_condition: RowCondition | None  # where the query only counts the rows that meet it


class _Refused(Exception):
    hint = "Write one SELECT that returns one number or boolean."


class _NamesItselfTwice(_Refused):
    hint = "To compare with the published table, write `{previous}`. For a self-join, write `{object}` both times."


class _Unenforceable(Exception):
    pass


def prepare_query(rule: Rule, node: BoundNode, context: Context) -> Prepared | str | None:
    """Returns the prepared query, or a string that says why the rule cannot be enforced.

    None means that it was refused, with an error.
    """
    try:
        return _Rewriter(rule, node, context, rule.query or "").run()
    except _Unenforceable as reason:
        return str(reason)
    except _Refused as reason:
        context.diagnostics.error(rule.where("query"), "invalid-query", f"The query is refused: {reason}", reason.hint)
        return None


@dataclass
class _Rewriter:
    """Edits the query's own text, as printing it from a syntax tree could change its meaning."""

    rule: Rule
    node: BoundNode
    context: Context
    query: str
    edits: dict[int, tuple[int, str]] = field(default_factory=dict)  # start: end, replacement
    placeholders: dict[int, NodeRef] = field(default_factory=dict)  # by start
    tables: dict[str, NodeRef] = field(default_factory=dict)
    previous: dict[int, int] = field(default_factory=dict)  # the start and end of each `{previous}`
    schema_placeholders: list[re.Match[str]] = field(default_factory=list)
    own_names: dict[str, str] = field(default_factory=dict)  # how the query names its own table, by schema

    def run(self) -> Prepared:
        if len(self.query) > _LONGEST_QUERY:
            raise _Refused(f"it is longer than {_LONGEST_QUERY:,} characters")
        tree, _ = self._parse(_PIECE.sub(self._mask, self.query))
        for table in tree.find_all(exp.Table):
            if isinstance(table.this, exp.Identifier) and not _names_a_cte(table):
                self._point_at_node(table)
        if len(self.own_names) > 1:
            first, second, *_ = self.own_names.values()
            raise _NamesItselfTwice(
                f"`{first}` and `{second}` are the same table, so it compares the rows with themselves"
            )
        pieces, position = [], 0
        for start, (end, replacement) in sorted(self.edits.items()):
            if start >= position:
                pieces += [self.query[position:start], replacement]
                position = end
        query = ("".join(pieces) + self.query[position:]).strip()
        return Prepared(query, self.tables, self._check_secrets(tree), bool(self.previous), self._row_condition(query))

    def _row_condition(self, query: str) -> RowCondition | None:
        is_in_an_array = any(REPEATED_STEPS.intersection(path) for path in self.rule.columns)
        if self.tables or self.previous or (is_in_an_array and "{property}" in query):
            return None
        try:
            tree, dialect = self._parse(with_plain_names(query))
        except _Refused:
            return None
        columns = {column.physical_name.lower() for column in self.node.table.columns}
        return row_condition(query, tree, dialect, columns)

    def _check_secrets(self, tree: exp.Query) -> bool:
        """Whether the result may be a sensitive value."""
        read = [node for node in self.context.nodes if node is self.node or _is_among(node, self.tables.values())]
        harmless: set[str] = set()
        secret: set[str] = set()
        for node in read:
            for column in node.table.columns:
                names = secret if is_sensitive(column, self.context.settings) else harmless
                names.update(part.physical_name.lower() for part in column.walk())
        if not secret:
            return False
        for name in tree.find_all(exp.Identifier):
            start = name.meta.get("start")
            if start in self.edits and self.edits[start][1] == "{property}":
                name.set("this", self.rule.columns[0][-1])
        texts = {part.physical_name.lower() for node in read for part in node.table.walk() if part.type.kind in _TEXTS}
        for column_name in converted_secrets(tree, secret & texts):
            message = f"The query converts the sensitive `{column_name}`, and a failed cast prints the value"
            hint = "Use `try_cast`, or test the value in a `case` first."
            self.context.diagnostics.warn(self.rule.where("query"), "sensitive-exposed", message, hint)
        return returns_secret(tree, harmless, secret)

    def _mask(self, piece: re.Match[str]) -> str:
        """Replaces what is not SQL with text of the same length, so that positions stay correct."""
        kind, text = piece.lastgroup, piece[0]
        replacement, mask = text, "x" * len(text)
        if kind in ("object", "jinja"):
            self.placeholders[piece.start()] = ref = self.node.ref if kind == "object" else self._called(text)
            replacement = _alias(ref)  # as a column's qualifier; a table reference is edited again later
        elif kind == "previous":
            self.previous[piece.start()] = piece.end()
            replacement = "previous"  # as a column's qualifier
        elif kind == "property":
            replacement = self._property("{property}")
        elif kind == "text":
            table = self.node.table
            table_name = self.node.table_name or (table.physical_name and table.place.table) or self.node.name
            replacement, mask = re.sub(_OBJECT, lambda _: _within(text, table_name), text), text
            replacement = re.sub(_PROPERTY, lambda _: _within(text, self._property(None)), replacement)
        elif kind == "end" and not _ONLY_ENDS.fullmatch(self.query, piece.end()):
            raise _Refused("it holds more than one statement")
        elif kind != "variable":
            self.schema_placeholders += [piece] * (kind == "place")
            replacement, mask = text if kind == "comment" else "", " " * len(text)
        if replacement != text:
            self.edits[piece.start()] = (piece.end(), replacement)
        return mask

    def _property(self, replacement: str | None) -> str:
        if not self.rule.columns:
            raise _Unenforceable("its query has a placeholder for a property, but the rule is on the object")
        return replacement or self.rule.columns[0][-1]

    def _called(self, jinja: str) -> NodeRef:
        ref = parse_node_call(jinja)
        if ref is None:
            raise _Refused(f"`{jinja:.60}` is Jinja; only ref() and source() with literal arguments are understood")
        if ref._replace(version=self.node.ref.version) == self.node.ref and ref.version is None:
            return self.node.ref
        if reason := self.context.why_missing(ref):
            raise _Unenforceable(reason)
        return ref

    def _parse(self, masked: str) -> tuple[exp.Query, str | None]:
        """The tree, and the dialect in which it parsed."""
        problem = ""
        for dialect in (*(dialect.sqlglot for dialect in self.context.dialects), None):
            try:
                tree = sqlglot.parse_one(masked, read=dialect)
            except (sqlglot.errors.SqlglotError, RecursionError) as error:
                details = getattr(error, "errors", None)
                problem = problem or (f"line {details[0]['line']}, near `{details[0]['highlight']}`" if details else "")
                continue
            if not isinstance(tree, exp.Query) or tree.find(*_WRITES):
                raise _Refused("it is not a read-only SELECT")
            for function in tree.find_all(exp.Anonymous):
                if _FUNCTIONS_THAT_WRITE.fullmatch(function.name):
                    raise _Refused(f"`{function.name}` can change the database")
            return tree, dialect
        raise _Refused(f"it does not parse as SQL{f' ({problem})' if problem else ''}")

    def _is_in_contract_schema(self, table: exp.Table) -> bool:
        own = self.node.table.place
        places = [(server.database, server.schema) for server in self.node.contract.servers]
        places += [(own.database, own.schema)] * (table.name.lower() == own.table.lower())
        return any(
            table.db.lower() == (schema or "").lower()
            and (not database or has_variable(database) or table.catalog.lower() in ("", database.lower()))
            for database, schema in places
        )

    def _point_at_node(self, table: exp.Table) -> None:
        first, name = table.parts[0].meta, table.this.meta
        if "start" not in first or "start" not in name:
            return
        start, end = name["start"], name["end"] + 1
        if self.previous.get(start) == end:
            self.edits[first["start"]] = (end, "{previous}" if table.alias else "{previous} as previous")
            return
        written = self.query[start:end]
        ref = self.placeholders.get(start) if set(table.name) == {"x"} else None
        if ref and self.edits[start][0] != end:
            ref = None
        if ref is None and "{" in written:
            raise _Unenforceable(f"the table `{written}` is not known until dbt runs")
        alias = _alias(ref) if ref else written
        if ref is None and table.db and not self._is_in_contract_schema(table):
            return  # a table outside dbt, by its full name
        found = ref or self.context.ref_by_name(table.name, self.node.contract)
        if isinstance(found, str):
            if table.db or table.name.lower().startswith(("pg_", "duckdb_")):
                return
            raise _Unenforceable(found)
        key = _THIS if found == self.node.ref else slug(call_of(found))
        if key != _THIS:
            self.tables[key] = found
        else:
            placeholder = next((each for each in self.schema_placeholders if each.end() == start), None)
            prefix = self.query[first["start"] : start] or (placeholder[0] if placeholder else "")
            # `{schema}.{object}` is only a longer way to write `{object}`.
            self.own_names.setdefault("" if ref else (table.db or prefix).lower(), prefix + written)
        self.edits[first["start"]] = (end, f"{{{key}}}" if table.alias else f"{{{key}}} as {alias}")


def _is_among(node: BoundNode, refs: Iterable[NodeRef]) -> bool:
    return any((ref.source, ref.name) == (node.source, node.name) for ref in refs)


def _alias(ref: NodeRef) -> str:
    name = slug(ref.name)
    return name if re.fullmatch(r"[a-z_][a-z0-9_]*", name) and name not in RESERVED else "this_table"


def _within(quoted: str, name: str) -> str:
    return name.replace(quoted[-1], quoted[-1] * 2) if quoted[-1] in "'\"" else name


def _names_a_cte(table: exp.Table) -> bool:
    """A CTE's own body, unless it is recursive, sees only the CTEs before it."""
    inner: exp.Expr = table
    inside = None
    while not table.db and (outer := inner.parent) is not None:
        inside = inner if isinstance(inner, exp.CTE) else inside
        for cte in outer.ctes if isinstance(outer, exp.Query) else ():
            if cte is inside and not (cte.parent and cte.parent.args.get("recursive")):
                break
            if cte.alias.lower() == table.name.lower():
                return True
        inner = outer
    return False
