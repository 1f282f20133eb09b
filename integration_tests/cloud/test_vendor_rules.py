"""Rules from the vendors' manuals and the adapters' sources, which their stand-ins do not enforce."""

import json
import re

import pytest

from harness.loads import add_model, incremental, load, rows_of
from harness.project import contract, measurements, options
from harness.systems import on


def printed(project, body):
    """What a macro of this body gives as `found`."""
    project.write(
        "macros/ask.sql", f"{{% macro ask() %}}{body}{{% do print('found: ' ~ tojson(found)) %}}{{% endmacro %}}"
    )
    return json.loads(re.search("(?m)^found: (.*)", project.dbt("run-operation", "ask").output)[1])


def test_a_long_enum_becomes_lists_that_snowflake_takes(new_project):
    project = new_project("duckdb")
    numbers, texts = printed(
        project,
        """{% set warehouse, found = dbt_odcs._warehouse(), [] %}
        {% for type in ['integer', 'varchar'] %}
          {% set value = {'sql': 'c', 'type': dbt_odcs._parse_type(warehouse, type)} %}
          {% do found.append(dbt_odcs._is_one_of(warehouse, value, range(2000 if loop.first else 16500) | list)) %}
        {% endfor %}""",
    )
    assert [part.count(",") + 1 for part in texts.split(" or ")] == [16000, 500]
    assert " or " not in numbers
    rows = f"select count_if({numbers}), count_if({texts}) from range(-1, 17000, 1) as given(c)"
    assert project.warehouse.sql(rows) == [(2000, 16500)]


def test_history_keeps_each_insert_and_view_within_the_limits_and_loses_no_row(new_project):
    dispatch = [{"macro_namespace": "dbt_odcs", "search_order": ["shop", "dbt_odcs"]}]
    project = new_project("duckdb", settings={"history": True}, dispatch=dispatch)
    limits = "dict(dbt_odcs.default___history_templates(), batch_rows=8, longest_insert=4000, longest_view=200)"
    project.write(
        "macros/limits.sql", f"{{% macro duckdb___history_templates() %}}{{{{ return({limits}) }}}}{{% endmacro %}}"
    )
    columns = [{"name": f"c{n}", "physicalType": "text", "enum": ["a", "b" * 150 * n]} for n in range(1, 11)]
    project.write("contracts/wide.yaml", contract("wide", columns))
    project.write("models/wide.sql", "select " + ", ".join(f"'a' as c{n}" for n in range(1, 11)))
    project.generate()
    run = project.dbt("build", "--select", "wide")
    inserts = re.findall(r"(?s)insert into \S+odcs_results.*?as written \(.*?\)", project.read("logs/dbt.log"))
    assert max(map(len, inserts)) <= 4000
    assert max(each.count("'model.shop.wide") for each in inserts) == 8
    clauses = [clause for test in measurements(run).values() for clause in test]
    assert sorted(clause for (clause,) in rows_of(project, "odcs_results", "clause")) == sorted([*clauses, "dbt.build"])
    assert "cannot list all of the project's clauses" in project.dbt("run", "--select", "package:dbt_odcs").output
    assert "c10.enum" not in project.read("target/run/dbt_odcs/models/odcs_clause_status.sql")
    assert dict(rows_of(project, "odcs_clause_status", "clause, published_status"))["c10.enum"] == "pass"


def test_redshift_tells_trailing_blanks_apart_and_reads_an_external_tables_types(new_project):
    project = new_project("duckdb")
    project.write("models/any.sql", "select 1")  # the macros' cache needs a graph with a node
    condition, types = printed(
        project,
        """{% set warehouse = dbt_odcs.redshift___templates() %}{% do dbt_odcs._cache().update(warehouse=warehouse) %}
        {% set value = {'sql': 'c', 'type': dbt_odcs._parse_type(warehouse, 'character varying')} %}
        {% set found = [dbt_odcs._is_one_of(warehouse, value, ['a']), dbt_odcs.redshift___canonical_types(
          ['int', 'double', 'string', 'integer', 'double precision', 'character varying(65535)', 'bigint'])] %}""",
    )
    assert types == ["integer", "double precision", "varchar"] * 2 + ["bigint"]
    as_redshift_compares = re.sub(r"^\((.*) in \(", r"(rtrim(\1) in (", condition)
    rows = f"select {as_redshift_compares} from (values ('a'), ('a '), (null)) as given(c)"
    assert project.warehouse.sql(rows) == [(True,), (False,), (None,)]


@pytest.mark.parametrize("system", on("redshift"))
def test_a_failed_replay_keeps_its_rows_where_redshift_skips_transactions(new_project, system):
    project = new_project(system, flags={"redshift_skip_autocommit_transaction_statements": True})
    config = incremental("delete+insert", "id")
    add_model(project, "orders", config=config, on_violation="quarantine", max_quarantined_percent=60)
    project.generate()
    load(project, [(1, 5, 1), (2, -5, 1)])
    project.dbt("run")
    schema = project.warehouse.schema
    load(project, [])
    project.warehouse.sql(f"update {schema}.orders__quarantine set amount = 7")
    project.warehouse.sql(f"alter table {schema}.orders add constraint refuses check (amount <> 7)")
    assert "refuses" in project.dbt("run", "--vars", "odcs_replay: orders", expect=1).output
    assert rows_of(project, "orders__quarantine") == [(2, 7, 1)]


@pytest.mark.parametrize("system", on("databricks"))
@pytest.mark.parametrize(("replaces_on", "overwritten"), [(True, [1]), (False, [1, 2])])
def test_an_overwrite_replaces_what_dbt_databricks_would(new_project, system, replaces_on, overwritten):
    project = new_project(system, flags={"use_replace_on_for_insert_overwrite": replaces_on})
    conditions = printed(
        project,
        """{% set found = [] %}{% for config in [{'liquid_clustered_by': 'day'}, {'partition_by': ['day']}] %}
          {% do found.append(adapter.dispatch('_overwritten', 'dbt_odcs')(config, '(select 1 as day)')) %}
        {% endfor %}""",
    )
    for condition in conditions:
        rows = project.warehouse.sql(f"select day from values (1), (2) as old(day) where {condition}")
        assert sorted(day for (day,) in rows) == overwritten


@pytest.mark.parametrize("system", on("databricks"))
def test_a_columns_collation_loosens_no_check(new_project, system):
    project = new_project(system)
    schema = project.warehouse.schema
    project.warehouse.sql(f"create table {schema}.codes as select collate('A', 'UTF8_LCASE') as code")
    code = {"name": "code", "physicalType": "string", "enum": ["a"], "logicalTypeOptions": {"pattern": "^a$"}}
    source = options(source={"name": "raw", "schema": schema})
    project.write("contracts/codes.yaml", contract("codes", [code], customProperties=source))
    project.generate()
    found = measurements(project.dbt("test", expect=1))
    statuses = {name: each["status"] for test in found.values() for name, each in test.items()}
    assert statuses == {"code.column": "pass", "extra": "pass", "code.enum": "fail", "code.pattern": "fail"}
