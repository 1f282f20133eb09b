"""What only Postgres can show: the number of scans, a role with few rights, and the limit of a select list."""

import time

from benchmarks.workload import Workload
from harness.project import contract, measurements


def scans_of(warehouse, table):
    """Statistics arrive when a session ends."""
    busy = "select count(*) from pg_stat_activity where datname = current_database() and application_name = 'dbt'"
    while warehouse.sql(busy) != [(0,)]:
        time.sleep(0.05)
    scans = f"select seq_scan + coalesce(idx_scan, 0) from pg_stat_user_tables where relname = '{table}'"
    return warehouse.sql(scans)[0][0]


def test_fifty_checks_take_one_scan_and_so_does_the_gate(new_project):
    project = new_project("postgres", settings={"constraints": False}, models={"+materialized": "table"})
    workload = Workload(rows=100)
    promise = {"property": "completeness", "value": 90}
    project.write("contracts/wide.yaml", {**workload.contract("wide", "postgres"), "slaProperties": [promise]})
    project.write("models/wide.sql", workload.model())
    project.generate()
    project.dbt("run")
    assert scans_of(project.warehouse, "wide") == 0

    for command in (["compile"], ["docs", "generate"], ["test", "-s", "wide_v1_drift"]):
        project.dbt(*command)
    assert scans_of(project.warehouse, "wide") == 0
    assert len(measurements(project.dbt("test", "-s", "wide_v1_quality"))["wide_v1_quality"]) == 50
    assert scans_of(project.warehouse, "wide") == 1
    project.dbt("test", "-s", "wide_v1_completeness")
    assert scans_of(project.warehouse, "wide") == 2

    project.configure(constraints=False, on_violation="block")
    project.generate()
    before = project.read("logs/dbt.log").count(" as m1,")
    project.dbt("build")
    assert project.read("logs/dbt.log").count(" as m1,") == before + 1
    assert scans_of(project.warehouse, "wide") == 0  # the one scan was of the stage


def test_drift_works_for_a_role_that_can_read_only_the_catalog(new_project):
    project = new_project("postgres")
    types = {"code": "varchar(3)", "tags": "integer[]", "seen": "timestamp(3)"}
    project.write(
        "contracts/a.yaml", contract("a", [{"name": name, "physicalType": each} for name, each in types.items()])
    )
    project.generate("--scaffold")
    project.dbt("run")
    database = project.warehouse.database
    project.warehouse.sql(
        f"create role reader_{database} login; alter role reader_{database} set default_transaction_read_only = on;"
        f"revoke temporary on database {database} from public; grant usage on schema main to reader_{database}"
    )
    profile = {**project.warehouse.profile, "user": f"reader_{database}"}
    project.write("profiles.yml", {"shop": {"target": "dev", "outputs": {"dev": profile}}})
    assert project.dbt("test", "-s", "a_v1_drift").statuses == {"a_v1_drift": "pass"}

    project.warehouse.sql(
        "alter table main.a alter code type varchar(4), alter tags type bigint[], alter seen type timestamp"
    )
    results = measurements(project.dbt("test", "-s", "a_v1_drift", expect=1))["a_v1_drift"]
    assert [results[f"{name}.column"]["status"] for name in types] == ["fail"] * 3


def test_only_a_constraint_that_covers_every_row_spares_the_count_of_a_key(new_project):
    project = new_project("postgres")
    tables = {
        "kept": "(a int unique, b int); insert into kept values (1, 1), (2, 1), (null, 1), (null, 1)",
        "wider": "(a int, b int, unique (a, b)); insert into wider values (1, 1), (1, 2)",
        "other": "(a int, b int unique); insert into other values (1, 1), (1, 2)",
        "part": "(a int, b int); create unique index on part (a) where b = 1; insert into part values (1, 1), (1, 2)",
        "parent": "(a int unique, b int); create table heir () inherits (parent); insert into heir values (1), (1)",
    }
    for name, sql in tables.items():
        project.warehouse.sql(f"set search_path = main; create table {name} {sql}")
    checks = [{"check": "unique", "column": "a"}, {"check": "primaryKey", "column": "a"}]
    listed = [
        {"name": name, "data_tests": [{"dbt_odcs.quality": {"name": name, "arguments": {"checks": checks}}}]}
        for name in tables
    ]
    project.write("models/sources.yml", {"sources": [{"name": "main", "tables": listed}]})

    results = measurements(project.dbt("test", expect=1))

    measured = {name: [each["measured"] for each in found.values()] for name, found in results.items()}
    assert measured == {"kept": [0, 2], "wider": [1, 1], "other": [1, 1], "part": [1, 1], "parent": [1, 1]}
    assert project.read("logs/dbt.log").count("count(distinct") == len(checks) * (len(tables) - 1)


def test_a_thousand_columns_fit(new_project):
    project = new_project("postgres", settings={"constraints": False}, models={"+materialized": "table"})
    workload = Workload(rows=100, width=1000)
    last = workload.columns[-1]
    last.value = "nullif(n, 1)"
    last.property["required"] = True
    project.write("contracts/wide.yaml", workload.contract("wide", "postgres"))
    project.write("models/wide.sql", workload.model())
    project.generate()
    results = measurements(project.dbt("build", expect=1))["wide_v1_quality"]
    assert len(results) > 2000
    assert [id_ for id_, each in results.items() if each["status"] != "pass"] == [f"{last.property['name']}.required"]
