"""Changes files all together or not at all."""

import difflib
import os
import shutil
import signal
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from dbt_odcs.diagnostics import CannotProceed, Location

_STAGED = ".dbt-odcs-*.tmp"


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str  # relative to the folder that is written
    before: bytes | None
    after: bytes | None

    @property
    def action(self) -> str:
        return "create" if self.before is None else "remove" if self.after is None else "update"

    def difference(self) -> str:
        old, new = ((content or b"").decode(errors="replace").splitlines() for content in (self.before, self.after))
        return "\n".join(difflib.unified_diff(old, new, f"a/{self.path}", f"b/{self.path}", lineterm=""))


def plan_changes(root: Path, wanted: Mapping[str, str], obsolete: Iterable[str] = ()) -> list[FileChange]:
    """Plans the changes that write the wanted files and remove the obsolete ones.

    CRLF line ends from a checkout do not count as a difference.
    """
    changes = []
    for path, text in sorted(wanted.items()):
        file = root / path
        before, after = file.read_bytes() if file.is_file() else None, text.encode()
        if before is None or before.replace(b"\r\n", b"\n") != after.replace(b"\r\n", b"\n"):
            changes.append(FileChange(path, before, after))
    return changes + [FileChange(path, (root / path).read_bytes(), None) for path in sorted({*obsolete} - {*wanted})]


def plan_edits(root: Path, edited: Mapping[str, bytes | None]) -> list[FileChange]:
    """Plans edits of the user's own files, where every byte counts. None removes a file."""
    changes = (FileChange(path, read_if_present(root / path), content) for path, content in edited.items())
    return [change for change in changes if change.before != change.after]


def read_if_present(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def apply_changes(root: Path, changes: Sequence[FileChange], swept: Iterable[Path] = ()) -> None:
    """Also clears what a killed run left beside these files, or anywhere under the `swept` folders."""
    with alone(root), _signals_held():
        folders = {(root / change.path).resolve().parent for change in changes}
        leftovers = [file for folder in folders for file in folder.glob(_STAGED)]
        for file in (*leftovers, *(file for folder in swept for file in folder.rglob(_STAGED))):
            with suppress(OSError):
                file.unlink()
        _replace_files(root, changes)


def write_file(file: Path, text: str) -> None:
    """Writes a file atomically, so that no reader sees half of it."""
    apply_changes(file.parent, plan_changes(file.parent, {file.name: text}))


@contextmanager
def alone(root: Path) -> Iterator[None]:
    """Locks a file or folder, so that runs take turns.

    In a folder, one run would otherwise clear the files that another has staged.
    """
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # the folder is yet to be made, or its file system has no locks
                stack.callback(os.close, folder := os.open(root, os.O_RDONLY))
                fcntl.flock(folder, fcntl.LOCK_EX)
        yield


@contextmanager
def _signals_held() -> Iterator[None]:
    """Ctrl-C, a cancelled CI job or a closed terminal takes effect once the last file is in place."""
    held: list[int] = []
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]
    handlers = {}
    with suppress(ValueError):  # only the main thread handles signals
        handlers = {number: signal.signal(number, lambda number, _: held.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in held:
            signal.raise_signal(number)


def _replace_files(root: Path, changes: Sequence[FileChange]) -> None:
    """Stages every new file first, and undoes what was done if a later step fails."""
    staged: dict[str, Path] = {}
    folders: list[Path] = []
    done: list[FileChange] = []
    change = None
    try:
        for change in changes:
            if change.after is not None:
                file = (root / change.path).resolve()
                folders += reversed([folder for folder in file.parents if not folder.exists()])
                file.parent.mkdir(parents=True, exist_ok=True)
                staged[change.path] = file.with_name(_STAGED.replace("*", f"{os.getpid()}-{len(staged)}"))
                staged[change.path].write_bytes(change.after)
                if change.before is not None:
                    shutil.copymode(file, staged[change.path])
        for change in changes:
            if change.after is None:
                (root / change.path).unlink()
            else:
                staged[change.path].replace((root / change.path).resolve())
            done.append(change)
    except BaseException as error:
        _undo(root, done, staged.values(), folders)
        if not isinstance(error, OSError) or change is None:
            raise
        message = f"The file cannot be written: {error.strerror}"
        raise CannotProceed.because(Location(change.path), "unwritable-file", message, "Nothing was changed.") from None


def _undo(root: Path, done: Iterable[FileChange], staged: Iterable[Path], folders: Sequence[Path]) -> None:
    for file in staged:
        with suppress(OSError):
            file.unlink()
    for change in done:
        if change.before is None:
            (root / change.path).unlink()
        else:
            (root / change.path).write_bytes(change.before)
    for folder in reversed(folders):
        with suppress(OSError):
            folder.rmdir()
