"""`diff` against the manifests that dbt really writes, for a producer and for a consumer joined by dbt-loom."""

import json

import pytest

from harness.project import contract, options

COLUMNS = [{"name": "id", "physicalType": "integer"}, {"name": "amount", "physicalType": "integer"}]
PINNED = "{{ ref('orders', v=1) }}"


def versioned(data_type):
    columns = [{"name": "id", "data_type": "integer"}, {"name": "amount", "data_type": data_type}]
    config = {"access": "public", "contract": {"enforced": True}, "materialized": "table"}
    versions = [{"v": 1, "defined_in": "orders", "config": {"alias": "orders"}}]
    return {"models": [{"name": "orders", "config": config, "columns": columns, "versions": versions}]}


@pytest.fixture(scope="module")
def shop(new_project):
    shop = new_project("duckdb")
    shop.write("old/orders.yaml", contract("orders", COLUMNS))
    shop.write("models/orders.yml", versioned("integer"))
    for name, sql in {
        "orders": "select 1 as id, 2 as amount",
        "staged": f"select * from {PINNED}",
        "totals": "select sum(amount) as total from {{ ref('staged') }}",
        "report": "select total from {{ ref('totals') }}",
        "counts": "select count(id) as n from {{ ref('staged') }}",
        "ids": "with o as (select * from {{ ref('orders') }}) select id from o",
        "dump": f"select to_json(o) as j from {PINNED} o",
        "clicks": "select page from {{ source('web', 'visits') }}",
    }.items():
        shop.write(f"models/{name}.sql", sql)
    exposure = {"type": "dashboard", "owner": {"name": "Sales"}}
    shop.write(
        "models/others.yml",
        {
            "groups": [{"name": "money", "owner": {"name": "Money", "email": "money@example.com"}}],
            "sources": [{"name": "web", "tables": [{"name": "visits"}]}],
            "models": [
                {"name": "totals", "config": {"group": "money"}},
                {"name": "report", "config": {"access": "public", "meta": {"owner": "Reports"}}},
            ],
            "exposures": [
                {"name": "board", "depends_on": ["ref('report')"], **exposure},
                {"name": "tally", "depends_on": ["ref('counts')"], **exposure},
            ],
        },
    )
    shop.dbt("compile")
    shop.write("prod/manifest.json", shop.read("target/manifest.json"))
    return shop


@pytest.fixture(scope="module")
def finance(new_project, shop):
    finance = new_project("duckdb", name="finance")
    source = {"name": "shop", "type": "file", "config": {"path": str(shop.root / "prod/manifest.json")}}
    finance.write("dbt_loom.config.yml", {"manifests": [source]})
    finance.write("models/revenue.sql", "select amount from {{ ref('shop', 'orders', v='1') }}")
    finance.write("models/follower.sql", "select amount from {{ ref('shop', 'orders') }}")
    finance.write("models/keys.sql", "select id from {{ ref('shop', 'orders', v=1) }}")
    finance.dbt("compile")
    return finance.root / "target/manifest.json"


def consumers(shop, new, *arguments):
    shop.write("new/orders.yaml", new)
    arguments = ("diff", "old", "new", "--manifest", "prod/manifest.json", "--format", "json", *arguments)
    [verdict] = json.loads(shop.odcs(*map(str, arguments), expect=None).stdout)["contracts"]
    return {each.pop("unique_id"): each for each in verdict["consumers"]}


def test_a_column_change_lists_only_those_who_may_read_it(shop, finance):
    found = consumers(shop, contract("orders", COLUMNS[:1]), "--consumer", finance)
    assert {
        name: (each["owner"], each["pin"], each["reads"], each["through"], each["doubt"])
        for name, each in found.items()
    } == {
        "model.shop.staged": (None, "1", ["amount"], None, None),
        "model.shop.totals": ("Money <money@example.com>", "1", ["amount"], "shop.staged", None),
        "model.shop.report": ("Reports", "1", [], "shop.totals", None),
        "exposure.shop.board": ("Sales", "1", [], "shop.report", None),
        "model.shop.dump": (None, "1", [], None, "it uses whole rows"),
        "model.finance.revenue": (None, "1", ["amount"], None, None),
        "model.finance.follower": (None, None, ["amount"], None, None),
    }
    text = shop.odcs("diff", "old", "new", expect=1).stdout
    assert "model shop.dump: no owner; pins orders v1; cannot tell which columns it needs (it uses whole rows)" in text
    assert "Reading no changed column: shop.ids, shop.counts" in text


def test_a_change_to_the_whole_object_lists_everyone(shop):
    filtered = contract("orders", COLUMNS, customProperties=options(filter="amount > 0"))
    assert set(consumers(shop, filtered)) >= {"model.shop.ids", "model.shop.counts", "exposure.shop.tally"}


def test_a_safe_change_lists_nobody(shop):
    assert consumers(shop, contract("orders", [*COLUMNS, {"name": "tax"}], version="1.1.0")) == {}


def test_without_compiled_sql_everyone_stays_on_the_list(shop):
    manifest = json.loads(shop.read("prod/manifest.json"))
    for node in manifest["nodes"].values():
        node.pop("compiled_code", None)
    shop.write("parsed.json", json.dumps(manifest))
    found = consumers(shop, contract("orders", COLUMNS[:1]), "--manifest", "parsed.json")
    assert (
        found["model.shop.ids"]["doubt"] == found["exposure.shop.tally"]["doubt"] == "no compiled SQL; run dbt compile"
    )


def test_a_sources_readers_are_found(shop):
    option = [{"property": "dbt", "value": {"source": "web"}}]
    for name, columns in (("a", ["page", "at"]), ("b", ["at"])):
        shop.write(f"{name}.yaml", contract("visits", [{"name": each} for each in columns], customProperties=option))
    assert (
        "model shop.clicks: no owner; uses web.visits unpinned; reads page"
        in shop.odcs("diff", "a.yaml", "b.yaml", expect=1).stdout
    )


def test_lint_flags_a_public_model_without_a_contract(shop):
    shop.write("contracts/orders.yaml", contract("orders", COLUMNS))
    found = json.loads(shop.odcs("lint", "--format", "json").stdout)["diagnostics"]
    assert [each["path"] for each in found if each["rule"] == "public-model-without-contract"] == ["models/report.sql"]


def test_the_way_round_state_modified_works(shop):
    shop.write(
        "new/orders.yaml",
        contract("orders", [COLUMNS[0], {"name": "amount", "physicalType": "bigint"}], version="1.1.0"),
    )
    found = json.loads(shop.odcs("diff", "old", "new", "--format", "json").stdout)["diagnostics"]
    [hint] = [each["hint"] for each in found if each["rule"] == "dbt-state-modified"]
    shop.write("models/orders.yml", versioned("bigint"))
    shop.write("models/orders.sql", "select 1 as id, 2::bigint as amount")
    build = ("build", "--state", "prod", "--target-path", "ci", "--select")
    assert "Columns with data_type changes" in shop.dbt(*build, "state:modified+", expect=2).output
    assert "OK created sql table model" in shop.dbt(*build, *hint.split("`")[1].split()).output
