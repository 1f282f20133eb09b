"""Works out what `sync` would change in a project."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any
from uuid import uuid4

from dbt_odcs.adopt.properties import part_at
from dbt_odcs.adopt.refresh import ColumnEdit, refresh_properties, remove_clauses_on
from dbt_odcs.changes.consumers.dbt_state import full_refreshes
from dbt_odcs.changes.output.describe import as_diagnostic
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.user_project.facts import ModelFile
from dbt_odcs.dbt.user_project.jinja import calls_of
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Location
from dbt_odcs.model.privacy import any_sensitive, labels_of, tags_of
from dbt_odcs.odcs.editing.parts import KEY_ORDER, Part
from dbt_odcs.project.commands.selection import Selection, deferred_tables, selected
from dbt_odcs.project.commands.versioning.release import Release
from dbt_odcs.project.commands.versioning.revision import Revision
from dbt_odcs.project.dbt_runs.warehouse import Warehouse, place_of
from dbt_odcs.project.files.contracts import files_under
from dbt_odcs.project.files.root import choose_dialects

Edits = list[tuple[BoundNode, ColumnEdit]]
_PARENTS = (
    "If a table that the SQL reads is missing, load the seeds and sources, or pass --defer --state FOLDER. "
    "No hook runs here: if the SQL needs one, edit the contract by hand."
)


def object_of(release: Release, node: BoundNode) -> Part:
    return part_at(release.editor(node.contract).document(node.contract.at, KEY_ORDER), "schema", node.table.at)


def sync(release: Release, warehouse: Warehouse, selection: Selection) -> Edits:
    """Writes nothing. A breaking change is an error among the revision's diagnostics."""
    revision, diagnostics = release.revision, release.revision.diagnostics
    nodes = list(dict.fromkeys(node for versions in selected(selection, revision, warehouse) for node in versions))
    tables = [object_of(release, node) for node in nodes]
    answer = _describe(nodes, selection, revision, warehouse)
    dialect = choose_dialects(None, [answer["adapter"]])[0]
    edits = []
    for node, table, columns in zip(nodes, tables, answer["columns"], strict=True):
        own = list(refresh_properties(node, table, dict(columns), dialect, diagnostics))
        _classify_new_columns(node, table, own, revision)
        document = release.editor(node.contract).document(node.contract.at)
        remove_clauses_on([edit.gone for edit in own if edit.gone], node, document, table)
        _warn_of_sql_on([edit.column for edit in own if edit.gone], node, revision)
        edits += [(node, edit) for edit in own]
    _refuse_doubtful_removals(edits, [nodes[index] for index in answer.get("read_empty", ())], revision)
    if not answer.get("as_build", True):
        _refuse_removals_by_command(edits, revision)
    _note_unsynced_readers(nodes, edits, revision)
    incremental = {node.table.name for node in nodes if node.materialization == "incremental"}
    changed = release.finish()
    for contract, finding in release.breaking:
        node = next(node for node in nodes if node.contract is contract)
        hint = (
            f"Undo it in the SQL. To go ahead, run `dbt-odcs bump {node.ref}`, "
            "move the change to the new version's SQL, and sync again."
        )
        if node.kind != "model":
            hint = (
                f"Have it undone in the {node.kind}. To go ahead, run `dbt-odcs bump {node.ref}`, "
                f"`dbt-odcs sync {node.ref}.v{node.major + 1}` and `dbt-odcs promote {node.ref}`."
            )
        diagnostics.append(replace(as_diagnostic(finding), at=Location(contract.path, 0, 0), hint=hint))
    for old, new in () if release.breaking else changed:
        settings = revision.project.settings
        diagnostics.extend(full_refreshes(old, new, [dialect], settings, lambda table: table.name in incremental))
    return edits


def _warn_of_sql_on(gone: Sequence[str], node: BoundNode, revision: Revision) -> None:
    table = node.table
    rules = [*table.rules, *(rule for each in table.columns if each.physical_name not in gone for rule in each.rules)]
    texts = [(table.at, "`filter`", table.options.filter), *((rule.at, "SQL rule", rule.query) for rule in rules)]
    for (at, kind, sql), name in product(texts, gone):
        if re.search(rf"(?i)(?<![\w']){re.escape(name)}(?![\w'])", sql or ""):
            message = f"This {kind} still reads `{name}`, which `{node.ref}` no longer has"
            revision.diagnostics.warn(at, "reads-removed-column", message, "Rewrite or delete it, or the build fails.")


