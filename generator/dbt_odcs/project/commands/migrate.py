"""Finds what `migrate` would change in contract files."""

from collections.abc import Iterable
from pathlib import Path

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.migrate import migrate
from dbt_odcs.project.files.contracts import read_bounded, relative
from dbt_odcs.project.files.writer import FileChange, plan_edits


def plan_migration(files: Iterable[Path], base: Path, diagnostics: Diagnostics) -> list[FileChange]:
    migrated = {relative(file, base): migrate(read_bounded(file), relative(file, base), diagnostics) for file in files}
    diagnostics.stop_on_errors()
    return plan_edits(base, migrated)
