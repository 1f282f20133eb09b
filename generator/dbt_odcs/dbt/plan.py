"""From contracts to the files that enforce them."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field

from dbt_odcs.dbt import conflicts
from dbt_odcs.dbt.accounting import build_suite, contract_clauses, warn_of_unenforced
from dbt_odcs.dbt.adapter_views import adapter_view
from dbt_odcs.dbt.binding import bind
from dbt_odcs.dbt.context import Context
from dbt_odcs.dbt.facts import ProjectFacts
from dbt_odcs.dbt.gate import plan_gate
from dbt_odcs.dbt.groups import group_entries
from dbt_odcs.dbt.models import model_entry
from dbt_odcs.dbt.nodes import Node
from dbt_odcs.dbt.sources import source_entries
from dbt_odcs.dbt.sql_files import starter_file
from dbt_odcs.dbt.suite import Suite
from dbt_odcs.dbt.text import yaml_file
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import Contract, Settings
from dbt_odcs.model.clauses import Clause
from dbt_odcs.odcs.references import Catalog

SUFFIX = ".generated.yml"


@dataclass
class Plan:
    files: dict[str, str] = field(default_factory=dict)
    obsolete: list[str] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)


def plan(
    contracts: Sequence[Contract],
    facts: ProjectFacts,
    settings: Settings,
    dialects: Sequence[Dialect],
    diagnostics: Diagnostics,
    *,
    scaffold: bool = False,
) -> Plan:
    groups = bind(contracts, facts, diagnostics)
    context = Context(facts, settings, dialects, Catalog(contracts), groups, diagnostics)
    result = Plan(nodes=[node for versions in groups for node in versions])
    for versions in groups:
        if not versions[0].source:
            _settle_sql(versions, context, result, scaffold)
    source_suites: list[Suite] = []
    for versions in groups:
        suites = [build_suite(node, context) for node in versions]
        _add_node(suites, context, result, source_suites)
    _add_shared_files(source_suites, context, result)
    with_models = {id(node.contract) for node in result.nodes if node.file}
    for contract in contracts:
        clauses = list(contract_clauses(contract, id(contract) in with_models, diagnostics))
        warn_of_unenforced(clauses, diagnostics)
        result.clauses += clauses
    # A model whose SQL is missing keeps its file: its contract still names it.
    waiting = {f"{versions[0].name}{SUFFIX}" for versions in groups if _lacks_sql(versions)}
    result.obsolete = [path for path in facts.generated if posixpath.basename(path) not in waiting]
    return result


def _lacks_sql(versions: Sequence[Node]) -> bool:
    return (
        not versions[0].source
        and not any(node.file for node in versions)
        and not all(node.retired for node in versions)
    )


def _settle_sql(versions: Sequence[Node], context: Context, result: Plan, scaffold: bool) -> None:
    facts, diagnostics = context.facts, context.diagnostics
    for node in sorted(versions, key=lambda node: node.table.options.served_from is not None):
        existing = node.file
        if node.unchecked:
            node.file = None if existing and existing.is_generated else existing
        elif node.table.options.served_from is not None:
            node.file = adapter_view(node, versions, facts, context.dialects, diagnostics)
            node.unchecked = None if node.file else "its view cannot be written"
        elif existing is None and node.name in facts.other_nodes and node.name not in facts.described_models:
            node.unchecked = "it is a seed or a snapshot"
            message = f"`{node.name}` is a seed or a snapshot, so nothing of it is enforced"
            hint = "Point the `dbt` option `model` at a model that selects from it, or use the option `source`."
            diagnostics.warn(node.table.at, "missing-sql", message, hint)
        elif existing is None and scaffold:
            node.file = starter_file(node, versions, facts, context.dialects)
        elif existing is None:
            node.unchecked = "the model has no SQL file"
            stem = node.name if len(versions) == 1 else f"{node.name}_v{node.major}"
            message = f"There is no {stem}.sql, so nothing of `{node.table.name}` is enforced"
            hint = "Run with --scaffold for starter SQL, or add the `dbt` option `source` if dbt does not build it."
            diagnostics.warn(node.table.at, "missing-sql", message, hint)
        if node.file:
            if node.file is not existing:
                result.files[node.file.path] = node.file.text
            in_project_file = facts.project_config(node.file, node.name, node.major)
            node.own_config = in_project_file | node.table.options.config | node.file.config
    conflicts.check_model(versions, facts, diagnostics)


def _add_node(suites: Sequence[Suite], context: Context, result: Plan, source_suites: list[Suite]) -> None:
    facts, diagnostics = context.facts, context.diagnostics
    hook = plan_gate(suites, context)
    for suite in suites:
        result.clauses += suite.clauses
        if not suite.node.unchecked:  # else one warning has said so for the whole object
            warn_of_unenforced(suite.clauses, diagnostics)
            conflicts.check_columns(suite.node, context.dialects, diagnostics)
            conflicts.check_tests(suite.node, [test.name for test in suite.tests], facts, diagnostics)
            if suite.node.source:
                conflicts.check_source(suite.node, facts, diagnostics)
                source_suites.append(suite)
    built = [suite for suite in suites if suite.node.file]
    if built and (first_file := built[0].node.file):
        path = posixpath.join(posixpath.dirname(first_file.path), built[0].node.name + SUFFIX)
        origins = [suite.node.contract.path for suite in built]
        result.files[path] = yaml_file(origins, {"models": [model_entry(built, hook)]})
        if facts.generated and facts.generated.get(path) != result.files[path]:
            conflicts.check_tables_left([suite.node for suite in suites], facts, diagnostics)


def _add_shared_files(source_suites: Sequence[Suite], context: Context, result: Plan) -> None:
    groups, group_origins = group_entries((node for node in result.nodes if node.file), context.facts)
    source_origins = [suite.node.contract.path for suite in source_suites]
    for key, entries, origins in (
        ("groups", groups, group_origins),
        ("sources", source_entries(source_suites, context), source_origins),
    ):
        path = posixpath.join(context.facts.model_path, key + SUFFIX)
        if entries and path in result.files:  # a model is called `groups` or `sources`
            result.files[path.replace(SUFFIX, f".model{SUFFIX}")] = result.files[path]
        if entries:
            result.files[path] = yaml_file(origins, {key: entries})
