"""Finds, by their names, the keys of other contracts that a column may point at."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from dbt_odcs.clauses import kinds
from dbt_odcs.model import Column, Contract, Table
from dbt_odcs.odcs.references import Catalog
from dbt_odcs.suggest.profile import words_of

_MOST_FOR_A_COLUMN = 2
_LAYERS = ("dim", "stg", "fct", "int", "raw")


class Described(Protocol):
    @property
    def contract(self) -> Contract: ...
    @property
    def table(self) -> Table: ...
    @property
    def source(self) -> str | None: ...


class Link(NamedTuple):
    column: Column
    parent: int  # its place among the others
    key: Column
    reference: str


def likely_parents(own: Described, others: Sequence[Described], catalog: Catalog) -> Iterator[Link]:
    """The likeliest first: a model's parent is a model, and a source's a source."""
    ranked = sorted(enumerate(others), key=lambda pair: pair[1].table.name.lower().startswith(("stg", "int_", "raw")))
    for column in own.table.columns:
        links = [
            Link(column, index, key, _reference(own, other, key, catalog))
            for index, other in ranked
            if other.table is not own.table and bool(other.source) == bool(own.source)
            for key in other.table.columns
            if _is_key(other.table, key) and _is_named_after(column, other.table, key)
        ]
        yield from links[:_MOST_FOR_A_COLUMN]


def _is_key(table: Table, column: Column) -> bool:
    return table.primary_key == column.path or column.check(kinds.UNIQUE) is not None


def _is_named_after(column: Column, table: Table, key: Column) -> bool:
    """Whether a column's name refers to this key.

    `customer_id` and `billing_customer_id` refer to `id` or `customer_id` of `dim_customers`. `order_item_id` does not
    refer to `id` of `menu_items`, as the two name different kinds of item.
    """
    words, key_words = words_of(column.physical_name), words_of(key.physical_name)
    *kind, thing = [word for word in words_of(table.name.rpartition("__")[2]) if word not in _LAYERS] or [""]
    names = {thing, thing.removesuffix("s"), thing.removesuffix("es"), f"{thing.removesuffix('ies')}y"}
    is_other_kind = kind and words[:-2] and words != key_words and words[-3] != kind[-1]
    is_named = len(words) > 1 and words[-2] in names and words[-1] == key_words[-1] and {*key_words[-2:-1]} <= names
    return is_named and not is_other_kind


def _reference(own: Described, other: Described, key: Column, catalog: Catalog) -> str:
    """With the file, where the name alone could mean another object."""
    found, short = catalog.find_table(other.table.name, own.contract), f"{other.table.name}.{key.name}"
    if isinstance(found, tuple) and found[1] is other.table:
        return short
    return f"{posixpath.relpath(other.contract.path, posixpath.dirname(own.contract.path) or '.')}#{short}"
