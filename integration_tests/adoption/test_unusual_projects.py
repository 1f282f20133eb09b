"""A table of each warehouse's odd types, and a project with macros that decide names and config."""

import pytest

from harness.asking import ask
from harness.tables import describe_tables

pytestmark = pytest.mark.extended

SHARED = """smallint; integer; bigint; real; float; double precision; numeric; decimal(20,4); boolean; bit; date; time;
timetz; timestamp; timestamp(3); timestamp(0); timestamptz; interval; uuid; json; text; varchar; varchar(5); char(2);
integer[]; text[][]; mood"""
OWN = {
    "duckdb": """tinyint; hugeint; ubigint; blob; timestamp_ns; float[3]; varchar[3]; bignum; json[]; double[];
    struct("Zip Code" text, seen timestamptz, n double, f float)[]; map(text, decimal(5,2)); union(a int, b text)""",
    "postgres": """jsonb; bytea; money; inet; xml; oid; name; bpchar; int4range; point; varbit(4); varchar(3)[];
    jsonb[]; timetz(2); timestamptz(3); numeric(5,-2); numeric(50,2); interval year to month""",
}


def adopt_all(project):
    project.dbt("build")
    before = describe_tables(project.warehouse)
    done = ask(project, "adopt", "--all")
    build = project.dbt("build")
    assert describe_tables(project.warehouse) == before
    return done, build


def test_no_type_changes(project, adapter):
    types = f"{SHARED}; {OWN[adapter]}".split(";")
    project.warehouse.sql("create type mood as enum ('Sad', 'ok')")
    casts = [f"cast(null as {type_}) as c{index}" for index, type_ in enumerate(types)]
    query = "select " + ", ".join([*casts, '1 as "order"', '1 as "MixedCase"', '1 as "größe %"', "null as untyped"])
    project.warehouse.sql(f"create table main.loaded as {query}")
    project.write("models/sources.yml", {"sources": [{"name": "main", "tables": [{"name": "loaded"}]}]})
    project.write("models/stored.sql", "{{ config(materialized='table') }}" + query)
    project.write("models/viewed.sql", query)
    done, build = adopt_all(project)
    assert done.startswith("note[now-published]") and done.count("[") == 1
    assert {build.statuses[f"{name}_drift"] for name in ("stored_v1", "viewed_v1", "main_loaded")} == {"pass"}
    assert "error[" not in project.odcs("lint").stdout


def test_what_macros_and_the_project_file_decide_still_holds(new_project):
    by_folder = {"data_tests": {"+severity": "warn"}, "sources": {"+tags": ["landed"]}}
    project = new_project("duckdb", **{key: {"shop": {"lenient": config}} for key, config in by_folder.items()})
    project.write("models/lenient/sources.yml", "sources: [{name: main, tables: [{name: dev_gaps}]}]")
    alias = "{% macro generate_alias_name(alias, node) %}{{ target.name }}_{{ alias or node.name }}{% endmacro %}"
    project.write("macros/m.sql", alias + "{% macro grows() %}{{ config(materialized='incremental') }}{% endmacro %}")
    project.write("models/events.sql", "{{ grows() }} select 1 as id {% if is_incremental() %} limit 0 {% endif %}")
    project.write("models/named.sql", "{{ config(alias='other') }} select 1 as id")
    project.write("models/gaps.sql", "{{ config(materialized='table') }} select cast(null as integer) as id")
    project.write("models/lenient/s.yml", "models: [{name: gaps, columns: [{name: id, tests: [not_null]}]}]")
    _, build = adopt_all(project)
    assert build.statuses["not_null_gaps_v1_id"] == "warn"
    assert project.manifest["sources"]["source.shop.main.dev_gaps"]["tags"] == ["landed"]


def test_a_schema_that_follows_the_folders_is_refused_as_a_version_would_move_it(new_project):
    project = new_project("duckdb")
    macro = "{% macro generate_schema_name(schema, node) %}s_{{ node.fqn[1:-1] | join('_') }}{% endmacro %}"
    project.write("macros/m.sql", macro)
    project.write("models/marts/orders.sql", "select 1 as id")
    project.dbt("run")
    assert "`generate_schema_name` reads `node.fqn`" in ask(project, "adopt", "orders", expect=2)
    project.write("models/schema.yml", "models: [{name: orders, versions: [{v: 1}]}]")
    project.dbt("parse")
    assert project.manifest["nodes"]["model.shop.orders.v1"]["schema"] == "s_marts_orders"
