"""`adopt` on each adapter's catalog. No warehouse runs here: the types are worded as each adapter's catalog query or
parser gives them (dbt-snowflake and dbt-bigquery 1.12, dbt-databricks 1.12, the others 1.11)."""

import json

import pytest
import yaml

from dbt_odcs.project.dbt_runs import warehouse
from generating import Folder

# A type in the catalog: the physicalType that is written, and the data_type that dbt then builds with.
KNOWN = {
    "postgres": {
        "numeric(12,2)": ("decimal(12,2)", "decimal(12,2)"),
        "numeric": ("numeric", "numeric /* any size */"),
        "character varying(20)": ("varchar(20)", "varchar(20)"),
        "timestamp(3) with time zone": ("timestamptz(3)", "timestamptz(3)"),
    },
    "duckdb": {
        "DECIMAL(12,2)": ("decimal(12,2)", "decimal(12,2)"),
        "FLOAT": ("real", "real"),
        "VARCHAR[3]": (None, "varchar[3]"),
    },
    "snowflake": {
        "TEXT": ("text", "varchar"),
        "FLOAT": ("float", "float"),
        "TIMESTAMP_NTZ": ("timestamp_ntz", "timestamp_ntz"),
        "TIMESTAMP_LTZ": ("timestamp_ltz", "timestamp_ltz"),
        "VARIANT": ("variant", "variant"),
        "OBJECT": ("object", "object"),
        "ARRAY": ("array", "array"),
        "GEOGRAPHY": ("geography", "geography"),
    },
    "bigquery": {
        "NUMERIC": ("decimal(38,9)", "numeric"),
        "NUMERIC(12, 2)": ("decimal(12,2)", "numeric"),
        "BIGNUMERIC": ("bignumeric", "bignumeric"),
        "STRING(10)": ("string(10)", "string"),
        "TIMESTAMP": ("timestamptz", "timestamp"),
        "DATETIME": ("datetime", "datetime"),
        "ARRAY<STRUCT<sku STRING, n INT64>>": (
            "ARRAY<STRUCT<sku STRING, n INT64>>",
            "array<struct<sku string, n int64>>",
        ),
        "STRUCT<seen TIMESTAMP>": ("struct(seen timestamptz)", "struct<seen timestamp>"),
    },
    "redshift": {
        "numeric(12,2)": ("decimal(12,2)", "decimal(12,2)"),
        "character varying(256)": ("varchar(256)", "varchar(256)"),
        "character varying": ("varchar", "varchar(65535)"),
        "text": ("text", "varchar(65535)"),
        "timestamp without time zone": ("timestamp", "timestamp"),
        "super": ("super", "super"),
    },
    "spark": {
        "long": ("long", "bigint"),
        "byte": ("tinyint", "tinyint"),
        "float": ("real", "float"),
        "double": ("double precision", "double"),
        "decimal(12,2)": ("decimal(12,2)", "decimal(12,2)"),
        "timestamp": ("timestamptz", "timestamp"),
    },
    "databricks": {
        "timestamp_ntz": ("timestamp_ntz", "timestamp_ntz"),
        "struct<zip:string,n:int>": ("struct<zip:string,n:int>", "struct<zip: string, n: int>"),
        "map<string,decimal(12,2)>": ("map<string,decimal(12,2)>", "map<string, decimal(12,2)>"),
        "variant": ("variant", "variant"),
    },
    "trino": {
        "timestamp(3) with time zone": ("timestamptz(3)", "timestamp(3) with time zone"),
        "timestamp(6)": ("timestamp(6)", "timestamp(6)"),
        "double": ("double precision", "double"),
        "row(zip varchar, n bigint)": ("row(zip varchar, n bigint)", "row(zip varchar, n bigint)"),
        "json": ("json", "json"),
    },
}
# The catalog's type, the entry's, and what dbt then builds with.
UNSIZED = [
    ("snowflake", "NUMBER", "number(12,2)", "number(12,2)"),
    ("snowflake", "NUMBER", "DECIMAL(12, 2)", "number(12,2)"),
    ("snowflake", "NUMBER", "integer", "number(38,0)"),
    ("snowflake", "VECTOR", "vector(float, 3)", "vector(float, 3)"),
    ("redshift", "numeric", "numeric(12,2)", "decimal(12,2)"),
    ("spark", "array", "array<decimal(12,2)>", "array<decimal(12,2)>"),
    ("databricks", "struct", "struct<zip: string>", "struct<zip: string>"),
    ("spark", "struct<a:int,... 30 more fields>", "struct<a: int, b: date>", "struct<a: int, b: date>"),
    ("trino", "timestamp", "timestamp(6)", "timestamp(6)"),
]