def _classify_new_columns(node: BoundNode, table: Part, edits: Sequence[ColumnEdit], revision: Revision) -> None:
    """Labels a new column like a sensitive one of that name upstream. Once listed, it would no longer be masked."""
    upstream = revision.sensitive_upstream(node)
    for name in (edit.column for edit in edits if edit.old_type is None and edit.column.lower() in upstream):
        parent, origin = upstream[name.lower()]
        tags = {tag for part in origin.walk() for tag in tags_of(part)}
        labels = [each for each in dict.fromkeys(labels_of(origin)) if any_sensitive([each], revision.project.settings)]
        part = table.named("properties", name)
        for label in labels:
            if label in tags or "classification" in part.node:
                part.include("tags", label)
            else:
                part.set("classification", label)
        message = f"`{node.ref}.{name}` is marked {', '.join(labels)}, as `{parent.ref}.{origin.physical_name}` is"
        hint = "If it no longer holds those values, change that in the contract."
        revision.diagnostics.note(node.table.at, "inherited-classification", message, hint)


def _describe(nodes: Sequence[BoundNode], selection: Selection, revision: Revision, warehouse: Warehouse) -> Any:
    upstream = {name for node in nodes for _, name in revision.dependencies.ancestors(node.key)}
    deferred, scratch = deferred_tables(selection, upstream), f"odcs_sync_{uuid4().hex[:8]}"
    places = [place_of(node) for node in nodes]
    try:
        return warehouse.ask("_selected_columns", _PARENTS, places=places, deferred=deferred, scratch=scratch)
    except CannotProceed:
        with suppress(CannotProceed):
            warehouse.ask("_drop_scratch", "", scratch=scratch)
        raise


def _refuse_doubtful_removals(edits: Edits, read_empty: Sequence[BoundNode], revision: Revision) -> None:
    """SQL that makes its columns from a parent's rows, as a pivot does, loses them over an empty copy of the parent."""
    shrunk = {node.key for node, edit in edits if edit.gone}
    for node, edit in edits:
        if edit.gone and node in read_empty and shrunk.isdisjoint(revision.dependencies.ancestors(node.key)):
            message = (
                f"`{node.ref}` seems to lose `{edit.column}`, but its SQL was read over empty copies of its parents"
            )
            hint = f"Sync and build its parents first, or pass --defer. Then run `dbt-odcs sync {node.ref}`."
            revision.diagnostics.error(node.table.at, "doubtful-removal", message, hint)


def _refuse_removals_by_command(edits: Edits, revision: Revision) -> None:
    """Refuses removals on a dbt whose macros can tell that no build is running, as they may then leave columns out."""
    gone = [(node, edit) for node, edit in edits if edit.gone and node.file and _calls_macros(node.file)]
    project = revision.project
    folders = (*project.paths("macro-paths", "macros"), *project.paths("packages-install-path", "dbt_packages"))
    files = (file for name in folders for file in files_under(project.root / name, (".sql",)))
    if gone and any(b"flags.WHICH" in file.read_bytes() for file in files if "dbt_odcs" not in file.parts):
        for node, edit in gone:
            message = f"`{node.ref}` seems to lose `{edit.column}`, but a macro that reads `flags.WHICH` may add it"
            hint = "If the column is really gone, remove its property by hand."
            revision.diagnostics.error(node.table.at, "doubtful-removal", message, hint)


def _calls_macros(file: ModelFile) -> bool:
    return any(call.function not in ("ref", "source", "config", "var") for call in calls_of(file.text))


def _note_unsynced_readers(synced: Sequence[BoundNode], edits: Edits, revision: Revision) -> None:
    changed = {node.key: node for node, edit in edits if edit.old_type != "guessed"}
    described = {node for node in synced if node.file and not node.file.is_python}
    readers = (node for node in revision.nodes if changed and not (node in described or node.unchecked))
    left = [node for node in readers if changed.keys() & revision.dependencies.ancestors(node.key)]
    if left:
        names = ", ".join(dict.fromkeys(f"`{node.ref}`" for node in left))
        selectors = " ".join(f"{'source:' * bool(node.source)}{node.ref}+" for node in changed.values())
        message = f"These contracts may now be out of date, as their models are built from a changed one: {names}"
        hint = f"Run `dbt-odcs sync {selectors}`."
        if not all(node.file and not node.file.is_python for node in left):
            hint += " A snapshot or a Python model has to be built before it is synced."
        revision.diagnostics.note(NOWHERE, "unsynced-readers", message, hint)
