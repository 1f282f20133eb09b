"""What a project makes of a repository of contracts that it shares, and of its expectations."""

import shutil

import pytest

from generating import ID, Folder

LINK = {**ID, "relationships": [{"to": "orders.id"}]}
SOURCE = {"name": "shop", "tables": [{"name": "orders"}]}


def contract(name, *columns, version="1.0.0", top=None, **options):
    return {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": name,
        "version": version,
        "status": "active",
        "customProperties": [{"property": "dbt", "value": options}],
        "schema": [{"name": name, "properties": [*columns] or [ID]}],
        **(top or {}),
    }


def expectation(*columns, name="shop", major=1, unpinned=False, **options):
    expects = {"id": "orders", "version": major, "unpinned": unpinned}
    return contract("orders", *columns, top={"id": f"{name}.{major}", "name": name}, expects=expects, **options)


@pytest.fixture(params=["../central", "central", "dbt_packages/central"])
def shop(tmp_path, request):
    folder = Folder(tmp_path / "shop")
    folder.publish = lambda name, content: folder.write(f"{request.param}/{name}.yaml", content)
    folder.write(f"{request.param}/.git", "gitdir: elsewhere")
    folder.configure(contract_paths=[request.param])
    return folder


def written(folder):
    return sorted(file.name for file in (*folder.root.glob("models/*.generated.yml"), *folder.root.glob("tests/*/*")))


def test_only_the_projects_own_contracts_are_generated_or_warned_of(shop):
    shop.write("models/refunds.sql", "select 1 as id")
    shop.write("models/orders.sql", "select * from {{ ref('billing', 'orders') }}")
    shop.publish("refunds", contract("refunds"))
    shop.publish("orders", contract("orders", {**ID, "physicalType": "Flag"}))
    shop.publish("landing", contract("landing", source="raw"))
    shop.publish("theirs", contract("refunds", top={"id": "theirs"}, project="ads"))
    shop.publish("theirs.dbt", {"models": [{"name": "refunds", "description": "Theirs"}]})
    code, output = shop.run("generate", "--strict")
    assert (code, written(shop), output["counts"]["contracts"]) == (0, ["refunds.generated.yml"], 1)
    assert [(each["rule"], each["message"].split(": ")[-1]) for each in output["diagnostics"]] == [
        ("no-producer", "`orders`, `raw.landing`")
    ]
    shop.write("models/landed.sql", "select * from {{ source('raw', 'landing') }}")
    shop.rules("--strict")
    assert written(shop) == ["refunds.generated.yml", "sources.generated.yml"]


@pytest.mark.parametrize(
    ("file", "options", "rule"),
    [
        ("ordres", {}, "missing-sql"),
        ("other", {"project": "shop"}, "missing-sql"),
        ("orders", {"project": "shopp"}, "other-producer"),
    ],
)
def test_a_producers_slip_is_not_silent(shop, file, options, rule):
    shop.write(f"models/{file}.sql", "select 1 as id")
    shop.publish("orders", contract("orders", **options))
    assert shop.rules("--strict", expect=1) == [rule]


def test_a_model_that_loses_its_sql_is_still_the_projects(shop):
    shop.write("models/orders.sql", "select 1 as id")
    shop.publish("orders", contract("orders"))
    assert shop.rules() == []
    (shop.root / "models/orders.sql").unlink()
    assert shop.rules() == ["missing-sql"]


@pytest.mark.parametrize(
    ("path", "content", "call"),
    [
        ("models/reader.sql", "select * from {{ ref('billing', 'orders', v=2) }}", "ref('billing', 'orders', v=2)"),
        ("models/sources.yml", {"sources": [SOURCE]}, "source('shop', 'orders')"),
        ("dependencies.yml", {"projects": [{"name": "billing"}]}, "ref('billing', 'orders', v=2)"),
        ("models/sources.yml", {"sources": [SOURCE, {**SOURCE, "name": "stripe"}]}, None),
    ],
)
def test_a_relationship_reaches_another_projects_model(shop, path, content, call):
    shop.write("models/refunds.sql", "select 1 as id")
    shop.write(path, content)
    shop.publish("refunds", contract("refunds", LINK))
    shop.publish("orders", contract("orders", version="2.0.0", project="billing"))
    assert shop.rules() == ["not-enforced"] * (call is None)
    checks = [
        check
        for test in shop.model("refunds")["data_tests"]
        for body in test.values()
        for check in body["arguments"].get("checks", ())
    ]
    assert [check["to"] for check in checks] == [call] * (call is not None)


def test_each_expectation_goes_to_the_ref_that_reads_its_version(shop):
    shop.write("models/old.sql", "select * from {{ ref('billing', 'orders', v=1) }}")
    shop.write("models/new.sql", "select * from {{ ref('billing', 'orders') }}")
    shop.publish("one", expectation({"name": "code", "physicalType": "varchar(3)"}))
    shop.publish("two", expectation({**ID, "required": True}, major=2, unpinned=True))
    shop.publish("others", expectation({**ID, "unique": True}, name="ads"))
    assert shop.rules() == []
    assert written(shop) == ["orders_drift.sql", "orders_quality.sql", "orders_v1_drift.sql"]
    assert "(ref('billing', 'orders', v=1), " in (shop.root / "tests/expectations/orders_v1_drift.sql").read_text()
    assert shop.rules("--check") == []

    (shop.root / "models/old.sql").unlink()
    assert shop.rules() == ["not-enforced"]
    assert written(shop) == ["orders_drift.sql", "orders_quality.sql"]
    shop.publish("two", "name: shop\nexpects: [")
    assert "yaml-syntax" in shop.rules(expect=2)


def test_an_expectation_whose_folder_is_not_checked_out_keeps_its_tests(tmp_path):
    shop = Folder(tmp_path / "shop")
    tolerance = {"model": "shop.orders", "clause": "id.required", "expires": "2999-01-01", "reason": "Known"}
    shop.write("models/sources.yml", {"sources": [SOURCE]})
    shop.write("../central/orders.yaml", expectation({**ID, "required": True}))
    shop.configure(expectation_paths=["../central"], tolerances=[tolerance])
    assert shop.rules() == []
    shop.configure(expectation_paths=["../central"])
    shutil.rmtree(tmp_path / "central")
    assert "missing-path" in shop.rules(expect=2)
    assert written(shop) == ["shop_orders_drift.sql", "shop_orders_quality.sql"]


def test_a_misspelt_folder_of_expectations_is_not_passed_over(tmp_path):
    shop = Folder(tmp_path / "shop")
    shop.write("models/sources.yml", {"sources": [SOURCE]})
    shop.write("../central/orders.yaml", expectation())
    shop.configure(expectation_paths=["../centrel"])
    assert "missing-path" in shop.rules("--strict", expect=1)


def test_lint_reads_the_projects_own_files(shop):
    shop.publish("refunds", contract("refunds", {**ID, "requried": True}, project="ads"))
    shop.publish("ours", expectation({**ID, "requried": True}))
    found = shop.run("lint")[1]["diagnostics"]
    assert {each["path"].rpartition("/")[2] for each in found} == {"ours.yaml"}
