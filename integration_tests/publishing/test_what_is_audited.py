"""Which rows and values the gate judges, and how often it reads them."""

import re

import pytest

from harness.loads import AMOUNT, DAY, ID, add_model, incremental, load, rows_of
from harness.project import V2Project, contract, measurements, options

COMPLETE = {"slaProperties": [{"property": "completeness", "value": 75, "unit": "percent", "element": "day"}]}
SEEN = {"name": "seen", "physicalType": "timestamptz"}
OLD = [(n, 10, 1) for n in range(1, 9)]
MONEY = {"name": "price", "physicalType": "numeric(12,2)", "logicalType": "number"}
WHERE = """
{% macro get_where_subquery(relation) %}
  {% set where = (config.get('where') or '') | replace('__lowest__', '100') %}
  {% do return('(select * from ' ~ relation ~ ' where ' ~ where ~ ') sub' if where else relation) %}
{% endmacro %}
"""


def aged(project, name, materialized="incremental", **chosen):
    """`day` is a row's age."""
    select = "select id, amount, current_timestamp - day * interval '1 day' as seen from main.aged"
    project.write(f"models/{name}.sql", f"{{{{ config(materialized='{materialized}', event_time='seen') }}}}{select}")
    levels = [{"property": "latency", "value": "99d"}]
    document = contract(name, [ID, AMOUNT, SEEN], slaProperties=levels, customProperties=options(**chosen))
    project.write(f"contracts/{name}.yaml", document)


@pytest.fixture(scope="module")
def shop(new_project, adapter):
    lowest = 100 if adapter == "dbt-v2" else "__lowest__"  # there the gate cannot call the project's get_where_subquery
    tests = {"shop": {"narrowed_v1_quality": {"+where": f"id < {lowest}"}}, "+limit": 0, "+fail_calc": "0"}
    project = new_project(adapter, settings={"on_violation": "block", "history": True}, data_tests=tests)
    project.write("macros/where.sql", WHERE)
    for scope in ("table", "batch"):
        add_model(project, f"by_{scope}", config=incremental("append"), keys=COMPLETE, scope=scope)
    aged(project, "windowed", window={"column": "seen", "last": "3d"})
    aged(project, "fresh")
    add_model(project, "narrowed", source="narrow", max_row_change=10)
    add_model(project, "ungated", source="narrow", on_violation="fail")
    project.generate()
    for table, rows in (("raw", OLD), ("aged", [(1, 10, 10), (2, 10, 0)]), ("narrow", OLD)):
        load(project, rows, table)
    project.first = project.dbt("build")
    return project


def test_the_gate_and_the_tests_scan_the_rows_once_between_them(shop):
    scans = re.findall(r'"node_id": "([^"]+)"[^}]*} \*/\s*select [^;{]{0,900}? as m1\b', shop.read("logs/dbt.log"))
    gated = [f"model.shop.{name}.v1" for name in ("by_batch", "by_table", "fresh", "narrowed", "windowed")]
    assert sorted(scan for scan in scans if "ungated" not in scan) == gated
    assert measurements(shop.first)["by_table_v1_completeness"]["day.completeness"]["measured"] == 100
    assert measurements(shop.first)["fresh_v1_freshness"]["seen.freshness"]["status"] == "pass"


def test_old_rows_dilute_a_bad_batch_only_under_scope_table(shop):
    load(shop, [(9, 10, None)])
    run = shop.dbt("build", "-s", "by_table", "by_batch", expect=1)
    assert (run.statuses["by_table.v1"], run.statuses["by_batch.v1"]) == ("success", "error")
    assert "day is 0% complete" in run.result("by_batch.v1")["message"]


