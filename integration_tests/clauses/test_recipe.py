"""Follows the recipe of docs/contributing/one-clause.md in a copy of the source."""

import os
import re
import shutil
import subprocess
import sys
from textwrap import dedent

import pytest
import yaml

from harness.dbt_process import REPOSITORY
from harness.project import contract

pytestmark = pytest.mark.extended
PAGE = (REPOSITORY / "docs/contributing/one-clause.md").read_text("utf-8")


def test_the_recipe_adds_a_keyword(new_project, tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for folder in ("generator", "macros", "models", "integration_tests/harness", "integration_tests/clauses"):
        shutil.copytree(REPOSITORY / folder, copy / folder)
    for file in ("dbt_project.yml", "pyproject.toml"):
        shutil.copy(REPOSITORY / file, copy)
    steps = re.findall(r"(?s)\n\d\. .*?`([\w/]+/\w+\.\w+)`.*?```\w+\n(.*?) *```", PAGE)
    assert len(steps) == 5
    for path, code in steps:
        text = (copy / path).read_text("utf-8")
        at = text.index(" in [", text.index("macro _sample_checks")) + 5 if "samples" in path else len(text)
        (copy / path).write_text(f"{text[:at]}\n{dedent(code)}{text[at:]}", "utf-8")

    def python(*arguments, cwd):
        env = {**os.environ, "PYTHONPATH": str(copy / "generator")}
        done = subprocess.run([sys.executable, "-m", *arguments], cwd=cwd, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    python("pytest", "generator/tests/clauses/test_kinds.py", "-k", "startsWith", cwd=copy)
    project, (case,) = new_project("duckdb"), yaml.safe_load(dedent(steps[-1][1]))
    (project.root / "dbt_packages/dbt_odcs").unlink()
    (project.root / "dbt_packages/dbt_odcs").symlink_to(copy)
    for name in ("passes", "fails"):
        project.write(f"contracts/{name}.yaml", contract(name, case["properties"]))
        project.write(f"models/{name}.sql", f"select * from (values {case[name][0]}) as given(word)")
    for command in ("lint", "generate"):
        python("dbt_odcs", command, cwd=project.root)
    run = project.dbt("build", expect=1, cold=True)
    assert (run.statuses["passes_v1_quality"], run.statuses["fails_v1_quality"]) == ("pass", "fail")
    assert f"[{case['breaks']}]" in run.output
    assert re.search(r"agrees +mail.startsWith", project.dbt("run-operation", "dbt_odcs.self_check", cold=True).output)


def test_each_file_on_the_page_exists():
    paths = set(re.findall(r"`([\w/]+/\w+\.(?:py|sql|yaml))`", PAGE))
    folders = [REPOSITORY, REPOSITORY / "macros", REPOSITORY / "generator/dbt_odcs"]
    assert paths and not [path for path in paths if not any((folder / path).exists() for folder in folders)]
