"""Tells exported SQL what dbt calls each table, and reads SQL rules as dbt's tests do."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from dbt_odcs.dbt.binding.context import latest_node
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.plan import bind_project
from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.dialects import Dialect
from dbt_odcs.exports.ledger import Inexpressible
from dbt_odcs.model import Contract, NodeRef, Rule, Settings, Table, has_variable
from dbt_odcs.model.checks import RowCondition
from dbt_odcs.project.files.dbt_files import read_facts
from dbt_odcs.project.files.root import Project

if TYPE_CHECKING:
    from dbt_odcs.dbt.checks.sql_rules import Prepared


class DbtRelations:
    """A model without SQL gets the table that `--scaffold` would give it. Generation reports its own problems."""

    def __init__(
        self, project: Project | None, facts: ProjectFacts | None, contracts: Sequence[Contract], dialect: Dialect
    ) -> None:
        if facts is None:
            facts = read_facts(project, Diagnostics()) if project else ProjectFacts(name="", model_path="models")
        settings = project.settings if project else Settings()
        self._context = bind_project(
            contracts, facts, settings, [dialect], Diagnostics(), scaffold=True, as_producer_of_all=True
        )
        self._dialect = dialect
        self._nodes = {id(node.table): node for node in self._context.nodes}
        self._versions = {(versions[0].source, versions[0].name): versions for versions in self._context.groups}

    def of(self, table: Table, *, with_schema: bool = False) -> str:
        node, place, source = self._nodes.get(id(table)), table.place, table.options.source
        is_placed = bool(table.physical_name or source)
        parts = {"table": (node and node.table_name) or (place.table if is_placed else (node or table).name)}
        # dbt puts a model where the project says, whatever its physicalName.
        if with_schema and is_placed and place.schema and not self._has_sql(node):
            where = {part: getattr(source, part, None) or getattr(place, part) for part in ("database", "schema")}
            parts = {part: text for part, text in where.items() if text and not has_variable(text)} | parts
        quoted = parts.keys() if source and table.options.quote else place.quoted
        return ".".join(self._dialect.identifier(text, part in quoted) for part, text in parts.items())

    def _has_sql(self, node: BoundNode | None) -> bool:
        return bool(node and node.file and node.file.stem in self._context.facts.model_files)

    def built_as(self, table: Table) -> str | None:
        """Its materialization; None where only dbt can tell, or where neither the project nor the contract says."""
        node = self._nodes.get(id(table))
        is_said = self._has_sql(node) or table.physical_type == "view" or "materialized" in table.options.config
        return node.materialization if node and is_said else None

    def of_option(self, named: NodeRef, origin: Contract) -> str:
        ref: NodeRef | str = named
        if isinstance(ref, NodeRef) and not (ref.source or ref.version) and self._context.why_missing(ref):
            ref = self._context.ref_by_name(ref.name, origin)
        if isinstance(ref, str):
            raise Inexpressible(ref)
        return self._of_ref(ref)

    def _prepared(self, table: Table, rule: Rule) -> "Prepared":
        from dbt_odcs.dbt.checks.sql_rules import prepare_query  # it imports sqlglot

        if (node := self._nodes.get(id(table))) is None:
            raise Inexpressible("its object is no dbt model or source")
        refusals = Diagnostics()
        prepared = prepare_query(rule, node, replace(self._context, diagnostics=refusals))
        if prepared is None or isinstance(prepared, str):
            raise Inexpressible(prepared or refusals[0].message)
        if prepared.reads_previous:
            raise Inexpressible("only the gate has the table as it was before a build")
        return prepared

    def row_condition(self, table: Table, rule: Rule, column: str) -> RowCondition | None:
        found = self._prepared(table, rule).row_condition
        return found and found._replace(sql=found.sql.replace("{property}", column) + "\n" * ("--" in found.sql))

    def query(self, table: Table, rule: Rule, column: str) -> str:
        prepared = self._prepared(table, rule)
        names = {"object": self.of(table), "property": column}
        names |= {key: self._of_ref(ref) for key, ref in prepared.tables.items()}
        return re.sub(r"\{([^{}]+)\}", lambda found: names.get(found[1], found[0]), prepared.query)

    def _of_ref(self, ref: NodeRef) -> str:
        versions: Sequence[BoundNode] = self._versions.get((ref.source, ref.name), ())
        if matching := [node for node in versions if ref.version in (None, str(node.major))]:
            return self.of(latest_node(matching).table, with_schema=True)
        return self._dialect.identifier(f"{ref.name}_v{ref.version}" if ref.version else ref.name)
