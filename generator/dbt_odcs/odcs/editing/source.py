"""What a YAML or JSON text holds beside its data: where each node is written, and the comments between them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

_LINE_END = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_JSON_SURROGATE = re.compile(r"\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)(#.*)")


@dataclass(slots=True)
class Span:
    """Where a node is written. A mapping's children are its keys and values in turn."""

    event: Any
    start: int
    end: int
    children: "list[Span]" = field(default_factory=list)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.event, yaml.MappingStartEvent)

    @property
    def in_brackets(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    @property
    def entries(self) -> "list[tuple[Span, Span]]":
        """The first and the last node of each entry."""
        if self.is_mapping:
            return list(zip(self.children[::2], self.children[1::2], strict=True))
        return [(item, item) for item in self.children]

    def walk(self) -> "Iterator[Span]":
        yield self
        for child in self.children:
            yield from child.walk()


class Source:
    """Lines count from 1, as in locations. Other numbers are offsets in the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self.lines = ["", *_LINE_END.split(text)]
        self.line_starts = [0, 0, *(found.end() for found in _LINE_END.finditer(text)), len(text)]
        self.documents: list[Span] = []
        self.document_starts: list[int] = []
        self._code_ends: dict[int, int] = {}  # the column after the last scalar or alias of a line
        self._read_events()

    def line(self, offset: int) -> int:
        return min(bisect_right(self.line_starts, offset), len(self.lines)) - 1

    def line_end(self, offset: int) -> int:
        return self.line_starts[line := self.line(offset)] + len(self.lines[line])

    def before(self, offset: int) -> str:
        """The text from the start of its line."""
        return self.text[self.line_starts[self.line(offset)] : offset]

    def comment(self, line: int) -> str | None:
        match = _COMMENT.search(self.lines[line][self._code_ends.get(line, 0) :])
        return match[1] if match else None

    def holds_no_data(self, line: int) -> bool:
        return line not in self._code_ends and self.lines[line].lstrip()[:1] in ("", "#")

    def _read_events(self) -> None:
        stack = [Span(None, 0, 0, self.documents)]
        event: Any
        for event in yaml.parse(_JSON_SURROGATE.sub(r"\\u0020", self.text), yaml.CSafeLoader):
            start, end = (self.line_starts[mark.line + 1] + mark.column for mark in (event.start_mark, event.end_mark))
            if isinstance(event, yaml.DocumentStartEvent):
                self.document_starts.append(start)
            elif isinstance(event, yaml.CollectionEndEvent):
                done = stack.pop()
                done.end = end if done.in_brackets else done.children[-1].end
            elif isinstance(event, yaml.NodeEvent):
                # A block scalar takes the blank lines after it.
                stack[-1].children.append(span := Span(event, start, start + len(self.text[start:end].rstrip())))
                if isinstance(event, yaml.CollectionStartEvent):
                    stack.append(span)
                else:
                    self._mark_as_code(span)

    def _mark_as_code(self, span: Span) -> None:
        is_block, last = getattr(span.event, "style", None) in ("|", ">"), self.line(span.end)
        for line in range(self.line(span.start) + is_block, last + 1):
            self._code_ends[line] = len(self.lines[line]) if line < last else span.end - self.line_starts[last]
