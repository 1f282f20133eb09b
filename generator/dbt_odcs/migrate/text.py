"""Writes changed documents back into their file. What did not change is copied, and comments follow their keys."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.migrate.scalars import block, inline
from dbt_odcs.migrate.source import Source, identical, same_data
from dbt_odcs.odcs.document import Map, Seq, parse_documents, to_data
from dbt_odcs.odcs.legacy.drafts import entries_of


def rewrite(content: bytes, file: Location, originals: list[Any], documents: list[Any]) -> bytes:
    """Keeps the file's encoding and line ends, and reads its own result back before it gives it."""
    encoding = json.detect_encoding(content)
    text = content.decode(encoding)
    for candidate in _candidates(text.replace("\r\n", "\n").replace("\r", "\n"), originals, documents):
        result = (candidate.replace("\n", "\r\n") if "\r\n" in text else candidate).encode(encoding)
        try:
            if same_data(parse_documents(result, file.path), documents):
                return result
        except CannotProceed:
            continue
    message = "The file's layout cannot be kept through the change"
    raise CannotProceed.because(file, "cannot-migrate", message, "Reformat it as plain block YAML, and try again.")


def _candidates(text: str, originals: list[Any], documents: list[Any]) -> Iterator[str]:
    if _is_json(text):
        yield _json(documents[0], "\n") + "\n"
        return
    source = Source(text, originals)
    # A copied alias fails where its anchor's place has changed; everything is then written out.
    for copies in (True, False):
        lines = source.lines.copy()
        for original, document, (first, last) in reversed(list(zip(originals, documents, source.extents, strict=True))):
            if not identical(original, document):
                lines[first : last + 1] = _Writer(source, copies).write(document, first, last)
        yield "\n".join(lines[1:]).rstrip("\n") + "\n"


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
    def __init__(self, source: Source, copies: bool) -> None:
        self.source = source
        self.copies = copies
        self.rows: list[_Row] = []

    def write(self, document: Map, first: int, last: int) -> list[str]:
        self._mapping(document, 0)
        self.rows.append(_Row("", last + 1))
        self._place_comments(first, last)
        return [line for row in self.rows for line in row.lines()][:-1]

    def _mapping(self, node: Map, indent: int) -> None:
        for key, value, at in entries_of(node):
            head = f"{' ' * indent}{inline(key)}:"
            if self.copies and (last := self.source.last_line(key, value, at)):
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
        is_as_written = node.at.line > key_at.line and isinstance(node, Seq) == self.source.starts_with(node.at, "-")
        return step if is_as_written and isinstance(node, Map) <= step <= 4 else 2

    def _on_one_line(self, value: Any, indent: int) -> str | None:
        if not isinstance(value, Map | Seq):
            return block(value, indent)
        if value and not self.source.starts_with(value.at, "{" if isinstance(value, Map) else "["):
            return None
        return text if len(text := _in_brackets(value)) <= 200 else None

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
