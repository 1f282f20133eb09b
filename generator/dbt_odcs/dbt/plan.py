"""Turns contracts into the files that enforce them: bind, group into tests, plan the gate, record outcomes, render."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dbt_odcs.clauses.outcome import Outcome
from dbt_odcs.dbt.binding import conflicts
from dbt_odcs.dbt.binding.context import Context, latest_node
from dbt_odcs.dbt.binding.groups import group_entries
from dbt_odcs.dbt.binding.model_sql import settle_sql
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.binding.objects import bind, nodes_of
from dbt_odcs.dbt.binding.producers import left_to_others
from dbt_odcs.dbt.checks.suite import Suite, build_suite
from dbt_odcs.dbt.gate.macro_file import macro_file
from dbt_odcs.dbt.gate.plan import NO_GATE, Gate, plan_gate
from dbt_odcs.dbt.outcomes.clauses import contract_outcomes, node_outcomes, warn_of_unenforced
from dbt_odcs.dbt.outcomes.overrides import report_overrides
from dbt_odcs.dbt.outcomes.protections import Protection, protections
from dbt_odcs.dbt.outcomes.warehouse_limits import check_warehouse_limits
from dbt_odcs.dbt.privacy.grants import granting
from dbt_odcs.dbt.render.companions import check_companions
from dbt_odcs.dbt.render.expectations import bind_expectations, path_of, test_files
from dbt_odcs.dbt.render.masked_views import masked_view_files
from dbt_odcs.dbt.render.models import model_entry
from dbt_odcs.dbt.render.seeds import seed_entry, settle_seed
from dbt_odcs.dbt.render.sources import source_entries
from dbt_odcs.dbt.syntax.yaml_files import says_the_same, yaml_file
from dbt_odcs.dbt.user_project.facts import SUFFIX, ProjectFacts
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import Contract, Settings
from dbt_odcs.odcs.references import Catalog


@dataclass(frozen=True, slots=True)
class Plan:
    files: Mapping[str, str]
    obsolete: Sequence[str]
    clauses: Sequence[Outcome]
    nodes: Sequence[BoundNode]
    contracts: Sequence[Contract]  # those that the project produces, in whole or in part
    foreign: Sequence[BoundNode]  # the objects that other projects produce
    expected: Sequence[BoundNode]  # the objects of its expectations
    protections: Sequence[Protection]
    without_sql: Sequence[str]  # the generated files whose model has lost its SQL file


def plan(
    contracts: Sequence[Contract],
    facts: ProjectFacts,
    settings: Settings,
    dialects: Sequence[Dialect],
    diagnostics: Diagnostics,
    *,
    scaffold: bool = False,
    expectations: Sequence[Contract] = (),
) -> Plan:
    context = bind_project(contracts, facts, settings, dialects, diagnostics, scaffold=scaffold)
    left = {id(node.contract) for node in context.foreign} - {id(node.contract) for node in context.nodes}
    contracts = [contract for contract in contracts if id(contract) not in left]
    check_companions(contracts, context, diagnostics)
    check_warehouse_limits(context)
    test_names: set[str] = set()
    groups = [[build_suite(node, context, test_names) for node in versions] for versions in context.groups]
    gates = [plan_gate(suites, context) for suites in groups]
    outcomes = [*_account(contracts, groups, gates, context)]
    # A model whose SQL is missing keeps its file: its contract still names it.
    waiting = {f"{versions[0].name}{SUFFIX}" for versions in context.groups if _lacks_sql(versions)}
    obsolete = [path for path in facts.generated if posixpath.basename(path) not in waiting]
    files = _render(groups, gates, context)
    for path, text in facts.generated.items():
        if path.endswith(SUFFIX) and path in files and says_the_same(text, files[path]):
            files[path] = text
    expected = bind_expectations(expectations, context)
    for node in expected:
        suite = build_suite(node, context, set() if node.unchecked else test_names)
        files |= test_files(suite)
        outcomes += _outcomes(suite, NO_GATE, path_of("", context))
    without_sql = [path for path in facts.generated if posixpath.basename(path) in waiting]
    protected = list(protections(context))
    return Plan(files, obsolete, outcomes, context.nodes, contracts, context.foreign, expected, protected, without_sql)


def bind_project(
    contracts: Sequence[Contract],
    facts: ProjectFacts,
    settings: Settings,
    dialects: Sequence[Dialect],
    diagnostics: Diagnostics,
    *,
    scaffold: bool = False,
    as_producer_of_all: bool = False,
) -> Context:
    """Runs only the binding step, for callers that need only each object's node and table."""
    nodes = nodes_of(contracts, facts, diagnostics)
    foreign = [] if as_producer_of_all else left_to_others(nodes, facts, diagnostics, scaffold)
    left = set(foreign)
    groups = [
        settle_sql(versions, facts, dialects, diagnostics, scaffold)
        if versions[0].kind == "model"
        else [node if node.source else settle_seed(node, facts, diagnostics) for node in versions]
        for versions in bind((node for node in nodes if node not in left), facts, diagnostics)
    ]
    for versions in groups:
        conflicts.check_versions(versions, facts, dialects, diagnostics)
    return Context(facts, settings, dialects, Catalog(contracts), groups, diagnostics, foreign)


