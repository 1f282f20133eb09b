"""Rows in the quarantine are shown, and alerted, until they leave it."""

import pytest

from harness.history import table
from harness.loads import AMOUNT, DAY, ID, add_model, incremental, load
from harness.pages import pages_of
from harness.project import options

SETTINGS = {"max_quarantined_percent": 100, "alerts": [{"url_env": "ALERTS"}]}


@pytest.mark.parametrize(("system", "history"), [("postgres", True), ("duckdb", False)])
def test_held_rows_stay_on_the_page_until_they_are_replayed(new_project, system, history):
    project = new_project(system, settings={**SETTINGS, "history": history, "on_violation": "quarantine"})
    add_model(project, "orders", config=incremental("delete+insert", "id"))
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
    assert after([], "--vars", "odcs_settings: {on_violation: fail}").data["held_rows"] == 2

    project.warehouse.sql("update main.orders__quarantine set amount = 1")
    page = after([], "--vars", "odcs_replay: orders")
    assert (page.badge, page.data["held_rows"]) == ("Kept", 0)
    assert not history or table(project, "odcs_clause_status where clause = 'dbt.quarantine'") == []


def test_a_build_does_not_end_an_error_rate_that_earlier_held_rows_breach(new_project):
    project = new_project("duckdb", settings={**SETTINGS, "history": True, "on_violation": "quarantine"})
    rate = {"slaProperties": [{"property": "errorRate", "value": 25, "unit": "percent"}]}
    add_model(project, "orders", config=incremental("delete+insert", "id"), keys=rate)
    project.generate()
    for rows in ([(1, 1, 1), (2, 2, 1), (3, 3, 1), (4, -4, 1)], [(5, -5, 2)]):
        load(project, rows)
        project.dbt("run")
    project.dbt("test", expect=1)
    load(project, [])
    project.dbt("build")
    assert pages_of(project)["orders"].data["published"] == "fail"
    project.warehouse.sql("delete from main.orders__quarantine")
    project.dbt("build")
    assert pages_of(project)["orders"].data["published"] == "pass"


def test_a_column_that_becomes_sensitive_loses_the_values_of_its_earlier_breach(new_project):
    project = new_project("duckdb", settings={**SETTINGS, "history": True, "on_violation": "block"})

    def generate(**labels):
        day = {**DAY, "customProperties": options(transitions={"1": [2]}), **labels}
        add_model(project, "orders", config={"materialized": "table"}, columns=(ID, AMOUNT, day))
        project.generate()

    def shown():
        pages_of(project)
        return project.read("site/contracts/orders-v1.html") + project.odcs("notify", "--dry-run").stdout

    generate()
    for day in (1, 7654321):
        load(project, [(1, 1, day)])
        project.dbt("build", expect=int(day > 1))
    assert "to 7654321" in shown()
    generate(classification="restricted")
    assert "7654321" not in shown()
    assert "day moved in a way that is not allowed" in project.dbt("build", expect=1).output
