"""Anomalies: tables with a fixed clock on each engine, and the gate with the real one."""

import json
import re
from datetime import datetime, timedelta, timezone

import pytest
import yaml

from harness.loads import incremental
from harness.project import contract, measurements, options
from harness.systems import CLOUDS, on

COLUMNS = [
    {"name": "id", "physicalType": "integer", "primaryKey": True},
    {"name": "ordered_at", "physicalType": "timestamp"},
    {"name": "amount", "physicalType": "integer", "logicalTypeOptions": {"minimum": 0}},
    {"name": "channel", "physicalType": "text", "enum": [{"value": "web"}, {"value": "app"}]},
    {"name": "salary", "physicalType": "integer", "classification": "restricted"},
]
IN_BATCH = """{% if model.batch %} where ordered_at >= '{{ model.batch.event_time_start.date() }}'
  and ordered_at < '{{ model.batch.event_time_end.date() }}' {% endif %}"""
MACRO = """
{% macro judge_cases(cases) %}
  {% set node = graph.nodes['model.shop.orders.v1'] %}
  {% for now, limits in fromjson(cases) %}
    {% set rows, checks, results = dbt_odcs._table_rows('main.case_' ~ loop.index0), [], [] %}
    {% set spec = dbt_odcs._specs_of(node, rows.columns)
      | selectattr('test.name', 'eq', 'orders_v1_anomalies') | first %}
    {% for check in spec.checks %}{% do checks.append(dict(check, **limits)) %}{% endfor %}
    {% set moment = modules.datetime.datetime.fromisoformat(now).astimezone(modules.pytz.utc) %}
    {% for plan in dbt_odcs._audit(dbt_odcs._subject(node, {}), rows, [dict(spec, checks=checks, now=moment)]) %}
      {% do results.append(plan.result) %}
    {% endfor %}
    {% do print('JUDGED ' ~ tojson(results)) %}
  {% endfor %}
{% endmacro %}"""


def orders(today, *, days=60, each=96, amount="40 + n % 7", channel="n % 4 = 0", keep="true", zone=""):
    """Rows spread evenly over each day. In the expressions `d` counts the days back, and `n` a day's rows."""
    time = f"timestamp '{today} 00:00' + interval '1 second' * (n * {86400 // each} - d * 86400)"
    return f"""select cast(d * 10000 + n as integer) as id, ({time}) {zone} as ordered_at,
      cast({amount} as integer) as amount, cast(case when {channel} then 'app' else 'web' end as text) as channel,
      cast(case when d = 1 then 987654 else 100 end as integer) as salary
    from generate_series(0, {days}) as days (d), generate_series(0, {each - 1}) as numbers (n) where {keep}"""


def unit(days, factor=100):
    return f"(40 + n % 7) * case when {days} then {factor} else 1 end"


