"""Turns generated files into the user's own, by removing everything that needs the package."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.syntax.escaping import MARK
from dbt_odcs.odcs.yaml_text import lines_of

CALL = "dbt_odcs."
_LISTS = ("data_tests", "pre_hook", "post_hook")


def without_package(value: Any, key: object = None) -> Any:
    """Removes our tests, our hooks and our `meta`, and any key that this leaves empty."""
    if isinstance(value, list):
        return [without_package(item) for item in value if not (key in _LISTS and _is_ours(item, key))]
    if not isinstance(value, dict):
        return value
    kept = {
        name: without_package(item, name)
        for name, item in value.items()
        if not (key == "meta" and name in ("odcs", "odcs_masks"))
    }
    return {name: item for name, item in kept.items() if item or not value[name]}


def _is_ours(item: Any, key: object) -> bool:
    return CALL in str(next(iter(item)) if key == "data_tests" and isinstance(item, dict) else item)


def entries_for(document: Mapping[str, Any], node: BoundNode) -> Iterator[dict[str, Any]]:
    """The entry that holds the node's columns, if the document has it: its own, or that of its version."""
    sources = (source for source in document.get("sources", ()) if source["name"] == node.source)
    listed = [table for source in sources for table in source["tables"]] if node.source else document.get(node.section)
    for entry in (entry for entry in listed or () if entry["name"] == node.name):
        versions = [each for each in entry.get("versions", ()) if str(each["v"]) == str(node.major)]
        yield versions[0] if versions and "columns" in versions[0] else entry


def plain_yaml(document: Mapping[str, Any]) -> bytes:
    kept = {key: value for key, value in document.items() if key != "anchors"}
    return "".join(f"{line}\n" for line in lines_of(kept)).encode()


def plain_sql(text: str) -> bytes:
    """Removes the header that marks the file as generated."""
    return re.sub(rf"\A-- {MARK}.*\n(--.*\n|\{{# from .* #\}}\n)*", "", text).lstrip("\n").encode()
