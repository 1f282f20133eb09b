"""A repository of contracts, its producer, a consumer joined by dbt-loom, and one that reads through `source()`."""

import json
import subprocess

import yaml

from harness.project import contract

ID, AMOUNT, NOTE, SPARE = ({"name": name, "physicalType": "integer"} for name in ("id", "amount", "note", "spare"))


def commit(folder):
    git = ["git", "-C", str(folder), "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Change"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)


def test_consumers_say_what_they_need_and_the_producer_may_drop_the_rest(new_project, tmp_path):
    contracts, expectations = tmp_path / "contracts", tmp_path / "expectations"

    def publish(*columns, version="1.1.0", file="orders.yaml", **more):
        (contracts / file).write_text(yaml.safe_dump(contract("orders", [*columns], version=version, **more)), "utf-8")

    contracts.mkdir()
    publish(ID, AMOUNT, NOTE, SPARE, version="1.0.0")
    paths = {"contract_paths": [str(contracts)], "expectation_paths": [str(expectations)]}
    shop = new_project("duckdb", settings={**paths, "compatibility": "consumers"})
    shop.write("models/orders.sql", "select 1 as id, 2 as amount, 3 as note, 4 as spare")
    shop.generate()
    shop.dbt("parse")

    finance, ads = (new_project("duckdb", name=name) for name in ("finance", "ads"))
    upstream = {"name": "shop", "type": "file", "config": {"path": str(shop.root / "target/manifest.json")}}
    finance.write("dbt_loom.config.yml", {"manifests": [upstream]})
    finance.write("models/staged.sql", "select * from {{ ref('shop', 'orders') }}")
    finance.write("models/revenue.sql", "select sum(amount) as total from {{ ref('staged') }}")
    ads.write("models/shop.yml", {"sources": [{"name": "shop", "tables": [{"name": "all", "identifier": "orders"}]}]})
    ads.write("models/notes.sql", "select id, note from {{ source('shop', 'all') }}")
    for consumer, owner in ((finance, "Money"), (ads, "Growth")):
        consumer.dbt("compile")
        consumer.odcs("expect", "--contracts", str(contracts), "--out", str(expectations), "--owner", owner)
    commit(tmp_path)
    commit(shop.root)

    def broken(*more, expect):
        found = json.loads(shop.odcs("diff", "--against", "main", "--format", "json", *more, expect=expect).stdout)
        return [(each["consumer"], each["owner"], each["element"]) for each in found["expectations"]], found

    publish(ID, AMOUNT, NOTE)
    assert broken("--strict", expect=0)[0] == []
    publish(ID, SPARE)
    clauses, found = broken("--consumer", str(ads.root / "target/manifest.json"), expect=1)
    assert clauses == [("ads", "Growth", "orders.note"), ("finance", "Money", "orders.amount")]
    assert [each["unique_id"] for each in found["contracts"][0]["consumers"]] == ["model.ads.notes"]

    publish(ID, AMOUNT, NOTE, SPARE, version="1.0.0")
    publish(ID, version="2.0.0", file="orders.v2.yaml", status="draft")
    shop.write("models/orders_v2.sql", "select 1 as id")
    refusal = shop.odcs("promote", "orders", "--consumer", str(finance.root / "target/manifest.json"), expect=2).stderr
    assert "`finance` refs `orders` with no version and reads `amount`" in refusal
    assert "`finance.revenue` refs" in refusal
    assert "ads" not in refusal.replace("reads", "")
