"""Plans the changes that bring a folder of exports up to date."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, Location, suggest
from dbt_odcs.dialects import DIALECTS, Dialect
from dbt_odcs.exports.formats import FORMATS, export
from dbt_odcs.exports.job import Job, Source, header_source
from dbt_odcs.exports.ledger import NOT_EXPORTED
from dbt_odcs.model import Contract, Settings
from dbt_odcs.odcs.references import Catalog
from dbt_odcs.project.commands.export_relations import DbtRelations
from dbt_odcs.project.files.contracts import read_bounded, relative
from dbt_odcs.project.files.missing_contracts import check_deleted
from dbt_odcs.project.files.root import Project
from dbt_odcs.project.files.writer import FileChange, plan_changes


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """The contracts to export."""

    base: Path  # what their locations, and the planned changes, are relative to
    project: Project | None
    contracts: Sequence[Contract]
    others: Sequence[Contract] = ()  # the rest of the project's, which they may refer to
    is_whole_project: bool = True
    # Where a command's edits are not on disk yet: the contracts' new content by path, and the project after them.
    edited: Mapping[str, bytes] = field(default_factory=dict)
    facts: ProjectFacts | None = None


def listed_exports(
    project: Project, selection: Selection, dialects: Sequence[Dialect], diagnostics: Diagnostics
) -> list[FileChange]:
    """The changes for the setting `exports`. What a format lacks is one note, so that `--strict` stays usable."""
    changes: list[FileChange] = []
    seen = set()
    for target in project.settings.exports:
        out = Path(os.path.abspath(project.root / target.out))
        if target.format not in FORMATS:
            message = f"`{target.format}` is not an export format"
            diagnostics.error(target.at, "invalid-value", message, suggest(target.format, FORMATS))
        elif (target.format, out) in seen:
            message = f"Two {target.format} exports go to `{target.out}`"
            diagnostics.error(target.at, "export-collision", message, "Give each its own `out`.")
        else:
            seen.add((target.format, out))
            named = [DIALECTS[target.adapter]] if target.adapter else []
            dialect = export_dialect(target.format, named, dialects, target.at)
            found = Diagnostics()
            changes += plan_export(target.format, out, dialect, selection, found)
            diagnostics.extend(each for each in found if each.rule != NOT_EXPORTED)
            if lacking := len({each for each in found if each.rule == NOT_EXPORTED}):
                command = f"dbt-odcs export {target.format} --out {target.out} --check"
                hint = f"`{command}{f' --adapter {target.adapter}' if target.adapter else ''}` lists them."
                diagnostics.note(target.at, NOT_EXPORTED, f"The {target.format} export lacks {lacking} clause(s)", hint)
    return changes


def export_dialect(format_: str, named: Sequence[Dialect], of_project: Sequence[Dialect], at: Location) -> Dialect:
    """Chooses the warehouse to export for.

    Quality tools watch production, so for them DuckDB is chosen only on request.
    """
    use = FORMATS[format_].adapter
    candidates = named or [dialect for dialect in of_project if use == "required" or dialect.name != "duckdb"]
    if len(candidates) > 1 and use != "unused":
        message = f"A {format_} export is for one warehouse, not {' and '.join(each.name for each in candidates)}"
        hint = "Name one with --adapter, or with `adapter:` in the setting `exports`."
        raise CannotProceed.because(at, "ambiguous-adapter", message, hint)
    return candidates[0] if candidates else DIALECTS["postgres"]


def plan_export(
    format_: str, out: Path, dialect: Dialect, selection: Selection, diagnostics: Diagnostics
) -> list[FileChange]:
    base, project = selection.base, selection.project
    if out.exists() and not out.is_dir():
        raise CannotProceed.because(NOWHERE, "unwritable-file", f"{out} is not a folder", "Name a folder to export to.")
    # Headers name contracts from a place that does not depend on the working directory.
    anchor = project.root if project else out
    sources = {
        path: Source(relative(base / path, anchor), _text(selection.edited.get(path) or read_bounded(base / path)))
        for path in {contract.path for contract in selection.contracts}
    }
    previous = _own_files(out, FORMATS[format_].patterns)
    neighbours = [*selection.contracts, *selection.others]
    job = Job(
        contracts=selection.contracts,
        catalog=Catalog(neighbours),
        find_relations=lambda: DbtRelations(project, selection.facts, neighbours, dialect),
        sources=sources,
        project_name=project.name if project else "",
        folder=relative(out, base),
        previous=previous,
        dialect=dialect,
        settings=project.settings if project else Settings(),
        diagnostics=diagnostics,
    )
    wanted = export(format_, job)
    exported = {source.path for source in sources.values()}

    def is_ours_to_replace(path: str) -> bool:
        """An export of some contracts leaves the files of the others alone."""
        source = header_source(path, previous[path])
        is_gone = source and (source in exported or not os.path.exists(os.path.normpath(anchor / source)))
        return selection.is_whole_project or bool(is_gone)

    for path in wanted:
        at = Location(relative(out / path, base), 0, 0)
        if not (out / path).resolve().is_relative_to(out.resolve()):
            diagnostics.error(at, "foreign-file", "A link leads this file out of the output folder", "Remove the link.")
        elif path not in previous and os.path.lexists(out / path):
            hint = "Move it away, or export to another folder."
            diagnostics.error(at, "foreign-file", "The export would overwrite a file that it did not write", hint)
    for path in filter(is_ours_to_replace, previous.keys() - wanted.keys()):
        if source := header_source(path, previous[path]):
            check_deleted(Path(os.path.normpath(anchor / source)), relative(out / path, base), diagnostics)
    obsolete = [relative(out / path, base) for path in previous if is_ours_to_replace(path)]
    return plan_changes(base, {relative(out / path, base): text for path, text in wanted.items()}, obsolete)


def _text(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), errors="replace").replace("\r\n", "\n")


def _own_files(out: Path, patterns: Sequence[str]) -> dict[str, str]:
    files = (file for pattern in patterns for file in sorted(out.glob(pattern)) if file.is_file())
    inside = (file for file in files if not file.is_symlink() and file.resolve().is_relative_to(out.resolve()))
    texts = ((relative(file, out), _text(file.read_bytes())) for file in inside)
    return {path: text for path, text in texts if header_source(path, text) is not None}
