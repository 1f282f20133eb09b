"""Edits a YAML or JSON file: change its documents through `Part`, then ask for the content.

    editor = Editor(content, "dbt_project.yml")
    editor.document().inside("vars").inside("dbt_odcs").include("adapters", "postgres")
    content = editor.spliced()

Either result keeps the file's comments, encoding and line ends, and is read back before it is given.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.odcs.document import Map, identical, parse_documents, to_data
from dbt_odcs.odcs.editing.layout import rewritings
from dbt_odcs.odcs.editing.parts import Part, copy_of
from dbt_odcs.odcs.editing.source import Source
from dbt_odcs.odcs.editing.splicing import Splicer


class Editor:
    def __init__(self, content: bytes, path: str, *, last_key_wins: bool = False) -> None:
        """`last_key_wins` is for dbt's own files, where dbt allows a repeated key."""
        self._content, self._path, self._last_key_wins = content, path, last_key_wins
        self._encoding = json.detect_encoding(content)
        self.originals = parse_documents(content, path, last_key_wins=last_key_wins)
        self.documents = [copy_of(document) for document in self.originals]

    @cached_property
    def source(self) -> Source:
        return Source(self._content.decode(self._encoding))

    def document(self, at: Location | None = None, order: Sequence[str] = ()) -> Part:
        """The document that starts at or above this place. Without a place, the first document."""
        return Part(self.documents[self._index(at) if at else 0], order)

    def only(self, at: Location) -> "Editor":
        """An editor for a file that has only the document at this place."""
        starts = [0, *(start - len(self.source.before(start)) for start in self.source.document_starts[1:]), None]
        index = self._index(at)
        return Editor(self.source.text[starts[index] : starts[index + 1]].encode(self._encoding), self._path)

    def spliced(self, *, keep_comments: bool = False) -> bytes:
        """Returns the content with every byte outside the changed entries intact.

        `keep_comments` keeps the comments inside removed entries.
        """
        # A kept comment that is indented deeply could become a line of a block of text above it.
        keeping = (Splicer(self.source, "keep"), Splicer(self.source, "outdent"))
        splicers = keeping if keep_comments else (Splicer(self.source, "drop"),)
        if result := self._first_faithful(each.text(self.originals, self.documents) for each in splicers):
            return result
        message, hint = "This file cannot be edited without changing something else", "Write out its YAML aliases."
        raise CannotProceed.because(Location(self._path), "cannot-edit", message, hint)

    def rewritten(self) -> bytes:
        """Returns the content for an edit that moves or re-nests keys.

        Comments follow their keys, and aliases are expanded where necessary.
        """
        if result := self._first_faithful(rewritings(self.source, self.originals, self.documents)):
            return result
        message = "The file's layout cannot be kept through the change"
        hint = "Reformat it as plain block YAML, and try again."
        raise CannotProceed.because(Location(self._path), "cannot-migrate", message, hint)

    def _index(self, at: Location) -> int:
        return max(index for index, each in enumerate(self.originals) if isinstance(each, Map) and each.at <= at)

    def _first_faithful(self, texts: Iterable[str]) -> bytes | None:
        if identical(self.originals, self.documents):
            return self._content
        # A block scalar at the very end of a file gains a line end when something is added after it.
        is_cut_short = not self.source.text.endswith(("\n", "\r"))
        for result in (text.encode(self._encoding) for text in texts):
            with suppress(CannotProceed):
                read = parse_documents(result, self._path, last_key_wins=self._last_key_wins)
                if _says_the_same(read, self.documents, is_cut_short):
                    return result
        return None


def _says_the_same(first: Any, second: Any, trims: bool) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_says_the_same(first[key], second[key], trims) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(
            _says_the_same(*each, trims) for each in zip(first, second, strict=True)
        )
    is_trimmed = trims and isinstance(second, str) and first == f"{second}\n"
    return is_trimmed or bool(first == second and to_data(first) == to_data(second))
