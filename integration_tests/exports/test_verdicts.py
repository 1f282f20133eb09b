"""Each consumer reaches the verdict that the clause cases demand of dbt, unless the export says what it lacks."""

import json
import os
import re
import subprocess
from collections import defaultdict
from decimal import Context, Decimal, localcontext
from pathlib import Path

import duckdb
import jsonschema
import psycopg2
import pydantic
import pytest
import yaml

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.exports.ledger import Ledger
from dbt_odcs.odcs.load import load
from exporting import column, export, write_contract
from harness.audits import wrong_audits
from harness.cases import Example, load_examples, without_digest
from harness.environments import program
from harness.warehouses import Postgres

_REMARK = re.compile(r"( \(.*\))?( [<>=!]+ [-\d.]+)?$")  # tells apart the checks of one clause
HERE = Path(__file__).parent
OWN = load_examples("postgres", HERE / "cases.yaml")
EXAMPLES = load_examples("postgres") + OWN
OF_ONE_ROW = ("present", "decimal_bounds", "float_step", "search", "awkward_enum", "addresses", "vector", "record")
OF_ONE_ROW += ("held_as_text", "held_as_number", "whole_steps")
OF_THE_TABLE = ("shape", "parent_pair", "list_of_records", "surplus", "query", "recent_rows", "fresh", "complete")
OF_THE_TABLE += tuple({each.case["id"] for each in OWN if each.case["id"].startswith("limited")})


def of_every_row(examples):
    """Without those that have a `filter` or a `window`, which a schema or a constraint reports as lacking."""
    return [each for each in examples if "customProperties" not in each.case]


def load_tables(warehouse, examples):
    statements = [
        f"create table main.{name} as {select}"
        for example in examples
        for name, select in example.selects(warehouse.name).items()
    ]
    warehouse.sql(";\n".join(statements))


@pytest.fixture(scope="module")
def warehouse(postgres_port):
    warehouse = Postgres(postgres_port)
    load_tables(warehouse, EXAMPLES)
    return warehouse


def exported_cases(folder, format_, examples, *arguments):
    """The output folder, and the examples for which the export reports a clause that it lacks."""
    for example in examples:
        write_contract(folder, example.contract())
    exported = export(folder, format_, *arguments)
    lacking = {Path(each["path"]).stem for each in exported.diagnostics if each["rule"] == "not-exported"}
    return exported.out, lacking


def assert_verdicts(examples, found, lacking):
    """An export that lacks a clause may miss a breach, but it never raises a false alarm or breaks."""
    allowed = {each.name: {each.expected, *["pass"] * (each.name in lacking)} for each in examples}
    wrong = {name: found.get(name) for name in allowed if found.get(name) not in allowed[name]}
    assert not wrong, "\n".join(f"{name}: {verdict}" for name, verdict in wrong.items())
    return [each.name for each in examples if found[each.name] != each.expected]


def assert_holds(examples, lacking, *cases):
    """So that an export cannot pass by reporting everything."""
    held = {each.case["id"] for each in examples if each.name not in lacking}
    assert set(cases) <= held


def verdicts(examples, outcomes):
    """From pairs of a status and a check's title, by table. A breach counts only if it is of the case's clauses."""
    found = {}
    for example in examples:
        pairs, ranks = outcomes[example.name], {"pass": 0, "warn": 1, "fail": 2}
        # Where the check on column names fails, others cannot run.
        pairs = [pair for pair in pairs if tuple(pair) == ("fail", f"columns of {example.name}")] or pairs
        verdict = max((status for status, _ in pairs), key=lambda status: ranks.get(status, 3))
        titles = {_REMARK.sub("", title) for status, title in pairs if status == verdict}
        is_right = verdict == "pass" or not example.breaks or are_of_its_clauses(titles, example)
        found[example.name] = verdict if is_right else f"{verdict} of {titles}"
    return found


