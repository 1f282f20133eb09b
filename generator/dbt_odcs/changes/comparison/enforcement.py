"""Compares options and settings by the class of change that each declares. What no rule recognises is a loosening."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from decimal import Decimal
from posixpath import normpath
from typing import Any

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Change, Recorder, shown
from dbt_odcs.changes.comparison.metadata import canonical
from dbt_odcs.changes.comparison.privacy import compare_roles, compare_secrecy
from dbt_odcs.changes.criteria import Criteria, Side
from dbt_odcs.changes.rulebook import PROTECTED, ChangeRule
from dbt_odcs.clauses import default_id
from dbt_odcs.clauses.monitors import monitors_of
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import Column, ColumnPath, Contract, Duration, Element, Settings, Table
from dbt_odcs.model.kinds import Sees
from dbt_odcs.model.options import CHANGE_CLASSES, Anomalies, ChangeClass, Window, options_in
from dbt_odcs.model.privacy import holds, is_sensitive
from dbt_odcs.model.settings import SETTING_CLASSES
from dbt_odcs.odcs.lint.findings import UNCLASSIFIED_COLUMN, UNFOLLOWED_SQL

GATES = ("fail", "quarantine", "block")  # softest first
PROJECT_FILE = Location("dbt_project.yml")
# These options are compared together with what they control: the table's location, a column's type, a clause's
# severity.
_COMPARED_ELSEWHERE = (
    "source",
    "project",
    "model",
    "defined_in",
    "config",
    "quote",
    "data_type",
    "internal",
    "severity",
    "transitions",
    "immutable",
)


def _lower(before: Any, after: Any) -> bool:
    return bool(after < before)


def _higher(before: Any, after: Any) -> bool:
    """A variable can stand for any number."""
    return not (isinstance(before, Decimal) and isinstance(after, Decimal)) or after > before


def _narrower(before: Window | None, after: Window | None) -> bool:
    if before is None or after is None:
        return after is not None
    if before.path != after.path or not (isinstance(before.last, Duration) and isinstance(after.last, Duration)):
        return (before.path, before.last) != (after.path, after.last)
    return after.last.approximate_seconds < before.last.approximate_seconds


# Whether the second of two different values weakens enforcement. For a name that is not here, any change does.
_IS_WEAKER: dict[str, Callable[[Any, Any], bool]] = {
    "window": _narrower,
    "on_violation": lambda before, after: GATES.index(after) < GATES.index(before),
    "max_quarantined_percent": _higher,
    "extra_columns": lambda _, after: after == "allow",
    "service_levels": lambda _, after: after == "warn",
    "constraints": _lower,
    "key_constraints": lambda before, after: after is False or before is True,
    "history": _lower,
    "history_retention_days": lambda before, after: 0 < after < (before or after + 1),
    "quarantine_retention_days": lambda before, after: 0 < after < (before or after + 1),
    "compliance_target_percent": _lower,
    "compliance_window_days": lambda *_: True,  # a shorter one forgets breaches, and a longer one dilutes them
    "disabled_rules": lambda before, after: (
        not {UNCLASSIFIED_COLUMN.id, UNFOLLOWED_SQL.id}.isdisjoint({*after} - {*before})
    ),
    "alerts": lambda before, after: any(
        not any(new.url_env == old.url_env and new.takes(old.owner) for new in after) for old in before
    ),
    "compatibility": lambda before, after: (
        (after == "consumers" and before != "none") or not set(PROTECTED[before]) <= set(PROTECTED[after])
    ),
    "deprecation_window_days": _lower,
    "expectation_paths": lambda before, after: not set(map(normpath, before)) <= set(map(normpath, after)),
    "adapters": lambda before, after: not set(before) <= set(after),
    "grant_roles": lambda _, after: not after,
    "masking": lambda before, after: (
        any(after.get(label, {}).get(key) != mask for label, masks in before.items() for key, mask in masks.items())
        or list(after)[: len(before)] != list(before)
    ),
    "hash_key_table": lambda before, _: before is not None,
    "sensitive": lambda before, after: not all(any(holds(old, new) for new in after) for old in before),
}
_OF_THE_GATE = ("compatibility", "deprecation_window_days", "expectation_paths")


def _weakening(name: str, before: Any, after: Any) -> ChangeRule | None:
    if before == after or not _IS_WEAKER.get(name, lambda *_: True)(before, after):
        return None
    return rulebook.CHANGE_RULES_WEAKENED if name in _OF_THE_GATE else rulebook.GUARD_WEAKENED


def _targets(criteria: Criteria) -> list[str | None]:
    return [None, *dict.fromkeys([*criteria.old.settings.targets, *criteria.new.settings.targets])]


def setting_on(settings: Settings, name: str, target: str | None) -> Any:
    return settings.targets.get(target or "", {}).get(name, getattr(settings, name))


def may_be_gated(table: Table, settings: Settings) -> bool:
    return any(
        mode != "fail"
        for mode in (
            [table.options.on_violation] if table.options.on_violation else settings.on_any_target("on_violation")
        )
    )


def compare_project(criteria: Criteria) -> Iterator[Change]:
    """A waiver names the setting as its element, and a target as its subject."""
    old, new = criteria.old.settings, criteria.new.settings
    for name in (each.name for each in fields(Settings)):
        if SETTING_CLASSES[name] is ChangeClass.HARMLESS:
            continue
        for target in _targets(criteria):
            if target and not any(name in each.targets.get(target, ()) for each in (old, new)):
                continue
            before, after = setting_on(old, name, target), setting_on(new, name, target)
            if rule := _weakening(name, before, after):
                at = new.locations.get("targets" if target else name, PROJECT_FILE)
                yield Change(rule, name, at, target or "", shown(before), shown(after), outside=True)
    for name in dict.fromkeys([*criteria.old.global_config, *criteria.new.global_config]):
        before, after = criteria.old.global_config.get(name), criteria.new.global_config.get(name)
        if canonical(before) != canonical(after):
            yield Change(rulebook.GUARD_WEAKENED, name, PROJECT_FILE, "", shown(before), shown(after), outside=True)
    was, is_now = criteria.old.package, criteria.new.package
    if was and not was.may_become(is_now):
        yield Change(
            rulebook.GUARD_WEAKENED,
            "dbt_odcs package",
            Location((is_now or was).path),
            "",
            str(was),
            is_now and str(is_now),
            outside=True,
        )
    for path in criteria.new.hand_edited:
        values, remedy = ("generated", "edited, moved, deleted or stale"), "Run generate-dbt, and commit its files."
        yield Change(rulebook.GUARD_WEAKENED, path, Location(path), "", *values, remedy=remedy, outside=True)


def compare_options(recorder: Recorder, old: Element, new: Element, criteria: Criteria) -> None:
    """Compares the options that are not harmless.

    An inherited option is compared on each object, by its value there.
    """
    olds, news = old.options.plain(), new.options.plain()
    for name in dict.fromkeys([*olds, *news]):
        is_inherited = isinstance(new, Contract) and name in options_in("object")
        is_its_contracts = isinstance(new, Table) and name not in options_in("object")
        if is_inherited or is_its_contracts or name in (*_COMPARED_ELSEWHERE, "expression"):
            continue
        if CHANGE_CLASSES[name] is ChangeClass.HARMLESS or canonical(olds.get(name)) == canonical(news.get(name)):
            continue
        if name == "on_violation" and new.options.served_from is not None:
            continue  # a view has no gate; that of the version which it reads covers its rows
        for rule in _rules_for(name, getattr(old.options, name), getattr(new.options, name), criteria):
            recorder.add(rule, new.where("customProperties"), name, olds.get(name), news.get(name))
    if isinstance(old, Table) and isinstance(new, Table) and old.options.anomalies and new.options.anomalies:
        # Under the same option, so that a change of the option is not reported twice.
        lost = _monitors(replace(old, options=new.options), criteria.old, new) - _monitors(new, criteria.new, new)
        if lost:
            why = "as a column is now sensitive, a key, or has too many values"
            recorder.add(rulebook.GUARD_WEAKENED, new.at, "anomalies", ", ".join(sorted(lost)), f"not watched, {why}")


def _monitors(table: Table, side: Side, among: Table) -> set[str]:
    """The ids of the monitors that are enforced on an object, for the columns that `among` has too."""

    def is_secret(path: ColumnPath) -> bool:
        column = table.column(path)
        return column is not None and is_sensitive(column, side.settings)

    return {
        default_id(kind, paths)
        for kind, paths, limits in monitors_of(table)
        if all(map(among.column, paths))
        and not is_secret((limits["time"],))
        and not (kind.sees is Sees.VALUE and any(map(is_secret, paths)))
    }


def _rules_for(name: str, before: Any, after: Any, criteria: Criteria) -> Iterator[ChangeRule]:
    declared = CHANGE_CLASSES[name]
    if declared is ChangeClass.ROWS:
        yield rulebook.FILTER_CHANGED if after else rulebook.RULE_TIGHTENED
    elif declared is ChangeClass.GUARD:
        for target in _targets(criteria):
            values = (_or_setting(name, *pair, target) for pair in ((before, criteria.old), (after, criteria.new)))
            yield from filter(None, [_weakening(name, *values)])
    elif name == "constraints":
        olds, news = (set(map(canonical, each)) for each in (before, after))
        yield from [rulebook.CONSTRAINT_LOOSENED] * bool(olds - news)
        yield from [rulebook.CONSTRAINT_TIGHTENED] * bool(news - olds)
    elif name == "deletes":
        if "forbid" in (before, after):
            yield rulebook.CONSTRAINT_TIGHTENED if after == "forbid" else rulebook.CONSTRAINT_LOOSENED
    elif name == "anomalies":
        yield from _anomaly_rules(before, after)
    elif name == "masked_view":
        yield from [rulebook.OBJECT_REMOVED] * bool(before and not after)
    elif name == "mask":  # a hash tells more than a null, and readers may join on it
        yield rulebook.GUARD_WEAKENED if after else rulebook.UNRECOGNIZED_CHANGE
    elif name != "max_row_change":
        yield rulebook.UNRECOGNIZED_CHANGE
    elif before is None or after is None:
        yield rulebook.RULE_REMOVED if after is None else rulebook.RULE_ADDED
    elif before != after:
        yield rulebook.RULE_LOOSENED if _higher(before, after) else rulebook.RULE_TIGHTENED


def _anomaly_rules(before: Anomalies | None, after: Anomalies | None) -> Iterator[ChangeRule]:
    if before is None or after is None:
        yield rulebook.RULE_REMOVED if after is None else rulebook.RULE_ADDED
        return
    if before.severity != after.severity:
        yield rulebook.SEVERITY_LOWERED if after.severity == "warn" else rulebook.SEVERITY_RAISED
    watches_less, watches_more = (
        new.columns is not None and (old.columns is None or not {*old.columns} <= {*new.columns})
        for old, new in ((before, after), (after, before))
    )
    if watches_less or (before.time, before.period) != (after.time, after.period):
        yield rulebook.RULE_LOOSENED
    elif watches_more:
        yield rulebook.RULE_TIGHTENED


def _or_setting(name: str, value: Any, side: Side, target: str | None) -> Any:
    return setting_on(side.settings, name, target) if value is None and hasattr(side.settings, name) else value


def compare_contract_guards(recorder: Recorder, old: Contract, new: Contract, criteria: Criteria) -> None:
    compare_options(recorder, old, new, criteria)
    if old.owner and not new.owner:
        recorder.add(rulebook.OWNER_REMOVED, new.where("team"), "", old.owner.name, None)
    elif (
        new.owner
        and new.owner != old.owner
        and _is_alerted(old, criteria.old.settings)
        and not _is_alerted(new, criteria.new.settings)
    ):
        remedy = "No entry of the setting `alerts` takes the new owner. Add one."
        recorder.add(
            rulebook.GUARD_WEAKENED,
            new.where("team"),
            "alerts for its owner",
            old.owner and old.owner.name,
            new.owner.name,
        )
        recorder.changes[-1] = replace(recorder.changes[-1], remedy=remedy)
    compare_roles(recorder, old, new, criteria)


def _is_alerted(contract: Contract, settings: Settings) -> bool:
    return any(route.takes(contract.owner.name if contract.owner else None) for route in settings.alerts)


def compare_column_guards(recorder: Recorder, old: Column, new: Column, criteria: Criteria) -> None:
    compare_options(recorder, old, new, criteria)
    compare_secrecy(recorder, old, new, criteria)
