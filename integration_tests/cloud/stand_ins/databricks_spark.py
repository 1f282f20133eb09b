"""A local Spark that answers for a Databricks SQL warehouse. Parquet stands in for Delta."""

import json
import re
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Listener

from pyspark.sql import SparkSession
from serving import PORT, raise_loopback, serve

_DIFFERENCES = {
    r"\busing delta": "using parquet",
    r"(?s)^insert into table (\S+) as t\s+replace on .*?\((select.*)\) as s": r"insert overwrite table \1 \2",
    # These are Unity Catalog's alone.
    r"(?s)^alter [a-z ]+ \S+\s+(alter column \S+\s+)?set (mask|tags|row filter) .*": "select 1",
    r"with row filter \S+ on \(.*?\)": "",
    r"(?s)^(show grants|grant|revoke) .*": "select '' as Principal, '' as ActionType, '' as ObjectType where false",
    r"(?s)^create (?:or replace )?(?:materialized view|streaming table) (\S+).*?\sas\s": r"create table \1 as ",
    r"^show schemas in \S+": "show schemas",
    r"(?<=rename to )`spark_catalog`\.": "",  # Unity Catalog takes three parts there
    r"(?s)^merge\s+into\s+(\S+`odcs_results`).*": r"select 1 from \1 where false",  # that model adds no rows
}

raise_loopback()
spark = SparkSession.builder.config(map=json.loads(sys.argv[1])).getOrCreate()


def _answer(sql):
    """The columns, each a name and a type, and the rows."""
    sql = re.sub(r"(?s)^(\s|/\*.*?\*/|--[^\n]*\n)*", "", sql)
    if re.search(r"(?i)`information_schema`\.`tables`", sql):
        return _tables(*re.findall(r"(?:table_schema|table_name) = '(.*)'", sql))
    if "information_schema" in sql:
        return [("nothing", "string")], []
    if found := re.match(r"(?i)alter table (\S+) (?:change|alter) column (\S+) set not null", sql):
        if nulls := spark.sql(f"select 1 from {found[1]} where {found[2]} is null").count():
            rows, column = f"{nulls} rows in {found[1]}", found[2].strip("`")
            raise ValueError(f"[DELTA_NEW_NOT_NULL_VIOLATION] {rows} violate the new NOT NULL constraint on {column}")
        return [], []
    if found := re.match(r"(?i)create or replace table (\S+)", sql):
        spark.sql(f"drop table if exists {found[1]}")
        sql = f"create table {found[1]}{sql[found.end() :]}"
    if found := re.match(r"(?is)insert into (\S+)(?: by name)?\s+replace where (.*)\stable (\S+)", sql):
        # By position, as on a cluster before runtime 18.
        _replace_rows(found[1], found[2], f"select * from {found[3]}")
        return [], []
    if found := re.match(r"(?is)insert into table (\S+) as target\s+replace on (\(.*?\))\s+(\(.*\) as temp)", sql):
        _replace_rows(found[1], f"exists (select 1 from {found[3]} where {found[2]})", f"select * from {found[3]}")
        return [], []
    if found := re.match(r"(?is)delete from (\S+)( as \w+)? where (.*)", sql):
        _rewrite(found[1], f"select * from {found[1]}{found[2] or ''} where ({found[3]}) is not true")
        return [], []
    if found := re.match(r"(?is)update (\S+) set (\w+) = (.*?) where (.*)", sql):
        table, name, value, condition = found.groups()
        cells = (
            f"if({condition}, {value}, {name})" if each == name else f"`{each}`" for each in spark.table(table).columns
        )
        _rewrite(table, f"select {', '.join(cells)} from {table}")
        return [], []
    for theirs, ours in _DIFFERENCES.items():
        sql = re.sub(f"(?i){theirs}", ours, sql)
    frame = spark.sql(sql)
    return [(name, re.match(r"\w+", type_)[0]) for name, type_ in frame.dtypes], [*map(tuple, frame.collect())]


def _replace_rows(table, condition, select):
    _rewrite(table, f"select * from {table} as target where ({condition}) is not true union all {select}")


def _rewrite(table, select):
    """Parquet has no `delete` or `update`."""
    spark.sql(select).localCheckpoint().write.insertInto(table, overwrite=True)


def _tables(schema, name=None):
    columns = ("table_name", "table_type", "file_format", "table_owner", "databricks_table_type")
    views = {row[1] for row in spark.sql(f"show views in {schema}").collect()}
    names = [row[1] for row in spark.sql(f"show tables in {schema}").collect() if not row[2] and name in (None, row[1])]
    rows = [(each, "view" if each in views else "table", "delta", "dbt", "managed") for each in names]
    return [(column, "string") for column in columns], rows


def _converse(client):
    with suppress(EOFError, OSError):
        while True:
            sql = client.recv()
            try:
                client.send(_answer(sql))
            except Exception as error:
                client.send(str(error)[:2000])


def _listen(listener):
    while True:
        threading.Thread(target=_converse, args=[listener.accept()], daemon=True).start()


_listener = Listener(("127.0.0.1", PORT), backlog=16)
serve(lambda: _listen(_listener), lambda statement: _answer(statement)[1])
