"""Names with capitals and dots, on Postgres."""

import json

from harness.project import contract, options

ID = [{"name": "id", "physicalType": "integer", "required": True}]


def test_sources_are_found_by_their_schema_and_their_quotes(new_project):
    project = new_project("postgres")
    tables = {
        "dotted": ("crm.customers", "crm.customers", {}),
        "three_parts": (f"{project.warehouse.database}.crm.leads", "crm.leads", {}),
        "folded": ("Crm.Deals", "crm.deals", {}),
        "written_in_quotes": ('crm."PayLinks"', 'crm."PayLinks"', {}),
        "by_option": ("Sales.PayLinks", '"Sales"."PayLinks"', {"quote": True}),
        "real_dot": ('crm."a.b"', 'crm."a.b"', {}),
    }
    project.warehouse.sql('create schema crm; create schema "Sales"')
    for name, (physical_name, real, more) in tables.items():
        project.warehouse.sql(f"create table {real} as select cast(null as integer) as id")
        own = options(source="raw", **more)
        table = {"physicalName": physical_name}
        project.write(f"contracts/{name}.yaml", contract(name, ID, table=table, customProperties=own))
    notes = json.loads(project.generate("--format", "json").stdout)["diagnostics"]
    assert sorted(note["message"] for note in notes) == [
        "The schema `Crm` has no quotes, so postgres looks for `crm`",
        "The table `Deals` has no quotes, so postgres looks for `deals`",
    ]
    assert all("`quote: true`" in note["hint"] for note in notes)
    assert project.dbt("test", expect=1).statuses == {
        f"raw_{name}_{test}": status for name in tables for test, status in (("drift", "pass"), ("quality", "fail"))
    }


def test_persist_docs_keeps_the_comment_of_a_column_with_capitals(new_project):
    project = new_project("postgres", models={"shop": {"+persist_docs": {"columns": True}}})
    for major, names in ((1, ["orderId", "plain"]), (2, ["ORDER_ID", "Two Words"])):
        columns = [{"name": name, "physicalType": "integer", "description": f"It's {{{{ {name} }}}}"} for name in names]
        table = {"physicalType": "view" if major == 1 else "table"}
        project.write(f"contracts/{major}.yaml", contract("orders", columns, version=f"{major}.0.0", table=table))
    project.write("models/orders.sql", "select 1 as orderId, 2 as plain")
    project.write("models/orders_v2.sql", 'select 1 as ORDER_ID, 2 as "Two Words"')
    project.generate()
    project.dbt("build")
    comments = project.warehouse.sql("select description from pg_description where objsubid > 0 and objoid >= 16384")
    assert {text for (text,) in comments} == {
        f"It's {{{{ {name} }}}}" for name in ("orderId", "plain", "ORDER_ID", "Two Words")
    }
