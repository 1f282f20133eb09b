"""Reads the status of a project's contracts, for the report, the alerts and the metrics."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from dbt_odcs.changes.consumers.announced_ends import remaining_readers
from dbt_odcs.changes.consumers.impact import Graph
from dbt_odcs.dbt.binding.conflicts import access_of
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.render.masked_views import view_name
from dbt_odcs.dbt.user_project.facts import is_dynamic
from dbt_odcs.diagnostics import NOWHERE, Diagnostics
from dbt_odcs.model import Contract, NodeRef
from dbt_odcs.model.manifest import Manifest
from dbt_odcs.project.commands.generate import plan_generation
from dbt_odcs.project.dbt_runs.history import fetch_history
from dbt_odcs.project.files.manifests import manifest_in, read_manifest, target_folder
from dbt_odcs.project.files.package_copy import package_folder
from dbt_odcs.project.files.root import Project
from dbt_odcs.project.files.run_results import label, read_results
from dbt_odcs.report.assess import CheckedObject, Evidence, assess
from dbt_odcs.report.health import Covered, ElementEnd, ProjectHealth
from dbt_odcs.report.history import analyze
from dbt_odcs.report.macros import Macros, graph_of
from dbt_odcs.report.results import Results


class DbtOutput(NamedTuple):
    manifest: Manifest | None
    results: Results
    place: str  # where the results were looked for


class ResultsSource(NamedTuple):
    """dbt's target folder, or with `dbt_flags` the history table."""

    target_path: Path | None = None
    dbt_flags: Sequence[str] | None = None

    def read(self, project: Project, diagnostics: Diagnostics) -> DbtOutput:
        target = target_folder(project, self.target_path)
        if self.dbt_flags is not None:
            manifest, results = fetch_history(project, self.dbt_flags)
            return DbtOutput(manifest or manifest_in(target), results, "the warehouse")
        manifest = manifest_in(target)
        return DbtOutput(manifest, read_results(project, target, manifest, diagnostics), label(target))


def read_health(
    project: Project,
    diagnostics: Diagnostics,
    output: DbtOutput | None = None,
    *,
    adapters: Sequence[str] = (),
    consumers: Sequence[Path | Manifest] = (),
    now: datetime | None = None,
) -> ProjectHealth:
    own, results, place = output or ResultsSource().read(project, diagnostics)
    # What is not enforced is part of the status; the other warnings are for `generate` to give.
    plan = plan_generation(project, adapters, Diagnostics()).plan
    contracts = [*plan.contracts, *{id(node.contract): node.contract for node in plan.expected}.values()]
    if contracts and not results.by_node:
        message = f"There are no results of a build or a test in {place}, so no clause has a status"
        hint = (
            "Run `dbt build` first, with the dbt package of this version. Without `history: true`, other dbt commands "
            "overwrite its results. If dbt runs elsewhere, add --from-warehouse."
        )
        diagnostics.warn(NOWHERE, "no-results", message, hint)
    others = (each if isinstance(each, Manifest) else read_manifest(each) for each in consumers)
    manifests = (*filter(None, [own]), *others)
    graph = Graph(project.name, manifests)
    subjects = [_subject(node, project.name, own, graph) for node in plan.nodes]
    subjects += (_expected(node, project.name) for node in plan.expected)
    now = max(filter(None, [now or datetime.now(timezone.utc), results.as_of]))
    macros = Macros(package_folder(), {"graph": graph_of(own) if own else {}})
    evidence = Evidence(
        analyze(results, package_folder(), now),
        graph.children,
        lambda arguments: macros._hashes([arguments.check], arguments.window, arguments.filter)[0],
    )
    assessed = assess(contracts, subjects, plan.clauses, evidence)
    rows = macros._coverage(project.name, [*graph.read_by_others()]) if own else ()
    coverage = tuple(Covered(row["node_name"], row["owner"], row["contract_id"] is not None) for row in rows)
    return ProjectHealth(
        project=project.name,
        now=now,
        contracts=tuple(replace(each, ends=_ends(each.contract, graph)) for each in assessed),
        target=results.target,
        steady_target=results.target if results.has_history else results.given_target,
        settings_target=results.settings_target or results.target,
        has_history=results.has_history,
        window=results.window,
        as_of=results.as_of,
        manifests=manifests,
        coverage=coverage if own else None,
    )


def _ends(contract: Contract, graph: Graph) -> tuple[ElementEnd, ...]:
    ends = contract.announced_ends()
    return tuple(ElementEnd(end.element, end.date, remaining_readers(end, contract, graph, ())) for end in ends)


def _expected(node: BoundNode, project: str) -> CheckedObject:
    ref = node.ref
    node_id = f"{node.kind}.{ref.project or project}.{ref}{'' if ref.source else f'.v{node.major}'}"
    return CheckedObject(node.contract, node.table, ref, node_id, None, not node.unchecked)


def _subject(node: BoundNode, project: str, manifest: Manifest | None, graph: Graph) -> CheckedObject:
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
    sources = [*graph.sources_of(node.table, node.major, [built] if built else [])]
    placed = masked, built.identifier if built else None, sources
    return CheckedObject(node.contract, node.table, node.ref, node_id, access if is_model else None, is_in_dbt, *placed)
