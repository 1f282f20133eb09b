"""The test config in dbt_project.yml that changes the result of a clause. The project wins, so it is reported."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dbt_odcs.clauses.outcome import Outcome
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.checks.bound_clauses import BoundClause
from dbt_odcs.dbt.checks.custom_tests import body_of, name_of
from dbt_odcs.dbt.user_project.facts import ProjectFacts, is_dynamic
from dbt_odcs.diagnostics import Diagnostics

# For each key: the values that change nothing, and the effect of any other value.
_KEYS = {
    "enabled": (("true",), "they do not run"),
    "severity": (("error",), "no breach fails or blocks"),
    "where": (("",), "the rows outside it are not checked"),
    "limit": ((), "breaches past it are not counted"),
    "error_if": (("!=0", "<>0", ">0", ">=1"), "a breach may not fail"),
    "warn_if": (("!=0", "<>0", ">0", ">=1"), "a breach may not warn"),
    "fail_calc": (("count(*)",), "breaches are counted another way"),
    "sql_header": (("",), "other SQL runs before them, and can change what they read"),
}
# Our tests set the others themselves, which wins over the project.
_REACH_OUR_TESTS = ("enabled", "severity", "where", "sql_header")
_NOT_ARGUMENTS = {*_KEYS, "config", "name", "description", "test_name", "arguments", "tags", "meta", "store_failures"}


def overrides_of(
    bound: BoundClause, test: str | None, node: BoundNode, file: str, facts: ProjectFacts
) -> dict[str, Any]:
    """`test` is the name of our test that checks the clause, and `file` is the generated file that holds it."""
    if not facts.tests_config:
        return {}
    if test:
        unread = "where" if bound.macro == "contract_drift" else None  # drift reads no rows
        keys = [key for key in _REACH_OUR_TESTS if key != unread]
        return _harmful(facts.test_config(file, test, keys))
    found: dict[str, Any] = {}
    for written in bound.dbt_tests:
        body = body_of(written)
        own = {**body, **body["config"]}
        config = _harmful(facts.test_config(file, _dbt_name(written, bound, node), [*_KEYS.keys() - own.keys()]))
        has_threshold = {"error_if", "warn_if", "fail_calc"} & {*config, *own}
        if isinstance(config.get("limit"), int) and config["limit"] > 0 and not has_threshold:
            del config["limit"]  # one row is enough to fail
        found |= config
    return found


def _harmful(config: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: config[key]
        for key, (harmless, _) in _KEYS.items()
        if key in config and str(config[key]).replace(" ", "").lower() not in harmless
    }


def _dbt_name(test: Mapping[str, Any], bound: BoundClause, node: BoundNode) -> str:
    """The test's own name, or else the name that dbt makes from its macro, its node and its arguments."""
    body = body_of(test)
    if "name" in body:
        return str(body["name"])
    arguments = {key: body[key] for key in body.keys() - _NOT_ARGUMENTS} | (body.get("arguments") or {})
    arguments |= {"column_name": bound.column} if bound.column else {}
    values = (arguments[key] for key in sorted(arguments))
    lists = (each.values() if isinstance(each, dict) else each if isinstance(each, list) else [each] for each in values)
    parts = "__".join(re.sub("[^0-9a-zA-Z_]+", "_", str(part)) for each in lists for part in each)
    namespace, _, macro = name_of(test).rpartition(".")
    subject = f"source_{macro}_{node.source}_{node.name}" if node.source else f"{macro}_{node.versioned_name}"
    return f"{namespace}{'_' * bool(namespace)}{subject}_{parts}"


def report_overrides(node: BoundNode, outcomes: Iterable[Outcome], diagnostics: Diagnostics) -> None:
    affected: dict[tuple[str, str], list[str]] = defaultdict(list)
    for outcome in outcomes:
        for key, value in outcome.project_config.items():
            affected[key, _shown(value)].append(outcome.id)
    for (key, value), ids in affected.items():
        when = "where that takes effect, " if is_dynamic(value) else ""
        message = (
            f"dbt_project.yml sets `{key}: {value}` for tests of `{node.ref}`, so {when}{_KEYS[key][1]}: {_few(ids)}"
        )
        diagnostics.warn(
            node.table.at, "config-conflict", message, "The project's config wins. Narrow it to other tests."
        )


def describe(config: Mapping[str, Any]) -> str:
    return f"dbt_project.yml sets {', '.join(f'`{key}: {_shown(value)}`' for key, value in config.items())}"


def _shown(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else " ".join(str(value).split())


def _few(ids: Sequence[str]) -> str:
    return ", ".join(ids[:3]) + (f" and {len(ids) - 3} more" if ids[3:] else "")
