import os

import pytest

from generating import ID
from harness.project import contract, options

GENERATED = "models/orders.generated.yml"


@pytest.fixture
def generated(folder):
    folder.write("contracts/orders.yaml", contract("orders", [{**ID, "unique": True}]))
    assert folder.rules() == []
    return folder


def test_a_second_run_changes_no_byte_and_no_time(generated):
    before = generated.files()
    assert generated.rules() == generated.rules("--check") == []
    assert generated.files() == before


@pytest.mark.parametrize(
    ("spoil", "action"),
    [
        (lambda root: (root / GENERATED).unlink(), "create"),
        (lambda root: (root / GENERATED).write_text((root / GENERATED).read_text() + "mine: 1\n"), "update"),
        (lambda root: (root / "contracts/orders.yaml").unlink(), "remove"),
    ],
)
def test_check_finds_stale_output_and_generate_mends_it(generated, spoil, action):
    spoil(generated.root)
    before = generated.files()
    code, output = generated.run("generate", "--check")
    assert (code, generated.files()) == (1, before)
    assert {"path": GENERATED, "action": action} in output["files"]
    generated.rules()
    generated.rules("--check")
    assert (generated.root / GENERATED).exists() == (action != "remove")


def test_a_checkout_with_crlf_is_current(generated):
    file = generated.root / GENERATED
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert generated.rules("--check") == []


def test_a_removed_clause_takes_its_test_along(generated):
    generated.write("contracts/orders.yaml", contract("orders", [ID]))
    generated.rules()
    assert [name for test in generated.model()["data_tests"] for name in test] == ["dbt_odcs.contract_drift"]


@pytest.mark.parametrize("damage", ["", "schema: [", "notes: gone"])
def test_a_damaged_contract_never_drops_enforcement(generated, damage):
    generated.write("contracts/orders.yaml", damage)
    before = generated.files()
    assert generated.rules(expect=2)
    assert generated.files() == before


def test_all_errors_come_in_one_run_with_their_lines(generated):
    generated.write(
        "contracts/bad.yaml",
        "kind: DataContract\nversion: 1\nschema:\n- name: a\n  properties:\n  - {name: x, required: maybe}\n"
        "  relationships:\n  - {from: [a.x, a.x], to: [b.y]}\n",
    )
    generated.write("contracts/orders.yaml", contract("orders", [ID], customProperties=options(sorce="shop")))
    before = generated.files()
    code, output = generated.run("generate")
    errors = {each["rule"]: each for each in output["diagnostics"] if each["severity"] == "error"}
    assert (code, generated.files()) == (2, before)
    assert (errors["invalid-value"]["line"], errors["relationship-mismatch"]["line"]) == (6, 8)
    assert errors["unknown-option"]["hint"] == "Did you mean `source`?"


def test_a_published_version_of_a_source_that_is_not_checked_is_a_warning(folder):
    for major, status in ((1, "active"), (2, "active"), (3, "draft")):
        keys = {"version": f"{major}.0.0", "status": status, "customProperties": options(source="raw")}
        folder.write(f"contracts/pings_{major}.yaml", contract("pings", [ID], **keys))
    code, output = folder.run("generate", "--strict")
    found = [(each["path"][-12:], each["severity"]) for each in output["diagnostics"] if each["rule"] == "not-enforced"]
    assert (code, found) == (1, [("pings_1.yaml", "warning"), ("pings_3.yaml", "note")])


def test_files_of_the_user_are_never_touched(folder):
    folder.write("contracts/orders.yaml", contract("orders", [ID]))
    folder.write(GENERATED, "version: 2\n")
    assert folder.rules(expect=2) == ["foreign-file"]


def test_a_model_with_hand_written_yaml_names_both_files(folder):
    folder.write("contracts/orders.yaml", contract("orders", [ID]))
    folder.write("models/schema.yml", {"models": [{"name": "orders"}]})
    code, output = folder.run("generate")
    assert code == 2
    assert "contracts/orders.yaml" in output["diagnostics"][0]["message"]
    assert "models/schema.yml:2" in output["diagnostics"][0]["message"]


def test_a_failed_write_changes_nothing(generated, monkeypatch):
    generated.write("contracts/orders.yaml", contract("orders", [ID], team={"name": "finance"}))
    before = {path: content for path, (content, _) in generated.files().items()}
    replace = os.replace

    def refuse_the_second_file(source, target):
        if str(target).endswith(GENERATED):
            raise PermissionError(13, "Permission denied")
        replace(source, target)

    monkeypatch.setattr("pathlib.Path.replace", refuse_the_second_file)
    assert generated.rules(expect=2) == ["unwritable-file"]
    assert {path: content for path, (content, _) in generated.files().items()} == before


def test_the_file_follows_its_sql_and_outlives_it(generated):
    (generated.root / "models/orders.sql").unlink()
    assert generated.rules() == ["missing-sql"]
    assert (generated.root / GENERATED).exists()
    generated.write("models/marts/orders.sql", "select 1 as id")
    generated.rules()
    assert [path.parent.name for path in generated.root.rglob("orders.generated.yml")] == ["marts"]


def test_the_adapter_comes_from_the_project_alone(folder):
    folder.write("dbt_project.yml", {"name": "shop", "profile": "shop"})
    folder.write("contracts/orders.yaml", contract("orders", [{"name": "id", "physicalType": "bytes"}]))
    assert folder.rules(expect=2) == ["no-adapter"]
    folder.write("profiles.yml", {"shop": {"outputs": {"dev": {"type": "postgres"}}}})
    folder.rules()
    assert folder.model()["columns"][0]["data_type"] == "bytea"
    folder.rules("--adapter", "duckdb")
    assert folder.model()["columns"][0]["data_type"] == "blob"


