"""Reads files as they were at a commit, without touching the work tree or the index."""

import io
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics

_LINK, _SUBMODULE = "120000", "160000"
_DEEPEN = "Run `git fetch --unshallow`. In GitHub Actions, give actions/checkout `fetch-depth: 0`."


class Entry(NamedTuple):
    path: str  # from the top of the repository
    object: str  # what `git cat-file` knows it by
    is_submodule: bool = False


@dataclass(frozen=True, slots=True)
class Repository:
    top: Path

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        done = _run(folder, "rev-parse", "--show-toplevel")
        if done.returncode:
            message = f"`--against` needs a git repository. Git says: {_complaint(done)}"
            raise CannotProceed.because(NOWHERE, "no-repository", message, "Without git, use `dbt-odcs diff OLD NEW`.")
        return cls(Path(os.fsdecode(done.stdout).rstrip("\n")).resolve())

    def inside(self, path: Path) -> str:
        if not path.resolve().is_relative_to(self.top):
            message = f"{path} is outside the git repository"
            raise CannotProceed.because(NOWHERE, "no-repository", message, "Use `dbt-odcs diff OLD NEW` for it.")
        return path.resolve().relative_to(self.top).as_posix()

    def base(self, ref: str, diagnostics: Diagnostics) -> str | None:
        """The commit where this branch left `ref`, so that what `ref` gained since does not look removed.

        None for the HEAD of a repository that has no commit yet.
        """
        commit, head = self.commit_of(ref), self.commit_of("HEAD")
        if commit is None and ref != "HEAD":
            raise self._missing(ref)
        if commit is None or head is None:
            return commit
        if base := self._answer("merge-base", commit, head, *filter(None, [self.commit_of("MERGE_HEAD")])):
            return base
        if self._is_shallow():
            message = f"This clone is too shallow to find where the branch left `{ref}`; comparing with its tip"
            diagnostics.warn(NOWHERE, "shallow-clone", message, _DEEPEN)
        return commit

    def entries(self, commit: str, paths: Sequence[str] = ()) -> Iterator[Entry]:
        """The files at or under the paths; with none, all."""
        for line in filter(None, os.fsdecode(self._git("ls-tree", "-r", "-z", commit, "--", *paths)).split("\0")):
            facts, _, path = line.partition("\t")
            mode, _, blob = facts.split()
            yield Entry(path, f"{commit}:{path}" if mode == _LINK else blob, mode == _SUBMODULE)

    def revisions(self, commit: str, paths: Sequence[str]) -> list[Entry]:
        """Each content that the files have had, oldest first. A merged branch counts by its result alone."""
        if self._is_shallow():
            message = "`--transitive` needs the whole history, and this clone is shallow"
            raise CannotProceed.because(NOWHERE, "shallow-clone", message, _DEEPEN)
        options = "--first-parent -m --root --reverse --raw -z --no-abbrev --no-renames --no-show-signature --format="
        fields = os.fsdecode(self._git("-c", "log.follow=false", "log", *options.split(), commit, "--", *paths))
        parts = fields.split("\0")
        changed = ((facts.split(), path) for facts, path in zip(parts[::2], parts[1::2], strict=False))
        return list(dict.fromkeys(Entry(path, facts[3]) for facts, path in changed if facts[1].startswith("100")))

    def read(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, bytes]]:
        """Follows links inside the repository, and leaves out the others."""
        request = os.fsencode("".join(f"{entry.object}\n" for entry in entries))
        answer = io.BytesIO(self._git("cat-file", "--batch", "--follow-symlinks", given=request))
        for entry in entries:
            header = answer.readline().split()
            if not header[-1].isdigit():
                message = f"Git does not have the old content of {entry.path}"
                raise CannotProceed.because(NOWHERE, "git-failed", message, "Run `git fetch`, or clone it in full.")
            content = answer.read(int(header[-1]) + 1)[:-1]
            if header[-2] == b"blob":
                yield entry, content

    def ignored(self, files: Sequence[Path]) -> list[Path]:
        folders = dict.fromkeys(self.inside(file.parent) for file in files)
        listed = self._git("ls-files", "--others", "--ignored", "--exclude-standard", "-z", "--", *folders)
        names = {self.top / name for name in os.fsdecode(listed).split("\0")}
        return [file for file in files if file in names]

    def has_submodule(self, folder: Path) -> bool:
        """Whether the index has a submodule there, even one that is not committed yet."""
        listed = folder.is_relative_to(self.top) and self._answer("ls-files", "--stage", "--", self.inside(folder))
        return bool(listed and listed.startswith(_SUBMODULE))

    def _missing(self, ref: str) -> CannotProceed:
        remote, _, branch = ref.partition("/")
        hint = "Check its name with `git branch --all`, or run `git fetch`."
        if branch and remote in (self._answer("remote") or "").split():
            hint = f"Run `git fetch {remote} {branch}:refs/remotes/{ref}`, or check its name with `git branch --all`."
        if self._is_shallow():
            message = f"Git does not know `{ref}`, and this clone is shallow"
            return CannotProceed.because(NOWHERE, "shallow-clone", message, f"{hint} {_DEEPEN}")
        return CannotProceed.because(NOWHERE, "missing-ref", f"Git does not know `{ref}`", hint)

    def _is_shallow(self) -> bool:
        return self._answer("rev-parse", "--is-shallow-repository") == "true"

    def commit_of(self, ref: str) -> str | None:
        return self._answer("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def _answer(self, *arguments: str) -> str | None:
        done = _run(self.top, *arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        done = _run(self.top, *arguments, given=given)
        if done.returncode:
            raise CannotProceed.because(NOWHERE, "git-failed", f"Git failed: {_complaint(done)}")
        return done.stdout


def was_deleted(file: Path) -> bool:
    """Whether git once had the file, and has it no longer, not even outside a sparse checkout."""
    folder = next(parent for parent in file.parents if parent.is_dir())
    with suppress(CannotProceed):
        listed = _run(folder, "ls-files", "--", str(file))
        return not (listed.returncode or listed.stdout) and bool(_run(folder, "log", "-1", "--", str(file)).stdout)
    return False


def _run(folder: Path, *arguments: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    # A hook in a linked work tree gets a GIT_DIR, with which git takes any subfolder for the top.
    env = {name: value for name, value in os.environ.items() if name != "GIT_DIR" or "GIT_WORK_TREE" in os.environ}
    try:
        command = ["git", "-C", str(folder), "--literal-pathspecs", *arguments]
        return subprocess.run(command, input=given, capture_output=True, env=env, check=False)
    except FileNotFoundError:
        hint = "Install it, or use `dbt-odcs diff OLD NEW`."
        raise CannotProceed.because(NOWHERE, "git-failed", "`--against` needs git on the PATH", hint) from None


def _complaint(done: "subprocess.CompletedProcess[bytes]") -> str:
    return " ".join(os.fsdecode(done.stderr).split())
