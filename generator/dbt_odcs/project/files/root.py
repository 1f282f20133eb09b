"""Finds the dbt project, and reads what dbt_project.yml and profiles.yml say."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, Location, suggest
from dbt_odcs.dialects import DIALECTS, Dialect
from dbt_odcs.model import Settings
from dbt_odcs.odcs.document import Map, parse_documents
from dbt_odcs.project.files.settings import read_settings

PROJECT_FILE = "dbt_project.yml"
IGNORE_FILE, SELECTORS_FILE, VARS_FILE = ".dbtignore", "selectors.yml", "vars.yml"


@dataclass(frozen=True, slots=True)
class Project:
    root: Path
    config: dict[str, Any]  # dbt_project.yml as dbt reads it, unrendered, with the `vars` of `vars_file`
    settings: Settings
    vars_file: str = PROJECT_FILE

    @property
    def name(self) -> str:
        return str(self.config.get("name", ""))

    @property
    def written_folders(self) -> list[Path]:
        """Where commands write files."""
        names = [
            *self.paths("model-paths", "models"),
            *self.paths("test-paths", "tests"),
            *self.settings.contract_paths,
        ]
        return [self.root / name for name in (*names, *(target.out for target in self.settings.exports))]

    def paths(self, key: str, default: str) -> tuple[str, ...]:
        """The folders of a key such as `model-paths`. Jinja that needs more than `env_var()` stays as written."""
        value = self.config.get(key) or [default]
        return tuple(_rendered(str(path)) for path in (value if isinstance(value, list) else [value]))

    def ignore_test(self) -> Callable[[str], bool]:
        """Tells whether dbt skips a file, given its path from the project."""
        file = self.root / IGNORE_FILE
        if not file.is_file():
            return lambda _: False
        from pathspec import PathSpec

        # dbt keeps a byte-order mark as part of the first pattern.
        return PathSpec.from_lines("gitwildmatch", file.read_text("utf-8", "replace").splitlines()).match_file

    def dbt_file(self, name: str) -> dict[str, Any]:
        """Another YAML file of dbt's. Empty where it is missing, or faulty, which dbt will report."""
        with suppress(FileNotFoundError, CannotProceed):
            return read_dbt_yaml((self.root / name).read_bytes(), name)
        return {}


def _rendered(text: str) -> str:
    if "{" not in text:
        return text
    from jinja2 import StrictUndefined, TemplateError
    from jinja2.sandbox import SandboxedEnvironment

    def env_var(var: str, default: str | None = None) -> str:
        return os.environ[var] if default is None else os.environ.get(var, default)

    environment = SandboxedEnvironment(undefined=StrictUndefined)
    environment.filters["as_text"] = str
    try:
        return environment.from_string(text).render(env_var=env_var)
    except (TemplateError, KeyError, TypeError):
        return text


def find_project(project_dir: Path | None) -> Project | None:
    """The project in that folder; without one, the nearest at or above the working directory, if any."""
    folders = [project_dir] if project_dir else [Path.cwd(), *Path.cwd().parents]
    root = next((folder for folder in folders if (folder / PROJECT_FILE).is_file()), None)
    if root is None:
        return None
    diagnostics = Diagnostics()
    files = {name: (root / name).read_bytes() for name in (PROJECT_FILE, VARS_FILE) if (root / name).is_file()}
    project = read_project(root.resolve(), files, diagnostics)
    diagnostics.stop_on_errors()
    return project


def read_project(root: Path, files: Mapping[str, bytes], diagnostics: Diagnostics) -> Project:
    """Since 1.12, dbt takes its variables from vars.yml where dbt_project.yml has none."""
    config, vars_file = read_dbt_yaml(files.get(PROJECT_FILE, b""), PROJECT_FILE), PROJECT_FILE
    if not config.get("vars") and (variables := read_dbt_yaml(files.get(VARS_FILE, b""), VARS_FILE).get("vars")):
        config, vars_file = {**config, "vars": variables}, VARS_FILE
    settings = Settings()
    if isinstance(config.get("vars"), dict) and "dbt_odcs" in config["vars"]:
        document = parse_documents(files[vars_file], vars_file, last_key_wins=True)[0]
        settings = read_settings(document if isinstance(document, Map) else Map(NOWHERE), diagnostics)
    return Project(root, config, settings, vars_file)


def open_project(project_dir: Path | None) -> Project:
    if project := find_project(project_dir):
        return project
    message = f"There is no {PROJECT_FILE} in {project_dir or 'this folder or above it'}"
    raise CannotProceed.because(NOWHERE, "no-project", message, "Run this in a dbt project, or pass --project-dir.")


def read_dbt_yaml(content: bytes, path: str) -> dict[str, Any]:
    """One of dbt's own files, read by dbt's rules."""
    try:
        data = yaml.load(content, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        at = Location(path, mark.line + 1, mark.column + 1) if mark else Location(path)
        message = f"This is not valid YAML: {getattr(error, 'problem', None) or str(error).splitlines()[0]}"
        raise CannotProceed.because(at, "yaml-syntax", message, "dbt cannot read it either; correct it.") from None
    return data if isinstance(data, dict) else {}


def choose_dialects(project: Project | None, requested: Sequence[str] = ()) -> tuple[Dialect, ...]:
    """Chooses the warehouses from --adapter, else the setting, else a profiles.yml inside the project.

    A profile in the home folder is not used, as it differs from person to person.
    """
    names = [name.strip().lower() for text in requested for name in text.split(",")]
    if not names and project:
        names = list(project.settings.adapters) or profile_types(project)
    if not names:
        at = Location(project.vars_file) if project else NOWHERE
        hint = f"Pass --adapter, or add this line to {at.path or PROJECT_FILE}: "
        hint += "vars: {dbt_odcs: {adapters: [postgres]}}"
        raise CannotProceed.because(at, "no-adapter", "Column types depend on the warehouse, and none is named", hint)
    for name in names:
        if name not in DIALECTS:
            at = project.settings.locations.get("adapters", NOWHERE) if project and not requested else NOWHERE
            message = f"The adapter `{name}` is not supported"
            raise CannotProceed.because(at, "unknown-adapter", message, suggest(name, DIALECTS))
    return tuple(DIALECTS[name] for name in sorted(set(names)))


def supported_dialects(project: Project | None) -> tuple[Dialect, ...]:
    """Those of the project's warehouses that are supported, for commands that also work with none."""
    names: Sequence[str] = ()
    with suppress(CannotProceed):
        names = (project.settings.adapters or profile_types(project)) if project else ()
    return tuple(DIALECTS[name] for name in sorted(DIALECTS.keys() & set(map(str.lower, names))))


def profile_types(project: Project, *files: Path) -> list[str]:
    """From these files, else from those inside the project."""
    for path in files or (project.root / "profiles.yml", *sorted(project.root.glob("*/profiles.yml"))):
        if path.is_file():
            profiles = read_dbt_yaml(path.read_bytes(), Path(os.path.relpath(path, project.root)).as_posix())
            profile = profiles.get(str(project.config.get("profile")))
            outputs = profile.get("outputs") if isinstance(profile, dict) else None
            if isinstance(outputs, dict):
                types = [str(output.get("type", "{")) for output in outputs.values() if isinstance(output, dict)]
                return [type_ for type_ in types if "{" not in type_]
    return []
