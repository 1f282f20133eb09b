"""Finds a contract's tables in a Postgres database, and the constraints that guarantee its clauses. It only reads."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import psycopg2
from psycopg2.extensions import make_dsn, parse_dsn

from dbt_odcs.clauses import clauses_of, kinds
from dbt_odcs.diagnostics import NOWHERE, CannotProceed
from dbt_odcs.model import Contract, Table
from dbt_odcs.project.commands.check.results import Result

READ_ONLY = ("begin read only",)
# With this, Postgres refuses a query whose rows a policy would hide, also behind a view. Hidden rows would pass.
EVERY_ROW = ("set local row_security = off",)
_REFUSALS = {
    r"query would be affected by row-level security policy for table \S+": (
        "Row-level security may hide rows from this role, so they cannot all be checked",
        "Connect as a role that has BYPASSRLS, or pass --schema-only.",
    ),
    r"permission denied for (?:materialized |foreign )?\w+ \S+": (
        "This role may not read the rows",
        "Grant it USAGE on the schema and SELECT on the table, or pass --schema-only.",
    ),
}
_IN_PROFILE = ("host", "port", "user", "password", "dbname")
# libpq reads a parameter from PG followed by its name, except for these.
_VARIABLES = {"application_name": "PGAPPNAME", "connect_timeout": "PGCONNECT_TIMEOUT"}
_TABLES = """
    select c.oid, n.nspname, c.relname, c.relkind in ('r', 'p')
    from pg_catalog.pg_class as c
    join pg_catalog.pg_namespace as n on n.oid = c.relnamespace
    where c.relkind in ('r', 'p', 'v', 'm', 'f') and c.relname in (%(table)s, lower(%(table)s))
      and coalesce(n.nspname in (%(schema)s, lower(%(schema)s)), pg_table_is_visible(c.oid))
    order by c.relname = %(table)s desc, n.nspname = %(schema)s desc
"""
_COLUMNS = """
    select a.attname, quote_ident(a.attname), a.attnotnull or t.typnotnull or exists (
      select 1 from pg_catalog.pg_constraint as k
      where k.conrelid = a.attrelid and k.contype = 'c' and k.convalidated
        and pg_get_expr(k.conbin, k.conrelid) = '(' || quote_ident(a.attname) || ' IS NOT NULL)')
    from pg_catalog.pg_attribute as a
    join pg_catalog.pg_type as t on t.oid = a.atttypid
    where a.attrelid = %s and a.attnum > 0 and not a.attisdropped
"""
_UNIQUE_INDEXES = """
    select
      array(select pg_get_indexdef(i.indexrelid, n, true) from generate_series(1, i.indnkeyatts) as n),
      pg_get_expr(i.indpred, i.indrelid, true)
    from pg_catalog.pg_index as i
    where i.indrelid = %s and i.indisunique and i.indisvalid
