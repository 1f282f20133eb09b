import json

from exporting import AWKWARD, column
from harness.project import contract, options

TYPES = """
text varchar(20) char(3) uuid bytea boolean tinyint smallint integer bigint ubigint NUMBER(38,0) decimal(12,2) numeric
real double date time timestamp timestamp(3) timestamptz interval json jsonb integer[] struct<zip:text> map<text,int>
vector(3)
"""
COMMENTS = {
    "duckdb": "select comment from duckdb_columns() where column_name = 'Order Id'",
    "postgres": "select col_description(cast('main.raw_orders' as regclass), 1)",
}


def test_a_table_made_by_the_ddl_has_not_drifted(project, adapter):
    properties = [
        column("Order Id", "bigint", primaryKey=True, description=AWKWARD),
        column("from", "varchar(10)", unique=True, enum=["it's", "b"]),
        {"name": "MixedCase", "logicalType": "number"},
        *(column(f"c{number}", type_) for number, type_ in enumerate(TYPES.split())),
    ]
    table = {"physicalName": "raw_orders", "description": AWKWARD}
    source = options(source={"name": "shop", "schema": "main"})
    project.write("contracts/orders.yaml", contract("orders", properties, table=table, customProperties=source))
    project.odcs("export", "ddl", "--out", "ddl")
    project.warehouse.sql("set search_path = main;\n" + project.read("ddl/orders_v1.sql"))
    assert project.warehouse.sql(COMMENTS[adapter]) == [(AWKWARD.replace("\r", "\n"),)]
    project.generate()
    statuses = project.dbt("test").statuses
    (drift,) = (name for name in statuses if "drift" in name)
    assert set(statuses.values()) == {"pass"}
    project.warehouse.sql("alter table main.raw_orders add column extra integer")
    assert "extra is an extra column" in project.dbt("test", "--select", drift, expect=1).output


def test_generate_keeps_the_exports_of_the_settings_current(new_project):
    exports = [{"format": "avro", "out": "exports/avro"}, {"format": "ddl", "out": "exports", "adapter": "postgres"}]
    project = new_project("duckdb", settings={"exports": exports})
    project.write("contracts/orders.yaml", contract("orders", [column("id", "integer", unique=True)]))
    project.generate("--scaffold", "--strict")
    project.generate("--check")
    project.write("exports/orders_v1.sql", project.read("exports/orders_v1.sql").replace("integer", "bigint"))
    assert "+  id integer" in project.generate("--check", expect=1).stdout
    project.write("contracts/orders.yaml", contract("orders", [column("id", "bigint")]))
    project.generate()
    assert json.loads(project.read("exports/avro/orders_v1.avsc"))["fields"][0]["type"] == ["null", "long"]
    (project.root / "contracts/orders.yaml").unlink()
    project.generate()
    assert [file for file in (project.root / "exports").rglob("*") if file.is_file()] == []
