"""The shop, with two versions of a model whose text is awkward, on each current release of dbt."""

import os
import subprocess

import pytest
import yaml

from harness.environments import program
from harness.loads import add_model, load
from harness.project import contract, options
from harness.systems import on
from shop_story import copy_project

pytestmark = pytest.mark.extended

LABELS = ["{{ 1 + 1 }}", "{% if %}", "{# gone #}", "ref('nope')", 'it\'s "so"', "back\\slash", "007"]
TEXT = " ".join(LABELS)


def shop(new_project, folder, system):
    copy_project("shop", folder)
    config = yaml.safe_load((folder / "dbt_project.yml").read_text(encoding="utf-8"))
    settings = {**config.pop("vars")["dbt_odcs"], "history": True}
    project = new_project(system, folder, settings=settings, **config)
    label = {"name": "label", "physicalType": "text", "primaryKey": True, "description": TEXT, "enum": LABELS}
    rows = ", ".join("('{}')".format(text.replace("'", "''")) for text in LABELS)
    for major, name in ((1, "labels"), (2, "labels_v2")):
        keys = {"table": {"description": TEXT}, "customProperties": options(on_violation="block")}
        project.write(f"contracts/{name}.yaml", contract("labels", [label], version=f"{major}.0.0", **keys))
        project.write(
            f"models/{name}.sql", f"{{% raw %}}select label from (values {rows}) as given(label){{% endraw %}}"
        )
    project.generate()
    return project


def assert_everything_passed(run):
    assert {"orders_v1_quality", "labels_v1_quality", "labels_v2_quality"} <= run.statuses.keys()
    assert set(run.statuses.values()) == {"success", "pass"}
    assert "dbt_odcs: warning" not in run.output


@pytest.mark.parametrize("system", on("dbt-1.9", "duckdb", "dbt-1.12"))
def test_the_build_has_no_warning_and_a_breach_still_fails(new_project, tmp_path, system):
    project = shop(new_project, tmp_path, system)

    run = project.dbt("build", "--warn-error")

    release = "1.11" if system == "duckdb" else system.removeprefix("dbt-")
    assert f"Running with dbt={release}." in run.output
    assert project.warehouse.sql("select distinct status from odcs_results") == [("pass",)]
    notices = [line for line in run.output.splitlines() if "deprecat" in line.replace("odcs_deprecations", "").lower()]
    assert [line for line in notices if "version of dbt is deprecated" not in line] == []  # 1.9 says so of itself
    assert_everything_passed(run)
    for version in ("v1", "v2"):
        node = project.manifest["nodes"][f"model.shop.labels.{version}"]
        assert node["description"] == node["columns"]["label"]["description"] == TEXT
    breach = project.dbt("build", "--select", "+orders", "--vars", "lost_totals_percent: 40", expect=1)
    assert "revenue_usd is 60% complete, the contract promises 99%" in breach.output


@pytest.mark.system("dbt-1.12")
def test_the_v2_parser_accepts_the_project_and_its_manifest_builds(new_project, tmp_path):
    project = shop(new_project, tmp_path, "dbt-1.12")
    parser = [program("dbt-1.12", "dbt-core-experimental-parser"), "parse", "--profiles-dir", ".", "--no-version-check"]

    done = subprocess.run(parser, cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "warning" not in (done.stdout + done.stderr).lower()
    path = f"{parser[0].parent}{os.pathsep}{os.environ['PATH']}"
    # With that parser, dbt 1.12.0 runs no project hook and no incremental model on DuckDB, in any project.
    project.configure()
    project.dbt("run", "--select", "stg_checkouts")
    assert_everything_passed(project.dbt("build", "--use-v2-parser", env={"PATH": path}))


@pytest.mark.parametrize("system", on("dbt-1.12"))
def test_settings_in_vars_yml_gate_a_model(new_project, system):
    project = new_project(system)
    project.write("dbt_project.yml", project.config)
    project.write("vars.yml", {"vars": {"dbt_odcs": {"adapters": ["duckdb"], "on_violation": "block"}}})
    add_model(project, "orders")
    project.generate()
    load(project, [(1, -1, 1)])
    assert "Not published" in project.dbt("run", expect=1).output
