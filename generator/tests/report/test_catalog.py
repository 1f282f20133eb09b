"""What the site says of contracts, whatever their results: addresses, refs, endings, scope and several projects."""

import json
from datetime import date, timedelta

import pytest
import yaml
from click.testing import CliRunner

from dbt_odcs.cli import cli
from harness.inboxes import inbox
from harness.pages import Page
from harness.project import contract, options

ID = {"id": "key", "name": "id", "physicalType": "integer"}
AT = {"name": "at", "physicalType": "timestamp"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    def write(path, content):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content if isinstance(content, str) else yaml.safe_dump(content), "utf-8")

    return write


@pytest.fixture
def project(write):
    def project(name, *models, **settings):
        write(f"{name}/dbt_project.yml", {"name": name, "vars": {"dbt_odcs": {"adapters": ["duckdb"], **settings}}})
        for model in models:
            write(f"{name}/models/{model}.sql", "select 1 as id")

    return project


def run(*paths, expect=0):
    result = CliRunner().invoke(cli, ["report", *paths, "--out", "site", "--format", "json"])
    assert result.exit_code == expect, result.output
    return json.loads(result.output)


@pytest.fixture
def pages(folder):
    return lambda *paths: [Page(folder / "site", each) for each in run(*paths)["contracts"]]


def test_an_address_does_not_move_as_contracts_are_added(write, pages):
    addresses = {}
    for number, id_ in enumerate(["注文", "заказы", "orders", "Orders", "a/b", "a:b", "x" * 300, "x" * 301]):
        write(f"contracts/{9 - number}.yaml", contract("orders", [ID], id=id_))
        found = {page.data["id"]: page.data["page"] for page in pages("contracts")}
        assert addresses.items() < found.items()
        addresses = found
    assert len({address.lower() for address in addresses.values()}) == 8
    assert addresses["orders"] == "contracts/orders-v1.html"


@pytest.mark.parametrize(
    ("more", "config", "inside", "outside"),
    [
        ({}, "", "ref('orders', v=1)", "{{ ref('shop', 'orders', v=1) }}"),
        ({"version": "0.3.0"}, "", "ref('orders', v='0')", "{{ ref('shop', 'orders', v='0') }}"),
        ({}, "{{ config(access='protected') }}", "ref('orders', v=1)", "It cannot be read, as the model is protected"),
        ({"customProperties": options(internal=True)}, "", "ref('orders')", "as the model is protected"),
    ],
)
def test_only_a_ref_that_works_is_offered(project, write, pages, more, config, inside, outside):
    project("shop")
    write("shop/models/orders.sql", f"{config} select 1 as id")
    write("shop/contracts/orders.yaml", contract("orders", [ID], **more))
    (page,) = pages("shop")
    own, other = page.part('class="card use"', "<h2>").split("From another project")
    assert inside in own
    assert outside in other


def test_a_masked_view_is_offered(project, write, pages):
    project("shop", "orders")
    secret = {**ID, "classification": "pii"}
    write("shop/contracts/orders.yaml", contract("orders", [secret], customProperties=options(masked_view=True)))
    assert "Without its sensitive values {{ ref('orders_masked') }}" in pages("shop")[0].text


def test_a_deprecated_version_begins_with_its_end(project, write, pages):
    project("shop", "orders", "orders_v2")
    end = [{"property": "endOfSupport", "value": "2099-01-31"}]
    write("shop/contracts/1.yaml", contract("orders", [ID, AT], status="deprecated", slaProperties=end))
    write("shop/contracts/2.yaml", contract("orders", [{**ID, "name": "number"}], version="2.0.0"))
    old, new = pages("shop")
    assert old.part("</h1", '<dl class="card facts">') == (
        "This version ends on 31 Jan 2099. Its replacement is version 2.0.0: {{ ref('orders', v=2) }}"
        " orders.at is removed orders.id is renamed to number"
    )
    assert new.part("</h1", '<dl class="card facts">') == ""


