"""Finds the old text of contract files: in this repository, in a submodule, in a dbt package or in a sibling."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from dbt_odcs.diagnostics import CannotProceed, Diagnostics, Location
from dbt_odcs.project.files.contracts import CONTRACT_SUFFIXES
from dbt_odcs.project.files.git import Repository
from dbt_odcs.project.files.root import PROJECT_FILE

OldFiles = dict[Path, bytes]
_BY_HAND = "Or compare two copies with `dbt-odcs diff OLD NEW`."


def old_files(repository: Repository, commit: str, paths: Sequence[Path]) -> OldFiles:
    """The contract files under resolved paths, as far as the repository and its submodules hold them."""
    top = repository.top
    own = [path if path.is_relative_to(top) else top for path in paths if _overlap(path, top)]
    if not own:
        return {}
    entries = list(repository.entries(commit))
    wanted = [entry for entry in entries if not entry.is_submodule and entry.path.startswith(_prefixes(own, top))]
    read = repository.read([entry for entry in wanted if is_contract_file(top / entry.path, paths)])
    files = {top / entry.path: content for entry, content in read}
    for entry in entries:
        if entry.is_submodule and any(_overlap(path, top / entry.path) for path in own):
            module = Repository(top / entry.path)
            if not ((module.top / ".git").exists() and module.commit_of(entry.object)):
                hint = f"Run `git submodule update --init`, then `git -C {entry.path} fetch origin {entry.object}`."
                raise _no_old_text(module.top, "This submodule lacks its old commit", hint)
            files |= old_files(module, entry.object, paths)
    return files


def files_of_other_repositories(
    repository: Repository,
    ref: str,
    pins: Sequence[str],
    paths: Sequence[Path],
    present: Sequence[Path],
    known: OldFiles,
) -> OldFiles:
    """Finds the old text of the `present` files that are outside this repository.

    `pins` are the old commits of its dbt packages.
    """
    found: OldFiles = {}
    cached_top_of = cache(top_of)
    tops = {cached_top_of(each) for each in (*(file.parent for file in present), *filter(Path.is_dir, paths))}
    for top in sorted(filter(None, tops - {repository.top})):
        if any(file.is_relative_to(top) for file in known) or repository.has_submodule(top):
            continue
        other = Repository(top)
        commit = next(filter(None, map(other.commit_of, pins)), None)
        if commit is None and (top / PROJECT_FILE).is_file() and top.is_relative_to(repository.top):
            hint = f"Commit package-lock.yml, and run `git -C {top.parent.name}/{top.name} fetch --unshallow`."
            raise _no_old_text(top, "This dbt package lacks the commit that was installed before", hint)
        commit = commit or other.base(ref, Diagnostics())
        found |= old_files(other, commit, paths) if commit else {}
    return found


def untracked_for_good(files: Sequence[Path]) -> Iterator[CannotProceed]:
    """Yields an error for each file with no old text that no commit will ever have, as it would always seem new."""
    by_top: dict[Path | None, list[Path]] = {}
    for file in files:
        by_top.setdefault(top_of(file.parent), []).append(file)
    for top, own in by_top.items():
        for file in Repository(top).ignored(own) if top else own:
            why = "Git ignores this contract" if top else "This contract is in no git repository"
            yield _no_old_text(file, why, "Commit it, or keep it in a submodule.")


def is_contract_file(file: Path, paths: Sequence[Path]) -> bool:
    """Whether the file is a contract, by the same rules that find contracts in the work tree."""
    if file.name in (PROJECT_FILE, "profiles.yml"):
        return False
    return file in paths or (
        file.name.lower().endswith(CONTRACT_SUFFIXES)
        and any(
            file.is_relative_to(path) and not any(part.startswith(".") for part in file.relative_to(path).parts)
            for path in paths
        )
    )


def _prefixes(paths: Sequence[Path], top: Path) -> tuple[str, ...]:
    return tuple("" if path == top else path.relative_to(top).as_posix() for path in paths)


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def top_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def _no_old_text(path: Path, why: str, hint: str) -> CannotProceed:
    message = f"{why}, so the old version cannot be read"
    return CannotProceed.because(Location(str(path), 0, 0), "unreadable-base", message, f"{hint} {_BY_HAND}")
