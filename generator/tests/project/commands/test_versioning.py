import json
import subprocess
from datetime import datetime, timedelta, timezone

import pytest
import yaml

from versioned_project import Project, contract, dbt_options

V1, V2, SQL = "contracts/orders.odcs.yaml", "contracts/orders_v2.odcs.yaml", "models/orders.sql"


def in_days(days):
    return (datetime.now(timezone.utc).date() + timedelta(days=days)).isoformat()


def ending(value, kind="endOfSupport"):
    return f"slaProperties:\n  - {{property: {kind}, value: {value}}}\n"


@pytest.fixture
def make(tmp_path):
    return lambda files=(), **keys: Project(tmp_path, {V1: contract(), SQL: "select 1 as id", **dict(files)}, **keys)


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_bump_and_promote_change_only_what_they_must(make, start, newline):
    def saved(text):
        return start + text.replace("\n", newline)

    text = "# Ours\n" + contract("'1.4.2'  # see the wiki", rest="\n# The end\n")
    project = make({V1: saved(text), SQL: saved("-- é\nselect 1 as id\n")})
    project.run("bump", "orders")
    draft = text.replace("1.4.2", "2.0.0")
    assert (project.read(V1), project.read(V2)) == (saved(text), saved(draft.replace("active", "draft")))
    assert project.read("models/orders_v2.sql") == project.read(SQL)
    assert (project.model()["latest_version"], project.tables()) == (1, {1: "orders", 2: "orders_v2"})

    project.run("promote", "orders")
    assert project.result["deprecated"] == [{"version": "1.5.0", "end_date": in_days(30)}]
    end = f"slaProperties:\n- property: endOfSupport\n  value: '{in_days(30)}'\n\n# The end"
    old = text.replace("1.4.2", "1.5.0").replace("active", "deprecated").replace("\n# The end", end)
    assert (project.read(V1), project.read(V2)) == (saved(old), saved(draft))
    assert project.model()["latest_version"] == 2
    project.run("generate", "--check")


def test_a_json_contract_stays_json(make):
    data = yaml.safe_load(contract())
    del data["status"]
    project = make()
    project.write({V1: None, "contracts/orders.json": json.dumps(data, indent=4)})
    project.run("bump", "orders")
    project.run("promote", "orders")
    assert json.loads(project.read("contracts/orders_v2.json")) == data | {"version": "2.0.0", "status": "active"}
    old = json.loads(project.read("contracts/orders.json"))
    assert (old["status"], old["slaProperties"]) == ("deprecated", [{"property": "endOfSupport", "value": in_days(30)}])


def test_the_result_passes_the_change_gate(make):
    project = make()
    git = ["git", "-C", project.root, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "first"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    project.run("bump", "orders")
    project.write({V2: project.read(V2).replace("name: id", "name: key")})
    project.run("promote", "orders")
    assert "column-removed" in project.run("diff", "--against", "HEAD")


@pytest.mark.parametrize("command", ["bump", "promote"])
def test_a_dry_run_writes_nothing_and_names_the_same_files(make, command):
    project = make({V2: contract("2.0.0", "draft"), "models/orders_v2.sql": "select 2"} if command == "promote" else {})
    before = project.snapshot()
    project.run(command, "orders", "--dry-run")
    planned = project.result["files"]
    assert project.snapshot() == before
    project.run(command, "orders")
    assert project.result["files"] == planned
    assert "models/orders.generated.yml" in [each["path"] for each in planned]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("orders-v1.yaml", "orders-v2.yaml"),
        ("orders/v1.0.yml", "orders/v2.yml"),
        ("orders-1.0.0.odcs.yaml", "orders-2.0.0.odcs.yaml"),
        ("rev1.yaml", "rev1_v2.yaml"),
    ],
)
def test_the_draft_is_named_as_its_original_is(make, old, new):
    project = make()
    project.write({V1: None, f"contracts/{old}": contract()})
    project.run("bump", "orders")
    assert "version: 2.0.0" in project.read(f"contracts/{new}")


