"""What a dbt manifest says about a project's nodes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dbt_odcs.model.contract import Table


class Ref(NamedTuple):
    name: str
    package: str | None
    version: str | None  # None for an unpinned ref


@dataclass(frozen=True, slots=True, kw_only=True)
class ManifestNode:
    """A model, seed, snapshot, test, source or exposure."""

    unique_id: str
    kind: str  # dbt's resource type
    package: str
    name: str
    version: str | None = None
    path: str = ""  # of its file, from its project
    access: str | None = None
    owner: str | None = None  # an exposure's own, else its group's, else `meta.owner`
    schema: str | None = None
    identifier: str | None = None  # its table's name
    depends_on: tuple[str, ...] = ()
    refs: tuple[Ref, ...] = ()
    compiled_sql: str | None = None  # there after `dbt compile` or a build, not after `dbt parse`
    raw: Mapping[str, Any] = field(default_factory=dict, repr=False)  # the whole entry

    @property
    def title(self) -> str:
        """Its name for people, with its version if it has one."""
        return f"{self.name} v{self.version}" if self.version else self.name

    @property
    def is_masked_view(self) -> bool:
        """Whether the node is a generated masked view, which its table's contract covers."""
        return "odcs_masks" in ((self.raw.get("config") or {}).get("meta") or ())

    def stands_for(self, table: Table) -> bool:
        """Whether it is the object's model, seed, snapshot or source table, in any version."""
        source = table.options.source
        kinds = ("source",) if source else ("model", "seed", "snapshot")
        if self.kind not in kinds or self.raw.get("source_name") != (source and source.name):
            return False
        return folded(self.name) in node_names(table)


def node_names(table: Table) -> list[str]:
    """The folded names that the object's node can have."""
    names = (table.options.model,) if table.options.model else (table.name, table.physical_name, table.place.table)
    return list(dict.fromkeys(folded(name) for name in names if name))


def folded(name: str) -> str:
    return re.sub(r"\W+", "_", name.lower()).strip("_")


@dataclass(frozen=True, slots=True)
class Manifest:
    project: str
    adapter: str
    nodes: Mapping[str, ManifestNode]  # by unique id
    raw: Mapping[str, Any] = field(default_factory=dict, repr=False)  # the whole file

    def own(self, kind: str) -> list[ManifestNode]:
        """The project's own nodes, without those of installed packages and upstream projects."""
        return [node for node in self.nodes.values() if node.kind == kind and node.package == self.project]
