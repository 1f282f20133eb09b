"""Makes legal names of whatever a contract calls things."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import count

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LONGEST = 100


def words(text: str) -> list[str]:
    """In lower-case ASCII. A letter of another script becomes its code, so that such names stay apart."""
    plain = "".join(part for part in unicodedata.normalize("NFKD", text) if not unicodedata.combining(part))
    coded = re.sub(r"[^\W\x00-\x7f]", lambda letter: f" u{ord(letter[0]):x} ", _WORD_START.sub(" ", plain))
    return re.findall("[a-z0-9]+", coded.lower())


def snake(text: str) -> str:
    name = "_".join(words(text))[:_LONGEST].rstrip("_")
    return name if name[:1].isalpha() else f"x{name}"


def pascal(text: str) -> str:
    return "".join(word.capitalize() for word in snake(text).split("_"))


class Namespace:
    """Hands out each name once. Two names clash when `key` is the same for both."""

    def __init__(self, taken: Iterable[str] = (), *, separator: str = "_", key: Callable[[str], str] = str) -> None:
        self._separator, self._key = separator, key
        self._taken = set(map(key, taken))

    def claim(self, wanted: str) -> str:
        numbers, name = count(2), wanted
        while self._key(name) in self._taken:
            name = f"{wanted}{self._separator}{next(numbers)}"
        self._taken.add(self._key(name))
        return name


def legal_names(written: list[str], is_legal: Callable[[str], object], respell: Callable[[str], str]) -> list[str]:
    """A legal name is never changed to make room for another."""
    free = Namespace(filter(is_legal, written))
    return [name if is_legal(name) else free.claim(respell(name)) for name in written]