"""
# Where `lower(email)` is unique, so is `email`.
_ONE_CASE = re.compile(r"(?:lower|upper)\((.*?)(?:::text)?\)")


@dataclass(frozen=True, slots=True)
class LiveTable:
    oid: int
    schema: str
    name: str
    has_constraints: bool  # a view has none


@dataclass(frozen=True, slots=True)
class Database:
    connection: Any
    parameters: dict[str, str]  # libpq's, from the URL
    default_schema: str | None  # the URL's own `schema`

    @property
    def profile(self) -> dict[str, Any]:
        """Returns the dbt profile. It refers to environment variables, so that no file contains any part of the URL."""
        profile = {key: f"{{{{ env_var('ODCS_{key.upper()}') }}}}" for key in _IN_PROFILE}
        return {**profile, "port": "{{ env_var('ODCS_PORT') | as_number }}", "schema": "public"}

    @property
    def environment(self) -> dict[str, str]:
        others = {key: value for key, value in self.parameters.items() if key not in _IN_PROFILE}
        return {
            **{f"ODCS_{key.upper()}": str(getattr(self.connection.info, key) or "") for key in _IN_PROFILE},
            **{_VARIABLES.get(key, f"PG{key.upper().replace('_', '')}"): value for key, value in others.items()},
        }

    def find(self, contract: Contract, table: Table) -> LiveTable | None:
        """In the schema of its `physicalName`, else of the URL, else of a Postgres server, else on the search path."""
        of_servers = [each.schema for each in contract.servers if each.type.startswith("postgres") and each.schema]
        present = (name for name in of_servers if self._rows("select 1 from pg_namespace where nspname = %s", [name]))
        schema = table.place.schema or self.default_schema or next(present, None)
        found = self._rows(_TABLES, {"table": table.place.table, "schema": schema})
        return LiveTable(*found[0]) if found else None

    def constraint_results(self, contract: Contract, table: Table, live: LiveTable) -> Iterator[Result]:
        """For each `required`, `unique` and `primaryKey` on columns that exist: whether a constraint guarantees it."""
        columns = {name: (quoted, not_null) for name, quoted, not_null in self._rows(_COLUMNS, [live.oid])}
        indexes = self._rows(_UNIQUE_INDEXES, [live.oid])
        for clause in clauses_of(contract, table) if live.has_constraints else ():
            names = tuple(path[0] for path in clause.columns)
            found = [each for name in names if (each := columns.get(name) or columns.get(name.lower()))]
            is_of_columns = len(found) == len(names) == sum(map(len, clause.columns))
            # A constraint covers every row, and a clause with a `filter` promises less.
            is_whole = clause.is_checkable and not (clause.scope and clause.scope.filter)
            if clause.kind in (kinds.REQUIRED, kinds.UNIQUE, kinds.PRIMARY_KEY) and is_of_columns and is_whole:
                faults = []
                if clause.kind is not kinds.REQUIRED and not _is_unique([quoted for quoted, _ in found], indexes):
                    faults.append(f"no primary key or unique constraint covers {', '.join(names)}")
                if clause.kind is not kinds.UNIQUE:
                    nullable = (name for name, (_, not_null) in zip(names, found, strict=True) if not not_null)
                    faults += [f"{name} has no NOT NULL constraint" for name in nullable]
                promise = {kinds.REQUIRED.keyword: "a value in every row", kinds.UNIQUE.keyword: "unique values"}
                promised = promise.get(clause.kind.keyword, "a primary key")
                yield Result(
                    table=table,
                    clause=f"{clause.id}.constraint",
                    status="pass" if not faults else "warn" if clause.warns else "fail",
                    at=clause.at,
                    message=f"{' and '.join(faults)}, the contract promises {promised}" if faults else None,
                    columns=names,
                )

    def _rows(self, sql: str, parameters: Any) -> list[Any]:
        with self.connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())


def _is_unique(key: Sequence[str], indexes: Sequence[tuple[list[str], str | None]]) -> bool:
    """Whether an index on some of these columns is unique, over all rows in which they are not null."""
    harmless = {f"{name} IS NOT NULL" for name in key}
    return any(
        {_ONE_CASE.sub(r"\1", part) for part in parts} <= {*key}
        and (condition is None or {*condition.split(" AND ")} <= harmless)
        for parts, condition in indexes
    )


@contextmanager
def connect(variable: str) -> Iterator[Database]:
    parameters, schema = _parameters(variable)
    try:
        with closing(psycopg2.connect(make_dsn("connect_timeout=10", **parameters))) as connection:
            connection.readonly = True
            yield Database(connection, parameters, schema)
    except psycopg2.Error as error:
        message = f"The database in {variable} cannot be read: {without_url(str(error), parameters)}"
        hint = "Check that the server runs, and that the URL is right."
        raise CannotProceed.because(NOWHERE, "database-error", message, hint) from None


def refusal(output: str) -> CannotProceed | None:
    """Returns the error to raise if dbt failed for lack of a privilege."""
    for pattern, (problem, hint) in _REFUSALS.items():
        if found := re.search(pattern, output):
            return CannotProceed.because(NOWHERE, "database-error", f"{problem}: {found[0]}", hint)
    return None


def without_url(text: str, parameters: dict[str, str]) -> str:
    """Removes the server, the user and the database from an error message."""
    text = re.sub(r"connection to server .*?failed: ", "", " ".join(text.split()))
    for value in sorted(filter(None, map(parameters.get, _IN_PROFILE)), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "***", text)
    return text


def _parameters(variable: str) -> tuple[dict[str, str], str | None]:
    """Also takes SQLAlchemy's `postgresql+psycopg://`, and Prisma's parameter `schema`."""
    hint = "Export a URL such as postgresql://USER:PASSWORD@HOST:5432/DATABASE, and pass the variable's name."
    if not re.fullmatch(r"[A-Za-z_]\w*", variable):
        raise CannotProceed.because(
            NOWHERE, "no-database", "--database-env takes a variable's name, not its value", hint
        )
    url = re.sub(r"^(postgres(?:ql)?)\+\w+://", r"\1://", os.environ.get(variable, "").strip())
    if not url:
        raise CannotProceed.because(NOWHERE, "no-database", f"The environment variable {variable} is not set", hint)
    schema = re.search(r"(?<=[?&])schema=([^&]*)&?", url)
    try:
        return parse_dsn(url.replace(schema[0], "").rstrip("?&") if schema else url), schema[1] if schema else None
    except psycopg2.Error:  # its message quotes the URL
        raise CannotProceed.because(NOWHERE, "no-database", f"{variable} holds no Postgres URL", hint) from None
