"""Names who still reads a column or an object whose end has been announced."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from dbt_odcs.changes.comparison.contracts import pair_tables
from dbt_odcs.changes.consumers.impact import Graph, node_name
from dbt_odcs.diagnostics import Diagnostic
from dbt_odcs.model import Contract
from dbt_odcs.model.contract import AnnouncedEnd
from dbt_odcs.odcs.lint.findings import ENDING_BUT_READ


def remaining_readers(
    end: AnnouncedEnd, contract: Contract, graph: Graph, expectations: Iterable[Contract]
) -> list[str]:
    """Models and exposures by their names, then the consumers whose expectations list it."""
    names = [
        node_name(each.node) + " (possibly)" * bool(each.doubt)
        for each in graph.readers_of(end.table, contract.version.major, end.path)
    ]
    for expectation in expectations:
        named = expectation.options.expects
        if named and (named.id, named.version) == (contract.id, contract.version.major):
            for own, _ in pair_tables(expectation.tables, [end.table]):
                if not end.path or end.path[0].lower() in (column.physical_name.lower() for column in own.columns):
                    names.append(f"{expectation.name or expectation.id} (by its expectation)")
    return names


def check_remaining_readers(
    contracts: Iterable[Contract], graph: Graph, expectations: Sequence[Contract], now: datetime
) -> Iterator[Diagnostic]:
    for contract in contracts:
        for end in contract.announced_ends():
            if readers := remaining_readers(end, contract, graph, expectations):
                yield ENDING_BUT_READ.broken(
                    end.at, f"{ending_text(end, now)}, and is still read by {', '.join(readers)}"
                )


def ending_text(end: AnnouncedEnd, now: datetime) -> str:
    return f"`{end.element}` {'ended' if end.date <= now else 'ends'} on {end.date.date()}"