def test_a_bad_old_row_fails_scope_table_and_a_test_on_its_own_but_not_an_empty_batch(shop):
    for name in ("by_table", "by_batch"):
        shop.warehouse.sql(f"update main.{name} set amount = -1 where id = 1")
    load(shop, [])
    run = shop.dbt("build", "-s", "by_table", "by_batch", expect=1)
    assert (run.statuses["by_table.v1"], run.statuses["by_batch_v1_quality"]) == ("error", "pass")
    assert shop.dbt("test", "-s", "by_batch", expect=1).statuses["by_batch_v1_quality"] == "fail"


def test_a_window_exempts_old_rows_and_never_one_that_is_being_published(shop):
    shop.warehouse.sql("update main.windowed set amount = -1 where id = 1")
    load(shop, [(3, 10, 10)], "aged")
    shop.dbt("build", "-s", "windowed")
    load(shop, [(3, -1, 10)], "aged")
    message = shop.dbt("run", "-s", "windowed", expect=1).result("windowed.v1")["message"]
    assert "amount is out of range in 1 row" in message
    assert "id is null or repeated in 1 row" in message


def test_a_window_hides_no_row_from_a_batch_or_from_the_check_behind_a_constraint(project):
    recent = {"on_violation": "block", "window": {"column": "seen", "last": "3d"}}
    aged(project, "batch", scope="batch", **recent)
    aged(project, "whole", "table", **recent)
    project.generate()
    load(project, [(1, 10, 10)], "aged")
    project.dbt("run")
    load(project, [(1, -1, 10)], "aged")
    run = project.dbt("build", expect=1)
    assert run.statuses["whole_v1_quality"] == "pass"
    assert re.findall(r"\[([\w.]+);", run.result("batch.v1")["message"]) == ["primaryKey", "amount.minimum"]
    load(project, [(2, None, 10)], "aged")
    assert "amount is null in 1 row" in project.dbt("run", expect=1).result("whole.v1")["message"]


def test_a_merge_does_not_mend_a_key_that_the_table_repeats(project):
    project.configure(on_violation="block", constraints=False)
    add_model(project, "orders", config=incremental("merge", "id"))
    project.generate()
    load(project, [(1, 10, 1)])
    project.dbt("run")
    project.warehouse.sql("insert into main.orders values (1, 20, 1)")
    assert "id is null or repeated in 1 row" in project.dbt("build", expect=1).result("orders.v1")["message"]


def test_a_merge_matches_null_keys_where_dbt_s_flag_says_so(new_project):
    project = new_project("postgres")
    project.config["flags"] = {**project.config.get("flags", {}), "enable_truthy_nulls_equals_macro": True}
    project.configure(on_violation="block")
    add_model(project, "orders", config=incremental("merge", "day"))
    project.generate()
    for amount in (10, 20):
        load(project, [(1, amount, None)])
        project.dbt("run")
    assert rows_of(project, "orders") == [(1, 20, None)]


def test_the_gate_takes_the_tests_where_and_no_other_config_hides_a_breach(shop):
    load(shop, [*OLD, *[(n, -1, 1) for n in range(100, 120)]], "narrow")
    softer = "{odcs_settings: {service_levels: warn}}"
    run = shop.dbt("build", "-s", "narrowed", "ungated", "--vars", softer, expect=1)
    assert (run.statuses["narrowed_v1_quality"], run.statuses["ungated_v1_quality"]) == ("pass", "fail")
    assert measurements(run)["narrowed_v1_quality"]["rowCountChange"]["measured"] == 0


def test_vars_leave_the_settings_that_they_do_not_name(project):
    project.configure(targets={"dev": {"on_violation": "block", "history": True}})
    add_model(project, "orders")
    project.generate()
    load(project, [(1, -1, 1)])
    assert "Not published" in project.dbt("run", "--vars", "{odcs_settings: {service_levels: warn}}", expect=1).output
    assert ("amount.minimum", "blocked") in rows_of(project, "odcs_results", "clause, stage")
    if not isinstance(project, V2Project):
        assert "Not published" in project.dbt("run", "--vars", "{dbt_odcs: {service_levels: warn}}", expect=1).output
    project.dbt("run", "--vars", "{odcs_settings: {on_violation: fail}}")


