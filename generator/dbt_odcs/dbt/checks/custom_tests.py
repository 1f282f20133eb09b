"""Passes `engine: dbt` rules on to dbt, as written."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import yaml

from dbt_odcs.dbt.syntax.escaping import literal
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model import Rule
from dbt_odcs.model.names import slug

TAG = "odcs"
_EXPORTS = {"soda": "sodacl", "sodacl": "sodacl", "greatexpectations": "gx"}


def why_not_for_dbt(rule: Rule) -> str | None:
    export = _EXPORTS.get(slug(rule.engine or "").replace("_", ""))
    way = f"; `dbt-odcs export {export}` passes it on" if export else ""
    return None if rule.engine == "dbt" else f"dbt cannot run a rule for the engine `{rule.engine}`{way}"


def custom_tests(rule: Rule, id_: str, is_secret: bool, diagnostics: Diagnostics) -> tuple[Mapping[str, Any], ...]:
    """`is_secret` says that the rows which a test finds may hold sensitive values."""
    written = rule.implementation
    try:
        written = yaml.load(written, yaml.CSafeLoader) if isinstance(written, str) else written
    except (yaml.YAMLError, ValueError):
        written = None
    listed = written if isinstance(written, list) else [written]
    tests = [_labelled(test, rule, id_, is_secret, diagnostics) for test in listed]
    if not tests or None in tests:
        hint = "Write one entry of `data_tests`, as in `implementation: {accepted_values: {arguments: {values: [a]}}}`."
        diagnostics.error(rule.where("implementation"), "invalid-value", "This is not a dbt test", hint)
        return ()
    return tuple(filter(None, tests))


def is_test_of(rule: Rule, test: Any) -> bool:
    """Whether the rule gives this test, as it does one that `eject` wrote."""
    ignored = Diagnostics()
    labelled = _labelled(test, replace(rule, warns=False), "", True, ignored)
    return labelled is not None and labelled in custom_tests(rule, "", True, ignored)


def body_of(test: Mapping[str, Any]) -> Mapping[str, Any]:
    return test if "test_name" in test else test[name_of(test)]


def name_of(test: Mapping[str, Any]) -> str:
    return str(test.get("test_name") or next(iter(test)))


def _labelled(test: Any, rule: Rule, id_: str, is_secret: bool, diagnostics: Diagnostics) -> dict[str, Any] | None:
    """Adds our tag, the clause's id, and the rule's severity unless the test has its own.

    It also stops sensitive failures from being stored.
    """
    test = {test: {}} if isinstance(test, str) and test else test
    if not isinstance(test, dict) or not (len(test) == 1 or "test_name" in test):
        return None
    name = None if "test_name" in test else next(iter(test))
    body = test if name is None else test[name] or {}
    if not isinstance(body, dict) or not isinstance(body.get("config", {}), dict):
        return None
    body, config = dict(body), dict(body.get("config", {}))
    tags = config.get("tags") or body.pop("tags", None) or []
    config["tags"] = list(dict.fromkeys([*(tags if isinstance(tags, list) else [tags]), TAG]))
    meta = config.get("meta") or body.pop("meta", None)
    config["meta"] = {**(meta if isinstance(meta, dict) else {}), "odcs": {"clause": literal(id_)}}
    if is_secret:
        config["meta"]["disable_test_samples"] = True  # Elementary would store the test's first rows
    if rule.warns and "severity" not in body:
        config.setdefault("severity", "warn")
    stored = {**body, **config}
    if is_secret and stored.get("store_failures_as", stored.get("store_failures")) in (None, False, "ephemeral"):
        config |= {} if "store_failures_as" in stored else {"store_failures_as": "ephemeral"}
    elif is_secret:
        message = "This test stores its failures, which can hold sensitive values, in a table with no protection"
        diagnostics.warn(rule.where("implementation"), "sensitive-exposed", message, "Remove `store_failures`.")
    body["config"] = config
    return body if name is None else {name: body}
