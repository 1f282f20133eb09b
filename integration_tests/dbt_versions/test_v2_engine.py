"""dbt v2's own engine, whose Jinja is another implementation, on DuckDB. The project has no setting for it."""

import re

import jinja2
import pytest

from clauses.test_cases import FORMS, build
from harness.cases import CASES, load_examples
from harness.loads import add_model, incremental, load, rows_of, tables_of
from harness.project import REPOSITORY

pytestmark = [pytest.mark.extended, pytest.mark.system("dbt-v2")]

# These end in an error. Its DuckDB adapter leaves the names in an insert unquoted, and its integers have 128 bits.
STOPS = {"odd_names_": "syntax error", "query_": "syntax error", "wide_decimal_": "more than 38 digits"}
FIRST = [(1, 10, 1), (2, 20, 1)]
BAD = [(3, -30, 2), (4, 40, 2)]


def test_every_case_gets_its_verdict(new_project):
    """Each is built, as a table, a view or an incremental model in turn."""
    files = (CASES, CASES.with_name("edges.yaml"), CASES.parents[1] / "engines" / "cases.yaml")
    examples = [each for file in files for each in load_examples("duckdb", file)]
    wrong = build(new_project("dbt-v2", settings={"constraints": False}), examples, lambda index, _: FORMS[index % 3])
    assert {name: found for name, found in wrong.items() if not name.startswith(tuple(STOPS))} == {}
    assert all(
        error in found for start, error in STOPS.items() for name, found in wrong.items() if name.startswith(start)
    )


def test_no_macro_chains_comparisons():
    """There `a < b < c` compares a truth value with c, and says nothing."""
    parser = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    for file in REPOSITORY.glob("macros/*/*.sql"):
        tree = parser.parse(re.sub(r"\{% (end)?test ", r"{% \1macro ", file.read_text(encoding="utf-8")))
        assert [node.lineno for node in tree.find_all(jinja2.nodes.Compare) if node.ops[1:]] == [], file


def test_a_test_that_is_written_by_hand_runs(new_project):
    project = new_project("dbt-v2")
    check = {"check": "minimum", "column": "amt", "value": 0}
    test = {"dbt_odcs.quality": {"name": "by_hand", "arguments": {"checks": [check]}}}
    project.write("models/bad.sql", "select -1 as amt")
    project.write("models/bad.yml", {"models": [{"name": "bad", "data_tests": [test]}]})
    run = project.dbt("build", expect=1)
    assert run.statuses["by_hand"] == "fail"
    assert "amt is out of range in 1 row, the contract promises at least 0" in run.output
    assert "show_rows --args '{model: bad, clause: amt.minimum}'" in run.output


@pytest.fixture(scope="module")
def shop(new_project):
    project = new_project("dbt-v2", settings={"on_violation": "block", "history": True})
    add_model(project, "whole")
    add_model(project, "appended", config=incremental("append"), since="day > (select max(day) from {{ this }})")
    add_model(project, "sifted", on_violation="quarantine")
    add_model(project, "open", on_violation="fail")
    project.generate("--strict")
    load(project, FIRST)
    project.dbt("build")
    load(project, FIRST + BAD)
    project.bad = project.dbt("build", expect=1)
    return project


def test_history_has_each_breach_and_its_recovery(shop):
    load(shop, [*FIRST, BAD[1]])
    shop.dbt("build")
    assert rows_of(shop, "appended") == [*FIRST, BAD[1]]
    assert not [name for name in tables_of(shop) if name.endswith("__rejected")]
    incidents = "select node_name, blocked_runs, is_open from odcs_incidents where clause = 'amount.minimum' order by 1"
    assert shop.warehouse.sql(incidents) == [
        ("appended", 1, False),
        ("open", 0, False),
        ("sifted", 1, False),
        ("whole", 1, False),
    ]
