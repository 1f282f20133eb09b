"""Works out what `sync` would change in a project."""

from collections.abc import Sequence
from dataclasses import replace

from dbt_odcs.adopt.properties import part_at
from dbt_odcs.adopt.refresh import ColumnEdit, refresh_properties, remove_clauses_on
from dbt_odcs.changes.consumers.dbt_state import full_refreshes
from dbt_odcs.changes.output.describe import as_diagnostic
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Location
from dbt_odcs.odcs.editing.parts import KEY_ORDER, Part
from dbt_odcs.project.commands.versioning.release import Release
from dbt_odcs.project.commands.versioning.revision import Revision
from dbt_odcs.project.dbt_runs.warehouse import Warehouse, place_of
from dbt_odcs.project.files.root import choose_dialects

_PARENTS = (
    "If a table or column that the SQL reads is missing, build the model's parents: `dbt run --select +MODEL`. "
    "No hook runs here: if the SQL needs one, edit the contract by hand."
)


def live_versions(revision: Revision, name: str) -> list[BoundNode]:
    """All that are built from their own SQL, or the one named as `orders.v2`."""
    versions = [node for node in revision.nodes if name == f"{node.ref}.v{node.major}"]
    versions = versions or [node for node in revision.nodes if name == f"{node.name}.v{node.major}"]
    versions = versions or [node for node in revision.versions_of(name) if not _is_superseded(node)]
    if live := [node for node in versions if not node.retired and node.table.options.served_from is None]:
        return live
    message = f"`{name}` is retired, or is a view of another version"
    raise CannotProceed.because(NOWHERE, "unknown-model", message, "Name a version that has SQL of its own.")


def _is_superseded(node: BoundNode) -> bool:
    """A source, a seed or a snapshot has one table, which an earlier version no longer describes."""
    return bool(node.kind != "model" and node.unchecked and node.table.columns and not node.contract.status.is_draft)


def object_of(release: Release, node: BoundNode) -> Part:
    return part_at(release.editor(node.contract).document(node.contract.at, KEY_ORDER), "schema", node.table.at)


def sync(release: Release, warehouse: Warehouse, names: Sequence[str]) -> list[tuple[BoundNode, ColumnEdit]]:
    """Writes nothing. A breaking change is an error among the revision's diagnostics."""
    revision, diagnostics = release.revision, release.revision.diagnostics
    nodes = list(dict.fromkeys(node for name in names for node in live_versions(revision, name)))
    tables = [object_of(release, node) for node in nodes]
    answer = warehouse.ask("_selected_columns", _PARENTS, places=[place_of(node) for node in nodes])
    dialect = choose_dialects(None, [answer["adapter"]])[0]
    edits = []
    for node, table, columns in zip(nodes, tables, answer["columns"], strict=True):
        own = list(refresh_properties(node, table, dict(columns), dialect, diagnostics))
        document = release.editor(node.contract).document(node.contract.at)
        remove_clauses_on([edit.gone for edit in own if edit.gone], node, document, table)
        edits += [(node, edit) for edit in own]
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
