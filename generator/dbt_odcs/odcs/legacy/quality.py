"""Converts quality rules."""

from typing import Any

from dbt_odcs.model import RuleKind
from dbt_odcs.odcs.document import Map, Plain, Seq, list_of, mapping_of
from dbt_odcs.odcs.legacy.drafts import Draft, Upgrade
from dbt_odcs.odcs.quality import metric_kind

_RENAMED = {
    "mustBeGreaterThanOrEqualTo": "mustBeGreaterOrEqualTo",
    "mustBeLessThanOrEqualTo": "mustBeLessOrEqualTo",
    "sql": "query",
}
_ARGUMENTS = {"values": "validValues", "allowedValues": "validValues", "pattern": "pattern", "regex": "pattern"}
_ROW_LIMITS = {"min": "mustBeGreaterOrEqualTo", "max": "mustBeLessOrEqualTo"}
_OF_THE_TOOL = ("code", "templateName", "toolRuleName")


def convert_rules(owner: Draft) -> None:
    if isinstance(quality := owner.get("quality"), Map | Seq):
        converted = ((_convert(rule, owner.context), at) for rule, at in owner.items("quality"))
        owner.node["quality"] = list_of(quality.at, converted)


def _convert(node: Any, context: Upgrade) -> Any:
    if not isinstance(node, Map):
        return node
    rule = Draft(node, context)
    rule.rename(_RENAMED)
    rule.keep_as_custom(["dialect"])
    if rule.text("type").lower() == "predefined":
        rule.mark("type")
        rule.node["type"] = Plain("library")
    if "specification" in node and "engine" not in node:
        rule.rename({"type": "engine", "specification": "implementation"})
        rule.lead_with([("type", Plain("custom"), node.at)])
    if "templateName" in node or "toolName" in node:
        _convert_template(rule)
    kind = metric_kind(rule.text("metric") or rule.text("rule"))
    if kind is RuleKind.INVALID_VALUES:
        rule.move_inside("arguments", _ARGUMENTS)
    elif kind is RuleKind.ROW_COUNT:
        rule.rename(_ROW_LIMITS)
    return rule.node


def _convert_template(rule: Draft) -> None:
    """ODCS 2 names a tool's template. One that needs no parameters is a metric; the others stay the tool's."""
    at = rule.node.at
    rule.rename({"type": "method", "scheduleCronExpression": "schedule"})
    if rule.get("schedule"):
        rule.put("scheduler", Plain("cron"), at)
    kind = metric_kind(rule.text("templateName")) or metric_kind(rule.text("code"))
    if kind in (RuleKind.NULL_VALUES, RuleKind.DUPLICATE_VALUES):
        rule.lead_with([("metric", Plain(kind.value), at)])
        rule.keep_as_custom([*_OF_THE_TOOL, "toolName"])
        return
    rule.rename({"toolName": "engine"})
    template = mapping_of(at, [(key, rule.take(key), rule.node.where(key)) for key in _OF_THE_TOOL if key in rule.node])
    rule.put("implementation", template, at)
    rule.lead_with([("type", Plain("custom"), at)])
