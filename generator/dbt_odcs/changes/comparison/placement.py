"""Compares the names, options and config that decide where readers find an object, and whether they may."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Recorder, dbt_name
from dbt_odcs.changes.comparison.config import compare_config
from dbt_odcs.changes.comparison.enforcement import PROJECT_FILE, may_be_gated
from dbt_odcs.changes.comparison.metadata import compare_fields
from dbt_odcs.changes.comparison.privacy import compare_exposure
from dbt_odcs.changes.criteria import Criteria, Enforcement
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import Table

_GATED = ("table", "incremental")
_Configured = tuple[Table, Mapping[str, Any]]


def compare_placement(recorder: Recorder, old: Table, new: Table, major: int | None, criteria: Criteria) -> None:
    """`major` is None between two majors, each of which has a table of its own."""
    is_model = new.options.source is None
    names = dbt_name(old), dbt_name(new)
    stored = [table.physical_name or table.options.model or table.name for table in (old, new)]
    if names[0] != names[1]:
        recorder.add(rulebook.OBJECT_RENAMED, new.where("name"), "", *names)
    elif stored[0] != stored[1] and not (is_model and major is None):
        recorder.add(rulebook.OBJECT_RENAMED, new.where("physicalName"), "physicalName", *stored)
    else:
        compare_fields(recorder, old, new, name="name")
    computed = [table.options.source.identifier if table.options.source else None for table in (old, new)]
    if computed[0] != computed[1]:
        recorder.add(rulebook.OBJECT_RENAMED, new.where("customProperties"), "identifier", *computed)
    if major is not None and old.options.project and new.options.project not in (None, old.options.project):
        producers = old.options.project, new.options.project  # a ref from another project names it
        recorder.add(rulebook.OBJECT_RENAMED, new.where("customProperties"), "project", *producers)
    if major is not None and new.options.internal and not old.options.internal:
        recorder.add(rulebook.MADE_INTERNAL, new.where("customProperties"))
    if major is not None:
        _compare_build(recorder, old, new, major if names[0] == names[1] and stored[0] == stored[1] else None, criteria)


def _compare_build(recorder: Recorder, old: Table, new: Table, major: int | None, criteria: Criteria) -> None:
    """Compares the config that dbt ends up with, if the project is known. `major` is None for a renamed object."""
    builds = criteria.old.build_of(old), criteria.new.build_of(new)
    before, after = _own_config(old), _own_config(new)
    is_outside, at, own = before == after, new.where("customProperties"), replace(recorder, changes=[])
    written_at: dict[str, Location] = {}
    if builds[0] and builds[1] and builds[0].config is not None:
        written_at = {**builds[0].written_at, **builds[1].written_at}
        if builds[1].config is not None:
            before, after = builds[0].config, builds[1].config
        elif major is not None and new.options.project not in (None, criteria.new.project):
            recorder.add(rulebook.OBJECT_REMOVED, at, "project", criteria.new.project, new.options.project)
        elif major is not None:
            recorder.add(rulebook.OBJECT_REMOVED, new.at, "SQL file", builds[0].config.get("alias"), None)
        if builds[1].unchecked and not builds[0].unchecked:
            own.add(rulebook.GUARD_WEAKENED, at, "tests", "run", builds[1].unchecked)
        _compare_checking(own, builds[0].checks, builds[1].checks, at)
    if major is not None:
        _compare_place(own, (old, before), (new, after), major)
    compare_config(own, before, after, at)
    compare_exposure(own, old, before, after, at, criteria)
    was, is_now = (config.get("materialized") for config in (before, after))
    is_served = new.options.served_from is not None
    could_stop_rows = was in _GATED and may_be_gated(old, criteria.old.settings) and not is_served
    if was != is_now and is_now not in (*_GATED, "ephemeral") and (could_stop_rows or "{" in str(is_now)):
        own.add(rulebook.GUARD_WEAKENED, at, "materialized", was, is_now)
    loses_gate = builds[0] and builds[1] and builds[0].checks.gated and builds[1].checks.ungated
    if loses_gate and not (own.changes or is_served):
        own.add(rulebook.GUARD_WEAKENED, at, "gate", "on", "off; `generate-dbt` says why")
    for change in own.changes:
        place = written_at.get(change.subject or "access", PROJECT_FILE)
        recorder.changes.append(replace(change, at=place, outside=True) if is_outside else change)


def _compare_checking(recorder: Recorder, old: Enforcement, new: Enforcement, at: Location) -> None:
    for key, value in new.config.items():
        if value != old.config.get(key):
            recorder.add(rulebook.GUARD_WEAKENED, at, f"data_tests {key}", old.config.get(key), value)
    for clause, reason in new.unenforced.items():
        if clause in old.enforced and clause not in old.unenforced:
            recorder.add(rulebook.GUARD_WEAKENED, at, clause, "enforced", f"not enforced: {reason}")
    for name, code in new.code.items():
        if old.code.get(name, code) != code:
            recorder.add(rulebook.GUARD_WEAKENED, at, name, old.code[name], code)
    for name, place in old.places.items():
        if place and new.places.get(name, place).lower() != place.lower():
            recorder.add(rulebook.GUARD_WEAKENED, at, name, place, new.places[name])


def _own_config(table: Table) -> Mapping[str, Any]:
    config = {"alias": table.options.defined_in, "materialized": table.physical_type, **table.options.config}
    source = table.options.source
    return config | {"database": source.database, "schema": source.schema} if source else config


def _compare_place(recorder: Recorder, old: _Configured, new: _Configured, major: int) -> None:
    table, name = new[0], dbt_name(new[0])
    usual = {"alias": table.physical_name or (name if major <= 1 else f"{name}_v{major}")}
    # An adapter view takes over the config of the SQL that it replaces.
    takes_over = table.options.served_from is not None and old[0].options.served_from is None
    for key in ("database", "schema", "alias"):
        was, is_now = old[1].get(key), new[1].get(key)
        values = [str(value or usual.get(key)).lower() for value in (was, is_now)]
        if values[0] != values[1] and (was or not takes_over):
            recorder.add(rulebook.OBJECT_RENAMED, table.where("customProperties"), key, was, is_now)
