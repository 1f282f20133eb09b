"""Edits copies of mappings, as aliases and `$ref`s share the originals."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.odcs.document import Entry, Map, Plain, Seq, entries_of, list_of, mapping_of
from dbt_odcs.odcs.fields import Fields, parse_flag

API_VERSION = "v3.2.0"
NO_ENGINE = "unspecified"  # of a custom rule that `migrate` kept though it names none
TRUE, FALSE = Plain("true"), Plain("false")


def text_of(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


@dataclass(slots=True)
class Upgrade:
    """What the conversion of one document shares."""

    document: Map
    diagnostics: Diagnostics
    is_specification: bool = False
    older_keys: dict[str, Location] = field(default_factory=dict)
    server_types: tuple[str, ...] = ()
    service_levels: list[Map] = field(default_factory=list)  # from freshness rules
    referenced_values: int = 0
    referenced_characters: int = 0


class Draft:
    def __init__(self, original: Map, context: Upgrade) -> None:
        self.node = Map(original.at)
        self.node.update(original)
        self.node.key_at.update(original.key_at)
        self.context = context
        self._own_lists: dict[str, Seq] = {}

    def get(self, key: str) -> Any:
        return self.node.get(key)

    def text(self, key: str) -> str:
        return text_of(self.node.get(key))

    def items(self, key: str) -> list[tuple[Any, Location]]:
        return Fields(self.node, self.context.diagnostics).items(key)

    def mark(self, key: str) -> Location:
        """Records that `key` is not as ODCS 3 has it."""
        at = self.node.where(key)
        self.context.older_keys[key] = min(at, self.context.older_keys.get(key, at))
        return at

    def take(self, key: str) -> Any:
        if key in self.node:
            self.mark(key)
        return self.node.pop(key, None)

    def put(self, key: str, value: Any, at: Location) -> None:
        present = self.node.get(key)
        if present is None:
            self.node.put(key, value, at)
        elif value is not None and not _agree(present, value):
            message = f"This sets `{key}`, which line {self.node.where(key).line} sets to something else"
            self.context.diagnostics.error(at, "ambiguous-value", message, "Keep one of the two.")

    def replace(self, key: str, entries: Iterable[Entry]) -> None:
        """Puts `entries` where `key` stood."""
        keys = list(self.node)
        following = keys[keys.index(key) + 1 :]
        self.take(key)
        for entry in entries:
            self.put(*entry)
        self.move_to_end(following)

    def move_to_end(self, keys: Iterable[str]) -> None:
        for key in keys:
            if key in self.node:
                self.node[key] = self.node.pop(key)

    def lead_with(self, entries: Iterable[Entry]) -> None:
        others = list(self.node)
        for key, value, at in entries:
            self.node.put(key, value, self.node.where(key) if key in self.node else at)
        if len(self.node) > len(others):
            self.move_to_end(others)

    def rename(self, names: Mapping[str, str]) -> None:
        for old in [key for key in self.node if key in names]:
            self.replace(old, [(names[old], self.node[old], self.node.where(old))])

    def append(self, key: str, value: Any, at: Location) -> None:
        if key not in self._own_lists or self.node.get(key) is not self._own_lists[key]:
            self._own_lists[key] = list_of(getattr(self.get(key), "at", at), self.items(key))
            self.node.put(key, self._own_lists[key], self.node.key_at.get(key, at))
        self._own_lists[key].add(value, at)

    def put_inside(self, holder: str, key: str, value: Any, at: Location) -> None:
        """Sets a key inside the mapping `holder`. If that is not a mapping, it is left for the reader to report."""
        present = self.node.get(holder)
        if present is None or isinstance(present, Map):
            inner = Draft(Map(at) if present is None else present, self.context)
            inner.put(key, value, at)
            self.node.put(holder, inner.node, self.node.key_at.get(holder, at))

    def move_inside(self, holder: str, names: Mapping[str, str]) -> None:
        for key in [key for key in self.node if key in names]:
            self.put_inside(holder, names[key], self.take(key), self.node.where(key))

    def add_custom(self, name: str, value: Any, at: Location) -> None:
        self.append("customProperties", mapping_of(at, [("property", name, at), ("value", value, at)]), at)

    def keep_as_custom(self, keys: Iterable[str]) -> None:
        for key in [key for key in keys if key in self.node]:
            self.add_custom(key, self.take(key), self.node.where(key))

    def label(self, at: Location) -> None:
        self.lead_with([("apiVersion", Plain(API_VERSION), at), ("kind", Plain("DataContract"), at)])


def _agree(first: object, second: object) -> bool:
    flag = parse_flag(text_of(first))
    return first == second or (flag is not None and flag is parse_flag(text_of(second)))


def named_entries(node: Map, name_key: str) -> list[tuple[Any, Location]]:
    """A mapping by name, as the list that ODCS 3 has. A lone scalar is the entry's type."""
    entries = []
    for name, value, at in entries_of(node):
        if not isinstance(value, Seq):
            own = entries_of(value) if isinstance(value, Map) else [("type", value, at)] if value else []
            rest = [("title" if key == name_key else key, item, where) for key, item, where in own]
            value = mapping_of(at, [(name_key, name, at), *rest])
        entries.append((value, at))
    return entries


def convert_links(draft: Draft) -> None:
    links = draft.get("links")
    if isinstance(links, Map):
        for name, url, at in entries_of(draft.take("links")):
            draft.append("authoritativeDefinitions", mapping_of(at, type=name, url=url), at)
