"""Finds the rules that are written for one tool, to pass them through."""

import re
from collections.abc import Iterator
from typing import Any

from dbt_odcs.clauses import kinds
from dbt_odcs.diagnostics import CannotProceed
from dbt_odcs.exports.ledger import Inexpressible, Label, Ledger
from dbt_odcs.model import Rule
from dbt_odcs.odcs.document import parse_documents, to_data


def rules_for(ledger: Ledger, *engines: str) -> Iterator[tuple[Label, Rule]]:
    for clause in ledger.clauses:
        rule = clause.origin
        if (
            clause.kind is kinds.CUSTOM
            and isinstance(rule, Rule)
            and re.sub(r"[\s_-]", "", rule.engine or "") in engines
        ):
            yield ledger.label(clause), rule


def implementation(rule: Rule) -> Any:
    """Returns a rule's `implementation` as data, whether the contract has it as data or as YAML or JSON text."""
    data = rule.implementation
    if isinstance(data, str):
        try:
            documents = parse_documents(data, rule.at.path)
        except CannotProceed:
            raise Inexpressible("its `implementation` is neither YAML nor JSON") from None
        data = to_data(documents[0] if len(documents) == 1 else documents)
    if not data:
        raise Inexpressible("it has no `implementation`")
    return data
