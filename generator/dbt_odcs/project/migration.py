"""Finds what `migrate` would change in contract files."""

from collections.abc import Iterable
from pathlib import Path

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.migrate import migrate
from dbt_odcs.project.contracts import read_bounded, relative
from dbt_odcs.project.writing import FileChange


def plan_migration(files: Iterable[Path], base: Path, diagnostics: Diagnostics) -> list[FileChange]:
    changes = []
    for file in files:
        path, before = relative(file, base), read_bounded(file)
        if (after := migrate(before, path, diagnostics)) != before:
            changes.append(FileChange(path, before, after))
    return changes
