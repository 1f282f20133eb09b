"""One project that holds every shape of versioned model, built once on each database."""

import pytest

from harness.project import contract, options
from harness.systems import on

AWKWARD = ["{{ nope }}", "{% if x %}", "{# note #}", "ref('nope')", 'it\'s "q" \\n', "{{ '{' }}", "a\nb {{", "100%"]
TEXT = " ".join(AWKWARD)


def column(name, type_="integer", **keys):
    return {"name": name, "physicalType": type_, **keys}


def dbt_rule(**implementation):
    return {"type": "custom", "engine": "dbt", "implementation": implementation}


def add(project, name, major, properties, sql=None, **keys):
    project.write(f"contracts/{name}_{major}.yaml", contract(name, properties, version=f"{major}.0.0", **keys))
    if sql:
        project.write(f"models/{name}.sql" if major == 1 else f"models/{name}_v{major}.sql", sql)


def add_awkward_text(project):
    values = " union all ".join(f"select '{value.replace(chr(39), chr(39) * 2)}' as label" for value in AWKWARD)
    rows = "{% raw %}" + values + "{% endraw %}"
    for major, allowed in ((1, AWKWARD), (2, AWKWARD[1:])):
        label = column("label", "text", description=TEXT, classification=TEXT, enum=allowed)
        add(project, "awkward", major, [label], rows, table={"description": TEXT}, team={"name": "Équipe {{ x }}"})
    project.write("models/docs.md", "{% docs shared %}From a doc block{% enddocs %}")
    for major in (1, 2):
        doc = {"customProperties": options(description="{{ doc('shared') }}")}
        add(project, "documented", major, [column("id", **doc)], "select 1 as id", table=doc)


def add_dbt_rules(project):
    project.write("models/parents.sql", "select 1 as id")
    project.write(
        "tests/generic/above.sql",
        "{% test above(model, column_name, floor=none, to=none, arguments={}) %}"
        "select * from {{ model }} where {{ column_name }} <= {{ floor or arguments.floor }}{% endtest %}\n"
        "{% test within(model, column_name, to=none, arguments={}) %}"
        "select * from {{ model }} where {{ column_name }} not in (select id from {{ to or arguments.to }})"
        "{% endtest %}",
    )
    for major in (1, 2):
        rules = [
            dbt_rule(within={"name": f"within_{major}", "arguments": {"to": "{{ ref('parents') }}"}}),
            dbt_rule(above={"name": f"above_{major}", "arguments": {"floor": "(select 1 from {{ ref('parents') }})"}}),
            dbt_rule(not_null={"config": {"where": "id > {{ var('lowest', 0) }}"}}),
            {"id": "small", "type": "sql", "query": "select max(id) from {object}", "mustBeLessThan": 0},
        ]
        add(project, "ruled", major, [column("id", quality=rules)], f"select {major} as id")


def add_lives(project):
    key = [column("id", primaryKey=True)]
    add(project, "lives", 1, key, "select 1 as id", status="retired")
    past = [{"property": "endOfLife", "value": "2020-01-31"}]
    add(project, "lives", 2, key, "select 2 as id", status="deprecated", slaProperties=past)
    add(project, "lives", 3, [*key, column("old", deprecated=True, description="Use id.")], "select 3 as id, 0 as old")
    add(project, "lives", 4, key, "select 4 as id", status="draft", team={"name": "Data Platform"})
    add(project, "gone", 1, key, "select 1 as id", status="retired")
    project.write("models/follower.sql", "select id from {{ ref('lives') }}")


def add_adapter_views(project):
    dollars = {"id": "money", "customProperties": options(expression="cents / 100.0 -- {{ text }}")}
    oldest = [column("Order Id", id="key"), column("usd", "numeric(8,2)", logicalTypeOptions={"maximum": 5}, **dollars)]
    middle = [column("order", "bigint", id="key"), column("cents", "bigint", id="money")]
    add(project, "chain", 1, oldest, customProperties=options(served_from=2))
    add(project, "chain", 2, middle, customProperties=options(served_from=3))
    newest = [column("id", "bigint", id="key"), column("amount", "bigint", id="money")]
    add(project, "chain", 3, newest, "select cast(9 as bigint) as id, cast(1234 as bigint) as amount")


def add_version_zero(project):
    add(project, "young", 0, [column("id", enum=[0])], "select 0 as id")
    add(project, "young", 1, [column("id", enum=[1])], "select 1 as id")
    link = column("id", relationships=[{"to": "young_0.yaml#young.id"}])
    add(project, "early", 1, [link], "select id from {{ ref('young', v='0') }}")


