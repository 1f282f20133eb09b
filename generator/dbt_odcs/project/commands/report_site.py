"""Writes the report's pages into a folder that may hold other files."""

from collections.abc import Mapping
from pathlib import Path

from dbt_odcs.diagnostics import NOWHERE, CannotProceed
from dbt_odcs.project.files.writer import FileChange, apply_changes, plan_changes
from dbt_odcs.report.addresses import PAGES
from dbt_odcs.report.site import MARK


def write_site(out: Path, pages: Mapping[str, str]) -> list[FileChange]:
    present = [file for file in (out / "index.html", *out.glob(f"{PAGES}/*.html")) if file.is_file()]
    is_ours = {file.relative_to(out).as_posix(): MARK.encode() in file.read_bytes() for file in present}
    for path in pages:
        if not is_ours.get(path, True):
            message = f"{out / path} is in the way, and is not a page of an earlier report"
            raise CannotProceed.because(NOWHERE, "foreign-file", message, "Choose another folder for --out.")
    changes = plan_changes(out, pages, [path for path, ours in is_ours.items() if ours])
    apply_changes(out, changes, [out / PAGES])
    return changes
