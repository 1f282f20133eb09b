"""Follows sensitive columns through the models of several projects, and finds where they have no classification."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from dbt_odcs.changes.consumers.impact import Graph, node_name
from dbt_odcs.diagnostics import NOWHERE, Diagnostic, Location, Severity
from dbt_odcs.model import Contract, Settings, Table
from dbt_odcs.model.manifest import ManifestNode
from dbt_odcs.model.privacy import any_sensitive, labels_of
from dbt_odcs.odcs.lint import findings

# Maps a node's columns, in lower case, to the path by which a sensitive value reaches each. A harmless column's path is
# empty.
_Paths = dict[str, tuple[str, ...]]


def check_leaks(graph: Graph, contracts: Sequence[Contract], settings: Settings) -> list[Diagnostic]:
    try:
        return list(_Follower(graph, contracts, settings).findings())
    except CycleError as cycle:
        message = f"Sensitive columns were not followed, as models read each other: {', '.join(cycle.args[1][1:])}"
        return [findings.UNFOLLOWED_SQL.broken(NOWHERE, message, "Break the cycle, and run `dbt compile`.")]


class _Follower:
    def __init__(self, graph: Graph, contracts: Sequence[Contract], settings: Settings) -> None:
        self.graph, self.settings = graph, settings
        self.tables: dict[str, Table] = {
            node.unique_id: table
            for contract in contracts
            for table in contract.tables
            for node in graph.nodes_for(table, contract.version.major)
        }
        self.paths: dict[str, _Paths] = {}
        self.complete: set[str] = set()  # the nodes of which all columns are known, in order

    def findings(self) -> Iterator[Diagnostic]:
        nodes = {
            key: node for key, node in self.graph.nodes.items() if node.kind in ("model", "snapshot", "seed", "source")
        }
        parents = {key: [each for each in node.depends_on if each in nodes] for key, node in nodes.items()}
        uncompiled = []
        for node in map(nodes.__getitem__, TopologicalSorter(parents).static_order()):
            inputs = [nodes[key] for key in dict.fromkeys(parents[node.unique_id])]
            is_fed = not node.is_masked_view and any(any(self.paths[each.unique_id].values()) for each in inputs)
            is_python = node.raw.get("language") == "python"
            classified = {} if node.is_masked_view else self._classified(node)
            self.paths[node.unique_id] = dict.fromkeys(self._listed(node), ())
            if _is_enforced(node):
                self.complete.add(node.unique_id)
            if is_fed and not (node.compiled_sql or is_python):
                uncompiled.append(self._name(node))
            elif is_fed and (doubt := "it is a Python model" if is_python else self._follow(node, inputs)):
                message = f"`{self._name(node)}` reads a table with sensitive columns, but {doubt}"
                found = findings.UNFOLLOWED_SQL.broken(Location(node.path), message)
                yield replace(found, severity=Severity.NOTE) if classified else found
            if node.package in self.graph.projects and (node.access == "public" or self._is_contracted(node)):
                yield from self._unclassified(node, classified)
            for name, is_sensitive in classified.items():
                self.paths[node.unique_id][name] = (f"{self._name(node)}.{name}",) * is_sensitive
        if uncompiled:
            message = f"Sensitive columns were not followed into SQL that is not compiled: {', '.join(uncompiled)}"
            yield Diagnostic(NOWHERE, Severity.NOTE, findings.UNFOLLOWED_SQL.id, message, "Run `dbt compile` first.")

    def _follow(self, node: ManifestNode, parents: Sequence[ManifestNode]) -> str | None:
        """Follows the sensitive columns through one node. Returns the reason if it cannot."""
        from dbt_odcs.changes.lineage.column_flow import (  # sqlglot loads slowly
            UNLISTED,
            CannotFollow,
            Input,
            column_flow,
        )

        inputs = [
            Input(each, [*self.paths[each.unique_id], *[UNLISTED] * (each.unique_id not in self.complete)])
            for each in parents
        ]
        try:
            flow = column_flow(node.compiled_sql or "", self.graph.adapters[node.unique_id], inputs)
        except CannotFollow as doubt:
            return str(doubt)
        if flow.pop(UNLISTED, None) is None and not _is_enforced(node):
            self.complete.add(node.unique_id)
            self.paths[node.unique_id] = {}
        for name, origins in flow.items():
            path = min(filter(None, (self.paths[parent].get(column) for parent, column in origins)), default=())
            self.paths[node.unique_id][name] = path and (*path, f"{self._name(node)}.{name}")
        return None

    def _unclassified(self, node: ManifestNode, classified: Mapping[str, bool]) -> Iterator[Diagnostic]:
        table = self.tables.get(node.unique_id)
        places = {column.physical_name.lower(): column.at for column in table.columns} if table else {}
        for name, path in self.paths[node.unique_id].items():
            if path and name not in classified:
                message = f"`{path[-1]}` comes from a sensitive column, and has no classification: {' -> '.join(path)}"
                at = places.get(name) or (table.at if table else Location(node.path))
                yield findings.UNCLASSIFIED_COLUMN.broken(at, message)

    def _classified(self, node: ManifestNode) -> dict[str, bool]:
        """Maps each classified column to whether it is sensitive.

        The contract wins, as it is newer than the manifest.
        """
        said = [
            (name, _meta(column).get("classification"), [*column.get("tags", ()), *_config(column).get("tags", ())])
            for name, column in (node.raw.get("columns") or {}).items()
        ]
        if table := self.tables.get(node.unique_id):
            said += [(column.physical_name, column.classification, labels_of(column)) for column in table.columns]
        judged = ((name, own, any_sensitive(map(str, [own, *tags]), self.settings)) for name, own, tags in said)
        return {name.lower(): is_sensitive for name, own, is_sensitive in judged if own or is_sensitive}

    def _listed(self, node: ManifestNode) -> list[str]:
        table = self.tables.get(node.unique_id)
        names = [
            *(node.raw.get("columns") or ()),
            *(column.physical_name for column in (table.columns if table else ())),
        ]
        return [name.lower() for name in names]

    def _is_contracted(self, node: ManifestNode) -> bool:
        return node.unique_id in self.tables or _is_enforced(node) or "odcs" in _meta(node.raw)

    def _name(self, node: ManifestNode) -> str:
        name = node_name(
            replace(node, name=f"{node.raw['source_name']}.{node.name}") if node.kind == "source" else node
        )
        return name.removeprefix(f"{self.graph.producer}.")


def _config(entry: Mapping[str, Any]) -> Mapping[str, Any]:
    return entry.get("config") or {}


def _meta(entry: Mapping[str, Any]) -> Mapping[str, Any]:
    return {**(entry.get("meta") or {}), **(_config(entry).get("meta") or {})}


def _is_enforced(node: ManifestNode) -> bool:
    return bool((_config(node.raw).get("contract") or {}).get("enforced") and node.raw.get("columns"))
