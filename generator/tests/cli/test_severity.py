"""A property's option `severity`, from the generated YAML to the exports."""

import json

import pytest

from harness.project import contract, options


def orders(folder, severity=None, key=None):
    amount = {"name": "amount", "physicalType": "integer", "required": True, "logicalTypeOptions": {"minimum": 0}}
    id_ = {"name": "id", "physicalType": "integer", "primaryKey": True}
    for column, chosen in ((amount, severity), (id_, key)):
        column |= {"customProperties": options(severity=chosen)} if chosen else {}
    folder.write("contracts/orders.yaml", contract("orders", [id_, amount]))


def exported(folder, format_):
    code, output = folder.run("export", format_, "--out", str(folder.root / format_), "--adapter", "postgres")
    assert code == 0, output
    return "".join(path.read_text() for path in (folder.root / format_).rglob("*") if path.is_file()), output


@pytest.mark.parametrize(
    ("severity", "key", "warning", "constrained"),
    [
        ("warn", None, ["required", "minimum"], ["orders", "id"]),
        ({"minimum": "warning", "required": "error"}, None, ["minimum"], ["orders", "id", "amount"]),
        (None, {"primaryKey": "warn"}, ["primaryKey"], ["amount"]),
    ],
)
def test_what_only_warns_has_no_constraint(folder, severity, key, warning, constrained):
    orders(folder, severity, key)
    folder.rules("--strict")
    model = folder.model()
    checks = model["data_tests"][1]["dbt_odcs.quality"]["arguments"]["checks"]
    assert [check["check"] for check in checks if check.get("severity") == "warn"] == warning
    assert [each["name"] for each in (model, *model["columns"]) if each.get("constraints")] == constrained
    explained = folder.run("explain")[1]["clauses"]
    assert sum("constraint" in clause["detail"] for clause in explained) == len({*constrained} - {"id"})


@pytest.mark.parametrize(
    ("severity", "words"),
    [
        ({"minimun": "warn"}, "Did you mean `minimum`?"),
        ({"enum": "warn"}, "has no such keyword"),
        ({"physicalType": "warn"}, "has no such keyword"),
        ({"minimum": "wran"}, "Did you mean `warn`?"),
        (["warn"], "must be text"),
    ],
)
def test_a_misspelling_is_an_error(folder, severity, words):
    orders(folder, severity)
    code, output = folder.run("generate")
    assert code == 2
    assert words in json.dumps(output["diagnostics"])


def test_no_schema_demands_what_only_warns(folder):
    orders(folder, "warn", "warn")
    text, output = exported(folder, "jsonschema")
    assert "required" not in text and json.loads(text)["properties"]["amount"]["minimum"] == -(2**31)
    assert sum("it only warns" in each["message"] for each in output["diagnostics"]) == 3
    assert [word for word in ("not null", "check", "primary key") if word in exported(folder, "ddl")[0]] == []
    assert [field["type"] for field in json.loads(exported(folder, "avro")[0])["fields"]] == [["null", "int"]] * 2
    assert exported(folder, "protobuf")[0].count("optional int32") == 2
    soda = exported(folder, "sodacl")[0]
    assert (soda.count("warn: when"), soda.count("fail: when")) == (4, 2)  # the two types
