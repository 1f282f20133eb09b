"""The pre-commit hooks and the GitHub workflow that `init` writes, at the top of the repository."""

import json
import shlex
from contextlib import suppress

from dbt_odcs.diagnostics import CannotProceed
from dbt_odcs.project.commands.init import Package, with_item
from dbt_odcs.project.files.contracts import relative
from dbt_odcs.project.files.git import Repository
from dbt_odcs.project.files.root import Project
from dbt_odcs.project.files.writer import read_if_present

_HOOKS = {"generate": "", "lint": "", "diff": " --against HEAD"}
_WORKFLOW = """\
name: Data contracts
on: pull_request
permissions:
  contents: read
jobs:
  contracts:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref }}
      DBT_ODCS_URL: <url>
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$DBT_ODCS_URL"
      - run: dbt-odcs lint<project> --format github
      - run: dbt-odcs generate<project> --check --format github
        if: ${{ !cancelled() }}
      - run: dbt-odcs diff<project> --against "$BASE" --strict --format github
        if: ${{ !cancelled() }}
      - run: dbt-odcs diff<project> --against "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY" || true
        if: ${{ !cancelled() }}
"""


def with_hooks(project: Project) -> dict[str, bytes]:
    """They run the installed program, so they cannot differ from it in version."""
    path, option = _at_top(project, ".pre-commit-config.yaml")
    content = read_if_present(project.root / path) or b""
    if b"id: dbt-odcs-" in content:
        return {}
    hooks = [
        {"id": f"dbt-odcs-{name}", "name": f"dbt-odcs {name}", "entry": f"dbt-odcs {name}{option}{arguments}"}
        | {"language": "system", "pass_filenames": False, "always_run": True}
        for name, arguments in _HOOKS.items()
    ]
    return {path: with_item(content, path, "repos", {"repo": "local", "hooks": hooks})}


def with_workflow(project: Project, package: Package) -> dict[str, bytes]:
    path, option = _at_top(project, ".github/workflows/contracts.yml")
    url = json.dumps(pip_url(package)) if pip_url(package) else "${{ vars.DBT_ODCS_URL }}"
    text = _WORKFLOW.replace("<url>", url).replace("<project>", option)
    return {} if (project.root / path).exists() else {path: text.encode()}


def pip_url(package: Package) -> str | None:
    """None where a runner could not install from it."""
    url, revision = str(package.get("git", "")), package.get("revision")
    return f"git+{url}@{revision}" if url.startswith("https://") and "{" not in url and revision else None


def _at_top(project: Project, name: str) -> tuple[str, str]:
    """The file's path from the project, and the option that finds the project from there."""
    top = project.root
    with suppress(CannotProceed):
        top = Repository.around(project.root).top
    option = "" if top == project.root else f" --project-dir {shlex.quote(relative(project.root, top))}"
    return relative(top / name, project.root), option
