"""`on_violation: block` keeps the last good table."""

import json

import pytest

from harness.project import V2Project, contract, options

AMOUNT = {"name": "amount", "physicalType": "integer"}
NOT_NEGATIVE = {**AMOUNT, "logicalTypeOptions": {"minimum": 0}}
ONE_ROW = "select cast({{ var('amount') }} as integer) as amount"
INCREMENTAL = "{{ config(materialized='incremental') }}"
OUTSIDE = "{{ config(pre_hook={'sql': 'select 1', 'transaction': false}) }}"
WITH_HOOK = "{{ config(post_hook='insert into main.audit values (1)') }}"
BATCHES = (
    INCREMENTAL
    + "select cast(case when n > 100 and {{ var('amount') }} < 0 then null else 1 end as integer) as amount,"
    " current_timestamp - case when n > 100 then interval '0 day' else interval '9 day' end as loaded"
    " from generate_series(1, 101) as numbers(n) {% if is_incremental() %} where n > 100 {% endif %}"
)
LOADED = {"name": "loaded", "physicalType": "timestamptz"}
SQL_RULE = {"type": "sql", "query": "select min(amount) from {object}", "mustBeGreaterThan": 0}

MODELS = {
    "plain": (WITH_HOOK + ONE_ROW, contract("plain", [NOT_NEGATIVE])),
    "appended": (OUTSIDE + INCREMENTAL + ONE_ROW, contract("appended", [NOT_NEGATIVE])),
    "by_query": (OUTSIDE + ONE_ROW, contract("by_query", [AMOUNT], table={"quality": [SQL_RULE]})),
    "by_schema": (
        ONE_ROW,
        contract(
            "by_schema", [AMOUNT], table={"quality": [{**SQL_RULE, "query": "select min(amount) from main.by_schema"}]}
        ),
    ),
    "child": (
        ONE_ROW + " -- {{ ref('allowed') }}",
        contract("child", [{**AMOUNT, "relationships": [{"to": "allowed.amount"}]}]),
    ),
    "windowed": (
        BATCHES,
        contract(
            "windowed",
            [AMOUNT, LOADED],
            slaProperties=[{"property": "completeness", "value": 90, "element": "amount"}],
            customProperties=options(window={"column": "loaded", "last": "1d"}),
        ),
    ),
    "committed": ("{{ config(post_hook='select 1') }}" + ONE_ROW, contract("committed", [NOT_NEGATIVE])),
    "ended": ("{{ config(pre_hook='commit', post_hook='begin') }}" + ONE_ROW, contract("ended", [NOT_NEGATIVE])),
    "emptied": (
        "{{ config(materialized='incremental', "
        "pre_hook='{% if is_incremental() %} delete from {{ this }} {% endif %}') }}" + ONE_ROW,
        contract("emptied", [NOT_NEGATIVE]),
    ),
    # The stage does not tell what these tables will hold, so they are audited again before the commit.
    "custom": (
        "{{ config(materialized='incremental', incremental_strategy='mine') }}" + ONE_ROW,
        contract("custom", [NOT_NEGATIVE]),
    ),
    "partly": (
        "{{ config(materialized='incremental', incremental_strategy='merge', unique_key='amount', "
        "merge_exclude_columns=['loaded']) }}" + ONE_ROW + ", current_timestamp as loaded",
        contract("partly", [NOT_NEGATIVE, LOADED]),
    ),
    "spoilt": ("select 1 as amount", contract("spoilt", [NOT_NEGATIVE])),
    "by_macro": ("select 1 as amount", contract("by_macro", [NOT_NEGATIVE])),
    # These are published whatever they hold.
    "soft": (ONE_ROW, contract("soft", [AMOUNT], table={"quality": [{**SQL_RULE, "severity": "warning"}]})),
    "opted_out": (ONE_ROW, contract("opted_out", [NOT_NEGATIVE], customProperties=options(on_violation="fail"))),
    "a_view": (ONE_ROW, contract("a_view", [NOT_NEGATIVE], table={"physicalType": "view"})),
    "stranger": (ONE_ROW, contract("stranger", [{**AMOUNT, "relationships": [{"to": "allowed.amount"}]}])),
    "stale": (
        ONE_ROW + ", current_timestamp - interval '9 day' as loaded",
        contract("stale", [AMOUNT, LOADED], slaProperties=[{"property": "latency", "value": "1h"}]),
    ),
}
BLOCKED = ["plain", "appended", "by_query", "child", "windowed", "committed", "ended", "emptied"]
BLOCKED += ["by_schema", "custom", "partly", "spoilt", "by_macro"]
MACROS = """
{% macro get_incremental_mine_sql(arguments) %}{{ return(get_incremental_append_sql(arguments)) }}{% endmacro %}
{% macro set_amount(table) %}update {{ table }} set amount = {{ var('amount', 1) }}{% endmacro %}
"""


