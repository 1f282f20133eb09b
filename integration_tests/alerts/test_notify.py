"""Real dbt on DuckDB, then real Apprise to webhooks on loopback."""

import json
import shlex

import pytest
from click.testing import CliRunner

from alerts.shop import SECRET, load, open_shop, write_contracts
from dbt_odcs.cli import cli
from harness.inboxes import inbox, stand_in_for_vendors
from harness.project import contract, options

ROUTES = [{"url_env": "ALL"}, {"url_env": "ALL", "owner": "checkout"}, {"url_env": "CHECKOUT", "owner": "Checkout"}]


@pytest.fixture
def hooks(monkeypatch):
    with inbox() as everyone, inbox() as checkout, inbox() as pager:
        stand_in_for_vendors(pager, monkeypatch)
        monkeypatch.setenv("ALL", everyone.address)
        monkeypatch.setenv("CHECKOUT", f"{checkout.address} pagerduty://routing@dummy")
        yield everyone, checkout, pager


def notify(project, *arguments, expect=0):
    done = CliRunner().invoke(cli, ["notify", "--project-dir", str(project.root), *arguments])
    assert done.exit_code == expect, done.output
    assert "t0ps3cret" not in done.output
    return done.output


def test_without_history_only_evidence_ends_an_incident(new_project, hooks):
    everyone, checkout, pager = hooks
    project = open_shop(new_project("duckdb", settings={"alerts": ROUTES, "site_url": "https://example.com/shop/"}))
    load(project, "orders", "payments")
    project.dbt("build", expect=1)
    assert "Would send to CHECKOUT: Breached: orders 1.0.0" in notify(project, "--dry-run")
    board = {"resource_type": "exposure", "package_name": "finance", "name": "board"}
    exposures = {"exposure.finance.board": board | {"depends_on": {"nodes": ["model.shop.orders.v1"]}}}
    ledger = exposures["exposure.finance.board"] | {"resource_type": "model", "name": "ledger"}
    nodes = {f"model.finance.ledger.v{version}": ledger | {"version": version} for version in (1, 2)}
    manifest = {"metadata": {"project_name": "finance"}, "nodes": nodes, "exposures": exposures}
    project.write("finance.json", json.dumps(manifest))
    shown = notify(project, "--dry-run", "--consumer", str(project.root / "finance.json"))
    assert "Read by: board, ledger v1, ledger v2, revenue" in shown
    notify(project)
    assert everyone.titles() == ["Breached: orders 1.0.0 (shop)", "Breached: payments 1.0.0 (shop)"]
    [sent] = checkout.take()
    what, rows, *footer = sent["message"].split("\n")
    assert what.startswith(
        "• orders [status.enum]: status has 1 row with a value that is not allowed, the contract promises one of"
    )
    assert what.endswith(" UTC. Readers have these rows.")
    assert footer == ["Owner: checkout", "Read by: revenue", "https://example.com/shop/contracts/orders-v1.html"]
    kept = project.read("target/dbt_odcs_alerts.json") + json.dumps(sent)
    assert [text for text in (SECRET, "t0ps3cret", "<!channel>") if text in kept] == []
    assert SECRET in project.dbt(*shlex.split(rows)[4:]).output
    assert "no-results" in notify(project)

    write_contracts(project, "block", "1.1.0")
    project.dbt("build", "--select", "orders", expect=1)
    notify(project)
    [sent] = everyone.take()
    assert sent["title"] == "Breached: orders 1.1.0 (shop)"
    assert "The new rows were not published" in sent["message"]
    assert what in sent["message"]

    load(project)
    project.dbt("retry")
    notify(project)
    assert everyone.titles() == ["Recovered: orders 1.1.0 (shop)"]

    load(project, "orders")
    project.dbt("build", "--select", "orders", expect=1)
    notify(project)
    project.dbt("test", "--select", "orders")
    notify(project)
    assert everyone.titles() == ["Build blocked: orders 1.1.0 (shop)"]

    # The database's error quotes a row, and the run reaches no check.
    project.warehouse.sql("create or replace table main.raw_orders as select status as id, status from main.raw_orders")
    project.write(
        "models/orders.sql", "{{ config(materialized='table') }} select id::int as id, status from raw_orders"
    )
    assert SECRET in project.dbt("run", "--select", "orders", expect=1).output
    notify(project)
    [sent] = everyone.take()
    assert (sent["title"], SECRET in sent["message"]) == ("Error: orders 1.1.0 (shop)", False)

    project.dbt("clean")
    load(project)
    project.dbt("build")
    for _ in range(2):
        notify(project)
    events = pager.take()
    assert [each["event_action"] for each in events] == ["trigger", "trigger", "resolve"] * 2
    assert (len({each["dedup_key"] for each in events}), everyone.take()) == (1, [])


