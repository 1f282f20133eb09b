"""Adds `required`, `unique` and sets of values to a property, unless it promises as much already."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from dbt_odcs.adopt.column_types import RealType, is_free_text
from dbt_odcs.adopt.subjects import Candidate
from dbt_odcs.clauses import kinds
from dbt_odcs.model import Column, Kind, Operator, Rule, RuleKind
from dbt_odcs.odcs.editing.parts import Part

# dbt renders an accepted value and pastes it between quotes, so a value that matches this is not a plain literal.
_NOT_LITERAL = re.compile(r"['{\\]|^\s*(env_var|ref|var|source|doc)\s*\(")


@dataclass(slots=True)
class Property:
    part: Part
    name: str  # as the contract's other clauses refer to it
    type: RealType
    present: Column | None  # what the contract said of it before


def add_flag(subject: Candidate, own: Property, keyword: str) -> None:
    present, bound = own.present, subject.bound
    is_key = present is not None and bound is not None and bound.table.primary_key == present.path
    if not (present and (present.required if keyword == "required" else is_key or present.check(kinds.UNIQUE))):
        own.part.set(keyword, True)


def add_values(own: Property, arguments: Mapping[str, Any], takes_enum: bool) -> bool:
    values = arguments.get("values")
    if not values or not isinstance(values, list):
        return False
    if not all(_is_literal(value, own.type, arguments.get("quote", True)) for value in values):
        return False
    texts = {str(value).lower() if isinstance(value, bool) else str(value) for value in values}
    enum = own.present and own.present.check(kinds.ENUM)
    promised = [enum.value] if enum else []
    promised += [rule.values for rule in (own.present.rules if own.present else ()) if _allows_no_other(rule)]
    if any({*allowed} <= texts for allowed in promised):
        return True
    typed = list(dict.fromkeys(str(value) if is_free_text(own.type) else value for value in values))
    if takes_enum and own.part.node.get("enum") is None:
        own.part.set("enum", [{"value": value} for value in typed])
    else:
        own.part.include("quality", {"metric": "invalidValues", "mustBe": 0, "arguments": {"validValues": typed}})
    return True


def _is_literal(value: object, type_: RealType, quoted: object) -> bool:
    if is_free_text(type_):
        return quoted is True and type(value) in (str, int) and not _NOT_LITERAL.search(str(value))
    if type_.parsed and type_.parsed.kind is Kind.BOOLEAN:
        return isinstance(value, bool)
    return type_.logical in ("integer", "number") and re.fullmatch(r"-?(0|[1-9][0-9]*)", str(value)) is not None


def _allows_no_other(rule: Rule) -> bool:
    is_strict = [(each.operator, each.limits) for each in rule.conditions] == [(Operator.EQUAL, (Decimal(0),))]
    only_values = rule.values is not None and not (rule.pattern or rule.format)
    return rule.kind is RuleKind.INVALID_VALUES and only_values and is_strict and not (rule.warns or rule.problem)
