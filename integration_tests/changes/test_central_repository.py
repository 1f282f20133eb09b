"""A repository of contracts, its producer, a consumer joined by dbt-loom, and one that reads through `source()`."""

import json
import os
import subprocess

import pytest
import yaml

from harness.dbt_process import run_forked
from harness.project import DbtProject, contract, options
from harness.systems import on

ID, AMOUNT, NOTE, SPARE = ({"name": name, "physicalType": "integer"} for name in ("id", "amount", "note", "spare"))
ID, AMOUNT, NOTE = ID | {"unique": True}, AMOUNT | {"required": True}, NOTE | {"classification": "pii"}
ORDER = {"name": "order_id", "physicalType": "integer", "relationships": [{"to": "orders.id"}]}


def commit(folder):
    git = ["git", "-C", str(folder), "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Change"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)


def publish(central, name, *columns, by, version="1.1.0", file=None, **more):
    document = contract(name, [*columns], version=version, customProperties=options(project=by), **more)
    (central / "contracts").mkdir(parents=True, exist_ok=True)
    (central / "contracts" / (file or f"{name}.yaml")).write_text(yaml.safe_dump(document), "utf-8")


def generated(project):
    project.generate("--strict")
    return sorted(
        file.name for file in (*project.root.glob("models/[!g]*.generated.yml"), *project.root.glob("tests/*/*"))
    )


