"""Names the consumers that rely on a clause that `check` found breached."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dbt_odcs.changes.comparison.contracts import pair_tables
from dbt_odcs.changes.consumers.impact import Graph, is_source_for
from dbt_odcs.changes.review import Consumer
from dbt_odcs.clauses import clauses_of, kinds
from dbt_odcs.model import Contract, Options, Table
from dbt_odcs.model.manifest import Manifest
from dbt_odcs.model.options import Source
from dbt_odcs.project.commands.check.results import Result


def broken_expectations(
    contract: Contract, breaches: Sequence[Result], expectations: Sequence[Contract]
) -> Iterator[tuple[Contract, list[str]]]:
    """Yields each broken expectation, with the breached clauses that it asks for."""
    for expectation in expectations:
        named = expectation.options.expects
        if named and (named.id, named.version) == (contract.id, contract.version.major):
            ids = [
                breach.clause
                for own, table in pair_tables(expectation.tables, contract.tables)
                for breach in breaches
                if breach.table is table and _asks_for(expectation, own, breach)
            ]
            if ids:
                yield expectation, ids


def _asks_for(expectation: Contract, table: Table, breach: Result) -> bool:
    if breach.clause == "table":
        return True
    asked = {clause.id.lower() for clause in clauses_of(expectation, table)}
    for column in table.columns:
        implied = [kinds.COLUMN.keyword, "readable", *[kinds.REQUIRED.keyword] * column.required]
        asked |= {f"{column.physical_name}.{keyword}".lower() for keyword in implied}
    key = {name.lower() for name in breach.columns} if breach.clause.startswith(kinds.PRIMARY_KEY.keyword) else set()
    of_key = {f"{name}.{kind.keyword}" for name in key for kind in (kinds.REQUIRED, kinds.UNIQUE)}
    return not asked.isdisjoint({breach.clause.removesuffix(".constraint").lower(), *of_key})


def affected_consumers(contract: Contract, breaches: Sequence[Result], manifests: Sequence[Manifest]) -> list[Consumer]:
    """The models and exposures below each source that has the table's name."""
    graph, major = Graph(None, manifests), contract.version.major
    found: dict[str, Consumer] = {}
    for table in contract.tables:
        own = [breach for breach in breaches if breach.table is table]
        names = frozenset(name.lower() for breach in own for name in breach.columns)
        columns = names if all(breach.columns for breach in own) else None
        named = (node for node in graph.nodes.values() if is_source_for(node, table, major, None))
        sources = (Options.of({"source": Source(node.raw["source_name"]), "model": node.name}) for node in named)
        for read_as in [table, *(replace(table, options=each) for each in sources)] if own else ():
            for consumer in graph.downstream(read_as, columns, [str(major)], []):
                source = consumer.model if read_as.options.source else consumer.source
                found.setdefault(consumer.node.unique_id, replace(consumer, source=source))
    return list(found.values())
