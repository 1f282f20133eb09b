"""A node's tests as entries of `data_tests`."""

from collections.abc import Mapping
from typing import Any

from dbt_odcs.dbt.checks.suite import Suite
from dbt_odcs.dbt.syntax.escaping import argument, rendered_late, without_empty
from dbt_odcs.model import Contract
from dbt_odcs.odcs.yaml_text import OneLine

# The shape of the generated test arguments, and the first release of the macros that reads it.
FORMAT = 1
FORMAT_NEEDS = "0.1.0"
_TEST_CONFIG = ("config", "name", "where", "severity", "enabled", "limit", "warn_if", "error_if", "fail_calc")


def data_tests(suite: Suite, late: bool = False) -> dict[str | None, list[Any]]:
    """Groups the tests by the name of their column. The node's own tests are under None."""
    if suite.node.unchecked:
        return {}
    shared = {"contract": contract_label(suite.node.contract)}
    entries: dict[str | None, list[Any]] = {None: []}
    for ours in suite.tests:
        body = {"name": ours.name, "arguments": argument({**shared, **ours.arguments})}
        entries.setdefault(ours.column, []).append({f"dbt_odcs.{ours.macro}": body})
    for bound in suite.clauses:
        for test in bound.dbt_tests:
            entries.setdefault(bound.column, []).append(with_late_arguments(test) if late else test)
    return entries


def contract_label(contract: Contract) -> OneLine:
    """The version is in the node's meta alone, so that a release changes one line."""
    owner = contract.owner.name if contract.owner else None
    return OneLine(without_empty({"format": FORMAT, "needs": FORMAT_NEEDS, "id": contract.id, "owner": owner}))


def with_late_arguments(test: Mapping[str, Any]) -> dict[str, Any]:
    """A test's config is left alone: dbt never renders it with `ref`, so it would stay Jinja for good."""
    if "test_name" not in test:
        return {name: _with_late_keys(body or {}) for name, body in test.items()}
    return _with_late_keys(test)


def _with_late_keys(body: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: value if key in _TEST_CONFIG else rendered_late(value, "doc" if key == "description" else "ref")
        for key, value in body.items()
    }
