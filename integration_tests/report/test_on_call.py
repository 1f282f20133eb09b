"""The questions of someone on call: what do readers have, since when, and what became of the last build?"""

import re
from types import SimpleNamespace

import pytest

from dbt_odcs.report.wording import minute
from harness.history import add_past_runs, table
from harness.pages import pages_of
from harness.project import contract, options

# Ten rows, of which a variable names how many have no amount.
ROWS = """
select case when n > {{{{ env_var('{}', 0) }}}} then cast(n as integer) end as amount, now() as placed_at
from generate_series(1, 10) as numbers(n)
"""
COLUMNS = [{"name": "amount", "physicalType": "integer"}, {"name": "placed_at", "physicalType": "timestamptz"}]
CLAUSE = "amount.completeness"
BY_HAND = {"dbt_odcs.quality": {"arguments": {"checks": [{"check": "minimum", "column": "amount", "value": 0}]}}}


def promise(project, name, percent=90, mode="fail", **more):
    levels = [{"property": "latency", "value": 1, "unit": "d", "element": f"{name}.placed_at"}]
    levels += [{"property": "completeness", "value": percent, "unit": "percent", "element": f"{name}.amount"}]
    written = contract(name, COLUMNS, slaProperties=levels[: 2 if percent else 1], **more)
    project.write(f"contracts/{name}.yaml", {**written, "customProperties": options(on_violation=mode)})
    project.write(f"models/{name}.sql", ROWS.format(name.upper()))


def family(project, parent):
    """A contracted grandchild of `parent`, through a model with no contract."""
    project.write(
        "models/between.sql", f"{{{{ config(materialized='table') }}}} select * from {{{{ ref('{parent}') }}}}"
    )
    project.write("contracts/child.yaml", contract("child", COLUMNS))
    project.write("models/child.sql", "select * from {{ ref('between') }}")


def nulls(*names):
    return {name.upper(): "4" for name in names}


@pytest.fixture(scope="module")
def story(new_project):
    project = new_project("postgres", settings={"history": True})
    for name in ("gated_late", "long", "past", "tightened", "removed", "untested", "forgotten"):
        promise(project, name)
    for name in ("tested", "stale"):
        promise(project, name, mode="block")
    family(project, "tested")
    project.write("contracts/tightened.dbt.yml", {"models": [{"name": "tightened", "data_tests": [BY_HAND]}]})
    project.generate()
    project.dbt("build", env=nulls("gated_late", "long", "removed"), expect=1)

    def change(assignments, where):
        project.warehouse.sql(f"update main.odcs_results set {assignments} where {where}")

    change("checked_at = checked_at - interval '5 days'", "node_name in ('stale', 'forgotten')")
    add_past_runs(project, 99, "node_name = 'long'", "1 hour")
    add_past_runs(project, 25 * 24, "node_name = 'past'", "1 hour")
    change(
        "status = 'fail', measured = 60",
        f"node_name = 'past' and clause = '{CLAUSE}' and (select max(checked_at) from main.odcs_results) - checked_at"
        " between interval '385 hours' and interval '432 hours'",
    )
    promise(project, "gated_late", mode="block")
    project.generate()
    bad = nulls("gated_late", "long", "removed", "tested", "stale")
    project.dbt("build", "--exclude", "forgotten", "package:dbt_odcs", env=bad, expect=1)
    project.dbt("run", "--select", "untested", env=nulls("untested"))
    project.dbt("test", "--select", "tested")
    promise(project, "tightened", percent=99.5)
    promise(project, "removed", percent=None)
    project.generate()
    project.dbt("run", "--select", "package:dbt_odcs")
    return SimpleNamespace(project=project, **pages_of(project))


def view(story, name, node, clause=CLAUSE):
    (row,) = table(story.project, f"{name} where node_name = '{node}' and clause = '{clause}'")
    return row


def test_a_blocked_build_does_not_hide_a_published_breach(story):
    page = story.gated_late
    assert (page.badge, page.data["status"], page.data["last_attempt"]) == ("Breached", "fail", "blocked")
    assert "readers have data that breaks the contract" in page.readers
    assert "amount is 60% complete" in page.readers
    status = view(story, "odcs_clause_status", "gated_late")
    assert (status["stage"], status["published_status"]) == ("blocked", "fail")


def test_a_test_of_the_old_rows_does_not_hide_what_blocked_the_new(story):
    page = story.tested
    assert (page.data["status"], page.data["published"]) == ("blocked", "pass")
    assert f"{CLAUSE}: amount is 60% complete, the contract promises 90%" in page.attempt
    assert "Every clause is kept" in page.readers
    status = view(story, "odcs_clause_status", "tested")
    assert (status["published_status"], status["blocked_message"][:22]) == ("pass", "amount is 60% complete")
    incident = view(story, "odcs_incidents", "tested")
    assert (incident["is_open"], incident["reached_readers_at"]) == (True, None)
    assert re.search(f"{CLAUSE} [^|]*? Open [^|]*? 1 Never published", page.part('class="incidents', "</table>"))


@pytest.mark.parametrize("name", ["stale", "forgotten"])
def test_a_table_whose_builds_are_blocked_or_have_stopped_is_overdue(story, name):
    page, clause = getattr(story, name), "placed_at.freshness"
    assert (page.badge, page.data["status"], page.data["overdue"]) == ("Overdue", "fail", True)
    assert "the newest row is 5 d old, the contract promises at most 1d" in page.readers
    assert "for 4 d" in page.readers
    assert view(story, "odcs_service_levels", name, clause)["compliance_percent"] == 50
    assert f"{clause} 50% " in page.part('class="levels', "</table>")
    status = view(story, "odcs_clause_status", name, clause)
    assert (status["status"], status["stage"], round(status["measured"] / 86_400)) == ("fail", "aged", 5)
    assert f"Since {minute(view(story, 'odcs_incidents', name, clause)['started_at'])}" in page.readers


