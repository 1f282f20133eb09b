"""Reads how a project builds its contracted objects, for `diff` to compare."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from dbt_odcs.changes.terms import Build, Side
from dbt_odcs.clauses import kinds
from dbt_odcs.clauses.outcome import ClauseStatus, Outcome
from dbt_odcs.dbt.facts import DYNAMIC, ProjectFacts
from dbt_odcs.dbt.nodes import BoundNode
from dbt_odcs.dbt.plan import bind_project, plan
from dbt_odcs.diagnostics import CannotProceed, Diagnostics, Location
from dbt_odcs.dialects import DIALECTS, Dialect
from dbt_odcs.model import Contract
from dbt_odcs.project.dbt_files import read_facts
from dbt_odcs.project.root import Project, choose_dialects

_NAMING_MACROS = ("generate_database_name", "generate_schema_name", "generate_alias_name")
_MAPPINGS = ("grants", "contract", "meta")


def side_of(project: Project, contracts: Sequence[Contract], *, with_tests: bool) -> Side:
    """`with_tests` costs as much as generating. What is wrong with the project is left for `generate` to say."""
    facts = read_facts(project, Diagnostics())
    dialects: Sequence[Dialect] = [DIALECTS["duckdb"]]  # any warehouse gives the same config
    with suppress(CannotProceed):
        dialects = choose_dialects(project)
    inputs = (contracts, facts, project.settings, dialects, Diagnostics())
    planned = plan(*inputs) if with_tests else None
    outcomes: dict[tuple[str | None, str], list[Outcome]] = defaultdict(list)
    for outcome in planned.clauses if planned else ():
        outcomes[outcome.node, outcome.version].append(outcome)
    builds = {}
    for node in (planned or bind_project(*inputs)).nodes:
        if node.retired or not node.table.columns:
            continue
        own = outcomes[str(node.ref), str(node.contract.version)]
        checks = [each for each in own if each.clause.kind is not kinds.COLUMN and each.status is ClauseStatus.ENFORCED]
        config = _source_config(node, project, facts) if node.source else _model_config(node, facts)
        builds[id(node.table)] = Build(
            config,
            dict.fromkeys(node.file.config, Location(node.file.path)) if node.file else {},
            {key: value for outcome in own for key, value in outcome.project_config.items()},
            any(outcome.gated for outcome in checks) if checks and node.file else None,
        )
    wiring = {key: project.config.get(key) for key in ("name", "quoting", "dispatch")}
    return Side(project.settings, builds, wiring | {name: facts.macros.get(name) for name in _NAMING_MACROS})


def _model_config(node: BoundNode, facts: ProjectFacts) -> dict[str, Any] | None:
    if node.kind != "model":
        return facts.other_config(node.name) | node.table.options.config
    if node.file is None:
        return None
    path = (facts.name, *node.file.folders, node.name, f"v{node.major}")
    config = {"alias": node.file.stem, **_along(facts.models_config, path), **node.own_config}
    for key in (key for key, value in config.items() if value == DYNAMIC):
        # Only dbt can tell the value, but another expression can give another.
        written = re.search(
            rf"""(?s)\b{re.escape(key)}['"]?\s*[=:](.*?)(,\s*\w+\s*=[^=]|\)\s*-?\}}\}})""", node.file.text
        )
        config[key] = f"{{{{ {written[1].strip().rstrip(',')} }}}}" if written else DYNAMIC
    return config | {"materialized": config.get("materialized") or node.materialization}


def _source_config(node: BoundNode, project: Project, facts: ProjectFacts) -> dict[str, Any]:
    written, option = facts.described_sources.get(node.source or "", {}), node.table.options.source
    assert option
    place = {key: getattr(option, key) or written.get(key) for key in ("database", "schema")}
    configured = _along(project.config.get("sources"), (facts.name, option.name, node.name))
    return configured | (written.get("config") or {}) | node.table.options.config | place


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
