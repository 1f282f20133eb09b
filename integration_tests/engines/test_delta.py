"""What publishing/test_story.py leaves out on Delta Lake: a gated merge, and history."""

import pytest

from harness.loads import add_model, incremental, load, rows_of
from harness.systems import DELTA, on


@pytest.mark.parametrize("system", on(DELTA))
def test_a_blocked_merge_is_an_incident_until_the_next_good_one(new_project, system):
    project = new_project(system, settings={"on_violation": "block", "history": True})
    add_model(project, "orders", config=incremental("merge", "id"))
    project.generate("--strict")
    load(project, [(1, 10, 1), (2, 20, 1)])
    assert project.dbt("build", "--warn-error").statuses["orders_v1_drift"] == "pass"

    load(project, [(2, -20, 2)])
    project.dbt("run", "-s", "orders", expect=1)
    assert rows_of(project, "orders") == [(1, 10, 1), (2, 20, 1)]
    incidents = rows_of(project, "odcs_incidents", "clause, blocked_runs, is_open")
    assert incidents == [("amount.minimum", 1, True), ("dbt.build", 1, True)]

    load(project, [(2, 25, 2)])
    project.dbt("run", "-s", "orders")
    assert rows_of(project, "orders") == [(1, 10, 1), (2, 25, 2)]
    assert rows_of(project, "odcs_incidents", "clause, is_open") == [("amount.minimum", False), ("dbt.build", False)]
