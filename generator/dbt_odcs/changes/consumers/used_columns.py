"""Finds which columns of each contracted object a consumer's project reads."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dbt_odcs.changes.change import dbt_name
from dbt_odcs.changes.consumers.impact import Graph, is_source_for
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
    tests = defaultdict(list)
    for test in filter(_is_hand_written, manifest.own("test")):
        for parent in test.depends_on:
            tests[parent].append(test)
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
        reading = _Reading(graph, tests, doubts)
        columns = frozenset().union(
            *(reading.read_by(child, node, every) for node, child in readers),
            *(reading.tested(node, every) for node in nodes),
        )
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


def _is_hand_written(test: ManifestNode) -> bool:
    """Whether a person wrote the test.

    An expectation's own tests must not count, or its columns could never be removed.
    """
    return "odcs" not in ((test.raw.get("config") or {}).get("meta") or ()) and not test.path.endswith(".generated.yml")


class _Reading(NamedTuple):
    graph: Graph
    tests: Mapping[str, Sequence[ManifestNode]]  # by what they read
    doubts: dict[str, str]

    def read_by(self, node: ManifestNode, parent: ManifestNode, columns: frozenset[str]) -> set[str]:
        usage = self.graph.usage(node, parent, columns)
        if usage.doubt:
            self.doubts[node.path] = usage.doubt
            return set(columns)
        if not usage.passed_on:
            return set(usage.named)
        children = self.graph.children[node.unique_id]
        # Anyone may read the columns that a final, public or contracted model passes on with `*`.
        if not children or node.access == "public" or (node.raw.get("contract") or {}).get("enforced"):
            return {*usage.named, *usage.passed_on}
        below = (self.read_by(child, node, usage.passed_on) for child in children)
        return self.tested(node, usage.passed_on).union(usage.named, *below)

    def tested(self, node: ManifestNode, columns: frozenset[str]) -> set[str]:
        """A test that names a column fails without it, and `dbt build` then skips the models below."""
        usages = (self.graph.usage(test, node, columns) for test in self.tests.get(node.unique_id, ()))
        return {name for usage in usages for name in usage.named}
