"""False alarms, caught faults and time of the option `anomalies`, against Elementary. See anomaly-benchmark.md."""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean, median, stdev

from benchmarks.anomaly_tables import AIRPORTS, FAULTS, MADE, load_flights, load_purchases, make_table, with_faults
from harness.project import DbtProject, contract, options
from harness.warehouses import DuckDB, Postgres, postgres_binaries, postgres_server

REPLAY = """
{% macro replay() %}
  {% for table, select, day, kinds in fromjson(cases()) %}
    {% set rows = dict(dbt_odcs._table_rows('main.' ~ table), old=['(' ~ select ~ ') as replayed']) %}
    {% set checks = [{'check': 'rowCount.anomaly', 'time': 'ts'}] %}
    {% for column, kind in [('amount', 'nulls'), ('amount', 'size'), ('kind', 'nulls'), ('note', 'nulls')] %}
      {% do checks.append({'check': kind ~ '.anomaly', 'column': column, 'time': 'ts'}) %}
    {% endfor %}
    {% do checks.append({'check': 'mix.anomaly', 'column': 'kind', 'time': 'ts', 'value': kinds}) %}
    {% set spec = {'checks': checks, 'now': modules.datetime.datetime.fromisoformat(day ~ 'T02:00:00+00:00')} %}
    {% set plans = dbt_odcs._audit({'node': {'name': table, 'columns': {'ts': {}}}}, rows, [spec]) %}
    {% do print('ALARMS ' ~ tojson(plans | selectattr('result.status', 'eq', 'fail') | map(attribute='id') | list)) %}
  {% endfor %}
{% endmacro %}"""
SETTINGS = {"defaults": {}, "weekday": {"seasonality": "day_of_week"}}
TODAY = date(2030, 1, 1)
CASES_A_RUN = 18  # dbt's memory grows with each of Elementary's tests


def kinds_of(warehouse, cases):
    """Each table's kinds, the commonest first."""
    sql = "select kind from main.{} group by 1 order by count(*) desc, 1"
    return {table: [kind for (kind,) in warehouse.sql(sql.format(table))] for table in {case.table for case in cases}}


def our_alarms(project, cases):
    """The clauses that alarm in each case, from the real macros in one operation."""
    kinds = kinds_of(project.warehouse, cases)
    given = [(c.table, c.select(kinds[c.table]), str(c.day + timedelta(1)), kinds[c.table]) for c in cases]
    project.write("macros/replay.sql", f"{REPLAY}\n{{% macro cases() %}}{json.dumps(given)}{{% endmacro %}}")
    output = project.dbt("run-operation", "replay").output
    return dict(zip(cases, map(json.loads, re.findall(r"(?m)^ALARMS (.*)$", output)), strict=True))


def elementary_project(root, warehouse, packages, **variables):
    """With none of its uploads of artifacts and results, which would only add to its time."""
    uploads = ("run_results", "tests_results", "dbt_artifacts_autoupload", "dbt_invocation_autoupload")
    variables |= {f"disable_{name}": True for name in uploads}
    project = DbtProject(root, warehouse, vars=variables)
    project.write("packages.yml", {"packages": [{"local": str(each)} for each in packages]})
    (project.root / "dbt_packages/dbt_odcs").unlink()
    for name, package in zip(("elementary", "dbt_utils"), packages, strict=True):
        (project.root / "dbt_packages" / name).symlink_to(package)
    project.dbt("run", "-s", "elementary")
    return project


def elementary_test(kind, name, **arguments):
    return {f"elementary.{kind}_anomalies": {"name": name, "arguments": {"timestamp_column": "ts", **arguments}}}


def write_sources(project, tables):
    project.write("models/sources.yml", {"version": 2, "sources": [{"name": "main", "tables": tables}]})


def finished_tests(run):
    tests = [result for result in run.results if result["unique_id"].startswith("test.")]
    assert tests and all(result["status"] in ("pass", "warn", "fail") for result in tests), run.output[-4000:]
    return tests


