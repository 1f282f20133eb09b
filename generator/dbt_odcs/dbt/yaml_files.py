"""Writes a generated YAML file as yamllint likes it, and tells whether another text says the same."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import yaml

from dbt_odcs.dbt.text import MARK, OneLine

_WIDE = 2**30


def yaml_file(sources: list[str], content: Mapping[str, Any]) -> str:
    paths = [" ".join(path.splitlines()) for path in sorted(set(sources))]
    origin = f" {paths[0]}" if len(paths) == 1 else ":" + "".join(f"\n#   {path}" for path in paths)
    body = "\n".join(_lines({"version": 2, **content}))
    return f"# {MARK} from{origin}\n# Do not edit. Change the contract and run generate-dbt.\n---\n{body}\n"


def origins_of(text: str) -> list[str]:
    """The contracts that a generated YAML file's header names, or the expectation that a generated test's does."""
    if of_test := re.match(r"--.*\n\{# from (.+) #\}", text):
        return [of_test[1]]
    header = text.partition("\n# Do not edit")[0] if text.startswith(("#", "---")) else ""
    return re.findall(r"(?m)^#(?: .*? from|  ) (.+)$", header)


def says_the_same(first: str, second: str) -> bool:
    """Whatever a formatter did to the layout. As JSON, `1`, `1.0` and `true` differ."""
    if first == second:
        return True
    try:
        meanings = {
            json.dumps(yaml.load(text, yaml.CSafeLoader), default=repr, sort_keys=True) for text in (first, second)
        }
    except (yaml.YAMLError, ValueError, TypeError):
        return False
    return len(meanings) == 1 and origins_of(first) == origins_of(second)


def _lines(value: Any) -> Iterator[str]:
    """Of a mapping or a list. libyaml cannot indent a list under its key, and PyYAML's own emitter is slow."""
    heads = (f"{_scalar(key, True)}:" for key in value) if isinstance(value, dict) else ("-" for _ in value)
    for head, item in zip(heads, value.values() if isinstance(value, dict) else value, strict=True):
        if not isinstance(item, dict | list | tuple):
            first, *rest = _scalar(item, False).split("\n")
            yield from (f"{head} {first}", *rest)
        elif isinstance(item, OneLine) or not item:
            yield f"{head} {_flow(item)}"
        else:
            lines = _lines(item)
            yield f"- {next(lines)}" if head == "-" else head
            yield from (f"  {line}" if line else "" for line in lines)


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_scalar(key, True)}: {_flow(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(_flow, value))}]" if isinstance(value, list | tuple) else _scalar(value, True)


@lru_cache(maxsize=10_000, typed=True)
def _scalar(value: Any, in_flow: bool) -> str:
    """A block of text comes with its lines indented by two."""
    if not isinstance(value, str):
        return yaml.safe_dump(value).splitlines()[0]
    # YAML 1.2 reads more spellings as numbers than PyYAML knows to quote.
    looks_numeric = re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?|0o\d+", value)
    other_types = yaml.SafeLoader.yaml_implicit_resolvers.get(value[:1], [])
    may_be_plain = not looks_numeric and not any(pattern.match(value) for _, pattern in other_types)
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