def outcomes_of(versions: Sequence[BoundNode], context: Context) -> list[Outcome]:
    """Returns how one model's clauses are enforced, for callers that need no files."""
    names: set[str] = set()
    suites = [build_suite(node, context, names) for node in versions]
    gate, path = plan_gate(suites, context), _path_of(suites, context)
    return [outcome for suite in suites for outcome in node_outcomes(suite, gate, path)]


def _lacks_sql(versions: Sequence[BoundNode]) -> bool:
    return not (
        versions[0].kind != "model" or any(node.file for node in versions) or all(node.retired for node in versions)
    )


def _path_of(suites: Sequence[Suite], context: Context) -> str:
    """A model's file lies beside the SQL of its lowest version."""
    if file := next((suite.node.file for suite in suites if suite.node.file), None):
        return posixpath.join(posixpath.dirname(file.path), suites[0].node.name + SUFFIX)
    name = "sources" if suites[0].node.source else suites[0].node.name
    # dbt configures and selects a snapshot that is defined in YAML by the folder of that file.
    other = None if suites[0].node.source else context.facts.seeds_and_snapshots.get(name)
    folders = other.folders if other and other.is_in_companion else ()
    return posixpath.join(context.facts.model_path, *folders, name + SUFFIX)


def _account(
    contracts: Sequence[Contract], groups: Sequence[Sequence[Suite]], gates: Sequence[Gate], context: Context
) -> Iterator[Outcome]:
    diagnostics = context.diagnostics
    for suites, gate in zip(groups, gates, strict=True):
        for suite in suites:
            yield from _outcomes(suite, gate, _path_of(suites, context))
    with_models = {id(node.contract) for node in context.nodes if node.file}
    granted = {id(node.contract) for node in context.nodes if not node.unchecked and granting(node, context)}
    for contract in contracts:
        outcomes = list(contract_outcomes(contract, id(contract) in with_models, id(contract) in granted, diagnostics))
        warn_of_unenforced(outcomes, diagnostics)
        yield from outcomes


def _outcomes(suite: Suite, gate: Gate, path: str) -> list[Outcome]:
    outcomes = list(node_outcomes(suite, gate, path))
    if not suite.node.unchecked:  # else one warning has said so for the whole object
        warn_of_unenforced(outcomes, suite.context.diagnostics)
        report_overrides(suite.node, outcomes, suite.context.diagnostics)
    return outcomes


def _seed_to_write(suites: Sequence[Suite], context: Context) -> Suite | None:
    """Picks the seed or snapshot to write.

    One with no checks is written too, as the entry has its config, or a snapshot's whole definition.
    """
    current = latest_node([suite.node for suite in suites])
    is_ours = current.name not in context.facts.described_others
    return next(suite for suite in suites if suite.node is current) if is_ours else None


def _render(groups: Sequence[Sequence[Suite]], gates: Sequence[Gate], context: Context) -> dict[str, str]:
    facts, built = context.facts, [node for node in context.nodes if node.file]
    sql_files = (node.file for node in built if node.file)
    files = {file.path: file.text for file in sql_files if facts.model_files.get(file.stem) is not file}
    for suites, gate in zip(groups, gates, strict=True):
        if versions := [suite for suite in suites if suite.node.file]:
            path = _path_of(suites, context)
            origins = [suite.node.contract.path for suite in versions]
            files[path] = yaml_file(origins, {"models": [model_entry(versions, gate)]})
            if facts.generated and facts.generated.get(path) != files[path]:
                conflicts.check_tables_left([suite.node for suite in suites], facts, context.diagnostics)
        elif suites[0].node.kind in ("seed", "snapshot") and (seed := _seed_to_write(suites, context)):
            files[_path_of(suites, context)] = yaml_file(
                [seed.node.contract.path], {seed.node.section: [seed_entry(seed)]}
            )
    for node in context.nodes:
        files |= masked_view_files(node, context)
    files |= macro_file(files, context)
    sources = [suite for suites in groups for suite in suites if suite.node.source and not suite.node.unchecked]
    for key, entries, origins in (
        ("groups", *group_entries(built, facts)),
        ("sources", source_entries(sources, context), [suite.node.contract.path for suite in sources]),
    ):
        path = posixpath.join(facts.model_path, key + SUFFIX)
        if entries and path in files:  # a model is called `groups` or `sources`
            files[path.replace(SUFFIX, f".model{SUFFIX}")] = files[path]
        if entries:
            files[path] = yaml_file(origins, {key: entries})
    return files
