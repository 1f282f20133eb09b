"""Measures `suggest`: it learns from the first 70% of each table's rows, and is judged on the rest.

The suggestions are those of the real command, through dbt on DuckDB. To keep a thousand faulty tables cheap, they are
then applied as plain SQL, not as dbt tests.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import duckdb

from benchmarks import suggest_tables
from dbt_odcs.model.formats import STRING_FORMATS
from harness.project import DbtProject, contract, options
from harness.warehouses import DuckDB

SETS = {"own": suggest_tables.OWN, "public": suggest_tables.PUBLIC, "held-out": suggest_tables.HELD_OUT}
FAULTS = ("null spike", "new code", "flipped sign", "hundredfold", "repeated keys")


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def load(project, tables, data):
    with duckdb.connect(str(project.warehouse.path)) as db:
        db.execute("set threads = 1; create schema later;" + suggest_tables.MACROS)
        for name, (query, _) in tables.items():
            db.execute(f"create or replace temp table whole as {query.replace('DATA', str(data))}")
            cut = int(0.7 * db.sql("select count(*) from whole").fetchall()[0][0])
            db.execute(f"create table main.{name} as from whole limit {cut}")
            db.execute(f"create table later.{name} as from whole offset {cut}")
            listed = [{"name": row[0], "physicalType": row[1]} for row in db.sql("describe whole").fetchall()]
            source = options(source={"name": "raw", "schema": "main"})
            project.write(f"contracts/{name}.yaml", contract(name, listed, customProperties=source))


def is_breached(db, suggestion, rows):
    column, keyword, value = ", ".join(map(quoted, suggestion["columns"])), suggestion["keyword"], suggestion["value"]
    pause = f"select {column}::timestamp - lag({column}::timestamp) over (order by {column}) as pause from {rows}"
    query = {
        "required": f"count({column}) < count(*) from {rows}",
        "completeness": f"100 * count({column}) < $1 * count(*) from {rows}",
        "unique": f"count(distinct ({column})) < count(({column})) from {rows}",
        "enum": f"bool_or(not list_contains($1, {column})) from {rows}",
        "format": f"bool_or(not regexp_full_match({column}, $1)) from {rows}",
        "minimum": f"min({column}) < $1 from {rows}",
        "maximum": f"max({column}) > $1 from {rows}",
        "latency": f"max(pause) > to_days($1 - 1) from ({pause})",  # a day is left for a daily load
        "relationship": "false",  # the tables are cut apart, each by itself
    }[keyword]
    given = [STRING_FORMATS[value] if keyword == "format" else value] * ("$1" in query)
    return bool(db.execute(f"select {query}", given).fetchall()[0][0])


def faults(db, name, key):
    """Each fault on each column that could have it, whatever was suggested."""
    later = f"later.{name}"
    if key:
        yield "repeated keys", key, f"(from {later} union all from {later} where rowid % 50 = 0)"
    for column, type_, *_ in db.sql(f"describe {later}").fetchall():
        own, values = quoted(column), {"null spike": ("null", 3)}
        whole = f"(from main.{name} union all from {later})"
        distinct, low, high = db.sql(f"select count(distinct {own}), min({own}), max({own}) from {whole}").fetchall()[0]
        if type_ == "VARCHAR" and 1 < distinct <= 20:
            values["new code"] = ("'unheard of'", 1)
        if re.match("BIGINT|INTEGER|DOUBLE|DECIMAL", type_) and not re.search("(^|_)id$", column) and distinct > 20:
            values["hundredfold"] = (f"100.0 * {own}", 10)
            if low >= 0 or high <= 0:
                values["flipped sign"] = (f"-{own}", 1)
        for fault, (value, tenths) in values.items():
            changed = f"case when rowid % 10 < {tenths} then {value} else {own} end"
            yield fault, column, f"(select * replace ({changed} as {own}) from {later})"


def judge(db, tables, suggestions, verbose):
    """A clause that raised a false alarm catches nothing."""
    quiet, caught, tried = 0, Counter(), Counter()
    for name, (_, key) in tables.items():
        own = [each for each in suggestions if each["node"] == f"raw.{name}"]
        seen = (f"later.{name}", f"(from main.{name} union all from later.{name})")
        alarms = [each for each in own if any(is_breached(db, each, rows) for rows in seen)]
        quiet += not alarms
        for each in alarms:
            print(f"False alarm: {name}.{each['columns'][0]}, {each['keyword']} {each['value']}")
        for fault, column, rows in faults(db, name, key):
            watching = (each for each in own if column in each["columns"] and each not in alarms)
            is_caught = any(is_breached(db, each, rows) for each in watching if each["keyword"] != "latency")
            tried[fault] += 1
            caught[fault] += is_caught
            if verbose and not is_caught:
                print(f"Missed: {name}.{column}, {fault}")
    shares = [f"{caught[fault]} of {tried[fault]}" for fault in FAULTS]
    return [f"{quiet} of {len(tables)}", f"{caught.total() / tried.total():.0%}", *shares]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder into which the packages with the data sets are installed")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--verbose", action="store_true", help="name each fault that is missed")
    given = parser.parse_args()
    tables = {name: table for each in given.sets for name, table in SETS[each].items()}
    with tempfile.TemporaryDirectory() as folder:
        project = DbtProject(folder, DuckDB(Path(folder)))
        load(project, tables, given.data.resolve())
        project.generate()
        done = project.odcs("suggest", *(f"raw.{name}" for name in tables), "--write", "--format", "json")
        # Anomalies have a benchmark of their own.
        suggestions = [each for each in json.loads(done.stdout)["suggestions"] if each["keyword"] != "anomalies"]
        with duckdb.connect(str(project.warehouse.path)) as db:
            db.execute("set threads = 1")
            rows = [[each, *judge(db, SETS[each], suggestions, given.verbose)] for each in given.sets]
    for row in (["Tables", "No false alarm", "Faults caught", *FAULTS], ["---"] * 8, *rows):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
