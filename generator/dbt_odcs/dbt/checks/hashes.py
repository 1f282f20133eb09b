"""Tells whether a result is about a clause as it is now written. The macro `_terms_by_clause` makes the same hashes."""

import hashlib
import json

from dbt_odcs.clauses import Clause, kinds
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


def terms_of(test: Test) -> dict[BoundClause, str]:
    """A hash of each clause's arguments, unless they hold Jinja, which dbt may have rendered."""
    if test.macro == "contract_drift":
        return {}
    scope = [test.arguments.get("window"), test.arguments.get("filter")]
    texts = {bound: json.dumps(argument([bound.arguments, *scope]), sort_keys=True) for bound in test.clauses}
    return {
        bound: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:12]
        for bound, text in texts.items()
        if "{{" not in text
    }
