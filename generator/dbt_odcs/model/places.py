"""Reads a table's name that may have its schema and database in front."""

import re
from typing import NamedTuple

_PART = r"""("(?:[^"]|"")+"|`[^`.]+`|\[[^\]]+\]|[\w$-]+|\$\{[^}]*\}[\w$-]*)"""
_QUALIFIED = re.compile(rf"(?:(?:{_PART}\.)?{_PART}\.)?{_PART}")
_FILE = re.compile(r".*\.(csv|tsv|json|jsonl|ndjson|parquet|avro|orc|xlsx?|txt|gz)", re.IGNORECASE)


class Place(NamedTuple):
    table: str
    schema: str | None = None
    database: str | None = None
    quoted: frozenset[str] = frozenset()  # of table, schema and database: those that were written in quotes


def parse_place(name: str) -> Place:
    """`crm.customers`, `lake.crm.customers` or `crm."PayLinks"`. Anything else is one name."""
    bare = name[1:-1] if re.fullmatch("`[^`]+`", name) and "." in name else name  # BigQuery quotes all parts at once
    match = _QUALIFIED.fullmatch(bare)
    if match is None or _FILE.fullmatch(name):
        return Place(name)
    parts = {key: part for key, part in zip(("database", "schema", "table"), match.groups(), strict=True) if part}
    quoted = frozenset(key for key, part in parts.items() if part[0] in '"`[')
    names = {key: part[1:-1].replace('""', '"') if key in quoted else part for key, part in parts.items()}
    return Place(names["table"], names.get("schema"), names.get("database"), quoted)
