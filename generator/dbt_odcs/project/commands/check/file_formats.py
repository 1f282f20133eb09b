"""Opens CSV, Parquet and JSON files as DuckDB relations, with no value converted or left out."""

import csv
import glob
import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Location
from dbt_odcs.project.commands.check.conversions import DUCKDB, json_pointer

_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 20
_NO_VALUE = "\x01odcs_null"


class Field(NamedTuple):
    name: str  # as the file has it
    sql: str
    type: str  # DuckDB's


class Part(NamedTuple):
    """Files that have the same fields."""

    paths: Sequence[str]
    relation: str
    fields: Sequence[Field]
    format: str
    keys: Mapping[str, Collection[str]] = {}  # for JSON, those that each file has
    skipped_rows: Mapping[str, int] = {}  # for CSV, how many lines above each file's header look like rows


class _Header(NamedTuple):
    delimiter: str
    skipped: int  # the records above it
    names: tuple[str, ...]
    has_crlf: bool


def files_matching(patterns: Sequence[str]) -> list[str]:
    paths = []
    for pattern in patterns:
        found = [pattern] if Path(pattern).is_file() else sorted(glob.glob(pattern, recursive=True))
        if not (found := [path for path in found if Path(path).is_file()]):
            raise CannotProceed.because(NOWHERE, "missing-path", f"No file matches {pattern}", "Check the path.")
        paths += found
    for path in paths:
        if Path(path).suffix.lower() not in _READERS:
            raise unreadable(path, "Its format is not known", f"Use one of these endings: {', '.join(_READERS)}.")
        if not Path(path).stat().st_size:
            raise unreadable(path, "It is empty", "Check the export that made it.")
    return list(dict.fromkeys(paths))


def open_parts(database: DuckDBPyConnection, paths: Sequence[str], wanted: Collection[str]) -> Iterator[Part]:
    """`wanted` has the folded names of the contract's columns."""
    by_reader = defaultdict(list)
    for path in paths:
        by_reader[_READERS[Path(path).suffix.lower()]].append(path)
    for reader, own in by_reader.items():
        yield from reader(database, own, wanted)


def is_csv(path: str) -> bool:
    return _READERS[Path(path).suffix.lower()] is _csv


def folded(name: str) -> str:
    return name.strip().casefold()


def unreadable(path: str, problem: str, hint: str, line: int = 0) -> CannotProceed:
    return CannotProceed.because(Location(str(Path(path).absolute()), line), "unreadable-data", problem, hint)


def path_list(paths: Sequence[str], escape: Callable[[str], str] = glob.escape) -> str:
    """Lists the paths for DuckDB, which treats each one as a glob pattern."""
    return f"[{', '.join(DUCKDB.literal(escape(str(Path(path).resolve()))) for path in paths)}]"


def _csv(_: DuckDBPyConnection, paths: Sequence[str], wanted: Collection[str]) -> Iterator[Part]:
    alike: dict[_Header, dict[str, int]] = defaultdict(dict)
    for path in paths:
        header, rows_above = _header(path, wanted)
        alike[header][path] = rows_above
    for (delimiter, skipped, names, has_crlf), own in alike.items():
        columns = ", ".join(f"c{number}: 'VARCHAR'" for number in range(len(names)))
        line_end = r", new_line = '\r\n'" * has_crlf  # DuckDB would go by a line break inside a title's cell
        # DuckDB drops a surplus field that it reads as null, which would hide a row whose values have shifted.
        null = _NO_VALUE if names[1:] else ""  # in a single column, a blank line is a null
        relation = f"""read_csv({path_list([*own])}, auto_detect = false, header = true, skip = {skipped},
            delim = '{delimiter}', quote = '"', escape = '"', columns = {{{columns}}}, hive_partitioning = false,
            nullstr = '{null}'{line_end})"""
        # A header with a space after each delimiter shows that such a space is no part of a value.
        cell = "ltrim(c{})" if names[1:] and all(name.startswith(" ") for name in names[1:]) else "c{}"
        fields = [Field(name, f"nullif({cell.format(n)}, '')", "VARCHAR") for n, name in enumerate(names)]
        yield Part([*own], relation, fields, "csv", skipped_rows=own)


def _header(path: str, wanted: Collection[str]) -> tuple[_Header, int]:
    """Finds the header, and counts the records above it that look like rows.

    It is the first record that names two columns, or else one, as a title may be a column's name by chance. If the
    record below it names more, the first was a row of labels.
    """
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            top = "".join(islice(file, _MOST_TITLE_LINES))[: csv.field_size_limit()]
    except UnicodeDecodeError:
        raise unreadable(path, "It is not UTF-8 text", "Save it as CSV in UTF-8.") from None
    records = {delimiter: list(_records(top, delimiter)) for delimiter in _DELIMITERS}
    named = {each: len({*map(folded, each.names)}.intersection(wanted)) for own in records.values() for each in own}
    first = max(named, key=lambda each: (min(named[each], 2), -each.skipped, named[each]), default=None)
    if first is None or not named[first]:
        problem = "No line at its top names a column of the contract"
        raise unreadable(path, problem, "Start it with a header, with commas, semicolons, tabs or bars between names.")
    header = max(records[first.delimiter][first.skipped :][:2], key=named.__getitem__)
    above = (each.names for each in records[first.delimiter][: first.skipped])
    return header, sum(len(cells) == len(header.names) > 1 and all(cells) for cells in above)


