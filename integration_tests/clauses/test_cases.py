"""Each table of cases.yaml and edges.yaml is audited by the macros, and one of each case is also built by dbt."""

import json
import re
from types import SimpleNamespace

import pytest

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.project.commands.status import read_health
from dbt_odcs.project.files.root import open_project
from harness.audits import wrong_audits
from harness.cases import CASES, Example, as_model, load_examples, one_of_each_case, wrong_outcomes
from harness.project import PUBLIC_CONTRACTS, measurements

FORMS = ("table", "view", "incremental", "source")
BECOMES_A_CONSTRAINT = re.compile("required|primaryKey|maxLength")
WORKED_EXAMPLES = PUBLIC_CONTRACTS.parent / "cases" / "clauses.yaml"


def build(project, examples, form_of):
    """Each example whose outcome is not the expected one."""
    for index, example in enumerate(examples):
        form = form_of(index, example)
        source = {"source": {"name": "raw", "schema": "main"}} if form == "source" else {}
        document = example.contract(**source)
        if form == "source" and "ref(" in str(document.get("schema")[0].get("quality")):
            form, document = "table", example.contract()
        document["schema"][0].pop("physicalType")
        project.write(f"contracts/{example.name}.yaml", document)
        for name, select in example.selects(project.warehouse.name).items():
            if form == "source":
                project.warehouse.sql(f"create table main.{name} as {select}")
            else:
                project.write(f"models/{name}.sql", f"{{{{ config(materialized='{form}') }}}}\n{as_model(select)}")
    assert project.generate().stdout.endswith(" 0 not enforced\n")
    return wrong_outcomes(project, project.dbt("build", expect=1), examples)


def examples_of(adapter):
    return load_examples(adapter) + load_examples(adapter, CASES.with_name("edges.yaml"))


def test_every_case_gets_its_verdict(project, adapter):
    forms = {"duckdb": ("table", "view"), "postgres": ("view", "table")}[adapter]
    assert wrong_audits(project, examples_of(adapter), forms) == {}


def test_a_build_gives_the_same_verdicts_from_the_tests_alone(new_project, adapter):
    project, first = new_project(adapter, settings={"constraints": False}), {"duckdb": 0, "postgres": 2}[adapter]
    examples = one_of_each_case(examples_of(adapter), first)
    assert build(project, examples, lambda index, _: FORMS[(index + first) % len(FORMS)]) == {}
    # The macros and the generator hash a clause's arguments alike, or the report would take it for edited.
    clauses = [c for each in read_health(open_project(project.root), Diagnostics()).contracts for c in each.clauses]
    assert sum(bool(clause.published and clause.published.hash) for clause in clauses) >= len(examples)
    assert [(clause.node, clause.id) for clause in clauses if clause.is_edited] == []
    # Each of them works out a clause's default id. A result under another id would leave its clause without one.
    explained = json.loads(project.odcs("explain", "--format", "json").stdout)["clauses"]
    measured = measurements(SimpleNamespace(**json.loads(project.read("target/run_results.json"))))
    tested = [(each["test"], each["id"]) for each in explained if each["test"] in measured]
    assert len(tested) >= len(examples) and [(test, id_) for test, id_ in tested if id_ not in measured[test]] == []


@pytest.mark.extended
@pytest.mark.skipif(not WORKED_EXAMPLES.exists(), reason="the worked examples are not on this machine")
def test_worked_examples_with_default_settings(new_project, adapter):
    examples = load_examples(adapter, WORKED_EXAMPLES)
    assert wrong_audits(new_project(adapter), examples, ("table",)) == {}
    sample = one_of_each_case(examples, -1)
    built = [each for each in examples if each in sample or BECOMES_A_CONSTRAINT.search(str(each.case))]
    assert build(new_project(adapter), built, lambda _, example: example.case.get("physicalType", "table")) == {}


@pytest.mark.parametrize(
    "route", [wrong_audits, lambda *given: build(*given, lambda *_: "view")], ids=["audit", "build"]
)
def test_a_case_that_fails_for_another_reason_is_wrong(new_project, route):
    case = {"properties": [{"name": "n", "physicalType": "integer", "required": True, "unique": True}]}
    tables = {"other_clause": "(null)", "nonsense": "(no_such_function())", "right": "(1), (1)", "unbroken": "(1)"}
    wrong = route(
        new_project("duckdb"), [Example(name, case, rows, "fail", {"n.unique"}) for name, rows in tables.items()]
    )
    assert wrong.pop("nonsense").startswith("error: ")
    assert wrong == {"other_clause": "fail: n.required", "unbroken": "pass: "}


@pytest.mark.parametrize("path", [*sorted(CASES.parents[1].glob("*/cases.yaml")), CASES.with_name("edges.yaml")])
def test_every_bad_table_names_the_clause_that_it_breaks(path):
    assert [each.name for each in load_examples("duckdb", path) if each.expected != "pass" and not each.breaks] == []
