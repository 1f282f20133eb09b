"""Files that commit 7cd9b47 generated, with its materializations and hooks. Never regenerate staged_gate."""

import shutil
from pathlib import Path

import pytest

from harness.loads import load, rows_of, tables_of
from harness.systems import on


@pytest.mark.parametrize("system", on("duckdb", "dbt-v2"))
@pytest.mark.parametrize("left_out", ["nothing", "*gated*"])
def test_they_stop_before_any_write_until_they_are_generated_again(new_project, system, left_out):
    project = new_project(system)
    stored = Path(__file__).with_name("staged_gate")
    shutil.copytree(stored, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(left_out))
    load(project, [(1, -1, 1)])
    run = project.dbt("run", expect=None)
    assert run.code and "Run generate-dbt" in run.output and tables_of(project) == {"raw"}

    project.generate()
    project.dbt("run", expect=int(left_out == "nothing"))
    assert rows_of(project, "plain") == [(1, -1, 1)] and "gated" not in tables_of(project)
