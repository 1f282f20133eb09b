"""Finds the changes that dbt itself will reject, in its own comparison of contracts or in an incremental table."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from dbt_odcs.changes.change import dbt_name
from dbt_odcs.changes.comparison.contracts import pair_tables
from dbt_odcs.changes.comparison.types import stored_type
from dbt_odcs.diagnostics import Diagnostic, Severity
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import Column, Contract, Settings, Table

# All that `state:modified+` selects, without dbt's own comparison of contracts.
_PARTS = ("body", "configs", "relation", "macros", "persisted_descriptions")
_SELECTOR = " ".join(["state:new+", *(f"state:modified.{part}+" for part in _PARTS)])


def state_conflicts(old: Contract, new: Contract, dialects: Sequence[Dialect]) -> Iterator[Diagnostic]:
    """Notes the changes between two revisions of one major version that `state:modified` rejects."""
    for table, causes in _causes(old, new, dialects, _is_respelled, ("not_null", "primary_key", "key_order")):
        message = f"dbt's `state:modified` can reject `{dbt_name(table)}`, as {causes}"
        hint = f"Let CI always select `{_SELECTOR}` in place of `state:modified+`."
        yield Diagnostic(table.at, Severity.NOTE, "dbt-state-modified", message, hint)


def full_refreshes(
    old: Contract,
    new: Contract,
    dialects: Sequence[Dialect],
    settings: Settings,
    is_incremental: Callable[[Table], bool | None],
) -> Iterator[Diagnostic]:
    """Notes the changes that need a full refresh, as an incremental run only adds columns.

    `is_incremental` is None if that is unknown.
    """
    constraints = {kind for dialect in dialects for kind in dialect.constraints_under(settings)}
    for table, causes in _causes(old, new, dialects, _is_retyped, constraints):
        if (known := is_incremental(table)) is not False:
            name = dbt_name(table)
            subject = f"`{name}` is incremental, and" if known else f"If `{name}` is incremental, it"
            message = f"{subject} will need `--full-refresh`, as {causes}"
            selector = name if table.options.internal else f"{name}.v{new.version.major}"
            hint = f"Release it with `dbt build --full-refresh --select {selector}`, or alter the table by hand first."
            yield Diagnostic(table.at, Severity.NOTE, "full-refresh-needed", message, hint)


def _causes(
    old: Contract,
    new: Contract,
    dialects: Sequence[Dialect],
    differs: Callable[[Column, Column, Dialect], bool],
    constraints: Collection[str],
) -> Iterator[tuple[Table, str]]:
    for former, table in pair_tables(old.tables, new.tables):
        if former == table:
            continue
        if differs is _is_respelled and table.options.internal:
            continue  # dbt only warns of a model without versions
        columns, causes = {column.physical_name: column for column in table.columns}, []
        for before in former.columns:
            after = columns.get(before.physical_name)
            if after is None:
                causes.append(f"`{before.physical_name}` is gone")
            elif any(map(partial(differs, before, after), dialects)):
                causes.append(f"the data_type of `{after.physical_name}` differs")
            elif former.refuses_null(before) and not table.refuses_null(after) and "not_null" in constraints:
                causes.append(f"`{after.physical_name}` loses its not_null constraint")
        if differs is _is_respelled and table.allows_extra_columns:
            causes = [] if former.allows_extra_columns else ["`extra_columns: allow` switches its dbt contract off"]
            yield from ((table, cause) for cause in causes if table.options.source is None)
            continue
        key = "key_order" if set(former.primary_key) == set(table.primary_key) else "primary_key"
        was, is_now = (() if each.key_warns else each.primary_key for each in (former, table))
        if was and was != is_now and (key if is_now else "primary_key") in constraints:
            causes.append("its primary key differs")
        if causes and table.options.source is None:
            yield table, ", ".join(causes)


def _data_type(column: Column, dialect: Dialect) -> str:
    return column.options.data_type or dialect.spell(column.type)


def _is_respelled(old: Column, new: Column, dialect: Dialect) -> bool:
    return _data_type(old, dialect) != _data_type(new, dialect)


def _is_retyped(old: Column, new: Column, dialect: Dialect) -> bool:
    """Whether the table's type changes. A new spelling, or a length that the warehouse does not keep, is no change."""
    text = r"\bvarchar\b(?!\()" if dialect.keeps_length else r"\b(var)?char\b(\(\d+\))?"
    before, after = (re.sub(text, "text", _data_type(column, dialect)) for column in (old, new))
    return before != after and stored_type(old) != stored_type(new)
