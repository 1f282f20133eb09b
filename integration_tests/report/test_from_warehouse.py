"""A scheduled job in a fresh checkout, which has the history table and no target folder."""

import json
import shutil
from datetime import datetime, timedelta, timezone

import pytest

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.project.commands.status import read_health
from dbt_odcs.project.files.root import open_project
from harness.asking import ask
from harness.history import add_past_runs, table
from harness.pages import Page, pages_of, text_of
from harness.project import contract, options
from harness.systems import on

COLUMNS = [{"name": "amount", "physicalType": "integer"}, {"name": "placed_at", "physicalType": "timestamptz"}]
ROWS = "select cast({{ env_var('AMOUNT', 1) }} as integer) as amount, now() as placed_at"
SETTINGS = {"history": True, "alerts": [{"url_env": "ALERTS"}]}


def promise(project, name, sql=None, columns=COLUMNS, **chosen):
    levels = [{"property": "latency", "value": 1, "unit": "d", "element": f"{name}.placed_at"}]
    levels += [{"property": "completeness", "value": 90, "unit": "percent", "element": f"{name}.amount"}]
    written = contract(name, columns, slaProperties=levels, customProperties=options(**chosen))
    project.write(f"contracts/{name}.yaml", written)
    if sql:
        project.write(f"models/{name}.sql", sql)


def fresh(project, *arguments, expect=0):
    shutil.rmtree(project.root / "target", ignore_errors=True)
    return json.loads(ask(project, *arguments, "--from-warehouse", "--format", "json", expect=expect))


def titles(output):
    return sorted(message["title"].removesuffix(" 1.0.0 (shop, dev)") for message in output["messages"])


@pytest.mark.parametrize("system", on("duckdb", "postgres", "dbt-v2"))
def test_alerts_site_and_metrics_need_only_the_table(new_project, system):
    project = new_project(system, settings=SETTINGS)
    promise(project, "orders", ROWS, on_violation="block")
    promise(project, "idle", ROWS)
    promise(project, "over_idle", "select * from {{ ref('idle') }}", config={"materialized": "view"})
    project.write("models/reader.sql", "select * from {{ ref('orders') }}")
    project.generate()
    (fault,) = fresh(project, "metrics", expect=2)["diagnostics"]
    assert (fault["rule"], fault["message"][:17]) == ("missing-history", "There is no table")

    project.dbt("build")
    project.dbt("build", "--select", "orders", env={"AMOUNT": "null"}, expect=1)
    project.warehouse.sql(
        "update main.odcs_results set checked_at = checked_at - interval '2 days' where node_name <> 'orders'"
    )
    before = table(project, "odcs_results")

    output = fresh(project, "notify", "--dry-run", "--target", "dev")
    assert titles(output) == ["Breached: idle", "Breached: over_idle", "Build blocked: orders"]
    assert "Read by: reader" in str(output)
    contracts = fresh(project, "report", "--out", "site")["contracts"]
    pages = {each["id"]: Page(project.root / "site", each) for each in contracts}
    assert [page.badge for page in pages.values()] == ["Overdue", "Build blocked", "Overdue"]
    assert "orders__rejected" in pages["orders"].part('class="card steps', "</ul>")
    assert 'class="fail"' not in pages["orders"].html, "a blocked build is not shown as a breach"
    row = text_of(project.read("site/index.html").partition('href="contracts/orders-v1.html"')[2].partition("</tr>")[0])
    assert row.endswith("1 incident")
    assert 'status="blocked"' in fresh(project, "metrics")["metrics"]
    assert table(project, "odcs_results") == before


def test_the_wrong_target_is_an_error_that_names_the_right_one(new_project):
    project = new_project("duckdb", settings={**SETTINGS, "targets": {"off": {"history": False}}})
    outputs = dict.fromkeys(("dev", "prod", "off"), project.warehouse.profile)
    project.write("profiles.yml", {"shop": {"target": "dev", "outputs": outputs}})
    promise(project, "orders", ROWS)
    project.generate()
    project.dbt("build", "--select", "orders", "--target", "prod")

    assert "It has results of `prod` with the schema `main`" in str(fresh(project, "notify", "--dry-run", expect=2))
    assert "History is off for the target `off`" in str(fresh(project, "metrics", "--target", "off", expect=2))
    assert "only --from-warehouse" in project.odcs("metrics", "--target", "prod", expect=2).stderr
    # The real program, and the real dbt.
    done = project.odcs("metrics", "--from-warehouse", "--target", "prod", "--profiles-dir", ".")
    assert 'status="pass",target="prod"' in done.stdout
    assert not (project.root / "target/run_results.json").exists()


