"""Which SQL file, table and group each version gets."""

import pytest
import yaml

from versioned_project import Project, contract, dbt_options

V1, V2, SQL_1, SQL_2 = "contracts/1.yaml", "contracts/2.yaml", "models/orders.sql", "models/orders_v2.sql"


@pytest.fixture
def make(tmp_path):
    both = {V1: contract(), V2: contract("2.0.0"), SQL_1: "select 1", SQL_2: "select 2"}
    return lambda files=(), **keys: Project(tmp_path, both | dict(files), **keys)


@pytest.mark.parametrize(
    ("first", "second", "latest"),
    [
        ("active", "draft", 1),
        ("deprecated", "proposed", 1),
        ("active", "deprecated", 1),
        ("active", "active", 2),
        ("deprecated", "deprecated", 2),
        ("draft", "draft", 2),
        ("retired", "draft", 2),
    ],
)
def test_the_latest_version_follows_status(make, first, second, latest):
    project = make({V1: contract(status=first), V2: contract("2.0.0", second)})
    found = project.run("generate")
    assert project.model()["latest_version"] == latest
    assert ("endOfSupport" in found.get("no-end-date", "")) == ("deprecated" in (first, second))


def test_the_version_comes_from_the_contract_not_from_a_file_name(tmp_path):
    project = Project(tmp_path, {"contracts/orders-v2.yaml": contract("3.0.0"), SQL_1: "select 1"})
    project.run("generate")
    assert project.tables() == {3: "orders"}


def test_a_published_table_is_not_handed_to_a_version_added_below(tmp_path):
    project = Project(tmp_path, {V2: contract("2.0.0"), SQL_1: "select 2"})
    project.run("generate")
    project.write({V1: contract(rest=dbt_options("served_from: 2"))})
    project.run("generate")
    assert project.tables() == {1: "orders_v1", 2: "orders"}
    project.run("generate", "--check")


def test_two_live_versions_cannot_claim_one_table(make):
    assert "table-clash" in make(models="{orders: {+alias: fct}}").refuses("generate")
    assert not make(models="{orders: {+alias: fct, v2: {+schema: next}}}").run("generate")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({V1: None, SQL_1: None}, "No version of `orders` builds the table `orders`"),
        ({SQL_2: "{{ config(alias='new') }}"}, "from the table `orders_v2` to `new`"),
        ({SQL_1: "{{ config(alias='old') }}", SQL_2: "{{ config(alias='orders') }}"}, "from the table `orders"),
        ({V2: None}, None),
    ],
)
def test_no_table_goes_stale_in_silence(make, change, said):
    project = make()
    project.run("generate")
    project.write(change)
    found = project.run("generate")
    assert said in found["table-left-behind"] if said else not found


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({}, "`drop table if exists orders`. models/orders.sql can be deleted"),
        ({SQL_1: None}, "`drop table if exists orders`"),
        ({SQL_2: "{{ config(alias='orders') }}"}, "Version 2 builds `orders` now"),
    ],
)
def test_retiring_says_how_to_drop_the_table(make, change, said):
    project = make(models="{+materialized: table}")
    project.run("generate")
    project.write({V1: contract(status="retired"), **change})
    assert said in project.run("generate")["retired-version"]
    assert project.configs().get(1, {"enabled": False})["enabled"] is False


def test_a_retired_version_that_its_sql_enables_is_an_error(make):
    project = make({V1: contract(status="retired"), SQL_1: "{{ config(enabled=true) }}"})
    assert "go on building it" in project.refuses("generate")["config-conflict"]


def test_a_team_becomes_a_group_unless_the_project_chose_one(make):
    team = "team: {name: 24/7 Ops, members: [{username: ops@example.com}]}\n"
    project = make({V1: contract(rest=team), V2: contract("2.0.0", rest=team), SQL_2: "{{ config(group='own') }}"})
    project.run("generate")
    assert [config.get("group") for config in project.configs().values()] == ["team_24_7_ops", None]
    assert yaml.safe_load(project.read("models/groups.generated.yml"))["groups"] == [
        {"name": "team_24_7_ops", "owner": {"name": "24/7 Ops", "email": "ops@example.com"}}
    ]
    project.write({"models/own.yml": "groups: [{name: team_24_7_ops, owner: {name: Ops}}]"})
    project.run("generate")
    assert not (project.root / "models/groups.generated.yml").exists()