BERLIN = {"zone": "at time zone 'Europe/Berlin'", "limits": {"timezone": "Europe/Berlin"}}
HOURS = {"zone": "at time zone 'UTC'", "each": 1440, "days": 22, "limits": {**BERLIN["limits"], "period": "hour"}}
SIZE, ROWS, NULLS = "amount.size.anomaly", "rowCount.anomaly", "amount.nulls.anomaly"
# Each table, and the words of each alarm. Today is Monday 2030-04-01, the day after clocks change in Berlin.
CASES = [
    ({}, {}),
    ({"amount": unit("d = 1")}, {SIZE: "amount is unusually large on 2030-03-31: typically 4,290, expected 29 to 64"}),
    ({"amount": unit("d = 0"), "keep": "d > 0 or n < 40"}, {SIZE: "large on 2030-04-01"}),
    ({"amount": unit("d = 1", 0)}, {SIZE: "small on 2030-03-31: typically 0,"}),
    ({"amount": unit("d = 1", 1.2)}, {}),
    ({"amount": unit("d in (2, 8)")}, {}),  # bad days in the baseline
    ({"amount": unit("d <= 4")}, {SIZE: "on 2030-03-31"}),
    ({"amount": unit("d <= 5")}, {}),  # the new norm
    ({"amount": unit("d = 1 and n % 2 = 0", "null")}, {NULLS: "many nulls on 2030-03-31: 50%, expected 0% to 10%"}),
    ({"keep": "d <> 1 or n < 47"}, {ROWS: "the table has unusually few rows on 2030-03-31: 47, expected 64 to 144"}),
    ({"keep": "d <> 1"}, {ROWS: "few rows on 2030-03-31: 0,"}),
    ({"keep": "d % 7 not in (1, 2)"}, {}),  # no rows on weekends
    ({"keep": "n < 240 * power(0.96, d)", "each": 240}, {}),  # growth
    ({"channel": "n % 4 = 0 or d = 1"}, {"channel.mix.anomaly": "rows on 2030-03-31: "}),
    ({"each": 80, "channel": "n % 4 = 0 or (d = 1 and n < 24)"}, {"channel.mix.anomaly": "rows on 2030-03-31: "}),
    ({"each": 80, "channel": "n % 4 = 0 or (d = 1 and n < 16)"}, {}),  # chance, in so few rows
    ({"each": 64, "keep": "d = 1 or n % 8 < 4"}, {ROWS: "many rows on 2030-03-31: 64,"}),
    ({"amount": unit("n >= 48"), "keep": "d > 0 or n < 40"}, {}),  # a morning is compared with mornings
    ({"amount": unit("d = 1"), "days": 10}, None),
    ({"amount": unit("d between 1 and 7"), "limits": {"period": "week"}}, {SIZE: "in the week from 2030-03-25"}),
    (
        {"amount": unit("d = 0 and n / 6 >= 11 and n / 6 < 12"), "each": 144, "days": 23, "limits": {"period": "hour"}},
        {SIZE: "in the hour from 2030-04-01 11:00"},
    ),
    ({"amount": unit("d = 1"), **BERLIN}, {SIZE: "on 2030-03-31: typically 4,290,"}),
    ({**HOURS, "now": "2030-03-31T01:30"}, {}),  # after the hour that clocks skip
    ({**HOURS, "now": "2030-03-31T01:30", "keep": "d > 0"}, {ROWS: "in the hour from 2030-03-31 01:00: 0,"}),
    ({**HOURS, "now": "2030-10-27T02:30"}, {}),  # after the hour that they repeat
]


@pytest.mark.parametrize("system", on("duckdb", "postgres", "dbt-v2"))
def test_faults_alarm_and_ordinary_days_do_not(new_project, system):
    project, given = new_project(system), []
    document = contract("orders", COLUMNS, customProperties=options(anomalies={"time": "ordered_at"}))
    project.write("contracts/orders.yaml", document)
    project.write("models/orders.sql", "select 1")
    project.write("macros/cases.sql", MACRO)
    project.generate()
    for number, (table, _) in enumerate(CASES):
        now = table.get("now", "2030-04-01T12:00")
        select = orders(now[:10], **{name: value for name, value in table.items() if name not in ("limits", "now")})
        project.warehouse.sql(f"create table main.case_{number} as {select}")
        given.append((f"{now}:00+00:00", table.get("limits", {})))
    output = project.dbt("run-operation", "judge_cases", "--args", json.dumps({"cases": json.dumps(given)})).output
    wrong = []
    for (table, expected), line in zip(CASES, re.findall(r"(?m)^JUDGED (.*)$", output), strict=True):
        results = json.loads(line)
        alarms = {each["clause"]: each["message"] for each in results if each["status"] in ("warn", "fail")}
        if expected is None:
            assert all(each["status"] == "skipped" and "3 weeks" in each["message"] for each in results)
        elif alarms.keys() != expected.keys() or any(expected[name] not in alarms[name] for name in alarms):
            wrong.append((table, alarms))
    assert wrong == []
    statuses = {each["clause"]: each["status"] for each in json.loads(re.findall(r"(?m)^JUDGED (.*)$", output)[0])}
    assert statuses == dict.fromkeys(
        [ROWS, NULLS, SIZE, "channel.nulls.anomaly", "channel.mix.anomaly", "salary.nulls.anomaly"], "pass"
    )