class Warehouse(Folder):
    """A project with one model or source table, `orders`, and what dbt wrote of it."""

    def __init__(self, root, adapter, types, *entries, enforced=False, source=False):
        super().__init__(root)
        self.configure(adapters=[adapter])
        entry = {"name": "orders", "columns": list(entries)}
        config = {"materialized": "table", "contract": {"enforced": enforced}}
        database = None if adapter == "spark" else "db"
        node = {"package_name": "shop", "name": "orders", "database": database, "schema": "main", "config": config}
        if source:
            node |= {"resource_type": "source", "source_name": "main", "identifier": "orders"}
            self.write("models/schema.yml", {"sources": [{"name": "main", "tables": [entry]}]})
        else:
            node |= {"resource_type": "model", "alias": "orders", "original_file_path": "models/orders.sql"}
            self.write("models/orders.sql", node.setdefault("raw_code", "{{ config(materialized='table') }} select"))
            self.write("models/schema.yml", {"models": [entry]})
        metadata = {"project_name": "shop", "adapter_type": adapter, "generated_at": "2026-01-01T00:00:00Z"}
        columns = {name: {"name": name, "type": types[name], "index": index} for index, name in enumerate(types)}
        table = {"metadata": {"database": database, "schema": "MAIN", "name": "ORDERS"}, "columns": columns}
        self.write("target/manifest.json", json.dumps({"metadata": metadata, "nodes": {"orders": node}}))
        self.write("target/catalog.json", json.dumps({"metadata": metadata, "nodes": {"o": table}, "sources": {}}))

    def promise(self, *properties, **keys):
        schema = [{"name": "orders", "properties": list(properties)}]
        head = {"apiVersion": "v3.2.0", "kind": "DataContract", "id": "orders", "version": "1.0.0", "status": "active"}
        self.write("contracts/orders.odcs.yaml", {**head, **keys, "schema": schema})

    def adopt(self, name="orders", *flags):
        code, output = self.run("adopt", name, *flags)
        assert code == 0, output
        assert self.run("generate", "--check")[0] == 0
        return {each["rule"] for each in output["diagnostics"]}

    def refusal(self):
        before = self.files()
        code, output = self.run("adopt", "orders")
        assert (code, self.files()) == (2, before), output
        return " ".join(each["message"] for each in output["diagnostics"])

    def table(self):
        return yaml.safe_load(next(self.root.glob("contracts/**/*.yaml")).read_text())["schema"][0]

    def built_types(self):
        return [column["data_type"].removesuffix(" /* 38,9 */") for column in self.model()["columns"]]


@pytest.mark.parametrize("adapter", KNOWN)
def test_each_column_keeps_its_type(tmp_path, adapter):
    names = "ABCDEFGH" if adapter == "snowflake" else "abcdefgh"
    project = Warehouse(tmp_path, adapter, dict(zip(names, KNOWN[adapter], strict=False)))
    assert project.adopt() == set()
    physical = [each.get("physicalType") for each in project.table()["properties"]]
    assert list(zip(physical, project.built_types(), strict=True)) == list(KNOWN[adapter].values())
    assert project.run("adopt", "orders")[1]["files"] == []


@pytest.mark.parametrize(("adapter", "listed", "written", "built"), UNSIZED)
def test_a_size_is_taken_from_the_entry_and_never_made_up(tmp_path, adapter, listed, written, built):
    types = {"A" if adapter == "snowflake" else "a": listed}
    for entries in ([], [{"name": "a", "data_type": listed}], [{"name": "a", "data_type": "varchar(9)"}]):
        assert f"({listed})" in Warehouse(tmp_path, adapter, types, *entries).refusal()
    project = Warehouse(tmp_path, adapter, types, {"name": "a", "data_type": written})
    assert project.adopt() == {"unknown-size"}
    assert project.built_types() == [built]
    assert project.run("adopt", "orders")[1]["files"] == []


@pytest.mark.parametrize(
    ("listed", "written"),
    [
        ("NUMBER", "number(12,2)"),
        ("NUMBER", "number"),
        ("TEXT", "varchar(20)"),
        ("TIMESTAMP_NTZ", "timestamp_ntz(3)"),
    ],
)
def test_a_type_that_dbt_enforced_stays(tmp_path, listed, written):
    project = Warehouse(tmp_path, "snowflake", {"A": listed}, {"name": "a", "data_type": written}, enforced=True)
    assert project.adopt() == set()
    assert project.built_types() == [written]


def test_a_type_in_jinja_is_written_as_dbt_rendered_it(tmp_path):
    project = Warehouse(tmp_path, "snowflake", {"A": "NUMBER"}, {"name": "a", "data_type": "{{ var('money') }}"})
    manifest = json.loads((tmp_path / "target/manifest.json").read_text())
    manifest["nodes"]["orders"]["columns"] = {"a": {"data_type": "number(12,2)"}}
    project.write("target/manifest.json", json.dumps(manifest))
    project.adopt()
    assert project.built_types() == ["number(12,2)"]


