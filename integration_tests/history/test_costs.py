"""What history adds to a build of one model, in statements and in macro calls."""

from harness.costs import costs_of
from harness.history import add_past_runs
from harness.loads import add_model, load


def test_a_run_sends_at_most_five_statements_whatever_the_size_of_the_project(new_project, adapter):
    project = new_project(adapter, settings={"history": True, "history_retention_days": 100})
    add_model(project, "orders")
    project.generate()
    load(project, [(1, 1, 1)])
    project.dbt("build", "--select", "orders")
    add_past_runs(project, 300, "true", "1 hour")

    def costs(*selection):
        found = costs_of(project, "build", "--select", "orders", *selection)
        assert "dbt_odcs: warning" not in found.run.output
        return sum("odcs_results" in sql for sql in found.other_statements), found.calls.total()

    statements, calls = costs()
    assert statements == 4
    assert calls < 500

    for number in range(20):
        add_model(project, f"other_{number}")
    project.generate()
    project.dbt("parse")
    assert costs() == (statements, calls)

    project.warehouse.sql("update main.odcs_results set checked_at = checked_at - interval '99 days'")
    assert costs("odcs_results")[0] == 5  # with a delete, and a whole copy
