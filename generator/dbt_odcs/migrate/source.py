"""What a YAML text holds beside its data: comments, blank lines, and the lines that each key covers."""

import re
from typing import Any

import yaml

from dbt_odcs.diagnostics import Location
from dbt_odcs.odcs.document import Map, Seq, to_data

_COMMENT = re.compile(r"(?:^|\s)(#.*)")


def identical(first: Any, second: Any) -> bool:
    """Equal, and with the same quoting where quotes matter."""
    if isinstance(first, dict) and isinstance(second, dict):
        return list(first) == list(second) and all(identical(value, second[key]) for key, value in first.items())
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(identical, first, second))
    return type(first) is type(second) and first == second


def same_data(first: Any, second: Any) -> bool:
    return bool(first == second and to_data(first) == to_data(second))


class Source:
    """Lines count from 1, as in locations."""

    def __init__(self, text: str, originals: list[Any]) -> None:
        self.lines = ["", *re.split("[\n\x85\u2028\u2029]", text)]
        self.extents: list[tuple[int, int]] = []  # the first and last line of each document
        self._last_lines: dict[tuple[int, int], int] = {}  # by the place of a key in a block mapping
        self._code_ends: dict[int, int] = {}  # the column after the last scalar, alias or bracket of a line
        self._entries: dict[Location, tuple[str, Any]] = {}
        self._read_events(text)
        for original in originals:
            self._index(original)

    def comment(self, line: int) -> str | None:
        match = _COMMENT.search(self.lines[line][self._code_ends.get(line, 0) :])
        return match[1] if match else None

    def holds_no_data(self, line: int) -> bool:
        return line not in self._code_ends and self.lines[line].lstrip()[:1] in ("", "#")

    def starts_with(self, at: Location, character: str) -> bool:
        return self.lines[at.line][at.column - 1 :].startswith(character)

    def last_line(self, key: str, value: Any, at: Location) -> int | None:
        """Where this entry ends, if the text at `at` says just this."""
        written_key, written = self._entries.get(at, (None, None))
        return self._last_lines.get((at.line, at.column)) if key == written_key and identical(value, written) else None

    def _index(self, node: Any) -> None:
        if isinstance(node, Map):
            self._entries |= {node.where(key): (key, value) for key, value in node.items()}
        for child in node.values() if isinstance(node, Map) else node if isinstance(node, Seq) else ():
            self._index(child)

    def _read_events(self, text: str) -> None:
        stack: list[tuple[Any, list[tuple[int, int]]]] = []  # a collection's start, and the places of its children
        first = last = 0
        event: Any
        for event in yaml.parse(text, yaml.CSafeLoader):
            line, column = event.start_mark.line + 1, event.start_mark.column + 1
            if isinstance(event, yaml.NodeEvent):
                first = first if stack else line
                if stack:
                    stack[-1][1].append((line, column))
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append((event, []))
                continue
            if isinstance(event, yaml.CollectionEndEvent):
                last = line if stack.pop()[0].flow_style else last
            elif isinstance(event, yaml.NodeEvent):
                last = max(last, self._cover(event))
            else:
                continue
            if not stack:
                self.extents.append((first, last))
                continue
            start, places = stack[-1]
            if isinstance(start, yaml.MappingStartEvent) and not start.flow_style and not len(places) % 2:
                self._last_lines[places[-2]] = last

    def _cover(self, event: Any) -> int:
        """Marks the text of a scalar or an alias as no comment, and gives its last line."""
        first, last = event.start_mark.line + 1, event.end_mark.line + 1
        is_block = getattr(event, "style", None) in ("|", ">")
        if is_block:
            last -= not self.lines[last][: event.end_mark.column].strip()
            while last > first and not self.lines[last].strip():
                last -= 1
        for line in range(first + is_block, last + 1):
            self._code_ends[line] = len(self.lines[line]) if is_block or line < last else event.end_mark.column
        return int(last)
