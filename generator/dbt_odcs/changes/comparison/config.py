"""Compares the dbt config of a model, source or column, except the keys that set its location."""

import re
from collections.abc import Mapping
from typing import Any

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Recorder
from dbt_odcs.changes.comparison.metadata import canonical
from dbt_odcs.diagnostics import Location

_ACCESS = ("private", "protected", "public")
_OF_THE_PLACE = ("alias", "schema", "database", "enabled", "materialized", "access", "grants", "meta", "contract")
# These keys say how the table is built, stored or described. They are treated like its SQL: the tests check the result.
_HARMLESS = re.compile(
    r"tags|labels|docs|persist_docs|description|group|(pre|post)[-_]hook|sql_header|full_refresh|on_\w+_change|freshness"
    r"|unique_key|(incremental_)?(strategy|predicates)|merge_\w+|\w*matched_\w+|event_time|begin|batch_size|lookback"
    r"|concurrent_batches|partitions|partition(ed)?_by|\w*cluster\w*|buckets|zorder|indexes|sort(_type)?|dist|bind"
    r"|unlogged|transient|copy_grants|query_tag|snowflake_warehouse|databricks_compute|(file|table)_format"
    r"|(tbl)?properties|location_root|auto_refresh|static_analysis|loaded_at_\w+|packages|python_version"
)


def compare_config(recorder: Recorder, old: Mapping[str, Any], new: Mapping[str, Any], at: Location) -> None:
    if old == new:
        return
    for key, unbuilt in (("enabled", False), ("materialized", "ephemeral")):
        before, after = old.get(key), new.get(key)
        if before != after and (after == unbuilt or (key == "enabled" and after not in (True, None))):
            recorder.add(rulebook.OBJECT_REMOVED, at, key, before, after)
    was, is_now = (config.get("access", "public") for config in (old, new))
    if was != is_now != "public" and (was, is_now) != _ACCESS[:2]:
        recorder.add(rulebook.ACCESS_NARROWED, at, "", was, is_now)
    if grants_of(old) - grants_of(new):
        recorder.add(rulebook.ACCESS_NARROWED, at, "grants", old.get("grants"), new.get("grants"))
    olds, news = _guards(old), _guards(new)
    for key in dict.fromkeys([*olds, *news]):
        if canonical(olds.get(key)) != canonical(news.get(key)):
            recorder.add(rulebook.GUARD_WEAKENED, at, key, olds.get(key), news.get(key))


def grants_of(config: Mapping[str, Any]) -> set[tuple[str, str]]:
    return {
        (str(privilege).lstrip("+"), str(grantee))
        for privilege, grantees in _mapping(config.get("grants")).items()
        for grantee in (grantees if isinstance(grantees, list) else [grantees])
    }


def _guards(config: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that no rule recognises, and those through which the generator reaches dbt."""
    found = {key: value for key, value in config.items() if key not in _OF_THE_PLACE and not _HARMLESS.fullmatch(key)}
    contract = {key: value for key, value in _mapping(config.get("contract")).items() if value is not True}
    meta = _mapping(config.get("meta"))
    return found | {"contract": contract or None, "meta.odcs": (meta["odcs"] or "emptied") if "odcs" in meta else None}


def _mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {"computed": value} if value else {}
