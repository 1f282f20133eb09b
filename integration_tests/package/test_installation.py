"""The generator from a wheel and from git, and the dbt package from git, all outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from harness.project import REPOSITORY, contract

UV = [sys.executable, "-m", "uv", "--quiet"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree as a git repository of its own, so that uncommitted changes are tested too."""
    copy = tmp_path_factory.mktemp("dbt-odcs")
    for name in ("generator/dbt_odcs", "macros", "models"):
        shutil.copytree(REPOSITORY / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "dbt_project.yml", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, copy)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]):
        subprocess.run([*git, *arguments], cwd=copy, check=True, capture_output=True)
    return copy


@pytest.fixture
def shop(new_project):
    project = new_project("duckdb")
    project.write(
        "contracts/orders.yaml", contract("orders", [{"name": "id", "physicalType": "integer", "unique": True}])
    )
    project.write("models/orders.sql", "select 1 as id union all select 1")
    return project


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_generator_installs_and_runs_without_dbt(repository, shop, tmp_path, origin):
    requirement = f"git+{repository.as_uri()}"
    if origin == "wheel":
        subprocess.run([*UV, "build", "--wheel", "--out-dir", tmp_path, repository], check=True)
        requirement = next(tmp_path.glob("*.whl"))
    subprocess.run([*UV, "venv", "--python", sys.executable, tmp_path / "env"], check=True)
    subprocess.run([*UV, "pip", "install", "--python", tmp_path / "env", requirement], check=True)
    commands = tmp_path / "env" / "bin"

    subprocess.run([commands / "generate-dbt"], cwd=shop.root, check=True)
    subprocess.run([commands / "dbt-odcs", "lint"], cwd=shop.root, check=True)
    subprocess.run([commands / "dbt-odcs", "report", "--out", "site"], cwd=shop.root, check=True)

    assert not (commands / "dbt").exists()
    assert (shop.root / "site" / "index.html").exists()
    shop.generate("--check")
    if origin == "wheel":
        init_serves_a_teammate(commands, shop, tmp_path)


def init_serves_a_teammate(commands, shop, tmp_path):
    """The teammate has a clone of the project in another folder, and neither the wheel nor its environment."""
    shutil.rmtree(shop.root / "dbt_packages")
    (shop.root / "packages.yml").unlink()
    for command in (["dbt-odcs", "init"], ["generate-dbt"], ["generate-dbt", "--check"]):
        subprocess.run([commands / command[0], *command[1:]], cwd=shop.root, check=True)
    assert shop.read("packages.yml") == "packages:\n  - local: local_packages/dbt_odcs\n"
    shutil.rmtree(commands.parent)
    shop.root = shutil.copytree(shop.root, tmp_path / "teammate")
    shop.generate("--check")
    shop.dbt("deps", cold=True)
    assert "Not published" in shop.dbt("build", expect=1, cold=True).output


def test_the_dbt_package_installs_from_git(repository, shop):
    (shop.root / "dbt_packages" / "dbt_odcs").unlink()
    shop.write("packages.yml", {"packages": [{"git": repository.as_uri(), "revision": "main"}]})
    shop.generate()
    shop.dbt("deps")
    run = shop.dbt("build", expect=1)
    assert {name: status for name, status in run.statuses.items() if name.startswith("orders")} == {
        "orders.v1": "success",
        "orders_v1_drift": "pass",
        "orders_v1_quality": "fail",
    }
    assert shop.warehouse.sql("select table_name from information_schema.tables") == [("orders",)]
