import pytest

from dbt_odcs.model.places import parse_place
from generating import ID
from harness.project import contract


def diagnostics(folder, properties, *arguments, **table):
    folder.write("contracts/orders.yaml", contract("orders", properties, table=table))
    return folder.run("generate", *arguments)[1]["diagnostics"]


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("crm.customers", ("customers", "crm", None)),
        ("`my-project.crm.customers`", ("customers", "crm", "my-project")),
        ("[dbo].[Order Details]", ("Order Details", "dbo", None)),
        ("${STAGE}_crm.customers", ("customers", "${STAGE}_crm", None)),
        ('"a.b"', ("a.b", None, None)),
        *((name, (name, None, None)) for name in ("orders.csv", "data/*.json", "a.b.c.d", "v1. Orders", 'a"b')),
    ],
)
def test_a_physical_name_may_have_a_schema_and_a_database(name, parts):
    assert parse_place(name)[:3] == parts


def test_a_model_never_gets_a_dot_in_its_table(folder):
    (folder.root / "models/orders.sql").unlink()
    (note,) = diagnostics(folder, [ID], "--scaffold", physicalName="crm.sales")
    assert "config(alias='sales')" in (folder.root / "models/orders.sql").read_text()
    assert (note["severity"], note["rule"]) == ("note", "physical-name") and "config(schema='crm')" in note["hint"]
    for schema, severities in (("crm", []), ("other", ["warning"])):
        folder.configure(models={"+schema": schema})
        assert [each["severity"] for each in diagnostics(folder, [ID], physicalName="crm.sales")] == severities


@pytest.mark.parametrize(
    ("rule", "is_reported"),
    [
        ({"rule": "uniqueCheck"}, True),
        ({"rule": "unique"}, True),
        ({"rule": "duplicateCount", "fields": ["id"]}, True),
        ({"rule": "uniqueCheck", "arguments": {"properties": ["id"]}}, False),
        ({"metric": "duplicateValues"}, False),
    ],
)
def test_only_a_rule_about_duplicate_rows_may_name_no_column(folder, rule, is_reported):
    assert (
        any("it names no column" in each["message"] for each in diagnostics(folder, [ID], quality=[rule]))
        is is_reported
    )


@pytest.mark.parametrize(
    ("column", "lacks"),
    [
        ({"physicalType": "ARRAY"}, "`items` with a `physicalType` to `ARRAY`"),
        ({"physicalType": "ARRAY", "items": {"logicalType": "integer"}}, "a SQL type in `physicalType`"),
        ({"physicalType": "STRUCT"}, "`properties` to `STRUCT`"),
        ({"physicalType": "decimal"}, "a precision and a scale to `decimal`"),
        ({"physicalType": "Flag"}, "a SQL type in `physicalType`"),
        ({"logicalType": "array"}, "a SQL type in `physicalType`"),
    ],
)
def test_the_hint_for_a_guessed_type_names_what_is_missing(folder, column, lacks):
    (hint,) = (
        each["hint"] for each in diagnostics(folder, [{"name": "v", **column}]) if each["rule"] == "guessed-type"
    )
    assert hint.startswith(f"Add {lacks}, or let")


def test_a_percentage_among_the_options_reaches_the_meta_as_a_number(folder):
    diagnostics(folder, [ID], customProperties=[{"property": "dbt", "value": {"max_quarantined_percent": 12.5}}])
    assert folder.model()["config"]["meta"]["odcs"]["max_quarantined_percent"] == 12.5
