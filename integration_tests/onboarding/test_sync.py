import pytest
import yaml

from harness import systems
from harness.asking import ask
from harness.project import contract

ORDERS = """{{ config(materialized='incremental', on_schema_change='append_new_columns') }}
select id, cast(1.5 as decimal(12,2)) as total MORE from {{ ref('parent') }}
{% if is_incremental() %}where id > (select max(id) from {{ this }}){% endif %} -- the end"""
MORE = ", cast(2 as decimal(7,3)) as tax, cast('2030-01-01' as date) as due"


def types(project, path):
    properties = yaml.safe_load(project.read(f"contracts/{path}.odcs.yaml"))["schema"][0]["properties"]
    return {each["name"]: each["physicalType"] for each in properties}


@pytest.mark.parametrize("system", systems.on("duckdb", "postgres", "trino"))
def test_adopt_from_the_warehouse_then_sync_a_model_and_a_source(new_project, system):
    project = new_project(system)
    schema, sql = project.warehouse.schema, project.warehouse.sql
    sql(f"create table {schema}.people as select cast(1 as bigint) as id")
    tables = [{"name": "people"}, {"name": "absent"}]
    project.write("models/sources.yml", {"sources": [{"name": "raw", "schema": schema, "tables": tables}]})
    project.write(
        "models/parent.sql", "{{ config(materialized='ephemeral') }} select id from {{ source('raw', 'people') }}"
    )
    project.write("models/orders.sql", ORDERS.replace("MORE", ""))
    project.dbt("run")
    project.write("target/catalog.json", {"stale": True})
    ask(project, "adopt", "orders", "raw.people")
    assert types(project, "orders") == {"id": "bigint", "total": "decimal(12,2)"}

    project.write("models/orders.sql", ORDERS.replace("MORE", MORE))
    sql(f"drop table {schema}.people")
    sql(f"create table {schema}.people as select cast(2 as bigint) as id, true as active")
    assert "orders 1.0.0 -> 1.1.0" in ask(project, "sync", "orders", "raw.people")
    assert types(project, "orders") == {"id": "bigint", "total": "decimal(12,2)", "tax": "decimal(7,3)", "due": "date"}
    assert types(project, "raw/people") == {"id": "bigint", "active": "boolean"}
    assert [len(row) for row in sql(f"select * from {schema}.orders")] == [2]
    if system in ("duckdb", "postgres"):
        assert not sql("select 1 from information_schema.tables where table_name like '%odcs%'")
        project.dbt("build")


def test_the_real_program_runs_the_real_dbt_and_keeps_the_last_results(new_project):
    """A model that was never built, in a schema that does not exist yet."""
    project = new_project("duckdb")
    select = "select 1 as {{ config.get('meta', default={}).key }}, {{ var('more') }} as \"größe\""
    project.write("models/orders.sql", "{{ config(schema='marts', meta={'key': 'id'}) }} " + select)
    listed = [{"name": "orders", "properties": [{"name": "id", "physicalType": "int"}]}]
    project.write(
        "contracts/orders.odcs.yaml",
        {"apiVersion": "v3.2.0", "kind": "DataContract", "id": "o", "version": "1.0.0", "schema": listed},
    )
    project.write("target/run_results.json", "as it was")
    project.odcs("sync", "orders", "--vars", "more: '[1]'", "--profiles-dir", ".")
    assert types(project, "orders") == {"id": "int", "größe": "integer[]"}
    assert project.read("target/run_results.json") == "as it was"


@pytest.mark.parametrize("system", systems.on("duckdb", "postgres"))
def test_one_sync_carries_a_column_downstream_without_building(new_project, system):
    project = new_project(system)
    schema, sql = project.warehouse.schema, project.warehouse.sql
    staged = "{{ config(materialized='table') }} select 1 as id, cast(2 as decimal(9,2)) as total MORE"
    star = "{% for each in adapter.get_columns_in_relation(ref('between')) %}between.{{ each.name }}, {% endfor %}"
    project.write(
        "macros/own.sql", "{% macro more() %}{{ ', 1 as built' if flags.WHICH in ('run', 'build') }}{% endmacro %}"
    )
    project.write("models/staged.sql", staged.replace("MORE", ""))
    project.write("models/inlined.sql", "{{ config(materialized='ephemeral') }} select * from {{ ref('staged') }}")
    project.write("models/between.sql", "{{ config(alias='middle') }} select * from {{ ref('inlined') }}")
    project.write(
        "models/mart.sql",
        "select " + star.replace("between.", "middle.") + "0 as n {{ more() }} from {{ ref('between') }}",
    )
    project.dbt("run")
    ask(project, "adopt", "staged", "mart", "--internal")
    project.dbt("parse", "--target-path", "prod")

    project.write("models/staged.sql", staged.replace("MORE", ", true as paid"))
    assert "may now be out of date, as their models are built from a changed one: `mart`" in ask(
        project, "sync", "staged", "--dry-run"
    )
    ask(project, "sync", "staged+", "-t", "dev")
    assert list(types(project, "mart")) == ["id", "total", "n", "built", "paid"]
    assert [len(row) for row in sql(f"select * from {schema}.staged")] == [2]
    project.dbt("build")

    # In an empty schema, a parent is read from the other target, or else stood in for.
    project.config["models"] = {"shop": {"+schema": "empty"}}
    project.configure()
    project.write("models/staged.sql", staged.replace("MORE", ""))
    assert "Nothing to change" in ask(project, "sync", "mart", "--defer", "--state", "prod")
    assert ask(project, "sync", "--all").endswith("descriptions and clauses:\n  mart.paid\n  staged.paid\n")

    project.write("models/mart.sql", "select 1 as id from {{ ref('between') }}")
    assert "doubtful-removal" in ask(project, "sync", "mart", expect=1)
    project.write("models/mart.sql", "select missing from {{ ref('between') }}")
    ask(project, "sync", "mart", expect=2)
    assert not sql("select 1 from information_schema.schemata where schema_name like 'odcs_sync%'")


@pytest.mark.parametrize("system", systems.on("dbt-v2"))
def test_a_column_that_a_macro_adds_in_a_build_is_never_removed(new_project, system):
    project = new_project(system)
    project.write("macros/own.sql", "{% macro more() %}{{ ', 1 as built' if flags.WHICH == 'build' }}{% endmacro %}")
    project.write("models/orders.sql", "select 1 as id {{ more() }}")
    columns = [{"name": name, "physicalType": "integer"} for name in ("id", "built")]
    project.write("contracts/orders.yaml", contract("orders", columns, status="draft"))
    assert "doubtful-removal" in ask(project, "sync", "orders", expect=1)
