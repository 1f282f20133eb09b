"""Compares the names and `dbt` options that decide where readers find an object, and whether they may."""

from typing import Any

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Site, dbt_name
from dbt_odcs.changes.metadata import compare_fields
from dbt_odcs.model import Table

_ACCESS = ("private", "protected", "public")


def compare_placement(site: Site, old: Table, new: Table, major: int | None) -> None:
    """`major` is None between two majors, each of which has a table of its own."""
    is_model = new.options.source is None
    names = dbt_name(old), dbt_name(new)
    stored = [table.physical_name or table.options.model or table.name for table in (old, new)]
    if names[0] != names[1]:
        site.add(rulebook.OBJECT_RENAMED, new.where("name"), "", *names)
    elif stored[0] != stored[1] and not (is_model and major is None):
        site.add(rulebook.OBJECT_RENAMED, new.where("physicalName"), "physicalName", *stored)
    else:
        compare_fields(site, old, new, name="name")
        if major is not None:
            _compare_place(site, old, new, major)
    if major is not None:
        _compare_reach(site, old, new)


def _compare_place(site: Site, old: Table, new: Table, major: int) -> None:
    before, after = _place(old), _place(new)
    name = dbt_name(new)
    usual = {"alias": new.physical_name or (name if major <= 1 else f"{name}_v{major}")}
    # An adapter view takes over the config of the SQL that it replaces.
    takes_over = new.options.served_from is not None and old.options.served_from is None
    for key, was in before.items():
        values = [str(value or usual.get(key)).lower() for value in (was, after[key])]
        if values[0] != values[1] and (was or not takes_over):
            site.add(rulebook.OBJECT_RENAMED, new.where("customProperties"), key, was, after[key])


def _place(table: Table) -> dict[str, Any]:
    config = table.options.source._asdict() if table.options.source else table.options.config
    place = {key: config.get(key) for key in ("database", "schema")}
    return place | {"alias": config.get("alias") or table.options.defined_in}


def _compare_reach(site: Site, old: Table, new: Table) -> None:
    before, after = (table.options.config for table in (old, new))
    at = new.where("customProperties")
    for key, unbuilt in (("enabled", False), ("materialized", "ephemeral")):
        if after.get(key) == unbuilt != before.get(key):
            site.add(rulebook.OBJECT_REMOVED, at, key, before.get(key), unbuilt)
    if new.options.internal and not old.options.internal:
        site.add(rulebook.MADE_INTERNAL, at)
    was, is_now = (config.get("access", "public") for config in (before, after))
    if was in _ACCESS and is_now in _ACCESS and _ACCESS.index(is_now) < _ACCESS.index(was):
        site.add(rulebook.ACCESS_NARROWED, at, "", was, is_now)