def are_of_its_clauses(titles, example):
    if titles == {f"columns of {example.name}"}:
        return any(clause == "extra" or clause.endswith(".column") for clause in example.breaks)
    read = load(json.dumps(example.contract()), "case.json", Diagnostics())[0].contract
    ledger = Ledger(read, read.tables[0])
    broken = [clause for clause in ledger.clauses if without_digest(clause.id) in example.breaks]
    # A value of another type may also break its other clauses, and those of its parts.
    mistyped = tuple(f"{ledger.label(clause).subject}." for clause in broken if clause.id.endswith(".type"))
    expected = {str(ledger.label(clause)) for clause in broken}
    return expected == {
        each for each in titles if each in expected or not f"{each.partition(' of ')[2]}.".startswith(mistyped)
    }


def exact(text):
    """0.15 is no multiple of 0.05 in binary."""
    number = Decimal(text)
    return int(number) if number == int(number) else number


def schema_accepts(file, row):
    schema, instance = (json.loads(text, parse_float=exact) for text in (file.read_text(encoding="utf-8"), row))
    with localcontext(Context(prec=100)):
        return jsonschema.Draft202012Validator(schema).is_valid(instance)


def model_accepts(file, row):
    module = {"__name__": "exported"}
    exec(file.read_text(encoding="utf-8"), module)
    try:
        list(module.values())[-1].model_validate_json(row)
    except pydantic.ValidationError:
        return False
    return True


@pytest.mark.parametrize(
    ("format_", "suffix", "accepts"), [("jsonschema", "schema.json", schema_accepts), ("pydantic", "py", model_accepts)]
)
def test_payloads(tmp_path, warehouse, format_, suffix, accepts):
    examples = [each for each in of_every_row(EXAMPLES) if each.case["id"] != "not_a_number"]  # JSON has none
    out, lacking = exported_cases(tmp_path, format_, examples)
    found = {}
    for example in examples:
        rows = warehouse.sql(f"select cast(row_to_json(each) as text) from main.{example.name} as each")
        rows = [row.replace('"orderid"', '"OrderId"') for (row,) in rows]  # Postgres folded it
        file = out / f"{example.name}_v1.{suffix}"
        found[example.name] = "pass" if all(accepts(file, row) for row in rows) else "fail"
    assert_verdicts(examples, found, lacking)
    assert_holds(examples, lacking, *OF_ONE_ROW, "list", "lookup")


@pytest.mark.parametrize("adapter", ["duckdb", "postgres"])
def test_ddl_refuses_the_rows_that_dbt_fails(tmp_path, postgres_port, adapter):
    examples = of_every_row(load_examples(adapter) + OWN)
    examples = [each for each in examples if not (isinstance(each.rows, dict) and "select" in each.rows)]
    out, lacking = exported_cases(tmp_path, "ddl", examples, "--adapter", adapter)
    found = {}

    connection = duckdb.connect() if adapter == "duckdb" else Postgres(postgres_port).connect().cursor()
    for example in examples:
        try:
            connection.execute((out / f"{example.name}_v1.sql").read_text(encoding="utf-8"))
            connection.execute(f"insert into {example.name} {example.selects(adapter)[example.name]}")
        except (duckdb.ConstraintException, psycopg2.IntegrityError):
            found[example.name] = "fail"
        except (duckdb.Error, psycopg2.Error) as error:
            found[example.name] = f"error: {error}"
        else:
            found[example.name] = "pass"
    assert_verdicts(examples, found, lacking)
    assert_holds(examples, lacking, *OF_ONE_ROW, "two_part_key", "local_bound", "row_rule")


def custom(name, engine, implementation, expected, on_column=False, **keywords):
    rules = [{"type": "custom", "engine": engine, "implementation": implementation, **keywords}]
    properties = [column("v", "integer", quality=rules * on_column)]
    return Example(
        name, {"id": name, "properties": properties, "quality": rules * (not on_column)}, "(1), (1)", expected
    )


