"""Loads the contracts and the project of earlier commits."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dbt_odcs.dbt.user_project.facts import Companion
from dbt_odcs.dbt.user_project.properties_files import read_companion
from dbt_odcs.diagnostics import CannotProceed, Diagnostics, Location, Severity
from dbt_odcs.model import Contract, Settings
from dbt_odcs.model.names import COMPANION_SUFFIXES, companion_stem
from dbt_odcs.odcs.load import load
from dbt_odcs.project.files.contracts import is_excluded, relative
from dbt_odcs.project.files.expectations import expectation_paths
from dbt_odcs.project.files.git import Entry, Repository
from dbt_odcs.project.files.packages import LOCK_FILE, PACKAGE_FILES
from dbt_odcs.project.files.root import (
    IGNORE_FILE,
    PROJECT_FILE,
    SELECTORS_FILE,
    VARS_FILE,
    Project,
    read_dbt_yaml,
    read_project,
)
from dbt_odcs.project.revisions.old_files import (
    files_of_other_repositories,
    is_contract_file,
    old_files,
    top_of,
    untracked_for_good,
)

_PROJECT_FILES = (PROJECT_FILE, VARS_FILE)
_NODE_PATHS = {"model-paths": "models", "macro-paths": "macros", "snapshot-paths": "snapshots", "seed-paths": "seeds"}


class Revisions:
    """The contracts under some paths, else those of a project, as of one commit. Locations are relative to `base`."""

    def __init__(
        self, repository: Repository, commit: str, project: Project | None, paths: Sequence[Path], base: Path
    ) -> None:
        self.repository, self.commit, self.base = repository, commit, base.resolve()
        entries = self._find_project_file(project) if project else []
        files = [posixpath.join(posixpath.dirname(each.path), name) for each in entries for name in _PROJECT_FILES]
        found = list(repository.read(list(repository.entries(commit, files)))) if files else []
        self.project = self._project(*found) if found else None
        self._project_files = [] if paths else files
        self.is_whole_project = not paths
        owner = self.project or project
        # Use the old setting, so that a contract that is excluded from now on counts as removed.
        self._excluder = None if paths else self.project
        self.paths = [path.resolve() for path in paths] or (_contract_paths(owner) if owner else [])
        # A repository with only contracts was judged by the defaults, and those still apply to the change that adds its
        # settings.
        is_new = project and not found and project.root.resolve() == repository.top
        usual = paths or [repository.top / name for name in Settings().contract_paths]
        self.gains_project = bool(is_new and any(map(self.exists, usual)))
        self.paths += usual if self.gains_project and not paths else ()
        self.companions: dict[str, Companion] = {}  # found with the contracts

    def exists(self, path: Path) -> bool:
        return bool(old_files(self.repository, self.commit, [path.resolve()]))

    def contracts(self, ref: str, present: Sequence[Contract], diagnostics: Diagnostics) -> list[Contract]:
        """A fault in an old file only warns, or no pull request could correct it."""
        written = dict.fromkeys(self.base / contract.path for contract in present)
        folders = {file.parent: file.parent.resolve() for file in written}
        real = [folders[file.parent] / file.name for file in written]
        # A folder can be a link to one that lies elsewhere.
        linked = [target for folder, target in folders.items() if self._is_linked(folder, target)]
        paths = list(dict.fromkeys([*self.paths, *linked]))
        kept = [file for file in real if is_contract_file(file, paths)]
        files = old_files(self.repository, self.commit, paths)
        files |= files_of_other_repositories(self.repository, ref, self._package_commits(), paths, kept, files)
        for failure in untracked_for_good([file for file in kept if file not in files]):
            diagnostics.extend(failure.diagnostics)
        for file in (file for file in files if file.name.endswith(COMPANION_SUFFIXES)):
            path = relative(file, self.base)
            self.companions[companion_stem(path)] = read_companion(files[file], path, Diagnostics())
        faults = Diagnostics()
        loaded: dict[Path, list[Contract]] = defaultdict(list)
        for contract in present:
            loaded[self.base / contract.path].append(contract)
        # A file that has not changed is not parsed again.
        same = {file: each for file, each in loaded.items() if files.get(file) == file.read_bytes()}
        contracts = [
            each for file, content in files.items() for each in self._load(file, content, faults, same.get(file))
        ]
        for fault in faults:
            if fault.severity is Severity.ERROR:
                message = f"The old file is faulty at line {fault.at.line}, so changes may be missed: {fault.message}"
                diagnostics.warn(
                    Location(fault.at.path), "unreadable-base", message, "Review this file's changes yourself."
                )
        return contracts

    def expectations(self, paths: Sequence[Path], present: Sequence[Contract]) -> list[Contract]:
        """Loads the old expectations under these paths and the project's old paths, as far as this repository has them.

        A file that is `present` with the same content is left out.
        """
        folders = [path.resolve() for path in (*paths, *expectation_paths(self.project))]
        known = {contract.path for contract in present}
        files = {
            file: content
            for file, content in old_files(self.repository, self.commit, folders).items()
            if relative(file, self.base) not in known or file.read_bytes() != content
        }
        loaded = (load(content, relative(file, self.base), Diagnostics()) for file, content in files.items())
        return [each.contract for documents in loaded for each in documents if each.contract.options.expects]

    def brought_by_the_change(self, contracts: Sequence[Contract]) -> list[Contract]:
        """Returns the contracts whose file the change adds to this repository, or edits there."""
        by_file = {(self.base / each.path).resolve(): each for each in contracts}
        files = [file for file in by_file if top_of(file.parent) == self.repository.top]
        before = old_files(self.repository, self.commit, list({file.parent for file in files}))
        ignored = self.repository.ignored(files) if files else []
        same = {file for file in files if file.read_bytes().split() == before.get(file, b"").split()}
        return [by_file[file] for file in files if file not in same and file not in ignored]

    def history(self) -> list[Contract]:
        """Every readable revision, oldest first, in every folder of this repository that has held the contracts."""
        repository, top = self.repository, self.repository.top
        settings = repository.revisions(self.commit, self._project_files) if self._project_files else []
        earlier = (path for file in repository.read(settings) for path in _contract_paths(self._project(file)))
        paths = [path for path in dict.fromkeys([*self.paths, *earlier]) if path.is_relative_to(top)]
        entries = repository.revisions(self.commit, list(map(repository.inside, paths))) if paths else []
        contracts = []
        for entry, content in repository.read([each for each in entries if is_contract_file(top / each.path, paths)]):
            faults = Diagnostics()
            loaded = self._load(top / entry.path, content, faults)
            contracts += [] if faults.has(Severity.ERROR) else loaded
        return contracts

    @contextmanager
    def checked_out(self, project: Project) -> Iterator[Project]:
        """A copy of the old project's models and macros, for the readers that take files."""
        top = self.repository.top
        folders = [project.root / name for key, usual in _NODE_PATHS.items() for name in project.paths(key, usual)]
        folders += (project.root / name / "generic" for name in project.paths("test-paths", "tests"))
        folders += (project.root / name for name in (IGNORE_FILE, SELECTORS_FILE, LOCK_FILE, *PACKAGE_FILES))
        inside = [self.repository.inside(each) for each in folders if each.resolve().is_relative_to(top)]
        entries = [each for each in self.repository.entries(self.commit, inside) if inside and not each.is_submodule]
        texts = [entry for entry in entries if entry.path.endswith((".sql", ".py", ".yml", ".yaml", IGNORE_FILE))]
        seeds = [(entry, b"") for entry in entries if entry.path.endswith(".csv")]  # only their names count
        with TemporaryDirectory() as copy:
            for entry, content in (*self.repository.read(texts), *seeds):
                if ".." not in entry.path.split("/"):
                    Path(copy, entry.path).parent.mkdir(parents=True, exist_ok=True)
                    Path(copy, entry.path).write_bytes(content)
            yield replace(project, root=Path(copy) / project.root.relative_to(top))

    def _is_linked(self, folder: Path, target: Path) -> bool:
        is_searched = any(map(folder.is_relative_to, self.paths))
        return is_searched and not any(map(target.is_relative_to, self.paths))

    def _package_commits(self) -> list[str]:
        lock = [self.repository.inside(self.project.root / LOCK_FILE)] if self.project else []
        files = self.repository.read(list(self.repository.entries(self.commit, lock))) if lock else ()
        packages = (each for _, content in files for each in _config(content).get("packages") or ())
        return [str(each["revision"]) for each in packages if isinstance(each, dict) and "revision" in each]

    def _load(
        self, file: Path, content: bytes, faults: Diagnostics, known: list[Contract] | None = None
    ) -> list[Contract]:
        if self._excluder and is_excluded(relative(file, self._excluder.root), self._excluder.settings.exclude_paths):
            return []
        return known or [each.contract for each in load(content, relative(file, self.base), faults)]

    def _find_project_file(self, project: Project) -> list[Entry]:
        """Finds the project file at the old commit, even if the project has moved since."""
        if entries := list(self.repository.entries(self.commit, [self.repository.inside(project.root / PROJECT_FILE)])):
            return entries
        others = [entry for entry in self.repository.entries(self.commit) if entry.path.endswith(PROJECT_FILE)]
        return [
            entry
            for entry, content in self.repository.read(others)
            if _config(content).get("name") == project.name and not (self.repository.top / entry.path).exists()
        ][:1]

    def _project(self, *files: tuple[Entry, bytes]) -> Project:
        """A setting that cannot be read has its default."""
        root = self.repository.top / posixpath.dirname(files[0][0].path)
        contents = {posixpath.basename(entry.path): content for entry, content in files}
        with suppress(CannotProceed):
            return read_project(root, contents, Diagnostics())
        return Project(root, _config(contents.get(PROJECT_FILE, b"")), Settings())


def _contract_paths(project: Project) -> list[Path]:
    return [(project.root / name).resolve() for name in project.settings.contract_paths]


def _config(content: bytes) -> dict[str, Any]:
    with suppress(CannotProceed):
        return read_dbt_yaml(content, PROJECT_FILE)
    return {}