def test_with_history_nothing_is_lost_or_repeated(new_project, hooks, tmp_path):
    everyone, checkout, _ = hooks
    project = open_shop(new_project("duckdb", settings={"alerts": ROUTES, "history": True}))
    profile = project.warehouse.profile
    project.write("profiles.yml", {"shop": {"target": "prod", "outputs": {"prod": profile, "dev": profile}}})

    def build(*bad, arguments=("--select", "orders")):
        load(project, *bad)
        project.dbt("build", *arguments, expect=len(bad))

    checkout.answer = lambda body: 503
    build("orders", arguments=())
    assert "1 message waits" in notify(project, expect=2)
    assert everyone.titles() == ["Breached: orders 1.0.0 (shop, prod)"]
    build("orders")
    notify(project, expect=2)
    build(arguments=("--select", "orders", "--target", "dev"))
    notify(project, expect=2)
    assert everyone.titles() == []
    build()
    notify(project, expect=2)
    checkout.answer = lambda body: 200
    notify(project)
    assert everyone.titles() == ["Recovered: orders 1.0.0 (shop, prod)"]
    assert [title.split(":")[0] for title in checkout.titles()] == ["Breached", "Recovered"]

    build("orders")
    build()
    for arguments in [(), (), ("--state", str(tmp_path / "fresh/runner.json"))]:
        notify(project, *arguments)
    between, after_a_loss = everyone.take()
    assert between == after_a_loss
    assert (
        between["message"].count("[status.enum] failed from") == between["message"].count("Readers had the rows") == 1
    )


def test_a_run_that_cannot_see_the_rows_ends_nothing(new_project, hooks):
    everyone, _, pager = hooks
    project = new_project("duckdb", settings={"alerts": ROUTES})
    amount = {"name": "amount", "logicalType": "integer", "primaryKey": True, "logicalTypeOptions": {"minimum": 0}}
    merges = "{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='amount') }}"
    project.write("models/orders.sql", f"{merges} select * from main.raw")
    project.write("models/twin.sql", "select 1::bigint as amount")
    project.write("contracts/twin.yaml", contract("twin", [amount], id="orders"))

    def generate(**given):
        project.write("contracts/orders.yaml", contract("orders", [amount], customProperties=options(**given)))
        project.generate()

    def after(*commands, lowest=0):
        project.warehouse.sql(f"create or replace table main.raw as select range as amount from range({lowest}, 99)")
        for command in commands:
            project.dbt(*command.split(), "--exclude", "twin", expect=None)
        notify(project)
        return [title.split(":")[0] for title in everyone.titles()]

    # Neither the twin of its id, nor history that is turned on, nor a good batch.
    generate()
    assert after("build", lowest=-1) == ["Breached"]
    assert after() == []
    project.configure(alerts=ROUTES, history=True)
    generate(on_violation="quarantine", scope="batch")
    assert after("build") == []
    project.warehouse.sql("delete from main.orders where amount < 0")
    assert after("test") == ["Recovered"]
    events = pager.take()
    assert [each["event_action"] for each in events if each["dedup_key"] == events[0]["dedup_key"]] == [
        "trigger",
        "resolve",
    ]

    # A test does not see held rows.
    assert after("run", "test", lowest=-1) == ["Warning"]
    project.configure(alerts=ROUTES)
    assert after("test") == []
    assert after("run") == ["Warning"]  # the last build held no row, and the earlier one is still there
    project.warehouse.sql("delete from main.orders__quarantine")
    assert after("run") == ["Recovered"]

    # Nor is it a recovery when the clause goes.
    generate()
    assert after("build", lowest=-1) == ["Breached"]
    del amount["logicalTypeOptions"]
    generate()
    assert after("test") == ["No longer watched"]


def test_a_dry_run_needs_no_setting(new_project):
    project = open_shop(new_project("duckdb"))
    load(project, "orders")
    project.dbt("build", expect=1)
    assert "Would send to ALERTS_URL: Breached: orders 1.0.0" in notify(project, "--dry-run")
    assert "no-alerts" in notify(project, expect=2)
