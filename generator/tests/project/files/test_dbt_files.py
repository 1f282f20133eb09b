"""The project's files are read as dbt reads them."""

import pytest

from generating import ID
from harness.project import contract


@pytest.fixture(autouse=True)
def orders(folder):
    folder.write("contracts/orders.yaml", contract("orders", [ID]))


def generated(folder):
    return [path.relative_to(folder.root).as_posix() for path in folder.root.rglob("orders.generated.yml")]


def move(folder, old, new):
    (folder.root / new).parent.mkdir(parents=True, exist_ok=True)
    (folder.root / old).rename(folder.root / new)


def with_paths(folder, text):
    folder.write("dbt_project.yml", f"name: shop\nvars: {{dbt_odcs: {{adapters: [duckdb]}}}}\n{text}")


def test_an_ignored_or_disabled_copy_of_a_model_does_not_get_the_contract(folder):
    move(folder, "models/orders.sql", "models/marts/orders.sql")
    folder.write("models/archive/orders.sql", "select 1 as id")
    folder.write("models/archive/old.yml", {"models": [{"name": "other"}]})
    folder.rules()
    folder.write("models/archive/old.yml", {"models": [{"name": "orders"}]})
    folder.write(".dbtignore", "# old\r\nmodels/archive/\r\n")
    assert folder.rules() == [] and generated(folder) == ["models/marts/orders.generated.yml"]
    folder.write("models/backup/orders.sql", "{{ config(enabled=false) }} select 1 as id")
    assert folder.rules() == [] and generated(folder) == ["models/marts/orders.generated.yml"]


def test_a_hidden_folder_is_read(folder):
    move(folder, "models/orders.sql", "models/.core/orders.sql")
    assert folder.rules() == [] and generated(folder) == ["models/.core/orders.generated.yml"]


@pytest.mark.parametrize("pattern", ["*.generated.yml", "macros/"])
def test_no_file_is_written_where_dbt_would_ignore_it(folder, pattern):
    folder.write("models/orders.sql", "{{ config(materialized='table') }} select 1 as id")
    folder.write("contracts/orders.yaml", contract("orders", [{**ID, "required": True}]))
    folder.configure(on_violation="block")
    folder.write(".dbtignore", pattern)
    assert set(folder.rules(expect=2)) == {"ignored-file"} and not generated(folder)


def test_model_paths_are_rendered_or_refused(folder, monkeypatch):
    folder.write("live/orders.sql", "select 1 as id")
    with_paths(folder, """model-paths: ["{{ env_var('MODELS', 'models') }}"]""")
    monkeypatch.setenv("MODELS", "live")
    assert folder.rules() == [] and generated(folder) == ["live/orders.generated.yml"]
    for path in ("{{ env_var('UNSET_FOLDER') }}", "{{ target.name }}", "{{ var('x', 'live') }}"):
        with_paths(folder, f'model-paths: [models, "{path}"]')
        assert folder.rules(expect=2) == ["unknown-folder"]


def test_a_renamed_sql_file_fails_the_check(folder):
    folder.rules()
    move(folder, "models/orders.sql", "models/sales.sql")
    assert folder.rules() == ["missing-sql"]
    assert set(folder.rules("--check", expect=1)) == {"missing-sql", "stale-output"}


def test_one_version_cannot_lose_its_sql_in_silence(folder):
    folder.write("contracts/orders_v2.yaml", {**contract("orders", [ID]), "version": "2.0.0"})
    assert folder.rules() == folder.rules("--check") == ["missing-sql"]  # not written yet
    folder.write("models/orders_v2.sql", "select 1 as id")
    folder.rules()
    move(folder, "models/orders_v2.sql", "models/sales.sql")
    assert "missing-sql" in folder.rules(expect=2)


def test_only_generation_needs_a_supported_adapter(folder):
    folder.configure(adapters=["sqlserver"])
    path = str(folder.root / "contracts")
    assert folder.run("lint")[0] == folder.run("diff", path, path)[0] == 0
    assert folder.rules(expect=2) == ["unknown-adapter"]
