"""Translates an ECMA-262 regular expression for a warehouse's engine."""

import re
from dataclasses import dataclass
from functools import lru_cache

_LAST = 0x10FFFF
_Ranges = list[tuple[int, int]]
_WORD = "[0-9A-Z_a-z]"
_CLASSES: dict[str, _Ranges] = {
    "d": [(48, 57)],
    "w": [(48, 57), (65, 90), (95, 95), (97, 122)],
    "s": [(9, 13), (0x2000, 0x200A), (0x2028, 0x2029)]
    + [(code, code) for code in (32, 0xA0, 0x1680, 0x202F, 0x205F, 0x3000, 0xFEFF)],
}
_LINE_ENDS = [(10, 10), (13, 13), (0x2028, 0x2029)]
_CONTROLS = {"t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
_QUANTIFIER = re.compile(r"(?:([*+?])|\{([0-9]{1,9})(,([0-9]{0,9}))?\})\??")
_GROUP = re.compile(r"\((\?(?::|=|!|<=|<!|P?<(\w+)>))?")
_CODE = re.compile(
    r"u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})|u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})"
)
_PROPERTY = re.compile(r"([pP])\{([\w=]+)\}")
_CATEGORY = re.compile(r"L[ulmto]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cfo]")
_BACKREFERENCE = re.compile(r"([1-9][0-9]?)|k<(\w+)>")
_LONGEST = 20_000


class InvalidPattern(ValueError):
    """No regular-expression engine could run the pattern."""


class UnsupportedPattern(ValueError):
    """The pattern is valid, but this engine lacks a feature that it needs."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Flavour:
    end: str = "$"  # matches at the very end only
    code_point: str | None = "\\x{{{:x}}}"  # None writes the character itself
    wide_code_point: str | None = "\\x{{{:x}}}"
    group: str = "(?:"
    lookaround: bool = False
    backreferences: bool = False
    categories: bool = True
    ascii_boundary: bool = False  # whether its own \b is that of ECMA-262
    flags: bool = True
    max_repeat: int = 1000
    limits_nested_repeats: bool = False


RE2 = Flavour(ascii_boundary=True, limits_nested_repeats=True)
JAVA = Flavour(end="\\z", lookaround=True, backreferences=True, max_repeat=100_000)
POSTGRES_ARE = Flavour(
    code_point="\\u{:04x}",
    wide_code_point="\\U{:08x}",
    lookaround=True,
    backreferences=True,
    categories=False,
    max_repeat=255,
)


@lru_cache(maxsize=4096)
def translate(pattern: str, flavour: Flavour) -> str:
    """Raises InvalidPattern or UnsupportedPattern, with the cause."""
    if len(pattern) > _LONGEST:
        raise InvalidPattern(f"it is longer than {_LONGEST:,} characters")
    return _Translator(pattern, flavour).run()


def _complement(ranges: _Ranges) -> _Ranges:
    gaps, start = [], 1  # no warehouse's text holds NUL
    for low, high in sorted(ranges):
        if low > start:
            gaps.append((start, low - 1))
        start = max(start, high + 1)
    return [*gaps, (start, _LAST)]


class _Translator:
    def __init__(self, pattern: str, flavour: Flavour) -> None:
        self.pattern = pattern
        self.flavour = flavour
        self.position = 0
        self.groups: list[str | None] = []
        self.captured: frozenset[int] = frozenset()  # the groups that have surely matched by now
        self.lacks: str | None = None
        self.in_lookaround = 0
        self.captures = re.search(r"\\[1-9k]", pattern) is not None

    def run(self) -> str:
        # Not ECMA-262, but common, and its meaning is plain.
        flag = "(?i)" if self._skip("(?i)") else ""
        self._need(self.flavour.flags or not flag, "case-insensitive flag")
        body, _ = self._alternatives(0)
        if self.position < len(self.pattern):
            raise InvalidPattern("a `)` has no `(`")
        if self.lacks:
            raise UnsupportedPattern(f"its regular expressions have no {self.lacks}")
        return flag + body

    def _need(self, available: bool, feature: str) -> None:
        if not available:
            self.lacks = self.lacks or feature

    def _peek(self, count: int = 1) -> str:
        return self.pattern[self.position : self.position + count]

    def _skip(self, text: str) -> bool:
        found = self.pattern.startswith(text, self.position)
        self.position += len(text) * found
        return found

    def _match(self, expression: re.Pattern[str]) -> re.Match[str] | None:
        if match := expression.match(self.pattern, self.position):
            self.position = match.end()
        return match

    def _next(self, missing: str) -> str:
        if not (character := self._peek()):
            raise InvalidPattern(missing)
        self.position += 1
        return character

    def _alternatives(self, depth: int) -> tuple[str, int]:
        """The translation, and the product of its nested repeat counts."""
        if depth > 64:
            raise InvalidPattern("its groups nest more than 64 deep")
        parts, most, captured_before = [], 1, self.captured
        while self._peek() not in ("", ")"):
            if self._skip("|"):
                parts.append("|")
                self.captured = captured_before
                continue
            if self._match(_QUANTIFIER):
                raise InvalidPattern("a quantifier has nothing to repeat")
            captured = self.captured
            text, repeats = self._atom(depth)
            if quantifier := self._match(_QUANTIFIER):
                if not repeats:
                    raise InvalidPattern("a quantifier follows an anchor")
                if quantifier[1] in ("*", "?") or int(quantifier[2] or 1) == 0:
                    self.captured = captured
                text, repeats = self._repeat(text, repeats, quantifier) if text else (text, repeats)
            parts.append(text)
            most = max(most, repeats)
        self.captured = captured_before if "|" in parts else self.captured
        return "".join(parts), most

    def _repeat(self, atom: str, repeats: int, quantifier: re.Match[str]) -> tuple[str, int]:
        # Laziness is dropped: it cannot change whether there is a match.
        if quantifier[1]:
            return atom + quantifier[1], repeats
        low = int(quantifier[2])
        high = int(quantifier[4]) if quantifier[4] else None if quantifier[3] else low
        if high is not None and high < low:
            raise InvalidPattern(f"the counts in `{quantifier[0]}` are out of order")
        count = max(low, high or 1)
        limit = max(1, self.flavour.max_repeat // (repeats if self.flavour.limits_nested_repeats else 1))
        if count <= limit:
            return atom + quantifier[0].removesuffix("?"), repeats * count
        splittable = count <= 8 * limit and len(atom) < 1000 and not self.groups
        self._need(splittable, f"repeat count as high as {count}")
        if not splittable:
            return atom, repeats
        optional = (high or low) - low
        pieces = [f"{atom}{{{min(limit, low - done)}}}" for done in range(0, low, limit)]
        pieces += [f"{atom}{{0,{min(limit, optional - done)}}}" for done in range(0, optional, limit)]
        return "".join(pieces) + (f"{atom}*" if high is None else ""), repeats * limit

    def _atom(self, depth: int) -> tuple[str, int]:
        """A count of 0 marks an assertion, which cannot be repeated."""
        if group := self._match(_GROUP):
            return self._group(group, depth)
        if self._skip("^") or self._skip("\\A"):
            return "^", 0
        if self._skip("$") or self._skip("\\z") or self._skip("\\Z"):
            return self.flavour.end, 0
        if self._skip("\\b") or self._skip("\\B"):
            return self._boundary(self.pattern[self.position - 1]), 0
        if self._skip("."):
            return self._set(_LINE_ENDS, "", negated=True), 1
        if self._skip("["):
            return self._class(), 1
        if not self._skip("\\"):
            return self._character(ord(self._next("")), in_class=False), 1
        if reference := self._match(_BACKREFERENCE):
            return self._backreference(reference), 1
        escaped = self._escape()
        if isinstance(escaped, int):
            return self._character(escaped, in_class=False), 1
        return escaped if isinstance(escaped, str) else self._set(escaped, "", negated=False), 1

    def _group(self, opening: re.Match[str], depth: int) -> tuple[str, int]:
        if not opening[1] and self._peek() == "?":
            self._need(False, "inline flags or atomic groups")
            self.position += 1
        looks = opening[1] in ("?=", "?!", "?<=", "?<!")
        self._need(self.flavour.lookaround or not looks, "lookahead or lookbehind")
        start = opening[0] if looks else self.flavour.group
        if not looks and opening[1] != "?:" and self.captures:
            self._need(not self.in_lookaround, "captures inside a lookahead")
            self.groups.append(opening[2])
            start = "("
        number = len(self.groups)
        self.in_lookaround += looks
        body, repeats = self._alternatives(depth + 1)
        self.in_lookaround -= looks
        self._next("a `(` is not closed")
        self.captured |= {number} if start == "(" else set()
        # DuckDB's optimiser takes an empty group for the end of the text.
        is_empty = start == self.flavour.group and not self.captures and not body.strip("|")
        return "" if is_empty else f"{start}{body})", 0 if looks else repeats

    def _backreference(self, reference: re.Match[str]) -> str:
        number = self.groups.index(reference[2]) + 1 if reference[2] and reference[2] in self.groups else 0
        number = number or int(reference[1] or 0)
        if not 0 < number <= len(self.groups):
            raise InvalidPattern(f"`\\{reference[0]}` refers to no earlier group")
        self._need(self.flavour.backreferences and not self.in_lookaround, "backreferences here")
        # In ECMA-262 alone, a reference to a group that took no part matches.
        self._need(number in self.captured, "references to a group that may not have matched")
        return f"(?:\\{number})"

    def _boundary(self, letter: str) -> str:
        if self.flavour.ascii_boundary:
            return f"\\{letter}"
        self._need(self.flavour.lookaround, "word boundary")
        after_word, after_other = ("!", "=") if letter == "b" else ("=", "!")
        return f"(?:(?<={_WORD})(?{after_word}{_WORD})|(?<!{_WORD})(?{after_other}{_WORD}))"

    def _escape(self) -> int | str | _Ranges:
        """A character, a Unicode category or a class."""
        if code := self._match(_CODE):
            if code[1]:
                return ord(bytes.fromhex(code[1] + code[2]).decode("utf-16-be"))
            if (number := int(code[3] or code[4] or code[5], 16)) > _LAST:
                raise InvalidPattern(f"`\\{code[0]}` is not a character")
            self._need(not 0xD800 <= number <= 0xDFFF, "lone surrogates")
            return number
        if category := self._match(_PROPERTY):
            self._need(self.flavour.categories and bool(_CATEGORY.fullmatch(category[2])), f"`\\{category[0]}`")
            return f"\\{category[0]}"
        letter = self._next("it ends with a backslash")
        if letter in "dwsDWS":
            return _CLASSES[letter] if letter.islower() else _complement(_CLASSES[letter.lower()])
        if letter == "c" and self._peek().isascii() and self._peek().isalpha():
            return ord(self._next("")) % 32
        return {**_CONTROLS, "0": 0, "b": 8}.get(letter, ord(letter))

    def _class(self) -> str:
        negated = self._skip("^")
        ranges: _Ranges = []
        categories = ""
        while not self._skip("]"):
            if re.match(r"\[:[a-z]+:\]", self._peek(12)):
                raise InvalidPattern("ECMA-262 has no POSIX classes such as `[:alpha:]`")
            members = [self._member()]
            if self._peek() == "-" and self._peek(2) != "-]":
                members += [self._member(), self._member()]
            low, high = members[0], members[-1]
            if isinstance(low, int) and isinstance(high, int):
                if high < low:
                    raise InvalidPattern(f"the range `{chr(low)}-{chr(high)}` is out of order")
                members = [[(low, high)]]
            for member in members:
                if isinstance(member, str):
                    categories += member
                else:
                    ranges += [(member, member)] if isinstance(member, int) else member
        if not ranges and not categories:
            return self._set([(0, _LAST)], "", not negated)
        return self._set(ranges, categories, negated)

    def _member(self) -> int | str | _Ranges:
        return self._escape() if self._skip("\\") else ord(self._next("a `[` is not closed"))

    def _set(self, ranges: _Ranges, categories: str, negated: bool) -> str:
        members = ("-".join(self._character(code, in_class=True) for code in dict.fromkeys(pair)) for pair in ranges)
        return f"[{'^' * negated}{''.join(members)}{categories}]"

    def _character(self, code: int, in_class: bool) -> str:
        character = chr(code)
        if character in ("\\^-[]&" if in_class else "\\^$.|?*+()[]{}"):
            return f"\\{character}"
        template = self.flavour.code_point if code <= 0xFFFF else self.flavour.wide_code_point
        return character if character.isprintable() or template is None else template.format(code)