def test_a_sample_is_not_held_to_clauses_about_the_whole_table(project, adapter):
    if adapter == "dbt-1.9":
        pytest.skip("--sample came with dbt 1.10")
    project.write(
        "models/events.sql", "{{ config(event_time='seen') }} select 1 as id, now() - interval '9 day' as seen"
    )
    project.write("models/orders.sql", "select id, seen from {{ ref('events') }}")
    rules = {"quality": [{"metric": "rowCount", "mustBeGreaterThan": 0}]}
    levels = [{"property": "latency", "value": "99d"}, {"property": "completeness", "value": 99}]
    gate = options(on_violation="block")
    project.write(
        "contracts/a.yaml", contract("orders", [ID, SEEN], table=rules, slaProperties=levels, customProperties=gate)
    )
    project.generate()
    sampled = project.dbt("build", "--sample", "3 days")
    assert measurements(sampled)["orders_v1_quality"]["rowCount"]["status"] == "skipped"
    project.warehouse.sql("create or replace view main.events as select 1 as id, now() as seen where 1 = 0")
    assert "the table has 0 rows" in project.dbt("run", "-s", "orders", expect=1).output


def test_values_are_judged_as_selected_and_as_published_and_columns_first(new_project):
    project = new_project("postgres", settings={"on_violation": "block"})
    cases = {
        "hidden": ("select -0.004 as price", {"minimum": 0}),
        "rounded": ("select 0.004 as price", {"exclusiveMinimum": 0}),
        "fine": ("select 0.014 as price", {"exclusiveMinimum": 0}),
        "retyped": ("select 1 as price", {"minimum": 0}),
        "renamed": ("select 1.5 as cost", {"minimum": 0}),
    }
    for name, (select, bounds) in cases.items():
        project.write(f"models/{name}.sql", select)
        project.write(f"contracts/{name}.yaml", contract(name, [{**MONEY, "logicalTypeOptions": bounds}]))
    project.write("models/twins.sql", "select 1.001 as price union all select 1.002")
    project.write("contracts/twins.yaml", contract("twins", [{**MONEY, "primaryKey": True}]))
    project.generate()
    run = project.dbt("run", expect=1)
    said = {name: run.result(f"{name}.v1")["message"] for name in (*cases, "twins")}
    assert "price is out of range" in said["hidden"] and "price is out of range" in said["rounded"]
    assert "price is null or repeated" in said["twins"]
    assert "data type mismatch" in said["retyped"] and "missing in definition" in said["renamed"]
    assert [float(price) for (price,) in rows_of(project, "fine", "price")] == [0.01]


@pytest.mark.parametrize("mode", ["fail", "block"])
def test_an_incremental_table_has_the_contract_s_types_before_a_row_is_written(project, mode):
    def revise(type_, more=""):
        select = f"select cast(1.2345 as {type_}) as price{more and f', cast(array[1] as {more}) as tags'}"
        project.write("models/orders.sql", "{{ config(materialized='incremental') }}" + select)
        columns = [{**MONEY, "physicalType": type_}, *[{**DAY, "name": "tags", "physicalType": more}] * bool(more)]
        project.write("contracts/orders.yaml", contract("orders", columns, customProperties=options(on_violation=mode)))
        project.generate()

    revise("numeric(12,2)")
    project.dbt("run")
    revise("numeric(12,2)", "text[]")
    project.dbt("build")
    revise("numeric(14,4)", "text[]")
    assert "dbt build --select orders.v1 --full-refresh" in project.dbt("run", expect=1).output
    assert [tags for (tags,) in rows_of(project, "orders", "tags")] == [None, ["1"]]
    project.dbt("build", "--full-refresh")
    assert [float(price) for (price,) in rows_of(project, "orders", "price")] == [1.2345]
