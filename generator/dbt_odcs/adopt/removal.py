"""Finds entries in a hand-written YAML file, and cuts them out. Every other byte, and every comment, stays."""

import json
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from typing import Any

import yaml

from dbt_odcs.adopt.entries import Written, as_json_data
from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.migrate.source import Source
from dbt_odcs.odcs.spans import LINE_END, Span, spans

Key = tuple[str | None, str]  # a source's name, or None for a model; then the model's or table's name
_Path = tuple[str | int, ...]
_Cut = tuple[int, int, str]  # from, to, and the text that goes there

_BOM = "\ufeff"
_COMMA = re.compile(r"(?:\s|#[^\r\n]*[\r\n])*,")
_DASH = re.compile(r" *-(\s|$)")


class PropertiesFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._text = text.removeprefix(_BOM)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._line_starts = [0, *(match.end() for match in LINE_END.finditer(self._text))]
        try:
            self._data = _load(self._text)
        except (yaml.YAMLError, ValueError) as error:
            message = f"dbt cannot read this file: {' '.join(str(error).split())}"
            raise CannotProceed.because(Location(path), "yaml-syntax", message, "Correct it.") from None
        self._places = list(_places(self._data))

    def find(self, key: Key, at: Location) -> Written:
        paths = [path for found, path in self._places if found == key]
        if len(paths) != 1:
            message = f"The file describes `{key[1]}` {len(paths)} times"
            raise CannotProceed.because(at, "described-twice", message, "dbt takes one entry; merge them.")
        source = _follow(self._data, paths[0][:2]) if key[0] else {}
        header = {name: value for name, value in source.items() if name != "tables"}
        return Written(at, _follow(self._data, paths[0]), header)

    def without(self, keys: Collection[Key]) -> str | None:
        """The new text, which is read back and compared. None where neither an entry nor a comment is left."""
        doomed: dict[_Path, list[int]] = {}
        expected = as_json_data(self._data)
        for key, path in reversed(self._places):
            if key in keys:
                doomed.setdefault(path[:-1], []).append(int(path[-1]))
                del _follow(expected, path[:-1])[path[-1]]
        self._source = Source(LINE_END.sub("\n", self._text), [])
        has_comments = any(map(self._source.comment, range(1, len(self._source.lines))))
        if not has_comments and not any(value for name, value in expected.items() if name != "version"):
            return None
        root = spans(self._text)[0].children[0]
        # A comment that is indented deeply would become a line of a block of text above it.
        for keeps_indentation in (True, False):
            text = self._text
            for start, end, replacement in sorted(self._cuts(root, doomed, keeps_indentation), reverse=True):
                text = text[:start] + replacement + text[end:]
            try:
                if _load(text) | {"anchors": None} == expected | {"anchors": None}:
                    return self._bom + text
            except yaml.YAMLError:
                continue
        raise self._entangled()

    def _entangled(self) -> CannotProceed:
        message = "An entry cannot be removed from this file without changing others that share its YAML"
        hint = "Write out the alias or merge key that holds the list of entries."
        return CannotProceed.because(Location(self.path), "entangled-entry", message, hint)

    def _cuts(self, root: Span, doomed: dict[_Path, list[int]], keeps_indentation: bool) -> Iterator[_Cut]:
        removed = []
        for path, indexes in doomed.items():
            key, sequence = self._sequence(root, path)
            for item in (sequence.children[index] for index in indexes):
                removed.append(item)
                yield from self._flow_cuts(item) if sequence.in_brackets else [self._block_cut(item, keeps_indentation)]
            if len(indexes) == len(sequence.children) and not sequence.in_brackets:
                colon = self._text.index(":", key.end) + 1
                yield colon, colon, " []"
        yield from self._rescued_anchors(root, removed, {str(path[0]) for path in doomed})

    def _sequence(self, root: Span, path: _Path) -> tuple[Span, Span]:
        key = span = root
        for step in path:
            if isinstance(step, int):
                span = span.children[step]
            elif (index := _key_index(span, step)) is not None:
                key, span = span.children[index : index + 2]
            if not span.children or (isinstance(step, str) and getattr(key.event, "value", None) != step):
                raise self._entangled()
        return key, span

    def _line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) - 1

    def _line_text(self, line: int) -> str:
        return self._text[self._line_starts[line] : self._line_end(line)]

    def _line_end(self, line: int) -> int:
        return self._line_starts[line + 1] if line + 1 < len(self._line_starts) else len(self._text)

    def _block_cut(self, item: Span, keeps_indentation: bool) -> _Cut:
        first, last = self._line(item.start), self._line(item.end)
        while first and not _DASH.match(self._line_text(first)):
            first -= 1
        kept = []
        for line in range(first, last + 1):
            if comment := self._source.comment(line + 1):
                margin = re.findall(r"^\s*", self._line_text(line if keeps_indentation else first))[0]
                kept.append(margin + comment + self._newline)
        # Of the blank lines on both sides, one stays.
        if not kept and first and not self._line_text(first - 1).strip():
            follows = last + 1 < len(self._line_starts) and not self._line_text(last + 1).strip()
            last += follows
        return self._line_starts[first], self._line_end(last), "".join(kept)

    def _flow_cuts(self, item: Span) -> Iterator[_Cut]:
        comments = (self._source.comment(line + 1) for line in range(self._line(item.start), self._line(item.end)))
        margin = self._newline + " " * item.event.start_mark.column
        yield item.start, item.end, "".join(f" {comment}{margin}" for comment in comments if comment)
        if comma := _COMMA.match(self._text, item.end):
            yield comma.end() - 1, comma.end(), ""

    def _rescued_anchors(self, root: Span, removed: list[Span], sections: set[str]) -> Iterator[_Cut]:
        """An anchor that other entries use moves to `anchors`, the key that dbt sets aside for this."""
        gone = {id(span) for item in removed for span in item.walk()}
        aliases = [span for span in root.walk() if isinstance(span.event, yaml.AliasEvent)]
        used = {span.event.anchor for span in aliases if id(span) not in gone}
        defined = [span for span in root.walk() if id(span) in gone and not isinstance(span.event, yaml.AliasEvent)]
        if not (names := [span.event.anchor for span in defined if span.event.anchor in used]):
            return
        if (index := _key_index(root, "anchors")) is not None:
            event, head = root.children[index + 1].event, ""
            indent = event.start_mark.column
        else:
            event, head = root.children[min(_key_index(root, name) or 0 for name in sections)].event, "anchors:"
            indent = event.start_mark.column + 2
        values = _anchored_values(self._text)
        lines = [f"{' ' * indent}- &{name} {json.dumps(values[name], ensure_ascii=False)}" for name in names]
        start = self._line_starts[event.start_mark.line]
        yield start, start, "".join(line + self._newline for line in (head, *lines) if line)


