import json

import avro.schema
import duckdb
import pydantic
import pytest

from exporting import column, export_orders

PROPERTIES = [
    column("email", description="In lower case.", classification="restricted", logicalTypeOptions={"maxLength": 9}),
    column("country", classification="public"),
    column("phones", "text[]", items={"logicalType": "string", "classification": "pii"}),
    {"name": "home", "logicalType": "object", "properties": [column("zip", classification="personal")]},
]


def test_avro_has_it_on_the_field(tmp_path):
    record = avro.schema.parse(export_orders(tmp_path, "avro", PROPERTIES).read("orders_v1.avsc"))
    assert [field.get_prop("classification") for field in record.fields] == ["restricted", "public", "pii", None]
    assert record.fields[3].type.schemas[1].fields[0].get_prop("classification") == "personal"


def test_json_schema_has_it_where_the_contract_does(tmp_path):
    schema = json.loads(export_orders(tmp_path, "jsonschema", PROPERTIES).read("orders_v1.schema.json"))
    email, _, phones, home = schema["properties"].values()
    labelled = (email, phones["items"], home["properties"]["zip"])
    assert [each["x-classification"] for each in labelled] == ["restricted", "pii", "personal"]


def test_pydantic_has_it_and_prints_no_sensitive_value(tmp_path):
    module = {"__name__": "exported"}
    exec(export_orders(tmp_path, "pydantic", PROPERTIES).read("orders_v1.py"), module)
    orders = module["Orders"]
    assert orders.model_json_schema()["properties"]["email"]["x-classification"] == "restricted"
    assert repr(orders(email="MARK", country="NL", phones=["MARK"], home={"zip": "MARK"})) == "Orders(country='NL')"
    with pytest.raises(pydantic.ValidationError) as refusal:
        orders(email="MARK@example.com", home={"zip": ["MARK"]})
    assert refusal.value.error_count() == 2 and "MARK" not in str(refusal.value)


def test_the_ddl_has_it_in_the_columns_comment_or_says_that_it_does_not(tmp_path):
    database = duckdb.connect()
    database.execute(export_orders(tmp_path, "ddl", PROPERTIES, "--adapter", "duckdb").read("orders_v1.sql"))
    assert dict(database.sql("select column_name, comment from duckdb_columns() where not internal").fetchall()) == {
        "email": "In lower case.\nClassification: restricted",
        "country": "Classification: public",
        "phones": "Classification of phones[]: pii",
        "home": "Classification of home.zip: personal",
    }
    lacks = export_orders(tmp_path, "ddl", PROPERTIES, "--adapter", "trino").messages()
    assert {"email", "country"} < {each.split("`")[1][7:] for each in lacks if "the classification of" in each}


@pytest.mark.parametrize(("format_", "file"), [("protobuf", "orders/v1/orders.proto"), ("typescript", "orders_v1.ts")])
def test_a_comment_has_it_where_nothing_else_can(tmp_path, format_, file):
    text = export_orders(tmp_path, format_, PROPERTIES).read(file)
    for label, name in (("restricted", "email"), ("pii", "phones"), ("personal", "zip")):
        assert name in text.partition(f"Classification: {label}")[2].partition(";")[0]
