"""Typed access to one mapping of a contract: tolerant where the meaning is plain, an error where it is not."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Any

from dbt_odcs.diagnostics import Diagnostics, Location, suggest
from dbt_odcs.model import Limit, has_variable
from dbt_odcs.odcs.document import Map, Seq

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?([0-9]{1,100}\.?[0-9]{0,100}|\.[0-9]{1,100})([eE][-+]?[0-9]{1,3})?")


def parse_number(text: str) -> Decimal | None:
    text = text.strip().replace("_", "")
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def parse_flag(text: str) -> bool | None:
    return _FLAGS.get(text.strip().lower())


def parse_limit(value: object) -> Limit | None:
    if not isinstance(value, str):
        return None
    return value.strip() if has_variable(value) else parse_number(value)


class _AsWarnings(Diagnostics):
    def __init__(self, target: Diagnostics) -> None:
        self.target = target

    def error(self, at: Location, rule: str, message: str, hint: str = "") -> None:
        self.target.warn(at, rule, message, hint)


class Fields:
    def __init__(self, node: Map, diagnostics: Diagnostics) -> None:
        self.node = node
        self.diagnostics = diagnostics
        self.at = node.at
        self.where = node.where

    def lenient(self) -> "Fields":
        """A reader for descriptive keys. A wrong shape there is only a warning, as no check depends on it."""
        return Fields(self.node, _AsWarnings(self.diagnostics))

    def wrong(self, key: str, expected: str, hint: str = "") -> None:
        value = self.node.get(key)
        found = "a mapping" if isinstance(value, Map) else "a list" if isinstance(value, Seq) else f"`{value!s:.60}`"
        if isinstance(value, Map) and not value:
            found = "an empty mapping"
        message = f"`{key}` must be {expected}, not {found}"
        self.diagnostics.error(self.where(key), "invalid-value", message, hint or f"Write {expected}.")

    def verbatim(self, key: str) -> str | None:
        value = self.node.get(key)
        if value is None:
            return None
        if not isinstance(value, str):
            self.wrong(key, "text", "Put the value in quotes.")
            return None
        return str(value)

    def text(self, key: str) -> str | None:
        return (self.verbatim(key) or "").strip() or None

    def keyword(self, key: str) -> str | None:
        return (self.text(key) or "").lower() or None

    def choice(self, key: str, choices: Collection[str]) -> str | None:
        value = self.keyword(key)
        if value is not None and value not in choices:
            self.wrong(key, f"one of {', '.join(choices)}", suggest(value, choices))
            return None
        return value

    def flag(self, key: str) -> bool | None:
        value = self.node.get(key)
        if value is None:
            return None
        if (flag := parse_flag(value) if isinstance(value, str) else None) is None:
            self.wrong(key, "true or false")
        return flag

    def limit(self, key: str) -> Limit | None:
        if self.node.get(key) is None:
            return None
        if (limit := parse_limit(self.node[key])) is None:
            self.wrong(key, "a number")
        return limit

    def count(self, key: str) -> int | None:
        limit = self.limit(key)
        if limit is None:
            return None
        if isinstance(limit, str) or limit < 0 or limit != limit.to_integral_value():
            self.wrong(key, "a whole number, 0 or more")
            return None
        return int(limit)

    def items(self, key: str) -> list[tuple[Any, Location]]:
        """A list's items. A lone value stands for a list of one."""
        value = self.node.get(key)
        if isinstance(value, Seq):
            return list(value.located())
        return [] if value is None else [(value, self.where(key))]

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of scalars as typed, without its nulls."""
        values = [value for value, _ in self.items(key) if value is not None]
        if not all(isinstance(value, str) for value in values):
            self.diagnostics.error(
                self.where(key), "invalid-value", f"`{key}` must be a list of plain values", "Put each in quotes."
            )
            return ()
        return tuple(map(str, values))

    def names(self, key: str) -> tuple[str, ...]:
        return tuple(text.strip() for text in self.texts(key) if text.strip())

    def mapping(self, key: str) -> "Fields | None":
        value = self.node.get(key)
        if value is not None and not isinstance(value, Map):
            self.wrong(key, "a mapping")
        return Fields(value, self.diagnostics) if isinstance(value, Map) else None

    def mappings(self, key: str) -> "Iterator[Fields]":
        for value, at in self.items(key):
            if isinstance(value, Map):
                yield Fields(value, self.diagnostics)
            elif value is not None:
                hint = "Start each entry with `- ` and give it keys."
                self.diagnostics.error(at, "invalid-value", f"Each entry of `{key}` must be a mapping", hint)

    def reject_unknown(self, known: Collection[str], what: str) -> None:
        for key in self.node:
            if key not in known:
                message = f"There is no {what} `{key}`"
                self.diagnostics.error(self.where(key), f"unknown-{what.split()[-1]}", message, suggest(key, known))

    def require(self, *keys: str) -> bool:
        missing = [key for key in keys if self.node.get(key) in (None, "")]
        for key in missing:
            self.diagnostics.error(self.at, "missing-key", f"`{key}` is missing here", f"Add `{key}:`.")
        return not missing
