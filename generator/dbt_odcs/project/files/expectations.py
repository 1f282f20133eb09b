"""Finds the expectations that consumers have of a project's contracts, and those that the project has itself."""

import re
from collections.abc import Sequence
from pathlib import Path

from dbt_odcs.diagnostics import NOWHERE, Diagnostics, Severity
from dbt_odcs.model import Contract, Status
from dbt_odcs.project.files.contracts import (
    contract_files,
    is_excluded,
    load_files,
    read_bounded,
    relative,
    sharing_test,
)
from dbt_odcs.project.files.root import Project

_CHECK_THE_PATH = "Check the path. Git drops an empty folder, so keep a `.gitkeep` in one that has no expectation."


def expectation_paths(project: Project | None) -> list[Path]:
    return [project.root / name for name in project.settings.expectation_paths] if project else []


def load_expectations(paths: Sequence[Path], base: Path, diagnostics: Diagnostics) -> list[Contract]:
    """Only errors are passed on, as the files are not the producer's to tidy."""
    found = Diagnostics()
    for path in (each for each in paths if not each.exists()):
        found.error(NOWHERE, "missing-path", f"There is no file or folder {path}", _CHECK_THE_PATH)
    files = contract_files([*filter(Path.exists, paths)], found)
    loaded = [each.contract for each in load_files(files, base, found, expectations=True)]
    diagnostics.extend(problem for problem in found if problem.severity is Severity.ERROR)
    return [contract for contract in loaded if contract.options.expects and contract.status is not Status.RETIRED]


def own_expectations(project: Project, diagnostics: Diagnostics) -> list[Contract]:
    """Loads the expectations that have the project's name, and those among its own files.

    Other consumers' files are not even parsed.
    """
    settings, is_shared = project.settings, sharing_test(project)
    folders = [project.root / name for name in (*settings.contract_paths, *settings.expectation_paths)]
    name = re.compile(rb"""name["']?\s*:\s*["']?%s\b""" % re.escape(project.name.encode()))
    for path in (each for each in settings.expectation_paths if not (project.root / each).exists()):
        message = f"The expectation path `{path}` does not exist, so no expectation there is enforced"
        diagnostics.warn(settings.locations.get("expectation_paths", NOWHERE), "missing-path", message, _CHECK_THE_PATH)
    found = []
    for file in contract_files([folder for folder in folders if folder.exists()], diagnostics):
        path = relative(file, project.root)
        content = b"" if is_excluded(path, settings.exclude_paths) or not file.is_file() else read_bounded(file)
        is_named = b"expects" in content and name.search(content)
        if is_named or (b"expects" in content and not is_shared(path)):
            read = Diagnostics()
            loaded = (each.contract for each in load_files([file], project.root, read, expectations=True))
            found += [
                each for each in loaded if each.options.expects and (each.name == project.name or not is_shared(path))
            ]
            diagnostics.extend(read if is_named else ())
    return found