def elementary_source(name, setting):
    arguments = {**SETTINGS[setting], "detection_period": {"period": "day", "count": 1}}
    columns = [
        {"name": column, "data_tests": [elementary_test("column", f"{name}_{column}", **arguments)]}
        for column in ("amount", "kind", "note")
    ]
    return {"name": name, "data_tests": [elementary_test("volume", f"{name}_rows", **arguments)], "columns": columns}


def elementary_alarms(project, setting, cases):
    """The tests that fail in each case. Each is a table of its own, as Elementary keeps metrics by table."""
    kinds, alarms = kinds_of(project.warehouse, cases), {}
    for start in range(0, len(cases), CASES_A_RUN):
        named = {f"{setting}_{start + n}": case for n, case in enumerate(cases[start : start + CASES_A_RUN])}
        for name, case in named.items():
            project.warehouse.sql(f"create table main.{name} as {case.select(kinds[case.table], TODAY - timedelta(1))}")
        write_sources(project, [elementary_source(name, setting) for name in named])
        run = project.dbt("test", "-s", "source:main", "--threads", "1", expect=None)
        assert len(finished_tests(run)) == 4 * len(named)
        failed = [test for test, status in run.statuses.items() if status == "fail"]
        alarms |= {case: [test for test in failed if test.startswith(f"{name}_")] for name, case in named.items()}
    return alarms


def suspect_days(warehouse, setting, days):
    """The days on which Elementary is likely to alarm, by its rule of three standard deviations in 14 values.

    It is too slow to run on every day, and its real alarms on these are a lower bound of all.
    """
    metrics = ["count(*)", *(f"{name}(amount)" for name in ("min", "max", "avg", "stddev", "variance"))]
    for column in ("amount", "kind", "note"):
        metrics += [f"count(*) - count({column})", f"count({column}) / count(*)"]
    metrics += [f"{name}(length({column}))" for column in ("kind", "note") for name in ("min", "max", "avg")]
    sql, step = (
        f"select cast(ts as date), {', '.join(metrics)} from main.{{}} group by 1",
        7 if SETTINGS[setting] else 1,
    )
    tables = {case.table for case in days}
    measured = {(table, day): values for table in tables for day, *values in warehouse.sql(sql.format(table))}

    def stands_out(case):
        series = zip(*(measured[case.table, case.day - timedelta(step * back)] for back in range(14)), strict=True)
        return any(abs(values[0] - fmean(values)) > 3 * stdev(values) > 0 for values in series)

    return list(filter(stands_out, days))


def summary(label, alarms):
    def share(cases):
        return f"{sum(bool(alarms[case]) for case in cases)} of {len(cases)}"

    clean, faulty = [c for c in alarms if not (c.fault or c.event)], [c for c in alarms if c.fault]
    missed = Counter(f"{case.table} {case.fault}" for case in faulty if not alarms[case])
    print(f"{label}: alarms on {share(clean)} clean days; {share(faulty)} faults caught; missed: {dict(missed)}")
    for table in sorted({case.table for case in alarms}):
        days, faults = ([case for case in cases if case.table == table] for cases in (clean, faulty))
        print(f"  {table}: alarms on {share(days)} clean days; {share(faults)} faults caught")
    print("  caught:", {fault: share([case for case in faulty if case.fault == fault]) for fault in FAULTS})
    print("  false alarms:", [f"{case.table} {case.day} {alarms[case]}" for case in clean if alarms[case]])
    print("  real events:", [f"{c.table} {c.day} {c.event}: {bool(alarms[c])}" for c in alarms if c.event], flush=True)


