"""A contract's team as a dbt group."""

from collections.abc import Iterable
from typing import Any

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.syntax.escaping import prose, without_empty
from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.model.names import digest, slug


def group_of(node: BoundNode) -> str | None:
    """None for a model that the project has already put in a group."""
    owner = node.contract.owner
    if owner is None or "group" in node.own_config:
        return None
    name = slug(owner.name) or f"team_{digest(owner.name)}"
    return f"team_{name}" if name[0].isdigit() else name


def group_entries(nodes: Iterable[BoundNode], facts: ProjectFacts) -> tuple[list[dict[str, Any]], list[str]]:
    """The groups that the project does not define itself, and the contracts that they come from."""
    owners: dict[str, dict[str, Any]] = {}
    paths = []
    for node in nodes:
        name, owner = group_of(node), node.contract.owner
        if name and owner and name not in facts.groups:
            known = owners.setdefault(name, {})
            for key, value in without_empty({"name": owner.name, "email": owner.email}).items():
                if key not in known:
                    known[key] = prose(value)
                    paths.append(node.contract.path)
    return [{"name": name, "owner": owners[name]} for name in sorted(owners)], paths
