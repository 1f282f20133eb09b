"""On Postgres, an old version that is served from a new one stays readable whenever that one is rebuilt."""

import pytest

from harness.project import contract, options
from harness.readers import constant_reader

ID = {"name": "id", "physicalType": "integer"}
SQL = "{{{{ config(materialized='{}') }}}} select cast({{{{ env_var('ID', '1') }}}} as {}) as id"
LEFTOVERS = "select relname from pg_class where relname ~ '__(odcs|dbt)_' and relkind in ('r', 'v')"


def write_newest(project, materialization, type_="integer"):
    project.write("models/orders_v3.sql", SQL.format(materialization, type_))
    newest = {**ID, "physicalType": type_, "logicalTypeOptions": {"minimum": 0}}
    project.write("contracts/3.yaml", contract("orders", [newest], version="3.0.0"))
    project.generate()


@pytest.fixture(params=["table", "incremental"])
def project(new_project, request):
    project = new_project("postgres")
    for major in (1, 2):
        served = options(served_from=major + 1)
        project.write(
            f"contracts/{major}.yaml", contract("orders", [ID], version=f"{major}.0.0", customProperties=served)
        )
    project.write("models/on_old.sql", "select id from {{ ref('orders', v=1) }}")
    project.write("models/on_new.sql", "select id from {{ ref('orders', v=3) }}")
    write_newest(project, request.param)
    project.dbt("build")
    return project


def ids(project, *names):
    return [project.warehouse.sql(f"select id from main.{name}")[0][0] for name in names]


def test_a_failing_test_or_a_narrow_selection_leaves_the_old_versions_readable(project):
    project.warehouse.sql("grant select on main.orders to pg_monitor")
    run = project.dbt("build", "--full-refresh", env={"ID": "-1"}, expect=1)
    assert (run.statuses["orders_v3_quality"], run.statuses["orders.v1"]) == ("fail", "skipped")
    assert ids(project, "orders", "orders_v2", "on_old") == [-1, -1, -1]

    for selected, id_ in (("orders.v3", 2), ("orders.v3 orders.v2 on_old on_new", 3)):
        project.dbt("run", "--full-refresh", "--select", selected, env={"ID": str(id_)})
        assert ids(project, "orders", "orders_v2", "on_old") == [id_] * 3
    assert project.warehouse.sql("select has_table_privilege('pg_monitor', 'main.orders', 'select')") == [(True,)]

    project.dbt("build", "--full-refresh", env={"ID": "4"})
    assert ids(project, "orders", "on_old", "on_new") == [4, 4, 4]
    assert project.warehouse.sql(LEFTOVERS) == []


@pytest.mark.parametrize("project", ["table"], indirect=True)
def test_a_view_that_no_longer_fits_keeps_its_rows_until_it_is_built(project):
    write_newest(project, "table", "bigint")
    for id_ in "23":
        run = project.dbt("run", "--select", "orders.v3", env={"ID": id_})
        assert "does not fit the new columns" in run.output
        assert ids(project, "orders", "orders_v3") == [1, int(id_)]
    project.dbt("run", "--select", "orders.v2")
    assert ids(project, "orders") == [3]
    assert project.warehouse.sql(LEFTOVERS) == []


@pytest.mark.parametrize("project", ["table"], indirect=True)
def test_a_constant_reader_of_the_old_version_meets_no_error_behind_the_gate(project):
    project.configure(on_violation="block")
    project.generate()
    with constant_reader(project.warehouse, "select id from main.orders") as seen:
        project.dbt("run", "--select", "orders.v3", env={"ID": "2"})
        project.dbt("run", "--select", "orders.v3", env={"ID": "-1"}, expect=1)
    assert seen == {1, 2}
