"""The README's "Use it in your project", followed with its own blocks."""

import re
import shlex
import shutil

import pytest
import yaml

from harness.project import REPOSITORY

README = (REPOSITORY / "README.md").read_text(encoding="utf-8")
ORDERS = """
select cast(n as bigint) as order_id, now() as ordered_at,
    cast(case when n > {{ var('nulls', 0) }} then n end as numeric(12,2)) as revenue_usd
from generate_series(1, 5) as numbers(n)
"""


def block(holding):
    return next(text for text in re.findall(r"(?ms)^```\w+\n(.*?)^```", README) if holding in text)


def follow(project, script, cold=False):
    """What each command printed. Each must succeed."""
    printed = []
    for command in re.split("\n|&&", script.strip()):
        program, *arguments = shlex.split(command, comments=True)
        if program == "dbt":
            printed.append(project.dbt(*arguments, cold=cold).output)
        else:
            printed.append(project.odcs(*{"generate-dbt": ["generate"], "dbt-odcs": []}[program], *arguments).stdout)
    return printed


@pytest.fixture
def shop(new_project, adapter, tmp_path):
    """A project beside a clone, with one model and the README's packages and settings."""
    (tmp_path / "dbt-odcs").symlink_to(REPOSITORY)
    (tmp_path / "shop").mkdir()
    settings = yaml.safe_load(re.sub(r"\[\w+\]", f"[{adapter}]", block("adapters:")))["vars"]["dbt_odcs"]
    project = new_project(adapter, tmp_path / "shop", settings=settings)
    shutil.rmtree(project.root / "dbt_packages")
    project.write("packages.yml", block("packages:"))
    project.write("models/orders.sql", ORDERS)
    return project


def test_a_model_is_adopted(shop):
    follow(shop, block("dbt-odcs adopt"))
    assert "revenue_usd" in shop.read("contracts/orders.odcs.yaml")
    assert shop.dbt("build").statuses["orders_v1_drift"] == "pass"
    shop.write("models/orders.sql", ORDERS.replace("as revenue_usd", "as revenue"))
    assert "missing in definition" in shop.dbt("build", expect=1).output


def test_the_contract_builds_and_a_null_spike_is_worded_as_shown(shop, adapter):
    """On DuckDB, this is the build that a user's dbt runs: a new process, with nothing of the harness in it."""
    shop.dbt("deps")
    shop.write("contracts/orders.odcs.yaml", block("kind: DataContract"))
    _, built, explained = follow(shop, block("dbt-odcs explain"), cold=adapter == "duckdb")
    assert "PASS orders_v1_completeness" in built
    assert "revenue_usd.completeness" in explained
    assert block("the contract promises") in shop.dbt("build", "--vars", "nulls: 2", expect=1).output