def test_the_sizes_in_a_contract_stay(tmp_path):
    project = Warehouse(tmp_path, "snowflake", {"A": "NUMBER", "B": "TEXT", "C": "NUMBER"})
    others = [{"name": "b", "physicalType": "varchar(20)"}, {"name": "c", "logicalType": "integer"}]
    for unsized in ({"logicalType": "number"}, {"physicalType": "NUMBER"}):
        project.promise({"name": "a", **unsized}, *others, servers=[{"server": "s", "type": "snowflake"}])
        assert "of A (NUMBER) in" in project.refusal()
    project.promise({"name": "a", "physicalType": "decimal(12,2)"}, *others)
    project.adopt()
    assert project.built_types() == ["number(12,2)", "varchar(20)", "number(38,0)"]


def test_all_skips_a_model_whose_sizes_are_unknown(tmp_path):
    assert "not-adopted" in Warehouse(tmp_path, "snowflake", {"A": "NUMBER"}).adopt("--all")
    assert not (tmp_path / "contracts").exists()


def test_a_source_is_adopted_without_the_types_that_are_unknown(tmp_path):
    project = Warehouse(tmp_path, "snowflake", {"A": "NUMBER"}, source=True)
    assert project.adopt("main.orders") == {"unknown-size"}
    assert project.table()["properties"] == [{"name": "A", "logicalType": "number"}]


@pytest.mark.parametrize(
    ("schema", "code", "flags", "type_", "notes"),
    [
        ("main", 0, [], "bigint", set()),
        ("main", 0, ["--manifest", "target/manifest.json", "--target", "prod"], "bigint", set()),
        ("main", 0, ["--manifest", "target/manifest.json"], "integer", set()),
        ("main", 1, [], "integer", {"types-from-catalog"}),
        ("dev", 0, [], "integer", {"types-from-catalog"}),
    ],
)
def test_the_warehouse_is_asked_before_a_catalog_is_read(tmp_path, monkeypatch, schema, code, flags, type_, notes):
    def run_dbt(arguments, folder):
        assert json.loads(arguments[3]) == {"names": ["orders"]} and ("--target=prod" in arguments) == ("prod" in flags)
        return code, f"dbt_odcs_answer: {json.dumps([['db', schema, 'orders', [['a', 'bigint']]]])}"

    monkeypatch.setattr(warehouse, "run_dbt", run_dbt)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dbt_packages/dbt_odcs").mkdir(parents=True)
    project = Warehouse(tmp_path, "postgres", {"a": "integer"})
    assert (project.adopt("orders", *flags), project.built_types()) == (notes, [type_])


def test_a_classification_in_meta_becomes_the_contracts(tmp_path):
    project = Warehouse(tmp_path, "postgres", {"a": "text"}, {"name": "a", "meta": {"classification": "pii", "b": 1}})
    project.adopt()
    assert project.table()["properties"][0]["classification"] == "pii"
    assert project.model()["columns"][0]["config"]["meta"] == {
        "classification": "pii",
        "b": 1,
        "odcs": {"masked": True},
    }


FIELDS = {
    "address": "STRUCT<zip STRING, geo STRUCT<lat FLOAT64>>",
    "address.geo": "STRUCT<lat FLOAT64>",
    "address.geo.lat": "FLOAT64",
    "address.zip": "STRING",
    "lines": "ARRAY<STRUCT<sku STRING>>",
    "lines.sku": "STRING",
}


def test_the_fields_of_a_bigquery_struct_are_no_columns(tmp_path):
    project = Warehouse(
        tmp_path,
        "bigquery",
        FIELDS,
        {"name": "address", "data_type": "record"},
        {"name": "address.zip", "description": "Postcode.", "data_tests": ["not_null"]},
        {"name": "address.geo.lat", "constraints": [{"type": "not_null"}]},
        {"name": "lines.sku", "description": "Article.", "policy_tags": ["t"]},
        enforced=True,
    )
    assert project.adopt() == {"ungated-tests", "sensitive-exposed"}
    assert project.built_types() == ["struct<zip string, geo struct<lat float64>>", "array<struct<sku string>>"]
    address, lines = project.table()["properties"]
    assert address["properties"] == [
        {"name": "zip", "description": "Postcode."},
        {"name": "geo", "properties": [{"name": "lat", "required": True}]},
    ]
    assert lines["items"]["properties"][0]["description"] == "Article."
    assert project.model()["columns"][1]["config"]["meta"]["odcs"]["field_tags"] == {"lines.sku": ["t"]}
    assert project.table()["quality"][0]["implementation"] == {"not_null": {"column_name": "address.zip"}}
    assert "error" not in {each["severity"] for each in project.run("lint")[1]["diagnostics"]}


def test_bigquery_fields_and_tables_that_the_catalog_lacks_are_refused(tmp_path):
    assert "no such field" in Warehouse(tmp_path, "bigquery", FIELDS, {"name": "address.town"}).refusal()
    assert "are unknown" in Warehouse(tmp_path, "bigquery", {"<unknown>": "<unknown>"}).refusal()
