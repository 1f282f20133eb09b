"""The YAML entry of a model."""

from collections.abc import Sequence
from typing import Any

from dbt_odcs.dbt.binding.conflicts import access_of
from dbt_odcs.dbt.binding.context import latest_node
from dbt_odcs.dbt.binding.groups import group_of
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.binding.sql_files import column_name
from dbt_odcs.dbt.checks.constraints import constraint
from dbt_odcs.dbt.checks.suite import Suite
from dbt_odcs.dbt.gate.hooks import model_hooks
from dbt_odcs.dbt.gate.plan import Gate, may_be_gated
from dbt_odcs.dbt.render import descriptions
from dbt_odcs.dbt.render.companions import with_companion
from dbt_odcs.dbt.render.data_tests import data_tests
from dbt_odcs.dbt.syntax.escaping import literal, rendered_late, without_empty
from dbt_odcs.dbt.user_project.facts import is_dynamic


def model_entry(suites: Sequence[Suite], gate: Gate) -> dict[str, Any]:
    """A lone version is described at the top level, where it is easier to read and dbt renders it only once."""
    nodes = [suite.node for suite in suites]
    latest = latest_node(nodes)
    entry: dict[str, Any] = {"name": latest.name, "latest_version": _v(latest.major)}
    bodies = [_body(suite, late=len(suites) > 1) for suite in suites]
    hooks = model_hooks(suites, [body["config"] for body in bodies], gate)
    if len(suites) == 1:
        bodies[0]["config"] |= hooks
        if not latest.versioned:
            bodies[0]["config"] |= {"enabled": False} if latest.retired else {}
            return without_empty({"name": latest.name, "deprecation_date": _end_date(latest), **bodies[0]})
        return {**entry, **bodies[0], "versions": [_version(suites[0], {}, True)]}
    versions = [_version(suite, body, suite.node is latest) for suite, body in zip(suites, bodies, strict=True)]
    return without_empty({**entry, "config": hooks, "versions": versions})


def _end_date(node: BoundNode) -> str | None:
    end_date = node.contract.end_date_of(node.table)
    return end_date.isoformat() if end_date else None


def _v(major: int) -> int | str:
    """Returns the `v` of a major version. dbt reads the number 0 as no version, and dbt-loom refuses a manifest that
    contains it.
    """
    return major or "0"


def _body(suite: Suite, late: bool) -> dict[str, Any]:
    """`late` is for a body that stands under `versions`."""
    node, context = suite.node, suite.context
    table, own, is_open = node.table, node.own_config, node.table.allows_extra_columns
    assert node.file is not None
    may_be_incremental = node.materialization in ("incremental", None) and not node.file.is_python
    is_microbatch = own.get("incremental_strategy") == "microbatch"
    ours = {
        "materialized": node.wanted_materialization,
        "on_schema_change": "append_new_columns" if may_be_incremental else None,
        # Each batch is audited against those before it.
        "concurrent_batches": False if is_microbatch and may_be_gated(node, context) else None,
        "access": access_of(node) and ("protected" if node.materialization == "ephemeral" else access_of(node)),
        "group": group_of(node),
    }
    config: dict[str, Any] = {
        # Always set, as dbt_project.yml may enforce the contracts of a whole folder.
        "contract": {"enforced": node.takes_dbt_contract} if node.takes_dbt_contract or is_open else None,
        **{key: value for key, value in ours.items() if key not in own},
        **descriptions.tags_and_meta(suite),
        **descriptions.protecting_config(suite),
    }
    # Remembered so that an adapter view can take the place of the SQL file.
    placed = {key: node.file.config[key] for key in ("schema", "database") if node.file.config.get(key)}
    if placed:
        config["meta"]["odcs"]["placed_by_sql"] = {key: None if is_dynamic(at) else at for key, at in placed.items()}
    config = descriptions.merge_config(without_empty(config), context.facts.config_by_file_name(node.file, node.name))
    by_name = {column.physical_name: column for column in table.columns}
    key = [column_name(node, by_name[name], context.dialects) for name in table.primary_key]
    by_hand = (each for holder in (table, *table.columns) for each in holder.options.constraints)
    needs_key = key and not table.key_warns and all(each.get("type") != "primary_key" for each in by_hand)
    key_constraint = constraint("primary_key", node, context, columns=key) if needs_key else []
    description = descriptions.description(table, table.deprecated, node.contract.description)
    tests = data_tests(suite, late)
    body = without_empty(
        {
            "description": rendered_late(description, "doc") if late else description,
            "config": descriptions.merge_config(config, table.options.config),
            "constraints": [*key_constraint, *table.options.constraints],
            "columns": descriptions.columns(suite, tests),
            "data_tests": tests.get(None),
        }
    )
    return with_companion(body, node, context.facts, late)


def _version(suite: Suite, body: dict[str, Any], is_latest: bool) -> dict[str, Any]:
    node = suite.node
    assert node.file is not None
    is_pointed_at = is_latest and "latest_version_pointer" not in node.own_config
    config = {
        # Without the alias, dbt would rename the table to <name>_v<major> and leave the old one stale.
        **({} if "alias" in node.own_config else {"alias": literal(node.file.stem)}),
        # dbt v2 would put a view of the latest version under the plain name, where a version's own table stands.
        **({"latest_version_pointer": {"enabled": False}} if is_pointed_at else {}),
        **body.get("config", {}),
        **({"enabled": False} if node.retired else {}),
    }
    head = {"v": _v(node.major), "defined_in": node.file.stem, "deprecation_date": _end_date(node)}
    return without_empty({**head, **body, "config": config})
