import pytest
import yaml

from generating import ID


def contract(name="orders", version="1.0.0", properties=(ID,), **options):
    return {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": name,
        "version": version,
        "status": "active",
        "customProperties": [{"property": "dbt", "value": options}],
        "schema": [{"name": name, "properties": list(properties)}],
    }


def test_an_internal_model_has_no_version_or_access_and_keeps_its_table(folder):
    for internal in (True, False, True):
        folder.write("contracts/orders.yaml", contract(internal=internal))
        assert folder.rules("--strict") == []
        model = folder.model()
        assert ("versions" in model, "access" in model["config"]) == (not internal, not internal)
        assert model["config"]["meta"]["odcs"]["table"] == "orders"
    assert folder.run("bump", "orders")[1]["diagnostics"][0]["rule"] == "internal-contract"


def test_a_table_that_only_its_version_placed_is_not_left_in_silence(folder):
    folder.configure(models={"shop": {"orders": {"v1": {"+alias": "sales"}}}})
    folder.write("contracts/orders.yaml", contract())
    folder.rules()
    folder.write("contracts/orders.yaml", contract(internal=True))
    assert folder.rules() == ["table-left-behind"]


def test_a_pinned_ref_to_an_internal_model_is_an_error(folder):
    folder.write("contracts/orders.yaml", contract(internal=True))
    folder.write("models/sales.sql", "select * from {{ ref('orders', v=1) }}")
    assert folder.rules(expect=2) == ["pinned-ref"]


def test_a_model_that_dbt_would_rename_keeps_its_version(folder):
    (folder.root / "models/orders.sql").rename(folder.root / "models/orders_v2.sql")
    folder.write("contracts/orders.yaml", contract(version="2.0.0", internal=True))
    folder.rules()
    assert (folder.model()["versions"][0]["v"], "access" in folder.model()["config"]) == (2, False)


def test_an_internal_major_does_not_take_unpinned_refs_from_a_published_one(folder):
    folder.write("models/orders_v2.sql", "select 1 as id")
    folder.write("contracts/orders.yaml", contract())
    folder.write("contracts/orders_v2.yaml", contract(version="2.0.0", internal=True))
    folder.rules()
    assert folder.model()["latest_version"] == 1


@pytest.mark.parametrize(("status", "access", "code"), [("active", "private", 0), ("draft", "public", 1)])
def test_only_a_wider_access_than_the_status_asks_fails_strict(folder, status, access, code):
    folder.configure(models={"+access": access})
    folder.write("contracts/orders.yaml", {**contract(), "status": status})
    assert folder.rules("--strict", expect=code) == ["config-conflict"]


def test_diff_lists_the_changes_of_what_is_internal_without_failing(folder):
    def diff(old, new):
        folder.write("old.yaml", old)
        folder.write("new.yaml", new)
        code, output = folder.run("diff", str(folder.root / "old.yaml"), str(folder.root / "new.yaml"))
        return code, {each["rule"] for each in output["diagnostics"]}

    wide = (ID, {"name": "note"})
    code, rules = diff(contract(properties=wide, internal=True), contract(internal=True))
    assert (code, "column-removed" in rules) == (0, True)
    code, rules = diff(contract(), contract(version="1.1.0", internal=True))
    assert (code, "made-internal" in rules) == (1, True)

    def mixed(published, inner):
        own = yaml.safe_load("[{property: dbt, value: {internal: true}}]")
        objects = [{"name": "orders", "properties": list(published)}]
        return {**contract(), "schema": [*objects, {"name": "stg", "properties": list(inner), "customProperties": own}]}

    assert [diff(mixed(wide, wide), new)[0] for new in (mixed(wide, [ID]), mixed([ID], wide))] == [0, 1]
