"""Checks a contract's objects: they become sources of a temporary dbt project, and the package's macros check them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from dbt_odcs.clauses import Clause, clauses_of, kinds
from dbt_odcs.clauses.outcome import ClauseStatus
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, Severity
from dbt_odcs.dialects import DIALECTS
from dbt_odcs.model import Contract, Options, Settings, Status, Table
from dbt_odcs.model.options import Source
from dbt_odcs.model.privacy import has_sensitive
from dbt_odcs.project.commands.check.results import MASK, ROWS_SHOWN, Result
from dbt_odcs.project.commands.check.temporary_project import (
    NAME,
    DbtFailed,
    TemporaryProject,
    require_adapter,
    temporary_project,
)

# The other options are about how dbt builds a model.
_OPTIONS_OF_CHECKS = ("filter", "window", "extra_columns", "anomalies", "deletes")
_SOURCE = "checked"
_ABOUT_SQL = re.compile(
    r"(Binder|Catalog|Compilation|Parser|Permission|Out of Memory) Error|^nothing, and exited|"
    r"Database Error (syntax error|permission denied|cannot execute|operator |connection |.* LINE \d+:)"
)
_SEE_LOG = ". The error is in logs/dbt.log"  # the temporary project keeps no log


@dataclass(slots=True)
class Checked:
    results: list[Result] = field(default_factory=list)
    rows: int | None = None  # of the files
    needs_rows: list[tuple[Table, str]] = field(default_factory=list)  # the clauses that a schema cannot show


def check_files(
    contract: Contract, table: Table, patterns: Sequence[str], settings: Settings, diagnostics: Diagnostics
) -> Checked:
    require_adapter("duckdb")
    has_secrets = has_sensitive(table, settings)
    with temporary_project("duckdb", {}) as project:
        from dbt_odcs.project.commands.check.file_formats import files_matching
        from dbt_odcs.project.commands.check.file_table import FileTable

        files = FileTable(files_matching(patterns), project.root / "files.duckdb", table, table.place.table)
        sources = _Sources(contract, [table], {table.name: ("main", files.name)}, diagnostics)
        sources.write(project, files.profile, settings, reads_rows=True)
        rows, readable = files.load(settings, diagnostics)
        try:
            results = list(sources.results(project, files.setup, reads_rows=True, is_columnar=not files.has_csv))
        except DbtFailed as failure:
            raise _failed(str(failure), has_secrets) from None
    results = readable + results
    return Checked(list(map(_without_other_rows, results)) if has_secrets and files.has_csv else results, rows)


def check_database(
    contract: Contract,
    tables: Sequence[Table],
    variable: str,
    reads_rows: bool,
    settings: Settings,
    diagnostics: Diagnostics,
) -> Checked:
    require_adapter("postgres")
    from dbt_odcs.project.commands.check import postgres

    checked = Checked()
    with postgres.connect(variable) as database, temporary_project("postgres", database.environment) as project:
        found = {table.name: live for table in contract.tables if (live := database.find(contract, table))}
        present = [table for table in tables if table.name in found]
        for table in tables:
            if table.name in found:
                checked.results += database.constraint_results(contract, table, found[table.name])
            else:
                message = f"the table {table.physical_name or table.name} is missing, the contract promises it"
                hint = "If it is in another schema, write SCHEMA.TABLE as the object's `physicalName`."
                missing = Result(table=table, clause="table", status="fail", at=table.at, message=message, hint=hint)
                checked.results.append(missing)
        if not present:
            return checked
        sources = _Sources(contract, present, {name: (t.schema, t.name) for name, t in found.items()}, diagnostics)
        enforced = sources.write(project, database.profile, settings, reads_rows)
        try:
            checked.results[:0] = sources.results(
                project, postgres.READ_ONLY + postgres.EVERY_ROW * reads_rows, reads_rows
            )
        except DbtFailed as failure:
            output = postgres.without_url(str(failure), database.parameters)
            has_secrets = any(has_sensitive(table, settings) for table in contract.tables)
            raise postgres.refusal(output) or _failed(output, has_secrets) from None
    shown = {(result.table.name, result.clause.removesuffix(".constraint")) for result in checked.results}
    checked.needs_rows = (
        [] if reads_rows else [(table, id_) for table, id_ in enforced if (table.name, id_) not in shown]
    )
    return checked


def _failed(output: str, has_secrets: bool) -> CannotProceed:
    """An error that the rows cause may quote a value, so with sensitive columns only one about the SQL is shown."""
    if has_secrets and not _ABOUT_SQL.search(output):
        message = (
            "A query failed as it ran, as when a cast fails. Its error may quote a sensitive value, so it is not shown"
        )
        hint = (
            "Run the contract's SQL rules and `filter` yourself to see the error. If the table is a view, read it too."
        )
        return CannotProceed.because(NOWHERE, "dbt-failed", message, hint)
    hint = "Check the contract's SQL rules and `filter`, and that the tables may be read."
    return CannotProceed.because(NOWHERE, "dbt-failed", f"dbt said: {output}", hint)


def _without_other_rows(result: Result) -> Result:
    """After a stray quote, one CSV cell holds the next lines of the file, with their sensitive values."""
    rows = [{name: MASK if "\n" in (cell or "") else cell for name, cell in row.items()} for row in result.rows]
    return replace(result, rows=rows)


@dataclass(frozen=True, slots=True)
class _Sources:
    contract: Contract
    checked: Sequence[Table]
    places: Mapping[str, tuple[str, str]]  # the schema and the table of each object that can be read, by its name
    diagnostics: Diagnostics
    _left_out: set[tuple[str | None, str]] = field(default_factory=set)  # the node and id of each, once warned of

    def write(
        self, project: TemporaryProject, profile: Mapping[str, Any], settings: Settings, reads_rows: bool
    ) -> list[tuple[Table, str]]:
        """Gives the ids of the clauses that the macros can check, and warns of the others."""
        from dbt_odcs.dbt.outcomes.clauses import NEEDS_GATE
        from dbt_odcs.dbt.plan import plan
        from dbt_odcs.dbt.user_project.facts import ProjectFacts

        own = Settings(
            sensitive=(*settings.sensitive, *settings.masking), between_includes_bounds=settings.between_includes_bounds
        )
        tables = tuple(map(self._as_source, self.contract.tables))
        contract = replace(self.contract, tables=tables, status=Status.ACTIVE, servers=(), options=Options())
        found = Diagnostics()
        planned = plan(
            [contract], ProjectFacts(name=NAME, model_path="models"), own, [DIALECTS[project.adapter]], found
        )
        self.diagnostics.extend(each for each in found if each.severity is Severity.ERROR)
        self.diagnostics.stop_on_errors()
        project.parse(planned.files, profile, {"sensitive": own.sensitive})

        by_node = {f"{_SOURCE}.{self._node_name(table)}": table for table in self.checked}
        enforced = []
        for outcome in planned.clauses:
            table = by_node.get(outcome.node or "")
            is_dbt_test = getattr(outcome.clause.origin, "engine", None) == "dbt"
            is_left_out = outcome.status is ClauseStatus.NOT_ENFORCED or is_dbt_test
            if is_left_out and reads_rows and (table or not outcome.node):
                is_absent = "is not built" in outcome.detail or (outcome.clause.reads and not outcome.clause.problem)
                reason = "it reads a table that is not part of this check" if is_absent else outcome.detail
                reason = "a dbt test runs only in a dbt project" if is_dbt_test else reason
                reason = "only a dbt build has the earlier rows to compare with" if reason == NEEDS_GATE else reason
                self.diagnostics.warn(outcome.at, "not-enforced", f"`{outcome.id}` is not checked: {reason}")
                self._left_out.add((outcome.node, outcome.id))
            elif table and outcome.status is ClauseStatus.ENFORCED:
                enforced.append((table, outcome.id))
        return enforced

    def results(
        self, project: TemporaryProject, setup: Sequence[str], reads_rows: bool, is_columnar: bool = False
    ) -> Iterator[Result]:
        names = [self._node_name(table) for table in self.checked]
        answer = project.check_tables(
            tables=names, setup=setup, reads_rows=reads_rows, limit=ROWS_SHOWN, is_columnar=is_columnar
        )
        for table, name in zip(self.checked, names, strict=True):
            clauses = {clause.id: clause for clause in clauses_of(self.contract, table)}
            extras = [record["column"] for record in answer[name] if record["check"] == "extra" and record["column"]]
            allows_extras = table.options.extra_columns != "forbid"
            if extras and allows_extras:
                message = f"`{table.name}` has columns that the contract does not list: {', '.join(extras)}"
                self.diagnostics.note(table.at, "extra-columns", message)
            for record in answer[name]:
                is_told = record["status"] == "skipped" and (f"{_SOURCE}.{name}", record["clause"]) in self._left_out
                if not is_told and (record["check"] != "extra" or not allows_extras):
                    yield _result(table, record, clauses.get(record["clause"]), extras)

    def _node_name(self, table: Table) -> str:
        return f"table_{self.contract.tables.index(table)}"

    def _as_source(self, table: Table) -> Table:
        """Turns an object into a source table.

        One that cannot be read loses its columns, so that the clauses that need it are reported.
        """
        if table.name not in self.places:
            return replace(table, columns=(), options=Options.of({"source": Source(_SOURCE)}))
        schema, name = self.places[table.name]
        kept = {key: value for key, value in table.options.given().items() if key in _OPTIONS_OF_CHECKS}
        options = Options.of({**kept, "source": Source(_SOURCE), "model": self._node_name(table)})
        place = ".".join(DIALECTS["postgres"].identifier(part, True) for part in (schema, name))
        return replace(table, options=options, physical_name=place, physical_type=None)


def _result(table: Table, record: Mapping[str, Any], clause: Clause | None, extras: Sequence[str]) -> Result:
    column = table.column((record["column"],)) if record["check"] == kinds.COLUMN.keyword else None
    return Result(
        table=table,
        clause=record["clause"],
        status=record["status"],
        at=column.at if column else clause.at if clause else table.at,
        message=record["message"] and record["message"].removesuffix(_SEE_LOG),
        hint="Run the rule's query yourself to see the error." * (record["message"] or "").endswith(_SEE_LOG),
        measured=record["measured"],
        columns=(column.physical_name,) if column else tuple(path[0] for path in clause.columns) if clause else (),
        rows=[{name: cell for name, cell in row.items() if name not in extras} for row in record.get("rows", ())],
    )
