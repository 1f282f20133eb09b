"""How a clause is enforced in a dbt project."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from dbt_odcs.clauses.clause import Clause
from dbt_odcs.diagnostics import Location


class ClauseStatus(str, Enum):
    ENFORCED = "enforced"
    DOCUMENTATION = "documentation"
    NOT_ENFORCED = "not_enforced"


class CheckArguments(NamedTuple):
    """A clause's arguments in its generated test."""

    check: object
    window: object
    filter: object


@dataclass(frozen=True, slots=True)
class Outcome:
    """How one clause is enforced. A clause that only some of the project's warehouses can check has two outcomes."""

    clause: Clause = field(compare=False)
    at: Location
    contract: str  # its id
    version: str
    node: str | None  # the model's name, or `source.table`; None for a clause of the whole contract
    id: str
    status: ClauseStatus
    detail: str  # what enforces it, or why nothing does
    test: str | None = None
    gated: bool | None = None  # None where the model has no publishing gate
    # What dbt_project.yml sets for its test, where that can change its result.
    project_config: Mapping[str, Any] = field(default_factory=dict, compare=False)
    arguments: CheckArguments | None = field(default=None, compare=False)  # what its results record a hash of
    types: tuple[str, ...] = field(default=(), compare=False)  # of a column's clause, as results may name it
