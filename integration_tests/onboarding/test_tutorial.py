"""Follows the tutorial: makes each edit, runs each command, and compares what it shows with the real output."""

import re
import shlex
import shutil
import subprocess

from harness.asking import ask
from harness.project import REPOSITORY

AUTHOR = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")


def edit(project, patch):
    header, *lines = patch.splitlines()
    path = header.removeprefix("--- ")
    old, new = ("\n".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    assert project.read(path).count(old) == 1, project.read(path)
    project.write(path, project.read(path).replace(old, new))


def run(project, command):
    program, *arguments = shlex.split(command, comments=True)
    expect = int(command.endswith("# exits with 1"))
    if program == "git":
        return subprocess.run(
            ["git", *AUTHOR, *arguments], cwd=project.root, check=True, capture_output=True, text=True
        ).stdout
    if program == "dbt":
        return re.sub(r"(?m)^\d\d:\d\d:\d\d +", "", project.dbt(*arguments, expect=expect).output)
    # The tests' own installation may come from another clone.
    package = ["--package", "../dbt-odcs"] * (arguments == ["init"])
    return ask(project, *{"generate-dbt": ["generate"], "dbt-odcs": arguments}[program], *package, expect=expect)


def test_the_tutorial_runs_as_written(new_project, tmp_path):
    (tmp_path / "dbt-odcs").symlink_to(REPOSITORY)
    (tmp_path / "shop").mkdir()
    project = new_project("duckdb", tmp_path / "shop")
    shutil.rmtree(project.root)
    shutil.copytree(REPOSITORY / "docs/tutorial", project.root)
    differences = []
    page = (REPOSITORY / "docs/getting-started/tutorial.md").read_text(encoding="utf-8")
    for language, block in re.findall(r"(?ms)^```(diff|console)\n(.*?)^```", page):
        if language == "diff":
            edit(project, block)
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
            printed = "".join(f"{line.strip()}\n" for line in run(project, command).splitlines())
            lines = (r"(.*\n)*" if line == "..." else re.escape(line.strip()) + "\n" for line in shown.splitlines())
            if not re.fullmatch("".join(lines), printed):
                differences.append(f"$ {command}\n{printed}")
    assert not differences, "\n".join(differences)
