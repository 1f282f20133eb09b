"""BigQuery's statements. ZetaSQL judges every query; DDL, DML and the catalog are imitated here."""

import re
from dataclasses import dataclass
from fnmatch import fnmatch

from zetasql_values import evaluate, kind_of, spell

_TABLE = r"(?:`?lake`?\.)?`?\b(?P<table_set>test_\w+)`?\.`?(?P<table>[\w*]+)`?"

_TOKEN = re.compile(r"""(?s)'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--[^\n]*|/\*.*?\*/|;""")
_MERGE = (
    rf"merge into {_TABLE} as DBT_INTERNAL_DEST\s+using (?P<source>.*) as DBT_INTERNAL_SOURCE\s+on (?P<on>.*?)"
    r"\s+when (?:not matched by source\s+and (?P<deleted>.*?)\s+then delete|matched|not matched)"
)


@dataclass
class Table:
    columns: list
    rows: list
    view: str | None = None
    partition: str | None = None
    needs_filter: bool = False


TABLES = {}  # by dataset and name


def execute(script):
    """The columns and rows of the last statement."""
    parts = _TOKEN.sub(lambda token: "\0" if token[0] == ";" else " " if token[0][0] in "-/" else token[0], script)
    variables, result = {}, None
    for statement in filter(None, map(str.strip, parts.split("\0"))):
        if assigned := re.fullmatch(r"(?is)set \((\w+)\) = \(\s*select as struct(.*)", statement):
            variables[assigned[1]] = f"(select {assigned[2]}"
        elif not re.match(r"(?i)declare |create schema ", statement):
            for name, value in variables.items():
                statement = statement.replace(name, value)
            result = _run(statement)
    return result or ([], [])


def _run(statement):
    for pattern, action in _STATEMENTS.items():
        if found := re.match(f"(?is){pattern}", statement):
            return action((found["table_set"], found["table"]), found)
    _refuse_whole_scans(statement)
    return _query(statement)


def _refuse_whole_scans(sql):
    """As `require_partition_filter` does, but by the text: a `where` that names the column must follow the table."""
    for found in re.finditer(_TABLE, sql):
        table = TABLES.get((found["table_set"], found["table"]))
        if table and table.needs_filter:
            is_filtered = rf"(?is)( as \S+)?\s+where\s((?!\bselect\b).)*\b{table.partition}\b"
            if not re.match(is_filtered, sql[found.end() :]):
                raise ValueError(f"Cannot query over table {found[0]} without a filter over '{table.partition}'")


def _query(sql):
    tables = {}

    def known(found):
        names = [key for key in TABLES if key[0] == found["table_set"] and fnmatch(key[1], found["table"])]
        if not names:
            raise LookupError(f"Not found: Table {found[0]}")
        parts = [_query(table.view) if table.view else (table.columns, table.rows) for table in map(TABLES.get, names)]
        tables[found["table"]] = parts[-1][0], [row for _, rows in parts for row in rows]
        return f"`{found['table']}`"

    sql = re.sub(
        r"`?lake`?\.`?(\w+)`?\.(?:INFORMATION_SCHEMA\.|(?=__TABLES__))(\w+)", lambda found: _catalog(found, sql), sql
    )
    sql = re.sub(r"(?i) as (bigint|integer|int|smallint)\)", " as int64)", re.sub(_TABLE, known, sql))
    return evaluate(sql, tables)


def _catalog(found, sql):
    row, rows_of = _VIEWS[found[2]]
    names = [name for dataset, name in TABLES if dataset == found[1] and (f"'{name}'" in sql or "__TABLES__" in sql)]
    rows = [repr(("lake", found[1], name, *each)) for name in names for each in rows_of(TABLES[found[1], name])]
    place = ("project_id", "dataset_id", "table_id") if found[2] == "__TABLES__" else _PLACE
    row = ", ".join([*(f"{name} string" for name in place), row])
    return f"(select * from unnest(array<struct<{row}>>[{', '.join(rows).replace('None', 'null')}]))"


def _paths(path, type_):
    yield path, spell(type_)
    inner = type_.array_type.element_type if kind_of(type_) == "ARRAY" else type_
    for field in inner.struct_type.field:
        yield from _paths(f"{path}.{field.field_name}", field.field_type)


