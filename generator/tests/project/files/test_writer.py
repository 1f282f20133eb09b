"""A real process that gets a signal between two renames."""

import signal
import subprocess
import sys

import pytest

from generating import ID, Folder
from harness.project import contract

INTERRUPTED = """
import os, pathlib, signal, sys
from dbt_odcs.cli import generate_main

number, replace = int(sys.argv.pop()), pathlib.Path.replace
signal.signal(signal.SIGINT, signal.default_int_handler)
pathlib.Path.replace = lambda *paths: (replace(*paths), os.kill(os.getpid(), number))
generate_main()
"""


@pytest.fixture
def project(tmp_path):
    made = Folder(tmp_path)
    for name in ("a", "b", "c"):
        made.write(f"models/{name}/{name}.sql", "select 1 as id")
        made.write(f"contracts/{name}.yaml", contract(name, [ID]))
    return made


def interrupt(project, number):
    assert subprocess.run([sys.executable, "-c", INTERRUPTED, str(int(number))], cwd=project.root).returncode != 0
    return len([*project.root.rglob("*.generated.yml")]), len([*project.root.rglob("*.tmp")])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_waits_for_the_last_file(project, number):
    assert interrupt(project, number)[1] == 0
    project.rules("--check")


def test_what_a_killed_run_left_is_cleared_even_where_nothing_changes(project):
    assert interrupt(project, signal.SIGKILL)[1] >= 2
    (project.root / "contracts/c.yaml").unlink()
    project.rules()
    assert [*project.root.rglob("*.tmp")] == []
    project.rules("--check")
