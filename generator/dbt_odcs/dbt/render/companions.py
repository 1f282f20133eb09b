"""Adds a contract's companion file, the dbt YAML beside it that is no part of its promise, to the generated entries."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.render.data_tests import with_late_arguments
from dbt_odcs.dbt.render.descriptions import merge_config
from dbt_odcs.dbt.syntax.escaping import rendered_late
from dbt_odcs.dbt.user_project.facts import CompanionEntry, ProjectFacts
from dbt_odcs.diagnostics import Diagnostics, Location, suggest
from dbt_odcs.model import Contract
from dbt_odcs.model.names import companion_stem

_RULE = "invalid-companion"
_HARMLESS_CONFIG = ("meta", "tags", "docs")
# These keys move, hide or retype a table, or promise something. They must be in the contract, where `diff` sees them.
_OF_THE_CONTRACT = (
    *("versions", "latest_version", "deprecation_date", "access", "group", "contract", "identifier", "quoting"),
    *("freshness", "loaded_at_field", "loaded_at_query", "constraints", "data_type", "quote"),
)
_MERGED = ("name", "folder", "description", "config", "columns", "tests", "data_tests", *_HARMLESS_CONFIG)


def check_companions(contracts: Iterable[Contract], context: Context, diagnostics: Diagnostics) -> None:
    """Reports each entry that matches no node, as its tests would otherwise be lost silently."""
    described: dict[str, dict[tuple[str, str], BoundNode]] = {companion_stem(each.path): {} for each in contracts}
    for node in context.nodes:
        described[companion_stem(node.contract.path)][node.section, str(node.ref)] = node
    foreign = {(companion_stem(node.contract.path), str(node.ref)) for node in context.foreign}
    for stem, entries in context.facts.companions.items():
        for (section, name), entry in entries.items():
            if (stem, name) in foreign:
                continue
            if stem not in described:
                message = "This file adds to the contract of the same name, and there is none beside it"
                hint = "Name it after its contract: orders.dbt.yml goes with orders.odcs.yaml."
                diagnostics.error(Location(entry.at.path), _RULE, message, hint)
            elif found := described[stem].get((section, name)):
                _check_entry(found, entry, diagnostics)
            else:
                known = ", ".join(f"`{other}` under `{key}`" for key, other in described[stem])
                message = f"The contract beside this file does not describe `{name}` as one of its {section}"
                diagnostics.error(entry.at, _RULE, message, f"It describes {known or 'nothing'}.")


def _check_entry(node: BoundNode, entry: CompanionEntry, diagnostics: Diagnostics) -> None:
    listed = [column.physical_name.lower() for column in node.table.columns]
    for part in (entry.data, *entry.data.get("columns", ())):
        name, config = part["name"], _config(part)
        is_free = node.kind in ("seed", "snapshot") and part is entry.data  # their config has no other place
        refused = [key for key in part if key in _OF_THE_CONTRACT]
        refused += [f"config.{key}" for key in config if not (is_free or key in _HARMLESS_CONFIG)]
        refused += ["meta.odcs"] * ("odcs" in (config.get("meta") or ()))
        for key in refused:
            message = f"`{key}` of `{name}` can change what readers get, so it belongs in {node.contract.path}"
            diagnostics.error(entry.at, _RULE, message, "Write it in the contract, as a clause or as a `dbt` option.")
        is_dbts = node.kind == "snapshot" and name.lower().startswith("dbt_")
        if not (part is entry.data or name.lower() in listed or node.table.allows_extra_columns or is_dbts):
            message = f"The contract of `{node.ref}` has no column `{name}`"
            nested = "Describe a field as a nested property there, with `policy_tags` under its `dbt` option `config`."
            is_field = name.lower().partition(".")[0] in listed
            diagnostics.error(entry.at, _RULE, message, nested if is_field else suggest(name, listed))
    folder = entry.data.get("folder")
    is_folder = isinstance(folder, str) and all(re.fullmatch(r"[^.\\:][^\\:]*", name) for name in folder.split("/"))
    if folder is not None and not (is_folder and node.kind == "snapshot" and "relation" in entry.data):
        message = "`folder` is for a snapshot that has a `relation`, and is a path such as `finance/daily`"
        diagnostics.error(entry.at, _RULE, message, "Correct or remove it.")
    if node.versioned and (lost := [key for key in entry.data if key not in (*_MERGED, *_OF_THE_CONTRACT)]):
        message = f"dbt ignores `{lost[0]}` on a model with versions, as `{node.name}` is"
        hint = f"Move it to an internal or uncontracted model that is `select * from {{{{ ref('{node.name}') }}}}`."
        if not node.table.options.internal:
            hint += " Or, if no other team reads this one, set the `dbt` option `internal: true` in its contract."
        diagnostics.error(entry.at, _RULE, message, hint)


def with_companion(
    generated: dict[str, Any], node: BoundNode, facts: ProjectFacts, late: bool = False
) -> dict[str, Any]:
    """`late` is for an entry that stands under `versions`."""
    entry = facts.companions.get(companion_stem(node.contract.path), {}).get((node.section, str(node.ref)))
    if entry is None:
        return generated
    names = (column.physical_name.lower() for column in node.table.columns)
    columns = dict(zip(names, generated.get("columns", ()), strict=True))
    for written in entry.data.get("columns", ()):
        name = written["name"].lower()
        unlisted = {"name": written["name"], "config": {"meta": {"odcs": {"unlisted": True, "masked": True}}}}
        columns[name] = _merged(columns.get(name, unlisted), written, late)
    merged = _merged(generated, entry.data, late) | {"columns": list(columns.values())}
    if late and "description" in entry.data:
        merged["description"] = rendered_late(merged["description"], "doc")
    return merged


def _merged(generated: Mapping[str, Any], written: Mapping[str, Any], late: bool) -> dict[str, Any]:
    merged = {**generated, **{key: written[key] for key in written if key not in _MERGED or key == "description"}}
    if config := _config(written):
        merged["config"] = merge_config(generated.get("config", {}), config)
    if tests := [*written.get("tests", ()), *written.get("data_tests", ())]:
        tests = [with_late_arguments(test) if late and isinstance(test, dict) else test for test in tests]
        merged["data_tests"] = [*generated.get("data_tests", ()), *tests]
    return merged


def _config(written: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the entry's config, including the keys that dbt also accepts outside `config`."""
    beside = {key: written[key] for key in _HARMLESS_CONFIG if key in written}
    return merge_config(merge_config({}, beside), written.get("config", {}))
