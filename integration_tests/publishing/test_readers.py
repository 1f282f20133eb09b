"""A second connection never reads a breaching row, however the build ends."""

import itertools
import threading
from contextlib import closing

import pytest

from harness.loads import add_model, incremental, load, rows_of, tables_of
from harness.readers import constant_reader
from harness.systems import RELEASES, on

GOOD = [(1, 5, 1)]


def test_a_reader_sees_only_good_rows_and_keeps_its_grant_and_index(new_project):
    project = new_project("postgres", settings={"on_violation": "block"})
    config = {"indexes": [{"columns": ["amount"]}], "grants": {"select": ["pg_monitor"]}}
    add_model(project, "orders", config=config)
    project.generate()
    load(project, GOOD)
    project.dbt("run")

    with constant_reader(project.warehouse, "select min(amount) from main.orders") as seen:
        load(project, [(1, -1, 1)])
        assert "Not published" in project.dbt("run", expect=1).output
        may_read = "select has_table_privilege('pg_monitor', 'main.{}', 'select')".format
        assert project.warehouse.sql(may_read("orders__rejected")) == [(False,)]
        load(project, [(1, 3, 1)])
        project.dbt("build")
    assert seen - {3} == {5}
    assert project.warehouse.sql(may_read("orders")) == [(True,)]
    assert project.warehouse.sql("select count(*) from pg_indexes where tablename = 'orders'") == [(2,)]


def killed_at_each_step(project):
    """Yields after each run, the last of which lives to its end."""
    for step in itertools.count(1):
        code = project.dbt("run", env={"DIE_AT_STEP": str(step)}, expect=None).code
        yield step
        if code != -9:
            return


@pytest.mark.parametrize("system", on("duckdb", "postgres", "trino", "spark", *RELEASES))
def test_a_build_killed_at_any_step_publishes_no_bad_row_and_the_next_recovers(new_project, system):
    """A kill between two steps of a good build leaves the old rows or the new ones, and never a held one."""
    project = new_project(system, settings={"max_quarantined_percent": 50})
    config = incremental("append", **{"file_format": "parquet"} if system == "spark" else {})
    since = "id not in (select id from {{ this }})"
    add_model(project, "orders", config=config, since=since, on_violation="quarantine")
    project.generate()
    load(project, GOOD)
    project.dbt("run")

    load(project, [(2, -1, 1)])
    seen = [rows_of(project, "orders") for _ in killed_at_each_step(project)]
    assert len(seen) > 2 and all(rows == GOOD for rows in seen)

    load(project, [(2, -1, 1), (3, 3, 1)])
    seen = [rows_of(project, "orders") for _ in killed_at_each_step(project)]
    assert {tuple(rows) for rows in seen} == {(*GOOD,), (*GOOD, (3, 3, 1))}
    assert rows_of(project, "orders__quarantine") == [(2, -1, 1)]
    assert tables_of(project) == {"raw", "orders", "orders__quarantine"}


def test_two_builds_at_once_do_not_share_a_stage(new_project):
    """The first waits in its audit for a lock, while the second stages bad rows and is blocked."""
    first = new_project("postgres", settings={"on_violation": "block"})
    first.warehouse.sql("create table public.barrier (one integer)")
    waits = {"table": {"quality": [{"type": "sql", "query": "select count(*) from public.barrier", "mustBe": 0}]}}
    second = type(first)(first.root / "second", first.warehouse, settings={"on_violation": "block"})
    for project, source, rows, keys in ((first, "raw", GOOD, waits), (second, "other", [(2, -1, 1)], {})):
        add_model(project, "orders", config=incremental("append"), keys=keys, source=source)
        project.generate()
        load(project, rows, source)

    with closing(first.warehouse.connect()) as holder:
        holder.cursor().execute("begin; lock table public.barrier")
        build = threading.Thread(target=first.dbt, args=["run"], kwargs={"cold": True})
        build.start()
        while first.warehouse.sql("select count(*) from pg_locks where not granted") == [(0,)]:
            build.join(0.2)
            assert build.is_alive()
        second.dbt("run", expect=1)
        assert rows_of(first, "orders__rejected") == [(2, -1, 1)]
    build.join()
    assert rows_of(first, "orders") == GOOD
