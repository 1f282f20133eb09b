"""Works out what `adopt` would change in a project."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dbt_odcs.adopt.built import REBUILD, RENEW, BuiltProject
from dbt_odcs.adopt.plan import Adopter, Adoption
from dbt_odcs.adopt.safeguards import (
    check_added_relationships,
    check_nodes,
    check_relationships,
    note_asset_keys,
    note_collations,
    note_publishing,
    note_ungated_tests,
)
from dbt_odcs.adopt.subjects import Candidate
from dbt_odcs.adopt.synced import TESTS_FOLDER
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, Location
from dbt_odcs.model.manifest import Manifest
from dbt_odcs.odcs.editor_schema import SCHEMA_FILE, editor_schema
from dbt_odcs.project.commands.generate import Generation, generation_of
from dbt_odcs.project.dbt_runs.catalogs import find_columns
from dbt_odcs.project.dbt_runs.warehouse import Warehouse
from dbt_odcs.project.files.contracts import CONTRACT_SUFFIXES, contracts_after, is_excluded, load_project_contracts
from dbt_odcs.project.files.dbt_files import read_facts
from dbt_odcs.project.files.manifests import read_manifest, target_folder
from dbt_odcs.project.files.root import PROJECT_FILE, Project, choose_dialects
from dbt_odcs.project.files.writer import FileChange, apply_changes, plan_edits, read_if_present


class PlannedAdoption(NamedTuple):
    subjects: list[Candidate]
    generation: Generation
    changes: list[FileChange]  # the generated files among them
    parse_cache: Path


def plan_adoption(
    project: Project,
    names: Sequence[str],
    adapters: Sequence[str],
    manifest_file: Path | None,
    diagnostics: Diagnostics,
    *,
    internal: bool = False,
    dbt_flags: Sequence[str] = (),
) -> PlannedAdoption:
    """Writes nothing. No names means every model and source table."""
    prefers_file = manifest_file is not None and not dbt_flags  # such artifacts may be of any target
    manifest_file = manifest_file or target_folder(project, os.environ.get("DBT_TARGET_PATH")) / "manifest.json"
    manifest = _read_own_manifest(project, manifest_file)
    dialects = choose_dialects(project, adapters)
    found = Diagnostics()
    before, facts = load_project_contracts(project, found), read_facts(project, found)
    found.stop_on_errors()

    def read(path: str) -> bytes | None:
        return read_if_present(project.root / path)

    folder = _contract_folder(project)
    built = BuiltProject(manifest, {}, choose_dialects(None, [manifest.adapter])[0])
    adopter = Adopter(before, facts, built, project.config, folder, read, diagnostics, internal)
    chosen, catalog_file = adopter.choose(names), manifest_file.with_name("catalog.json")
    catalog = find_columns(built.around(chosen), Warehouse(project, dbt_flags), catalog_file, prefers_file, diagnostics)
    adopter.built = replace(built, tables=catalog.tables, is_from_file=catalog.written_at is not None)

    def verify(adoption: Adoption, late: Diagnostics) -> tuple[Adoption, Generation]:
        if catalog.written_at is not None:
            _check_catalog_age(project, adoption.subjects, catalog.written_at, late)
        for path in (path for path in adoption.contracts if is_excluded(path, project.settings.exclude_paths)):
            late.error(Location(path), "cannot-adopt", "The setting `exclude_paths` would hide this file", "Narrow it.")
        late.extend(each for each in found if each.at.path not in adoption.contracts)
        after = contracts_after(project, before, adoption.contracts, late)
        generation = generation_of(project, after, adoption.facts, dialects, late, edited=adoption.contracts)
        check_nodes(adoption.subjects, generation.plan, late)
        check_added_relationships(adoption.subjects, generation.plan, late)
        check_relationships(before, after, facts, late)
        late.stop_on_errors()
        return adoption, generation

    adoption, generation = adopter.adopt(chosen, verify)
    note_publishing(adoption.subjects, names, internal, diagnostics)
    note_ungated_tests(adoption.subjects, generation.plan, diagnostics)
    note_collations(adoption.subjects, diagnostics)
    note_asset_keys(adoption.subjects, diagnostics)
    _note_synced_tests(project, adoption.subjects, manifest, diagnostics)
    is_new = any(subject.bound is None for subject in adoption.subjects)
    schema = {posixpath.normpath(f"{folder}/{SCHEMA_FILE}"): editor_schema().encode()} if is_new else {}
    changes = plan_edits(project.root, {**adoption.contracts, **schema, **adoption.properties_files})
    parse_cache = manifest_file.with_name("partial_parse.msgpack")
    return PlannedAdoption(adoption.subjects, generation, [*changes, *generation.changes], parse_cache)


def apply_adoption(project: Project, planned: PlannedAdoption) -> None:
    # dbt's partial parsing keeps the tests of a versioned model whose entry has moved, and then fails on the
    # duplicates.
    dropped = plan_edits(Path(), {str(planned.parse_cache.resolve()): None}) if planned.changes else []
    apply_changes(project.root, [*dropped, *planned.changes], project.written_folders)


def _read_own_manifest(project: Project, file: Path) -> Manifest:
    if not file.is_file():
        hint = f"{REBUILD} If dbt writes it elsewhere, pass --manifest."
        raise CannotProceed.because(NOWHERE, "missing-manifest", f"There is no {file}", hint)
    manifest = read_manifest(file)
    if manifest.project != project.name:
        message = f"{file} is the manifest of the project `{manifest.project}`, not of `{project.name}`"
        raise CannotProceed.because(NOWHERE, "stale-manifest", message, REBUILD)
    return manifest


def _contract_folder(project: Project) -> str:
    for path in project.settings.contract_paths:
        if not path.lower().endswith(CONTRACT_SUFFIXES):
            return posixpath.normpath(path)
    at = project.settings.locations.get("contract_paths", Location(PROJECT_FILE))
    raise CannotProceed.because(at, "missing-path", "`contract_paths` has no folder for new contracts", "Add one.")


def _check_catalog_age(project: Project, subjects: Sequence[Candidate], written_at: float, found: Diagnostics) -> None:
    """Reports a model that is newer than the catalog.

    A checkout or a copy also changes a file's time, so dbt must have parsed the model again too.
    """
    for node in (subject.node for subject in subjects if subject.node.kind == "model"):
        if min((project.root / node.path).stat().st_mtime, node.raw.get("created_at") or 0) > written_at:
            message = f"This file is newer than dbt's catalog, so the columns of `{node.name}` may differ"
            found.error(Location(node.path), "stale-catalog", message, f"Build it. {RENEW}")


def _note_synced_tests(project: Project, subjects: Sequence[Candidate], manifest: Manifest, found: Diagnostics) -> None:
    adopted = {subject.node.unique_id for subject in subjects}
    tests = [test for test in manifest.own("test") if adopted.intersection(test.depends_on)]
    folders = {posixpath.dirname(test.path) for test in tests if TESTS_FOLDER in test.path.split("/")}
    for folder in sorted(folder for folder in folders if (project.root / folder).is_dir()):
        message = "`datacontract dbt sync` wrote these tests. They still run, but no longer follow the contract"
        hint = "Delete the folder once `dbt-odcs explain` shows their clauses as enforced."
        found.note(Location(folder, 0, 0), "synced-tests", message, hint)
