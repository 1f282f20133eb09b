"""Contracts that cannot be seen are an error; only a deletion ends enforcement."""

import os
import shutil
import subprocess

import pytest

from generating import ID, Folder
from harness.project import contract

COMMANDS = [["generate"], ["generate", "--check"], ["explain"], ["export", "avro", "--out"], ["bump", "orders"]]
READERS = [["lint"], ["migrate"], ["diff", "--against", "HEAD"]]


@pytest.fixture
def project(tmp_path):
    made = Folder(tmp_path / "shop")
    for name, folder in (("orders", "contracts"), ("people", "contracts/team")):
        made.write(f"models/{name}.sql", "select 1 as id")
        made.write(f"{folder}/{name}.yaml", contract(name, [ID]))
    made.rules()
    assert made.run("export", "avro", "--out", str(made.root / "avro"))[0] == 0
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        git(made, *arguments)
    return made


def git(project, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", project.root.parent, *identity, *arguments], check=True, capture_output=True)


def errors(project, commands):
    """Each command must exit with 2 and change nothing."""
    before, found = project.files(), set()
    for command in commands:
        code, output = project.run(*command, *[str(project.root / "avro")] * (command[-1] == "--out"))
        assert (code, project.files()) == (2, before), (command, output)
        found |= {each["rule"] for each in output["diagnostics"] if each["severity"] == "error"}
    return found


@pytest.mark.parametrize("name", ["contracts", "contracts/team", "models"])
def test_an_unreadable_folder(project, name, monkeypatch):
    scandir = os.scandir

    def refuse(path):  # permissions would not stop root, as whom CI may run
        if isinstance(path, str) and path == str(project.root / name):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(project, "files", lambda: sorted(os.listdir(project.root / "models")))
    monkeypatch.setattr(os, "scandir", refuse)
    assert errors(project, COMMANDS[:3] if name == "models" else COMMANDS + READERS) == {"unreadable-path"}


@pytest.mark.parametrize("name", ["contracts", "contracts/team"])
@pytest.mark.parametrize("left", ["an empty folder", "nothing", "a link to it"])
def test_a_submodule_that_is_not_checked_out(project, name, left):
    shutil.rmtree(project.root / name)
    module = "vendor" if left == "a link to it" else f"shop/{name}"
    project.write("../.gitmodules", f'[submodule "theirs"]\n\tpath = {module}\n\turl = ../theirs\n')
    if left != "nothing":
        (project.root.parent / module).mkdir()
    if left == "a link to it":
        (project.root / name).symlink_to(project.root.parent / module)
    assert errors(project, COMMANDS + READERS) == {"unreadable-path"}


@pytest.mark.parametrize("name", ["contracts", "contracts/team", "contracts/team/people.yaml"])
def test_a_link_that_leads_nowhere(project, name):
    (project.root / name).rename(project.root.parent / "moved")
    (project.root / name).symlink_to("absent")
    assert errors(project, COMMANDS + READERS) == {"unreadable-path"}


@pytest.mark.parametrize("name", ["contracts", "contracts/team"])
@pytest.mark.parametrize("has_git", [True, False])
def test_a_missing_folder(project, name, has_git):
    shutil.rmtree(project.root / name)
    if not has_git:
        shutil.rmtree(project.root.parent / ".git")
    assert errors(project, COMMANDS[:4]) == {"missing-path"}


@pytest.mark.parametrize(
    "delete",
    [
        lambda project: (project.root / "contracts/team/people.yaml").unlink(),
        lambda project: git(project, "rm", "-r", "shop/contracts/team"),
        lambda project: git(project, "rm", "-r", "shop/contracts"),
    ],
)
def test_a_contract_can_be_deleted(project, delete):
    delete(project)
    project.rules()
    assert project.run("export", "avro", "--out", str(project.root / "avro"))[0] == 0
    assert [*project.root.glob("models/people.generated.yml"), *project.root.glob("avro/**/people*.avsc")] == []


def test_a_folder_of_contracts_can_move(project):
    (project.root / "contracts/team").rename(project.root / "contracts/crew")
    project.rules()
    assert project.run("export", "avro", "--out", str(project.root / "avro"))[0] == 0
    assert "contracts/crew/people.yaml" in (project.root / "models/people.generated.yml").read_text()
