"""Rows in the quarantine are shown, and alerted, until they leave it."""

import pytest

from harness.history import table
from harness.loads import add_model, incremental, load
from harness.pages import pages_of

SETTINGS = {"max_quarantined_percent": 100, "alerts": [{"url_env": "ALERTS"}]}


@pytest.mark.parametrize(("system", "history"), [("postgres", True), ("duckdb", False)])
def test_held_rows_stay_on_the_page_until_they_are_replayed(new_project, system, history):
    project = new_project(system, settings={**SETTINGS, "history": history})
    add_model(project, "orders", config=incremental("delete+insert", "id"), on_violation="quarantine")
    project.write("models/other.sql", "select 1 as id")
    project.generate()

    def after(rows, *arguments):
        load(project, rows)
        project.dbt("build", *arguments)
        return pages_of(project)["orders"]

    page = after([(1, 10, 1), (2, -20, 1)])
    assert "1 row is held in orders__quarantine, since 20" in page.part('class="card held', "</div>")
    assert "Every clause is kept" in page.readers

    project.warehouse.sql("update main.orders__quarantine set odcs_held_at = '2026-12-24 18:00'")
    after([(3, -30, 2)])
    page, expected = after([(4, 40, 2)]), "2 rows are held in orders__quarantine, the oldest since 2026-12-24 18:00 UTC"
    assert (page.badge, page.data["held_rows"], page.data["published"]) == ("Warning", 2, "pass")
    assert expected in page.part('class="card held', "</div>")
    assert "--vars 'odcs_replay: orders'" in page.part('class="card steps', "</ul>")
    assert "2 rows held" in project.read("site/index.html")
    assert expected in project.odcs("notify", "--dry-run").stdout
    assert "dbt_odcs_held_rows{" in project.odcs("metrics").stdout
    if history:
        assert [row["measured"] for row in table(project, "odcs_clause_status where clause = 'dbt.quarantine'")] == [2]
        assert after([], "--select", "other").data["held_rows"] == 2

    project.warehouse.sql("update main.orders__quarantine set amount = 1")
    page = after([], "--vars", "odcs_replay: orders")
    assert (page.badge, page.data["held_rows"]) == ("Kept", 0)
    assert not history or table(project, "odcs_clause_status where clause = 'dbt.quarantine'") == []
