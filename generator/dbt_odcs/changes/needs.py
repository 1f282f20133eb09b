"""Finds which columns of each contracted object a consumer's project reads."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dbt_odcs.changes.change import dbt_name
from dbt_odcs.changes.impact import Graph, is_source_for
from dbt_odcs.model import Contract, Status, Table
from dbt_odcs.model.manifest import Manifest, ManifestNode


class Need(NamedTuple):
    contract: Contract
    table: Table
    columns: frozenset[str]  # in lower case
    unpinned: bool
    doubts: dict[str, str]  # why a model counts as reading every column, by its path
    sources: frozenset[tuple[str, str]]  # the source tables through which it is read


def needs_of(manifest: Manifest, contracts: Sequence[Contract]) -> Iterator[Need]:
    graph = Graph(None, [manifest])
    live = [(each, table) for each in contracts if each.status is not Status.RETIRED for table in each.tables]
    upstream = [node for node in manifest.nodes.values() if node.kind == "source" or node.package != manifest.project]
    for contract, table in live:
        nodes = [node for node in upstream if _is_its(node, contract, table, live)]
        readers = [
            (node, child)
            for node in nodes
            for child in graph.children[node.unique_id]
            if child.package == manifest.project
        ]
        if not readers:
            continue
        doubts: dict[str, str] = {}
        every = frozenset(column.physical_name.lower() for column in table.columns)
        columns = frozenset(name for node, child in readers for name in _read_by(child, node, every, graph, doubts))
        unpinned = any(
            ref.name == node.name and ref.version is None
            for node, child in readers
            for ref in child.refs
            if node.version
        )
        sources = frozenset(
            (str(node.raw.get("source_name")), node.name) for node, _ in readers if node.kind == "source"
        )
        yield Need(contract, table, columns, unpinned, doubts, sources)


def _is_its(node: ManifestNode, contract: Contract, table: Table, live: Sequence[tuple[Contract, Table]]) -> bool:
    major, name = contract.version.major, dbt_name(table)
    if node.kind != "source":
        return (
            node.stands_for(table)
            and table.options.project in (None, node.package)
            and node.version in (None, str(major))
        )
    if not is_source_for(node, table, major, {server.schema for server in contract.servers if server.schema} or None):
        return False
    # The plain name stays with the lowest major.
    rivals = (other for other, its in live if other.version.major < major and dbt_name(its) == name)
    return (node.identifier or "").lower().endswith(f"_v{major}") or not any(rivals)


def _read_by(
    node: ManifestNode, parent: ManifestNode, columns: frozenset[str], graph: Graph, doubts: dict[str, str]
) -> set[str]:
    usage = graph.usage(node, parent, columns)
    if usage.doubt:
        doubts[node.path] = usage.doubt
        return set(columns)
    children = graph.children[node.unique_id] if usage.passed_on else []
    # What a last model passes on with `*`, anyone may read.
    below = [_read_by(child, node, usage.passed_on, graph, doubts) for child in children] or [set(usage.passed_on)]
    return set(usage.named).union(*below)
