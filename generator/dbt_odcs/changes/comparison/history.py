"""Finds changes that break versions older than the previous one."""

from collections.abc import Iterator, Sequence

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Change, Recorder
from dbt_odcs.changes.comparison.columns import all_paths
from dbt_odcs.changes.comparison.contracts import pair_tables
from dbt_odcs.model import Column, ColumnPath, Contract, Table


def reused_names(earlier: Sequence[Contract], old: Contract, new: Contract) -> Iterator[tuple[Contract, Change]]:
    """The columns that `new` adds to `old` under a name that an earlier version had, with the last such version."""
    for before, after in pair_tables(old.tables, new.tables):
        present = _folded_paths(before)
        added = {folded: path for folded, path in _folded_paths(after).items() if folded not in present}
        for contract in reversed(earlier) if added else ():
            for former, _ in pair_tables(contract.tables, [after]):
                for folded, path in _folded_paths(former).items():
                    if folded in added and (len(folded) == 1 or folded[:-1] in present):
                        was, is_now = former.column(path), after.column(added[folded])
                        recorder = Recorder([], new.id).of_table(before).of_columns(added.pop(folded))
                        recorder.add(rulebook.COLUMN_NAME_REUSED, (is_now or after).at, "", *map(_type, (was, is_now)))
                        yield contract, recorder.changes[0]


def _folded_paths(table: Table) -> dict[ColumnPath, ColumnPath]:
    return {tuple(map(str.lower, path)): path for path in all_paths(table.columns)}


def _type(column: Column | None) -> str | None:
    return (column.physical_type or str(column.type)) if column else None
