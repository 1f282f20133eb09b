"""Finds the dbt model or source table of each schema object, and the SQL file of each version."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.user_project.facts import ModelFile, ProjectFacts
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model import Contract, Table, latest
from dbt_odcs.model.names import digest, slug

_NODE_NAME = re.compile(r"\w[\w-]{0,199}")


def nodes_of(contracts: Iterable[Contract], facts: ProjectFacts, diagnostics: Diagnostics) -> list[BoundNode]:
    with_sql = {name.lower(): name for name in sorted(facts.model_names)} | {name: name for name in facts.model_names}
    found = (node_of(each, table, with_sql, facts, diagnostics) for each in contracts for table in each.tables)
    return list(filter(None, found))


def bind(nodes: Iterable[BoundNode], facts: ProjectFacts, diagnostics: Diagnostics) -> list[list[BoundNode]]:
    """The versions of each model or source table, lowest first."""
    groups: dict[tuple[str, str], list[BoundNode]] = defaultdict(list)
    for node in nodes:
        groups[node.source or "", node.name].append(node)
    models = {name for source, name in groups if not source}
    bound = []
    for key in sorted(groups):
        versions = sorted(groups[key], key=lambda node: node.major)
        _check_majors(versions, diagnostics)
        if versions[0].kind != "model":
            bound.append([_if_latest(node, versions, diagnostics) for node in versions])
        else:
            bound.append(_with_files(versions, facts, models, diagnostics))
    return bound


def node_of(
    contract: Contract, table: Table, with_sql: dict[str, str], facts: ProjectFacts, diagnostics: Diagnostics
) -> BoundNode | None:
    source = table.options.source.name if table.options.source else None
    for option, value in (("model", table.options.model), ("source", source)):
        if value is not None and not _NODE_NAME.fullmatch(value.replace(".", "_") if option == "model" else value):
            message = f"`{value}` cannot be the name of a dbt {option}"
            diagnostics.error(table.at, "invalid-name", message, "Use letters, digits and underscores.")
            return None
    written = [name for name in (table.name, table.physical_name) if name]
    names = [*filter(_NODE_NAME.fullmatch, written), slug(table.name)[:200] or f"table_{digest(table.name)}"]
    tried = [*names, table.place.table]
    existing = None if source else next(filter(None, map(with_sql.get, [*tried, *map(str.lower, tried)])), None)
    name = table.options.model or existing or names[0]
    other = None if name in facts.model_files else facts.seeds_and_snapshots.get(name)
    kind = "source" if source else other.kind if other else "model"
    node = BoundNode(contract, table, name, source, kind=kind, versioned=kind == "model")
    if node.retired:
        return replace(node, unchecked="the version is retired")
    if not table.columns:
        message = f"`{table.name}` has no properties, so it is skipped"
        diagnostics.warn(table.at, "no-properties", message, "List its columns under `properties`.")
        return replace(node, unchecked="the object has no properties")
    return node


def _check_majors(versions: Sequence[BoundNode], diagnostics: Diagnostics) -> None:
    first_of: dict[int, BoundNode] = {}
    for node in versions:
        first = first_of.setdefault(node.major, node)
        if first is not node:
            message = f"Major version {node.major} of `{node.ref}` is also described at {first.table.at}"
            hint = "Keep one contract for each major version, or point one at another model with the option `model`."
            diagnostics.error(node.table.at, "repeated-version", message, hint)


def _if_latest(node: BoundNode, versions: Sequence[BoundNode], diagnostics: Diagnostics) -> BoundNode:
    current = latest(other.contract for other in versions)
    if node.contract is current or node.unchecked:
        return node
    reason = f"a {node.kind}{' table' * bool(node.source)} has one shape, that of version {current.version}"
    message = f"Version {node.contract.version} of `{node.ref}` is not enforced: {reason}"
    hint = "If it is a table of its own, name it with the `dbt` option `model`. If it is gone, retire it."
    report = diagnostics.note if node.contract.status.is_draft else diagnostics.warn
    report(node.table.at, "not-enforced", message, hint)
    return replace(node, unchecked=reason)


def _with_files(
    versions: Sequence[BoundNode], facts: ProjectFacts, models: set[str], diagnostics: Diagnostics
) -> list[BoundNode]:
    name, files = versions[0].name, facts.model_files
    chosen: dict[BoundNode, ModelFile | None] = {}
    for node in (node for node in versions if node.table.columns):
        stem = node.table.options.defined_in
        if stem is not None and stem not in files and node.table.options.served_from is None and not node.retired:
            message = f"The option `defined_in` names `{stem}`, but the project has no {stem}.sql"
            diagnostics.error(node.table.at, "missing-sql", message, "Give the name of the file, without `.sql`.")
        own_stem = f"{name}_v{node.major}"
        chosen[node] = files.get(stem) if stem else None if own_stem in models else files.get(own_stem)
    taken = {file.stem for file in chosen.values() if file}
    waiting = [node for node, file in chosen.items() if file is None]
    # The plain file goes to the lowest live version, but never away from a live version that has published it.
    earlier = facts.earlier_versions(name) if len(waiting) > 1 else {}
    waiting.sort(key=lambda node: (node.retired, earlier.get(node.major, {}).get("defined_in") != name))
    # 0.x becomes 1.0.0 in place, so that the table stays.
    spare = [name, *([f"{name}_v0"] if waiting and waiting[0].major == 1 else [])]
    if waiting and (stem := next((stem for stem in spare if stem in files and stem not in taken), None)):
        chosen[waiting[0]] = files[stem]
    plain = files.get(name)
    if plain and chosen and not plain.is_generated and plain not in chosen.values():
        message = f"{plain.path} belongs to no version of `{name}`, and dbt would refuse the clash of names"
        hint = "Delete the file if its version is gone, or restore that version's contract."
        diagnostics.error(next(iter(chosen)).table.at, "orphan-sql", message, hint)
    for node, file in chosen.items():
        if file and file.is_generated and node.table.options.served_from is None:
            chosen[node] = None
    return [replace(node, file=chosen.get(node)) for node in versions]
