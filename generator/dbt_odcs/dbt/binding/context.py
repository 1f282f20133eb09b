"""What the whole generation knows: settings, warehouses, and every contracted node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dbt_odcs.dbt.binding.groups import group_of
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.binding.producers import ref_across
from dbt_odcs.dbt.syntax.escaping import call_of
from dbt_odcs.dbt.user_project.facts import ModelFile, ProjectFacts
from dbt_odcs.dbt.user_project.lineage import Lineage
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import ColumnPath, Contract, NodeRef, Relationship, Settings, Table, latest
from dbt_odcs.odcs.references import Catalog


def latest_node(versions: Sequence[BoundNode]) -> BoundNode:
    current = latest(node.contract for node in versions)
    return next(node for node in versions if node.contract is current)


@dataclass(frozen=True)
class Context:
    facts: ProjectFacts
    settings: Settings
    dialects: Sequence[Dialect]
    catalog: Catalog
    groups: Sequence[Sequence[BoundNode]]  # the versions of each model or source table
    diagnostics: Diagnostics
    foreign: Sequence[BoundNode] = ()  # those that other projects produce

    @cached_property
    def nodes(self) -> list[BoundNode]:
        return [node for versions in self.groups for node in versions]

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.files_of)

    @cached_property
    def _by_table(self) -> dict[int, BoundNode]:
        return {id(node.table): node for node in self.nodes}

    @cached_property
    def _foreign_by_table(self) -> dict[int, BoundNode]:
        return {id(node.table): node for node in self.foreign}

    @cached_property
    def _by_name(self) -> dict[tuple[str | None, str], Sequence[BoundNode]]:
        return {(versions[0].source, versions[0].name): versions for versions in self.groups}

    def versions_of(self, node: BoundNode) -> Sequence[BoundNode]:
        return self._by_name.get((node.source, node.name), ())

    def ref_to(self, table: Table) -> NodeRef | str:
        """The dbt node of a contracted object, or why there is none."""
        if other := self._foreign_by_table.get(id(table)):
            return ref_across(other, self.facts)
        node = self._by_table.get(id(table))
        if node is None or (node.unchecked and node.name not in self.facts.described_others):
            return f"`{table.name}` is not built: {node.unchecked if node else 'its name is not valid'}"
        return node.ref

    def ref_by_name(self, name: str, origin: Contract) -> NodeRef | str:
        """A contracted object, else any model, seed or snapshot of that name."""
        found = self.catalog.find_table(name, origin)
        if isinstance(found, tuple):
            return self.ref_to(found[1])
        refs = (NodeRef(name), NodeRef(name.lower()))
        known = next((ref for ref in refs if not self.why_missing(ref)), None)
        tableless = next(filter(None, map(self._why_no_table, refs)), None)
        return found or known or tableless or f"`{name}` is neither in a contract nor a model of the project"

    def target_of(self, link: Relationship, origin: Contract) -> tuple[NodeRef, tuple[ColumnPath, ...]] | str:
        """The node and the columns that a relationship points at, or why there are none."""
        found = self.catalog.resolve(link, origin)
        if not isinstance(found, str):
            ref = self.ref_to(found.table)
            return ref if isinstance(ref, str) else (ref, found.columns)
        # The target may also be a model or a source table with no contract.
        name = link.to[0].table
        is_plain = all(not to.file and not to.by_id and to.table == name and to.properties for to in link.to)
        if not is_plain or self.catalog.find_table(name, origin):
            return found
        if all((name, to.properties[0]) in self.facts.described_tables and to.properties[1:] for to in link.to):
            return NodeRef(link.to[0].properties[0], source=name), tuple(to.properties[1:] for to in link.to)
        ref = self.ref_by_name(name, origin)
        return ref if isinstance(ref, str) else (ref, tuple(to.properties for to in link.to))

    def why_missing(self, ref: NodeRef) -> str | None:
        """dbt disables a test that refs nothing, with only a warning, so this is checked here."""
        if ref.project not in (None, self.facts.name):
            return None
        versions = self._by_name.get((ref.source, ref.name), ())
        if versions and ref.name not in self.facts.described_others:
            exists = any(not node.unchecked and ref.version in (None, node.ref.version) for node in versions)
        elif ref.source:
            exists = (ref.source, ref.name) in self.facts.described_tables
        elif reason := self._why_no_table(ref):
            return reason
        else:
            exists = self.facts.has_node(ref.name)
        return None if exists else f"the project does not build {call_of(ref)}"

    def why_private(self, ref: NodeRef, reader: BoundNode) -> str | None:
        """dbt refuses to parse a project in which a test reads a private model of another group."""
        if ref.source or ref.project not in (None, self.facts.name):
            return None
        versions = [node for node in self._by_name.get((None, ref.name), ()) if node.file]
        config: Mapping[str, Any] = {}
        if versions:
            node = next((node for node in versions if str(node.major) == ref.version), None) or latest_node(versions)
            config = {"group": group_of(node), **node.own_config}
        elif files := self.files_of(ref.name, ref.version):
            config = self._uncontracted_config(files[0], ref.name)
        own_group = reader.own_config.get("group") or (group_of(reader) if reader.file else None)
        if config.get("access") != "private" or config.get("group") == own_group:
            return None
        return (
            f"`{ref.name}` is private to the group `{config.get('group')}`, so dbt does not let this test read it;"
            " give it `access: protected`"
        )

    def _uncontracted_config(self, file: ModelFile, name: str) -> dict[str, Any]:
        return {**self.facts.project_config(file, name, 1), **self.facts.described_configs.get(name, {}), **file.config}

    def _why_no_table(self, ref: NodeRef) -> str | None:
        file = self.facts.model_files.get(ref.name)
        if file is None or ref.name in self.facts.other_nodes:
            return None
        config = self._uncontracted_config(file, ref.name)
        if config.get("enabled") is False:
            return f"`{ref.name}` is disabled"
        is_ephemeral = config.get("materialized") == "ephemeral"
        return f"`{ref.name}` is ephemeral, so it has no table to read; build it as a view" if is_ephemeral else None

    def files_of(self, name: str, version: str | None) -> list[ModelFile]:
        """The SQL behind a ref."""
        if built := [node for node in self._by_name.get((None, name), ()) if node.file]:
            chosen = [node for node in built if str(node.major) == version] if version else [latest_node(built)]
            return [node.file for node in chosen if node.file]
        file = self.facts.model_files.get(f"{name}_v{version}") or self.facts.model_files.get(name)
        return [file] if file else []
