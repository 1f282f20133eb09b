"""Keeps Protobuf field numbers stable. The committed .proto file is their only record."""

import json
import re
from dataclasses import dataclass, field

_TEXT = r'"(?:[^"\\]|\\.)*"'
_OPENING = re.compile(r"(?:message|enum) (\w+) ?\{(\})?")
_ENTRY = re.compile(rf"(?:[^=]+ )?(\w+) ?= ?([0-9]{{1,9}})(?: ?\[(.*)\])?;(?: *//(?: ({_TEXT})$)?.*)?")
_JSON_NAME = re.compile(rf"json_name ?= ?({_TEXT})")
_RESERVED = re.compile(r'reserved ((?:[0-9]{1,9}|"\w+")(?:, ?(?:[0-9]{1,9}|"\w+"))*);')
_OTHER = re.compile(r"$|//|(syntax|package|import|option) ")
_KEPT_BY_PROTOBUF = range(19_000, 20_000)


class UnreadableLine(ValueError):
    """Its argument is the line's number."""


@dataclass(slots=True)
class Numbering:
    """The fields of one message, or the values of one enum."""

    entries: dict[str, tuple[str, int]] = field(default_factory=dict)  # name and number, by the contract's name
    reserved_numbers: set[int] = field(default_factory=set)
    reserved_names: set[str] = field(default_factory=set)

    @property
    def numbers(self) -> set[int]:
        return {number for _, number in self.entries.values()} | self.reserved_numbers

    def followed_by(self, names: dict[str, str]) -> "Numbering":
        """The numbering for these entries, given as Protobuf names by the contract's names."""
        entries, last = {}, max(self.numbers, default=0)
        for key, name in names.items():
            if key not in self.entries:
                last = _KEPT_BY_PROTOBUF.stop if last + 1 in _KEPT_BY_PROTOBUF else last + 1
            entries[key] = (name, self.entries[key][1] if key in self.entries else last)
        gone = [entry for key, entry in self.entries.items() if key not in names]
        return Numbering(
            entries,
            self.reserved_numbers | {number for _, number in gone},
            (self.reserved_names | {name for name, _ in gone}) - set(names.values()),
        )


def read_numberings(text: str) -> dict[tuple[str, ...], Numbering]:
    """Reads the numberings, by the names of the enclosing messages.

    It refuses text that it does not understand, such as a merge conflict.
    """
    found: dict[tuple[str, ...], Numbering] = {}
    scope: tuple[str, ...] = ()
    # `buf format` spreads several options over lines.
    text = re.sub(r"(?m)^(?! *//)(.* = [0-9]+ \[)\n((?:.*\n){1,4}?) *\];$", _joined, text)
    for position, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith("//") or (_OTHER.match(line) and not (scope and _ENTRY.fullmatch(line))):
            continue
        if opening := _OPENING.fullmatch(line):
            found[(*scope, opening[1])] = Numbering()
            scope += () if opening[2] else (opening[1],)
        elif scope and line == "}":
            scope = scope[:-1]
        elif scope and (reserved := _RESERVED.fullmatch(line)):
            found[scope].reserved_names.update(re.findall(r'"(\w+)"', reserved[1]))
            found[scope].reserved_numbers.update(map(int, re.findall(r'(?<![\w"])[0-9]+', reserved[1])))
        elif scope and (entry := _ENTRY.fullmatch(line)) and int(entry[2]) not in found[scope].numbers:
            json_name = _JSON_NAME.search(entry[3] or "")
            try:
                key = json.loads(json_name[1] if json_name else entry[4] or f'"{entry[1]}"')
            except ValueError:
                raise UnreadableLine(position) from None
            if int(entry[2]):  # zero is an enum's UNSPECIFIED
                found[scope].entries[key] = (entry[1], int(entry[2]))
        else:
            raise UnreadableLine(position)
    return found


def _joined(options: re.Match[str]) -> str:
    """Joins options on one line, and adds line ends so that line numbers stay the same."""
    return options[1] + options[2].replace("\n", "") + "];" + "\n" * options[0].count("\n")
