import pytest

from versioned_project import Project, contract, dbt_options

V1, V2, SERVED = "contracts/1.yaml", "contracts/2.yaml", dbt_options("served_from: 2")


def served(root, old, new):
    files = {V1: contract(properties=old, rest=SERVED), V2: contract("2.0.0", properties=new)}
    return Project(root, {**files, "models/orders_v2.sql": "select 2"})


def column(name, type_="int", keys=""):
    return f"{{name: {name}, physicalType: '{type_}', {keys}}}"


@pytest.mark.parametrize(
    ("old", "new", "selected"),
    [
        (column("a"), column("a", keys="id: x"), "a"),
        (column("a", keys="id: x"), f"{column('a', keys='id: y')}, {column('b', keys='id: x')}", "b as a"),
        (column("a"), column("a", "bigint"), "cast(a as integer) as a"),
        (column("a", "numeric(9,2)"), column("a", "numeric(12,1)"), "cast(a as decimal(9,2)) as a"),
        (column("a", keys=dbt_options("expression: b / 100")), column("b"), "cast(b / 100 as integer) as a"),
    ],
)
def test_a_column_is_found_by_id_then_by_name(tmp_path, old, new, selected):
    project = served(tmp_path, old, new)
    project.run("generate")
    assert project.read("models/orders.sql").endswith(f"select\n    {selected}\nfrom {{{{ ref('orders', v=2) }}}}\n")
    project.run("generate", "--check")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (column("a"), column("b")),
        (column("a", keys="id: x"), column("a", keys="id: y")),
        (f"{column('a')}, {column('b', keys='id: x')}", column("a", keys="id: x")),
        (column("a", "numeric(9,2)", "id: x"), column("cents", "bigint", "id: x")),
        (column("a", "numeric(9,2)"), column("a", "numeric(9,4)")),
        (column("a", "varchar(3)"), column("a", "text")),
        (column("a", "timestamp"), column("a", "timestamptz")),
        (column("a"), column("a", keys="customProperties: [{property: unit, value: cents}]")),
        (column("a", "json", "properties: [{name: x}]"), column("a", "json", "properties: [{name: y}]")),
    ],
)
def test_a_column_that_would_be_guessed_or_altered_is_an_error(tmp_path, old, new):
    assert "`a` cannot be derived" in served(tmp_path, old, new).refuses("generate")["underivable-column"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"models/orders.sql": "select 1"}, "models/orders.sql exists"),
        ({"models/orders_v2.sql": None}, "no later version 2"),
        ({V2: contract("2.0.0", "retired")}, "no later version 2"),
        ({"models/orders_v2.sql": "select * from {{ ref('orders', v=1) }}"}, "reads it in turn"),
    ],
)
def test_a_view_that_cannot_work_is_an_error(tmp_path, files, said):
    project = served(tmp_path, column("id"), column("id"))
    project.write(files)
    assert said in project.refuses("generate")["adapter-view"]


def once_built_by(root, config):
    sql = {"models/old/orders.sql": f"{{{{ config({config}) }}}}", "models/new/orders_v2.sql": "select 2"}
    project = Project(root, {V1: contract(), V2: contract("2.0.0"), **sql})
    project.run("generate")
    project.write({V1: contract(rest=SERVED), "models/old/orders.sql": None})
    return project


def test_the_projects_gate_is_not_asked_of_the_view(tmp_path):
    project = served(tmp_path, column("a"), column("a"))
    (tmp_path / "models/orders_v2.sql").write_text("{{ config(materialized='table') }} select 2")
    (tmp_path / "dbt_project.yml").write_text("name: shop\nvars: {dbt_odcs: {adapters: [duckdb], on_violation: block}}")
    assert "cannot-gate" not in project.run("generate")
    assert "dbt_odcs.gate" in project.read("models/orders.generated.yml")


def test_the_view_stands_where_the_table_stood(tmp_path):
    project = once_built_by(tmp_path, "alias='fct', schema='marts', materialized='table'")
    assert not project.run("generate")
    assert "config(materialized='view', alias='fct', schema='marts')" in project.read("models/old/orders.sql")
    project.run("generate", "--check")


@pytest.mark.parametrize("key", ["alias", "schema"])
def test_a_computed_place_must_be_restated(tmp_path, key):
    project = once_built_by(tmp_path, f"{key}=var('x')")
    assert f"Set `{key}`" in project.refuses("generate")["adapter-view"]
    project.write({V1: contract(rest=dbt_options(f"served_from: 2, config: {{{key}: here}}"))})
    project.run("generate")
    assert project.configs()[1][key] == "here"


def test_the_view_goes_when_its_version_retires(tmp_path):
    project = served(tmp_path, column("id"), column("id"))
    project.run("generate")
    project.write({V1: contract(status="retired", rest=SERVED)})
    assert "`drop view if exists orders`" in project.run("generate")["retired-version"]
    assert (project.tables(), (tmp_path / "models/orders.sql").exists()) == ({2: "orders_v2"}, False)
