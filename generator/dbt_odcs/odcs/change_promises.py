"""Reads the options `transitions` and `immutable` of a property into checks."""

from collections.abc import Iterator, Mapping, Sequence

from dbt_odcs.clauses import kinds
from dbt_odcs.diagnostics import Diagnostics, Location, suggest
from dbt_odcs.model import Check, Options, Rule, RuleKind, has_variable
from dbt_odcs.model.transitions import Transitions
from dbt_odcs.odcs.fields import parse_number


def change_checks(options: Options, locations: Mapping[str, Location]) -> Iterator[Check]:
    if options.transitions:
        yield Check(kinds.TRANSITIONS, options.transitions, locations["option transitions"])
    if options.immutable:
        yield Check(kinds.IMMUTABLE, True, locations["option immutable"])


def check_named_values(
    transitions: Transitions, checks: Sequence[Check], rules: Sequence[Rule], diagnostics: Diagnostics
) -> None:
    """Checks that each value in `transitions` is an allowed one, as a misspelt value would make a legal change a
    breach.
    """
    lists = [check.value for check in checks if check.kind is kinds.ENUM]
    lists += [rule.values for rule in rules if rule.kind is RuleKind.INVALID_VALUES and rule.values]
    allowed = [value for values in lists for value in values]
    if not allowed or any(map(has_variable, allowed)):
        return
    for value, at in transitions.locations.items():
        if value not in allowed and not has_variable(value):
            message = f"The option `transitions` names `{value}`, which is not one of the property's values"
            hint = suggest(value, allowed) or f"Use one of: {', '.join(allowed[:20])}."
            diagnostics.error(at, "invalid-value", message, hint)


def check_numbers(transitions: Transitions, diagnostics: Diagnostics) -> None:
    for value, at in transitions.locations.items():
        if parse_number(value) is None and not has_variable(value):
            message = f"The option `transitions` names `{value}`, which is not a number"
            diagnostics.error(at, "invalid-value", message, "Use the numbers that the column holds.")
