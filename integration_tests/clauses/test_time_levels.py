"""Service levels about time, with a fixed clock. The session's zone is far from UTC."""

import json
import random
import re
from datetime import datetime, timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import yaml
from cronsim import CronSim

from dbt_odcs.odcs.schedules import parse_schedule
from harness.loads import AMOUNT, DAY, ID, add_model, incremental, load, rows_of, show_rows
from harness.project import contract, measurements, options
from harness.systems import on

PROMISES = yaml.safe_load(Path(__file__).with_name("time_levels.yaml").read_text(encoding="utf-8"))
COLUMNS = [
    {"name": "zoned", "physicalType": "timestamptz"},
    {"name": "local", "physicalType": "timestamp", "logicalTypeOptions": {"defaultTimezone": "Europe/Berlin"}},
    {"name": "day", "physicalType": "date"},
    {"name": "arrived", "physicalType": "timestamptz"},
]
MACROS = """
{% macro judge_cases(cases) %}
  {% set rows = dbt_odcs._table_rows('main.events') %}
  {% for name, now in fromjson(cases) %}
    {% set node = graph.nodes['model.shop.' ~ name ~ '.v1'] %}
    {% set moment = modules.datetime.datetime.fromisoformat(now).astimezone(modules.pytz.utc) %}
    {% set limits = {'now': moment, 'where': 'number = ' ~ loop.index0} %}
    {% set spec = dict(dbt_odcs._specs_of(node, rows.columns)[0], **limits) %}
    {% do print('JUDGED ' ~ tojson(dbt_odcs._audit(dbt_odcs._subject(node, {}), rows, [spec])[0].result)) %}
  {% endfor %}
{% endmacro %}

{% macro next_moments(cases) %}
  {% for schedule, after, zone in fromjson(cases) %}
    {% set moment = dbt_odcs._next_scheduled(schedule, modules.datetime.datetime.fromisoformat(after), zone) %}
    {% do print('NEXT ' ~ moment.isoformat()) %}
  {% endfor %}
{% endmacro %}"""


def operate(project, macro, cases, prefix):
    project.write("macros/cases.sql", MACROS)
    run = project.dbt("run-operation", macro, "--args", json.dumps({"cases": json.dumps(cases)}))
    return re.findall(rf"(?m)^{prefix} (.*)$", run.output)


def inserted(number, value):
    copies, _, times = value.rpartition(" x ")
    first, _, arrived = times.partition("/")
    moments = [f"{each} 00:00"[:16] + ":00" for each in (first, arrived or first)]
    arrival = "null" if arrived == "never" else f"'{moments[1]}+00'"
    return [f"({number}, '{moments[0]}+00', '{moments[0]}', '{first[:10]}', {arrival})"] * int(copies or 1)


@pytest.mark.parametrize("system", on("duckdb", "postgres", "dbt-v2"))
def test_each_promise_at_fixed_moments(new_project, system):
    project, cases = new_project(system), []
    for index, promise in enumerate(PROMISES):
        name, level = f"promise_{index}", promise["level"]
        window = {"window": {"column": level["element"], "last": promise["window"]}} if "window" in promise else {}
        document = contract(name, COLUMNS, slaProperties=[level], customProperties=options(**window))
        project.write(f"contracts/{name}.yaml", document)
        project.write(f"models/{name}.sql", "select 1")
        cases += [(name, *case) for case in promise["cases"]]
    generated = project.generate()
    assert generated.stdout.endswith(" 1 not enforced\n")
    assert "`0 30 * * *` is not a cron expression (bad hour)" in generated.stdout + generated.stderr

    rows = [row for number, case in enumerate(cases) for value in case[2] for row in inserted(number, value)]
    types = ", ".join(f"{column['name']} {column['physicalType']}" for column in COLUMNS)
    project.warehouse.sql(f"create table main.events (number integer, {types})")
    project.warehouse.sql(f"insert into main.events values {', '.join(rows)}")
    moments = [(name, f"{now.replace(' ', 'T')}:00+00:00") for name, now, *_ in cases]
    results = map(json.loads, operate(project, "judge_cases", moments, "JUDGED"))
    wrong = [
        (case, result["status"], result["message"])
        for case, result in zip(cases, results, strict=True)
        if result["status"] != case[3] or any(words not in result["message"] for words in case[4:])
    ]
    assert wrong == []


