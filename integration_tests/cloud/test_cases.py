"""Every clause case through the real adapters: judged by ZetaSQL for BigQuery, and by fakesnow for Snowflake."""

import os
import re
from pathlib import Path

import pytest

from cloud.rows import selects
from harness.cases import CASES, as_model, load_examples, wrong_outcomes
from harness.systems import on

FILES = (CASES, CASES.parents[1] / "engines" / "cases.yaml", Path(__file__).with_name("cases.yaml"))
# What a stand-in cannot judge, by the names of the examples.
GAPS = {"bigquery": {}, "snowflake": {}}


def examples_of(system, gaps=False):
    examples = [example for file in FILES for example in load_examples(system, file)]
    chosen = [each for each in examples if re.match(os.environ.get("CASES", ""), each.name)]
    return [each for each in chosen if any(re.match(gap, each.name) for gap in GAPS[system]) == gaps]


@pytest.mark.parametrize("system", on(*GAPS))
def test_every_case_gets_its_verdict(new_project, system):
    """As views, and with no drift test on a table that must fail. The variable CASES can narrow them by a pattern."""
    project, examples = new_project(system), examples_of(system)
    for example in examples:
        document = example.contract()
        for table in document["schema"]:
            table["physicalType"] = "view"
        project.write(f"contracts/{example.name}.yaml", document)
        for name, select in selects(example, system).items():
            project.write(f"models/{name}.sql", as_model(select))
    assert project.generate().stdout.endswith(" 0 not enforced\n")
    run = project.dbt("build", "--exclude", "*_fail?*_drift", expect=1)
    wrong = wrong_outcomes(project, run, examples)
    assert not wrong, "\n".join(f"{name}: {' '.join(found.split())}" for name, found in wrong.items())


@pytest.mark.parametrize(("system", "gap"), [(system, gap) for system in GAPS for gap in GAPS[system]])
def test_what_the_stand_in_cannot_judge(system, gap):
    names = [each.name for each in examples_of(system, gaps=True) if re.match(gap, each.name)]
    assert names
    pytest.skip(f"{', '.join(names)}: {GAPS[system][gap]}")
