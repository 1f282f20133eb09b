"""Collects the tests of one node, and accounts for each of its clauses on the way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from dbt_odcs.dbt.context import Context
from dbt_odcs.dbt.nodes import Node
from dbt_odcs.dbt.text import OneLine, argument, without_empty
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import ColumnPath, NodeRef
from dbt_odcs.model.clauses import Clause, ClauseStatus
from dbt_odcs.odcs.references import find_column

# The shape of the generated test arguments, and the first release of the macros that reads it.
FORMAT = 1
FORMAT_NEEDS = "0.1.0"


@dataclass
class Test:
    macro: str
    name: str
    arguments: dict[str, Any]
    reads: Sequence[NodeRef] = ()


def column_argument(path: ColumnPath) -> str | list[str]:
    return path[0] if len(path) == 1 else list(path)


@dataclass
class Suite:
    node: Node
    context: Context
    tests: list[Test] = field(default_factory=list)
    custom_tests: dict[str | None, list[Any]] = field(default_factory=dict)  # by column; None for the model's own
    clauses: list[Clause] = field(default_factory=list)
    _shared: dict[str, Test] = field(default_factory=dict)
    _ids: Counter[str] = field(default_factory=Counter)

    def unique_id(self, wanted: str) -> str:
        self._ids[wanted] += 1
        return wanted if self._ids[wanted] == 1 else self.unique_id(f"{wanted}.{self._ids[wanted]}")

    def new_test(self, macro: str, purpose: str, arguments: dict[str, Any], reads: Sequence[NodeRef] = ()) -> Test:
        test = Test(macro, self.context.test_name(self.node, purpose), arguments, reads)
        self.tests.append(test)
        return test

    def add_to_scan(self, macro: str, entry: dict[str, Any]) -> Test:
        """Adds a check to the one `quality` node, or a column to the one `completeness` node."""
        key = "checks" if macro == "quality" else "columns"
        if macro not in self._shared:
            self._shared[macro] = self.new_test(macro, macro, {**self.row_scope(), key: []})
        self._shared[macro].arguments[key].append(OneLine(entry))
        return self._shared[macro]

    def row_scope(self) -> dict[str, Any]:
        options = self.node.table.options
        window: Any = options.window
        column = find_column(self.node.table.columns, window.column) if window else None
        if window and column:
            parts = {"column": column_argument(column.path), "last": str(window.last)}
            window = OneLine(without_empty({**parts, "timezone": column.default_timezone}))
        return without_empty({"window": window, "filter": options.filter})

    def enforced(self, at: Location, id_: str, test: Test | None, also: str = "") -> None:
        detail = ", ".join(filter(None, [also, f"test {test.name}" if test else ""]))
        self.record(at, id_, ClauseStatus.ENFORCED, detail, test.name if test else None)

    def not_enforced(self, at: Location, id_: str, reason: str) -> None:
        self.record(at, id_, ClauseStatus.NOT_ENFORCED, reason)

    def documentation(self, at: Location, id_: str, detail: str = "") -> None:
        self.record(at, id_, ClauseStatus.DOCUMENTATION, detail)

    def record(self, at: Location, id_: str, status: ClauseStatus, detail: str, test: str | None = None) -> None:
        node = self.node
        if node.unchecked and status is not ClauseStatus.DOCUMENTATION:
            status = ClauseStatus.DOCUMENTATION if node.retired else ClauseStatus.NOT_ENFORCED
            detail, test = node.unchecked, None
        version = str(node.contract.version)
        self.clauses.append(Clause(at, node.contract.id, version, str(node.ref), id_, status, detail, test))

    def as_yaml(self) -> list[Any]:
        contract = self.node.contract
        label = {
            "format": FORMAT,
            "needs": FORMAT_NEEDS,
            "id": contract.id,
            "version": str(contract.version),
            "owner": contract.owner.name if contract.owner else None,
        }
        shared = {"contract": OneLine(without_empty(label))}
        return [
            {f"dbt_odcs.{test.macro}": {"name": test.name, "arguments": argument(shared | test.arguments)}}
            for test in self.tests
        ]