def add_config(project):
    for major in (1, 2):
        hook = options(config={"post_hook": f"update {{{{ this }}}} set id = id + {major * 10}"}, on_violation="block")
        bounded = column("id", logicalTypeOptions={"maximum": 15})
        add(project, "hooked", major, [bounded], "select 0 as id", customProperties=hook)
        add(project, "placed", major, [column("id")], f"select {major} as id", table={"physicalType": "other"})
    project.write("models/groups.yml", {"groups": [{"name": "own", "owner": {"name": "own"}}]})


def build(new_project, adapter, **keywords):
    by_file = {"+materialized": "table", "+alias": "second", "+post-hook": "update {{ this }} set id = 22"}
    models = {"shop": {"placed": {"+group": "own"}, "placed_v2": by_file}}
    project = new_project(adapter, models=models, **keywords)
    for part in (add_awkward_text, add_dbt_rules, add_lives, add_adapter_views, add_version_zero, add_config):
        part(project)
    project.generate()
    project.run = project.dbt("build", "--store-failures", expect=1)
    project.nodes = {id_.split(".", 2)[2]: node for id_, node in project.manifest["nodes"].items()}
    return project


@pytest.fixture(scope="module", params=on("duckdb", "postgres", "dbt-1.9", "dbt-1.12"))
def built(request, new_project):
    return build(new_project, request.param)


def test_only_the_planted_breaches_are_found(built):
    assert {name: status for name, status in built.run.statuses.items() if status not in ("pass", "success")} == {
        "awkward_v2_quality": "fail",
        "above_1": "fail",
        "within_2": "fail",
        "ruled_v1_small": "fail",
        "ruled_v2_small": "fail",
        "lives_v2_drift": "warn",
        "chain_v1_quality": "fail",
        "hooked.v2": "error",
        "hooked_v2_drift": "skipped",
        "hooked_v2_quality": "skipped",
    }, built.run.output


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_text_stays_text_and_doc_blocks_are_read(built, version):
    awkward, documented = built.nodes[f"awkward.{version}"], built.nodes[f"documented.{version}"]
    label = awkward["columns"]["label"]
    assert awkward["description"] == label["description"] == label["config"]["meta"]["classification"] == TEXT
    assert awkward["config"]["meta"]["owner"] == "Équipe {{ x }}"
    assert documented["description"] == documented["columns"]["id"]["description"] == "From a doc block"


def test_one_rule_id_in_two_versions_stores_two_tables(built):
    for major in (1, 2):
        stored = built.warehouse.sql(f"select clause, measured from main_dbt_test__audit.ruled_v{major}_small")
        assert stored == [("small", str(major))]


def test_status_decides_access_and_the_latest_version(built):
    lives = [built.nodes[f"lives.v{major}"] for major in (2, 3, 4)]
    assert [(node["access"], node["group"], node["deprecation_date"]) for node in lives] == [
        ("public", "checkout", "2020-01-31T00:00:00+00:00"),
        ("public", "checkout", None),
        ("protected", "data_platform", None),
    ]
    assert built.warehouse.sql("select id from main.follower") == [(3,)]


def test_version_zero_beside_one_has_its_own_tests_and_refs(built):
    assert built.run.statuses["young_v0_quality"] == built.run.statuses["early_v1_id_relationship"] == "pass"
    assert built.warehouse.sql("select id from main.early") == [(0,)]


def test_a_retired_version_is_not_built(built):
    tables = built.warehouse.sql("select table_name from information_schema.tables where table_schema = 'main'")
    assert sorted(name for (name,) in tables if name.startswith(("lives", "gone"))) == [
        "lives_v2",
        "lives_v3",
        "lives_v4",
    ]


def test_a_deprecated_column_is_marked(built):
    old = built.nodes["lives.v3"]["columns"]["old"]
    assert (old["description"], old["config"]["meta"]["deprecated"]) == ("Deprecated. Use id.", True)


def test_old_versions_are_served_from_the_newest(built):
    assert built.warehouse.sql('select "order", cents from main.chain_v2') == [(9, 1234)]
    assert built.warehouse.sql('select "Order Id", cast(usd as text) from main.chain') == [(9, "12.34")]


def test_each_version_runs_its_own_hook_before_the_gate(built):
    assert built.warehouse.sql("select id from main.hooked") == [(10,)]
    assert "Not published" in built.run.result("hooked.v2")["message"]


def test_the_projects_own_config_holds_even_by_file_name(built):
    assert [built.nodes[f"placed.{version}"]["group"] for version in ("v1", "v2")] == ["own", "own"]
    assert built.warehouse.sql("select id from main.placed union all select id from main.second") == [(1,), (22,)]