def _records(text: str, delimiter: str) -> Iterator[_Header]:
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=delimiter)
    for number, cells in enumerate(reader):
        yield _Header(delimiter, number, tuple(cells), lines[reader.line_num - 1].endswith("\r\n"))


def _parquet(database: DuckDBPyConnection, paths: Sequence[str], wanted: Collection[str]) -> Iterator[Part]:
    """A folder such as `country=DE` gives a column of the contract that the file itself lacks."""
    alike = defaultdict(list)
    for path in paths:
        read = f"read_parquet({path_list([path])}, hive_partitioning = false)"
        columns = tuple((name, type_) for name, type_, *_ in database.execute(f"describe from {read}").fetchall())
        lacking = {*wanted} - {folded(name) for name, _ in columns}
        keys = {folder.partition("=")[0] for folder in Path(path).resolve().parent.parts if "=" in folder}
        alike[columns, tuple(sorted(key for key in keys if folded(key) in lacking))].append(path)
    for (columns, partitions), own in alike.items():
        fields = [Field(name, DUCKDB.identifier(name, True), type_) for name, type_ in columns]
        fields += [Field(key, _folder_value(key), "VARCHAR") for key in partitions]
        with_path = ", filename = 'odcs_path'" * bool(partitions)
        yield Part(own, f"read_parquet({path_list(own)}, hive_partitioning = false{with_path})", fields, "parquet")


def _folder_value(key: str) -> str:
    pattern = DUCKDB.literal(rf".*[/\\]{re.escape(key)}=([^/\\]*)[/\\]")
    value = f"url_decode(regexp_extract(odcs_path, {pattern}, 1))"
    return f"nullif(nullif({value}, 'NULL'), '__HIVE_DEFAULT_PARTITION__')"


def _json(database: DuckDBPyConnection, paths: Sequence[str], wanted: Collection[str]) -> Iterator[Part]:
    """One object, an array of them, or one on each line. Each is a row, and its keys are the columns."""
    by_layout = defaultdict(list)
    for path in paths:
        by_layout[_json_layout(path)].append(path)
    reads = (
        f"from read_json_objects({path_list(own)}, format = '{layout}', filename = true, hive_partitioning = false)"
        for layout, own in by_layout.items()
    )
    records = f"({' union all '.join(reads)})"
    shapes = f"select json_type(json), json_keys(json), filename from {records} group by all order by all"
    by_file: dict[str, set[str]] = defaultdict(set)
    for shape, keys, path in database.execute(shapes).fetchall():
        if shape != "OBJECT":
            raise unreadable(path, "It has a record that is not a JSON object", "Write one object for each row.")
        by_file[path].update(keys)
    names = {key for keys in by_file.values() for key in keys}
    if names and {*map(folded, names)}.isdisjoint(wanted):
        hint = "Write one object for each row, with no other object around them."
        raise unreadable(paths[0], "No record has a key that is a column of the contract", hint)
    # Some records may spell a key in another case than others.
    spellings = defaultdict(list)
    for number, name in enumerate(sorted(names), 1):
        spellings[folded(name)].append((name, f"picked[{number}]"))
    pointers = ", ".join(map(json_pointer, sorted(names) or [""]))
    fields = [
        Field(each[0][0], f"coalesce({', '.join(sql for _, sql in each)})", "JSON") for each in spellings.values()
    ]
    yield Part(
        paths, f"(select json_extract(json, [{pointers}]) as picked from {records})", fields, "json", keys=by_file
    )


def _json_layout(path: str) -> str:
    """DuckDB's own guess takes an array after a byte-order mark for one record."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return "array" if file.read(1024).lstrip().startswith("[") else "auto"


def _malformed_line(path: str) -> int:
    """Finds the bad line in a file with one record on each line. DuckDB's own line number can be one too high."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            try:
                json.loads(line.strip() or "{}")
            except ValueError:
                return number
    return 0


def read_error(error: Exception, paths: Sequence[str]) -> CannotProceed:
    """Rewords a read error. DuckDB's own message quotes the bad line, which may contain sensitive values."""
    text = str(error)
    path = max((path for path in paths if str(Path(path).resolve()) in text), key=len, default=paths[0])
    line = re.search(r"(?:Line:|in line) (\d+)", text)
    if counts := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", text):
        more = "more" if int(counts[2]) > int(counts[1]) else "fewer"
        problem, hint = (
            f"This row has {more} fields than the header's {counts[1]}",
            "Quote a value that has a delimiter.",
        )
    elif re.search("(?i)unicode|utf-?8", text):
        problem, hint = "It is not UTF-8 text", "Save it in UTF-8."
    elif "unterminated quote" in text:
        problem, hint = "A quoted value does not end where it should", 'Write a quote inside a value as "".'
    elif "state machine" in text:
        problem, hint = "Its lines end in different ways, or a quote is out of place", "Save it again as CSV."
    elif "Malformed JSON" in text:
        hint = "Correct it, and save it in UTF-8."
        return unreadable(path, "It is not valid JSON", hint, _malformed_line(path) if line else 0)
    else:
        problem, hint = f"DuckDB cannot read it: {text.splitlines()[0]}", "Check that the file is whole."
    return unreadable(path, problem, hint, int(line[1]) if line else 0)


_READERS: dict[str, Callable[[DuckDBPyConnection, Sequence[str], Collection[str]], Iterator[Part]]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), _csv),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _json),
    ".parquet": _parquet,
}
