"""YAML or JSON as mappings and lists that know their lines, with every scalar as it was typed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import yaml

from dbt_odcs.diagnostics import CannotProceed, Location

MAX_BYTES = 16 * 1024 * 1024
MAX_DEPTH = 64
MAX_VALUES = 2_000_000  # more than 16 MB of a real contract holds; it bounds memory
MAX_ALIASED_VALUES = 200_000
MAX_ALIASED_CHARACTERS = 4 * MAX_BYTES

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"-?(0|[1-9][0-9]*)?(\.[0-9]+([eE][-+]?[0-9]{1,2})?|(?<=[0-9])[eE][-+]?[0-9]{1,2})")
_JSON_SURROGATE_PAIR = re.compile(rb"\\\\|\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE)
_HARD_TO_SEE = {
    rb"^ *\t[^\"]*$": "Indent with spaces, not tabs.",
    rb"(^ *|:)\xc2\xa0": "Replace the no-break space with a plain one.",
    rb"^```": "Remove the Markdown fence.",
    rb"^\s*//": "Remove the `//` comment.",
}


class Plain(str):
    """An unquoted scalar. Only its reader knows whether `1.10`, `007` or `no` is text."""

    __slots__ = ()


class Map(dict[str, Any]):
    __slots__ = ("at", "key_at")

    def __init__(self, at: Location) -> None:
        self.at = at
        self.key_at: dict[str, Location] = {}

    def put(self, key: str, value: Any, at: Location) -> None:
        self[key] = value
        self.key_at[key] = at

    def where(self, key: str) -> Location:
        return self.key_at.get(key, self.at)


class Seq(list[Any]):
    __slots__ = ("at", "item_at")

    def __init__(self, at: Location) -> None:
        self.at = at
        self.item_at: list[Location] = []

    def add(self, value: Any, at: Location) -> None:
        self.append(value)
        self.item_at.append(at)

    def located(self) -> Iterable[tuple[Any, Location]]:
        return zip(self, self.item_at, strict=True)


Entry = tuple[str, Any, Location]


def mapping_of(at: Location, entries: Iterable[Entry] = (), /, **values: Any) -> Map:
    """Keywords whose value is None are left out."""
    node = Map(at)
    for key, value, where in (*entries, *((key, value, at) for key, value in values.items() if value is not None)):
        node.put(key, value, where)
    return node


def list_of(at: Location, items: Iterable[tuple[Any, Location]]) -> Seq:
    node = Seq(at)
    for value, where in items:
        node.add(value, where)
    return node


def entries_of(node: Map) -> list[Entry]:
    return [(key, value, node.where(key)) for key, value in node.items()]


def follow(document: Map, path: Iterable[str | int]) -> tuple[Any, Location, str]:
    """The value at the path, its place, and the last key on the way."""
    node: Any = document
    at, key = document.at, ""
    for step in path:
        if isinstance(node, Seq):
            node, at = node[int(step)], node.item_at[int(step)]
        else:
            key = str(step)
            node, at = node[key], node.where(key)
    return node, at, key


def identical(first: Any, second: Any) -> bool:
    """Equal, and with the same quoting where quotes matter."""
    if isinstance(first, dict) and isinstance(second, dict):
        return list(first) == list(second) and all(identical(value, second[key]) for key, value in first.items())
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(identical, first, second))
    return type(first) is type(second) and first == second


def to_data(value: Any) -> Any:
    """Plain data, with unquoted numbers and booleans read as JSON would read them."""
    if isinstance(value, dict):
        return {key: to_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [to_data(item) for item in value]
    if not isinstance(value, Plain):
        return value
    if value in _BOOLEANS:
        return _BOOLEANS[value]
    if _INTEGER.fullmatch(value):
        return int(value)
    return float(value) if _FLOAT.fullmatch(value) else str(value)


def parse_documents(content: bytes | str, path: str, *, last_key_wins: bool = False) -> list[Any]:
    """Every document of a file. Raises CannotProceed for bad syntax and for input past the limits.

    `last_key_wins` is for dbt's own files, where dbt allows a repeated key.
    """
    if len(content) > MAX_BYTES:
        raise _past_limit(Location(path), "The file is larger than 16 MB", "Split it into several contracts.")
    if isinstance(content, bytes) and content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        content = _JSON_SURROGATE_PAIR.sub(_as_yaml_escape, content)
    try:
        return _Builder(path, last_key_wins, _values_to_read(content)).build(yaml.parse(content, yaml.CSafeLoader))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        at = Location(path, mark.line + 1, mark.column + 1) if mark else Location(path)
        if "nesting depth" in (error.problem or ""):  # the scanner reads ahead, and has a limit of its own
            raise _too_deep(at) from None
        start = f" from line {error.context_mark.line + 1}" if error.context and error.context_mark else ""
        message = f"This is not valid YAML: {' '.join(filter(None, [error.problem, error.context]))}{start}"
        raise CannotProceed.because(at, "yaml-syntax", message, _syntax_hint(content, at.line)) from None
    except (yaml.YAMLError, UnicodeError) as error:
        message = f"The file is not readable text: {str(error).splitlines()[0]}"
        raise CannotProceed.because(Location(path), "file-encoding", message, "Save it as UTF-8.") from None


def _values_to_read(content: bytes | str) -> int:
    """Returns how many values to read before refusing the file.

    Parsing up to the limit takes many seconds, so the punctuation is counted first. If that suggests too many values,
    and the start of the file confirms it, the rest is not read.
    """
    if len(content) <= MAX_VALUES:
        return MAX_VALUES
    text = content if isinstance(content, bytes) else content.encode(errors="replace")
    quoted_keys = text.count(b'":')
    keys = sum(map(text.count, (b": ", b":\n", b":\r"))) - text.count(b'": ')
    # A key's colon announces its value; the key itself follows a bracket, a comma or the end of a line.
    block_keys = min(keys, text.count(b"\n") - text.count(b"}\n") - text.count(b"}\r"))
    marks = quoted_keys + keys + block_keys + sum(map(text.count, (b",", b"[", b"{", b"- ", b"-\n", b"-\r")))
    return MAX_VALUES if marks <= MAX_VALUES else MAX_VALUES // 100


def _syntax_hint(content: bytes | str, line: int) -> str:
    """Names the causes that are hard to see. The parser may notice one a line late."""
    lines = (content if isinstance(content, bytes) else content.encode()).split(b"\n", line)[max(line - 2, 0) : line]
    hints = (hint for sign, hint in _HARD_TO_SEE.items() for text in lines if re.search(sign, text))
    return next(hints, "Check the indentation and the quotes.")


def _as_yaml_escape(match: re.Match[bytes]) -> bytes:
    """JSON writes an emoji as two escapes, which YAML refuses."""
    if not match[1]:
        return match[0]
    return b"\\U%08x" % ord(bytes.fromhex((match[1] + match[2]).decode()).decode("utf-16-be"))


def _past_limit(at: Location, message: str, hint: str) -> CannotProceed:
    return CannotProceed.because(at, "input-limit", message, hint)


def _too_deep(at: Location) -> CannotProceed:
    return _past_limit(at, f"The file nests more than {MAX_DEPTH} levels deep", "Flatten it.")


@dataclass(slots=True)
class _Open:
    """A collection whose end has not been read yet."""

    node: Map | Seq
    anchor: str | None
    values_before: int
    characters_before: int
    height: int = 1
    key: tuple[str, Location] | None = None
    merged: list[Map] = field(default_factory=list)


class _Builder:
    """Builds from parser events, as the C composer recurses without a limit and would crash on deep input."""

    def __init__(self, path: str, last_key_wins: bool, max_values: int) -> None:
        self.max_values = max_values
        self.path = path
        self.last_key_wins = last_key_wins
        self.documents: list[Any] = []
        self.stack: list[_Open] = []
        self.anchors: dict[str, tuple[Any, int, int, int]] = {}  # node, values, characters, height
        self.values = self.characters = self.aliased_values = self.aliased_characters = 0

    def build(self, events: Iterable[Any]) -> list[Any]:
        for event in events:
            kind = type(event)
            if kind is yaml.ScalarEvent:
                self._scalar(event)
            elif kind is yaml.MappingStartEvent:
                self._open(Map(self._at(event)), event.anchor)
            elif kind is yaml.SequenceStartEvent:
                self._open(Seq(self._at(event)), event.anchor)
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                self._close()
            elif kind is yaml.AliasEvent:
                self._alias(event)
        return self.documents

    def _at(self, event: Any) -> Location:
        mark = event.start_mark
        return Location(self.path, mark.line + 1, mark.column + 1)

    def _scalar(self, event: Any) -> None:
        value = event.value
        self.values += 1
        self.characters += len(value)
        if not event.style and event.tag != "tag:yaml.org,2002:str":
            value = None if value in _NULLS else Plain(value)
        if event.anchor:
            self.anchors[event.anchor] = (value, 1, len(event.value), 0)
        self._place(value, self._at(event), event.value)

    def _open(self, node: Map | Seq, anchor: str | None) -> None:
        self._check_depth(1, node.at)
        self.stack.append(_Open(node, anchor, self.values, self.characters))
        self.values += 1

    def _close(self) -> None:
        done = self.stack.pop()
        if isinstance(done.node, Map):
            for source in done.merged:
                for key, value in source.items():
                    if key not in done.node:
                        done.node.put(key, value, source.where(key))
        if done.anchor:
            size = (self.values - done.values_before, self.characters - done.characters_before)
            self.anchors[done.anchor] = (done.node, *size, done.height)
        self._grow(done.height)
        self._place(done.node, done.node.at, None)

    def _alias(self, event: Any) -> None:
        at = self._at(event)
        if event.anchor not in self.anchors:
            message = f"The alias `*{event.anchor}` has no finished anchor above it"
            raise CannotProceed.because(at, "yaml-syntax", message, "Define the anchor first, or quote the value.")
        node, values, characters, height = self.anchors[event.anchor]
        self.values += values
        self.characters += characters
        self.aliased_values += values
        self.aliased_characters += characters
        if self.aliased_values > MAX_ALIASED_VALUES or self.aliased_characters > MAX_ALIASED_CHARACTERS:
            message = f"Aliases expand to more than {MAX_ALIASED_VALUES:,} values or 64 MB"
            raise _past_limit(at, message, "Use fewer nested aliases.")
        self._check_depth(height, at)
        self._grow(height)
        self._place(node, at, node if isinstance(node, str) else None)

    def _check_depth(self, height: int, at: Location) -> None:
        if len(self.stack) + height > MAX_DEPTH:
            raise _too_deep(at)

    def _grow(self, child_height: int) -> None:
        if self.stack:
            self.stack[-1].height = max(self.stack[-1].height, child_height + 1)

    def _place(self, value: Any, at: Location, text: str | None) -> None:
        if self.values > self.max_values:
            raise _past_limit(at, f"The file has more than {MAX_VALUES:,} values", "Split it into several contracts.")
        if not self.stack:
            self.documents.append(value)
            return
        parent = self.stack[-1]
        if isinstance(parent.node, Seq):
            parent.node.add(value, at)
        elif parent.key is not None:
            (key, key_at), parent.key = parent.key, None
            self._put(parent, parent.node, key, key_at, value)
        elif text is None:
            hint = "Put quotes around text that starts with `{` or `[`."
            raise CannotProceed.because(at, "yaml-syntax", "A key must be text, not a mapping or a list", hint)
        else:
            parent.key = (str(text.strip()), at)

    def _put(self, parent: _Open, mapping: Map, key: str, at: Location, value: Any) -> None:
        if key == "<<":
            sources = value if isinstance(value, Seq) else [value]
            if not all(isinstance(source, Map) for source in sources):
                raise CannotProceed.because(at, "yaml-syntax", "`<<` merges only mappings", "Alias a mapping.")
            parent.merged += sources
        elif key not in mapping or self.last_key_wins:
            mapping.put(key, value, at)
        elif mapping[key] != value:
            message = f"`{key}` is also set on line {mapping.where(key).line}, to a different value"
            raise CannotProceed.because(at, "repeated-key", message, "Keep one of the two.")
