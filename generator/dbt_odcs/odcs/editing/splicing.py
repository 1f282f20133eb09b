"""Turns the difference between two trees into small edits of the text, which leave every other byte as it is."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import yaml

from dbt_odcs.odcs.document import Map, Plain, Seq, identical, to_data
from dbt_odcs.odcs.editing.source import Source, Span

_Cut = tuple[int, int, str]  # from, to, and the text that goes there
_DASH = re.compile(r" *-(\s|$)")


@dataclass(frozen=True, slots=True)
class Splicer:
    """Makes the edits. It skips the contents of aliases and merge keys, so its result must be read back."""

    source: Source
    comments: Literal["drop", "keep", "outdent"]  # of the entries that are removed

    def text(self, originals: list[Any], documents: list[Any]) -> str:
        trees = zip(self.source.documents, originals, documents, strict=True)
        cuts = [cut for span, old, new in trees for cut in self._cuts(None, span, old, new)]
        pieces, done = [], 0
        for start, end, text in sorted(cuts, key=lambda cut: cut[:2]):
            pieces += [self.source.text[done:start], text.replace("\n", self.source.newline)]
            done = max(done, end)
        return "".join(pieces) + self.source.text[done:]

    def _cuts(self, key: Span | None, span: Span, old: Any, new: Any) -> Iterator[_Cut]:
        if identical(old, new):
            return
        if not isinstance(old, Map | Seq) or type(old) is not type(new) or not old:
            style = getattr(span.event, "style", None)
            is_quoted = isinstance(to_data(new), str) and style in ("'", '"')
            text = _dump(new, default_style=style) if is_quoted else self._on_one_line(new)
            yield span.start, span.end, text if span.start < span.end else f" {text}"
        elif isinstance(span.event, yaml.CollectionStartEvent):
            yield from self._of_collection(key, span, old, new)

    def _of_collection(self, key: Span | None, span: Span, old: Any, new: Any) -> Iterator[_Cut]:
        entries = span.entries
        # An entry is known by its key, and an item by the place where it was read.
        if isinstance(old, Map):
            written = {str(getattr(name.event, "value", "")).strip(): index for index, (name, _) in enumerate(entries)}
            before, after = dict[Any, Any](old), list[tuple[Any, Any]](new.items())
        else:
            written = {at: index for index, at in enumerate(old.item_at)}
            before, after = dict(zip(old.item_at, old, strict=True)), list(zip(new.item_at, new, strict=True))
        previous = None
        for name, value in after:
            if name in before and name in written:
                previous = entries[written[name]]
                yield from self._cuts(previous[0] if span.is_mapping else None, previous[1], before[name], value)
            elif name not in before or not (isinstance(value, Map | Seq) or identical(value, before[name])):
                yield self._insertion(span, previous, {name: value} if span.is_mapping else [value])
        gone = {written[name] for name in before.keys() - dict(after).keys() if name in written}
        last_kept = max({*range(len(entries))} - gone, default=-1)
        for index in gone:
            yield self._from_brackets(span, index, last_kept) if span.in_brackets else self._from_block(span, index)
        if not new and not span.in_brackets and key:
            colon = self.source.text.index(":", key.end) + 1
            yield colon, colon, f" {self._on_one_line(new)}"

    def _insertion(self, span: Span, previous: tuple[Span, Span] | None, addition: Any) -> _Cut:
        if span.in_brackets:
            text = self._on_one_line(addition)[1:-1]
            if previous is None:
                return span.children[0].start, span.children[0].start, f"{text}, "
            margin = self.source.before(previous[0].start)
            return previous[1].end, previous[1].end, f",\n{margin}{text}" if margin.isspace() else f", {text}"
        start = self._entry_start(span, 0)
        newline = "\n" + " " * len(self.source.before(start))
        text = _dump(addition).replace("\n", newline)
        if previous is None:
            return start, start, text + newline
        return (end := self.source.line_end(previous[1].end)), end, newline + text

    def _from_block(self, span: Span, index: int) -> _Cut:
        source, start = self.source, self._entry_start(span, index)
        if source.before(start).strip():  # it shares its line with a dash
            return start, self._entry_start(span, min(index + 1, len(span.entries) - 1)), ""
        first, last = source.line(start), source.line(span.entries[index][1].end)
        kept = "".join(
            f"{re.findall(r'^ *', source.lines[line if self.comments == 'keep' else first])[0]}{comment}\n"
            for line, comment in self._comments(range(first, last + 1))
        )
        # Of the blank lines on both sides, one stays.
        if not kept and first > 1 and not source.lines[first - 1].strip():
            last += last + 1 < len(source.lines) and not source.lines[last + 1].strip()
        return source.line_starts[first], source.line_starts[last + 1], kept

    def _from_brackets(self, span: Span, index: int, last_kept: int) -> _Cut:
        """Cuts an item from a flow list, with the comma after it or, at the end of the list, the comma before it."""
        entries = span.entries
        start, end = entries[index][0].start, entries[index][1].end
        margin = " " * len(self.source.before(start))
        if index < last_kept:
            end = entries[index + 1][0].start
        elif index:
            start = entries[index - 1][1].end
        if last_kept < 0 and index == len(entries) - 1:
            end = span.end - 1
        comments = self._comments(range(self.source.line(start), self.source.line(end)))
        return start, end, "".join(f" {comment}\n{margin}" for _, comment in comments)

    def _entry_start(self, span: Span, index: int) -> int:
        start = (span.children[2 * index] if span.is_mapping else span.children[index]).start
        if span.is_mapping:
            return start
        if (before := self.source.before(start).rstrip()).endswith("-"):
            return self.source.line_starts[self.source.line(start)] + len(before) - 1
        line = next(line for line in range(self.source.line(start), 0, -1) if _DASH.match(self.source.lines[line]))
        return self.source.line_starts[line] + self.source.lines[line].index("-")

    def _comments(self, lines: Iterable[int]) -> list[tuple[int, str]]:
        return [(line, text) for line in lines if self.comments != "drop" and (text := self.source.comment(line))]

    def _on_one_line(self, value: Any) -> str:
        if self.source.text.lstrip().startswith("{"):
            return json.dumps(to_data(value), ensure_ascii=False)
        return _dump([value], default_flow_style=True)[1:-1]


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        """PyYAML would leave `1e3` bare, which a contract reads as a number."""
        if isinstance(data, str) and not isinstance(to_data(Plain(data)), str) and not self.default_style:
            return self.represent_scalar("tag:yaml.org,2002:str", data, "'")
        return super().represent_data(data)


def _dump(value: Any, **style: Any) -> str:
    text: str = yaml.dump(to_data(value), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100_000, **style)
    return text.rstrip("\n")