def test_one_window_up_to_now_and_every_incident(new_project):
    """The last run was three days ago. Before it, a clause failed in every other run, and once for 30 hours."""
    project = new_project("duckdb", settings={"history": True})
    promise(project, "orders", ROWS)
    project.generate()
    project.dbt("build")
    add_past_runs(project, 32 * 24, "true", "1 hour")
    hours = "date_diff('minute', checked_at, (select max(checked_at) from main.odcs_results)) // 60"
    project.warehouse.sql(
        "update main.odcs_results set status = 'fail', measured = 60 where clause = 'amount.completeness'"
        f" and ({hours} < 120 and {hours} % 2 = 1 or {hours} between 200 and 229 or {hours} between 700 and 710)"
    )
    project.dbt("run", "--select", "odcs_results")
    project.warehouse.sql("update main.odcs_results set checked_at = checked_at - interval '3 days 30 minutes'")
    later = datetime.now(timezone.utc) + timedelta(days=3, minutes=30)

    from_copy = read_health(open_project(project.root), Diagnostics(), now=later).contracts[0]
    (page,) = (Page(project.root / "site", each) for each in fresh(project, "report", "--out", "site")["contracts"])
    (level,) = table(project, "odcs_service_levels where clause = 'amount.completeness'")
    (clause,) = (each for each in from_copy.clauses if each.id == "amount.completeness")
    assert clause.budget[:2] == (level["checks"], level["breaches"]) == (648, 90)
    assert "amount.completeness 86.11% " in page.part('class="levels', "</table>")
    assert page.html.count("Reached readers") == 62  # with the table's being overdue
    assert "30 h 30 Reached readers" in page.part('class="incidents', "</table>")
    assert "62 incidents" in project.read("site/index.html")


@pytest.mark.parametrize("history", [True, False])
def test_a_stale_source_is_alerted_after_dbt_source_freshness(new_project, history):
    project = new_project("duckdb", settings={**SETTINGS, "history": history})
    promise(project, "events", source={"name": "raw", "schema": "main"})
    project.write("models/other.sql", "select 1 as id")
    project.generate()

    def after(hours, *command, expect=0):
        rows = f"select 1 as amount, now() - interval '{hours} hours' as placed_at"
        project.warehouse.sql(f"create or replace table main.events as {rows}")
        project.dbt(*command, expect=expect)
        return pages_of(project)["events"]

    page = after(30, "source", "freshness", expect=1)
    assert "placed_at is 30h old, the contract promises at most 1d" in page.readers
    assert "Breached: events" in project.odcs("notify", "--dry-run").stdout
    assert after(30, "run", "--select", "other").data["status"] == "fail"
    assert after(1, "test").data["status"] == "pass"
    assert after(1, "run", "--select", "other").data["status"] != "fail"
    if history:
        rows = table(project, "odcs_results where clause = 'placed_at.freshness' order by checked_at")
        assert [(row["status"], row["limit_value"]) for row in rows] == [("fail", 86400), ("pass", 86400)]
    project.warehouse.sql("delete from main.events")
    project.dbt("source", "freshness", expect=1)
    assert "placed_at has no value up to now" in pages_of(project)["events"].readers


def test_a_model_that_dbt_state_reuses_has_not_failed(new_project):
    """dbt State does not run here, so its statuses are written into run_results.json."""
    project = new_project("duckdb")
    for name in ("reused", "cloned", "warned"):
        promise(project, name, ROWS)
    project.generate()
    project.dbt("build")
    run = json.loads(project.read("target/run_results.json"))
    edits = {"reused": ("reused", "No new changes"), "cloned": ("reused", "Cloned from cached"), "warned": ("warn", "")}
    for result in (each for each in run["results"] if each["unique_id"].startswith("model.")):
        result["status"], result["message"] = edits[result["unique_id"].split(".")[2]]
    project.write("target/run_results.json", json.dumps(run))
    found = {name: (page.data["status"], page.data["last_attempt"]) for name, page in pages_of(project).items()}
    assert found == {"reused": ("pass", None), "cloned": ("pass", "published"), "warned": ("pass", "published")}