def _key_index(span: Span, name: str) -> int | None:
    """Among its children; dbt takes the last."""
    keys = [getattr(child.event, "value", None) for child in span.children[::2]]
    return max((2 * index for index, key in enumerate(keys) if key == name), default=None)


def _load(text: str) -> dict[str, Any]:
    data = as_json_data(yaml.load(text, yaml.CSafeLoader))
    return data if isinstance(data, dict) else {}


def _anchored_values(text: str) -> dict[str, Any]:
    """Only PyYAML's Python loader shows its anchors, and only until the document ends."""
    loader: Any = yaml.SafeLoader(text)
    while not loader.check_event(yaml.NodeEvent):
        loader.get_event()
    loader.compose_node(None, None)
    return {name: as_json_data(loader.construct_object(node, deep=True)) for name, node in loader.anchors.items()}


def _follow(data: Any, path: _Path) -> Any:
    for step in path:
        data = data[step]
    return data


def _places(data: dict[str, Any]) -> Iterator[tuple[Key, _Path]]:
    for index, model in _named(data, "models"):
        yield (None, str(model["name"])), ("models", index)
    for index, source in _named(data, "sources"):
        for position, table in _named(source, "tables"):
            yield (str(source["name"]), str(table["name"])), ("sources", index, "tables", position)


def _named(holder: dict[str, Any], key: str) -> list[tuple[int, dict[str, Any]]]:
    entries = holder[key] if isinstance(holder.get(key), list) else []
    return [(index, entry) for index, entry in enumerate(entries) if isinstance(entry, dict) and "name" in entry]
