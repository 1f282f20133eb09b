"""The YAML entry of a seed or a snapshot. dbt gives neither a model contract or a version, so only tests check them."""

from dataclasses import replace
from typing import Any

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.checks.suite import Suite
from dbt_odcs.dbt.gate.hooks import as_list, in_one_form
from dbt_odcs.dbt.privacy.grants import PROTECT_HOOK, has_protection
from dbt_odcs.dbt.render import descriptions
from dbt_odcs.dbt.render.companions import with_companion
from dbt_odcs.dbt.render.data_tests import data_tests
from dbt_odcs.dbt.syntax.escaping import without_empty
from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model.names import companion_stem


def settle_seed(node: BoundNode, facts: ProjectFacts, diagnostics: Diagnostics) -> BoundNode:
    if node.unchecked:
        return node
    if described_at := facts.described_others.get(node.name):
        message = f"No clause of the {node.kind} `{node.name}` is enforced, as {described_at} also describes it"
        hint = f"dbt takes one YAML entry for it. `dbt-odcs adopt {node.name}` moves that one into the contract."
        diagnostics.warn(node.table.at, "described-twice", message, hint)
        return replace(node, unchecked="hand-written YAML also describes it")
    entry = facts.companions.get(companion_stem(node.contract.path), {}).get((node.section, node.name))
    config = facts.other_config(node.name) | node.table.options.config | (entry.data.get("config", {}) if entry else {})
    if config.get("enabled") is False:
        message = f"`{node.name}` is disabled, so nothing is enforced"
        diagnostics.warn(node.table.at, "config-conflict", message, "The project's config wins.")
        return replace(node, unchecked=f"the {node.kind} is disabled")
    return replace(node, own_config=config)


def seed_entry(suite: Suite) -> dict[str, Any]:
    node, tests = suite.node, data_tests(suite)
    table = node.table
    config = descriptions.tags_and_meta(suite) | descriptions.protecting_config(suite)
    config = descriptions.merge_config(config, table.options.config)
    if has_protection(node, suite.context):
        own = [*as_list(config.get("pre_hook")), *as_list(config.pop("pre-hook", None))]
        config["pre_hook"] = in_one_form([*own, PROTECT_HOOK])
    entry = {
        "name": node.name,
        "description": descriptions.description(table, table.deprecated, node.contract.description),
        "config": config,
        "columns": descriptions.columns(suite, tests),
        "data_tests": tests.get(None),
    }
    return with_companion(without_empty(entry), node, suite.context.facts)
