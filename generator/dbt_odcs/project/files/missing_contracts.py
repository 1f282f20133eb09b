"""Tells contracts that cannot be seen from contracts that were deleted. Only a deletion may end enforcement."""

import os
import re
from pathlib import Path

from dbt_odcs.diagnostics import CannotProceed, Diagnostics, Location
from dbt_odcs.project.files.git import was_deleted

_SUBMODULE_PATH = re.compile(r'(?m)^\s*path\s*=\s*"?(.+?)"?\s*$')


def unseen(path: str | Path, why: str, hint: str) -> CannotProceed:
    at = Location(os.path.abspath(path), 0, 0)
    return CannotProceed.because(at, "unreadable-path", f"{why}, so what it holds cannot be seen", hint)


def require_link_target(path: Path) -> None:
    if path.is_symlink() and not os.path.exists(path):
        raise unseen(path, f"This link to {os.readlink(path)} leads nowhere", "Restore its target, or delete it.")


def require_submodules(folder: Path) -> None:
    """Refuses a submodule in or around the folder that is not checked out. Git leaves such a submodule empty."""
    folder = folder.resolve()
    for listing in filter(os.path.isfile, (parent / ".gitmodules" for parent in (folder, *folder.parents))):
        for name in _SUBMODULE_PATH.findall(listing.read_text(encoding="utf-8", errors="replace")):
            module = listing.parent / name
            matters = module.is_relative_to(folder) or folder.is_relative_to(module)
            if matters and not (module.is_dir() and {*os.listdir(module)} - {".git"}):
                raise unseen(module, "This submodule is not checked out", "Run `git submodule update --init`.")


def check_deleted(contract: Path, written: str, diagnostics: Diagnostics) -> None:
    """Checks that a contract was really deleted, before the generated file `written` loses it.

    A contract that is missing from its folder was deleted. A whole folder can also be missing because of a sparse
    checkout or a partial copy.
    """
    if not os.path.isdir(contract.parent) and not was_deleted(contract):
        message = f"This file was written from {contract.name}, whose folder `{contract.parent.name}` is missing"
        hint = "Restore the folder. If it is to go, remove it with `git rm -r`, or delete this file too."
        diagnostics.error(Location(written), "missing-path", message, hint)