@pytest.mark.parametrize("system", on("trino", "spark", *CLOUDS))
def test_the_other_warehouses_run_the_scan(new_project, system):
    project, today = new_project(system), datetime.now(timezone.utc).date()
    columns = [{"name": "ordered_at", "logicalType": "timestamp"}, {"name": "amount", "logicalType": "integer"}]
    chosen = options(source=project.warehouse.schema, anomalies={"time": "ordered_at"})
    project.write("contracts/orders.yaml", contract("orders", columns, customProperties=chosen))
    noon = "12:00:00Z" if system in ("spark", "databricks") else "12:00:00"  # their timestamps have a zone
    days = " union all ".join(
        f"select cast('{today - timedelta(back)} {noon}' as timestamp) as t, {100 if back == 1 else 1} as unit"
        for back in range(1, 24)
    )
    prices = " union all ".join(f"select {price} as price" for price in range(40, 47))
    select = f"select t as ordered_at, price * unit as amount from ({days}) as d cross join ({prices}) as p"
    project.write("models/made.sql", f"{{{{ config(materialized='table', alias='orders') }}}} {select}")
    project.generate()
    project.dbt("run")
    found = next(iter(measurements(project.dbt("test", "-s", "*anomalies")).values()))
    assert {clause: each["status"] for clause, each in found.items()} == {ROWS: "pass", NULLS: "pass", SIZE: "warn"}
    assert "typically 4,295, expected 29 to 64" in found[SIZE]["message"]


def test_the_gate_judges_each_period_with_new_rows(project):
    today = datetime.now(timezone.utc).date()
    project.configure(history=True)
    since = "{% if is_incremental() %} where ordered_at > (select max(ordered_at) from {{ this }}) {% endif %}"
    batches = incremental("microbatch", event_time="ordered_at", batch_size="month", begin=str(today - timedelta(60)))
    for name, config, mode, severity in [
        ("rebuilt", {"materialized": "table"}, "block", "error"),
        ("merged", incremental("delete+insert", "id"), "quarantine", "error"),
        ("warned", incremental("append"), "block", "warn"),
        (
            "batched",
            {**batches, **({"unique_key": "id"} if project.warehouse.name == "postgres" else {})},
            "block",
            "warn",
        ),
    ]:
        chosen = options(on_violation=mode, anomalies={"time": "ordered_at", "severity": severity})
        project.write(f"contracts/{name}.yaml", contract(name, COLUMNS, customProperties=chosen))
        where = {"rebuilt": "", "batched": IN_BATCH}.get(name, since)
        project.write(f"models/{name}.sql", f"{{{{ config({config}) }}}} select * from main.raw {where}")
    project.generate()

    def load(**table):
        project.warehouse.sql(f"drop table if exists main.raw; create table main.raw as {orders(today, **table)}")

    def count(table):
        return project.warehouse.sql(f"select count(*) from main.{table}")[0][0]

    load(amount=unit("d = 20"), keep="d > 3")
    blocked = project.dbt("run", "-s", "rebuilt", expect=1).result("rebuilt.v1")["message"]
    assert "few rows" in blocked
    accepted = yaml.safe_load(re.search("If the change is real, build again with --vars '(.*)'", blocked)[1])
    accepted["odcs_accept"].append({"model": "merged", "clause": ROWS, "reason": "The load is late"})
    project.dbt("run", "--vars", json.dumps(accepted))

    load(amount=f"case when d = 2 and n = 0 then -1 else {unit('d in (3, 20)')} end", keep="d > 0")
    run = project.dbt("build", "-s", "rebuilt", "merged", expect=1)
    line = f"amount is unusually large on {today - timedelta(3)}: typically 4,290, expected 29 to 64"
    for name in ("rebuilt", "merged"):
        assert line in run.result(f"{name}.v1")["message"] and "also" not in run.result(f"{name}.v1")["message"]
        assert count(name) == 57 * 96

    load(amount=unit("d in (3, 20)"), keep="d > 0")
    tolerance = {"model": "merged", "clause": SIZE, "reason": "New prices", "expires": "2999-01-01"}
    project.configure(history=True, tolerances=[tolerance])
    run = project.dbt("build", "-s", "merged", "warned", "batched")
    assert count("merged") == count("warned") == 60 * 96
    for name in ("merged", "warned", "batched"):
        found = measurements(run)[f"{name}_v1_anomalies"][SIZE]
        assert found["status"] == "warn" and line in found["message"]
    recorded = f"select stage, status from main.odcs_results where node_name = 'rebuilt' and clause = '{SIZE}'"
    assert ("blocked", "fail") in project.warehouse.sql(recorded)

    project.odcs("report", "--out", "site")
    page = project.read("site/contracts/merged-v1.html")
    plot = next(figure for figure in page.split("<figure")[1:] if SIZE in figure.partition("</figcaption>")[0])
    assert len(re.search(r'class="expected" points="(.*?)"', plot)[1].split()) == 2 * plot.count("<circle") > 2
    assert f"clause: {SIZE}" not in page  # there are no rows to show


