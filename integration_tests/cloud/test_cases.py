"""Every clause case through the real adapters: judged by ZetaSQL for BigQuery, and by fakesnow for Snowflake."""

from pathlib import Path

import pytest

from cloud.rows import selects
from harness.audits import wrong_audits
from harness.cases import CASES, as_model, load_examples, wrong_outcomes
from harness.systems import on

FILES = (CASES, CASES.parents[1] / "engines" / "cases.yaml", Path(__file__).with_name("cases.yaml"))
# An audit shares one description among a case's tables, and has no model contract to refuse a missing column.
BUILT = ("named_like_its_table", "shape_fail")
GAPS = {("snowflake", "wide_decimal_pass0"): "fakesnow keeps a number(38,0) in 64 bits"}


def examples_of(system, built):
    examples = [example for file in FILES for example in load_examples(system, file)]
    examples = [each for each in examples if (system, each.name) not in GAPS]
    return [each for each in examples if built == (each.has_dbt_test or each.name.startswith(BUILT))]


@pytest.fixture(params=on("bigquery", "snowflake"))
def system(request):
    return request.param


def test_every_case_gets_its_verdict(new_project, system):
    assert wrong_audits(new_project(system), examples_of(system, built=False), selects=selects) == {}


def test_the_cases_that_need_a_build_get_theirs(new_project, system):
    project, examples = new_project(system), examples_of(system, built=True)
    for example in examples:
        project.write(f"contracts/{example.name}.yaml", example.contract())
        for name, select in selects(example, system).items():
            project.write(f"models/{name}.sql", as_model(select))
    project.generate()
    assert wrong_outcomes(project, project.dbt("build", expect=1), examples) == {}


@pytest.mark.parametrize(("warehouse", "name"), GAPS)
def test_what_a_stand_in_cannot_judge(warehouse, name):
    assert name in [each.name for file in FILES for each in load_examples(warehouse, file)]
    pytest.skip(GAPS[warehouse, name])
