import pytest
import yaml

from generating import ID

ORDERS = {
    "apiVersion": "v3.1.0",
    "kind": "DataContract",
    "id": "orders",
    "version": "1.0.0",
    "status": "active",
    "schema": [{"name": "orders", "tags": ["gold"], "properties": [ID]}],
}
PRIVATE = """\ufeffmodels:\r
  - name: orders  # ours alone\r
    tags: [nightly]\r
    tests: [{is_small: {arguments: {than: "{{ ref('orders') }}"}}}]\r
    columns: [{name: ID, policy_tags: [a], data_tests: [unique]}]\r
"""


def test_a_companion_adds_to_the_entry_and_follows_a_bump(folder):
    folder.write("contracts/orders.odcs.yaml", ORDERS)
    folder.write("contracts/orders.dbt.yml", PRIVATE)
    assert folder.rules("--strict") == []
    model = folder.model()
    assert model["config"]["tags"] == ["gold", "nightly"]
    assert (model["columns"][0]["policy_tags"], model["columns"][0]["data_tests"]) == (["a"], ["unique"])
    assert [*model["data_tests"][-1]] == ["is_small"]
    assert folder.run("lint")[1]["contracts"] == 1

    assert folder.run("bump", "orders")[0] == 0
    assert folder.rules("--check") == []
    tests = [version["data_tests"][-1] for version in folder.model()["versions"]]
    assert tests == [{"is_small": {"arguments": {"than": "ref('orders')"}}}] * 2


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("order", "models: [{name: orders}]", "there is none beside it"),
        ("orders", "models: [{name: order}]", "does not describe `order`"),
        ("orders", "seeds: [{name: orders}]", "as one of its seeds"),
        ("orders", "models: [{name: orders, columns: [{name: idd}]}]", "no column `idd`"),
        ("orders", "models: [{name: orders, config: {alias: sales}}]", "`config.alias`"),
        ("orders", "models: [{name: orders, meta: {odcs: {}}}]", "`meta.odcs`"),
        ("orders", "models: [{name: orders, columns: [{name: id, data_type: text}]}]", "`data_type`"),
        ("orders", "models: [{name: orders, time_spine: {}}]", "dbt ignores `time_spine`"),
        ("orders", "models: [{name: orders}, {name: orders}]", "described twice"),
        ("orders", "models: [{name: orders, tests: unique}]", "must be a list"),
        ("orders", "models: {orders: {}}", "must be a list"),
        ("orders", "models: true", "must be a list"),
        ("orders", "models: [{name: orders, folder: finance}]", "`folder` is for a snapshot"),
        ("orders", "exposures: []", "takes only"),
    ],
)
def test_what_would_be_lost_or_change_the_promise_is_refused(folder, name, text, cause):
    folder.write("contracts/orders.odcs.yaml", ORDERS)
    folder.write(f"contracts/{name}.dbt.yml", text)
    code, output = folder.run("generate")
    assert (code, [each["rule"] for each in output["diagnostics"]]) == (2, ["invalid-companion"])
    assert cause in output["diagnostics"][0]["message"]


def test_a_source_table_takes_its_companion(folder):
    folder.write(
        "contracts/orders.yaml", {**ORDERS, "customProperties": [{"property": "dbt", "value": {"source": "crm"}}]}
    )
    folder.write(
        "contracts/orders.dbt.yaml", "sources: [{name: crm, tables: [{name: orders, external: {location: x}}]}]"
    )
    folder.rules("--strict")
    source = yaml.safe_load((folder.root / "models/sources.generated.yml").read_text())["sources"][0]
    assert source["tables"][0]["external"] == {"location": "x"}


def test_a_seed_that_is_described_by_hand_or_disabled_is_reported(folder):
    (folder.root / "models/orders.sql").unlink()
    folder.write("seeds/old/orders.csv", "id\n1\n")
    folder.write("contracts/orders.yaml", ORDERS)
    assert folder.rules() == []
    folder.write("seeds/schema.yml", "seeds: [{name: orders}]")
    assert folder.rules() == ["described-twice"]
    assert not (folder.root / "models/orders.generated.yml").exists()
    folder.write("seeds/schema.yml", "")
    folder.write("dbt_project.yml", {"name": "shop", "seeds": {"shop": {"old": {"+enabled": False}}}})
    assert folder.rules("--adapter", "duckdb") == ["config-conflict"]
