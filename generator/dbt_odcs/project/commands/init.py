"""Works out what `init` adds to a project. What is there already stays as it is."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import yaml

from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, Location
from dbt_odcs.odcs.editing import Editor
from dbt_odcs.project.files.contracts import relative
from dbt_odcs.project.files.package_copy import COPY, has_copy
from dbt_odcs.project.files.packages import holds_package, is_ours
from dbt_odcs.project.files.root import PROJECT_FILE, Project, choose_dialects, profile_types, read_dbt_yaml
from dbt_odcs.project.files.writer import read_if_present

Package = dict[str, str]  # an entry of packages.yml


def with_settings(project: Project, adapters: Sequence[str], diagnostics: Diagnostics) -> bytes:
    own_profiles = Path(os.environ.get("DBT_PROFILES_DIR") or Path.home() / ".dbt", "profiles.yml")
    named = adapters or project.settings.adapters or profile_types(project) or profile_types(project, own_profiles)
    dialects = choose_dialects(project, named)
    editor = Editor((project.root / project.vars_file).read_bytes(), project.vars_file, last_key_wins=True)
    settings = editor.document().inside("vars").inside("dbt_odcs")
    is_first_run = settings.node.keys() <= {"adapters"}
    for dialect in dialects:
        if dialect.name not in project.settings.adapters:
            settings.include("adapters", dialect.name)
    if "compatibility" not in settings.node:
        settings.set("compatibility", "forward")
    if "on_violation" not in settings.node:
        settings.set("on_violation", "block")
    if is_first_run:  # a developer's schema has few rows, and old ones
        settings.inside("targets").inside("dev").set("service_levels", "warn")
    if "history" not in settings.node and _can_keep_history(project, diagnostics):
        settings.set("history", True)
    return editor.spliced()


def _can_keep_history(project: Project, diagnostics: Diagnostics) -> bool:
    harmful = ("materialized", "full_refresh", "contract")
    keys = [key for key in project.config.get("models") or () if key.lstrip("+") in harmful]
    if keys:
        message = f"History stays off: `{keys[0]}` directly under `models:` would also reach the results table"
        hint = f"Move that line below `{project.name}:`, and run `dbt-odcs init` again."
        diagnostics.warn(Location(PROJECT_FILE), "history-left-off", message, hint)
    return not keys


def with_package(project: Project, source: str | None, revision: str | None) -> tuple[Package, dict[str, bytes]]:
    """Returns the package's entry, and the edited file if one needs it."""
    # dbt refuses a project that lists packages in both files.
    dependencies = read_dbt_yaml(read_if_present(project.root / "dependencies.yml") or b"", "dependencies.yml")
    path = "dependencies.yml" if "packages" in dependencies else "packages.yml"
    content = read_if_present(project.root / path) or b""
    listed = [each for each in read_dbt_yaml(content, path).get("packages") or () if isinstance(each, dict)]
    if present := next((each for each in listed if is_ours(each, project.root)), None):
        return present, {}
    package = _named(source, revision, project.root) if source else _installed(project.root)
    if any(package.get("git", "") == each.get("git") for each in listed):
        return package, {}
    return package, {path: with_item(content, path, "packages", package)}


def with_item(content: bytes, path: str, key: str, item: Mapping[str, object]) -> bytes:
    """Appends to a top-level list, in a file that may be missing or hold only comments."""
    if not (read_dbt_yaml(content, path) or re.search(rb"(?m)^\{", content)):
        text = f"{key}:\n" + re.sub("(?m)^(?=.)", "  ", yaml.safe_dump([dict(item)], sort_keys=False))
        return (content.rstrip() + b"\n" + text.encode()).lstrip(b"\n")
    editor = Editor(content, path, last_key_wins=True)
    editor.document().add(key, item)
    return editor.spliced()


def _named(source: str, revision: str | None, root: Path) -> Package:
    if revision:
        return {"git": source.removeprefix("git+"), "revision": revision}
    if holds_package(Path(source)):
        return {"local": relative(Path(source).resolve(), root)}
    hint = "Give the folder of a clone, or a git URL with --revision."
    raise CannotProceed.because(NOWHERE, "no-package", f"{source} is not a folder with the dbt package", hint)


def _installed(root: Path) -> Package:
    """Finds where pip installed this program from, so that the macros have the same version.

    A wheel names no location that teammates and CI share, so the project then gets a copy of the package.
    """
    with suppress(metadata.PackageNotFoundError):
        origin = json.loads(metadata.distribution("dbt-odcs").read_text("direct_url.json") or "{}")
        if "vcs_info" in origin:
            return {"git": origin["url"], "revision": origin["vcs_info"]["commit_id"]}
        if "dir_info" in origin and holds_package(folder := Path(url2pathname(urlparse(origin["url"]).path))):
            return {"local": relative(folder, root)}
    if (root / COPY).exists() and not has_copy(root):
        hint = "Move it away, or pass --package FOLDER, or --package URL --revision REF."
        raise CannotProceed.because(Location(COPY), "no-package", "This is in the way of the dbt package's copy", hint)
    return {"local": COPY}


def needs_copy(package: Package, root: Path) -> bool:
    """Whether the entry names the copy that this program makes, and no folder of the user's."""
    return package.get("local") == COPY and (has_copy(root) or not (root / COPY).exists())
