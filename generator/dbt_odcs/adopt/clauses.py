"""Turns dbt's tests and constraints into clauses where a clause says exactly the same. The rest stay as written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from dbt_odcs.adopt.built import Built, is_plain_config
from dbt_odcs.adopt.column_types import RealType, is_free_text, real_type
from dbt_odcs.adopt.entries import Entry, as_list, refusal, split_test
from dbt_odcs.adopt.subjects import Subject
from dbt_odcs.adopt.synced import own_tests
from dbt_odcs.adopt.targets import Targets
from dbt_odcs.clauses import kinds
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model import Column, Kind, Operator, Rule, RuleKind
from dbt_odcs.model.manifest import ManifestNode
from dbt_odcs.odcs.editing.parts import Part
from dbt_odcs.odcs.options import parse_node_call

# dbt renders an accepted value and pastes it between quotes, so these do not stand for themselves.
_NOT_LITERAL = re.compile(r"['{\\]|^\s*(env_var|ref|var|source|doc)\s*\(")
_ARGUMENTS = {"not_null": (), "unique": (), "accepted_values": ("values", "quote"), "relationships": ("to", "field")}
_PLAIN_CONSTRAINT_KEYS = {"type", "columns", "to", "to_columns", "warn_unenforced", "warn_unsupported"}


@dataclass(slots=True)
class Property:
    part: Part
    name: str  # as the contract's other clauses refer to it
    type: RealType
    present: Column | None  # what the contract said of it before


@dataclass(slots=True)
class ClauseWriter:
    subject: Subject
    table: Part
    properties: Mapping[str, Property]  # by the column's name in lower case
    built: Built
    targets: Targets
    takes_enum: bool  # the keyword came with ODCS 3.2
    diagnostics: Diagnostics

    def write(self) -> None:
        entry, has_contract = self.subject.entry, self.subject.bound is not None
        for constraint in entry.constraints:
            self._add_constraint(constraint, self.table, as_list(constraint.get("columns")))
        for name, column in entry.columns.items():
            for constraint in column.constraints:
                self._add_constraint(constraint, self.properties[name].part, [name])
            for test in own_tests(column.tests, has_contract):
                if not self._as_clause(test, column):
                    carry(test, self.properties[name].part)
        for test in own_tests(entry.tests, has_contract):
            carry(test, self.table)

    def _as_clause(self, test: Any, column: Entry) -> bool:
        name, arguments = _plain_test(test)
        if not name or not self.built.runs_plainly(self.subject.node, name, column.name):
            return False
        own = self.properties[column.name.lower()]
        if own.present and own.present.options.severity:  # as a keyword, it might only warn
            return False
        if name == "accepted_values":
            return _add_values(own, arguments, self.takes_enum)
        if name == "relationships":
            return self._add_relationship([own], arguments.get("to"), [arguments.get("field")])
        self._add_flag(own, "required" if name == "not_null" else name)
        return True

    def _add_flag(self, own: Property, keyword: str) -> None:
        present, bound = own.present, self.subject.bound
        is_key = present is not None and bound is not None and bound.table.primary_key == present.path
        if not (present and (present.required if keyword == "required" else is_key or present.check(kinds.UNIQUE))):
            own.part.set(keyword, True)

    def _add_relationship(self, columns: list[Property], call: object, fields: list[Any]) -> bool:
        parsed = parse_node_call(str(call))
        target = self.built.referenced(parsed) if parsed else None
        if target is None or len(fields) != len(columns):
            return False
        fields = [str(field).lower() for field in fields]
        if self._has_relationship(columns, target, fields):
            return True
        types = {name.lower(): type_ for name, type_ in self.built.columns(target).items()}
        for own, field in zip(columns, fields, strict=True):
            theirs = real_type(types.get(field, ""), self.built.dialect, None)
            if not theirs.parsed or theirs.logical != own.type.logical:
                return False
        to = self.targets.references(self.subject, target, fields)
        if to is None:
            return False
        if len(columns) == 1:
            columns[0].part.include("relationships", {"to": to[0]})
        else:
            names = [f"{self.table.node['name']}.{own.name}" for own in columns]
            self.table.include("relationships", {"from": names, "to": to})
        return True

    def _has_relationship(self, columns: list[Property], target: ManifestNode, fields: list[str]) -> bool:
        bound = self.subject.bound
        return bound is not None and any(
            relationship.columns == tuple(own.present and own.present.path for own in columns)
            and self.targets.is_meant_by(relationship, bound, target, fields)
            for relationship in bound.table.relationships
        )

    def _add_constraint(self, constraint: dict[str, Any], holder: Part, names: list[Any]) -> None:
        subject, kind = self.subject, constraint.get("type")
        found = [self.properties.get(str(name).strip('"`').lower()) for name in names]
        columns = [own for own in found if own]
        is_plain = bool(columns) and len(columns) == len(found) and constraint.keys() <= _PLAIN_CONSTRAINT_KEYS
        is_clause = is_plain and self._constraint_as_clause(constraint, columns)
        # The generator writes constraints for `required` and `primaryKey` only, so a live one of another kind stays.
        if is_clause and (kind in ("not_null", "primary_key") or not subject.was_enforced):
            return
        if subject.is_stored and not subject.was_enforced:
            message = f"dbt has ignored the {kind} constraint of `{subject.label}`, and applies it under a contract"
            if kind == "foreign_key":
                hint = "It would keep the parent from being rebuilt. Write it as a `relationships` test."
                raise refusal(subject.at, message, hint)
            self.diagnostics.warn(subject.at, "constraint-now-applies", message, "See that the rows satisfy it.")
        holder.options("constraints").include("constraints", constraint)

    def _constraint_as_clause(self, constraint: Mapping[str, Any], columns: list[Property]) -> bool:
        kind = constraint.get("type")
        if kind == "foreign_key":
            return self._add_relationship(columns, constraint.get("to"), as_list(constraint.get("to_columns")))
        if kind == "primary_key":
            self._add_primary_key(columns)
        elif kind == "unique" and len(columns) > 1:
            arguments = {"properties": [own.name for own in columns]}
            self.table.include("quality", {"metric": "duplicateValues", "mustBe": 0, "arguments": arguments})
        elif kind in ("not_null", "unique"):
            for own in columns:
                self._add_flag(own, "required" if kind == "not_null" else "unique")
        return kind in ("primary_key", "not_null", "unique")

    def _add_primary_key(self, columns: list[Property]) -> None:
        present = self.subject.bound.table.primary_key if self.subject.bound else ()
        if not present:
            for position, own in enumerate(columns, 1):
                own.part.set("primaryKey", True)
                if len(columns) > 1:
                    own.part.set("primaryKeyPosition", position)
        elif {*present} != {own.present and own.present.physical_name for own in columns}:
            # A table has one primary key; the other key makes the same promises in other words.
            self._constraint_as_clause({"type": "not_null"}, columns)
            self._constraint_as_clause({"type": "unique"}, columns)


def carry(test: Any, holder: Part) -> None:
    holder.include("quality", {"type": "custom", "engine": "dbt", "implementation": test})


def _plain_test(test: Any) -> tuple[str | None, dict[str, Any]]:
    """The name and arguments of one of dbt's four tests, if it has no name, description or config of its own."""
    name, body = split_test(test) or ("", {})
    if name not in _ARGUMENTS:
        return None, {}
    keys = {**body, **(body.get("arguments") or {}), **(body.get("config") or {})}
    arguments = {key: keys.pop(key) for key in _ARGUMENTS[name] if key in keys}
    rest = {key: value for key, value in keys.items() if key not in ("arguments", "config")}
    return (name, arguments) if is_plain_config(rest) else (None, {})


def _add_values(own: Property, arguments: Mapping[str, Any], takes_enum: bool) -> bool:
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
