"""Writes YAML that every reader takes alike. All quoting of YAML is decided here."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import yaml

_WIDE = 2**30


class OneLine(dict[str, Any]):
    """A mapping that is written in flow style."""


class Syntax(str):
    """YAML that is written as it stands."""

    __slots__ = ()


def reads_as_text(text: str) -> bool:
    """Whether YAML 1.1 and 1.2 both take it for text when it has no quotes."""
    # YAML 1.2 reads more spellings as numbers than PyYAML knows to quote.
    looks_numeric = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|0o\d+", text)
    return not looks_numeric and is_text_in_yaml_1_1(text)


def is_text_in_yaml_1_1(text: str) -> bool:
    return not any(pattern.match(text) for _, pattern in yaml.SafeLoader.yaml_implicit_resolvers.get(text[:1], []))


def lines_of(value: Any) -> Iterator[str]:
    """Writes a mapping or a list. libyaml cannot indent a list under its key, and PyYAML's own emitter is slow."""
    heads = (f"{_scalar(key, True)}:" for key in value) if isinstance(value, dict) else ("-" for _ in value)
    for head, item in zip(heads, value.values() if isinstance(value, dict) else value, strict=True):
        if not isinstance(item, dict | list | tuple):
            first, *rest = _scalar(item, False).split("\n")
            yield from (f"{head} {first}", *rest)
        elif isinstance(item, OneLine) or not item:
            yield f"{head} {_flow(item)}"
        else:
            lines = lines_of(item)
            yield f"- {next(lines)}" if head == "-" else head
            yield from (f"  {line}" if line else "" for line in lines)


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_scalar(key, True)}: {_flow(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(_flow, value))}]" if isinstance(value, list | tuple) else _scalar(value, True)


@lru_cache(maxsize=10_000, typed=True)
def _scalar(value: Any, in_flow: bool) -> str:
    """A block of text comes with its lines indented by two."""
    if isinstance(value, Syntax):
        return value
    if not isinstance(value, str):
        return yaml.safe_dump(value).splitlines()[0]
    may_be_plain = reads_as_text(value) and not re.fullmatch(r"[\d.]+", value)  # a version such as 1.0.0
    is_block = "\n" in value and not (in_flow or re.search(r"\A\s|\n\n(\n\n|\Z)|[\x85\u2028\u2029]", value))
    style = "|" if is_block else '"' if re.search(r"[\n\x85\u2028\u2029]", value) else None
    events = [
        *(
            yaml.StreamStartEvent(),
            yaml.DocumentStartEvent(),
            yaml.SequenceStartEvent(None, None, True, flow_style=in_flow),
        ),
        yaml.ScalarEvent(None, None, (may_be_plain, True), str(value), style=style),
        *(yaml.SequenceEndEvent(), yaml.DocumentEndEvent(), yaml.StreamEndEvent()),
    ]
    text: str = yaml.emit(events, Dumper=yaml.CSafeDumper, allow_unicode=True, width=_WIDE)
    return text[1:-2] if in_flow else text[2:-1]


def quoted(text: str, style: str) -> str:
    """In single or double quotes, or as a `|` block."""
    return yaml.safe_dump(str(text), default_style=style, allow_unicode=True, width=_WIDE).rstrip("\n")
