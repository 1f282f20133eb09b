"""Writes scalars so that every YAML reader takes them as we do."""

import re
import sys

import yaml

from dbt_odcs.odcs.document import Plain, to_data

_RESOLVER = yaml.resolver.Resolver()
_SAFE_IN_A_BLOCK = re.compile(r"[\w/.$(^](?:[^:#]|:(?=\S)|(?<=\S)#)*(?<=\S)")
_SAFE_IN_BRACKETS = re.compile(r"[\w/.$(][\w/.$()@%+ -]*(?<=\S)")


def _is_text_in_yaml_1_1(text: str) -> bool:
    tag: str = _RESOLVER.resolve(yaml.ScalarNode, text, (True, False))
    return tag.endswith(":str")


def reads_as_text(text: str) -> bool:
    """Whether it is text without quotes too."""
    return isinstance(to_data(Plain(text)), str) and _is_text_in_yaml_1_1(text)


def is_number(value: str) -> bool:
    return type(to_data(value)) in (int, float) and not _is_text_in_yaml_1_1(value)


def portable(value: str) -> str:
    """Quotes `2024-01-01`, `09:00`, `no` and `007`, which other readers would not leave as typed."""
    return str(value) if isinstance(to_data(value), str) and not reads_as_text(value) else value


def inline(value: str | None, *, in_brackets: bool = False) -> str:
    if value is None:
        return "null"
    safe = (_SAFE_IN_BRACKETS if in_brackets else _SAFE_IN_A_BLOCK).fullmatch(value)
    if not isinstance(to_data(value), str) or (safe and value.isprintable() and reads_as_text(value)):
        return str(value)
    return _dump(value, "'" if "\\" in value and value.isprintable() else '"').rstrip("\n")


def block(value: str | None, indent: int) -> str:
    """Text of several lines as a literal block, for a key at `indent`."""
    if value is None or "\n" not in value.strip() or value.endswith("\n\n"):
        return inline(value)
    header, *lines = _dump(value, "|").rstrip("\n").split("\n")
    return "\n".join([header, *(line and " " * indent + line for line in lines)])


def _dump(value: str, style: str) -> str:
    return yaml.safe_dump(str(value), default_style=style, allow_unicode=True, width=sys.maxsize)