_PLACE = ("table_catalog", "table_schema", "table_name")
_VIEWS = {
    "__TABLES__": ("type int64, size_bytes int64, row_count int64", lambda table: [(2 if table.view else 1, 0, 0)]),
    "MATERIALIZED_VIEWS": ("refresh_watermark string", lambda _: []),
    "TABLE_OPTIONS": (
        "option_name string, option_value string",
        lambda table: [("require_partition_filter", "true")] * table.needs_filter,
    ),
    "COLUMNS": (
        "column_name string, data_type string, is_hidden string, ordinal_position int64,"
        " is_partitioning_column string, clustering_ordinal_position int64, collation_name string",
        lambda table: [
            (name, spell(type_), "NO", n, "YES" if name == table.partition else "NO", None, None)
            for n, (name, type_) in enumerate(table.columns, 1)
        ],
    ),
    "COLUMN_FIELD_PATHS": (
        "column_name string, field_path string, data_type string, description string",
        lambda table: [(name, *path, None) for name, type_ in table.columns for path in _paths(name, type_)],
    ),
}


def _create(key, found):
    _refuse_whole_scans(found["select"])
    partition = re.search(r"(?i)partition by (?:\w+\(\s*)?`?(\w+)", found["head"])
    TABLES[key] = Table(
        *_query(found["select"]),
        view=found["select"] if found["kind"].lower() == "view" else None,
        partition=partition and partition[1],
        needs_filter=bool(re.search(r"(?i)require_partition_filter\s*=\s*true", found["head"])),
    )


def _insert(key, found):
    columns, rows = _query(found["select"])
    own = [name for name, _ in TABLES[key].columns]
    listed = re.findall(r"[^`,\s][^`,]*", found["names"] or "") or own
    given = dict(zip(listed, (type_ for _, type_ in columns), strict=True))
    assert given == dict(TABLES[key].columns), "The inserted columns or their types differ from the table's"
    for row in rows:
        TABLES[key].rows.append(type(row)(cell=[row.cell[listed.index(name)] for name in own]))


def _rewrite(key, select):
    table = TABLES[key]
    table.columns, table.rows = _query(select.replace("THIS", "`lake`.`{}`.`{}`".format(*key)))


def _merge(key, found):
    """dbt's merges replace whole rows."""
    names = ", ".join(f"`{name}`" for name, _ in TABLES[key].columns)
    source = f"{found['source']} as DBT_INTERNAL_SOURCE"
    gone = found["deleted"] or f"exists (select 1 from {source} where {found['on']})"
    kept = f"select {names} from THIS as DBT_INTERNAL_DEST where ({gone}) is not true"
    _rewrite(key, f"{kept} union all select {names} from {source}")


def _rename(key, found):
    TABLES[key[0], found["to"]] = TABLES.pop(key)


def _drop(key, _):
    TABLES.pop(key, None)


_STATEMENTS = {
    rf"create (?:or replace )?(?P<kind>table|view) {_TABLE}(?P<head>.*?)\sas\s*(?P<select>[(sw].*)": _create,
    rf"insert into {_TABLE} (?:\((?P<names>.*?)\))?(?P<select>.*)": _insert,
    rf"update {_TABLE} set (?P<name>\w+) = (?P<value>.*?) where (?P<where>.*)": lambda key, found: _rewrite(
        key, "select * replace (if({where}, {value}, {name}) as {name}) from THIS".format(**found.groupdict())
    ),
    rf"delete\s+from {_TABLE}(?P<alias> as \w+)?\s+where (?P<where>.*)": lambda key, found: _rewrite(
        key, f"select * from THIS{found['alias'] or ''} where ({found['where']}) is not true"
    ),
    rf"alter table {_TABLE} add column (?P<name>`.*?`|\w+) (?P<type>.*)": lambda key, found: _rewrite(
        key, f"select *, cast(null as {found['type']}) as {found['name']} from THIS"
    ),
    rf"alter table {_TABLE} rename to `(?P<to>\w+)`$": _rename,
    rf"drop \w+ (?:if exists )?{_TABLE}": _drop,
    _MERGE: _merge,
}
