from generating import ID


def orders(*properties, **keys):
    head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "orders", "version": "1.0.0", "status": "active"}
    return {**head, "schema": [{"name": "orders", "properties": [ID, *properties]}], **keys}


def said(folder):
    return {each["rule"]: each["message"] for each in folder.run("generate")[1]["diagnostics"]}


def test_excluded_files_and_folders_are_not_read(folder):
    folder.write("contracts/orders.yaml", orders())
    for path in ("examples/deep/orders.yaml", "new.template.yaml", "examples/lost.dbt.yml", "old.yaml"):
        folder.write(f"contracts/{path}", "[")
    assert set(folder.rules(expect=2)) == {"yaml-syntax"}
    folder.configure(exclude_paths=["./contracts/examples/", "*.template.yaml", "contracts/**/old.yaml"])
    assert folder.rules() == []
    assert folder.model()["name"] == "orders"


def test_a_doc_block_in_a_description_gets_a_hint(folder):
    folder.write("contracts/orders.yaml", orders({**ID, "name": "n", "description": "See {{ doc('n') }}."}))
    assert "`{{ doc('n') }}`" in said(folder)["doc-block-as-text"]


def test_freshness_without_a_timestamp_names_the_date_column(folder):
    levels = [{"property": "latency", "value": 1, "unit": "d"}]
    folder.write("contracts/orders.yaml", orders({"name": "day", "physicalType": "date"}, slaProperties=levels))
    assert "add `element: orders.day`" in said(folder)["not-enforced"]
