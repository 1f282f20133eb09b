"""Chooses how to write a scalar into a hand-written file, where it should look as a person would type it."""

import re

from dbt_odcs.odcs.document import to_data
from dbt_odcs.odcs.yaml_text import is_text_in_yaml_1_1, quoted, reads_as_text

_SAFE_IN_A_BLOCK = re.compile(r"[\w/.$(^](?:[^:#]|:(?=\S)|(?<=\S)#)*(?<=\S)")
_SAFE_IN_BRACKETS = re.compile(r"[\w/.$(][\w/.$()@%+ -]*(?<=\S)")


def is_number(value: str) -> bool:
    return type(to_data(value)) in (int, float) and not is_text_in_yaml_1_1(value)


def portable(value: str) -> str:
    """Quotes `2024-01-01`, `09:00`, `no` and `007`, which other readers would not leave as typed."""
    return str(value) if isinstance(to_data(value), str) and not reads_as_text(value) else value


def inline(value: str | None, *, in_brackets: bool = False) -> str:
    if value is None:
        return "null"
    safe = (_SAFE_IN_BRACKETS if in_brackets else _SAFE_IN_A_BLOCK).fullmatch(value)
    if not isinstance(to_data(value), str) or (safe and value.isprintable() and reads_as_text(value)):
        return str(value)
    return quoted(value, "'" if "\\" in value and value.isprintable() else '"')


def block(value: str | None, indent: int) -> str:
    """Text of several lines as a literal block, for a key at `indent`."""
    if value is None or "\n" not in value.strip() or value.endswith("\n\n"):
        return inline(value)
    header, *lines = quoted(value, "|").split("\n")
    return "\n".join([header, *(line and " " * indent + line for line in lines)])
