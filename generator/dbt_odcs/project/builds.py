"""Reads how a project builds its contracted objects, for `diff` to compare."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from dbt_odcs.changes.terms import Build, Side
from dbt_odcs.clauses import kinds
from dbt_odcs.clauses.outcome import ClauseStatus, Outcome
from dbt_odcs.dbt.facts import ModelFile, ProjectFacts
from dbt_odcs.dbt.nodes import BoundNode
from dbt_odcs.dbt.plan import bind_project, plan
from dbt_odcs.diagnostics import CannotProceed, Diagnostics, Location
from dbt_odcs.dialects import DIALECTS, Dialect
from dbt_odcs.model import Contract
from dbt_odcs.model.names import companion_stem
from dbt_odcs.project.computed import Inputs
from dbt_odcs.project.contracts import sharing_test
from dbt_odcs.project.dbt_files import read_facts
from dbt_odcs.project.revisions import Revisions
from dbt_odcs.project.root import IGNORE_FILE, Project, choose_dialects
from dbt_odcs.project.writing import read_if_present

# The macros that name tables or run tests, and a project's own variant of one that the package dispatches.
_REACHES_ALL = re.compile(r"(\w+__)?(generate_(database|schema|alias)_name|get_where_subquery|get_test_sql)|\w+___\w+")
_MAPPINGS = ("grants", "contract", "meta")


def old_side(revisions: Revisions, home: Project, contracts: Sequence[Contract], *, with_tests: bool) -> Side:
    """Of the project that is now `home`."""
    assert revisions.project
    with revisions.checked_out(revisions.project) as copy:
        facts = replace(read_facts(copy, Diagnostics()), is_shared=sharing_test(home), companions={})
        return side_of(copy, contracts, facts.with_companions(revisions.companions), with_tests=with_tests)


def side_of(
    project: Project, contracts: Sequence[Contract], facts: ProjectFacts | None = None, *, with_tests: bool
) -> Side:
    """`with_tests` costs as much as generating. What is wrong with the project is left for `generate` to say."""
    facts = facts or read_facts(project, Diagnostics())
    computed = Inputs.of(project, facts.macros)
    dialects: Sequence[Dialect] = [DIALECTS["duckdb"]]  # any warehouse gives the same config
    with suppress(CannotProceed):
        dialects = choose_dialects(project)
    inputs = (contracts, facts, project.settings, dialects, Diagnostics())
    planned = plan(*inputs) if with_tests else None
    outcomes: dict[tuple[str | None, str], list[Outcome]] = defaultdict(list)
    for outcome in planned.clauses if planned else ():
        outcomes[outcome.node, outcome.version].append(outcome)
    bound = planned or bind_project(*inputs)
    builds = {
        id(node.table): Build(None, is_foreign=bool(node.table.options.project) and facts.is_shared(node.contract.path))
        for node in bound.foreign
    }
    for node in bound.nodes:
        if node.retired or not node.table.columns:
            continue
        own = outcomes[str(node.ref), str(node.contract.version)]
        checks = [each for each in own if each.clause.kind is not kinds.COLUMN and each.status is ClauseStatus.ENFORCED]
        read = {"model": _model_config, "source": _source_config}.get(node.kind, _other_config)
        tests_config = {key: value for outcome in own for key, value in outcome.project_config.items()}
        builds[id(node.table)] = Build(
            read(node, project, facts, computed),
            dict.fromkeys(node.file.config, Location(node.file.path)) if node.file else {},
            computed.spelled_out(tests_config),
            any(outcome.gated for outcome in checks) if checks and node.file else None,
            takes_gate=node.kind == "model",
            unchecked=node.unchecked if node.name in facts.described_others else None,
        )
    return Side(project.settings, builds, computed.spelled_out(_wiring(project, facts, computed)), project.name)


def _wiring(project: Project, facts: ProjectFacts, computed: Inputs) -> dict[str, Any]:
    """What reaches every table or every test."""
    ignored = read_if_present(project.root / IGNORE_FILE) or b""
    scoped = computed.variables.get(project.name)
    return {
        **{key: project.config.get(key) for key in ("name", "profile", "quoting", "dispatch")},
        **{name: f"{{{{ {name}() }}}}" for name in filter(_REACHES_ALL.fullmatch, facts.macros)},
        **{f"materialization {each.kind}": each.adapter for each in facts.materializations if each.kind == "test"},
        **{name: value for name, value in computed.variables.items() if str(name).startswith("odcs_accept")},
        f"vars.{project.name}.dbt_odcs": scoped.get("dbt_odcs") if isinstance(scoped, dict) else None,
        IGNORE_FILE: [
            line for line in ignored.decode(errors="replace").splitlines() if not line.startswith("#") and line
        ],
    }


def _other_config(node: BoundNode, project: Project, facts: ProjectFacts, computed: Inputs) -> dict[str, Any]:
    """Of a seed or a snapshot. The rest of its config says how it is built, and its tests judge the result."""
    other = facts.seeds_and_snapshots[node.name]
    file = ModelFile("", (), other.sql)
    entry = facts.companions.get(companion_stem(node.contract.path), {}).get((node.section, node.name))
    config = {
        **_along(project.config.get(node.section), (facts.name, *other.folders, node.name)),
        **node.table.options.config,
        **(entry.data.get("config", {}) if entry else {}),
        **file.config,
        **computed.config_of(file),
    }
    kept = ("alias", "enabled", "grants", *node.table.options.config)
    place = {key: config.get(f"target_{key}") or config.get(key) for key in ("database", "schema")}
    return computed.spelled_out({key: config[key] for key in kept if key in config} | place, file.text)


def _model_config(node: BoundNode, project: Project, facts: ProjectFacts, computed: Inputs) -> dict[str, Any] | None:
    if node.file is None:
        return None
    path = (facts.name, *node.file.folders, node.name, f"v{node.major}")
    config = {"alias": node.file.stem, **_along(facts.models_config, path), **node.own_config}
    config |= computed.config_of(node.file) | ({"language": "python"} if node.file.is_python else {})
    return computed.spelled_out(
        config | {"materialized": config.get("materialized") or node.materialization}, node.file.text
    )


def _source_config(node: BoundNode, project: Project, facts: ProjectFacts, computed: Inputs) -> dict[str, Any]:
    written, option = facts.described_sources.get(node.source or "", {}), node.table.options.source
    assert option
    place = {key: getattr(option, key) or written.get(key) for key in ("database", "schema")}
    configured = _along(project.config.get("sources"), (facts.name, option.name, node.name))
    return computed.spelled_out(configured | (written.get("config") or {}) | node.table.options.config | place)


def _along(level: Any, names: Sequence[str]) -> dict[str, Any]:
    """Every key that dbt_project.yml sets on the way down; the deepest wins."""
    config = {}
    for name in (*names, None):
        if not isinstance(level, Mapping):
            break
        for key, value in level.items():
            if str(key).startswith("+") or key in _MAPPINGS or not isinstance(value, Mapping | None):
                config[str(key).removeprefix("+").strip()] = value
        level = level.get(name)
    return config
