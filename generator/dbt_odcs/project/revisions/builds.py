"""Reads how a project builds its contracted objects, for `diff` to compare."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dbt_odcs.changes.comparison.enforcement import may_be_gated
from dbt_odcs.changes.criteria import Build, Enforcement, Side
from dbt_odcs.changes.policy.releases import is_promised
from dbt_odcs.clauses import kinds
from dbt_odcs.clauses.outcome import ClauseStatus, Outcome
from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.checks.custom_tests import custom_tests, name_of
from dbt_odcs.dbt.plan import Plan, bind_project, outcomes_of, plan
from dbt_odcs.dbt.render.masked_views import view_name
from dbt_odcs.dbt.render.sources import server_places
from dbt_odcs.dbt.syntax.yaml_files import origins_of, says_the_same
from dbt_odcs.dbt.user_project.facts import ModelFile, ProjectFacts, config_levels
from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.dialects import DIALECTS
from dbt_odcs.model import Contract, Rule
from dbt_odcs.model.names import companion_stem
from dbt_odcs.project.files.contracts import sharing_test
from dbt_odcs.project.files.dbt_files import read_facts
from dbt_odcs.project.files.root import Project, supported_dialects
from dbt_odcs.project.revisions.commits import Revisions
from dbt_odcs.project.revisions.computed_config import ConfigInputs
from dbt_odcs.project.revisions.project_config import global_config_of, package_of

_WHERE_IT_IS = ("alias", "schema", "database", "enabled", "materialized", "access")
_MAPPINGS = ("grants", "contract", "meta")


def sides_of(
    project: Project, new: Sequence[Contract], revisions: Revisions | None, old: Sequence[Contract]
) -> tuple[Side, Side]:
    """Returns the old and the new side, which are the same if there is no old project.

    Errors in the project are left to `generate`.
    """
    facts = read_facts(project, Diagnostics())
    named = supported_dialects(project)
    # Both sides are read for the same warehouses, as a new one takes nothing from the others.
    dialects = named or [DIALECTS["duckdb"]]
    context = bind_project(new, facts, project.settings, dialects, Diagnostics())
    if not (revisions and revisions.project):
        side = _side(project, context, _outcomes(context))
        return side, side
    with revisions.checked_out(revisions.project) as copy:
        was = replace(read_facts(copy, Diagnostics()), is_shared=sharing_test(project), companions={})
        was = was.with_companions(revisions.companions)
        touched = [path for path, text in was.generated.items() if facts.generated.get(path) != text]
        can_plan = touched and named and revisions.is_whole_project
        planned = plan(new, facts, project.settings, dialects, Diagnostics()) if can_plan else None
        after = _side(project, context, planned.clauses if planned else _outcomes(context))
        after = replace(after, hand_edited=_hand_edited(touched, planned, facts) if planned else ())
        # To work out the tests is slow, and their old state matters only where the new one is in doubt.
        doubted = {str(node.ref) for node in context.nodes if _is_in_doubt(after.build_of(node.table))}
        former = bind_project(old, was, copy.settings, dialects, Diagnostics())
        before = _side(copy, former, _outcomes(former, doubted))
        return replace(before, package=package_of(copy, project.root)), replace(
            after, package=package_of(project, project.root)
        )


def _is_in_doubt(build: Build | None) -> bool:
    return bool(build and build.checks.is_in_doubt)


def _outcomes(context: Context, names: Collection[str] | None = None) -> list[Outcome]:
    groups = (versions for versions in context.groups if names is None or str(versions[0].ref) in names)
    return [outcome for versions in groups for outcome in outcomes_of(versions, context)]


def _hand_edited(touched: Iterable[str], planned: Plan, facts: ProjectFacts) -> list[str]:
    """Finds the generated files that the change edits, moves or deletes, and that differ from what generation would
    write.
    """
    names = {path.rpartition("/")[2] for path in touched}
    promised = {contract.path for contract in planned.contracts if is_promised(contract)}
    return [
        path
        for path, text in planned.files.items()
        if path.rpartition("/")[2] in names
        and not says_the_same(facts.generated.get(path, ""), text)
        and (not origins_of(text) or promised.intersection(origins_of(text)))
    ]


def _side(project: Project, context: Context, outcomes: Iterable[Outcome]) -> Side:
    facts = context.facts
    computed = ConfigInputs.of(project, facts.macros)
    by_node: dict[tuple[str | None, str], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        by_node[outcome.node, outcome.version].append(outcome)
    builds = {
        id(node.table): Build(None, is_foreign=bool(node.table.options.project) and facts.is_shared(node.contract.path))
        for node in context.foreign
    }
    for node in context.nodes:
        if node.retired or not node.table.columns:
            continue
        read = {"model": _model_config, "source": _source_config}.get(node.kind, _other_config)
        builds[id(node.table)] = Build(
            read(node, project, facts, computed),
            dict.fromkeys(node.file.config, Location(node.file.path)) if node.file else {},
            _checking(node, by_node[str(node.ref), str(node.contract.version)], context, computed),
            takes_gate=node.kind == "model",
            unchecked=node.unchecked if node.name in facts.described_others else None,
        )
    return Side(project.settings, builds, global_config_of(project, context, computed), project.name)


def _checking(node: BoundNode, outcomes: Sequence[Outcome], context: Context, computed: ConfigInputs) -> Enforcement:
    enforced = [each for each in outcomes if each.status is ClauseStatus.ENFORCED]
    of_rows = [each for each in enforced if each.clause.kind is not kinds.COLUMN]
    # The other reasons are changes of their own: to the contract, to the tests' config or to the table.
    lapsed = (each for each in outcomes if not (each.clause.problem or each.project_config or node.unchecked))
    tests = (f"test_{name}" for each in enforced if each.clause.kind is kinds.CUSTOM for name in _dbt_tests(each))
    gated = any(each.gated for each in of_rows)
    return Enforcement(
        frozenset(each.id for each in enforced),
        {each.id: each.detail for each in lapsed if each.status is ClauseStatus.NOT_ENFORCED},
        computed.spelled_out({key: value for each in outcomes for key, value in each.project_config.items()}),
        computed.spelled_out({name: f"{{{{ {name}() }}}}" for name in tests if name in context.facts.macros}),
        places=server_places(node, context),
        gated=gated,
        ungated=bool(of_rows and node.file and may_be_gated(node.table, context.settings) and not gated),
    )


def _dbt_tests(outcome: Outcome) -> list[str]:
    origin = outcome.clause.origin
    tests = custom_tests(origin, outcome.id, False, Diagnostics()) if isinstance(origin, Rule) else ()
    return [name_of(test).rpartition(".")[2] for test in tests]


def _other_config(node: BoundNode, project: Project, facts: ProjectFacts, computed: ConfigInputs) -> dict[str, Any]:
    """Returns the config of a seed or a snapshot that matters to `diff`.

    The rest says how it is built, and its tests check the result.
    """
    other = facts.seeds_and_snapshots[node.name]
    file = ModelFile("", (), other.sql)
    config = _merged(
        *config_levels(project.config.get(node.section), (facts.name, *other.folders, node.name)),
        node.table.options.config,
        _companion_config(node, facts),
        computed.config_of(file),
    )
    kept = ("alias", "enabled", "grants", *node.table.options.config)
    place = {key: config.get(f"target_{key}") or config.get(key) for key in ("database", "schema")}
    return computed.spelled_out({key: config[key] for key in kept if key in config} | place, file.text)


def _model_config(
    node: BoundNode, project: Project, facts: ProjectFacts, computed: ConfigInputs
) -> dict[str, Any] | None:
    if node.file is None:
        return None
    path = (facts.name, *node.file.folders, node.name, f"v{node.major}")
    of_view = facts.config_block(*node.file.folders, name) if (name := view_name(node)) else {}
    config = _merged(
        {"alias": node.file.stem, "language": "python" if node.file.is_python else None},
        {"masked view": {key: of_view[key] for key in _WHERE_IT_IS if key in of_view}},
        *config_levels(facts.models_config, path),
        facts.config_by_file_name(node.file, node.name),
        node.table.options.config,
        _companion_config(node, facts),
        computed.config_of(node.file),
    )
    return computed.spelled_out(
        config | {"materialized": config.get("materialized") or node.materialization}, node.file.text
    )


def _source_config(node: BoundNode, project: Project, facts: ProjectFacts, computed: ConfigInputs) -> dict[str, Any]:
    written, option = facts.described_sources.get(node.source or "", {}), node.table.options.source
    assert option
    place = {key: getattr(option, key) or written.get(key) for key in ("database", "schema")}
    configured = config_levels(project.config.get("sources"), (facts.name, option.name, node.name))
    layers = (*configured, written.get("config") or {}, node.table.options.config, _companion_config(node, facts))
    return computed.spelled_out(_merged(*layers, place))


def _companion_config(node: BoundNode, facts: ProjectFacts) -> Mapping[str, Any]:
    entry = facts.companions.get(companion_stem(node.contract.path), {}).get((node.section, str(node.ref)))
    return entry.data.get("config", {}) if entry else {}


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Merges configs as dbt does: a mapping key by key, and `+select` adds its grantees to those above."""
    config: dict[str, Any] = {}
    for key, value in (item for layer in layers for item in layer.items()):
        if key not in _MAPPINGS or not isinstance(value, Mapping):
            config[key] = value
            continue
        merged = dict(config[key]) if isinstance(config.get(key), Mapping) else {}
        for name, given in value.items():
            plain = str(name).lstrip("+")
            merged[plain] = [*_as_list(merged.get(plain)), *_as_list(given)] if plain != name else given
        config[key] = merged
    return config


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