@pytest.fixture(scope="module")
def gated(new_project, adapter):
    hooks = {
        "committed": {"+post-hook": "select 1" if adapter == "dbt-v2" else "commit; begin"},
        "spoilt": {"+post-hook": "update {{ this }} set amount = {{ var('amount', 1) }}"},
        "by_macro": {"+post-hook": "{{ set_amount(this) }}"},
    }
    project = new_project(adapter, settings={"on_violation": "block"}, models={"shop": hooks})
    project.write("macros/own.sql", MACROS)
    project.warehouse.sql("create table main.audit (one integer)")
    project.write("models/allowed.sql", "select n as amount from generate_series(1, 9) as numbers(n)")
    for name, (sql, document) in MODELS.items():
        project.write(f"models/{name}.sql", sql.replace("'commit'", "'select 1'") if adapter == "dbt-v2" else sql)
        project.write(f"contracts/{name}.yaml", document)
    project.warnings = project.generate().stderr
    project.dbt("run", "--vars", "{amount: 1}")
    return project


def lowest(project):
    return {name: project.warehouse.sql(f"select min(coalesce(amount, -1)) from main.{name}")[0][0] for name in MODELS}


@pytest.mark.parametrize("flags", [[], ["--full-refresh"]])
def test_readers_keep_the_last_good_rows(gated, flags):
    run = gated.dbt("run", "--vars", "{amount: -1}", "--exclude", "allowed", *flags, expect=1)

    # dbt v2 has no transaction in which to undo a hook.
    lasting = {"spoilt": -1, "by_macro": -1, "emptied": None} if isinstance(gated, V2Project) else {}
    blocked = [name for name in BLOCKED if lasting.get(name) != -1]
    assert lowest(gated) == {name: 1 if name in BLOCKED else -1 for name in MODELS} | lasting
    assert {name for name, status in run.statuses.items() if status == "error"} >= {f"{name}.v1" for name in blocked}
    assert (
        "plain 1.0.0: amount is out of range in 1 row, the contract promises at least 0"
        in run.result("plain.v1")["message"]
    )
    assert [name for name in blocked if "the contract promises" not in run.result(f"{name}.v1")["message"]] == []
    assert "only rows of the last 1d by loaded" in run.result("windowed.v1")["message"]
    assert gated.warehouse.sql("select amount from main.custom__rejected") == [(-1,)]
    assert gated.warehouse.sql("select amount from main.emptied__rejected") == [(-1,)]
    assert gated.warehouse.sql("select count(*) from main.audit") == [(1,)]


def test_the_next_good_build_is_published_with_the_user_s_hook(gated):
    gated.dbt("build", "--vars", "{amount: 2}", "-s", *BLOCKED)
    assert gated.warehouse.sql("select amount from main.plain") == [(2,)]
    assert gated.warehouse.sql("select amount from main.appended order by 1") == [(1,), (2,)]
    assert gated.warehouse.sql("select count(*) from main.audit") == [(2,)]


def test_what_is_not_gated_is_said(gated):
    assert "cannot-gate" not in gated.warnings
    clauses = json.loads(gated.odcs("explain", "--format", "json").stdout)["clauses"]
    is_gated = {(clause["node"], clause["id"]): clause["gated"] for clause in clauses}
    assert is_gated["child", "amount.relationship"] is True
    assert is_gated["stranger", "amount.relationship"] is False
    assert is_gated["stale", "loaded.freshness"] is False
    assert is_gated["a_view", "amount.minimum"] is False
