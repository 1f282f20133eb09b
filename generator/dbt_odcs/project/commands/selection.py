"""Chooses the contracted nodes that `sync` and `suggest` work on."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.diagnostics import NOWHERE, CannotProceed
from dbt_odcs.project.commands.versioning.revision import Revision
from dbt_odcs.project.dbt_runs.warehouse import Warehouse
from dbt_odcs.project.files.manifests import read_manifest


class Selection(NamedTuple):
    names: Sequence[str]  # models, source tables or dbt selectors; none for all
    excluded: Sequence[str] = ()
    state: Path | None = None  # the folder of another target's manifest
    defer: bool = False


def selected(selection: Selection, revision: Revision, warehouse: Warehouse) -> list[list[BoundNode]]:
    """The chosen versions of each node. A plain name needs no run of dbt."""
    names = selection.names
    is_plain = not (selection.excluded or any(re.search(r"[:+*,/@ ]|\.(sql|py)$", name) for name in names))
    if names and is_plain:
        return [live_versions(revision, name) for name in names]
    live = [node for node in revision.nodes if _is_live(node) and (node.file or node.kind != "model")]
    live = [node for node in live if not node.unchecked]
    if not is_plain:
        arguments = [
            *["--select"] * bool(names),
            *names,
            *["--exclude"] * bool(selection.excluded),
            *selection.excluded,
        ]
        listed = warehouse.list_nodes([*arguments, *([f"--state={selection.state}"] if selection.state else [])])
        own = [each for each in listed if each["package_name"] == revision.project.name]
        paths = {each["original_file_path"].replace("\\", "/") for each in own}
        keys = {(each.get("source_name"), each["name"]) for each in own}
        live = [node for node in live if (node.file.path in paths if node.file else node.key in keys)]
    if not live:
        hint = "See what `dbt ls` selects, and put it under contract with `dbt-odcs adopt`."
        raise CannotProceed.because(NOWHERE, "unknown-model", "Nothing that is selected has a contract", hint)
    by_key: dict[object, list[BoundNode]] = {}
    for node in live:
        by_key.setdefault(node.key, []).append(node)
    return list(by_key.values())


def deferred_tables(selection: Selection, names: set[str]) -> dict[str, list[str | None]]:
    """With `--defer`, where the other target has the nodes of these names, by unique id."""
    if not (selection.defer and selection.state):
        return {}
    nodes = read_manifest(selection.state / "manifest.json").nodes.values()
    tables = {}
    for node in (node for node in nodes if node.kind in ("model", "seed", "snapshot") and node.name in names):
        tables[node.unique_id] = [node.raw.get("database"), node.schema, node.identifier]
        if node.version == str(node.raw.get("latest_version")):
            tables[node.unique_id.removesuffix(f".v{node.version}")] = tables[node.unique_id]
    return tables


def live_versions(revision: Revision, name: str) -> list[BoundNode]:
    """Returns all the versions that are built from their own SQL, or the one named as `orders.v2`."""
    versions = [node for node in revision.nodes if name == f"{node.ref}.v{node.major}"]
    versions = versions or [node for node in revision.nodes if name == f"{node.name}.v{node.major}"]
    versions = versions or [node for node in revision.versions_of(name) if not _is_superseded(node)]
    if live := [node for node in versions if _is_live(node)]:
        return live
    message = f"`{name}` is retired, or is a view of another version"
    raise CannotProceed.because(NOWHERE, "unknown-model", message, "Name a version that has SQL of its own.")


def _is_superseded(node: BoundNode) -> bool:
    """A source, a seed or a snapshot has one table, which an earlier version no longer describes."""
    return bool(node.kind != "model" and node.unchecked and node.table.columns and not node.contract.status.is_draft)


def _is_live(node: BoundNode) -> bool:
    return not node.retired and node.table.options.served_from is None
