"""The metrics of real builds, in promtool, and in Prometheus through the node exporter."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from alerts.shop import SECRET, load, open_shop, write_contracts
from exports.documented import block
from harness.environments import program
from harness.project import REPOSITORY
from harness.warehouses import free_port


@pytest.fixture(scope="module")
def shop(new_project):
    """`good.prom` is of a good build. Then `orders` was blocked, and `payments` broke its service level."""
    project = open_shop(new_project("duckdb", settings={"history": True}))
    write_contracts(project, "block")
    load(project)
    project.dbt("build")
    project.odcs("metrics", "--out", "good.prom")
    load(project, "orders", "payments")
    project.dbt("build", expect=1)
    return project


def samples(text, name, *labels):
    family = next((each for each in text_string_to_metric_families(text) if each.name == f"dbt_odcs_{name}"), None)
    return {tuple(map(each.labels.get, labels)): each.value for each in family.samples} if family else {}


def test_each_clause_has_its_status_value_limit_time_and_budget(shop):
    text, clause = shop.odcs("metrics").stdout, ("method.completeness",)
    statuses = samples(text, "clause_status", "clause", "status")
    assert [key for key in statuses if key[1] != "pass"] == [(*clause, "fail")]
    assert ("status.enum", "pass") in statuses
    assert samples(text, "clause_blocking", "clause", "owner", "major", "version") == {
        ("status.enum", "checkout", "1", "1.0.0"): 1
    }
    assert [samples(text, name, "clause")[clause] for name in ("clause_value", "clause_limit")] == [0, 90]
    assert 0 < time.time() - samples(text, "clause_last_check_timestamp_seconds", "clause")[clause] < 3600
    [(budget,)] = shop.warehouse.sql("select budget_remaining_percent from odcs_service_levels")
    assert samples(text, "error_budget_remaining_ratio", "clause") == {clause: pytest.approx(float(budget) / 100)}
    assert samples(text, "compliance_ratio", "owner") == {('Fin"ance \\ ##\\[x]',): 0.5}
    assert samples(shop.read("good.prom"), "clause_blocking") == {}
    assert SECRET not in text


def test_the_recipe_holds_a_release_only_while_a_budget_is_spent_or_unknown(shop):
    script = block("guides/metrics.md", "hold_release.sh")
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(script, contract):
        done = subprocess.run(["sh", "-c", script, "-", contract], cwd=shop.root, env=env, capture_output=True)
        return done.returncode, done.stdout.decode().splitlines()[-1:]

    for file in (shop.root / "target/run/dbt_odcs/dbt_project.yml/hooks").iterdir():
        file.unlink()  # as in a fresh checkout
    code, [line] = run(script, "payments")
    assert (code, line[:7]) == (1, "Spent: ")
    when_good = script[script.index("awk") :].replace("budgets.prom", "good.prom")
    assert run(when_good, "payments") == (0, [])
    assert run(when_good, "payment") == (1, ["No error budget is known"])


def promtool(*arguments, **keywords):
    done = subprocess.run([program("prometheus", "promtool"), *arguments], capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.extended
def test_promtool_accepts_the_metrics_and_proves_the_rules(shop):
    promtool("check", "metrics", input=shop.odcs("metrics").stdout)
    promtool("test", "rules", Path(__file__).with_name("rules_test.yml"))


@contextmanager
def serving(name, *arguments):
    host = f"127.0.0.1:{free_port()}"
    with subprocess.Popen([program("prometheus", name), f"--web.listen-address={host}", *arguments]) as server:
        try:
            yield host
        finally:
            server.terminate()


@pytest.mark.extended
def test_prometheus_scrapes_the_file_and_fires(shop, tmp_path):
    def wait_for(query, expected):
        found, deadline = None, time.monotonic() + 90
        while found != expected and time.monotonic() < deadline:
            time.sleep(0.2)
            with suppress(requests.RequestException):
                answer = requests.get(f"http://{prometheus}/api/v1/query", {"query": query}).json()
                found = {
                    (each["metric"].get("alertname"), each["metric"]["contract"]) for each in answer["data"]["result"]
                }
        assert found == expected

    (tmp_path / "shop.prom").write_text(shop.read("good.prom"))
    only_files = "--collector.disable-defaults", "--collector.textfile", f"--collector.textfile.directory={tmp_path}"
    with serving("prometheus-node-exporter", *only_files) as exporter:
        config = {
            "global": {"scrape_interval": "200ms", "evaluation_interval": "200ms"},
            "rule_files": [str(REPOSITORY / "prometheus/rules.yml")],
            "scrape_configs": [{"job_name": "node", "static_configs": [{"targets": [exporter]}]}],
        }
        shop.write("prometheus.yml", config)
        files = f"--config.file={shop.root}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/data"
        with serving("prometheus", *files) as prometheus:
            firing = 'ALERTS{alertstate="firing"}'
            wait_for(f"dbt_odcs_error_budget_remaining_ratio == 1 or {firing}", {(None, "payments")})
            shop.odcs("metrics", "--out", str(tmp_path / "shop.prom"))
            alerts = {"Breached": "payments", "BudgetBurningFast": "payments", "BuildBlocked": "orders"}
            wait_for(firing, {(f"DataContract{name}", contract) for name, contract in alerts.items()})
