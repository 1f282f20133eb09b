"""One project lives through good, blocked, broken and recovered builds; the tests read what history kept."""

import json
from types import SimpleNamespace

import pytest

from harness.history import SECRET, load, shop, table


@pytest.fixture(scope="module")
def story(new_project, adapter):
    project = shop(new_project(adapter, settings={"history": True, "compliance_target_percent": 50}))
    seen = SimpleNamespace(project=project, runs={}, rows={})

    def run(name, *arguments, expect):
        seen.runs[name] = project.dbt(*arguments, expect=expect)
        rows = table(project, "odcs_results where checked_at = (select max(checked_at) from main.odcs_results)")
        seen.rows[name] = {(row["node_name"], row["clause"]): row for row in rows}
        assert len(rows) == len(seen.rows[name]), "a clause was recorded twice"

    load(project, orders=10)
    run("good", "build", expect=0)
    load(project, orders=20, bad=True)
    run("bad", "build", "--exclude", "package:dbt_odcs", expect=1)
    seen.status = {(row["node_name"], row["clause"]): row for row in table(project, "odcs_clause_status")}
    seen.open_incidents = table(project, "odcs_incidents")
    project.odcs("report", "--out", "with_history")
    (project.root / "target/run/dbt_odcs/dbt_project.yml").rename(project.root / "target/aside")
    project.odcs("report", "--out", "latest_run")
    load(project, orders=20)
    run("accepted", "build", "--full-refresh", "--vars", "odcs_accept_row_change: orders", expect=0)
    return seen


def fields(row, *names):
    return tuple(row[name] for name in names)


def test_every_enforced_clause_is_recorded_once_with_its_passes(story):
    explained = story.project.odcs("explain", "--format", "json").stdout
    clauses = json.loads(explained)["clauses"]
    wanted = {(each["node"], each["id"]) for each in clauses if each["node"] and each["status"] == "enforced"}
    assert len(wanted) > 15
    assert wanted <= story.rows["good"].keys()
    assert {row["status"] for row in story.rows["good"].values()} == {"pass"}
    row = story.rows["good"]["orders", "email.completeness"]
    assert fields(row, "format_version", "stage", "measured", "limit_value") == (1, "build", 100, 90)
    assert fields(row, "contract_id", "contract_version", "owner") == ("orders", "1.0.0", "check'out \\ {{ x }}")


def test_a_run_is_one_insert(story):
    assert story.project.read("logs/dbt.log").count('"odcs_results" (format_version, ') == len(story.runs)


def test_a_blocked_build_is_recorded(story):
    rows = story.rows["bad"]
    assert fields(rows["orders", "amount.minimum"], "stage", "status", "measured") == ("blocked", "fail", 1)
    assert fields(rows["orders", "dbt.build"], "stage", "status") == ("blocked", "fail")


@pytest.mark.parametrize(
    ("node", "clause", "status"),
    [
        ("customers", "name.required", "fail"),
        ("customers", "dbt.build", "fail"),
        ("products", "price.column", "fail"),
        ("products", "extra", "fail"),
        ("raw.payments", "known_method", "fail"),
        ("raw.payments", "ids_are_numbers", "error"),
        ("raw.payments", "method.completeness", "fail"),
        ("order_totals", "dbt.build", "skipped"),
    ],
)
def test_what_dbt_itself_judged_is_recorded(story, node, clause, status):
    assert story.rows["bad"][node, clause]["status"] == status
    assert story.status[node, clause]["status"] == status


def test_no_value_of_a_row_is_kept(story):
    assert SECRET in story.runs["bad"].output
    assert SECRET not in str(table(story.project, "odcs_results"))
    pages = [*story.project.root.glob("with_history/**/*.html"), *story.project.root.glob("latest_run/**/*.html")]
    assert pages
    assert not [page for page in pages if SECRET in page.read_text()]


@pytest.mark.parametrize("site", ["with_history", "latest_run"])
@pytest.mark.parametrize(
    ("page", "clause", "verdict"),
    [
        ("orders", "amount.minimum", "fail"),
        ("orders", "dbt.build", "fail"),
        ("customers", "name.required", "fail"),
        ("products", "price.column", "fail"),
        ("payments", "known_method", "fail"),
        ("payments", "ids_are_numbers", "error"),
        ("payments", "id.column", "pass"),
    ],
)
def test_the_report_has_the_same_verdicts(story, site, page, clause, verdict):
    assert f'data-clause="{clause}" data-verdict="{verdict}"' in story.project.read(f"{site}/contracts/{page}-v1.html")


def test_the_row_count_is_held_to_the_last_good_run(story):
    first, jump, accepted = (story.rows[name]["orders", "rowCountChange"] for name in ("good", "bad", "accepted"))
    assert fields(first, "status", "measured", "baseline_rows") == ("pass", None, 10)
    assert fields(jump, "status", "measured", "baseline_rows") == ("fail", 100, 10)
    assert "from 10 to 20" in story.runs["bad"].output
    assert fields(accepted, "status", "measured", "baseline_rows") == ("pass", 100, 20)


def test_the_table_survives_a_full_refresh(story):
    assert len({row["invocation_id"] for row in table(story.project, "odcs_results")}) == 3


def test_an_incident_opens_and_recovers(story):
    def of_minimum(incidents):
        (incident,) = (row for row in incidents if row["clause"] == "amount.minimum")
        return incident

    assert fields(of_minimum(story.open_incidents), "is_open", "seconds_to_recovery") == (True, None)
    closed = of_minimum(table(story.project, "odcs_incidents"))
    assert fields(closed, "is_open", "failed_runs", "blocked_runs") == (False, 1, 1)
    assert closed["seconds_to_recovery"] == pytest.approx(
        (closed["recovered_at"] - closed["started_at"]).total_seconds(), abs=1
    )


def test_compliance_counts_only_what_was_published(story):
    levels = {row["clause"]: row for row in table(story.project, "odcs_service_levels")}
    names = ("checks", "breaches", "blocked_builds", "compliance_percent", "budget_remaining_percent")
    assert levels.keys() == {"method.completeness", "email.completeness", "placed_at.freshness"}
    assert fields(levels["method.completeness"], *names) == pytest.approx((3, 1, 0, 200 / 3, 100 / 3))
    assert fields(levels["email.completeness"], *names) == (2, 0, 1, 100, 100)


def test_coverage_names_the_public_model_without_a_contract(story):
    rows = table(story.project, "odcs_coverage")
    assert [row["node_name"] for row in rows if not row["has_contract"]] == ["loose"]
    assert {row["coverage_percent"] for row in rows} == {80}


def test_the_calendar_has_the_end_date_in_utc(story):
    (row,) = table(story.project, "odcs_deprecations")
    assert (row["node_name"], str(row["ends_at"]), row["readers"]) == ("products", "2099-01-31 00:00:00", "loose")
    assert row["days_left"] > 20_000
