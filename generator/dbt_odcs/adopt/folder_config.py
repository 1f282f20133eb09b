"""dbt_project.yml configures tests and sources by the folder of their YAML, and adoption moves that YAML."""

import posixpath
from collections.abc import Mapping
from typing import Any

from dbt_odcs.adopt.entries import as_list, split_test
from dbt_odcs.adopt.subjects import Candidate


def keep_folder_config(subject: Candidate, source_header: Mapping[str, Any], project: Mapping[str, Any]) -> None:
    """Copies the config of the entry's old folder into the entry, unless the generated file's folder sets the same."""
    entry, (source, name) = subject.entry, subject.key
    old = _folders(subject.at.path, project)
    new = _folders(subject.node.path, project) if subject.node.kind == "model" or "folder" in entry.extras else ()
    tests = _left_behind(project.get("data_tests") or project.get("tests"), project, old, new)
    for holder in (entry, *entry.columns.values(), *entry.fields) if tests else ():
        holder.tests = [_with_config(test, tests) for test in holder.tests]
    if source:
        lost = _left_behind(project.get("sources"), project, (*old, source, name), (source, name))
        own = {*source_header, *(source_header.get("config") or ())} - {"tags", "meta"}
        entry.config = _over({key: value for key, value in lost.items() if key not in own}, entry.config)


def _folders(path: str, project: Mapping[str, Any]) -> tuple[str, ...]:
    paths = (as_list(project.get(f"{kind}-paths") or f"{kind}s") for kind in ("model", "seed", "snapshot"))
    roots = (f"{posixpath.normpath(str(root))}/" for listed in paths for root in listed)
    return tuple(path.removeprefix(next((root for root in roots if path.startswith(root)), "")).split("/")[:-1])


def _left_behind(
    section: Any, project: Mapping[str, Any], old: tuple[str, ...], new: tuple[str, ...]
) -> dict[str, Any]:
    before, after = (_configured(section, (str(project.get("name")), *names)) for names in (old, new))
    return {key: value for key, value in before.items() if after.get(key) != value}


def _configured(level: Any, names: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(level, dict):
        return {}
    own = {
        str(key).lstrip("+"): value for key, value in level.items() if "+" in str(key) or not isinstance(value, dict)
    }
    return _over(own, _configured(level.get(names[0]), names[1:])) if names else own


def _over(outer: Mapping[str, Any], inner: Mapping[str, Any]) -> dict[str, Any]:
    config = {**outer, **inner}
    if "tags" in outer and "tags" in inner:
        config["tags"] = [*as_list(outer["tags"]), *as_list(inner["tags"])]
    if isinstance(outer.get("meta"), dict) and isinstance(inner.get("meta"), dict):
        config["meta"] = outer["meta"] | inner["meta"]
    return config


def _with_config(test: Any, config: Mapping[str, Any]) -> Any:
    if (parts := split_test(test)) is None:
        return test
    name, body = parts
    defaults = {key: value for key, value in config.items() if key not in body}
    return {name: {**body, "config": _over(defaults, body.get("config") or {})}}
