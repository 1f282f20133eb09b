"""Writes changed documents back into their file. What did not change is copied, and comments follow their keys."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from dbt_odcs.diagnostics import Location
from dbt_odcs.odcs.document import Map, Seq, entries_of, identical, to_data
from dbt_odcs.odcs.editing.scalars import block, inline
from dbt_odcs.odcs.editing.source import Source, Span

_Written = dict[tuple[int, int], tuple[str, Any, int]]  # by the place of a key: itself, its value and its last line


def rewritings(source: Source, originals: list[Any], documents: list[Any]) -> Iterator[str]:
    """Yields two candidate texts.

    A copied alias fails if its anchor has moved, so the second has all aliases expanded.
    """
    if _is_json(source.text):
        yield _json(documents[0], source.newline) + source.newline
        return
    changed = [each for each in zip(source.documents, originals, documents, strict=True) if not identical(*each[1:])]
    for copies in (True, False):
        lines = source.lines.copy()
        for span, original, document in reversed(changed):
            first, last = source.line(span.start), source.line(span.end)
            writer = _Writer(source, _written(source, span, original) if copies else {})
            lines[first : last + 1] = writer.write(document, first, last)
        yield ("\n".join(lines[1:]).rstrip("\n") + "\n").replace("\n", source.newline)


def _written(source: Source, span: Span, node: Any) -> _Written:
    """The entries of block mappings, whose lines can be copied."""
    found: _Written = {}
    for index, (key, value) in enumerate(() if span.in_brackets else span.entries):
        name = str(getattr(key.event, "value", "")).strip()
        inner = node.get(name) if span.is_mapping else node[index]
        if span.is_mapping:
            found[key.event.start_mark.line + 1, key.event.start_mark.column + 1] = name, inner, source.line(value.end)
        if isinstance(inner, Map if value.is_mapping else Seq):
            found |= _written(source, value, inner)
    return found


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _json(value: Any, line_start: str) -> str:
    """Numbers keep the digits that were typed, which json.dumps would round."""
    inner = line_start + "  "
    if isinstance(value, dict) and value:
        entries = (f"{inner}{_json(key, inner)}: {_json(item, inner)}" for key, item in value.items())
        return "{" + ",".join(entries) + line_start + "}"
    if isinstance(value, list) and value:
        return "[" + ",".join(inner + _json(item, inner) for item in value) + line_start + "]"
    return str(value) if type(to_data(value)) in (int, float) else json.dumps(to_data(value), ensure_ascii=False)


@dataclass(slots=True)
class _Row:
    text: str
    line: int  # where it came from
    copied_to: int = 0  # the last line of the source that it copies
    above: list[str] = field(default_factory=list)
    comment: str = ""

    def lines(self) -> list[str]:
        first, *rest = self.text.split("\n")
        margin = first[: len(first) - len(first.lstrip())]
        return [*(line and margin + line for line in self.above), f"{first} {self.comment}".rstrip(" "), *rest]


class _Writer:
    def __init__(self, source: Source, written: _Written) -> None:
        self.source = source
        self.written = written
        self.rows: list[_Row] = []

    def write(self, document: Map, first: int, last: int) -> list[str]:
        self._mapping(document, 0)
        self.rows.append(_Row("", last + 1))
        self._place_comments(first, last)
        return [line for row in self.rows for line in row.lines()][:-1]

    def _mapping(self, node: Map, indent: int) -> None:
        for key, value, at in entries_of(node):
            head = f"{' ' * indent}{inline(key)}:"
            name, written, last = self.written.get((at.line, at.column), (None, None, 0))
            if name == key and identical(value, written):
                self.rows.append(_Row(self._copy(at, last, indent), at.line, last))
            elif (short := self._on_one_line(value, indent)) is not None:
                self.rows.append(_Row(f"{head} {short}", at.line))
            else:
                self.rows.append(_Row(head, at.line))
                self._collection(value, indent + self._step(value, at))

    def _collection(self, node: Map | Seq, indent: int) -> None:
        if isinstance(node, Map):
            self._mapping(node, indent)
            return
        for item, at in node.located():
            start = len(self.rows)
            if (short := self._on_one_line(item, indent)) is not None:
                self.rows.append(_Row(" " * (indent + 2) + short, at.line))
            else:
                self._collection(item, indent + 2)
            self.rows[start].text = " " * indent + "- " + self.rows[start].text[indent + 2 :]

    def _step(self, node: Map | Seq, key_at: Location) -> int:
        """The indentation that the author gave this collection."""
        step = node.at.column - key_at.column
        is_as_written = node.at.line > key_at.line and isinstance(node, Seq) == self._starts_with(node.at, "-")
        return step if is_as_written and isinstance(node, Map) <= step <= 4 else 2

    def _on_one_line(self, value: Any, indent: int) -> str | None:
        if not isinstance(value, Map | Seq):
            return block(value, indent)
        if value and not self._starts_with(value.at, "{" if isinstance(value, Map) else "["):
            return None
        return text if len(text := _in_brackets(value)) <= 200 else None

    def _starts_with(self, at: Location, character: str) -> bool:
        return self.source.lines[at.line][at.column - 1 :].startswith(character)

    def _copy(self, at: Location, last: int, indent: int) -> str:
        first, *rest = self.source.lines[at.line : last + 1]
        width = at.column - 1
        lines = [first[width:], *(line[:width].lstrip(" ") + line[width:] for line in rest)]
        return "\n".join(line and " " * indent + line for line in lines)

    def _place_comments(self, first: int, last: int) -> None:
        copied = {line for row in self.rows for line in range(row.line, row.copied_to + 1)}
        starts: dict[int, int] = {}
        for index, row in enumerate(self.rows):
            starts.setdefault(row.line, index)
        known = sorted(starts)
        for line in range(first, last + 1):
            comment, is_alone = self.source.comment(line), self.source.holds_no_data(line)
            if line in copied or not (comment or is_alone):
                continue
            index = starts[known[bisect_left(known, line)]]
            if comment and line in starts:
                while self.rows[index + 1].line == line:
                    index += 1
                self.rows[index].comment = comment
            elif comment or self.rows[index].above[-1:] != [""] or self.source.holds_no_data(line - 1):
                self.rows[index].above.append(comment or "")


def _in_brackets(value: Any) -> str:
    if isinstance(value, Map):
        return "{" + ", ".join(f"{_in_brackets(key)}: {_in_brackets(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Seq):
        return "[" + ", ".join(map(_in_brackets, value)) + "]"
    return inline(value, in_brackets=True)
