"""Writes a generated YAML file as yamllint likes it, and tells whether another text says the same."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import yaml

from dbt_odcs.dbt.syntax.escaping import MARK, OneLine

_WIDE = 2**30
_VERSION_HEAD = ("v", "defined_in", "deprecation_date")


class _Syntax(str):
    """YAML that is written as it stands."""

    __slots__ = ()


def yaml_file(sources: list[str], content: Mapping[str, Any]) -> str:
    paths = [" ".join(path.splitlines()) for path in sorted(set(sources))]
    origin = f" {paths[0]}" if len(paths) == 1 else ":" + "".join(f"\n#   {path}" for path in paths)
    body = "\n".join(_lines({"version": 2, **_with_anchors(content)}))
    return f"# {MARK} from{origin}\n# Do not edit. Change the contract and run generate-dbt.\n---\n{body}\n"


def _with_anchors(content: Mapping[str, Any]) -> Mapping[str, Any]:
    """Under `anchors`, a version's lines are indented as a lone one's, so that a new major leaves them as they are."""
    model, *others = content.get("models") or [{}]
    if others or len(model.get("versions", ())) < 2:
        return content
    anchors, heads = [], []
    for version in model["versions"]:
        head = {key: version[key] for key in _VERSION_HEAD if key in version}
        body = _lines({key: value for key, value in version.items() if key not in head})
        anchors.append(_Syntax("\n".join([f"&v{version['v']}", *(f"  {line}" if line else "" for line in body)])))
        heads.append({**head, _Syntax("<<"): _Syntax(f"*v{version['v']}")})
    return {"anchors": anchors, **content, "models": [{**model, "versions": heads}]}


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
        read = ({**yaml.load(text, yaml.CSafeLoader), "anchors": None} for text in (first, second))
        meanings = {json.dumps(each, default=repr, sort_keys=True) for each in read}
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
    if isinstance(value, _Syntax):
        return value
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
