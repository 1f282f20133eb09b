"""The generic tests, written by hand with no contract."""

import re
from datetime import datetime, timedelta

import pytest

from dbt_odcs.odcs.durations import parse_duration

ONE_ROW = {"where": "id = 1"}
SOME_COLUMNS = {"columns": {"id": "int4", "amount": "numeric(5, 1)"}, "allow_extra_columns": True}
COUNT = {"check": "sql", "query": "select count(*) from {object} t;", "mustBe": 1}
# The test's name, its verdict, the macro, its arguments, and its config.
TESTS = [
    ("fresh", "pass", "freshness", {"column": "seen", "error_after": "2 days"}, {}),
    ("stale", "fail", "freshness", {"column": "seen", "error_after": {"count": 1, "period": "hour"}}, {}),
    ("aging", "warn", "freshness", {"column": "seen", "warn_after": "PT90M"}, {}),
    ("no_unit", "error", "freshness", {"column": "seen", "error_after": 24}, {}),
    ("misspelt", "error", "freshness", {"column": "seen", "error_afer": "1h"}, {}),
    ("all_complete", "fail", "completeness", {}, {}),
    ("half_complete", "pass", "completeness", {"min_percent": "50%"}, {}),
    ("complete_where", "pass", "completeness", {"columns": ["amount"]}, ONE_ROW),
    ("all_arrived", "fail", "completeness", {"columns": ["id"], "compare_to": "source('raw', 'sent')"}, {}),
    ("same_shape", "pass", "contract_drift", SOME_COLUMNS, ONE_ROW),
    ("other_scale", "fail", "contract_drift", {"columns": {"amount": "numeric(5,2)"}, "allow_extra_columns": True}, {}),
    ("extra_columns", "fail", "contract_drift", {"columns": {"id": "integer"}}, {}),
    ("in_range", "pass", "quality", {"checks": [{"check": "maximum", "column": "AMOUNT", "value": 1.5}]}, {}),
    ("only_warns", "warn", "quality", {"checks": [{"check": "required", "column": "amount"}]}, {"severity": "warn"}),
    ("typo", "error", "quality", {"checks": [{"check": "nullValues", "column": "amount", "mustbe": 1}]}, {}),
    ("filtered_sql", "pass", "quality", {"checks": [COUNT]}, ONE_ROW),
    ("text_result", "fail", "quality", {"checks": [{"check": "sql", "query": "select 'sec' || 'ret'"}]}, {}),
    ("from_env", "fail", "quality", {"checks": [{"check": "maximum", "column": "id", "value": "${TOP_ID}"}]}, {}),
    ("env_default", "pass", "quality", {"checks": [{"check": "maximum", "column": "id", "value": "${UNSET:-2}"}]}, {}),
]  # fmt: skip

DURATIONS = ["36h", "1 day 12 hours", "1y 6mo", "1.5 months", "90 m", "250 millis", "2 Wks", "P1Y2M3DT4H5M6S", "PT30M"]
PRINT_DURATIONS = """{% for text in texts if execute %}
  {{ print('AGO ' ~ dbt_odcs._ago(modules.datetime.datetime(2030, 6, 15), text)) }}
{% endfor %} select 1 limit 0"""


@pytest.fixture(scope="module")
def run(new_project, adapter):
    project = new_project(adapter)
    project.warehouse.sql("create table main.sent as select n as id from generate_series(1, 3) as numbers(n)")
    project.write(
        "models/visits.sql",
        "select id, cast(amount as decimal(5,1)) as amount, current_timestamp - interval '5 hour' as seen"
        " from (values (1, 1.5), (2, null)) as given(id, amount)",
    )
    tests = [
        {f"dbt_odcs.{macro}": {"name": name, "arguments": arguments, "config": config}}
        for name, _, macro, arguments, config in TESTS
    ]
    on_column = {"dbt_odcs.quality": {"name": "on_column", "arguments": {"checks": ["required", "unique"]}}}
    on_source = {"dbt_odcs.contract_drift": {"name": "on_source"}}
    sent = {"name": "sent", "columns": [{"name": "id", "data_type": "date"}], "data_tests": [on_source]}
    model = {"name": "visits", "data_tests": tests, "columns": [{"name": "amount", "data_tests": [on_column]}]}
    project.write(
        "models/schema.yml", {"models": [model], "sources": [{"name": "raw", "schema": "main", "tables": [sent]}]}
    )
    project.write("tests/durations.sql", f"{{% set texts = {DURATIONS} %}}{PRINT_DURATIONS}")
    return project.dbt("build", expect=1, env={"TOP_ID": "1"})


def test_each_gets_its_verdict(run):
    expected = {name: verdict for name, verdict, *_ in TESTS}
    assert run.statuses == {
        **expected,
        "on_column": "fail",
        "on_source": "fail",
        "visits": "success",
        "durations": "pass",
    }


def test_mistakes_are_named(run):
    assert "`24` is not a duration with a unit" in run.result("no_unit")["message"]
    assert "has no argument `error_afer`" in run.result("misspelt")["message"]
    assert "has no key `mustbe`" in run.result("typo")["message"]
    assert "raw.sent: id has the type" in run.output


def test_a_query_s_text_result_stays_out_of_the_log(run):
    assert "the query returned something else" in run.output
    assert "secret" not in run.output


def test_the_macros_and_the_generator_read_a_duration_alike(run):
    now, read = datetime(2030, 6, 15), re.findall(r"(?m)^AGO (.*)$", run.output)
    for text, moment in zip(DURATIONS, read, strict=True):
        duration = parse_duration(text)
        year, month = divmod(now.year * 12 + now.month - 1 - duration.months, 12)
        expected = now.replace(year=year, month=month + 1) - timedelta(seconds=float(duration.seconds))
        assert datetime.fromisoformat(moment) == expected, text
