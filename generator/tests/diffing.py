"""Runs `dbt-odcs diff` in a git repository."""

import json
import os
import subprocess

import pytest
from click.testing import CliRunner

from dbt_odcs.cli import cli
from rule_fixtures import contract_text

ORDERS = "shop/contracts/orders.yaml"
FULL, SHORT = "properties: [{name: id}, {name: note}]", "properties: [{name: id}]"


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def commit():
    git("add", "-A")
    git("commit", "-qm", "Change")


def diff(*arguments):
    return CliRunner().invoke(cli, ["diff", *arguments])


def outcome(*arguments):
    result = diff(*arguments, "--format", "json")
    return result.exit_code, {each["rule"] for each in json.loads(result.stdout)["diagnostics"]} - {"no-manifest"}


@pytest.fixture
def write(tmp_path, monkeypatch):
    """In a repository whose `main` has a project with one contract."""
    top = tmp_path / "the repo"

    def write(path, text):
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(text, encoding="utf-8")

    write("shop/dbt_project.yml", "name: shop\n")
    write(ORDERS, contract_text("object", FULL))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    monkeypatch.chdir(top / "shop")
    git("init", "-qb", "main", "..")
    commit()
    return write


BROKEN = (1, {"column-removed", "version-not-bumped"})
