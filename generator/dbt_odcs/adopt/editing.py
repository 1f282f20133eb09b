"""Adds keys to a contract's document, and never takes one away."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from dbt_odcs.adopt.entries import as_list
from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.migrate.source import identical
from dbt_odcs.migrate.text import rewrite
from dbt_odcs.odcs.document import Map, Plain, Seq, parse_documents, to_data
from dbt_odcs.odcs.legacy.drafts import entries_of, list_of, mapping_of

# A new key goes above the first one that comes later here.
_ORDER = (
    *("id", "physicalName", "logicalType", "physicalType", "description", "tags", "primaryKey", "primaryKeyPosition"),
    *("required", "unique", "enum", "team", "slaProperties", "relationships", "quality", "customProperties"),
    *("properties", "schema"),
)


class ContractFile:
    def __init__(self, path: str, content: bytes) -> None:
        self.path, self._content = path, content
        self._originals = parse_documents(content, path)
        self._documents = [_copy(document) for document in self._originals]

    def document(self, at: Location) -> "Part":
        """The contract that starts at or above this place."""
        return Part([each for each in self._documents if isinstance(each, Map) and each.at <= at][-1])

    def content(self) -> bytes:
        if identical(self._originals, self._documents):
            return self._content
        return rewrite(self._content, Location(self.path), self._originals, self._documents)


@dataclass(frozen=True, slots=True)
class Part:
    """A contract, an object or a property."""

    node: Map

    def child(self, key: str, at: Location) -> "Part":
        """The object or property that was read at this place."""
        if found := next((item for item in self._items(key) if item.at == at), None):
            return Part(found)
        message = "This contract is not in the shape of ODCS 3, so nothing can be added to it"
        raise CannotProceed.because(at, "older-contract", message, "Run `dbt-odcs migrate` first.")

    def inside(self, key: str) -> "Part":
        """The mapping under this key, which is made if it is missing."""
        if not isinstance(self.node.get(key), Map):
            self.set(key, {})
        return Part(self.node[key])

    def property_named(self, name: str) -> "Part":
        found = next((item for item in self._items("properties") if item.get("name") == name), None)
        return Part(found or self.append("properties", {"name": name}))

    def set(self, key: str, value: Any) -> None:
        is_new = key not in self.node
        self.node.put(key, self._node_of(value), self.node.key_at.get(key, self._nowhere))
        if is_new and key in _ORDER:
            keys, later = list(self.node)[:-1], _ORDER[_ORDER.index(key) + 1 :]
            first = next((index for index, other in enumerate(keys) if index and other in later), len(keys))
            for other in keys[first:]:
                self.node[other] = self.node.pop(other)

    def append(self, key: str, value: Any) -> Any:
        """Adds an item to a list, and gives its node."""
        present = self.node.get(key)
        if not isinstance(present, Seq):
            self.set(key, [] if present is None else [to_data(present)])
        self.node[key].add(self._node_of(value), self._nowhere)
        return self.node[key][-1]

    def include(self, key: str, value: Any) -> None:
        """Adds an item to a list, unless it is there."""
        if value not in as_list(to_data(self.node.get(key))):
            self.append(key, value)

    def set_option(self, name: str, value: Any) -> None:
        self._options().set(name, value)

    def add_constraint(self, constraint: Mapping[str, Any]) -> None:
        self._options().include("constraints", constraint)

    def set_config(self, key: str, value: Any) -> None:
        self._options().inside("config").set(key, value)

    def _options(self) -> "Part":
        ours = [item for item in self._items("customProperties") if str(item.get("property")).lower() == "dbt"]
        holder = ours[-1] if ours else self.append("customProperties", {"property": "dbt", "value": {}})
        return Part(holder["value"])

    def _items(self, key: str) -> Iterator[Map]:
        value = self.node.get(key)
        return (item for item in (value if isinstance(value, Seq) else [value]) if isinstance(item, Map))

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


def _copy(node: Any) -> Any:
    """Aliases share their nodes, and an addition is meant for one of them only."""
    if isinstance(node, Map):
        return mapping_of(node.at, [(key, _copy(value), at) for key, value, at in entries_of(node)])
    if isinstance(node, Seq):
        return list_of(node.at, [(_copy(item), at) for item, at in node.located()])
    return node
