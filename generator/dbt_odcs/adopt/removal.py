"""Finds entries in a hand-written YAML file, and cuts them out. Every other byte, and every comment, stays."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import yaml

from dbt_odcs.adopt.entries import Written, as_json_data
from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.odcs.editing import Editor
from dbt_odcs.odcs.editing.parts import Part
from dbt_odcs.odcs.editing.source import Source

Key = tuple[str | None, str]  # a source's name, or None for a model; then the model's or table's name
_FOR_EDITORS = re.compile(r"#\s*(yaml-language-server:|yamllint )")
_SECTIONS = ("models", "seeds", "snapshots")


class PropertiesFile:
    def __init__(self, path: str, text: str) -> None:
        self.path, self._text = path, text
        try:
            self._data = as_json_data(yaml.load(text, yaml.CSafeLoader))
        except (yaml.YAMLError, ValueError) as error:
            message = f"dbt cannot read this file: {' '.join(str(error).split())}"
            raise CannotProceed.because(Location(path), "yaml-syntax", message, "Correct it.") from None
        self._entries = list(_entries(self._data))

    def find(self, key: Key, at: Location) -> Written:
        found = [(holder, entry) for other, holder, entry in self._entries if other == key]
        if len(found) != 1:
            message = f"The file describes `{key[1]}` {len(found)} times"
            raise CannotProceed.because(at, "described-twice", message, "dbt takes one entry; merge them.")
        source, entry = found[0]
        return Written(at, entry, {name: value for name, value in source.items() if key[0] and name != "tables"})

    def without(self, keys: Collection[Key]) -> str | None:
        """The new text. With no entry left, that is just its comments, or None."""
        editor, starts = self._edit(self._text, keys)
        source, left = editor.source, editor.documents[0]
        if not any(value for name, value in left.items() if name != "version"):
            comments = filter(None, map(source.comment, range(1, len(source.lines))))
            kept = "".join(each.strip() + source.newline for each in comments if not _FOR_EDITORS.search(each))
            return self._text.removesuffix(source.text) + kept if kept else None
        if rescued := _with_rescued_anchors(source, starts):
            editor, _ = self._edit(self._text.removesuffix(source.text) + rescued, keys)
        try:
            return editor.spliced(keep_comments=True).decode()
        except CannotProceed:
            message = "An entry cannot be removed from this file without changing others that share its YAML"
            hint = "Write out the alias or merge key that holds the list of entries."
            raise CannotProceed.because(Location(self.path), "entangled-entry", message, hint) from None

    def _edit(self, text: str, keys: Collection[Key]) -> tuple[Editor, set[tuple[int, int]]]:
        """Removes the entries, and also returns the line and column of each one."""
        editor, starts = Editor(text.encode(), self.path, last_key_wins=True), set()
        for key, holder, entry in list(_entries(editor.documents[0])):
            if key in keys:
                lists = ("tables",) if key[0] else _SECTIONS
                name = next(each for each in lists if any(item is entry for item in _named(holder, each)))
                starts |= {(at.line, at.column) for item, at in holder[name].located() if item is entry}
                Part(holder).remove(name, Part(entry))
        return editor, starts


def _with_rescued_anchors(source: Source, starts: set[tuple[int, int]]) -> str | None:
    """An anchor that other entries use is copied to `anchors`, the key that dbt sets aside for this."""
    root = source.documents[0]
    removed = [
        span for span in root.walk() if (span.event.start_mark.line + 1, span.event.start_mark.column + 1) in starts
    ]
    gone = {id(span): span for item in removed for span in item.walk()}
    aliases = {id(span): span.event.anchor for span in root.walk() if isinstance(span.event, yaml.AliasEvent)}
    used = {name for each, name in aliases.items() if each not in gone}
    if not (
        names := [span.event.anchor for each, span in gone.items() if each not in aliases and span.event.anchor in used]
    ):
        return None
    if lists := [value for key, value in root.entries if getattr(key.event, "value", None) == "anchors"]:
        start, head = lists[-1].start, ""
    else:
        start, head = next(key.start for key, value in root.entries if value.end > removed[0].start), "anchors:"
    before, values = source.before(start), _anchored_values(source.text)
    margin = " " * (len(before) + 2 * bool(head))
    lines = [head, *(f"{margin}- &{name} {json.dumps(values[name], ensure_ascii=False)}" for name in names)]
    start -= len(before)
    return source.text[:start] + "".join(line + source.newline for line in lines if line) + source.text[start:]


def _anchored_values(text: str) -> dict[str, Any]:
    """Only PyYAML's Python loader shows its anchors, and only until the document ends."""
    loader: Any = yaml.SafeLoader(text)
    while not loader.check_event(yaml.NodeEvent):
        loader.get_event()
    loader.compose_node(None, None)
    return {name: as_json_data(loader.construct_object(node, deep=True)) for name, node in loader.anchors.items()}


def _entries(data: Any) -> Iterator[tuple[Key, Any, Any]]:
    """Yields each entry with the mapping whose list contains it."""
    for section in _SECTIONS:
        yield from (((None, str(entry["name"])), data, entry) for entry in _named(data, section))
    for source in _named(data, "sources"):
        for table in _named(source, "tables"):
            yield (str(source["name"]), str(table["name"])), source, table


def _named(holder: Any, key: str) -> list[Any]:
    entries = holder[key] if isinstance(holder, dict) and isinstance(holder.get(key), list) else []
    return [entry for entry in entries if isinstance(entry, dict) and "name" in entry]