def test_what_is_refused(project):
    def write(name, sql="select 1", **option):
        chosen = options(on_violation="block", anomalies={"time": "ordered_at", **option})
        day = {"name": "day", "physicalType": "date"}
        project.write(f"contracts/{name}.yaml", contract(name, [*COLUMNS, day], customProperties=chosen))
        project.write(f"models/{name}.sql", sql)

    def refusal():
        done = project.generate(expect=2)
        return done.stdout + done.stderr

    write("orders", time="orderd_at")
    write("untimed", time="amount", columns=["nope"], period="month", sensitivity=3)
    write("hourly", time="day", period="hour")
    output = refusal()
    for words in ("`orderd_at`", "`nope`", "no date or timestamp", "has no hours", "month", "sensitivity"):
        assert words in output
    write("untimed")
    write("hourly")
    write("orders", "{{ config(materialized='incremental', incremental_strategy='microbatch') }}", severity="error")
    assert "one at a time" in refusal()


def test_suggest_proposes_it_and_other_commands_say_what_becomes_of_it(new_project):
    project, today = new_project("duckdb"), datetime.now(timezone.utc).date()
    for name, days in {"orders": 40, "young": 20}.items():
        project.write(f"contracts/{name}.yaml", contract(name, COLUMNS))
        project.write(f"models/{name}.sql", orders(today, days=days, amount=unit("d = 1"), keep="d > 0"))
    project.generate()
    project.dbt("run")
    proposed = project.odcs("suggest", "--all", "--only", "anomalies", "--write").stdout
    assert "ordered_at  anomalies (40 days of 96 rows)" in proposed and "young: nothing to suggest" in proposed
    assert "nothing to suggest" in project.odcs("suggest", "orders", "--only", "anomalies").stdout

    explained = project.odcs("explain", "orders").stdout
    assert SIZE in explained and "only nulls are watched" in explained
    project.warehouse.sql(f"copy main.orders to '{project.root}/orders.parquet'")
    checked = project.odcs("check", "contracts/orders.yaml", "--file", "orders.parquet")
    assert "amount is unusually large" in checked.stdout + checked.stderr
    ejected = project.odcs("eject", "orders", "--dry-run")
    assert f"`{SIZE}` of `orders` gets no test" in ejected.stdout + ejected.stderr
