"""Lets a deprecated column or object be removed once its own end date has passed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Change
from dbt_odcs.model import ColumnPath, Contract

Ended = set[tuple[str, ColumnPath]]  # an object's name and a column's path; the path is empty for the object itself
_REMOVALS = (rulebook.COLUMN_REMOVED, rulebook.OBJECT_REMOVED)
_PROMISE_REMOVALS = (rulebook.RULE_REMOVED, rulebook.RELATIONSHIP_REMOVED, rulebook.SERVICE_LEVEL_REMOVED)


def ended_elements(contracts: Iterable[Contract], now: datetime) -> Ended:
    return {(end.table.name, end.path) for each in contracts for end in each.announced_ends() if end.date <= now}


def allowing_ended(changes: Sequence[Change], ended: Ended) -> Iterator[Change]:
    """Allows the removal of a column whose end date has passed. The promises about it are not separate changes."""
    removed = {place for each in changes if each.rule in _REMOVALS for place in _places(each)} & ended
    for change in changes:
        if not (removed and change.table and _places(change) <= removed):
            yield change
        elif change.rule in _REMOVALS:
            yield replace(change, rule=rulebook.REMOVED_AFTER_END_DATE)
        elif change.rule not in _PROMISE_REMOVALS or not change.columns:
            yield change


def _places(change: Change) -> Ended:
    return {(change.table.name, path) for path in change.columns or [()]} if change.table else set()
