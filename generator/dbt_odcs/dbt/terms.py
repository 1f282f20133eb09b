"""Tells whether a result is about a clause as it is now written. The macro `_terms_by_clause` makes the same hashes."""

import hashlib
import json

from dbt_odcs.dbt.checks import BoundClause
from dbt_odcs.dbt.suite import Test
from dbt_odcs.dbt.text import argument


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
