"""Validates the `dbt` custom property."""

import re
from collections.abc import Callable
from typing import Any

from dbt_odcs.diagnostics import Location
from dbt_odcs.model import Duration
from dbt_odcs.model.options import CHOICES, CompareTo, Expects, NodeRef, Source, Window, options_in
from dbt_odcs.model.transitions import Transitions
from dbt_odcs.odcs.anomalies import read_anomalies
from dbt_odcs.odcs.document import Map, to_data
from dbt_odcs.odcs.durations import parse_duration
from dbt_odcs.odcs.fields import Fields, parse_limit
from dbt_odcs.odcs.severity import read_severity

ON_VIOLATION, COMPATIBILITY = CHOICES["on_violation"], CHOICES["compatibility"]

_CALL = re.compile(r"(?:\{\{)?\s*(ref|source)\s*\((.*)\)\s*(?:\}\})?", re.DOTALL)
_ARGUMENT = re.compile(r"""\s*(?:(v|version)\s*=\s*)?(?:'([^'"\\]*)'|"([^'"\\]*)"|([0-9]+))\s*""")


def read_options(fields: Fields, scope: str) -> dict[str, Any]:
    known = options_in(scope)
    fields.reject_unknown(known, "dbt option")
    values = {key: _READERS[key](fields, key) for key in fields.node if key in known}
    return {key: value for key, value in values.items() if value is not None}


def parse_node_call(text: str) -> NodeRef | None:
    """`ref('a', v=1)` or `source('a', 'b')` with literal arguments."""
    call = _CALL.fullmatch(text.strip())
    if not call:
        return None
    names, version = [], None
    for argument in call[2].split(","):
        if not (match := _ARGUMENT.fullmatch(argument)):
            return None
        value = match[2] or match[3] or match[4] or ""
        if match[1]:
            version = value
        else:
            names.append(value)
    if call[1] == "source":
        return NodeRef(names[1], source=names[0]) if len(names) == 2 and version is None else None
    return NodeRef(names[-1], version, project=names[0] if names[1:] else None) if len(names) in (1, 2) else None


def _code(fields: Fields, key: str) -> Any:
    mapping = fields.mapping(key)
    return to_data(mapping.node) if mapping else None


def _source(fields: Fields, key: str) -> Source | None:
    if not isinstance(fields.node[key], Map):
        name = fields.text(key)
        return Source(name) if name else None
    source = Fields(fields.node[key], fields.diagnostics)
    source.reject_unknown(Source._fields, "source option")
    name = source.text("name") if source.require("name") else None
    return Source(name, *map(source.text, Source._fields[1:])) if name else None


def _duration(fields: Fields, key: str) -> Duration | str | None:
    text = fields.text(key)
    if text is None:
        return None
    if (duration := parse_duration(text)) is None:
        fields.wrong(key, "a duration with a unit, such as `6h`")
    return duration


def _window(fields: Fields, key: str) -> Window | None:
    window = fields.mapping(key)
    if window is None:
        return None
    window.reject_unknown(("column", "last"), "window option")
    if not window.require("column", "last"):
        return None
    return Window(window.text("column") or "", _duration(window, "last") or "")


def _compare_to(fields: Fields, key: str) -> CompareTo | None:
    target, name_key, columns = fields, key, tuple[str, ...]()
    if isinstance(fields.node[key], Map):
        target = Fields(fields.node[key], fields.diagnostics)
        target.reject_unknown(("model", "source", "columns"), "compare_to option")
        name_key, columns = "source" if "source" in target.node else "model", target.names("columns")
    text = target.text(name_key) if target.require(name_key) else None
    if text is None:
        return None
    node = parse_node_call(text)
    if node is None and (match := re.fullmatch(r"([\w-]+)(?:\.([\w-]+))?", text)):
        node = NodeRef(match[2], source=match[1]) if match[2] else NodeRef(match[1])
    if node is None:
        target.wrong(name_key, "a model's name, `source_name.table`, or a `ref()` or `source()` call")
        return None
    return CompareTo(node, columns)


def _transitions(fields: Fields, key: str) -> Transitions | None:
    if not isinstance(fields.node[key], Map) or not fields.node[key]:
        fields.wrong(key, "a mapping of each value to the next ones", "Write it as `{placed: [paid, lost]}`.")
        return None
    arrows, locations = Fields(fields.node[key], fields.diagnostics), dict[str, Location]()
    for start in arrows.node:
        locations.setdefault(start, arrows.where(start))
        for end, at in arrows.items(start):
            if end is None:
                hint = "Remove it. Null may become any value, and no value may become null."
                fields.diagnostics.error(at, "invalid-value", f"`{start}` cannot move to null", hint)
            elif isinstance(end, str):
                locations.setdefault(str(end), at)
    return Transitions(tuple((start, tuple(dict.fromkeys(arrows.texts(start)))) for start in arrows.node), locations)


def _expects(fields: Fields, key: str) -> Expects | None:
    named = fields.mapping(key)
    if named is None:
        return None
    named.reject_unknown(Expects._fields, "expects option")
    if not named.require("id", "version"):
        return None
    return Expects(named.text("id") or "", named.count("version") or 0, bool(named.flag("unpinned")))


def _percent(fields: Fields, key: str) -> Any:
    limit = parse_limit((fields.text(key) or "").removesuffix("%"))
    if limit is None or (not isinstance(limit, str) and limit < 0):
        fields.wrong(key, "a percentage, such as `20`")
        return None
    return limit


def read_share(fields: Fields, key: str) -> Any:
    limit = parse_limit((fields.text(key) or "").removesuffix("%"))
    if limit is None or isinstance(limit, str) or not 0 <= limit <= 100:
        fields.wrong(key, "a percentage from 0 to 100")
        return None
    return limit


def read_schema_name(fields: Fields, key: str) -> str | None:
    name = fields.text(key)
    if name is not None and not re.fullmatch(r"(\w|\{schema\})+", name):
        fields.wrong(key, "a schema's name of letters, digits and `_`, in which `{schema}` stands for the model's own")
        return None
    return name


_READERS: dict[str, Callable[[Fields, str], Any]] = {
    **dict.fromkeys(CHOICES, lambda fields, key: fields.choice(key, CHOICES[key])),
    "source": _source,
    "max_quarantined_percent": read_share,
    "holding_schema": read_schema_name,
    "severity": read_severity,
    "config": _code,
    "constraints": lambda fields, key: tuple(to_data(constraint.node) for constraint in fields.mappings(key)),
    "quote": Fields.flag,
    "internal": Fields.flag,
    "masked_view": Fields.flag,
    "grant_roles": Fields.flag,
    "window": _window,
    "expects": _expects,
    "served_from": Fields.count,
    "max_row_change": _percent,
    "anomalies": read_anomalies,
    "transitions": _transitions,
    "immutable": Fields.flag,
    "arrived_at": Fields.text,
    "percentile": read_share,
    "warn_after": _duration,
    "compare_to": _compare_to,
    "description": Fields.verbatim,
    **dict.fromkeys(("filter", "project", "model", "defined_in", "expression", "data_type"), Fields.text),
}
