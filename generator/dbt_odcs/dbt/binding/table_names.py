"""Warns where the project's own naming macros may move a table when its model first gets a version."""

import re
from collections.abc import Mapping, Sequence

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.diagnostics import Diagnostics

# A version lengthens `fqn` and `unique_id`, so only an index counted from their start stays the same.
_READS_VERSIONED_PATH = re.compile(r"\b(fqn|unique_id)\b(?!['\"\]\s]*\[\s*\d+\s*(?::\s*\d+\s*)?\])")


def check_naming_macros(nodes: Sequence[BoundNode], facts: ProjectFacts, diagnostics: Diagnostics) -> None:
    """Only the run that adds or removes the version can move a table, so later runs say nothing."""
    texts = {part: _with_callees(f"generate_{part}_name", facts.macros) for part in ("database", "schema", "alias")}
    for node in nodes if any(texts.values()) else ():
        is_built = node.file and node.file.stem in facts.model_files and not node.retired
        was_versioned = any("v" in each for each in facts.earlier_versions(node.name).values())
        if is_built and was_versioned != node.versioned and (risk := _risk(node, texts)):
            cause, remedy = risk
            step = "gets a" if node.versioned else "loses its"
            message = f"`{node.name}` now {step} version, and its table may move: {cause}"
            hint = f"Compare `dbt ls --output json --output-keys relation_name` with the table's name. {remedy}"
            diagnostics.warn(node.table.at, "table-left-behind", message, hint)


def _risk(node: BoundNode, texts: Mapping[str, str]) -> tuple[str, str] | None:
    for part, text in texts.items():
        if match := _READS_VERSIONED_PATH.search(text):
            return f"`generate_{part}_name` reads `node.{match[1]}`", "The macro can read `node.path` instead."
    if texts["alias"] and "alias" not in node.own_config:
        if not node.versioned:
            return (
                "`generate_alias_name` no longer gets an alias",
                f"The option `config: {{alias: {node.name}}}` passes it.",
            )
        return "`generate_alias_name` gets an alias for it", "The option `config: {alias: null}` passes none."
    return None


def _with_callees(name: str, macros: Mapping[str, str]) -> str:
    """The text of a macro, of its variants for adapters, and of the project's macros that they name."""
    names = [each for each in macros if each.rpartition("__")[2] == name]
    for caller in names:
        names += sorted(macros.keys() & {*re.findall(r"\w+", macros[caller])} - {*names})
    return "".join(macros[each] for each in names)
