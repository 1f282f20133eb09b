"""Chooses what to adopt, by name or by dbt's selectors, which are answered from its manifest."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from dbt_odcs.adopt.built import REBUILD, BuiltProject, key_of, label_of
from dbt_odcs.adopt.removal import Key
from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, suggest
from dbt_odcs.model.manifest import ManifestNode

_TERM = re.compile(r"(?:(?P<up>\d*)\+)?(?:(?P<method>[\w.]+):)?(?P<value>.*?)(?:\+(?P<down>\d*))?")


def choose(names: Sequence[str], built: BuiltProject, facts: ProjectFacts, diagnostics: Diagnostics) -> dict[Key, bool]:
    """Each node, and whether it may be skipped: any that was not asked for by name. No names means all."""
    known = {label_of(key): key for key, nodes in built.versions.items() if not nodes[0].is_masked_view}
    disabled = {label_of((node.get("source_name"), node["name"])) for node in built.disabled}
    paths = {node.path for node in built.manifest.own("model")} | {
        node["original_file_path"] for node in built.disabled
    }
    unparsed = [stem for stem, file in facts.model_files.items() if file.path not in paths and not file.is_generated]
    unparsed += [label for label in map(label_of, facts.described_tables) if label not in {*known, *disabled}]
    if not names:
        for name in unparsed:
            diagnostics.warn(NOWHERE, "not-adopted", f"Skipped `{name}`: it is newer than dbt's manifest", REBUILD)
        return {
            known[name]: True for name in sorted(known) if built.versions[known[name]][0].kind in ("model", "source")
        }
    chosen: dict[Key, bool] = {}
    for name in names:
        tables = [label for label, key in known.items() if key[0] and name in key]
        if name in known:
            chosen[known[name]] = False
        elif name in unparsed:
            diagnostics.error(NOWHERE, "stale-manifest", f"`{name}` is newer than dbt's manifest", REBUILD)
        elif (None, name) in built.versions:
            message = f"`{name}` is a masked view, which its table's contract covers"
            diagnostics.error(NOWHERE, "cannot-adopt", message, "Edit that contract.")
        elif name in disabled:
            message = f"`{name}` is disabled, so it has no table"
            diagnostics.error(NOWHERE, "cannot-adopt", message, "Enable and build it.")
        elif selected := _select(name, built):
            chosen |= {key: chosen.get(key, True) for key in selected}
        elif re.search(r"[:+*,/ ]", name):
            message = f"The selector `{name}` matches no model or source table"
            diagnostics.error(NOWHERE, "unknown-model", message, "Try it with `dbt ls --select`.")
        else:
            hint = suggest(name, known)
            if tables:
                hint = f"Name a source's tables, or all of them with `source:NAME`: {', '.join(tables[:12])}."
            diagnostics.error(NOWHERE, "unknown-model", f"The project has no model or source table `{name}`", hint)
    return chosen


def _select(selector: str, built: BuiltProject) -> list[Key]:
    """Spaces join selections, and commas intersect them."""
    ids: set[str] = set()
    for part in selector.split():
        ids |= set.intersection(*(_matching(term, built.manifest.nodes) for term in part.split(",")))
    chosen = {
        key_of(node)
        for nodes in built.versions.values()
        for node in nodes
        if node.unique_id in ids and not node.is_masked_view
    }
    return [key for key in built.versions if key in chosen]


def _matching(term: str, nodes: Mapping[str, ManifestNode]) -> set[str]:
    match = _TERM.fullmatch(term)
    assert match
    value = match["value"]
    method = match["method"] or ("path" if "/" in value else "file" if value.endswith((".sql", ".py")) else "fqn")
    if method not in _METHODS:
        message = f"`adopt` does not know the selector method `{method}`"
        hint = f"{suggest(method, _METHODS)} For any other, pass what `dbt ls --output name` lists."
        raise CannotProceed.because(NOWHERE, "unknown-model", message, hint)
    pattern = posixpath.normpath(value) if method == "path" else value
    found = {
        id_ for id_, node in nodes.items() if any(fnmatchcase(str(each), pattern) for each in _METHODS[method](node))
    }
    children = defaultdict(list)
    for id_, node in nodes.items():
        for parent in node.depends_on:
            children[parent].append(id_)
    parents = {id_: node.depends_on for id_, node in nodes.items()}
    return found | _reached(found, parents, match["up"]) | _reached(found, children, match["down"])


def _reached(start: set[str], edges: Mapping[str, Iterable[str]], depth: str | None) -> set[str]:
    """Returns the nodes within `depth` steps. An empty depth means no limit."""
    seen, front = set(start), start
    for _ in range(0 if depth is None else int(depth or len(edges))):
        front = {other for id_ in front for other in edges.get(id_, ())} - seen
        if not front:
            break
        seen |= front
    return seen


def _fqn(node: ManifestNode) -> list[str]:
    """The names that select a node: its own, and each prefix of its dotted path, with and without the project."""
    steps = node.raw.get("fqn") or []
    starts = [".".join(steps[first:last]) for first in (0, 1) for last in range(first + 1, len(steps) + 1)]
    return [] if node.kind == "source" else [node.name, *starts]


def _paths(node: ManifestNode) -> list[str]:
    path, described_in = PurePosixPath(node.path), str(node.raw.get("patch_path") or "").partition("://")[2]
    return [*map(str, (path, *path.parents)), described_in]


def _source(node: ManifestNode) -> list[str]:
    source = node.raw.get("source_name")
    return [source, f"{source}.{node.name}", f"{node.package}.{source}.{node.name}"] if source else []


_METHODS: dict[str, Callable[[ManifestNode], Iterable[object]]] = {
    "fqn": _fqn,
    "path": _paths,
    "source": _source,
    "file": lambda node: [PurePosixPath(node.path).name, PurePosixPath(node.path).stem],
    "tag": lambda node: node.raw.get("tags") or (),
    "group": lambda node: filter(None, [node.raw.get("group")]),
    "access": lambda node: filter(None, [node.access]),
    "resource_type": lambda node: [node.kind],
    "config.materialized": lambda node: filter(None, [(node.raw.get("config") or {}).get("materialized")]),
}
