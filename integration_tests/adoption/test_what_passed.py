"""What built and passed before `adopt` still does afterwards."""

import yaml

from harness.asking import ask

HAS_COLUMN = """{% test has_column(model, column_name) %}
{% set names = adapter.get_columns_in_relation(model) | map(attribute='name') | list if execute else [] %}
select 1 where {{ column_name not in names }}
{% endtest %}"""


def test_unusual_names_types_and_descriptions(new_project):
    project = new_project("postgres")
    schema = project.warehouse.schema
    project.warehouse.sql(f"create table {schema}.people as select 1 as id")
    project.write("tests/generic/has_column.sql", HAS_COLUMN)
    project.write("models/sales.eu.sql", "{{ config(materialized='table') }} select 1 as id")
    project.write(
        "models/stats.sql",
        """{{ config(materialized='table') }} select avg(id) as mean, 1 as "offset" from {{ ref('sales.eu') }}""",
    )
    columns = [{"name": "offset", "data_tests": ["has_column"]}, {"name": "gone", "description": "Old news."}]
    table = {
        "name": "users",
        "identifier": "{{ var('users', 'people') }}",
        "columns": [{"name": "id", "data_tests": ["unique"]}],
    }
    models = [{"name": "stats", "columns": columns}, {"name": "sales.eu", "columns": table["columns"]}]
    project.write(
        "models/own.yml", {"models": models, "sources": [{"name": "raw", "schema": schema, "tables": [table]}]}
    )
    project.dbt("build", "--warn-error")

    said = ask(project, "adopt", "--all")
    assert "not-adopted" not in said and "left out: Old news." in said and "cannot block it: has_column (1)" in said
    run = project.dbt("build", "--warn-error")
    assert {"sales_eu_v1_quality", "raw_users_quality", "stats_v1_drift"} <= run.statuses.keys()
    assert project.warehouse.sql(f'select id from {schema}."sales.eu"') == [(1,)]
    assert "missing" in project.dbt("test", "--select", "source:raw", "--vars", "{users: missing}", expect=1).output

    old = project.read("contracts/raw/users.odcs.yaml")
    project.write("old.yaml", old.replace("people", "persons"))
    assert "object-renamed" in project.odcs("diff", "old.yaml", "contracts/raw/users.odcs.yaml", expect=1).stdout


def test_a_ref_macro_without_versions_gets_internal_contracts(new_project):
    project = new_project("duckdb")
    project.write("macros/ref.sql", "{% macro ref(name) %}{{ return(builtins.ref(name)) }}{% endmacro %}")
    project.write("models/orders.sql", "select 1 as id")
    project.write(
        "models/own.yml", {"models": [{"name": "orders", "columns": [{"name": "id", "data_tests": ["unique"]}]}]}
    )
    project.dbt("build")
    assert "`ref` macro takes no version" in ask(project, "adopt", "orders")
    assert project.dbt("build").statuses["orders_quality"] == "pass"
    published = yaml.safe_load(project.read("contracts/orders.odcs.yaml"))
    del published["customProperties"]
    project.write("contracts/orders.odcs.yaml", published)
    assert "`ref` macro takes none" in project.generate(expect=2).stderr


def test_a_collation_and_an_enforced_primary_key_stay(new_project):
    project = new_project("duckdb", models={"+materialized": "table"})
    project.write("models/users.sql", "select 'a@x' collate nocase as email")
    project.write("models/hits.sql", "select count(*) as n from {{ ref('users') }} where email = 'A@X'")
    hook = "insert into {{ this }} values (1) on conflict (id) do nothing"
    project.write("models/keyed.sql", f"{{{{ config(post_hook='{hook}') }}}} select 1 as id -- no collate here")
    key = {"name": "id", "data_type": "integer", "constraints": [{"type": "primary_key"}]}
    keyed = {"name": "keyed", "config": {"contract": {"enforced": True}}, "columns": [key]}
    project.write("models/own.yml", {"models": [keyed]})
    project.dbt("run")
    ask(project, "adopt", "users", "keyed")
    for key_constraints in (False, True):
        project.configure(key_constraints=key_constraints)
        project.generate()
        project.dbt("build")
        assert project.warehouse.sql("select n, id from main.hits, main.keyed") == [(1, 1)]