@pytest.mark.parametrize(
    ("files", "models", "tables"),
    [
        ({SQL: "{{ config(alias='fct') }} select 1 as id"}, "{}", {1: "fct", 2: "fct_v2"}),
        ({SQL: '{{ config({"alias": "fct_v1"}) }} select 1 as id'}, "{}", {1: "fct_v1", 2: "fct_v2"}),
        ({}, "{orders: {+alias: fct}}", {1: "fct", 2: "fct_v2"}),
        ({}, "{orders: {v1: {+alias: fct}}}", {1: "fct", 2: "fct_v2"}),
        ({V1: contract(rest=dbt_options("config: {alias: fct}"))}, "{}", {1: "fct", 2: "fct_v2"}),
        ({V1: contract(table=dbt_options("config: {alias: fct}"))}, "{}", {1: "fct", 2: "fct_v2"}),
        ({V1: contract(table="physicalName: orders")}, "{}", {1: "orders", 2: "orders_v2"}),
        ({V1: contract(table="physicalName: orders").replace("- name: orders", "- name: Sales")}, "{}", None),
        ({V1: contract().replace("- name: orders", "- physicalName: orders")}, "{}", None),
    ],
)
def test_the_copy_gets_a_table_of_its_own(make, files, models, tables):
    project = make(files, models=models)
    assert not project.run("bump", "orders").keys() & {"physical-name", "missing-sql"}
    assert project.tables() == (tables or {1: "orders", 2: "orders_v2"})
    project.run("generate", "--check")


def test_a_computed_alias_is_overridden_and_a_python_model_is_copied(make):
    code = "def model(dbt, session):\n    dbt.config(alias='py')\n"
    project = make({SQL: "{{ config(alias=var('name')) }} select 1 -- end"})
    project.write({"contracts/scores.yaml": contract().replace("orders", "scores"), "models/scores.py": code})
    project.run("bump", "orders")
    project.run("bump", "scores")
    assert project.read("models/orders_v2.sql").endswith("-- end\n{{ config(alias='orders_v2') }}\n")
    assert project.read("models/scores_v2.py") == code.replace("'py'", "'py_v2'")


def test_the_copy_keeps_config_that_names_only_the_old_version(make):
    project = make(
        {V1: contract(table=dbt_options("defined_in: fct")), "models/fct.sql": "select 1 as id"},
        models="{fct: {+materialized: incremental, +unique_key: [id], +full_refresh: false}}",
    )
    project.write({SQL: None})
    project.run("bump", "orders")
    for config in project.configs().values():
        assert (config["materialized"], config["unique_key"], config["full_refresh"]) == ("incremental", ["id"], False)
    assert project.tables() == {1: "fct", 2: "fct_v2"}


def test_the_objects_of_one_contract_move_together(make):
    more = "".join(
        f"  - {{name: {name}, properties: [{{name: id, physicalType: int}}]{keys}}}\n"
        for name, keys in (("items", ""), ("raw", f", physicalName: raw, {dbt_options('source: app')}"))
    )
    reads = "select id from {{ ref('orders') }} join {{ ref('orders_x') }}"
    project = make({V1: contract(rest=more), "models/items.sql": reads, "models/report.sql": reads})
    project.run("bump", "items")
    assert project.read("models/items_v2.sql") == reads.replace("'orders'", "'orders', v=2")
    assert (project.read("models/items.sql"), project.tables()) == (reads, {1: "orders", 2: "orders_v2"})
    assert "physicalName: raw," in project.read(V2)
    assert "ref('orders', v=1)" in project.run("promote", "orders")["unpinned-ref"]
    assert project.read("models/items.sql") == reads.replace("'orders'", "'orders', v=1")
    assert project.read("models/report.sql") == reads
    project.run("bump", "orders")
    assert project.read("models/items_v3.sql") == reads.replace("'orders'", "'orders', v=3")


