"""Turns dbt's tests and constraints into clauses where a clause says exactly the same. The rest stay as written."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dbt_odcs.adopt.built import BuiltProject, is_plain_config
from dbt_odcs.adopt.column_types import real_type
from dbt_odcs.adopt.entries import Entry, as_list, refusal, split_test
from dbt_odcs.adopt.keywords import Property, add_flag, add_values
from dbt_odcs.adopt.package_clauses import PackageClauses
from dbt_odcs.adopt.subjects import Candidate
from dbt_odcs.adopt.synced import own_tests
from dbt_odcs.adopt.targets import Targets
from dbt_odcs.dbt.checks.custom_tests import is_test_of
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model.manifest import ManifestNode
from dbt_odcs.odcs.editing.parts import Part
from dbt_odcs.odcs.options import parse_node_call

_ARGUMENTS = {"not_null": (), "unique": (), "accepted_values": ("values", "quote"), "relationships": ("to", "field")}
_PLAIN_CONSTRAINT_KEYS = {"type", "columns", "to", "to_columns", "warn_unenforced", "warn_unsupported"}


@dataclass(slots=True)
class ClauseWriter:
    subject: Candidate
    document: Part
    table: Part
    properties: Mapping[str, Property]  # by the column's name in lower case
    built: BuiltProject
    targets: Targets
    takes_enum: bool  # the keyword came with ODCS 3.2
    diagnostics: Diagnostics

    def write(self) -> None:
        entry, has_contract = self.subject.entry, self.subject.bound is not None
        for constraint in entry.constraints:
            self._add_constraint(constraint, self.table, as_list(constraint.get("columns")))
        others: list[tuple[Any, Entry | None]] = []
        for name, column in entry.columns.items():
            for constraint in column.constraints:
                self._add_constraint(constraint, self.properties[name].part, [name])
            others += [
                (test, column) for test in own_tests(column.tests, has_contract) if not self._as_clause(test, column)
            ]
        others += [(test, None) for test in own_tests(entry.tests, has_contract)]
        # These come last, as what some of them mean depends on which columns are required.
        packages = PackageClauses(
            self.subject, self.document, self.table, self.properties, self.built, self.diagnostics
        )
        for test, holder in others:
            if not packages.write(test, holder, self.takes_enum):
                self._carry(test, holder)

    def _carry(self, test: Any, column: Entry | None) -> None:
        """Keeps a test as a dbt test. dbt passes a quoted column's name with its quotes, so a test that never got them
        keeps the bare name.
        """
        table = self.subject.bound and self.subject.bound.table
        own = self.properties[column.name.lower()].present if column else table
        if own and any(is_test_of(rule, test) for rule in own.rules if rule.engine == "dbt"):
            return None
        if column is None:
            return carry(test, self.table)
        dialect, parts = self.built.dialect, split_test(test)
        real = next(name for name in self.subject.columns if name.lower() == column.name.lower())
        if parts and not column.quote and (dialect.needs_quotes(real) or dialect.fold(real) != real):
            return carry({parts[0]: {"column_name": column.name, **parts[1]}}, self.table)
        return carry(test, self.properties[column.name.lower()].part)

    def _as_clause(self, test: Any, column: Entry) -> bool:
        name, arguments = _plain_test(test)
        if not name or not self.built.runs_plainly(self.subject.node, name, column.name):
            return False
        own = self.properties[column.name.lower()]
        if own.present and own.present.options.severity:  # as a keyword, it might only warn
            return False
        if name == "accepted_values":
            return add_values(own, arguments, self.takes_enum)
        if name == "relationships":
            return self._add_relationship([own], arguments.get("to"), [arguments.get("field")])
        add_flag(self.subject, own, "required" if name == "not_null" else name)
        return True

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
        # An enforced constraint is kept, unless the generator writes it again.
        is_generated = kind == "not_null" or (kind == "primary_key" and self.built.dialect.key_constraints_by_default)
        if is_clause and (is_generated or not subject.was_enforced):
            return
        if subject.is_stored and not subject.was_enforced:
            message = f"dbt has ignored the {kind} constraint of `{subject.label}`, and applies it under a contract"
            if kind == "foreign_key":
                hint = "It would keep the parent from being rebuilt. Write it as a `relationships` test."
                raise refusal(subject.at, message, hint)
            self.diagnostics.warn(subject.at, "constraint-now-applies", message, "Check that the rows satisfy it.")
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
                add_flag(self.subject, own, "required" if kind == "not_null" else "unique")
        return kind in ("primary_key", "not_null", "unique")

    def _add_primary_key(self, columns: list[Property]) -> None:
        present = self.subject.bound.table.primary_key if self.subject.bound else ()
        if not present:
            for position, own in enumerate(columns, 1):
                own.part.set("primaryKey", True)
                if len(columns) > 1:
                    own.part.set("primaryKeyPosition", position)
        elif {*present} != {own.present and own.present.physical_name for own in columns}:
            # A table has only one primary key, so a second one becomes `required` and unique.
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