def accuracy(folder, given):
    warehouse, cases = DuckDB(folder), []
    for name, shape in MADE[given.part].items():
        cases += with_faults(make_table(warehouse, folder, name, shape, given.days), given.faults)
    for airport in AIRPORTS if given.flights else ():
        cases += with_faults(load_flights(warehouse, given.flights, airport), given.faults)
    if given.purchases:
        cases += with_faults(load_purchases(warehouse, given.purchases), given.faults)
    ours = our_alarms(DbtProject(folder / "ours", warehouse), cases)
    summary("dbt-odcs", ours)
    if given.packages:
        chance, clean = random.Random(0), [case for case in cases if not (case.fault or case.event)]
        sample = chance.sample(clean, given.sample)
        for fault in FAULTS:
            sample += chance.sample([case for case in cases if case.fault == fault], given.sample // len(FAULTS))
        summary("dbt-odcs, on the sample", {case: ours[case] for case in sample})
        peer = elementary_project(folder / "peer", warehouse, given.packages, custom_run_started_at=f"{TODAY} 02:00:00")
        for setting in SETTINGS:
            suspects = suspect_days(warehouse, setting, clean)
            alarms = elementary_alarms(peer, setting, list(dict.fromkeys(sample + suspects)))
            summary(f"Elementary, {setting}, on the sample", {case: alarms[case] for case in sample})
            summary(f"Elementary, {setting}, on its suspect days", {case: alarms[case] for case in suspects})


def speed(folder, given):
    """The row count, and the nulls and size of nine numbers and the nulls of a text: 20 monitors, on 1M rows."""
    numbers = [f"n{index}" for index in range(9)]
    with postgres_server(postgres_binaries()) as port:
        warehouse = Postgres(port)
        warehouse.sql(f"""create table main.events as select localtimestamp - n * interval '5 seconds' as ts,
          {", ".join(f"random() * 100 as {name}" for name in numbers)}, cast(n % 7 as text) as note
          from generate_series(1, 1000000) as numbers (n)""")
        warehouse.sql("vacuum analyze")
        ours = DbtProject(folder / "ours", warehouse)
        types = {"ts": "timestamp", **dict.fromkeys(numbers, "double precision"), "note": "text"}
        columns = [{"name": name, "physicalType": type_} for name, type_ in types.items()]
        chosen = options(source="main", anomalies={"time": "ts"})
        ours.write("contracts/events.yaml", contract("events", columns, customProperties=chosen))
        ours.generate()
        peer = elementary_project(folder / "peer", warehouse, given.packages)
        watched = {**{name: ["null_percent", "average"] for name in numbers}, "note": ["null_percent"]}
        columns = [
            {"name": name, "data_tests": [elementary_test("column", name, column_anomalies=monitors)]}
            for name, monitors in watched.items()
        ]
        write_sources(peer, [{"name": "events", "data_tests": [elementary_test("volume", "rows")], "columns": columns}])
        seconds = {"dbt-odcs": [], "Elementary": []}
        for _ in range(3):
            for name, project, selected in (("dbt-odcs", ours, "*anomalies"), ("Elementary", peer, "source:main")):
                run = project.dbt("test", "-s", selected, "--threads", "1", expect=None)
                seconds[name].append(round(sum(result["execution_time"] for result in finished_tests(run)), 2))
        print({name: (median(times), times) for name, times in seconds.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[*MADE, "speed"])
    parser.add_argument("--flights", help="flights.csv of nycflights13")
    parser.add_argument("--purchases", help="CDNOW_master.txt of the Python package lifetimes")
    parser.add_argument("--packages", nargs=2, type=Path, help="the full paths of Elementary's package and dbt-utils")
    parser.add_argument("--days", type=int, default=100, help="to replay of each made table")
    parser.add_argument("--faults", type=int, default=5, help="the days for each fault in each table")
    parser.add_argument("--sample", type=int, default=54, help="the clean days, and the faults, to run Elementary on")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="dbt-odcs-bench-") as temporary:
        (speed if arguments.part == "speed" else accuracy)(Path(temporary), arguments)