@pytest.mark.extended
def test_great_expectations(tmp_path, warehouse):
    few_rows = "type: expect_table_row_count_to_be_between\nkwargs: {maxValue: 1}"
    mean = {"type": "expect_column_mean_to_be_between", "kwargs": {"min_value": 1}}
    passed_through = [
        custom("gx_text", "greatExpectations", few_rows, "fail"),
        custom("gx_warning", "greatExpectations", few_rows, "warn", severity="warning"),
        custom("gx_data", "great-expectations", mean, "pass", on_column=True),
    ]
    load_tables(warehouse, passed_through)
    examples = EXAMPLES + passed_through
    out, lacking = exported_cases(tmp_path, "gx", examples)
    url = f"postgresql+psycopg2://postgres@127.0.0.1:{warehouse.port}/{warehouse.database}?options=-csearch_path%3Dmain"
    command = [program("gx", "python"), HERE / "run_checkpoints.py", url, out, tmp_path / "results.json"]
    env = {**os.environ, "GX_ANALYTICS_ENABLED": "false", "HOME": str(tmp_path)}
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    results = json.loads((tmp_path / "results.json").read_text())
    missed = assert_verdicts(examples, verdicts(examples, results), lacking)
    assert sum(name.startswith("document") for name in missed) == 1  # the bound on a time inside JSON
    assert_holds(examples, lacking, *OF_ONE_ROW, *OF_THE_TABLE, "gx_text", "gx_warning", "gx_data")


@pytest.mark.extended
def test_soda(tmp_path, warehouse):
    of_the_standard = "type: duplicate_percent\ncolumns: [v]\nmust_be_less_than: 1.0"
    passed_through = [
        custom("soda_section", "soda", "checks for THIS:\n  - row_count > 10:\n      name: Many", "fail"),
        custom("soda_line", "soda", "max(v) = 1", "pass"),
        custom("soda_list", "soda", [{"avg(v)": {"warn": "when < 2"}}], "warn"),
        custom("soda_contract", "soda", of_the_standard, "fail"),
    ]
    load_tables(warehouse, passed_through)
    examples = EXAMPLES + passed_through
    out, lacking = exported_cases(tmp_path, "sodacl", examples)
    (tmp_path / ".soda").mkdir()
    (tmp_path / ".soda/config.yml").write_text("send_anonymous_usage_stats: false\n")
    source = {"type": "postgres", "host": "127.0.0.1", "port": warehouse.port, "username": "postgres", "schema": "main"}
    (tmp_path / "soda.yml").write_text(yaml.safe_dump({"data_source shop": source | {"database": warehouse.database}}))
    command = [program("soda", "soda"), "scan", "-d", "shop", "-c", "soda.yml", "-srf", "results.json", out]
    done = subprocess.run(
        command, env={**os.environ, "HOME": str(tmp_path)}, cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode in (2, 3), done.stdout[-4000:] + done.stderr
    outcomes = defaultdict(list)
    for check in json.loads((tmp_path / "results.json").read_text())["checks"]:
        outcomes[check["table"]].append((check["outcome"] or f"error: {check['name']}", check["name"]))
    for name, found in outcomes.items():
        (checks,) = yaml.safe_load((out / f"{name}_v1.sodacl.yml").read_text(encoding="utf-8")).values()
        found += [("error: a check did not run", "")] * (len(checks) - len(found))
    missed = assert_verdicts(examples, verdicts(examples, outcomes), lacking)
    assert sum(name.startswith("document") for name in missed) == 1  # the bound on a time inside JSON
    assert_holds(
        examples, lacking, *OF_ONE_ROW, *OF_THE_TABLE, "soda_section", "soda_line", "soda_list", "soda_contract"
    )


@pytest.mark.extended
def test_dbt_reaches_the_verdicts_of_the_cases_in_this_folder(new_project):
    assert wrong_audits(new_project("postgres"), OWN, ("table",)) == {}
