import duckdb
import yaml

from generating import ID
from harness.project import contract, options

EMAIL = {"name": "email", "physicalType": "varchar", "classification": "restricted"}


def rules(folder, *arguments, expect=0):
    code, output = folder.run("eject", *arguments)
    assert code == expect, output
    return {each["rule"] for each in output["diagnostics"]}


def read(folder, path):
    return (folder.root / path).read_text(encoding="utf-8")


def test_versions_and_views_become_the_users_own(folder):
    folder.write("models/orders_v2.sql", "select 1 as id")
    (folder.root / "models/orders.sql").unlink()
    folder.write("contracts/v1.yaml", contract("orders", [ID], customProperties=options(served_from=2)))
    columns = [{**ID, "unique": True}, EMAIL]
    folder.write(
        "contracts/v2.yaml", contract("orders", columns, version="2.0.0", customProperties=options(masked_view=True))
    )
    folder.rules()
    before = folder.files()
    rules(folder, "orders", "--dry-run")
    assert folder.files() == before
    rules(folder, "orders")
    texts = {file.name: file.read_text("utf-8") for file in (folder.root / "models").iterdir()}
    assert not any("odcs" in name + text for name, text in texts.items()), texts
    assert sum(name.endswith(".sql") for name in texts) == 3
    first, second = yaml.safe_load(texts["orders.yml"])["models"][0]["versions"]
    assert (first["columns"][0].get("data_tests"), second["columns"][0]["data_tests"]) == (None, ["unique"])
    assert folder.rules("--check") == ["no-contracts"]


def test_only_our_package_and_settings_are_removed(folder):
    folder.write("contracts/orders.yaml", contract("orders", [ID]))
    folder.write("dbt_project.yml", "name: shop  # ours\nvars:\n  day: 1\n  dbt_odcs: {adapters: [duckdb]}\n")
    folder.write("packages.yml", "packages:\n  - git: https://example.com/dbt-odcs.git\n  - package: a/b  # stays\n")
    folder.write("models/own.yml", "models: [{name: other, data_tests: [dbt_odcs.contract_drift]}]")
    assert "cannot-eject" in rules(folder, expect=2)
    (folder.root / "models/own.yml").unlink()
    rules(folder)
    assert read(folder, "packages.yml") == "packages:\n  - package: a/b  # stays\n"
    assert read(folder, "dbt_project.yml") == "name: shop  # ours\nvars:\n  day: 1\n"


def test_a_mask_is_never_dropped(folder):
    folder.configure(adapters=["snowflake"], masking={"restricted": {"masking_policy": "a.b.hide"}})
    folder.write("contracts/orders.yaml", contract("orders", [EMAIL]))
    assert "cannot-eject" in rules(folder, "orders", expect=2)


def test_a_clause_that_gets_no_test_is_reported(folder):
    folder.configure(adapters=["snowflake"])
    column = {
        "name": "code",
        "physicalType": "varchar",
        "logicalType": "string",
        "logicalTypeOptions": {"pattern": "a"},
    }
    rule = {"id": "few", "type": "sql", "query": "select max(length(code)) from {object}", "mustBeLessThan": 9}
    folder.write("contracts/orders.yaml", contract("orders", [column], table={"quality": [rule]}))
    before = folder.files()
    assert "not-ejected" in rules(folder, "--strict", expect=1) and folder.files() == before
    rules(folder)
    assert "from {{ ref('orders', v=1) }}" in read(folder, "tests/orders/orders_v1_few.sql")


def test_a_columns_end_date_is_listed_as_lost(folder):
    fax = {"name": "fax", "physicalType": "varchar", "deprecated": True}
    end = {"property": "endOfSupport", "value": "2099-06-30", "element": "orders.fax"}
    folder.write("contracts/orders.yaml", contract("orders", [ID, fax], slaProperties=[end]))
    _, output = folder.run("eject")
    assert any(each["message"].endswith(": orders.fax (2099-06-30)") for each in output["diagnostics"]), output


def test_a_row_rules_test_returns_the_number_of_rows(folder):
    folder.configure(adapters=["duckdb"])
    limits = {"none": {"mustBe": 0}, "few": {"mustBeLessThan": 3}, "bare": {}, "gap": {"mustNotBeBetween": [1, 3]}}
    query = "select count(*) from {object} where id < 0 -- negative"
    quality = [{"id": id_, "type": "sql", "query": query, **limit} for id_, limit in limits.items()]
    folder.write("contracts/orders.yaml", contract("orders", [ID], table={"quality": quality}))
    rules(folder)
    tests = {id_: read(folder, f"tests/orders/orders_v1_{id_}.sql") for id_ in limits}
    rows = "(select unnest([-2, -1, 5]) as id)"
    found = {id_: duckdb.sql(sql.replace("{{ ref('orders', v=1) }}", rows)).fetchall() for id_, sql in tests.items()}
    assert found == {"none": [(2,)], "few": [], "bare": [(2,)], "gap": [(1,)]}


def test_only_a_model_that_had_a_gate_is_said_to_lose_it(folder):
    folder.configure(adapters=["duckdb"], on_violation="block")
    for name, kind in (("orders", "table"), ("recent", "view")):
        folder.write(f"models/{name}.sql", f"{{{{ config(materialized='{kind}') }}}} select 1 as id")
        folder.write(f"contracts/{name}.yaml", contract(name, [ID]))
    messages = [each["message"] for each in folder.run("eject", "--dry-run")[1]["diagnostics"]]
    assert [message.rpartition(": ")[2] for message in messages if "no gate now" in message] == ["orders"]
