"""Finds the changes after which more people can read a sensitive column."""

import re
from collections.abc import Mapping
from typing import Any

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Recorder
from dbt_odcs.changes.comparison.config import grants_of
from dbt_odcs.changes.criteria import Criteria
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import Column, Contract, Table
from dbt_odcs.model.privacy import (
    ACCESS,
    TABLE_MASKS,
    any_sensitive,
    has_sensitive,
    is_sensitive,
    masks_for,
    roles_of,
    tags_of,
)

_SECRECY = ("public", "internal", "confidential sensitive private personal pii phi", "restricted", "secret")


def compare_secrecy(recorder: Recorder, old: Column, new: Column, criteria: Criteria) -> None:
    before, after = ((each.classification or "public").lower() for each in (old, new))
    was, is_now = _secrecy(before), _secrecy(after)
    settings = criteria.old.settings  # a change to a setting itself is reported once, for the project
    is_exposed = is_sensitive(old, settings) and not is_sensitive(new, settings)
    is_lower = was is None or is_now is None or is_now < was or (is_exposed and any_sensitive([before], settings))
    if before not in (after, "public") and is_lower:
        recorder.add(
            rulebook.CLASSIFICATION_LOWERED, new.where("classification"), "", old.classification, new.classification
        )
    if is_exposed and (tags := [tag for tag in tags_of(old) if any_sensitive([tag], settings)]):
        recorder.add(rulebook.CLASSIFICATION_LOWERED, new.where("tags"), "tags", ", ".join(tags), None)
    masks = masks_for(new, settings)
    for key, mask in masks_for(old, settings).items():
        if masks.get(key) != mask:
            recorder.add(rulebook.GUARD_WEAKENED, new.at, key, mask, masks.get(key))


def _secrecy(label: str) -> int | None:
    words = set(re.findall("[a-z]+", label))
    ranks = [rank for rank, names in enumerate(_SECRECY) if words & set(names.split())]
    return None if words & {"non", "not", "no"} else max(ranks, default=None)


def compare_roles(recorder: Recorder, old: Contract, new: Contract, criteria: Criteria) -> None:
    """Compares the contracts' roles, if they become grants."""
    were_grants, are_grants = (any(table.options.grant_roles for table in each.tables) for each in (old, new))
    olds, news = _rights(old), _rights(new)
    if were_grants and are_grants:
        for role in sorted({role for role, _ in olds - news}):
            recorder.add(rulebook.ACCESS_NARROWED, new.where("roles"), "roles", role, None)
    if are_grants and any(has_sensitive(table, criteria.old.settings) for table in old.tables):
        for role in sorted(role for role, right in news - olds if right == "read"):
            recorder.add(rulebook.GUARD_WEAKENED, new.where("roles"), "roles", None, role)


def _rights(contract: Contract) -> set[tuple[str, str]]:
    """Lists the rights of each role. A higher access includes the lower ones."""
    granted = (role for role in roles_of(contract) if role.access in ACCESS)
    return {(role.name, right) for role in granted for right in ACCESS[: ACCESS.index(role.access) + 1]}


def compare_exposure(
    recorder: Recorder, table: Table, old: Mapping[str, Any], new: Mapping[str, Any], at: Location, criteria: Criteria
) -> None:
    """Finds wider access in the table's dbt config: a new grantee, or a view in place of a table that had masks."""
    settings = criteria.old.settings
    if has_sensitive(table, settings) and grants_of(new) - grants_of(old):
        recorder.add(rulebook.GUARD_WEAKENED, at, "grants", old.get("grants"), new.get("grants"))
    was, is_now = (str(config.get("materialized")) for config in (old, new))
    has_masks = any(key in TABLE_MASKS for column in table.columns for key in masks_for(column, settings))
    if has_masks and is_now.endswith("view") and not was.endswith("view"):
        recorder.add(rulebook.GUARD_WEAKENED, at, "masking", was, is_now)