def test_scope_and_tolerances_are_shown(project, write, pages):
    tolerance = {"model": "orders", "clause": "id.unique", "max_rows": 3, "expires": "2099-01-31", "reason": "Imports"}
    project("shop", "orders", tolerances=[tolerance])
    scope = options(filter="id > 0", window={"column": "at", "last": "3 days"})
    write("shop/contracts/orders.yaml", contract("orders", [{**ID, "unique": True}, AT], customProperties=scope))
    (page,) = pages("shop")
    assert page.part('class="card facts scope"', "</dl>") == (
        "Filter Only rows where id > 0 Window Only rows with at in the last 3d"
        " Tolerance, until 31 Jan 2099 id.unique, up to 3 rows: Imports"
    )
    assert page.clause("id.unique").endswith("filter and window")
    assert "filter" not in page.clause("id.column")


def test_a_range_that_the_warehouse_does_not_keep_is_a_clause(project, write, pages):
    project("shop", "orders", adapters=["bigquery"])
    write("shop/contracts/orders.yaml", contract("orders", [ID]))
    assert "Within the range of integer" in pages("shop")[0].clause("id.range")


def test_projects_that_share_a_repository_give_one_page_a_contract(project, write, pages):
    for name, model in (("shop", "orders"), ("finance", "refunds"), ("ads", "clicks")):
        project(name, model, contract_paths=["../central"])
        write(f"central/{model}.yaml", contract(model, [ID], customProperties=options(project=name)))

    def listed(*paths):
        return [(page.data["project"], page.data["page"].removeprefix("contracts/")) for page in pages(*paths)]

    assert listed("shop") == [("shop", "orders-v1.html")]
    assert listed("shop", "finance", "central") == [
        ("shop", "orders-v1.html"),
        ("finance", "refunds-v1.html"),
        (None, "clicks-v1.html"),
    ]


def test_two_projects_may_each_have_a_contract_of_one_id(project, write, pages):
    for name in ("shop", "outlet"):
        project(name, "orders")
        write(f"{name}/contracts/orders.yaml", contract("orders", [ID]))
    shop, outlet = pages("shop", "outlet")
    assert "ref('shop', " in shop.text
    assert "ref('outlet', " in outlet.text
    assert outlet.data["page"] not in shop.html


def test_a_folder_of_contracts_needs_no_project(write, pages):
    write("central/orders.yaml", contract("orders", [ID]))
    expects = options(expects={"id": "orders", "version": 1})
    write("central/needs.yaml", contract("orders", [{**ID, "required": True}], id="needs", customProperties=expects))
    (page,) = pages("central")
    assert (page.badge, page.clause("id.column")) == ("Not checked", "Not checked id.column Present, as integer")
    assert "needs Not all" in page.part('id="expectations"', "</table>")
    assert "ref(" not in page.text


def test_only_a_project_with_contracts_is_missing_results(project, write):
    project("shop", "orders")
    project("reader")
    write("shop/contracts/orders.yaml", contract("orders", [ID]))
    (warning,) = (each for each in run("shop", "reader")["diagnostics"] if each["rule"] != "project-not-parsed")
    assert "in shop/target/" in warning["message"]


@pytest.mark.parametrize(("path", "named"), [("nowhere", "nowhere"), ("empty", "empty"), ("shop", "shop/contracts/")])
def test_a_bad_path_among_several_is_named(project, write, folder, path, named):
    project("good")
    project("shop", "orders")
    write("shop/contracts/orders.yaml", contract("orders", [ID], version="one"))
    write("empty/notes.txt", "")
    (error,) = run("good", path, expect=2)["diagnostics"]
    assert named in f"{error['path']} {error['message']}"
    assert not (folder / "site").exists()


def test_the_end_of_a_column_is_on_its_page_and_is_sent_once(project, write, pages, monkeypatch):
    project("shop", "orders", alerts=[{"url_env": "ALERTS"}])
    end = {"property": "endOfSupport", "value": str(date.today() + timedelta(days=5)), "element": "orders.at"}
    write("shop/contracts/orders.yaml", contract("orders", [ID, {**AT, "deprecated": True}], slaProperties=[end]))
    (page,) = pages("shop")
    assert page.part('class="card ending', "</b>").startswith("orders.at ends on")
    assert "This version" not in page.text

    with inbox() as owner:
        monkeypatch.setenv("ALERTS", owner.address)
        for _ in range(2):
            assert CliRunner().invoke(cli, ["notify", "--project-dir", "shop"]).exit_code == 0
        (sent,) = owner.take()
    assert (sent["title"], sent["message"][:19]) == ("Ends soon: orders 1.0.0 (shop)", "• orders.at ends on")
