"""How a relationship in a contract can name the node that a `ref()` or `source()` names."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dbt_odcs.adopt.built import BuiltProject, key_of
from dbt_odcs.adopt.removal import Key
from dbt_odcs.adopt.subjects import Candidate
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.model import Relationship
from dbt_odcs.model.manifest import ManifestNode
from dbt_odcs.odcs.editing import Editor
from dbt_odcs.odcs.editing.parts import KEY_ORDER

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")  # what the standard allows in a reference
_FILE = re.compile(r"[A-Za-z0-9._/-]+\.ya?ml")


@dataclass
class Targets:
    built: BuiltProject
    bound: Sequence[BoundNode]
    subjects: Mapping[Key, Sequence[Candidate]]
    _need_ids: dict[str, set[str]] = field(default_factory=dict)  # columns, by the path of their new contract

    def references(self, origin: Candidate, target: ManifestNode, columns: Sequence[str]) -> list[str] | None:
        """Returns references to the target's columns, or None if no exact reference is possible.

        They use the target's name if only one node has it, and otherwise its contract's file.
        """
        key, counts = key_of(target), self.built.name_counts
        is_versioned = len(self.built.versions.get(key, ())) > 1
        bound = next((node for node in self.bound if (node.source, node.name) == key and not node.unchecked), None)
        new = next(iter(self.subjects.get(key, ())), None)
        name = bound.table.name if bound else target.name
        if "." in target.name:
            return None
        # An unpinned ref means the latest version, but inside a contract its own name means itself.
        if not all(map(_NAME.fullmatch, [key[0] or name, name, *columns])) or (is_versioned and key == origin.key):
            return None
        others = (node.table for node in self.bound if (node.source, node.name) != key)
        is_taken = any(name.lower() in (table.name.lower(), (table.physical_name or "").lower()) for table in others)
        if counts[target.name.lower()] == 1 and not is_taken and not (key[0] and counts[key[0].lower()]):
            return [".".join(filter(None, (key[0], name, column))) for column in columns]
        path = bound.contract.path if bound else new.path if new else ""
        if path == origin.path:
            return [f"{name}.{column}" for column in columns]
        if is_versioned or not _FILE.fullmatch(path):
            return None
        if new and not new.bound:
            self._need_ids.setdefault(path, set()).update(columns)
        file = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{origin.path}"))
        return [f"{file}#/schema/{name}/properties/{column}" for column in columns]

    def is_meant_by(
        self, relationship: Relationship, origin: BoundNode, target: ManifestNode, columns: Sequence[str]
    ) -> bool:
        """Whether a relationship that the contract has already points at these columns."""
        name = target.name.lower()
        written = [(to.table.lower(), ".".join(to.properties).lower()) for to in relationship.to]
        is_neighbour = any(
            node.contract is origin.contract and (node.source, node.name) == key_of(target) for node in self.bound
        )
        is_certain = is_neighbour or self.built.name_counts[name] == 1
        return not relationship.problem and is_certain and written == [(name, column) for column in columns]

    def add_ids(self, files: Mapping[str, Editor]) -> None:
        """Adds the ids that references need, because the standard finds a part of another file by its `id`."""
        for path in self._need_ids.keys() & files.keys():
            table = files[path].document(order=KEY_ORDER).parts("schema")[0]
            table.set("id", str(table.node["name"]))
            for column in table.parts("properties"):
                if (name := column.node["name"].lower()) in self._need_ids[path]:
                    column.set("id", name)
