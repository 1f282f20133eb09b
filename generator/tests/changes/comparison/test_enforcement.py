import pytest

from dbt_odcs.model.options import CHANGE_CLASSES, ChangeClass
from rule_fixtures import contract_text, findings, read

WINDOW = "window: {column: loaded_at, last: %s}"
CHECK = "constraints: [{type: check, expression: amount > 0}]"


def options(text):
    return f"customProperties: [{{property: dbt, value: {{{text}}}}}]"


def rules(old, new, **settings):
    found = findings([read(old)], [read(new.replace("1.0.0", "1.1.0"))], **settings)
    return {finding.change.rule.id for finding in found} - {"version-not-bumped"}


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        ("filter: a", "", "rule-tightened"),
        (WINDOW % "30d", WINDOW % "1d", "guard-weakened"),
        (WINDOW % "30d", "window: {column: LOADED_AT, last: 30d}", "metadata-changed"),
        (WINDOW % "1d", WINDOW % "1mo", "metadata-changed"),
        (WINDOW % "1d", "", "metadata-changed"),
        ("on_violation: block", "on_violation: quarantine", "guard-weakened"),
        ("", "on_violation: fail, scope: batch", "metadata-changed"),
        ("", "max_quarantined_percent: 50", "guard-weakened"),
        ("on_violation: block", "on_violation: fail, served_from: 2", "metadata-changed"),
        ("", "extra_columns: allow", "guard-weakened"),
        ("max_row_change: 10", "max_row_change: 90", "rule-loosened"),
        ("max_row_change: 10", "max_row_change: 5", "rule-tightened"),
        ("max_row_change: 10", "", "rule-removed"),
        ("", "max_row_change: 10", "rule-added"),
        (CHECK, "", "constraint-loosened"),
        ("", CHECK, "constraint-tightened"),
    ],
)
def test_an_option_is_judged_by_its_class(before, after, rule):
    assert rules(*(contract_text("object", options(each)) for each in (before, after))) == {rule}


def test_an_option_is_judged_by_the_value_that_holds_for_the_object():
    inherited = contract_text(extra=options(WINDOW % "7d"))
    assert rules(inherited, contract_text("object", options(WINDOW % "9d"))) == {"metadata-changed"}
    assert "guard-weakened" in rules(
        inherited, contract_text("object", options(WINDOW % "1d"), extra=options(WINDOW % "7d"))
    )
    unguarded = contract_text("object", options("on_violation: fail"))
    assert rules(contract_text(), unguarded, on_violation="block") == {"guard-weakened"}


@pytest.mark.parametrize(
    ("declared", "rule"),
    [("TABLE", "unrecognized-change"), ("PROMISE", "unrecognized-change"), ("GUARD", "guard-weakened")],
)
def test_an_option_without_a_rule_counts_as_a_loosening(monkeypatch, declared, rule):
    monkeypatch.setitem(CHANGE_CLASSES, "tests", ChangeClass[declared])
    assert rules(contract_text(), contract_text("object", options("tests: by_clause"))) == {rule}


def test_the_expression_of_an_adapter_view_is_its_meaning():
    def view(expression, served="served_from: 2"):
        return contract_text("property", options(expression), extra=options(served))

    cents = view("expression: cents / 100.0")
    assert rules(cents, view("expression: cents")) == rules(cents, view("")) == {"meaning-changed"}
    assert rules(view("", ""), cents) == {"metadata-changed"}
