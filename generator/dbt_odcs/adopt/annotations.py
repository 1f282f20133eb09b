"""Copies descriptions, tags and config from dbt's YAML to an object or a property."""

from collections.abc import Mapping
from typing import Any

from dbt_odcs.adopt.entries import Entry, as_list
from dbt_odcs.adopt.synced import config_without_marks
from dbt_odcs.dbt.user_project.facts import is_dynamic
from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.model import Element, has_variable
from dbt_odcs.odcs.editing.parts import Part
from dbt_odcs.odcs.tables import DOC_CALL


def add_description(part: Part, entry: Entry, present: Element | None, at: Location) -> None:
    """Adds the entry's description.

    A doc block, or a text that differs from the contract's own, goes into the option `description`, which dbt's docs
    show.
    """
    text, own = entry.description, present.description if present else ""
    option = present.options.description if present else None
    if not text.strip() or text.split() == (option or own).split():
        return
    if option:
        raise _contradiction("description", present, at)
    if own or _is_code(text):
        # Other Jinja can read the environment, whose values must not end up in a file.
        if not own and entry.resolved.strip() and not _is_code(DOC_CALL.sub("", text)):
            part.set("description", entry.resolved.strip())
        part.set_option("description", text)
    else:
        part.set("description", text.strip())


def add_config(
    part: Part, written: Mapping[str, Any], present: Element | None, at: Location, is_column: bool = False
) -> None:
    config = config_without_marks(written)
    tags = [str(tag) for tag in as_list(config.pop("tags", None))]
    for tag in tags:
        if not _is_code(tag) and tag not in (present.tags if present else ()):
            part.include("tags", tag)
    if any(map(_is_code, tags)):
        config["tags"] = [tag for tag in tags if _is_code(tag)]
    options = present.options.config if present else {}
    label = (config.get("meta") or {}).get("classification") if is_column else None
    if isinstance(label, str) and not _is_code(label) and part.node.get("classification", label) == label:
        part.set("classification", label)
        config["meta"] = {key: value for key, value in config["meta"].items() if key != "classification"}
    for key, value in config.items():
        if key not in options:
            if value != {}:
                part.set_config(key, value)
        elif (merged := _merge(key, options[key], value, present, at)) != options[key]:
            part.set_config(key, merged)


def _merge(key: str, own: Any, written: Any, present: Element | None, at: Location) -> Any:
    if isinstance(own, dict) and isinstance(written, dict):
        shared = own.keys() & written.keys()
        return own | written | {name: _merge(f"{key}.{name}", own[name], written[name], present, at) for name in shared}
    if key == "tags":
        return list(dict.fromkeys([*as_list(own), *written]))
    if own != written:
        raise _contradiction(f"config.{key}", present, at)
    return own


def _is_code(text: str) -> bool:
    """A contract would read `${NAME}` as a variable, and dbt does not."""
    return is_dynamic(text) or "{#" in text or has_variable(text)


def _contradiction(key: str, present: Element | None, at: Location) -> CannotProceed:
    message = f"This entry and the `dbt` options at {present.at if present else ''} set `{key}` differently"
    return CannotProceed.because(at, "config-conflict", message, "Remove one of the two.")
