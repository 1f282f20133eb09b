"""The cases of cases.yaml and edges.yaml, each built as a table, a view, an incremental model or a source in turn."""

import pytest

from harness.cases import CASES, Example, as_model, load_examples, wrong_outcomes
from harness.project import PUBLIC_CONTRACTS

FORMS = ("table", "view", "incremental", "source")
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


def test_every_case_gets_its_verdict_from_the_tests_alone(new_project, adapter):
    project, first_form = new_project(adapter, settings={"constraints": False}), {"duckdb": 0, "postgres": 2}[adapter]
    examples = load_examples(adapter) + load_examples(adapter, CASES.with_name("edges.yaml"))
    assert build(project, examples, lambda index, _: FORMS[(index + first_form) % len(FORMS)]) == {}


@pytest.mark.extended
@pytest.mark.skipif(not WORKED_EXAMPLES.exists(), reason="the worked examples are not on this machine")
def test_worked_examples_with_default_settings(project, adapter):
    examples = load_examples(adapter, WORKED_EXAMPLES)
    assert build(project, examples, lambda _, example: example.case.get("physicalType", "table")) == {}


def test_a_case_that_fails_for_another_reason_is_wrong(new_project):
    case = {"properties": [{"name": "n", "physicalType": "integer", "required": True, "unique": True}]}
    tables = {"right": "(1), (1)", "other_clause": "(null)", "nonsense": "(no_such_function())"}
    examples = [Example(name, case, rows, "fail", {"n.unique"}) for name, rows in tables.items()]
    wrong = build(new_project("duckdb"), examples, lambda *_: "view")
    assert wrong.keys() == {"other_clause", "nonsense"}
    assert wrong["other_clause"] == "fail: n.required"
    assert wrong["nonsense"].startswith("error: ")


@pytest.mark.parametrize("path", [*sorted(CASES.parents[1].glob("*/cases.yaml")), CASES.with_name("edges.yaml")])
def test_every_bad_table_names_the_clause_that_it_breaks(path):
    assert [each.name for each in load_examples("duckdb", path) if each.expected != "pass" and not each.breaks] == []
