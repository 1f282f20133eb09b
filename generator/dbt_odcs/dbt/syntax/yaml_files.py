"""Writes a generated YAML file as yamllint likes it, and tells whether another text says the same."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from dbt_odcs.dbt.syntax.escaping import MARK
from dbt_odcs.odcs.yaml_text import Syntax, lines_of

_VERSION_HEAD = ("v", "defined_in", "deprecation_date")


def yaml_file(sources: list[str], content: Mapping[str, Any]) -> str:
    paths = [" ".join(path.splitlines()) for path in sorted(set(sources))]
    origin = f" {paths[0]}" if len(paths) == 1 else ":" + "".join(f"\n#   {path}" for path in paths)
    body = "\n".join(lines_of({"version": 2, **_with_anchors(content)}))
    return f"# {MARK} from{origin}\n# Do not edit. Change the contract and run generate-dbt.\n---\n{body}\n"


def _with_anchors(content: Mapping[str, Any]) -> Mapping[str, Any]:
    """Moves each version under `anchors`.

    There it has the same indentation as a single version, so adding a major version changes no existing line.
    """
    model, *others = content.get("models") or [{}]
    if others or len(model.get("versions", ())) < 2:
        return content
    anchors, heads = [], []
    for version in model["versions"]:
        head = {key: version[key] for key in _VERSION_HEAD if key in version}
        body = lines_of({key: value for key, value in version.items() if key not in head})
        anchors.append(Syntax("\n".join([f"&v{version['v']}", *(f"  {line}" if line else "" for line in body)])))
        heads.append({**head, Syntax("<<"): Syntax(f"*v{version['v']}")})
    return {"anchors": anchors, **content, "models": [{**model, "versions": heads}]}


def origins_of(text: str) -> list[str]:
    """The contracts that a generated YAML file's header names, or the expectation that a generated test's does."""
    if of_test := re.match(r"--.*\n\{# from (.+) #\}", text):
        return [of_test[1]]
    header = text.partition("\n# Do not edit")[0] if text.startswith(("#", "---")) else ""
    return re.findall(r"(?m)^#(?: .*? from|  ) (.+)$", header)


def says_the_same(first: str, second: str) -> bool:
    """Whether two texts have the same data, whatever their layout.

    They are compared as JSON, so `1`, `1.0` and `true` differ.
    """
    if first == second:
        return True
    try:
        read = ({**yaml.load(text, yaml.CSafeLoader), "anchors": None} for text in (first, second))
        meanings = {json.dumps(each, default=repr, sort_keys=True) for each in read}
    except (yaml.YAMLError, ValueError, TypeError):
        return False
    return len(meanings) == 1 and origins_of(first) == origins_of(second)
