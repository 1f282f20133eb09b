import json
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from dbt_odcs import __version__
from dbt_odcs.project.commands import init as setup
from versioned_project import Project, contract

REPOSITORY = Path(__file__).parents[3]
URL = "https://example.com/contracts.git"
GIT = ("--package", URL, "--revision", "v1")
CONFIG = "# our shop\nname: shop  # stays\nprofile: shop\n"
PROFILE = "shop: {outputs: {dev: {type: duckdb}}}"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_PROFILES_DIR", str(tmp_path / "home"))
    return Project(tmp_path / "shop", {"dbt_project.yml": CONFIG, "profiles.yml": PROFILE})


def settings(shop):
    return yaml.safe_load(shop.read("dbt_project.yml"))["vars"]["dbt_odcs"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("variables", ["", "vars:\n", "vars:\n  day: 1 # first\n", "vars: {day: 1}"])
def test_it_only_adds_and_a_second_run_changes_nothing(shop, newline, variables):
    shop.write({"dbt_project.yml": ("\ufeff" + CONFIG + variables).replace("\n", newline)})
    before = shop.snapshot()
    shop.run("init", *GIT, "--dry-run")
    assert shop.snapshot() == before and len(shop.result["files"]) == 2
    shop.run("init", *GIT)
    assert shop.read("dbt_project.yml").startswith("\ufeff" + CONFIG.replace("\n", newline))
    assert ("# first" in shop.read("dbt_project.yml")) == ("# first" in variables)
    expected = {"adapters": ["duckdb"], "compatibility": "forward", "on_violation": "block", "history": True}
    assert settings(shop) == expected | {"targets": {"dev": {"service_levels": "warn"}}}
    shop.run("init", *GIT)
    assert shop.result["files"] == []


def test_the_settings_join_the_variables_in_vars_yml(shop):
    shop.write({"vars.yml": "vars:\n  day: 1\n"})
    shop.run("init", *GIT)
    assert shop.read("dbt_project.yml") == CONFIG
    assert yaml.safe_load(shop.read("vars.yml"))["vars"]["dbt_odcs"]["adapters"] == ["duckdb"]
    shop.run("init", *GIT)
    assert shop.result["files"] == []


@pytest.mark.parametrize("path", ["packages.yml", "dependencies.yml"])
@pytest.mark.parametrize(
    "listed", ["packages:\n  - package: a/b # pinned\n", "packages: [] # pinned", "packages: # pinned\n"]
)
def test_the_package_joins_the_others(shop, path, listed):
    shop.write({path: listed})
    shop.run("init", *GIT)
    assert yaml.safe_load(shop.read(path))["packages"][-1] == {"git": URL, "revision": "v1"}
    assert "# pinned" in shop.read(path) and len(shop.result["files"]) == 2
    assert ("a/b" in shop.read(path)) == ("a/b" in listed)


def test_what_is_set_stays(shop):
    own = "vars: {dbt_odcs: {adapters: [postgres], history: false, compatibility: full, on_violation: fail}}"
    shop.write({"dbt_project.yml": CONFIG + own, "packages.yml": f"packages: [{{local: {REPOSITORY}}}]"})
    shop.run("init")
    assert shop.result["files"] == []


def test_the_package_comes_from_where_the_program_did(shop, monkeypatch):
    def installed_from(**origin):
        shop.write({"packages.yml": "# none yet"})
        monkeypatch.setattr(
            setup.metadata, "distribution", lambda _: SimpleNamespace(read_text=lambda _: json.dumps(origin))
        )

    installed_from(url=URL, vcs_info={"commit_id": "1234567"})
    shop.run("init")
    assert shop.read("packages.yml") == f"# none yet\npackages:\n  - git: {URL}\n    revision: '1234567'\n"
    installed_from(url=REPOSITORY.as_uri(), dir_info={})
    shop.run("init")
    assert (shop.root / yaml.safe_load(shop.read("packages.yml"))["packages"][0]["local"]).resolve() == REPOSITORY
    installed_from()
    shop.write({"local_packages/dbt_odcs/theirs.txt": ""})
    assert "in the way" in shop.refuses("init")["no-package"]
    shutil.rmtree(shop.root / "local_packages")
    assert "--revision" in shop.refuses("init", "--package", URL)["no-package"]


def test_generation_keeps_the_copy_of_the_package_current(shop):
    shop.write({"packages.yml": "packages: [{local: local_packages/dbt_odcs}]"})
    shop.run("init", "--dry-run")
    assert not (shop.root / "local_packages").exists()
    shop.run("init")
    shop.run("generate", "--check")
    fresh = shop.snapshot()
    macros = "local_packages/dbt_odcs/macros"
    shop.write(
        {f"{macros}/tests/quality.sql": "edited", f"{macros}/old.sql": "", f"{macros}/tests/freshness.sql": None}
    )
    shop.run("generate", "--check", expect=1)
    assert sorted(each["action"] for each in shop.result["files"]) == ["create", "remove", "update"]
    shop.run("generate")
    assert shop.snapshot() == fresh


def test_the_program_and_the_package_have_one_version():
    assert yaml.safe_load((REPOSITORY / "dbt_project.yml").read_text())["version"] == __version__


def test_the_adapter_may_come_from_a_personal_profile(shop):
    shop.write({"profiles.yml": None})
    assert "--adapter" in shop.refuses("init", *GIT)["no-adapter"]
    shop.write({"../home/profiles.yml": PROFILE.replace("duckdb", "snowflake")})
    shop.run("init", *GIT)
    assert settings(shop)["adapters"] == ["snowflake"]


def test_an_empty_mapping_of_packages_stays_one_document(shop):
    shop.write({"packages.yml": "{}\n"})
    shop.run("init", *GIT)
    assert yaml.safe_load(shop.read("packages.yml")) == {"packages": [{"git": URL, "revision": "v1"}]}


@pytest.mark.parametrize("config", ["+materialized: table", "+contract: {enforced: true}"])
def test_history_stays_off_where_it_would_stop_the_build(shop, config):
    shop.write({"dbt_project.yml": f"{CONFIG}models:\n  {config}"})
    assert "below `shop:`" in shop.run("init", *GIT)["history-left-off"]
    assert "history" not in settings(shop)


def test_hooks_and_the_documented_workflow_go_to_the_top_of_the_repository(shop):
    subprocess.run(["git", "init", "-q", shop.root.parent], check=True)
    shop.write({"../.pre-commit-config.yaml": "repos:\n  - repo: meta # ours\n    hooks: [{id: identity}]\n"})
    shop.run("init", *GIT, "--pre-commit", "--github-actions")
    theirs, ours = yaml.safe_load(shop.read("../.pre-commit-config.yaml"))["repos"]
    assert theirs["repo"] == "meta"
    assert ours["hooks"][2]["entry"] == "dbt-odcs diff --project-dir shop --against HEAD"
    page = next(
        text for file in REPOSITORY.glob("docs/*/*.md") if "# .github/workflows" in (text := file.read_text("utf-8"))
    )
    documented = re.search(r"(?s)# \.github/workflows/contracts.yml\n(.*?)```", page)[1]
    written = shop.read("../.github/workflows/contracts.yml").replace(" --project-dir shop", "")
    assert written == documented.replace("${{ vars.DBT_ODCS_URL }}", f'"git+{URL}@v1"')
    shop.run("init", *GIT, "--pre-commit", "--github-actions")
    assert shop.result["files"] == []


def test_a_second_project_in_the_repository_gets_its_own_checks(shop):
    subprocess.run(["git", "init", "-q", str(shop.root.parent)], check=True)
    ads = Project(
        shop.root.parent / "shop ads", {"dbt_project.yml": "name: ads\nprofile: shop", "profiles.yml": PROFILE}
    )
    for project in (shop, ads, ads, shop):
        project.run("init", *GIT, "--pre-commit", "--github-actions")
    hooks = [
        hook for each in yaml.safe_load(shop.read("../.pre-commit-config.yaml"))["repos"] for hook in each["hooks"]
    ]
    assert len(hooks) == len({hook["id"] for hook in hooks}) == 6
    assert hooks[4]["entry"] == "dbt-odcs lint --project-dir 'shop ads'"
    assert "--project-dir 'shop ads'" in shop.read("../.github/workflows/contracts-ads.yml")
    assert len(list(shop.root.parent.glob(".github/workflows/*"))) == 2


def test_a_failure_that_only_full_causes_says_so(shop):
    shop.write(
        {
            "old.yaml": contract(),
            "new.yaml": contract("1.1.0", properties="{name: id, physicalType: int, required: true}"),
        }
    )
    sides = [str(shop.root / name) for name in ("old.yaml", "new.yaml")]
    assert "only because `compatibility` is `full`" in str(shop.run("diff", *sides, expect=1))
    shop.run("init", *GIT)
    shop.run("diff", *sides)
