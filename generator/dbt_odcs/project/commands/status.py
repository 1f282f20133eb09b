"""Reads the status of a project's contracts, for the report, the alerts and the metrics."""

from collections.abc import Sequence
from datetime import datetime, timezone
from pathlib import Path

from dbt_odcs.changes.consumers.impact import Graph
from dbt_odcs.dbt.binding.conflicts import access_of
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.render.masked_views import view_name
from dbt_odcs.dbt.user_project.facts import is_dynamic
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model import NodeRef
from dbt_odcs.model.manifest import Manifest
from dbt_odcs.project.commands.generate import plan_generation
from dbt_odcs.project.files.manifests import manifest_in, read_manifest, target_folder
from dbt_odcs.project.files.package_copy import package_folder
from dbt_odcs.project.files.root import Project
from dbt_odcs.project.files.run_results import read_results
from dbt_odcs.report.assess import CheckedObject, Evidence, assess
from dbt_odcs.report.health import ProjectHealth
from dbt_odcs.report.history import analyze
from dbt_odcs.report.macros import Macros


def read_health(
    project: Project,
    diagnostics: Diagnostics,
    *,
    adapters: Sequence[str] = (),
    target_path: Path | None = None,
    consumers: Sequence[Path | Manifest] = (),
    now: datetime | None = None,
    own: Manifest | None = None,
) -> ProjectHealth:
    """`own` is the project's manifest, for a caller that has read it already."""
    target = target_folder(project, target_path)
    own = own or manifest_in(target)
    # What is not enforced is part of the status; the other warnings are for `generate` to give.
    plan = plan_generation(project, adapters, Diagnostics()).plan
    contracts = [*plan.contracts, *{id(node.contract): node.contract for node in plan.expected}.values()]
    subjects = [_subject(node, project.name, own) for node in plan.nodes]
    subjects += (_expected(node, project.name) for node in plan.expected)
    results = read_results(project, target, own, diagnostics if contracts else Diagnostics())
    others = (each if isinstance(each, Manifest) else read_manifest(each) for each in consumers)
    manifests = (*filter(None, [own]), *others)
    now = max(filter(None, [now or datetime.now(timezone.utc), results.as_of]))
    macros = Macros(package_folder(), {})
    evidence = Evidence(
        analyze(results, package_folder(), now),
        Graph(project.name, manifests).children,
        lambda arguments: macros._hashes([arguments.check], arguments.window, arguments.filter)[0],
    )
    return ProjectHealth(
        project=project.name,
        now=now,
        contracts=assess(contracts, subjects, plan.clauses, evidence),
        target=results.target,
        steady_target=results.target if results.has_history else results.given_target,
        settings_target=results.settings_target or results.target,
        has_history=results.has_history,
        window=results.window,
        as_of=results.as_of,
        manifests=manifests,
    )


def _expected(node: BoundNode, project: str) -> CheckedObject:
    ref = node.ref
    node_id = f"{node.kind}.{ref.project or project}.{ref}{'' if ref.source else f'.v{node.major}'}"
    return CheckedObject(node.contract, node.table, ref, node_id, None, not node.unchecked)


def _subject(node: BoundNode, project: str, manifest: Manifest | None) -> CheckedObject:
    """The manifest knows the configs that are Jinja, but may be older than the contract."""
    node_id = node.unique_id(project)
    built = manifest.nodes.get(node_id) if manifest else None
    access = node.own_config.get("access") or access_of(node) or "protected"
    if is_dynamic(access):
        access = built.access if built else None
    materialization = node.materialization or (built.raw["config"].get("materialized") if built else None)
    if materialization == "ephemeral" and access == "public":
        access = "protected"
    is_model, is_in_dbt = node.kind == "model", not node.unchecked or materialization == "ephemeral"
    masked = NodeRef(name) if (name := view_name(node)) else None
    return CheckedObject(node.contract, node.table, node.ref, node_id, access if is_model else None, is_in_dbt, masked)
