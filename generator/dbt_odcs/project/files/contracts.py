"""Finds and loads contract files."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePosixPath

from dbt_odcs.diagnostics import NOWHERE, Diagnostics, Location
from dbt_odcs.model import Contract
from dbt_odcs.odcs.document import MAX_BYTES
from dbt_odcs.odcs.load import Loaded, load
from dbt_odcs.project.files.missing_contracts import require_link_target, require_submodules, unseen
from dbt_odcs.project.files.root import PROJECT_FILE, Project

CONTRACT_SUFFIXES = (".yaml", ".yml", ".json")


def relative(path: Path, base: Path) -> str:
    return Path(os.path.relpath(path, base)).as_posix()


def files_under(
    folder: Path, suffixes: tuple[str, ...], *, follow_links: bool = False, hidden_folders: bool = False
) -> Iterator[Path]:
    """Yields the files in a stable order, without hidden files.

    A folder that several links lead to is read once. Raises CannotProceed if a part cannot be read, as its files would
    seem to be deleted.
    """
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, followlinks=follow_links, onerror=_refuse_unreadable):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        if follow_links and not (seen and {*folders, *names} - {".git"}):
            require_submodules(Path(parent))
        seen.add(real)
        folders[:] = sorted(name for name in folders if hidden_folders or not name.startswith("."))
        for file in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if follow_links:
                require_link_target(file)
            if file.name.lower().endswith(suffixes):
                yield file


def _refuse_unreadable(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise unseen(error.filename, f"This folder cannot be read ({error.strerror})", "Check its permissions.")


def contract_files(paths: Sequence[Path], diagnostics: Diagnostics) -> list[Path]:
    """The files that a user named, and those under the folders that they named."""
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            diagnostics.error(NOWHERE, "missing-path", f"There is no file or folder {path}", "Check the path.")
        else:
            files += files_under(path, CONTRACT_SUFFIXES, follow_links=True) if path.is_dir() else [path]
    return list(dict.fromkeys(Path(os.path.abspath(file)) for file in files))


def project_contract_files(project: Project, diagnostics: Diagnostics) -> list[Path]:
    folders = []
    for name in project.settings.contract_paths:
        if (project.root / name).exists():
            folders.append(project.root / name)
            continue
        require_link_target(project.root / name)
        require_submodules(project.root / name)
        # Git drops a folder with its last file, so only a path that is set explicitly has to exist.
        if at := project.settings.locations.get("contract_paths"):
            is_package = is_in_package(project, name)
            hint = "Run `dbt deps`, or correct the path." if is_package else "Create or remove it."
            diagnostics.error(at, "missing-path", f"The contract path `{name}` does not exist", hint)
    own = {project.root / name for name in (PROJECT_FILE, project.vars_file, "profiles.yml")}
    files = (file for file in contract_files(folders, diagnostics) if file not in own)
    return [file for file in files if not is_excluded(relative(file, project.root), project.settings.exclude_paths)]


def is_excluded(path: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern matches this path from the project, or one of its folders."""
    places = (path, *map(str, PurePosixPath(path).parents[:-1]))
    spellings = (each for text in map(posixpath.normpath, patterns) for each in (text, text.replace("**/", "")))
    return any(fnmatchcase(place, pattern) for pattern in spellings for place in places)


def is_in_package(project: Project, path: str) -> bool:
    return (project.root / path).is_relative_to(
        project.root / project.paths("packages-install-path", "dbt_packages")[0]
    )


def sharing_test(project: Project) -> Callable[[str], bool]:
    """Tells whether a file, by its path from the project, lies outside it, in a submodule or in a dbt package."""

    @cache
    def is_shared(folder: str) -> bool:
        path = project.root / folder
        if is_in_package(project, folder) or not path.resolve().is_relative_to(project.root):
            return True
        below = (each for each in (path, *path.parents) if project.root in each.parents)
        return any((each / ".git").exists() for each in below)

    return lambda file: is_shared(posixpath.dirname(file))


def paths_of_others(project: Project, contracts: Sequence[Contract]) -> set[str]:
    """The shared files that name only other projects: as producers, or as the consumer."""

    def is_theirs(contract: Contract) -> bool:
        named = {table.options.project for table in contract.tables}
        named = {contract.name} if contract.options.expects else named
        return bool(named) and {None, project.name}.isdisjoint(named)

    own = {contract.path for contract in contracts if not is_theirs(contract)}
    return {*filter(sharing_test(project), {contract.path for contract in contracts} - own)}


def read_bounded(file: Path) -> bytes:
    """Reads at most one byte more than a contract may have, which is enough to refuse a larger file."""
    with file.open("rb") as stream:
        return stream.read(MAX_BYTES + 1)


def load_files(
    files: Iterable[Path], base: Path, diagnostics: Diagnostics, *, expectations: bool = False
) -> Iterator[Loaded]:
    """Locations are relative to `base`. A consumer's expectation is left out unless it is asked for."""
    for file in files:
        path = relative(file, base)
        try:
            content = read_bounded(file)
        except OSError as error:
            message = f"The file cannot be read: {error.strerror}"
            diagnostics.error(Location(path), "unreadable-file", message, "Check its permissions, or its link.")
        else:
            yield from (
                each for each in load(content, path, diagnostics) if expectations or not each.contract.options.expects
            )


def load_project_contracts(project: Project, diagnostics: Diagnostics) -> list[Contract]:
    files = project_contract_files(project, diagnostics)
    return [loaded.contract for loaded in load_files(files, project.root, diagnostics)]


def contracts_after(
    project: Project, before: Iterable[Contract], edited: Mapping[str, bytes], diagnostics: Diagnostics
) -> list[Contract]:
    """What `load_project_contracts` will give once these files are written, in the same order."""

    def order(contract: Contract) -> tuple[int, list[str], str]:
        return position_in_paths(project, contract.path) or 0, contract.path.split("/")[:-1], contract.path

    loaded = (each.contract for path, content in edited.items() for each in load(content, path, diagnostics))
    return sorted([*(each for each in before if each.path not in edited), *loaded], key=order)


def position_in_paths(project: Project, path: str) -> int | None:
    """The index of the entry of `contract_paths` under which this file is found."""
    file = (project.root / path).parent.resolve() / Path(path).name
    if is_excluded(path, project.settings.exclude_paths):
        return None
    folders = ((project.root / name).resolve() for name in project.settings.contract_paths)
    return next((number for number, folder in enumerate(folders) if file.is_relative_to(folder)), None)
