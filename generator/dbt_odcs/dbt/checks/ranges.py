"""A number's type promises a range. Where a warehouse keeps it in a wider type, a check has to keep that promise."""

from collections.abc import Iterator, Sequence

from dbt_odcs.clauses import Clause, default_id, row_scope
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import ClauseKind, Table
from dbt_odcs.model.kinds import Grain, Tighter

_RANGE = ClauseKind("range", "Within the range of {type}", Grain.ROW, Tighter.UNORDERED)


def range_clauses(table: Table, dialects: Sequence[Dialect]) -> Iterator[Clause]:
    for column in table.walk():
        limits = column.type.range
        readers = [each for each in dialects if each.reads_nested_data or not column.path[1:]]
        is_promised = limits and not column.guessed and not column.options.data_type
        if is_promised and any(each.widens(column.type) for each in readers):
            yield Clause(
                id=default_id(_RANGE, [column.path]),
                kind=_RANGE,
                at=column.where("physicalType"),
                origin=column,
                columns=(column.path,),
                scope=row_scope(table),
                limits={"value": limits},
            )
