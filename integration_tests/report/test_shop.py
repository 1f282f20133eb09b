"""The demo's shop, whose orders v1 is a view over v2, with a consumer in another project."""

import json
import re
from types import SimpleNamespace

import pytest

import shop_story as story
from harness.history import table
from harness.pages import Page, text_of
from harness.warehouses import DuckDB
from versions.test_mesh import Mesh

SOURCE = {"sources": [{"name": "shop", "database": "shop", "schema": "main", "tables": [{"name": "orders"}]}]}
BOARD = {"name": "board", "type": "dashboard", "owner": {"name": "cfo"}, "depends_on": ["ref('by_source')"]}
ON_TABLES = {"name": "ops", "type": "dashboard", "owner": {"name": "ops"}, "depends_on": ["ref('loose')"]}


def site(shop, *paths):
    """The pages by id and major version, the index, and the diagnostics."""
    output = json.loads(shop.odcs("report", *paths, "--out", "site", "--format", "json").stdout)
    pages = {f"{each['id']}_v{each['version'][0]}": Page(shop.root / "site", each) for each in output["contracts"]}
    return SimpleNamespace(**pages, index=shop.read("site/index.html"), diagnostics=output["diagnostics"])


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mesh")
    mesh = Mesh(folder, DuckDB(folder))
    shop, consumer = mesh.shop, mesh.consumer
    mesh.warehouse.path = shop.root / "shop.duckdb"
    story.edit(shop.root / "dbt_project.yml", "    adapters:", "    history: true\n    adapters:")
    shop.odcs("bump", "orders")
    story.reshape_version_2(shop.root)
    shop.generate()
    shop.odcs("promote", "orders")
    story.serve_version_1_from_2(shop.root)
    shop.write("models/loose.sql", "select 1 as id")
    shop.write("models/exposures.yml", {"exposures": [ON_TABLES]})
    shop.generate()
    shop.dbt("build")
    seen = SimpleNamespace(shop=shop, unparsed=site(shop, ".", "../consumer"))

    consumer.write("models/sources.yml", {**SOURCE, "exposures": [BOARD]})
    consumer.write("models/by_source.sql", "select * from {{ source('shop', 'orders') }}")
    shown = [seen.unparsed.orders_v2, seen.unparsed.orders_v1]
    seen.refs = [re.search(r"From another project (\{\{.*?\}\})", page.text)[1] for page in shown]
    consumer.write(
        "models/both.sql", "select revenue_cents, revenue_usd from {} join {} using (order_id)".format(*seen.refs)
    )
    seen.consumer_run = consumer.dbt("build")
    seen.good = site(shop, ".", "../consumer")

    shop.dbt("build", "--vars", "lost_totals_percent: 40", expect=1)
    seen.breached = site(shop, ".", "../consumer")
    seen.statuses = table(shop, "odcs_clause_status where node_id = 'model.shop.orders.v1' and clause <> 'dbt.build'")
    return seen


def test_a_view_over_a_breached_table_is_never_a_pass(seen):
    assert (seen.good.orders_v1.badge, seen.breached.orders_v2.badge) == ("Kept", "Breached")
    page = seen.breached.orders_v1
    assert (page.data["published"], "Kept" in page.clause("revenue_usd.completeness")) == ("unknown", False)
    assert "orders.v2 was rebuilt, and this view reads it" in page.readers
    assert {row["published_status"] for row in seen.statuses} == {None}


def test_a_skipped_model_links_to_the_version_that_failed(seen):
    assert re.search(r'as <a href="../contracts/orders-v2.html">orders.v2</a> failed', seen.breached.orders_v1.html)


def test_a_breach_has_its_next_steps(seen):
    steps = seen.breached.orders_v2.part('class="card steps', "</ul>")
    command = re.search(r"dbt (run-operation dbt_odcs.show_rows --args) '(.*?)' --target dev", steps)
    assert "offending row" in seen.shop.dbt(*command[1].split(), command[2]).output
    assert all(text in steps for text in ("dbt build --select orders.v2", "tolerances", "change the contract"))
    assert seen.good.orders_v2.part('class="card steps', "</ul>") is None


def test_the_refs_that_are_shown_work_in_another_project(seen):
    assert seen.refs == ["{{ ref('shop', 'orders', v=2) }}", "{{ ref('shop', 'orders', v=1) }}"]
    assert seen.consumer_run.statuses["both"] == "success"


def test_each_version_lists_its_own_readers_and_pins(seen):
    first, second = seen.good.orders_v1.text, seen.good.orders_v2.text
    assert "both model finance Pinned to v1" in first
    assert "both model finance Pinned to v2" in second
    assert "by_source model finance As the source shop.orders" in first
    assert "board dashboard finance cfo Through by_source" in first
    assert "As the source" not in second


def test_a_listed_project_without_a_manifest_gets_a_warning(seen):
    assert [each["rule"] for each in seen.unparsed.diagnostics] == ["project-not-parsed"]
    assert seen.good.diagnostics == []


def test_the_index_has_the_figures_of_each_owner(seen):
    owners = text_of(seen.breached.index.partition('id="owners"')[2].partition("</table>")[0])
    assert "All owners 57.14% 4 of 7 1 1 1 \N{EN DASH} 100%" in owners
    assert "checkout 100% 2 of 2 1 1 1" in owners
    assert "No contract: by_source, loose, revenue_by_status" in owners
    rows = table(seen.shop, "odcs_coverage")
    assert [row["node_name"] for row in rows if not row["has_contract"]] == ["loose"]
