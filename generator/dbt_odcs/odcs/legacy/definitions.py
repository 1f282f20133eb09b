"""Expands `$ref`s that point into the same file. It never opens another file or an address."""

from typing import Any
from urllib.parse import unquote

from dbt_odcs.diagnostics import CannotProceed, Location, suggest
from dbt_odcs.odcs.document import (
    MAX_ALIASED_CHARACTERS,
    MAX_ALIASED_VALUES,
    MAX_DEPTH,
    Map,
    Seq,
    entries_of,
    mapping_of,
)
from dbt_odcs.odcs.legacy.drafts import Upgrade, text_of

# These keys name the definition, and not the field that uses it.
_OF_THE_DEFINITION = ("name", "domain")
_COST_OF_A_FIELD = 10  # converting one takes as long as reading this many values


def expand(node: Map, context: Upgrade, open_references: tuple[int, ...]) -> tuple[Map, tuple[int, ...]]:
    """The field with the keys of its definition; its own win. `open_references` are the definitions around it."""
    while "$ref" in node:
        at, text = node.where("$ref"), text_of(node["$ref"])
        own = [entry for entry in entries_of(node) if entry[0] != "$ref"]
        target = _find(text, at, context)
        if target is None:
            return mapping_of(node.at, own), open_references
        if id(target) in open_references:
            hint = "A table's column cannot contain itself; give the inner field the type `json`."
            raise CannotProceed.because(at, "invalid-reference", f"`{text}` refers to itself", hint)
        open_references = (*open_references, id(target))
        _charge(target, at, context, len(open_references))
        kept = {key for key, _, _ in own}.union(_OF_THE_DEFINITION)
        inherited = [entry for entry in entries_of(target) if entry[0] not in kept]
        node = mapping_of(node.at, [*own, *inherited, *([] if "definition" in kept else [("definition", text, at)])])
    return node, open_references


def _find(text: str, at: Location, context: Upgrade) -> Map | None:
    if not text.startswith("#/"):
        message = f"`$ref` points outside this file, to `{text}`" if text else "`$ref` must be text in quotes"
        hint = "Copy the definition under `definitions`, and write `$ref: '#/definitions/NAME'`."
        context.diagnostics.error(at, "invalid-reference", message, hint)
        return None
    node: Any = context.document
    rest = unquote(text[2:2000])
    while rest and isinstance(node, Map):
        # A definition's name may hold slashes.
        step, _, rest = (rest, "", "") if rest in node else rest.partition("/")
        node = node.get(step.replace("~1", "/").replace("~0", "~"))
    if isinstance(node, Map):
        return node
    definitions = context.document.get("definitions")
    few = isinstance(definitions, Map) and len(definitions) * len(context.diagnostics) < 10_000
    hint = suggest(text.rpartition("/")[2], context.document["definitions"]) if few else ""
    context.diagnostics.error(at, "invalid-reference", f"This file has no `{text}`", hint or "Add the definition.")
    return None


def _charge(target: Map, at: Location, context: Upgrade, chain: int) -> None:
    context.referenced_values += _COST_OF_A_FIELD
    pending: list[Any] = [target]
    while pending:
        value = pending.pop()
        context.referenced_values += 1
        if isinstance(value, Map):
            pending += [*value, *value.values()]
        elif isinstance(value, Seq):
            pending += value
        else:
            context.referenced_characters += len(value or "")
    too_large = context.referenced_values > MAX_ALIASED_VALUES or context.referenced_characters > MAX_ALIASED_CHARACTERS
    if too_large or chain > MAX_DEPTH:
        message = f"`$ref`s expand to more than {MAX_ALIASED_VALUES:,} values, 64 MB or {MAX_DEPTH} levels"
        raise CannotProceed.because(at, "input-limit", message, "Use fewer nested references.")
