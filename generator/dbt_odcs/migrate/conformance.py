"""Makes a document fit the standard's schema: values get their types, and the rest becomes custom properties."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.migrate.standard import Schema, Shape, shape_of, standard
from dbt_odcs.model import has_variable
from dbt_odcs.odcs.document import Entry, Map, Plain, Seq, entries_of, follow, list_of, mapping_of, to_data
from dbt_odcs.odcs.editing.scalars import is_number, portable
from dbt_odcs.odcs.fields import parse_flag, parse_number
from dbt_odcs.odcs.keywords import KEYWORDS, Treatment
from dbt_odcs.odcs.legacy.drafts import FALSE, TRUE
from dbt_odcs.odcs.yaml_text import reads_as_text

_PROMISES = {key for scope in KEYWORDS.values() for key, treatment in scope.items() if treatment is Treatment.READ}


class _Unfit(Exception):
    """The standard allows nothing like this value here."""


def fit_to_standard(document: Map, unknown: Collection[Location], diagnostics: Diagnostics) -> Map:
    """`unknown` are the keys that `generate` warns about; moving one ends that warning, so it is a warning here."""
    fitted: Map = _Fitter(unknown, diagnostics).fit(document, [standard()], "", [])
    return fitted


def report_violations(document: Map, diagnostics: Diagnostics) -> None:
    import jsonschema_rs

    errors = jsonschema_rs.validator_for(standard(), validate_formats=False).iter_errors(to_data(document))
    # One wrong value also fails every mapping around it.
    if error := max(errors, key=lambda error: len(error.instance_path), default=None):
        node, at, _ = follow(document, error.instance_path)
        if not has_variable(node):
            message = f"This cannot be written as valid ODCS 3.2: {error.message[:200]}"
            diagnostics.error(at, "cannot-migrate", message, "Correct it, then migrate again.")


class _Fitter:
    def __init__(self, unknown: Collection[Location], diagnostics: Diagnostics) -> None:
        self.unknown = unknown
        self.diagnostics = diagnostics

    def fit(self, value: Any, schemas: list[Schema], name: str, strays: list[Entry]) -> Any:
        """Adds what has no place to `strays`, for the nearest mapping that can hold custom properties."""
        shape = shape_of(schemas, value)
        if isinstance(value, Map) and (not shape.types or "object" in shape.types):
            return self._mapping(value, shape, name, strays)
        if isinstance(value, Seq) and (not shape.types or "array" in shape.types):
            return self._list(value, shape, name, strays)
        if isinstance(value, Map | Seq):
            raise _Unfit
        return _scalar(value, shape)

    def _list(self, node: Seq, shape: Shape, name: str, strays: list[Entry]) -> Seq:
        fitted = Seq(node.at)
        for item, at in node.located():
            try:
                fitted.add(self.fit(item, shape.items, name, strays), at)
            except _Unfit:
                strays += [] if item is None else [(name, item, at)]
        if shape.needs_items and not fitted:
            raise _Unfit
        return fitted

    def _mapping(self, node: Map, shape: Shape, name: str, outer_strays: list[Entry]) -> Map:
        fitted, strays = Map(node.at), list[Entry]()
        for key, value, at in entries_of(node):
            schemas = shape.keys.get(key, [])
            try:
                if shape.closed and not schemas:
                    self._refuse_misspelling(key, at, shape.keys.keys() - node.keys())
                    raise _Unfit
                fitted.put(key, self.fit(_shaped(key, value, at, schemas), schemas, key, strays), at)
            except _Unfit:
                strays += [] if value is None and schemas else [(key, value, at)]
        for key in [key for key in shape.required if key not in fitted]:
            if "null" not in shape_of(shape.keys.get(key, []), None).types:
                raise _Unfit
            fitted.put(key, None, node.at)
        if strays and "customProperties" in shape.keys:
            self._keep(fitted, strays)
        else:
            outer_strays += [(f"{name}.{key}", value, at) for key, value, at in strays]
        return fitted

    def _refuse_misspelling(self, key: str, at: Location, absent: set[str]) -> None:
        """Refuses a key that looks misspelt. As a custom property, it would never be reported again."""
        candidates = {name.lower(): name for name in absent & _PROMISES} if at in self.unknown else {}
        if near := get_close_matches(key.lower()[:100], candidates, n=1, cutoff=0.8):
            hint = f"Did you mean `{candidates[near[0]]}`? If not, move it under `customProperties`."
            self.diagnostics.error(at, "cannot-migrate", f"`{key}` is not an ODCS keyword here", hint)

    def _keep(self, node: Map, strays: list[Entry]) -> None:
        if "customProperties" not in node:
            node.put("customProperties", Seq(strays[0][2]), strays[0][2])
        for key, value, at in strays:
            entry = mapping_of(at, [("property", key, at), ("value", self.fit(value, [], key, []), at)])
            node["customProperties"].add(entry, at)
            report = self.diagnostics.warn if at in self.unknown else self.diagnostics.note
            report(at, "kept-as-custom", f"ODCS 3.2 has no place for this `{key}`; it becomes a custom property")


def _shaped(key: str, value: Any, at: Location, schemas: list[Schema]) -> Any:
    """A lone value as a list of one, and custom properties by name as a list."""
    if value is None or shape_of(schemas, None).types != {"array"}:
        return value
    items = value if isinstance(value, Seq) else list_of(at, [(value, at)])
    if key != "customProperties":
        return items
    listed = Seq(items.at)
    for item, where in items.located():
        if isinstance(item, Map) and not item.keys() & {"property", "value"}:
            for name, inner, place in entries_of(item):
                listed.add(mapping_of(place, [("property", name, place), ("value", inner, place)]), place)
        else:
            listed.add(item, where)
    return listed


def _scalar(value: str | None, shape: Shape) -> str | None:
    types = shape.types
    if not types or "null" in types or (value is not None and {"string", "integer"} <= types):
        return value if value is None else portable(value)
    if value is None:
        raise _Unfit
    if shape.choices:
        choice = next((choice for choice in shape.choices if choice.lower() == value.strip().lower()), None)
        if choice is None:
            raise _Unfit
        return value if value == choice else choice
    if "string" in types and (shape.pattern is None or re.search(shape.pattern, value)):
        return value if reads_as_text(value) else str(value)
    if "boolean" in types and (flag := parse_flag(value)) is not None:
        return value if isinstance(to_data(value), bool) else TRUE if flag else FALSE
    if types & {"number", "integer"}:
        if has_variable(value) or is_number(value):
            return value
        if (number := parse_number(value)) is not None:
            return Plain(f"{number:f}")
    raise _Unfit
