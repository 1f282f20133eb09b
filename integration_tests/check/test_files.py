"""`check --file`, in a folder that has no dbt project."""

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import duckdb
import pytest
import yaml

from harness.environments import environment
from harness.project import REPOSITORY, contract, options
from harness.systems import on

PROGRAM = Path(sys.executable).with_name("dbt-odcs")
GUIDE = (REPOSITORY / "docs/guides/check.md").read_text(encoding="utf-8")


def check(folder, *arguments, expect=1):
    scratch = folder / "scratch"
    scratch.mkdir(exist_ok=True)
    before = set(folder.rglob("*"))
    # A user's own dbt variables must not reach the temporary project.
    env = {**os.environ, "TMPDIR": str(scratch), "HOME": str(scratch), "DBT_TARGET": "prod", "DBT_PROFILES_DIR": "none"}
    done = subprocess.run([PROGRAM, "check", *arguments], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == expect, done.stdout + done.stderr
    assert set(folder.rglob("*")) == before
    return done.stdout + done.stderr


def block(holding):
    return next(text for text in re.findall(r"(?ms)^```\w+\n(.*?)^```", GUIDE) if holding in text)


def test_the_guides_file_is_reported_as_it_shows(tmp_path):
    (tmp_path / "orders.odcs.yaml").write_text(block("kind: DataContract"))
    (tmp_path / "export.csv").write_text(block("Order_ID;"))
    command, _, shown = block("--file export.csv\n").partition("\n")
    assert check(tmp_path, *shlex.split(command)[3:]) == shown


@pytest.mark.parametrize("system", on("dbt-1.9", "dbt-1.12"))
def test_other_releases_of_dbt_give_the_same_result(tmp_path, system):
    (tmp_path / "orders.odcs.yaml").write_text(block("kind: DataContract"))
    (tmp_path / "export.csv").write_text(block("Order_ID;"))
    command, _, shown = block("--file export.csv\n").partition("\n")
    (theirs,) = environment(system).glob("lib/*/site-packages")
    path = os.pathsep.join(map(str, [REPOSITORY / "generator", theirs, sysconfig.get_path("purelib")]))
    arguments = [environment(system) / "bin/python", "-m", "dbt_odcs", *shlex.split(command)[2:]]
    done = subprocess.run(
        arguments, cwd=tmp_path, env={**os.environ, "PYTHONPATH": path}, capture_output=True, text=True
    )
    assert done.stdout == shown, done.stderr


def test_the_guides_hook_checks_each_changed_file(tmp_path):
    (tmp_path / "orders.odcs.yaml").write_text(block("kind: DataContract"))
    (tmp_path / ".pre-commit-config.yaml").write_text(block("repo: local"))
    (tmp_path / "samples").mkdir()
    for name, amount in (("a", 1), ("b", -1)):
        row = {"order_id": ord(name), "email": "x", "amount": amount}
        (tmp_path / f"samples/{name}.json").write_text(json.dumps(row))
    subprocess.run("git init -q && git add .", shell=True, cwd=tmp_path, check=True)
    path = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "PRE_COMMIT_HOME": str(tmp_path / ".git/home")}
    done = subprocess.run(["pre-commit", "run"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "[amount.minimum]" in done.stdout and "in 2 rows" in done.stdout, done.stdout


def test_every_kind_of_clause_is_checked_across_a_glob_of_parquet_files(tmp_path):
    rules = [
        {"id": "few", "metric": "rowCount", "mustBeLessThan": 2},
        {"id": "own_name", "type": "sql", "query": "select count(*) from orders where n > 1", "mustBe": 0},
        {"id": "joined", "type": "sql", "query": "select count(*) from people", "mustBe": 0},
        {"id": "of_gone", "type": "sql", "query": "select count(distinct gone) from {object}", "mustBe": 1},
        {"id": "casts", "type": "sql", "query": "select count(*) from {object} where secret::int > 0", "mustBe": 0},
        {"id": "theirs", "type": "custom", "engine": "dbt", "implementation": "unique"},
    ]
    columns = [
        {"name": "n", "physicalType": "integer", "primaryKey": True},
        {"name": "parent", "physicalType": "integer", "relationships": [{"to": "orders.n"}, {"to": "people.id"}]},
        {"name": "secret", "physicalType": "varchar(3)", "classification": "pii"},
        {"name": "seen", "physicalType": "date"},
        {"name": "gone", "physicalType": "text"},
    ]
    levels = [{"property": "latency", "value": 1, "unit": "d", "element": "orders.seen"}]
    options = [{"property": "dbt", "value": {"deletes": "forbid"}}]
    document = contract("orders", columns, table={"quality": rules, "customProperties": options}, slaProperties=levels)
    document["schema"].append({"name": "people", "properties": [{"name": "id", "physicalType": "integer"}]})
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(document))
    for name, more in (("a[1]", ", 'x' as gone"), ("b", "")):
        row = f"select 2 as n, 9 as parent, 'marker' as secret, date '2020-01-01' as seen, 'marker' as added{more}"
        duckdb.sql(f"copy ({row}) to '{tmp_path}/{name}.parquet'")

    assert "--object" in check(tmp_path, "c.yaml", "--file", "*.parquet", expect=2)
    printed = check(tmp_path, "c.yaml", "--file", "*.parquet", "--object", "orders", "--format", "json")
    output = json.loads(printed)
    failed = {each["clause"]: each for each in output["results"] if each["status"] == "fail"}
    expected = {"few", "own_name", "primaryKey", "parent.relationship", "secret.maxLength", "gone.column"}
    assert {*failed} == {*expected, "seen.freshness", "of_gone", "casts"} and output["rows"] == 2
    assert failed["primaryKey"]["rows"][0] == {"n": "2", "parent": "9", "secret": "***", "seen": "2020-01-01"}
    assert "marker" not in printed
    said = " ".join(each["message"] for each in output["diagnostics"])
    for part in ("b.parquet has no column `gone`", "does not list: added", "`theirs` is not checked"):
        assert part in said
    assert "`deletes` is not checked: only a dbt build has the earlier rows" in said and said.count("`deletes`") == 1
    hints = {each["message"].split()[-1]: each["hint"] for each in output["diagnostics"]}
    assert "Run the rule's query" in hints["[casts]"]
    assert said.count("it reads a table that is not part of this check") == 2, said


def test_a_sql_rule_reads_no_other_file(tmp_path):
    (tmp_path / "other.csv").write_text("a\n1\n")
    (tmp_path / "rows.csv").write_text("id\n1\n")
    rule = {"type": "sql", "query": f"select count(*) from read_csv('{tmp_path}/other.csv')", "mustBe": 1}
    document = contract("orders", [{"name": "id", "physicalType": "integer"}], table={"quality": [rule]})
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(document))
    assert "disabled by configuration" in check(tmp_path, "c.yaml", "--file", "rows.csv", expect=2)


