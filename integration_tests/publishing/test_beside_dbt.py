"""A gated model beside dbt's other features, and beside what the project has made its own."""

import shutil

from harness.loads import add_model, incremental, load, rows_of, stages_of
from harness.project import V2Project

GOOD, BAD = [(1, 10, 1)], [(2, -1, 2)]
SNAPSHOT = {"name": "kept", "relation": "ref('orders')", "config": {"strategy": "check", "check_cols": "all"}}
UNIT_TEST = {
    "name": "passes_rows_on",
    "model": "orders",
    "overrides": {"macros": {"is_incremental": False}},
    "given": [{"input": "ref('arrivals')", "rows": [{"id": 7, "amount": 1, "day": 1}]}],
    "expect": {"rows": [{"id": 7}]},
}


def test_snapshots_unit_tests_empty_defer_and_retry_keep_working(project, adapter):
    project.configure(on_violation="block")
    add_model(project, "orders")
    project.write("models/arrivals.sql", "{{ config(materialized='table') }} select * from main.raw")
    project.write("models/cleaned.sql", "{{ config(materialized='ephemeral') }} select * from {{ ref('arrivals') }}")
    select = (
        "select id, amount, day from {{ ref('arrivals') }} where id in (select id from {{ ref('arrivals') }}) -- end"
    )
    if isinstance(project, V2Project):  # its unit tests break on a comment at the end
        select = select.removesuffix(" -- end")
    project.write("models/orders.sql", f"{{{{ config({incremental('append')}) }}}} {select}")
    if adapter == "dbt-1.9":  # as the docs advise for a versioned model with a unit test
        (project.root / "models/orders.sql").rename(project.root / "models/orders_v1.sql")
    add_model(project, "totals")
    project.write("models/totals.sql", "select * from {{ ref('cleaned') }}")
    project.write("models/units.yml", {"unit_tests": [UNIT_TEST]})
    project.write(
        "snapshots/kept.yml", {"snapshots": [{**SNAPSHOT, "config": {**SNAPSHOT["config"], "unique_key": "id"}}]}
    )
    project.generate("--strict")
    load(project, GOOD)
    project.dbt("build", "--empty", "--exclude", "passes_rows_on")  # dbt v2 would empty its inputs too
    project.dbt("build")
    shutil.copytree(project.root / "target", project.root / "state")

    load(project, BAD)
    statuses = project.dbt("build", expect=1).statuses
    assert (statuses["orders.v1"], statuses["totals.v1"], statuses["kept"]) == ("error", "error", "skipped")
    project.warehouse.sql("update main.arrivals set amount = 5")
    project.dbt("retry")
    assert rows_of(project, "kept") == [*GOOD, (2, 5, 2)]

    profile = {"target": "ci", "outputs": {"ci": {**project.warehouse.profile, "schema": "ci"}}}
    project.write("profiles.yml", {"shop": profile})
    project.dbt("build", "-s", "totals", "--defer", "--state", "state")
    assert project.warehouse.sql("select id from ci.totals") == [(2,)]


def test_hooks_that_reach_readers_are_said_and_recorded_truly(project):
    project.configure(on_violation="block", history=True)
    purge = {"sql": "{% if is_incremental() %} delete from {{ this }} {% endif %}", "transaction": False}
    add_model(project, "purged", config=incremental("append", pre_hook=purge))
    add_model(project, "noisy", config={"post_hook": {"sql": "select * from nowhere", "transaction": False}})
    project.generate()
    load(project, GOOD)
    assert "a pre-hook changes it before the audit" in project.dbt("run", expect=1).output
    assert rows_of(project, "odcs_results where node_name = 'noisy'", "distinct stage") == [("build",), ("gate",)]
    load(project, BAD)
    assert "a pre-hook has already changed the table" in project.dbt("run", "-s", "purged", expect=1).output
    assert (rows_of(project, "purged"), stages_of(project)) == ([], set())


def test_the_macro_file_comes_and_goes_with_the_gate(new_project):
    project = new_project("duckdb", settings={"adapters": ["trino", "postgres"], "on_violation": "block"})
    add_model(project, "orders", config=incremental("merge", "id"))
    project.generate("--strict")
    assert "materialization" not in project.read("macros/dbt_odcs.generated.sql")
    project.configure(adapters=["trino"])
    project.generate()
    assert not (project.root / "macros" / "dbt_odcs.generated.sql").exists()
