"""Settles which SQL builds each version of a model, and with what config."""

from collections.abc import Sequence
from dataclasses import replace

from dbt_odcs.dbt.binding.adapter_views import adapter_view
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.binding.producers import near_name
from dbt_odcs.dbt.binding.sql_files import starter_file
from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.dialects import Dialect


def settle_sql(
    bound: Sequence[BoundNode],
    facts: ProjectFacts,
    dialects: Sequence[Dialect],
    diagnostics: Diagnostics,
    scaffold: bool,
) -> list[BoundNode]:
    versions = list(bound)
    # A view needs the SQL of the version that it reads.
    for index, node in sorted(enumerate(bound), key=lambda pair: pair[1].table.options.served_from is not None):
        if node.unchecked:
            versions[index] = replace(node, file=None) if node.file and node.file.is_generated else node
        elif node.table.options.served_from is not None:
            file = adapter_view(node, versions, facts, dialects, diagnostics)
            versions[index] = replace(node, file=file, unchecked=None if file else "its view cannot be written")
        elif node.file is None and scaffold:
            versions[index] = replace(node, file=starter_file(node, versions, facts, dialects))
        elif node.file is None:
            versions[index] = replace(node, unchecked="the model has no SQL file")
            stem = node.name if len(versions) == 1 else f"{node.name}_v{node.major}"
            message = f"There is no {stem}.sql, so no clause of `{node.table.name}` is enforced"
            hint = "Run with --scaffold for starter SQL, or add the `dbt` option `source` if dbt does not build it."
            if near := near_name(stem, facts.model_files):
                hint = f"If it is {facts.model_files[near].path}, correct one of the names. {hint}"
            if facts.is_shared(node.contract.path) and not node.table.options.project:
                hint += " If another project does, name it with the option `project`."
            # Writing the other versions would drop this one's tests, and leave `--check` nothing to find.
            is_lost = any(other.file for other in bound) and _was_built(node, facts)
            if is_lost:
                hint = "Restore the file, or name the new one in the `dbt` option `defined_in`, or retire the version."
            (diagnostics.error if is_lost else diagnostics.warn)(node.table.at, "missing-sql", message, hint)
    built = [node for node in versions if node.file]
    if len(built) == 1 and _goes_without_version(built[0]):
        versions[versions.index(built[0])] = replace(built[0], versioned=False)
        _check_pins(built[0], facts, diagnostics)
    return [_configured(node, facts) for node in versions]


def _was_built(node: BoundNode, facts: ProjectFacts) -> bool:
    earlier = facts.earlier_versions(node.name).get(node.major)
    return bool(earlier and earlier["config"].get("enabled") is not False and not node.contract.status.is_draft)


def _goes_without_version(node: BoundNode) -> bool:
    """Whether the model can have no version. Without a version, dbt names a model after its file."""
    return bool(node.table.options.internal and node.file and node.file.stem == node.name)


def _check_pins(node: BoundNode, facts: ProjectFacts, diagnostics: Diagnostics) -> None:
    for path in facts.pinning_files.get(node.name, ()):
        message = f"This pins a version of `{node.name}`, which has none, as {node.contract.path} makes it internal"
        diagnostics.error(Location(path), "pinned-ref", message, "Remove the version from the `ref()`.")


def _configured(node: BoundNode, facts: ProjectFacts) -> BoundNode:
    if node.file is None:
        return node
    configured = facts.project_config(node.file, node.name, node.major if node.versioned else None)
    config = configured | node.table.options.config | node.file.config
    if not node.retired and config.get("enabled") is False:
        return replace(node, own_config=config, unchecked="the model is disabled")
    if not node.retired and config.get("materialized") == "ephemeral":
        return replace(node, own_config=config, unchecked="the model is ephemeral")
    return replace(node, own_config=config)