@pytest.mark.parametrize(("source", "adapter"), [("--file", "duckdb"), ("--database-env", "postgres")])
def test_a_missing_extra_is_named(tmp_path, source, adapter):
    (tmp_path / "c.yaml").write_text(block("kind: DataContract"))
    hide = "import sys; sys.modules['dbt'] = None; from dbt_odcs.cli import main; main()"
    command = [sys.executable, "-c", hide, "check", "c.yaml", source, "X"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and f"pip install dbt-core dbt-{adapter}" in done.stderr, done.stderr


@pytest.mark.parametrize("ending", ["csv", "json", "parquet"])
def test_a_filter_and_a_rule_read_columns_that_the_contract_does_not_list(tmp_path, ending):
    rule = {"id": "refund", "type": "sql", "query": "select count(*) from {object} where kind = 'refund'", "mustBe": 0}
    columns = [{"name": "id", "physicalType": "integer", "required": True}]
    document = contract("t", columns, table={"quality": [rule]}, customProperties=options(filter="kind <> 'test'"))
    (tmp_path / "t.yaml").write_text(json.dumps(document))
    duckdb.sql(f"copy (from (values (null, 'test'), (null::int, 'refund')) t(id, kind)) to '{tmp_path}/t.{ending}'")
    output = check(tmp_path, "t.yaml", "--file", f"t.{ending}")
    assert "id is null in 1 row" in output and "1 row matches `kind = 'refund'`" in output


def test_no_error_and_no_stray_quote_shows_a_sensitive_value(tmp_path):
    def write(query):
        columns = [
            {"name": "email", "physicalType": "text", "classification": "restricted"},
            {"name": "note", "logicalType": "string", "logicalTypeOptions": {"maxLength": 9}},
        ]
        rule = {"type": "sql", "query": f"select {query} from {{object}}", "mustBeGreaterThan": 0}
        (tmp_path / "t.yaml").write_text(json.dumps(contract("t", columns, table={"quality": [rule]})))

    (tmp_path / "good.csv").write_text("email,note\nmarker,ok\n")
    (tmp_path / "quotes.csv").write_text('email,note\na,"see\nmarker,ok\nc,3/4"\n')
    write("count(cast(email as date))")
    output = check(tmp_path, "t.yaml", "--file", "good.csv", expect=2)
    assert "marker" not in output and "is not shown" in output
    write("count(mail)")
    assert '"mail" not found' in check(tmp_path, "t.yaml", "--file", "good.csv", expect=2)
    write("count(email)")
    output = check(tmp_path, "t.yaml", "--file", "quotes.csv")
    assert "marker" not in output and "[note.maxLength]" in output


def test_a_throughput_that_cannot_be_judged_does_not_pass(tmp_path):
    level = {"property": "throughput", "value": 5, "unit": "rows/day", "element": "t.at"}
    columns = [{"name": "id", "physicalType": "integer"}, {"name": "at", "physicalType": "timestamp"}]
    (tmp_path / "t.yaml").write_text(json.dumps(contract("t", columns, slaProperties=[level])))
    (tmp_path / "null.csv").write_text("id,at\n1,\n")
    (tmp_path / "young.csv").write_text("id,at\n1,2999-01-01\n")
    assert "at is null in every row" in check(tmp_path, "t.yaml", "--file", "null.csv")
    assert "no complete day yet" in check(tmp_path, "t.yaml", "--file", "young.csv", "--strict")
