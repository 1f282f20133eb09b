"""Changes a mapping of a document with plain Python values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dbt_odcs.diagnostics import Location
from dbt_odcs.odcs.document import Map, Plain, Seq, entries_of, list_of, mapping_of, to_data

# The order of the keys of a contract, an object and a property.
KEY_ORDER = (
    *(
        "id",
        "physicalName",
        "logicalType",
        "physicalType",
        "description",
        "classification",
        "tags",
        "primaryKey",
        "primaryKeyPosition",
    ),
    *("required", "unique", "enum", "team", "slaProperties", "relationships", "quality", "customProperties"),
    *("properties", "schema"),
)


@dataclass(frozen=True, slots=True)
class Part:
    node: Map
    order: Sequence[str] = ()  # a new key goes above the first one that comes later here; else to the end

    def parts(self, key: str) -> "list[Part]":
        """The mappings in the list under this key."""
        value = self.node.get(key)
        items = value if isinstance(value, Seq) else [value]
        return [Part(item, self.order) for item in items if isinstance(item, Map)]

    def inside(self, key: str) -> "Part":
        """The mapping under this key, which is made if it is missing."""
        if not isinstance(self.node.get(key), Map):
            self.set(key, {})
        return Part(self.node[key], self.order)

    def named(self, key: str, name: str) -> "Part":
        """The mapping with this `name` in the list under this key, which is made if it is missing."""
        found = [part for part in self.parts(key) if part.node.get("name") == name]
        return found[0] if found else self.add(key, {"name": name})

    def set(self, key: str, value: Any) -> None:
        is_new = key not in self.node
        self.node.put(key, self._node_of(value), self.node.key_at.get(key, self._nowhere))
        if is_new and key in self.order:
            keys, later = list(self.node)[:-1], self.order[self.order.index(key) + 1 :]
            first = next((index for index, other in enumerate(keys) if index and other in later), len(keys))
            for other in keys[first:]:
                self.node[other] = self.node.pop(other)

    def add(self, key: str, mapping: Mapping[str, Any]) -> "Part":
        """Appends a mapping to a list."""
        self._list(key).add(node := self._node_of(mapping), self._nowhere)
        return Part(node, self.order)

    def include(self, key: str, value: Any) -> None:
        """Appends to a list, unless the value is there."""
        if value not in to_data(items := self._list(key)):
            items.add(self._node_of(value), self._nowhere)

    def remove(self, key: str, part: "Part | None" = None) -> None:
        """Removes the key, or only `part` from the list under it."""
        if part is None:
            del self.node[key]
        else:
            items = self.node[key]
            self.node[key] = list_of(items.at, [pair for pair in items.located() if pair[0] is not part.node])

    def options(self, name: str) -> "Part":
        """The value of a contract's `dbt` custom property; of several, the one with this option."""
        ours = [each for each in self.parts("customProperties") if str(each.node.get("property")).lower() == "dbt"]
        holding = [each for each in ours if name in (each.node.get("value") or ())]
        return (holding or ours or [self.add("customProperties", {"property": "dbt"})])[-1].inside("value")

    def set_option(self, name: str, value: Any) -> None:
        self.options(name).set(name, value)

    def set_config(self, key: str, value: Any) -> None:
        self.options("config").inside("config").set(key, value)

    def _list(self, key: str) -> Seq:
        if not isinstance(present := self.node.get(key), Seq):
            self.set(key, [] if present is None else [to_data(present)])
        items: Seq = self.node[key]
        return items

    @property
    def _nowhere(self) -> Location:
        return Location(self.node.at.path, 0, 1)

    def _node_of(self, value: Any) -> Any:
        at = self._nowhere
        if isinstance(value, Mapping):
            return mapping_of(at, [(key, self._node_of(item), at) for key, item in value.items()])
        if isinstance(value, list):
            return list_of(at, [(self._node_of(item), at) for item in value])
        return Plain(str(value).lower()) if isinstance(value, int | float) else value


def copy_of(node: Any) -> Any:
    """Copies a node before it is changed, because aliases share their nodes."""
    if isinstance(node, Map):
        return mapping_of(node.at, [(key, copy_of(value), at) for key, value, at in entries_of(node)])
    if isinstance(node, Seq):
        return list_of(node.at, [(copy_of(item), at) for item, at in node.located()])
    return node