def test_a_file_with_several_contracts(make):
    other = contract().replace("orders", "other")
    project = make({V1: f"{other}---\n{contract()}"})
    project.run("bump", "orders")
    assert project.read(V2) == f"---\n{contract('2.0.0', 'draft')}"
    project.write({V1: project.read(V1) + project.read(V2), V2: None})
    project.run("promote", "orders")
    statuses = [each["status"] for each in yaml.safe_load_all(project.read(V1))]
    assert statuses == ["active", "deprecated", "active"]


def test_zero_becomes_one_in_place(make):
    project = make({V1: contract("0.3.1"), "models/reader.sql": "select * from {{ ref('orders', v=0) }}"})
    assert "pinned-ref" in project.run("bump", "orders")
    assert (project.read(V1), project.tables()) == (contract("1.0.0"), {1: "orders"})


def test_the_draft_does_not_inherit_an_end_date(make):
    kept = "  - {property: ga, value: 2020-01-01}\n"
    project = make({V1: contract(rest=ending("2099-01-01") + kept + "  - {property: el, value: 2099-06-01}\n")})
    project.run("bump", "orders")
    assert project.read(V2) == contract("2.0.0", "draft", rest=f"slaProperties:\n{kept}")


@pytest.mark.parametrize(
    ("announced", "kind", "days"),
    [(400, "endOfSupport", 400), (2, "endOfSupport", 7), (2, "endOfLife", 7), (None, "endOfSupport", 7)],
)
def test_readers_get_the_window_or_the_later_date_that_was_announced(make, announced, kind, days):
    written = ending(in_days(announced) if announced else "soon", kind)
    project = make({V1: contract(rest=written)}, settings="deprecation_window_days: 7")
    project.run("bump", "orders")
    project.run("promote", "orders")
    assert project.model()["versions"][0]["deprecation_date"] == f"{in_days(days)}T00:00:00+00:00"


def test_a_first_draft_is_promoted_alone(make):
    project = make({V1: contract(status="proposed")})
    project.run("promote", "orders")
    assert (project.read(V1), project.configs()[1]["access"]) == (contract(), "public")


def test_promote_warns_of_what_would_be_left_without_a_future(make):
    items = "  - {name: items, properties: [{name: id, physicalType: int}]}\n"
    draft = contract("2.0.0", "draft", rest=ending(in_days(3)))
    project = make({V1: contract(rest=items), V2: draft, "models/items.sql": "", "models/orders_v2.sql": ""})
    before = project.snapshot()
    assert project.run("promote", "orders", "--strict", expect=1).keys() == {"no-successor", "early-end-date"}
    assert project.snapshot() == before


SPECIFICATION = (
    "dataContractSpecification: 1.1.0\nid: o\ninfo: {version: 1.0.0}\nmodels: {orders: {fields: {id: {type: int}}}}"
)


@pytest.mark.parametrize(
    ("arguments", "files", "rule"),
    [
        ("bump ordrs", {}, "unknown-model"),
        ("bump orders", {V2: contract("2.0.0", "draft")}, "draft-exists"),
        ("bump orders", {"models/other/orders_v2.sql": "select 2"}, "foreign-file"),
        ("bump orders", {V2: contract().replace("orders", "other")}, "foreign-file"),
        ("bump orders", {V1: SPECIFICATION}, "older-format"),
        ("bump orders", {V1: contract("&v 1.0.0", rest="name: *v\n")}, "cannot-edit"),
        ("bump orders", {"contracts/broken.yaml": "kind: DataContract\n- x"}, "yaml-syntax"),
        ("bump orders", {"models/orders.generated.yml": "models: []"}, "foreign-file"),
        ("promote orders", {}, "no-draft"),
        ("promote orders", {V2: contract("2.0.0", "draft")}, "missing-sql"),
    ],
)
def test_a_refusal_changes_nothing(make, arguments, files, rule):
    assert rule in make(files).refuses(*arguments.split())


def test_a_draft_that_would_not_be_found_is_refused(make):
    assert "missing-path" in make(settings=f"contract_paths: [{V1}]").refuses("bump", "orders")
