"""Reads dbt's own YAML: the hand-written files of a project, and the companion file beside a contract."""

from collections.abc import Iterator
from typing import Any

from dbt_odcs.dbt.user_project.facts import Companion, CompanionEntry
from dbt_odcs.diagnostics import CannotProceed, Diagnostics, Location
from dbt_odcs.odcs.document import Map, Plain, parse_documents, to_data
from dbt_odcs.odcs.fields import parse_flag
from dbt_odcs.odcs.legacy import is_contract

_SECTIONS = ("models", "seeds", "snapshots", "sources")
_SHAPES = {"config": dict, "meta": dict, "columns": list, "tests": list, "data_tests": list}


def as_dbt_reads(value: Any) -> Any:
    """dbt's YAML also takes `yes`, `no`, `on` and `off` for booleans."""
    if isinstance(value, dict):
        return {key: as_dbt_reads(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_dbt_reads(item) for item in value]
    flag = parse_flag(value) if isinstance(value, Plain) else None
    return to_data(value) if flag is None else flag


def named(holder: object, key: str) -> Iterator[tuple[str, Map]]:
    entries = holder.get(key) if isinstance(holder, Map) else None
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, Map) and isinstance(entry.get("name"), str):
            yield str(entry["name"]), entry


def read_companion(content: bytes, path: str, diagnostics: Diagnostics) -> Companion:
    entries: dict[tuple[str, str], CompanionEntry] = {}
    try:
        for document in parse_documents(content, path):
            for key, entry in _entries(document, path) if document is not None and not is_contract(document) else ():
                if key in entries:
                    raise _misshapen(entry.at, f"`{key[1]}` is described twice")
                entries[key] = CompanionEntry(entry.at, _checked(entry))
    except CannotProceed as failure:
        diagnostics.extend(failure.diagnostics)
    return entries


def _entries(document: object, path: str) -> Iterator[tuple[tuple[str, str], Map]]:
    if not isinstance(document, Map) or document.keys() - {"version", "anchors", *_SECTIONS}:
        raise _misshapen(Location(path), f"This file takes only {', '.join(_SECTIONS)}")
    for section in _SECTIONS:
        for name, entry in _all_named(document, section):
            if section != "sources":
                yield (section, name), entry
            elif entry.keys() - {"name", "tables"}:
                raise _misshapen(entry.at, "A source takes only `name` and `tables` here")
            else:
                yield from (((section, f"{name}.{table}"), each) for table, each in _all_named(entry, "tables"))


def _all_named(holder: Map, key: str) -> list[tuple[str, Map]]:
    found = list(named(holder, key))
    if holder.get(key) and not (found and len(found) == len(holder[key])):
        raise _misshapen(holder.where(key), f"`{key}` must be a list of entries that have a `name`")
    return found


def _checked(entry: Map) -> dict[str, Any]:
    """Returns the entry without the keys that have no value."""
    data = {key: as_dbt_reads(value) for key, value in entry.items() if value is not None}
    for key, shape in _SHAPES.items():
        if not isinstance(data.get(key, shape()), shape):
            raise _misshapen(entry.where(key), f"`{key}` must be a {'list' if shape is list else 'mapping'}")
    columns = [_checked(column) for _, column in _all_named(entry, "columns")]
    return data | {"name": str(entry["name"])} | ({"columns": columns} if columns else {})


def _misshapen(at: Location, message: str) -> CannotProceed:
    hint = "Write it as in dbt's own YAML. Keep the entries of other models in your models folder."
    return CannotProceed.because(at, "invalid-companion", message, hint)
