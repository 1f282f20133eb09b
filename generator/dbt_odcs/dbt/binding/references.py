"""Finds how the project reads a table that another project builds: through `ref()`, or through `source()`."""

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.model import NodeRef


def refs_to(node: BoundNode, facts: ProjectFacts) -> list[NodeRef]:
    """Returns the refs to this node as the project's models write them, whatever version they pin."""
    producer = node.table.options.project
    found = (ref for name in _names(node) for ref in facts.outside_refs.get(name, ()))
    return [ref for ref in found if producer is None or ref.project in (None, producer)]


def sources_for(node: BoundNode, facts: ProjectFacts) -> list[NodeRef]:
    """The hand-written source tables of its name. Of several, those in its schema or named after its producer."""
    options = node.table.options
    alias = options.config.get("alias") or options.defined_in
    names = [str(alias).lower()] if alias else [f"{node.name}_v{node.major}".lower(), *_names(node)]
    found = next(filter(None, map(facts.source_tables.get, names)), [])
    schemas = {each.lower() for each in (node.table.place.schema, *(s.schema for s in node.contract.servers)) if each}

    def is_there(ref: NodeRef) -> bool:
        places = {str(each).lower() for each in (ref.source, facts.described_sources[ref.source or ""].get("schema"))}
        return bool(places & {*schemas, options.project})

    return [*filter(is_there, found)] or ([] if schemas else found)


def _names(node: BoundNode) -> list[str]:
    return [*dict.fromkeys(name.lower() for name in (node.name, node.table.place.table))]