@pytest.mark.parametrize(
    "settings", [{"histroy": True}, {"history": "{{ true }}"}, {"targets": {"dev": {"constraints": False}}}]
)
def test_bad_settings_are_errors(folder, settings):
    folder.configure(**settings)
    assert folder.rules(expect=2) in (["unknown-setting"], ["invalid-value"])


def test_the_project_s_own_config_wins(folder):
    folder.configure(
        models={"shop": {"+access": "protected", "orders": {"+group": "finance", "+on_schema_change": "fail"}}}
    )
    folder.write("models/orders.sql", "{{ config(materialized='incremental', alias='all_orders') }} select 1 as id")
    folder.write("contracts/orders.yaml", contract("orders", [ID], table={"physicalType": "view"}))
    assert folder.rules().count("config-conflict") == 2
    model = folder.model()
    assert model["config"].keys() == {"contract", "meta", "pre_hook"}
    assert model["versions"] == [
        {"v": 1, "defined_in": "orders", "config": {"latest_version_pointer": {"enabled": False}}}
    ]


@pytest.mark.parametrize(
    ("file", "text", "rule", "code"),
    [
        ("orders.sql", "{{ config(materialized='ephemeral') }}", "ephemeral-model", 0),
        ("orders.py", "def model(dbt, session): ...", "python-model", 0),
        (
            "orders.sql",
            "{{ config(materialized='incremental', on_schema_change='sync_all_columns') }}",
            "config-conflict",
            2,
        ),
    ],
)
def test_models_that_dbt_cannot_enforce_are_reported(folder, file, text, rule, code):
    (folder.root / "models/orders.sql").unlink()
    folder.write(f"models/{file}", text)
    folder.write("contracts/orders.yaml", contract("orders", [ID]))
    assert folder.rules(expect=code) == [rule]
    assert code or "contract" not in folder.model()["config"]


def test_a_name_cannot_steer_a_write(folder):
    folder.write("contracts/a.yaml", contract("../../outside", [ID]))
    code, output = folder.run("generate", "--scaffold")
    assert code == 0
    assert {"path": "models/outside.sql", "action": "create"} in output["files"]
    folder.write("contracts/a.yaml", contract("a", [ID], table={"customProperties": options(model="../a")}))
    assert folder.rules("--scaffold", expect=2) == ["invalid-name"]


def test_valid_values_of_a_whole_array_are_reported(folder):
    rule = {"metric": "invalidValues", "arguments": {"validValues": ["a"]}}
    tags = {"name": "tags", "physicalType": "text[]", "quality": [rule]}
    folder.write("contracts/orders.yaml", contract("orders", [tags]))
    assert folder.rules() == ["not-enforced"]


@pytest.mark.parametrize(
    ("macro", "body", "warns"),
    [
        ("generate_schema_name", "{{ node.fqn[1:-1] | join('_') }}", True),
        ("default__generate_database_name", "{{ folder_of(node) }}", True),
        ("generate_alias_name", "{{ custom or node.name.split('__')[-1] }}", True),
        ("generate_schema_name", "{# not node.fqn[-2] #}{{ node.fqn[1] }}", False),
    ],
)
def test_a_naming_macro_that_may_move_the_table_is_reported_once(folder, macro, body, warns):
    helper = "{% macro folder_of(node) %}{{ node['fqn'][-2] }}{% endmacro %}"
    folder.write("macros/names.sql", f"{{%- macro {macro}(custom, node) -%}}{body}{{%- endmacro %}}{helper}")
    folder.write("contracts/orders.yaml", contract("orders", [ID]))
    assert folder.rules() == ["table-left-behind"] * warns
    assert folder.rules() == []


def test_contracts_in_a_linked_folder_are_read_once(folder):
    folder.write("shared/orders.yaml", contract("orders", [ID]))
    (folder.root / "contracts").mkdir()
    for link in ("contracts/shared", "shared/loop"):
        (folder.root / link).symlink_to(folder.root / "shared")
    assert folder.rules() == []
    assert folder.model()["name"] == "orders"


@pytest.mark.parametrize(
    ("sql", "config", "reason"),
    [
        ("", {}, "is ephemeral"),
        ("{{ config(materialized='view', enabled=false) }}", {}, "is disabled"),
        ("", {"materialized": "view"}, None),
    ],
)
def test_a_check_against_a_model_with_no_table_is_reported(folder, sql, config, reason):
    folder.configure(models={"shop": {"staging": {"+materialized": "ephemeral"}}})
    folder.write("models/staging/buyers.sql", sql)
    folder.write("models/staging/buyers.yml", {"models": [{"name": "buyers", "config": config}]})
    queries = [{"type": "sql", "query": f"select count(*) from {name}"} for name in ("buyers", "{{ ref('buyers') }}")]
    key = {**ID, "relationships": [{"to": "buyers.id"}]}
    folder.write("contracts/orders.yaml", contract("orders", [key], table={"quality": queries}))
    messages = [each["message"] for each in folder.run("generate")[1]["diagnostics"]]
    assert [reason in message for message in messages] == ([True] * 3 if reason else [])


def test_a_seed_gets_no_starter_sql_of_the_same_name(folder):
    folder.write("seeds/codes.csv", "id\n1\n")
    folder.write("contracts/codes.yaml", contract("codes", [ID]))
    assert folder.rules("--scaffold") == []
    assert not (folder.root / "models/codes.sql").exists()