def test_the_macros_follow_a_schedule_as_cronsim_does(new_project):
    chance, cases, expected = random.Random(5), [], []
    fields = (
        ["0", "*/20", "5,55", "*"],
        ["*", "9", "4-6,22"],
        ["*", "*", "1,15", "31", "L", "LW", "*/10", "1-31"],
        ["*", "*", "1-3", "JUL"],
        ["*", "*", "1-5", "0", "7", "5L", "1#2", "*/2"],
    )
    for _ in range(150):
        cron, zone = " ".join(map(chance.choice, fields)), chance.choice(["UTC", "Asia/Kolkata", "America/New_York"])
        after = datetime(2030, 1, 1, 12, tzinfo=timezone.utc) + timedelta(days=chance.randrange(800), minutes=5)
        moment = next(CronSim(cron, after.astimezone(ZoneInfo(zone))))
        schedule = parse_schedule(cron)
        cases.append(({name: getattr(schedule, name) for name in schedule.__slots__}, after.isoformat(), zone))
        expected.append((cron, moment.astimezone(timezone.utc).isoformat()))
    found = operate(new_project("duckdb"), "next_moments", cases, "NEXT")
    assert [(cron, moment) for (cron, _), moment in zip(expected, found, strict=True)] == expected


def test_a_missed_deadline_never_blocks_and_is_overdue_with_no_build(new_project):
    project = new_project("postgres", settings={"history": True, "on_violation": "block"})
    level = {"property": "timeOfAvailability", "value": "23:59:59", "element": "day"}
    columns = [{"name": "day", "physicalType": "date"}]
    project.write("contracts/orders.yaml", contract("orders", columns, slaProperties=[level]))
    project.write("models/orders.sql", "select cast(now() at time zone 'UTC' as date) - {{ var('days', 2) }} as day")
    project.generate()
    late = project.dbt("build", "--vars", "days: 3", expect=1).statuses
    assert (late["orders.v1"], late["orders_v1_day_timeofavailability"]) == ("success", "fail")
    project.dbt("build")

    status = "select status from main.odcs_clause_status where clause = 'day.timeOfAvailability'"
    assert project.warehouse.sql(status) == [("pass",)]
    assert project.warehouse.sql("select clause, checks, breaches from main.odcs_service_levels") == [
        ("day.timeOfAvailability", 2, 1)
    ]
    project.warehouse.sql("update main.odcs_results set checked_at = checked_at - interval '1 day'")
    assert project.warehouse.sql(status) == [("fail",)]


def test_the_error_rate_counts_warnings_rules_and_held_rows(project):
    project.configure(on_violation="quarantine", max_quarantined_percent=100)
    day = {**DAY, "required": True, "customProperties": options(severity="warn")}
    rule = {"type": "sql", "query": "select count(*) from {object} where amount = 13", "severity": "warning"}
    for name, level in {
        "orders": {"value": 30},
        "strict": {"value": 20},
        "days": {"value": 10, "element": "day"},
    }.items():
        keys = {"slaProperties": [{"property": "errorRate", "unit": "percent", **level}], "table": {"quality": [rule]}}
        add_model(project, name, config=incremental("delete+insert", "id"), columns=(ID, AMOUNT, day), keys=keys)
    project.generate()
    load(project, [(1, -1, 1), (2, 13, None), (3, 13, 1), *((number, 5, 1) for number in range(4, 11))])
    run = project.dbt("build", expect=1)
    assert measurements(run)["orders_v1_quality"]["errorRate"]["measured"] == 30
    assert measurements(run)["days_v1_quality"]["day.errorRate"]["measured"] == 10
    assert len(rows_of(project, "orders")) == 9
    assert "30% of the rows fail a row check, the contract promises at most 20%" in run.result("strict.v1")["message"]

    assert measurements(project.dbt("test", "-s", "orders"))["orders_v1_quality"]["errorRate"]["measured"] == 30
    assert "3 offending row(s)" in show_rows(project, "{model: strict, clause: errorRate}")


@pytest.mark.parametrize("system", on("duckdb", "dbt-v2"))
def test_throughput_names_no_date_of_a_sensitive_column(new_project, system):
    project = new_project(system)
    level = {"property": "throughput", "value": 2, "unit": "rows/day", "element": "day"}
    columns = [{"name": "day", "physicalType": "date", "classification": "phi"}]
    project.write("contracts/visits.yaml", contract("visits", columns, slaProperties=[level]))
    project.write("models/visits.sql", "select 1")
    project.generate()
    project.warehouse.sql("create table main.events as select 0 as number, date '2030-01-08' as day")
    (result,) = map(json.loads, operate(project, "judge_cases", [("visits", "2030-01-10T12:00:00+00:00")], "JUDGED"))
    assert "day has too few rows on 2 days, the contract promises" in result["message"]
    assert "2030" not in json.dumps(result)
