"""Provides what is needed to tell whether a result is for the clause as it is now written."""

from dbt_odcs.clauses import Clause, kinds
from dbt_odcs.clauses.outcome import CheckArguments
from dbt_odcs.dbt.binding.sql_files import data_types
from dbt_odcs.dbt.checks.bound_clauses import BoundClause
from dbt_odcs.dbt.checks.suite import Suite, Test
from dbt_odcs.dbt.syntax.escaping import argument
from dbt_odcs.model import Column


def types_of(clause: Clause, suite: Suite) -> tuple[str, ...]:
    """The drift test has no arguments to hash, but records the type that it asked for."""
    if clause.kind is not kinds.COLUMN or not isinstance(clause.origin, Column) or suite.node.read_as:
        return ()
    return tuple(data_types(clause.origin, suite.context.dialects).values())


def arguments_of(test: Test) -> dict[BoundClause, CheckArguments]:
    """What the macro `_hashes` gets of each clause, unless it holds Jinja, which dbt may have rendered."""
    if test.macro == "contract_drift":
        return {}
    scope = argument(test.arguments.get("window")), argument(test.arguments.get("filter"))
    written = {bound: CheckArguments(argument(bound.arguments), *scope) for bound in test.clauses}
    return {bound: each for bound, each in written.items() if "{{" not in repr(each)}