def test_the_whole_story(project, tmp_path):
    central, warehouse = tmp_path / "central", project.warehouse
    paths = {"contract_paths": ["../central/contracts"], "expectation_paths": ["../central/expectations"]}
    shop, finance, ads = (
        DbtProject(tmp_path / f"{name} team", warehouse, name=name, settings={**paths, **more})
        for name, more in (("shop", {"compatibility": "consumers"}), ("finance", {"history": True}), ("ads", {}))
    )
    publish(central, "orders", ID, AMOUNT, NOTE, SPARE, by="shop", version="1.0.0")
    publish(central, "refunds", ORDER, by="finance")
    publish(central, "clicks", ORDER, by="ads")
    (central / "expectations").mkdir()

    # Each project generates what it produces.
    shop.write("models/orders.sql", "select 1 as id, 2 as amount, 3 as note, 4 as spare")
    assert generated(shop) == ["orders.generated.yml"]
    shop.dbt("build")
    upstream = {"name": "shop", "type": "file", "config": {"path": str(shop.root / "target/manifest.json")}}
    finance.write("dbt_loom.config.yml", {"manifests": [upstream]})
    finance.write("models/staged.sql", "select * from {{ ref('shop', 'orders') }}")
    finance.write("models/revenue.sql", "select sum(amount) as total from {{ ref('staged') }}")
    finance.write("models/refunds.sql", "select 1 as order_id")
    schema = shop.manifest["nodes"]["model.shop.orders.v1"]["schema"]
    source = {"name": "shop", "schema": schema, "tables": [{"name": "all", "identifier": "orders"}]}
    ads.write("models/shop.yml", {"sources": [source]})
    ads.write("models/notes.sql", "select id, note from {{ source('shop', 'all') }}")
    ads.write("models/clicks.sql", "select 1 as order_id")

    # The consumers say what they need, and their builds check it.
    for consumer, owner in ((finance, "Money"), (ads, "Growth")):
        consumer.dbt("compile")
        folders = ["--contracts", "../central/contracts", "--out", "../central/expectations"]
        consumer.odcs("expect", *folders, "--owner", owner)
    assert generated(finance) == ["orders_drift.sql", "orders_quality.sql", "refunds.generated.yml"]
    assert generated(ads) == ["clicks.generated.yml", "shop_all_drift.sql", "shop_all_quality.sql"]
    assert generated(shop) == ["orders.generated.yml"]
    assert finance.dbt("build").statuses["refunds_v1_order_id_relationship"] == "pass"
    assert ads.dbt("build").statuses["clicks_v1_order_id_relationship"] == "pass"

    # A wider type and another column are no breach. A null and a repeated key are, and the readers wait.
    rows = "select cast(7 as bigint) as id, cast(null as integer) as amount, 987654 as note, 876543 as more"
    warehouse.sql(f"drop table {schema}.orders cascade")
    warehouse.sql(f"create table {schema}.orders as {rows} union all {rows}")
    run = finance.dbt("build", expect=1)
    names = ("orders_drift", "orders_quality", "staged", "revenue", "refunds_v1_order_id_relationship")
    assert [run.statuses[name] for name in names] == ["pass", "fail", "skipped", "skipped", "fail"]
    assert "(owner: Money) [amount.required]" in run.output
    assert "show_rows --args '{model: orders}'" in run.output
    recorded = "select count(*) from {}.odcs_results where clause = 'amount.required' and status = 'fail'"
    history = finance.manifest["nodes"]["model.dbt_odcs.odcs_results"]["schema"]
    assert warehouse.sql(recorded.format(history)) == [(1,)]
    run = ads.dbt("build", expect=1)
    names = ("shop_all_drift", "shop_all_quality", "notes", "clicks_v1_order_id_relationship")
    assert [run.statuses[name] for name in names] == ["pass", "fail", "skipped", "fail"]
    assert "show_rows --args '{model: shop.all}'" in run.output
    shown = ads.dbt("run-operation", "dbt_odcs.show_rows", "--args", "{model: shop.all, clause: id.unique}").output
    assert "2 offending row(s)" in shown
    assert "987654" not in shown
    assert "876543" not in shown

    # The producer may drop what nobody reads, and the same is found in the repository of the contracts.
    commit(central)
    commit(shop.root)

    def broken(*more, expect):
        found = json.loads(shop.odcs("diff", "--against", "main", "--format", "json", *more, expect=expect).stdout)
        return [(each["consumer"], each["owner"], each["element"]) for each in found["expectations"]], found

    publish(central, "orders", ID, AMOUNT, NOTE, by="shop")
    publish(central, "clicks", SPARE, by="ads")
    clauses, found = broken("--strict", expect=0)
    assert clauses == []
    assert [each["rule"] for each in found["diagnostics"] if "clicks" in each["message"]] == ["other-producer"]
    publish(central, "orders", ID, SPARE, by="shop")
    clauses, found = broken("--consumer", str(ads.root / "target/manifest.json"), expect=1)
    assert clauses == [("ads", "Growth", "orders.note"), ("finance", "Money", "orders.amount")]
    assert [each["unique_id"] for each in found["contracts"][0]["consumers"]] == ["model.ads.notes"]
    there = json.loads(
        run_forked("dbt-odcs", ["diff", "--against", "main", "--format", "json"], central, os.environ).stdout
    )
    assert [each["consumer"] for each in there["expectations"]] == ["ads", "finance"]
    assert [each["id"] for each in there["contracts"] if each["fails"]] == ["clicks", "orders"]

    publish(central, "orders", ID, AMOUNT, NOTE, SPARE, by="shop", version="1.0.0")
    publish(central, "orders", ID, by="shop", version="2.0.0", file="orders.v2.yaml", status="draft")
    shop.write("models/orders_v2.sql", "select 1 as id")
    refusal = shop.odcs("promote", "orders", "--consumer", str(finance.root / "target/manifest.json"), expect=2).stderr
    assert "`finance` refs `orders` with no version and reads `amount`" in refusal
    assert "ads" not in refusal.replace("reads", "")


@pytest.mark.parametrize("system", on("dbt-1.9", "dbt-1.12", "dbt-v2"))
def test_an_expectation_stops_its_readers_on_other_releases(new_project, system):
    consumer = new_project(system, name="ads")
    consumer.write("models/shop.yml", {"sources": [{"name": "shop", "schema": "main", "tables": [{"name": "orders"}]}]})
    consumer.write("models/total.sql", "select sum(amount) as total from {{ source('shop', 'orders') }}")
    expects = options(expects={"id": "orders", "version": 1})
    consumer.write("contracts/orders.yaml", contract("orders", [AMOUNT], customProperties=expects))
    consumer.generate("--strict")
    consumer.warehouse.sql("create table main.orders as select cast(null as integer) as amount")
    statuses = consumer.dbt("build", expect=1).statuses
    assert [statuses[name] for name in ("shop_orders_drift", "shop_orders_quality", "total")] == [
        "pass",
        "fail",
        "skipped",
    ]
