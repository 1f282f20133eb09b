"""Finds the expectations that consumers have of a project's contracts."""

from collections.abc import Sequence
from pathlib import Path

from dbt_odcs.diagnostics import Diagnostics, Severity
from dbt_odcs.model import Contract
from dbt_odcs.project.contracts import contract_files, load_files
from dbt_odcs.project.root import Project


def expectation_paths(project: Project | None) -> list[Path]:
    return [project.root / name for name in project.settings.expectation_paths] if project else []


def load_expectations(paths: Sequence[Path], base: Path, diagnostics: Diagnostics) -> list[Contract]:
    """Only errors are passed on, as the files are not the producer's to tidy."""
    found = Diagnostics()
    loaded = [each.contract for each in load_files(contract_files(paths, found), base, found, expectations=True)]
    diagnostics.extend(problem for problem in found if problem.severity is Severity.ERROR)
    return [contract for contract in loaded if contract.options.expects]
