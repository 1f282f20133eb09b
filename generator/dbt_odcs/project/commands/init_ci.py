"""The pre-commit hooks and the GitHub workflow that `init` writes, at the top of the repository."""

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path

from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.model.names import slug
from dbt_odcs.project.commands.init import Package, with_item
from dbt_odcs.project.files.contracts import relative
from dbt_odcs.project.files.git import Repository
from dbt_odcs.project.files.root import Project, read_dbt_yaml
from dbt_odcs.project.files.writer import read_if_present

_HOOKS = {"generate": "", "lint": "", "diff": " --against HEAD"}
_FOLDER = re.compile(r"""(?:--project-dir[= ]|working-directory:)\s*(?:'([^']+)'|"([^"]+)"|(\S+))""")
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
    """Adds the pre-commit hooks. They run the installed program, so their version always matches it."""
    path, option = _at_top(project, ".pre-commit-config.yaml")
    content = read_if_present(project.root / path) or b""
    repositories = read_dbt_yaml(content, path).get("repos") or ()
    present = [
        hook for each in repositories for hook in each.get("hooks") or () if str(hook.get("id")).startswith("dbt-odcs-")
    ]
    if any(_checks(project, " ".join(map(str, [hook.get("entry", ""), *hook.get("args", ())]))) for hook in present):
        return {}
    # Another project of the repository has the plain ids.
    id_suffix, name_suffix = (f"-{project.name}", f" ({project.name})") if present else ("", "")
    hooks = [
        {
            "id": f"dbt-odcs-{name}{id_suffix}",
            "name": f"dbt-odcs {name}{name_suffix}",
            "entry": f"dbt-odcs {name}{option}{arguments}",
        }
        | {"language": "system", "pass_filenames": False, "always_run": True}
        for name, arguments in _HOOKS.items()
    ]
    return {path: with_item(content, path, "repos", {"repo": "local", "hooks": hooks})}


def with_workflow(project: Project, package: Package) -> dict[str, bytes]:
    """Where `contracts.yml` does not check this project, the project gets a workflow of its own."""
    folder, option = _at_top(project, ".github/workflows")
    url = json.dumps(pip_url(package)) if pip_url(package) else "${{ vars.DBT_ODCS_URL }}"
    text = _WORKFLOW.replace("<url>", url).replace("<project>", option)
    for suffix in ("", f"-{slug(project.name)}", f"-{slug(relative(project.root, _top(project)))}"):
        path = f"{folder}/contracts{suffix}.yml"
        content = read_if_present(project.root / path)
        if content is None:
            return {path: text.replace("Data contracts", f"Data contracts{suffix.replace('-', ' of ', 1)}").encode()}
        if b"dbt-odcs" in content and _checks(project, content.decode(errors="replace")):
            return {}
    message, hint = (
        "This workflow does not check the project, and its name is needed",
        "Rename it, and run `init` again.",
    )
    raise CannotProceed.because(Location(path), "foreign-file", message, hint)


def _checks(project: Project, commands: str) -> bool:
    """Whether commands that start at the top of the repository run in this project."""
    folders = [next(filter(None, found)) for found in _FOLDER.findall(commands)] or ["."]
    return any((_top(project) / folder).resolve() == project.root for folder in folders)


def pip_url(package: Package) -> str | None:
    """The URL to install from, or None if a CI runner could not install from it."""
    url, revision = str(package.get("git", "")), package.get("revision")
    return f"git+{url}@{revision}" if url.startswith("https://") and "{" not in url and revision else None


def _top(project: Project) -> Path:
    with suppress(CannotProceed):
        return Repository.around(project.root).top
    return project.root


def _at_top(project: Project, name: str) -> tuple[str, str]:
    """The file's path from the project, and the option that finds the project from there."""
    top = _top(project)
    option = "" if top == project.root else f" --project-dir {shlex.quote(relative(project.root, top))}"
    return relative(top / name, project.root), option
