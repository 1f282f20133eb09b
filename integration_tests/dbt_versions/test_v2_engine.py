"""dbt v2's own engine, whose Jinja is another implementation, runs the checks on DuckDB."""

import pytest

from harness.project import contract

pytestmark = [pytest.mark.extended, pytest.mark.system("dbt-v2")]


def test_a_minimum_fails_on_a_negative_amount_and_passes_on_good_rows(new_project):
    project = new_project("dbt-v2")
    check = {"check": "minimum", "column": "amt", "value": 0}
    by_hand = []
    for name, amount in {"good": 1, "bad": -1}.items():
        column = {"name": "amt", "physicalType": "integer", "logicalTypeOptions": {"minimum": 0}}
        project.write(f"contracts/{name}.yaml", contract(name, [column]))
        test = {"dbt_odcs.quality": {"name": f"{name}_by_hand_quality", "arguments": {"checks": [check]}}}
        by_hand.append({"name": f"{name}_by_hand", "data_tests": [test]})
        for model in (name, f"{name}_by_hand"):
            project.write(f"models/{model}.sql", f"select {amount} as amt")
    project.write("models/by_hand.yml", {"models": by_hand})
    project.generate()

    run = project.dbt("build", expect=1)

    assert {name: status for name, status in run.statuses.items() if name.endswith(("quality", "drift"))} == {
        "good_v1_drift": "pass",
        "good_v1_quality": "pass",
        "good_by_hand_quality": "pass",
        "bad_v1_drift": "pass",
        "bad_v1_quality": "fail",
        "bad_by_hand_quality": "fail",
    }, run.output
    assert "amt is out of range in 1 row, the contract promises at least 0" in run.output
    assert "show_rows --args '{model: bad, clause: amt.minimum}'" in run.output
