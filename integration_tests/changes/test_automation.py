"""The pre-commit hooks under pre-commit, and the documented workflow under actionlint."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from harness.environments import program
from harness.project import REPOSITORY, contract

pytestmark = pytest.mark.extended


def documented(file_name):
    """The YAML block of docs/guides/pull-requests.md whose first line names that file."""
    page = (REPOSITORY / "docs/guides/pull-requests.md").read_text(encoding="utf-8")
    return re.search(rf"```yaml\n(# \S*{re.escape(file_name)}\n.*?)```", page, re.DOTALL)[1]


def commit_all(folder):
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Change"]):
        subprocess.run([*git, *arguments], check=True)
    return subprocess.run([*git, "rev-parse", "HEAD"], check=True, capture_output=True, text=True).stdout.strip()


def test_the_hooks_pass_and_fail_under_pre_commit(tmp_path):
    hooks, shop, home = (tmp_path / name for name in ("hooks", "shop", "home"))
    for name in ("generator/dbt_odcs", "macros", "models"):
        shutil.copytree(REPOSITORY / name, hooks / name, ignore=lambda *_: ["__pycache__"])
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "dbt_project.yml"):
        shutil.copy(REPOSITORY / name, hooks)
    config = yaml.safe_load(documented(".pre-commit-config.yaml"))
    config["repos"][0] |= {"repo": str(hooks), "rev": commit_all(hooks)}

    def write(path, content):
        (shop / path).parent.mkdir(parents=True, exist_ok=True)
        (shop / path).write_text(content if isinstance(content, str) else yaml.safe_dump(content))

    def run():
        subprocess.run(["git", "-C", shop, "add", "-A"], check=True)
        env = {**os.environ, "PRE_COMMIT_HOME": str(home)}
        done = subprocess.run(
            [sys.executable, "-m", "pre_commit", "run"], cwd=shop, env=env, capture_output=True, text=True
        )
        failed = re.findall(r"dbt-odcs (\w+)\.+Failed", done.stdout)
        assert len(failed) + done.stdout.count("Passed") == 3, done.stdout + done.stderr
        return failed

    columns = [{"name": "id", "physicalType": "int"}, {"name": "note", "physicalType": "text"}]
    write(".pre-commit-config.yaml", config)
    write("dbt_project.yml", {"name": "shop", "vars": {"dbt_odcs": {"adapters": ["duckdb"]}}})
    write("models/orders.sql", "select 1 as id, 'a' as note")
    write("contracts/orders.yaml", contract("orders", columns))
    commit_all(shop)
    subprocess.run(["git", "-C", shop, "update-ref", "refs/remotes/origin/main", "HEAD"], check=True)
    assert run() == []
    assert (shop / "models/orders.generated.yml").exists()
    assert list(home.glob("repo*/py_env*/bin/dbt-odcs")) and not list(home.glob("repo*/py_env*/bin/dbt"))

    write("contracts/orders.yaml", contract("orders", [{**columns[0], "requried": True}]))
    assert run() == ["generate", "lint", "diff"]
    write("contracts/orders.yaml", contract("orders", columns))
    assert run() == ["generate"]
    commit_all(shop)
    (shop / "contracts/orders.yaml").unlink()
    assert "diff" in run()


def test_the_documented_workflow_passes_actionlint():
    def actionlint(workflow):
        return subprocess.run(
            [program("actionlint", "actionlint"), "-"], input=workflow, capture_output=True, text=True
        )

    workflow = documented("contracts.yml")
    done = actionlint(workflow)
    assert done.returncode == 0, done.stdout + done.stderr
    assert actionlint(workflow.replace("github.base_ref", "github.base")).returncode == 1