def test_a_breach_older_than_the_recent_results_has_its_start(story):
    incident = view(story, "odcs_incidents", "long")
    assert incident["failed_runs"] == 101
    assert f"Since {minute(incident['started_at'])}, for 4.1 d" in story.long.readers
    assert "101 Reached readers" in story.long.part('class="incidents', "</table>")
    assert story.long.data["since"].startswith(incident["started_at"].isoformat(timespec="seconds"))


def test_the_whole_window_is_shown(story):
    page, level = story.past, view(story, "odcs_service_levels", "past")
    assert (page.badge, level["checks"], level["breaches"]) == ("Kept", 602, 48)
    assert f"{CLAUSE} 92.03% None, spent 8 times 602 48 0" in page.part('class="levels', "</table>")
    assert (level["compliance_percent"], level["budget_remaining_percent"]) == pytest.approx((92.03, -697.34), abs=0.01)
    incident = view(story, "odcs_incidents", "past")
    shown = f"{minute(incident['started_at'])} {minute(incident['recovered_at'])} 48 h 48 Reached readers"
    assert shown in page.part('class="incidents', "</table>")
    plot = next(each for each in page.html.split("<figure") if f'aria-label="{CLAUSE}' in each)
    assert f"{minute(incident['started_at'])}: 60%" in plot
    assert "92.03% compliance" in story.project.read("site/index.html")


def test_an_edited_clause_is_not_checked_and_a_removed_one_is_gone(story):
    assert story.tightened.data["status"] == "partial"
    assert (
        story.tightened.clause(CLAUSE) == f"Not checked {CLAUSE} At least 99.5% complete Changed since its last check."
    )
    assert story.tightened.clause("amount.minimum").startswith("Kept"), "a hand-written check stays"
    assert story.removed.data["status"] == "pass"
    assert CLAUSE not in story.removed.text
    assert view(story, "odcs_clause_status", "tightened")["published_status"] is None
    assert view(story, "odcs_clause_status", "tightened", "amount.minimum")["published_status"] == "pass"
    assert table(story.project, "odcs_incidents where node_name = 'removed'") == []


def test_a_pass_does_not_vouch_for_a_later_build(story):
    assert (story.untested.data["status"], story.untested.data["last_attempt"]) == ("unknown", "published")
    assert view(story, "odcs_clause_status", "untested")["published_status"] is None


def test_a_skipped_model_names_the_parent_that_failed(story):
    assert (story.child.badge, story.child.data["published"]) == ("Build skipped", "pass")
    assert "dbt skipped the model, as tested failed" in story.child.attempt
    assert view(story, "odcs_clause_status", "child", "dbt.build")["message"].endswith("as tested failed")


@pytest.mark.parametrize("history", [True, False])
def test_an_expectation_is_judged_apart_from_the_contract_of_its_table(new_project, history):
    project = new_project("duckdb", settings={"history": history})
    project.warehouse.sql("create table main.orders as select unnest([1, 2, 3, null, null]) as amount")
    project.write("models/revenue.sql", "select sum(amount) as total from {{ source('raw', 'orders') }}")
    for id_, percent, own in (
        ("orders", 50, {"source": {"name": "raw", "schema": "main"}}),
        ("needs", 90, {"source": "raw", "expects": {"id": "orders", "version": 1}}),
    ):
        level = {"property": "completeness", "value": percent, "unit": "percent", "element": "orders.amount"}
        written = contract("orders", COLUMNS[:1], id=id_, slaProperties=[level], customProperties=options(**own))
        project.write(f"contracts/{id_}.yaml", {**written, "name": "shop"})
    project.generate()
    project.dbt("build", expect=1)
    pages = pages_of(project)
    assert (pages["orders"].badge, pages["needs"].badge) == ("Kept", "Breached")
    assert "amount is 60% complete, the contract promises 90%" in pages["needs"].readers
    assert "revenue model shop" in pages["needs"].text
    assert "shop Not all Breached checkout amount" in pages["orders"].part('id="expectations"', "</table>")
    if history:
        rows = table(project, f"odcs_clause_status where clause = '{CLAUSE}'")
        assert {row["contract_id"]: row["published_status"] for row in rows} == {"orders": "pass", "needs": "fail"}


def test_without_history_a_retry_keeps_the_earlier_results(new_project):
    project = new_project("duckdb")
    promise(project, "good")
    promise(project, "bad")
    promise(project, "gated", mode="block")
    family(project, "bad")
    project.generate()

    def statuses():
        return {name: page.data["status"] for name, page in pages_of(project).items()}

    project.dbt("build", env=nulls("bad", "gated"), expect=1)
    assert "as bad failed" in pages_of(project)["child"].attempt
    project.dbt("retry", env=nulls("gated"), expect=1)
    assert statuses() == {"good": "pass", "bad": "fail", "gated": "blocked", "child": "unknown"}

    project.dbt("build", "--select", "good")  # a breach stands until its node is run again
    assert statuses() == {"good": "pass", "bad": "fail", "gated": "blocked", "child": "unknown"}
    project.write("models/plain.sql", "select 1 as id")
    project.dbt("run", "--select", "plain")
    assert statuses() == {"good": "unknown", "bad": "fail", "gated": "blocked", "child": "unknown"}
    assert "amount is 60% complete" in pages_of(project)["gated"].attempt
    project.dbt("build", "--select", "bad", "gated")
    assert statuses() == {"good": "unknown", "bad": "pass", "gated": "pass", "child": "unknown"}
