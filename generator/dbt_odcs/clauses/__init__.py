"""A contract as a list of frozen clauses. This is the only definition of what a contract promises."""

from dbt_odcs.clauses.clause import Clause, by_column, default_id, origins, row_scope
from dbt_odcs.clauses.listing import clauses_of, contract_clauses
from dbt_odcs.clauses.wording import promise_text, value_text

__all__ = [
    "Clause",
    "by_column",
    "clauses_of",
    "contract_clauses",
    "default_id",
    "origins",
    "promise_text",
    "row_scope",
    "value_text",
]
