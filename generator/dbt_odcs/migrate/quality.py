"""Rewrites quality rules in the terms of ODCS 3.2."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from dbt_odcs.diagnostics import Location
from dbt_odcs.model import Operator, Rule, RuleKind
from dbt_odcs.odcs.document import Map, Plain, Seq, entries_of, list_of, mapping_of
from dbt_odcs.odcs.legacy.drafts import NO_ENGINE, Draft

_OPERATORS = tuple(operator.value for operator in Operator)
_MEASURE_KEYS = ("metric", "rule", "arguments", "validValues", "query", "implementation", *_OPERATORS)


def restate_rules(owner: Draft, rules: Mapping[Location, Rule]) -> None:
    """`rules` holds the reading of each rule, by its place."""
    if isinstance(listed := owner.get("quality"), Map | Seq):
        written = [node for node, _ in owner.items("quality") if node is not None]
        restated = [node for each in written for node in _restate(Draft(each, owner.context), rules[each.at])]
        owner.node["quality"] = list_of(listed.at, ((node, node.at) for node in restated))


def _restate(draft: Draft, rule: Rule) -> list[Map]:
    if rule.kind is RuleKind.TEXT:
        return [draft.node]
    if rule.kind is RuleKind.CUSTOM:
        _as_custom(draft)
        return [draft.node]
    if rule.problem:
        _keep_unenforced(draft, rule)
        return [draft.node]
    if rule.kind is RuleKind.SQL:
        _set_type(draft, "sql")
        if not rule.conditions:
            hint = "Add `mustBe: 0` for a query that counts faults, or `mustBe: true` for one that gives a boolean."
            draft.context.diagnostics.error(rule.at, "cannot-migrate", "ODCS 3.2 wants an operator on this rule", hint)
    else:
        _as_metric(draft, rule)
    return _one_for_each_operator(draft, rule)


def _set_type(draft: Draft, name: str) -> None:
    if draft.text("type").lower() not in ("", name):
        draft.add_custom("type", draft.get("type"), draft.node.where("type"))
    if draft.text("type") != name:
        draft.lead_with([("type", Plain(name), draft.node.at)])


def _as_custom(draft: Draft) -> None:
    at = draft.node.where("implementation")
    _set_type(draft, "custom")
    draft.put("engine", draft.get("engine") or Plain(NO_ENGINE), at)
    implementation = draft.get("implementation")
    if not isinstance(implementation, str | Map):
        draft.node.put("implementation", mapping_of(at, rules=implementation), at)


def _keep_unenforced(draft: Draft, rule: Rule) -> None:
    """A rule that the standard has no words for becomes a custom one, so that it is still reported."""
    if rule.kind not in (RuleKind.UNKNOWN, RuleKind.SQL) and len(rule.conditions) == 1:
        _as_metric(draft, rule)
        return
    measure = [entry for entry in entries_of(draft.node) if entry[0] in _MEASURE_KEYS]
    for key, _, _ in measure:
        draft.take(key)
    draft.keep_as_custom(["engine"])
    if draft.text("type").lower() == "library":
        draft.node["type"] = Plain("custom")
    draft.put("engine", Plain(NO_ENGINE), rule.at)
    draft.put("implementation", mapping_of(rule.at, measure), rule.at)
    _set_type(draft, "custom")


def _as_metric(draft: Draft, rule: Rule) -> None:
    if "type" in draft.node:
        _set_type(draft, "library")
    if "metric" not in draft.node:
        draft.rename({"rule": "metric"})
    if draft.text("metric") != rule.kind.value:
        draft.node.put("metric", Plain(rule.kind.value), draft.node.where("metric"))
    if rule.kind is RuleKind.INVALID_VALUES:
        draft.move_inside("arguments", {"validValues": "validValues"})
    if rule.percent and draft.text("unit") != "percent":
        draft.node.put("unit", Plain("percent"), draft.node.where("unit"))


def _one_for_each_operator(draft: Draft, rule: Rule) -> list[Map]:
    """The standard allows one operator on a rule."""
    rules = []
    for index, condition in enumerate(rule.conditions):
        key = condition.operator.value
        at = draft.node.where(key)
        one = Draft(draft.node, draft.context)
        for other in _OPERATORS:
            if other != key:
                one.take(other)
        written = [value for value, _ in draft.items(key)] or [""]
        limits = [_limit(text, limit) for text, limit in zip(written, condition.limits, strict=True)]
        pair = list_of(getattr(draft.get(key), "at", at), ((limit, at) for limit in limits))
        one.node.put(key, pair if len(limits) == 2 else limits[0], at)
        if index and one.text("id"):
            one.node["id"] = f"{one.text('id')}_{index + 1}"
        rules.append(one.node)
    return rules or [draft.node]


def _limit(written: str, limit: Decimal | str) -> Any:
    is_as_the_standard_wants = isinstance(written, Plain) and not written.endswith("%")
    return written if isinstance(limit, str) or is_as_the_standard_wants else Plain(f"{limit:f}")
