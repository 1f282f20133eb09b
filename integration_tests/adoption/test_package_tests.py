"""The tests of dbt-utils and dbt-expectations give the same results once `adopt` has made clauses of them.

Where `DBT_PACKAGES_FOLDER` holds clones named dbt_utils and dbt_expectations, the real tests run on the same rows too.
"""

import os
import shutil
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
import yaml

from harness import systems
from harness.asking import ask

CASES = yaml.safe_load(Path(__file__).with_name("package_tests.yaml").read_text("utf-8").replace("{on:", "{column:"))
TYPES = {
    "n": "integer",
    "price": "decimal(9,2)",
    "ratio": "double precision",
    "code": "varchar",
    "day": "date",
    "seen": "timestamptz",
}
NOW = datetime.now(timezone.utc)
TIMES = {"TODAY": NOW, "YESTERDAY": (NOW - timedelta(1)).date(), "EARLIER": (NOW - timedelta(2)).date()}


def select(rows):
    def values(row):
        given = {name: f"'{TIMES.get(value, value)}'" for name, value in row.items()}
        return ", ".join(f"cast({given.get(name, 'null')} as {type_}) as {name}" for name, type_ in TYPES.items())

    return " union all ".join(f"select {values(row)}" for row in rows) or f"select {values({})} where false"


def tables(system):
    """Each case with each of its sets of rows, and whether they fail."""
    for case in CASES:
        yield case, case["passes"], False
        yield from ((case, rows, True) for rows in case["fails"])
        if "null_fails_on" in case:
            yield case, [{}], case["null_fails_on"] == system


def entry(name, case):
    tests = defaultdict(list, {column: ["not_null"] for column in case.get("required", ())})
    tests[case.get("column")].append(case["test"])
    own = tests.pop(None, [])
    return {
        "name": name,
        "data_tests": own,
        "columns": [{"name": key, "data_tests": each} for key, each in tests.items()],
    }


def failing(project, run):
    nodes = project.manifest["nodes"]
    assert {each["status"] for each in run.results} == {"pass", "fail"}, run.output[-3000:]
    failed = (nodes[each["unique_id"]] for each in run.results if each["status"] == "fail")
    return {node["depends_on"]["nodes"][-1].rpartition(".")[2] for node in failed}


@pytest.mark.parametrize("system", systems.on("duckdb", "postgres"))
def test_a_clause_fails_the_rows_that_its_test_failed(new_project, system):
    project = new_project(system)
    schema, listed = project.warehouse.schema, {f"t{index}": each for index, each in enumerate(tables(system))}
    project.warehouse.sql(
        "; ".join(f"create table {schema}.{name} as {select(each[1])}" for name, each in listed.items())
    )
    expected = {name for name, (_, _, fails) in listed.items() if fails}

    def describe(entries):
        project.write("models/raw.yml", {"sources": [{"name": "raw", "schema": schema, "tables": entries}]})

    entries = [entry(name, case) for name, (case, _, _) in listed.items()]
    if folder := os.environ.get("DBT_PACKAGES_FOLDER"):
        for package in ("dbt_utils", "dbt_expectations"):
            shutil.copytree(Path(folder, package), project.root / "dbt_packages" / package)
        describe(entries)
        assert failing(project, project.dbt("test", expect=1)) == expected
    else:
        describe([{"name": name} for name in listed])
        project.dbt("parse")
        describe(entries)

    assert "ungated-tests" not in ask(project, "adopt", "--all")
    run = project.dbt("test", "--exclude", "*_drift", expect=1)
    assert failing(project, run) == expected
    for name, (case, _, _) in listed.items():
        text = project.read(f"contracts/raw/{name}.odcs.yaml")
        assert {"freshness": "latency", "column": "physicalType"}.get(case["becomes"], case["becomes"]) in text, text
