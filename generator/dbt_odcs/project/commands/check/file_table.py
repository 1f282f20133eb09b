"""Makes a DuckDB view of files, with the contract's types, and reports each value that cannot be read as its type."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model import Column, Kind, Settings, Table
from dbt_odcs.model.privacy import is_sensitive
from dbt_odcs.model.types import NESTED
from dbt_odcs.project.commands.check.conversions import DUCKDB, Conversion, from_json, from_text, sql_type
from dbt_odcs.project.commands.check.file_formats import (
    Field,
    Part,
    folded,
    is_csv,
    open_parts,
    path_list,
    read_error,
    unreadable,
)
from dbt_odcs.project.commands.check.results import MASK, ROWS_SHOWN, Result

# Beyond the limit, DuckDB writes to the temporary folder. Each thread needs a share of it.
_LIMITS: dict[str, Any] = {
    "memory_limit": "512MB",
    "threads": min(os.cpu_count() or 1, 4),
    "autoinstall_known_extensions": False,
}
_FORMS = {
    Kind.DATE: "Write a date as 2030-01-31.",
    Kind.TIMESTAMP: "Write a time as 2030-01-31T09:30:00, with or without an offset.",
    Kind.BOOLEAN: "Write true or false.",
    Kind.INTEGER: "Write a whole number that fits the type, with no separator of thousands.",
    Kind.DECIMAL: "Write a number that fits the type, with a decimal point and no separator of thousands.",
    Kind.FLOAT: "Write a number with a decimal point and no separator of thousands.",
}


@dataclass(frozen=True, slots=True)
class FileTable:
    paths: Sequence[str]
    database: Path
    table: Table
    name: str  # of the view

    @property
    def profile(self) -> dict[str, Any]:
        return {"path": str(self.database), "threads": 1, "config_options": _LIMITS}

    @property
    def has_csv(self) -> bool:
        return any(map(is_csv, self.paths))

    @property
    def setup(self) -> list[str]:
        """Returns the statements that deny SQL rules any other file and the network, as the contract may be someone
        else's.
        """
        allowed = f"{path_list(self.paths)} || {path_list(self.paths, str)}"
        # For a `count(distinct)`, this optimizer of DuckDB 2 copies all the scanned columns, which triples the time.
        slow = duckdb.execute("from duckdb_optimizers() where name = 'distinct_aggregate_rewrite'").fetchall()
        return [
            *(f"set disabled_optimizers = '{name}'" for (name,) in slow),
            "set TimeZone = 'UTC'",
            f"set allowed_paths = {allowed}",
            "set enable_external_access = false",
        ]

    def load(self, settings: Settings, diagnostics: Diagnostics) -> tuple[int, list[Result]]:
        """The number of rows, and for each column whether all its values could be read."""
        try:
            with duckdb.connect(self.database, config=dict(_LIMITS)) as database:
                database.execute("set TimeZone = 'UTC'; set enable_progress_bar = false; create schema odcs")
                database.execute("set force_compression = 'uncompressed'")  # the table lasts for seconds
                wanted = {folded(name) for column in self.table.columns for name in _names(column)}
                parts = list(open_parts(database, self.paths, wanted))
                columns = self._create_view(database, parts, diagnostics)
                counts = "".join(f", count(unreadable_{number})" for number in range(len(columns)))
                empty, rows, *bad = database.execute(
                    f"select count(*) - count(is_row), count(is_row){counts} from odcs.file_rows"
                ).fetchall()[0]
                if empty:
                    message = f"Left out {empty} line{'s' * (empty != 1)} with nothing but delimiters"
                    diagnostics.warn(self.table.at, "empty-rows", message, "Delete the empty rows from the file.")
                if not rows:
                    message = "There is no row to check, so every row check passes"
                    hint = "Check the export that made it. To forbid an empty file, add a `rowCount` rule."
                    diagnostics.warn(self.table.at, "no-rows", message, hint)
                return rows, list(self._read_results(database, columns, bad, settings))
        except duckdb.Error as error:
            raise read_error(error, self.paths) from None

    def _create_view(
        self, database: duckdb.DuckDBPyConnection, parts: Sequence[Part], diagnostics: Diagnostics
    ) -> list[Column]:
        """Gives the columns that every file has. The macros report the others as missing."""
        columns = [each for each in self.table.columns if all(_field_of(each, part) for part in parts)]
        known = {folded(name) for column in self.table.columns for name in _names(column)}
        extras = {
            folded(each.name): each.name
            for part in parts
            for each in part.fields
            if folded(each.name) not in {*known, ""}
        }
        selects = " union all ".join(_select(part, columns, extras) for part in parts)
        # JSON is parsed once. The other formats are faster to read again than to copy.
        kind = "table" if any(part.format == "json" for part in parts) else "view"
        database.execute(f"create {kind} odcs.file_rows as {selects}")
        shown = [f"value_{number} as {_quoted(each.physical_name)}" for number, each in enumerate(columns)]
        shown += [f"extra_{number} as {_quoted(name)}" for number, name in enumerate(extras.values())]
        database.execute(
            f"create view {_quoted(self.name)} as select {', '.join(shown)} from odcs.file_rows where is_row"
        )
        for column in (each for each in self.table.columns if each not in columns and len(self.paths) > 1):
            lacking = next(part for part in parts if not _field_of(column, part))
            diagnostics.note(column.at, "missing-column", f"{lacking.paths[0]} has no column `{column.physical_name}`")
        for part in (each for each in parts if each.format == "json" and each.fields):
            self._report_absent_keys(part, known, diagnostics)
        for path, count in (each for part in parts for each in part.skipped_rows.items() if each[1]):
            lines = "1 line that looks like a row" if count == 1 else f"{count} lines that look like rows"
            message = f"Left out {lines}, above the header of {path}"
            diagnostics.warn(self.table.at, "empty-rows", message, "Start the file with its header.")
        return columns

    def _report_absent_keys(self, part: Part, known: set[str], diagnostics: Diagnostics) -> None:
        """Reports the keys that no record has.

        Records may leave out nulls, but if they also have a key that the contract does not list, it may be a rename.
        """
        keys = {folded(field.name): field.name for field in part.fields}
        unlisted = ", ".join(name for key, name in keys.items() if key not in known)
        for column in (each for each in self.table.columns if keys.keys().isdisjoint(map(folded, _names(each)))):
            message = f"No record has the key `{column.physical_name}`, so it is null in every row"
            if unlisted:
                hint = f"Check that it was not renamed to one of these: {unlisted}."
                diagnostics.warn(column.at, "missing-column", message, hint)
            else:
                diagnostics.note(column.at, "missing-column", message)
        for column in self.table.columns:
            names = {*map(folded, _names(column))}
            lacking = {path: own for path, own in part.keys.items() if names.isdisjoint(map(folded, own))}
            usual = known | {folded(key) for path, own in part.keys.items() if path not in lacking for key in own}
            others = {path: sorted(key for key in own if folded(key) not in usual) for path, own in lacking.items()}
            if len(lacking) < len(part.keys) and (path := next(filter(others.get, others), None)):
                message = f"No record of {Path(path).name} has the key `{column.physical_name}`, so it is null there"
                hint = f"Check that it was not renamed to one of these: {', '.join(others[path])}."
                diagnostics.warn(column.at, "missing-column", message, hint)

    def _read_results(
        self, database: duckdb.DuckDBPyConnection, columns: Sequence[Column], counts: Sequence[int], settings: Settings
    ) -> Iterator[Result]:
        names = [column.physical_name for column in columns]
        cells = ", ".join(
            f"'{MASK}'" if is_sensitive(column, settings) else f"coalesce(unreadable_{n}, cast(value_{n} as text))"
            for n, column in enumerate(columns)
        )
        for number, (column, count) in enumerate(zip(columns, counts, strict=True)):
            first = f"select {cells} from odcs.file_rows where unreadable_{number} is not null limit {ROWS_SHOWN}"
            promised = f"{count} row{'s' * (count != 1)}, the contract promises {sql_type(column.type)}"
            yield Result(
                table=self.table,
                clause=f"{column.physical_name}.readable",
                status="fail" if count else "pass",
                at=column.at,
                message=f"{column.physical_name} has a value that cannot be read in {promised}" if count else None,
                hint=_FORMS.get(column.type.kind, "") if count else "",
                measured=count,
                columns=(column.physical_name,),
                rows=[dict(zip(names, row, strict=True)) for row in database.execute(first).fetchall()]
                if count
                else (),
            )


def _names(column: Column) -> tuple[str, str]:
    return column.physical_name, column.name


def _quoted(name: str) -> str:
    return DUCKDB.identifier(name, True)


def _field_of(column: Column, part: Part) -> Field | None:
    """By its physical name, else its name, in any case. JSON may leave out a key whose value is null."""
    for name in _names(column):
        found = [field for field in part.fields if folded(field.name) == folded(name)]
        if len(found) > 1:
            raise unreadable(part.paths[0], f"It has two columns named `{name}`", "Rename or delete one.")
        if found:
            return found[0]
    return Field(column.name, "cast(null as json)", "JSON") if part.format == "json" else None


def _select(part: Part, columns: Sequence[Column], extras: Collection[str]) -> str:
    """`unreadable_N` has the text of a value that cannot be read. A spreadsheet's empty row is not `is_row`."""
    may_be_empty = part.format == "csv" and len(part.fields) > 1
    is_row = f"coalesce({', '.join(field.sql for field in part.fields)}) is not null" if may_be_empty else "true"
    values, cells = [], [f"nullif({is_row}, false) as is_row"]
    for number, column in enumerate(columns):
        field = _field_of(column, part)
        assert field
        value, is_unreadable = _conversion(field, column)
        values.append(f"cast({value} as {sql_type(column.type)}) as odcs_{number}")
        if value.startswith("case"):  # DuckDB would work it out a second time
            is_unreadable = is_unreadable.replace(value, f"odcs_{number}")
        cells.append(f"odcs_{number} as value_{number}")
        cells.append(f"case when {is_unreadable} then cast({field.sql} as text) end as unreadable_{number}")
    for number, name in enumerate(extras):  # a filter or a SQL rule may read them
        own = (each for each in part.fields if folded(each.name) == name)
        sql = next((f"{each.sql} ->> '$'" if part.format == "json" else each.sql for each in own), "null")
        cells.append(f"({sql}) as extra_{number}")
    return f"select {', '.join(cells)} from (select {', '.join(['*', *values])} from {part.relation})"


def _conversion(field: Field, column: Column) -> Conversion:
    type_, zone = column.type, column.default_timezone
    wanted = str(duckdb.sqltype(sql_type(type_)))
    digits = re.fullmatch(r"U?(?:TINY|SMALL|BIG|HUGE)?INT(?:EGER)?|DECIMAL\(\d+,(\d+)\)", field.type)
    if field.type == wanted != "JSON" or (field.type == "BLOB" and type_.kind is Kind.BINARY):
        return Conversion(field.sql, "false")
    if digits and type_.kind in (Kind.INTEGER, Kind.DECIMAL) and int(digits[1] or 0) <= (type_.scale or 0):
        value = f"try_cast({field.sql} as {wanted})"  # it cannot round
        return Conversion(value, f"({value} is null and {field.sql} is not null)")
    if field.type == "JSON" or (type_.kind in NESTED and field.type != "VARCHAR"):
        return from_json(f"to_json({field.sql})" if field.type != "JSON" else field.sql, type_, zone)
    return from_text(f"cast({field.sql} as text)", type_, zone)
