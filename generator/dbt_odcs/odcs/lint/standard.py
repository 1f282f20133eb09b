"""Checks a document against the standard's JSON Schema, in words that say what to change."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dbt_odcs.diagnostics import Diagnostic, suggest
from dbt_odcs.model import Operator, has_variable
from dbt_odcs.odcs.document import Map, Seq, follow, to_data
from dbt_odcs.odcs.keywords import KEYWORDS
from dbt_odcs.odcs.lint import findings
from dbt_odcs.odcs.lint.schemas import validator

_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping",
    "null": "empty",
}
_PATTERNS = {
    "id": "made of letters, digits, `_` and `-`",
    **dict.fromkeys(("from", "to"), "a reference such as `orders.id` or `FILE.yaml#/schema/ID/properties/ID`"),
}
_LIMITS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "minItems": "a list of at least {}",
    "maxItems": "a list of at most {}",
}
_OPERATORS = [operator.value for operator in Operator]


def check_standard(document: Map) -> list[Diagnostic]:
    version = re.match(r"v?3\.([01])\b", str(document.get("apiVersion")))
    errors = validator(int(version[1]) if version else 2).iter_errors(to_data(document))
    return list(dict.fromkeys(_explain_all(list(errors), document)))


def _explain_all(errors: Sequence[Any], document: Map) -> Iterator[Diagnostic]:
    faulty = {
        tuple(error.instance_path[:depth])
        for error in errors
        if _keyword(error) != "unevaluatedProperties"
        for depth in range(len(error.instance_path) + 1)
    }
    for error in errors:
        # A fault inside a mapping makes its good keys count as unevaluated.
        if _keyword(error) != "unevaluatedProperties" or tuple(error.instance_path) not in faulty:
            yield from _explain(error, document)


def _keyword(error: Any) -> str:
    return str(error.schema_path[-1])


def _explain(error: Any, document: Map) -> Iterable[Diagnostic]:
    keyword, kind = _keyword(error), error.kind
    value, at, key = follow(document, error.instance_path)
    if keyword in ("required", "dependentRequired"):
        return [findings.MISSING_KEY.broken(value.at, f"`{kind.property}` is missing here", f"Add `{kind.property}:`.")]
    if keyword in ("additionalProperties", "unevaluatedProperties"):
        return [_unknown_key(name, value, key) for name in kind.unexpected]
    if "DataQualityOperators" in error.schema_path and keyword == "oneOf":
        return _operator_faults(error, value, document) if isinstance(value, Map) else []
    if keyword in ("oneOf", "anyOf") and (branches := getattr(kind, "context", None)):
        return _explain_all(_nearest(branches, error), document)
    if keyword == "not":
        message = "A property's relationship has no `from`: it starts at the property"
        return (
            [findings.UNKNOWN_KEY.broken(value.where("from"), message, "Remove it.")] if isinstance(value, Map) else []
        )
    if (key, keyword) == ("enum", "type") and isinstance(error.instance_path[-1], int):
        at = follow(document, error.instance_path[:-1])[1]
        return [
            findings.INVALID_VALUE.broken(at, "Each entry of `enum` must be a mapping", "Write each as `- value: ...`.")
        ]
    if has_variable(value):
        return []
    expected, hint = _expectation(error, value, key)
    subject = (
        f"Each entry of `{key}`" if error.instance_path and isinstance(error.instance_path[-1], int) else f"`{key}`"
    )
    message = f"{subject} must be {expected}, not {_found(value)}" if expected else f"`{key}`: {error.message:.200}"
    return [findings.INVALID_VALUE.broken(at, message, hint or (expected and f"Write {expected}."))]


def _nearest(branches: Sequence[Sequence[Any]], error: Any) -> Sequence[Any]:
    """The faults under the alternative that the author most likely meant: one of the right type."""

    def distance(branch: Sequence[Any]) -> tuple[bool, int]:
        return any(_is_of_another_type(each, error.instance_path) for each in branch), len(branch)

    return min(branches, key=distance)


def _is_of_another_type(error: Any, path: Sequence[str | int]) -> bool:
    if error.instance_path != path:
        return False
    if branches := getattr(error.kind, "context", None):
        return all(any(_is_of_another_type(each, path) for each in branch) for branch in branches)
    return _keyword(error) == "type"


def _operator_faults(error: Any, rule: Map, document: Map) -> Iterable[Diagnostic]:
    used = [name for name in rule if name in _OPERATORS]
    if not used:
        return [findings.MISSING_KEY.broken(rule.at, "The rule has no operator", "Add one, such as `mustBe: 0`.")]
    if len(used) > 1:
        message = f"The standard allows one operator in a rule, and this has `{used[0]}` and `{used[1]}`"
        return [findings.INVALID_VALUE.broken(rule.where(used[1]), message, "Make it two rules.")]
    faults = [each for branch in error.kind.context for each in branch if _keyword(each) != "required"]
    return _explain_all(faults, document)


def _unknown_key(name: str, node: Map, holder: str) -> Diagnostic:
    message, hint = f"`{name}` is not an ODCS keyword here", ""
    if holder == "logicalTypeOptions" and name in KEYWORDS[holder]:
        message, hint = f"`{name}` is not an option of this `logicalType`", "Remove it, or change the `logicalType`."
    elif holder == "quality" and name in KEYWORDS[holder]:
        message = f"`{name}` does not belong to this kind of rule"
        hint = "A rule has a `metric`, or `type: sql` and a `query`, or `type: custom` and an `engine`."
    return findings.UNKNOWN_KEY.broken(node.where(name), message, hint)


def _expectation(error: Any, value: Any, key: str) -> tuple[str, str]:
    keyword, kind = _keyword(error), error.kind
    if keyword == "type":
        expected = " or ".join(_TYPES[name] for name in sorted(kind.types))
        if value is None:
            return expected, "Fill it in, or remove it."
        return expected, "Put it in quotes." if "string" in kind.types and isinstance(value, str) else ""
    if keyword == "enum":
        options = list(map(str, kind.options))
        listed = f"one of {', '.join(options)}" if len(options) < 12 else "one of the standard's names"
        return listed, suggest(str(value), options)
    if keyword == "const":
        return f"`{kind.expected_value}` for what the property holds", "Change it, or remove the nested part."
    if keyword in _LIMITS:
        return _LIMITS[keyword].format(kind.limit), ""
    if keyword == "uniqueItems":
        return "a list without repeats", "Remove the repeated entry."
    return _PATTERNS.get(key, "") if keyword == "pattern" else "", ""


def _found(value: Any) -> str:
    if isinstance(value, Seq):
        return f"a list of {len(value)}"
    if isinstance(value, Map) or value is None:
        return "empty" if value is None else "a mapping"
    data = to_data(value)
    return f"{'the number ' if isinstance(data, int | float) and not isinstance(data, bool) else ''}`{value:.60}`"
