"""Compares what all elements have: prose, custom properties, options, and keywords without a field in the model."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Recorder
from dbt_odcs.model import Attribute, Element
from dbt_odcs.odcs.keywords import KEYWORDS, Treatment


def canonical(value: Any) -> str:
    """Returns the same text for values that differ only in order and white space. An empty value gives ''."""
    if isinstance(value, Mapping):
        items = sorted((str(key), text) for key, item in value.items() if (text := canonical(item)))
        return "{" + ",".join(f"{json.dumps(key)}:{text}" for key, text in items) + "}" if items else ""
    if isinstance(value, list | tuple):
        return "[" + ",".join(sorted(map(canonical, value))) + "]" if value else ""
    text = "" if value is None else " ".join(str(value).split())
    return json.dumps(text) if text else ""


def compare_fields(recorder: Recorder, old: Element, new: Element, **keywords: str) -> None:
    """Metadata that has a field in the model, given as `field=keyword`."""
    for name, keyword in keywords.items():
        before, after = getattr(old, name) or None, getattr(new, name) or None
        if before != after and canonical(before) != canonical(after):
            recorder.add(rulebook.METADATA_CHANGED, new.where(keyword), keyword, before, after)


def compare_common(recorder: Recorder, old: Element, new: Element, scope: str, handled: Collection[str] = ()) -> None:
    """`handled` names the attributes and options that the caller compares."""
    compare_fields(recorder, old, new, tags="tags")
    if scope != "contract":
        compare_fields(recorder, old, new, id="id", description="description")
    moved = _moved_to_custom(old, new)
    for key, before, after in _differences(old.attributes, new.attributes):
        if key in handled or key in moved:
            continue
        rule = rulebook.METADATA_CHANGED if KEYWORDS[scope].get(key) is Treatment.DOCUMENTATION else None
        if any(skipped.keyword == key for skipped in old.skipped + new.skipped):
            rule = None  # it changes a promise, in a way that is not checked
        if key == "dataGranularityDescription" and before:
            rule = rulebook.MEANING_CHANGED
        recorder.add(rule or rulebook.UNRECOGNIZED_CHANGE, new.where(key), key, before, after)
    spelling = {key.lower(): key for key in new.custom if key not in old.custom}
    old_custom = {
        key if key in new.custom else spelling.get(key.lower(), key): each for key, each in old.custom.items()
    }
    for key, before, after in _differences(old_custom, new.custom):
        if key in moved:
            continue
        # A unit that is written down for the first time changes no meaning.
        rule = rulebook.MEANING_CHANGED if key.lower() == "unit" and before else rulebook.METADATA_CHANGED
        recorder.add(rule, new.custom[key].at if key in new.custom else new.at, key, before, after)
    olds, news = old.options.plain(), new.options.plain()
    for key in dict.fromkeys([*olds, *news]):
        before, after = olds.get(key), news.get(key)
        if key not in handled and canonical(before) != canonical(after):
            recorder.add(rulebook.METADATA_CHANGED, new.where("customProperties"), f"dbt option {key}", before, after)


def compare_deprecation(recorder: Recorder, was: bool, is_now: bool, new: Element) -> None:
    if is_now and not was:
        recorder.add(rulebook.DEPRECATED, new.where("deprecated"), "", False, True)
    elif was and not is_now:
        recorder.add(rulebook.METADATA_CHANGED, new.where("deprecated"), "deprecated", True, False)


def _moved_to_custom(old: Element, new: Element) -> set[str]:
    """The keys that became custom properties with the same value, as in `migrate`."""
    candidates = (old.attributes.keys() - new.attributes.keys()) & (new.custom.keys() - old.custom.keys())
    return {key for key in candidates if canonical(old.attributes[key].value) == canonical(new.custom[key].value)}


def _differences(old: Mapping[str, Attribute], new: Mapping[str, Attribute]) -> list[tuple[str, Any, Any]]:
    values = (
        (key, old[key].value if key in old else None, new[key].value if key in new else None)
        for key in dict.fromkeys([*old, *new])
    )
    return [(key, before, after) for key, before, after in values if canonical(before) != canonical(after)]
