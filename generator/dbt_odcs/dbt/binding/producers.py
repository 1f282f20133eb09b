"""Tells which objects of a shared repository of contracts this project produces, and how it reaches the others."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.binding.references import refs_to, sources_for
from dbt_odcs.dbt.syntax.yaml_files import origins_of
from dbt_odcs.dbt.user_project.facts import SUFFIX, ProjectFacts
from dbt_odcs.diagnostics import NOWHERE, Diagnostics
from dbt_odcs.model import NodeRef


def left_to_others(
    nodes: Sequence[BoundNode], facts: ProjectFacts, diagnostics: Diagnostics, scaffold: bool
) -> list[BoundNode]:
    """Finds the objects that other projects produce, by the option `project`.

    Without it, a shared contract belongs to this project if anything here refers to it.
    """
    named = [node for node in nodes if node.table.options.project not in (None, facts.name)]
    for node in named:
        _check_project(node, facts, diagnostics)
    open_ = [node for node in nodes if node.table.options.project is None and facts.is_shared(node.contract.path)]
    if not open_:
        return named
    origins = {origin for text in facts.generated.values() for origin in origins_of(text)}
    unclaimed = [node for node in open_ if not _is_claimed(node, facts, origins, scaffold)]
    others = {*named, *unclaimed}
    ours = [node for node in nodes if node not in others]
    # A project that builds one object of a contract, or one version of a model, must build the rest too.
    contracts, models = {id(node.contract) for node in ours}, {(node.source, node.name) for node in ours}
    spare = facts.model_names - {node.name for node in nodes}
    unclaimed = [
        node
        for node in unclaimed
        if (node.source, node.name) not in models
        and (_is_read(node, facts) or not (id(node.contract) in contracts or near_name(node.name, spare)))
    ]
    if names := sorted({str(node.ref) for node in unclaimed if not node.retired}):
        listed = ", ".join(f"`{name}`" for name in names[:10]) + f" and {len(names) - 10} more" * (len(names) > 10)
        message = f"Left to other projects, as this one does not build them and no contract says who does: {listed}"
        hint = "Set the `dbt` option `project` to each one's dbt project, which then warns if it has no SQL for it."
        diagnostics.note(NOWHERE, "no-producer", message, hint)
    return [*named, *unclaimed]


def _is_claimed(node: BoundNode, facts: ProjectFacts, origins: set[str], scaffold: bool) -> bool:
    if node.source:
        is_declared = (node.source, node.name) in facts.described_tables
        is_used = node.source in facts.described_sources or NodeRef(node.name, None, node.source) in facts.source_calls
        return node.contract.path in origins or (is_used and not is_declared)
    if node.name + SUFFIX in facts.generated_paths:
        return True
    if any(ref.project for ref in refs_to(node, facts)):
        return False  # a model of that name here is built on it
    return _has_sql(node, facts) or (scaffold and not _is_read(node, facts))


def _has_sql(node: BoundNode, facts: ProjectFacts) -> bool:
    return node.name in facts.model_names or node.table.options.defined_in in facts.model_files


def _is_read(node: BoundNode, facts: ProjectFacts) -> bool:
    return bool(refs_to(node, facts) or sources_for(node, facts))


def near_name(name: str, others: Iterable[str]) -> str | None:
    """Finds a name that differs only by a typo.

    `stg_orders` is not a typo for `orders`, nor `sales_24` for `sales_25`.
    """
    digits = re.sub(r"\D", "", name)
    alike = [other for other in others if abs(len(other) - len(name)) <= 2 and other[:1].lower() == name[:1].lower()]
    return next(
        (each for each in get_close_matches(name, alike, cutoff=0.8) if re.sub(r"\D", "", each) == digits), None
    )


def _check_project(node: BoundNode, facts: ProjectFacts, diagnostics: Diagnostics) -> None:
    producer = str(node.table.options.project)
    text = facts.generated.get(facts.generated_paths.get(node.name + SUFFIX, ""), "")
    is_slip = near_name(producer, [facts.name]) and _has_sql(node, facts) and not _is_read(node, facts)
    if is_slip or node.contract.path in origins_of(text):
        message = f"`{node.name}` is left to the project `{producer}`, so this one, `{facts.name}`, does not enforce it"
        hint = f"If it is built here, set the `dbt` option `project: {facts.name}`."
        diagnostics.warn(node.table.at, "other-producer", message, hint)


def ref_across(node: BoundNode, facts: ProjectFacts) -> NodeRef | str:
    """How a test here reaches another project's object, or why it cannot."""
    options, major = node.table.options, str(node.major)
    if node.source:
        ref = NodeRef(node.name, None, node.source)
        hint = f"declare `{ref}` in a `sources:` file"
        return ref if (node.source, node.name) in facts.described_tables else f"it is another project's; {hint}"
    refs = refs_to(node, facts)
    if written := [ref for ref in refs if ref.version == major] or [ref for ref in refs if ref.version is None]:
        return written[0]
    if len(sources := sources_for(node, facts)) == 1:
        return sources[0]
    is_public = options.config.get("access", "public") == "public" and not options.internal
    if (refs or facts.is_in_mesh) and is_public and not (node.retired or node.contract.status.is_draft):
        return NodeRef(node.name, major, None, options.project or (refs[0].project if refs else None))
    way = "declare its table as one source" + ", or depend on that project" * (not facts.is_in_mesh)
    return f"another project builds `{node.name}`, and this one cannot reach it; {way}"
