"""Loads the contracts of earlier commits."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, Location, Severity
from dbt_odcs.model import Contract, Settings
from dbt_odcs.odcs.load import load
from dbt_odcs.project.contracts import CONTRACT_SUFFIXES, is_excluded, relative
from dbt_odcs.project.git import Entry, Repository
from dbt_odcs.project.root import PROJECT_FILE, Project, read_dbt_yaml


class Revisions:
    """The contracts under some paths, or those of a project, as of one commit. Locations are relative to `base`."""

    def __init__(self, repository: Repository, commit: str, scope: Project | Sequence[Path], base: Path) -> None:
        self.repository, self.commit, self.base = repository, commit, base.resolve()
        self.project_files: list[str] = []
        self._excluded: list[str] = []
        if isinstance(scope, Project):
            entries = self._find_project_file(scope)
            self.project_files = [entry.path for entry in entries]
            current = [repository.inside(scope.root / name) for name in scope.settings.contract_paths]
            self.paths = list(dict.fromkeys(self._contract_paths(entries) or current))
            # By the old setting, so that a contract that is excluded from now on counts as removed.
            self._excluded = self._listed(entries, "exclude_paths", ())
        else:
            self.paths = list(map(repository.inside, scope))

    def exists(self, path: Path) -> bool:
        return any(self.repository.entries(self.commit, [self.repository.inside(path)]))

    def contracts(self, diagnostics: Diagnostics) -> list[Contract]:
        """A fault in an old file only warns, or no pull request could correct it."""
        parents = {str(parent) for path in self.paths for parent in PurePosixPath(path).parents}
        entries = list(self.repository.entries(self.commit, self.paths))
        if not entries:  # the path may lie inside a submodule
            entries = [entry for entry in self.repository.entries(self.commit) if entry.path in parents]
        for entry in entries:
            if entry.is_submodule:
                message = f"The old contracts in the submodule {entry.path} cannot be read, so they are not compared"
                diagnostics.warn(NOWHERE, "unreadable-base", message, "Run `dbt-odcs diff` inside the submodule.")
        faults = Diagnostics()
        contracts = [each for file in self._read(entries, self.paths) for each in self._load(*file, faults)]
        for fault in faults:
            if fault.severity is Severity.ERROR:
                message = f"The old file is faulty at line {fault.at.line}, so changes may be missed: {fault.message}"
                diagnostics.warn(Location(fault.at.path), "unreadable-base", message, "Review this file by eye.")
        return contracts

    def history(self) -> list[Contract]:
        """Every readable revision, oldest first, in every folder that has held the contracts."""
        settings = self.repository.revisions(self.commit, self.project_files) if self.project_files else []
        paths = list(dict.fromkeys(self.paths + self._contract_paths(settings)))
        faults = Diagnostics()
        contracts = []
        for entry, content in self._read(self.repository.revisions(self.commit, paths), paths):
            faults.clear()
            loaded = self._load(entry, content, faults)
            contracts += [] if faults.has(Severity.ERROR) else loaded
        return contracts

    def _load(self, entry: Entry, content: bytes, faults: Diagnostics) -> list[Contract]:
        return [each.contract for each in load(content, relative(self.repository.top / entry.path, self.base), faults)]

    def _read(self, entries: Sequence[Entry], paths: Sequence[str]) -> list[tuple[Entry, bytes]]:
        files = (entry for entry in entries if _is_contract_file(entry, paths))
        return list(self.repository.read([entry for entry in files if not is_excluded(entry.path, self._excluded)]))

    def _find_project_file(self, project: Project) -> list[Entry]:
        """Where it was, even if the project has moved since."""
        if entries := list(self.repository.entries(self.commit, [self.repository.inside(project.root / PROJECT_FILE)])):
            return entries
        others = [entry for entry in self.repository.entries(self.commit) if entry.path.endswith(PROJECT_FILE)]
        return [
            entry
            for entry, content in self.repository.read(others)
            if _config(content).get("name") == project.name and not (self.repository.top / entry.path).exists()
        ][:1]

    def _contract_paths(self, project_files: Sequence[Entry]) -> list[str]:
        return self._listed(project_files, "contract_paths", Settings().contract_paths)

    def _listed(self, project_files: Sequence[Entry], setting: str, default: Sequence[str]) -> list[str]:
        paths = []
        for entry, content in self.repository.read(project_files):
            named: object = _config(content)
            for key in ("vars", "dbt_odcs", setting):
                named = named.get(key) if isinstance(named, dict) else None
            folder = self.repository.top / posixpath.dirname(entry.path)
            names = named if isinstance(named, list) else [named] if named else default
            paths += [self.repository.inside(folder / str(name)) for name in names]
        return paths


def _config(content: bytes) -> dict[str, object]:
    with suppress(CannotProceed):
        return read_dbt_yaml(content, PROJECT_FILE)
    return {}


def _is_contract_file(entry: Entry, paths: Sequence[str]) -> bool:
    """By the rules that find them in the work tree."""
    file = PurePosixPath(entry.path)
    if entry.is_submodule or file.name in (PROJECT_FILE, "profiles.yml"):
        return False
    return entry.path in paths or (
        file.name.lower().endswith(CONTRACT_SUFFIXES)
        and any(
            file.is_relative_to(path) and not any(part.startswith(".") for part in file.relative_to(path).parts)
            for path in paths
        )
    )
