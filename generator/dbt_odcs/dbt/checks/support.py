"""What the macros cannot check, anywhere or on some warehouses."""

from collections.abc import Sequence
from typing import Any

from dbt_odcs.clauses import Clause, kinds
from dbt_odcs.clauses.logical_types import implies
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dialects import Dialect
from dbt_odcs.dialects.patterns import InvalidPattern, UnsupportedPattern, translate
from dbt_odcs.model import Column, ColumnPath, Kind, Settings, has_variable
from dbt_odcs.model.checks import REPEATED_STEPS
from dbt_odcs.model.kinds import Sees
from dbt_odcs.model.types import NESTED
from dbt_odcs.odcs.types import parse_type

_NOT_IN_ARRAYS = {
    kinds.UNIQUE: "uniqueness across rows is not checked inside arrays; use `uniqueItems`",
    kinds.DUPLICATE_VALUES: "duplicates across rows are not counted inside arrays; use `uniqueItems`",
}


def why_unsupported(clause: Clause, node: BoundNode, settings: Settings) -> str | None:
    if clause.kind in _NOT_IN_ARRAYS and any(REPEATED_STEPS.intersection(path) for path in clause.columns):
        return _NOT_IN_ARRAYS[clause.kind]
    if clause.kind is kinds.INVALID_VALUES and _types(clause, node) - kinds.ENUM.types:
        return "it applies to single values; put it on `items` or on a nested property"
    if clause.kind is kinds.ROW_COUNT_CHANGE and not any(settings.on_any_target("history")):
        return "it compares with earlier runs, which needs the setting `history: true`"
    return None


def without_nested_data(clause: Clause, node: BoundNode | None, dialects: Sequence[Dialect]) -> tuple[str, ...]:
    """The warehouses that cannot look as far into the data as the clause does. The macros skip it there."""
    lacking = tuple(dialect.name for dialect in dialects if not dialect.reads_nested_data)
    looks_inside = lacking and (
        clause.kind.sees is Sees.PARTS
        or (clause.kind is kinds.TYPE and clause.limits["value"] in ("object", "array"))
        or any(path[1:] for path in clause.columns)
        or (clause.kind.sees is Sees.VALUE and node and _types(clause, node) & NESTED)
    )
    return lacking if looks_inside else ()


def _types(clause: Clause, node: BoundNode) -> set[Kind]:
    return {column.type.kind for column in map(node.table.column, clause.columns) if column}


def is_vouched_for(clause: Clause, node: BoundNode, dialects: Sequence[Dialect]) -> bool:
    """Whether the warehouse's own type leaves nothing for a `type` clause to check."""
    column = clause.origin
    assert isinstance(column, Column)
    own = parse_type(column.options.data_type or "")
    if column.options.data_type and not column.children and clause.limits["value"] not in ("object", "array"):
        return implies(own or column.type, clause.limits["value"]) and not may_be_json(column.path[:-1], node, dialects)
    return implies(column.type, clause.limits["value"]) and not may_be_json(column.path, node, dialects)


def may_be_json(path: ColumnPath, node: BoundNode, dialects: Sequence[Dialect]) -> bool:
    """Whether the value is stored in JSON, which accepts any value, on at least one warehouse."""
    return any(
        (column.guessed and not node.takes_dbt_contract)
        or column.options.data_type
        or (column.type.kind is Kind.STRING and column.children)
        or any(dialect.stores_as_json(column.type) for dialect in dialects)
        for column in filter(None, (node.table.column(path[: depth + 1]) for depth in range(len(path))))
    )


def pattern_spellings(pattern: str, dialects: Sequence[Dialect]) -> tuple[dict[str, Any] | None, tuple[str, ...]]:
    """Returns the argument `regex`, and what each warehouse lacks.

    `regex` is needed if a warehouse spells the pattern differently, and is None if no warehouse can run it.
    """
    if has_variable(pattern):
        return {}, ()
    translations: dict[str, str | None] = {}
    problems = []
    for dialect in dialects:
        try:
            translations[dialect.name] = translate(pattern, dialect.regex)
        except UnsupportedPattern as lack:
            translations[dialect.name] = None
            problems.append(f"{dialect.name} cannot run the pattern: {lack}")
        except InvalidPattern as fault:
            return None, (*problems, f"the pattern is not a valid regular expression: {fault}")
    spellings = set(translations.values())
    if spellings == {None}:
        return None, tuple(problems)
    regex = {} if spellings == {pattern} else {"regex": spellings.pop() if len(spellings) == 1 else translations}
    return regex, tuple(problems)
