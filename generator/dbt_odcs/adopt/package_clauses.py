"""Writes the tests of dbt-utils and dbt-expectations as clauses, so that the gate runs them before publishing."""

from collections.abc import Mapping
from typing import Any

from dbt_odcs.adopt.built import BuiltProject, is_plain_config
from dbt_odcs.adopt.entries import Entry, split_test
from dbt_odcs.adopt.keywords import Property, add_flag, add_values
from dbt_odcs.adopt.package_tests import TESTS, Column, Meaning, Test, query_of
from dbt_odcs.adopt.subjects import Candidate
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.odcs.editing.parts import Part


class PackageClauses:
    def __init__(
        self,
        subject: Candidate,
        document: Part,
        table: Part,
        properties: Mapping[str, Property],
        built: BuiltProject,
        diagnostics: Diagnostics,
    ) -> None:
        self.subject, self.document, self.table, self.properties = subject, document, table, properties
        self.built, self.diagnostics = built, diagnostics

    def write(self, written: Any, entry: Entry | None, takes_enum: bool) -> bool:
        """Writes a test as clauses, or returns False if it has to stay a dbt test. `entry` is the test's column."""
        name, body = split_test(written) or ("", {})
        if name not in TESTS:
            return False
        keys = {**body, **(body.get("arguments") or {}), **(body.get("config") or {})}
        named = keys.pop("column_name", None)
        column, where = str(entry.name if entry else named or "").lower(), keys.pop("where", None)
        meaning_of, known = TESTS[name]
        arguments = {key: keys.pop(key) for key in known.split() if key in keys}
        rest = {key: value for key, value in keys.items() if key not in ("arguments", "config")}
        short_name = name.partition(".")[2]
        if not is_plain_config(rest) or (column and column not in self.properties):
            return False
        if not self.built.runs_plainly(self.subject.node, short_name, column or "none", own_where=bool(where)):
            return False
        columns = {name.lower(): self._column(name) for name in self.subject.columns}
        meaning = meaning_of(Test(arguments, columns.get(column), columns, self.built.dialect))
        if meaning is None:
            return False
        if not meaning.has_clauses and meaning.failing is None:
            return True
        own = self.properties.get(column)
        conditions = [str(each) for each in (where, arguments.get("row_condition")) if each]
        if meaning.has_clauses and not conditions and self._add_clauses(meaning, own, takes_enum):
            return True
        if query := query_of(meaning, conditions, self.built.dialect):
            label = "_".join(filter(None, [column, short_name.removeprefix("expect_").removeprefix("column_")]))
            rule = {"name": label, "type": "sql", "query": query, "mustBe": 0}
            (own.part if own else self.table).include("quality", rule)
        return query is not None

    def _column(self, name: str) -> Column:
        own, dialect = self.properties[name.lower()], self.built.dialect
        sql = dialect.identifier(name, dialect.needs_quotes(name) or dialect.fold(name) != name)
        is_required = own.part.node.get("required") or own.part.node.get("primaryKey")
        is_certain = own.present is None or (own.present.required and not own.present.options.severity)
        return Column(own.name, sql, own.type, bool(is_required and is_certain))

    def _add_clauses(self, meaning: Meaning, own: Property | None, takes_enum: bool) -> bool:
        bound = self.subject.bound
        if bound and (bound.table.options.filter or bound.table.options.window):
            return False  # a clause would see only some rows
        if own and not (
            _takes_keywords(own, meaning) and (not meaning.values or add_values(own, meaning.values, takes_enum))
        ):
            return False
        if own:
            for keyword, value in meaning.options.items():
                own.part.inside("logicalTypeOptions").set(keyword, value)
            for keyword in meaning.flags:
                add_flag(self.subject, own, keyword)
        for rule in meaning.rules:
            (own.part if own else self.table).include("quality", rule)
        if meaning.latency:
            element = f"{self.table.node['name']}.{meaning.latency['element']}"
            self.document.include("slaProperties", {"property": "latency", **meaning.latency, "element": element})
            message = (
                f"`dbt_utils.recency` of `{self.subject.label}` is now a latency, which ignores times in the future"
            )
            hint = "It reads a time that has no zone as UTC. For another zone, set the column's `defaultTimezone`."
            hint += " It only warns on a target with `service_levels: warn`, which `init` sets for dev."
            self.diagnostics.note(self.subject.at, "recency-as-latency", message, hint)
        return True


def _takes_keywords(own: Property, meaning: Meaning) -> bool:
    """Whether the property can take these keywords.

    It cannot if one would only warn, or would replace another limit.
    """
    if own.present and own.present.options.severity:
        return False
    written = own.part.node.get("logicalTypeOptions") or {}
    is_free = all(str(written.get(keyword, value)) == str(value) for keyword, value in meaning.options.items())
    return not meaning.options or (is_free and own.part.node.get("logicalType") == own.type.logical)
