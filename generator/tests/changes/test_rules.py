from dataclasses import replace
from decimal import Decimal

import pytest

from dbt_odcs.changes.rulebook import RULES
from dbt_odcs.clauses import kinds
from dbt_odcs.model import Check, ClauseKind
from dbt_odcs.model.kinds import Grain, Tighter
from rule_fixtures import CHANGE_FIXTURES, contract_text, findings, findings_of_case, read

CASES = [
    pytest.param(rule, case, id=f"{rule}-{number}")
    for rule, cases in CHANGE_FIXTURES.items()
    for number, case in enumerate(cases)
]
NESTINGS = {
    "orders.outer.amount": "name: outer, logicalType: object, properties: [{<<: {name: amount}, %s}]",
    "orders.outer[].amount": "name: outer, logicalType: array, items: {properties: [{<<: {name: amount}, %s}]}",
    "orders.outer[value].in.amount": "name: outer, physicalType: json,"
    " map: {key: {}, value: {properties: [{name: in, properties: [{<<: {name: amount}, %s}]}]}}",
}


def rule_ids(found, expected):
    """A breaking edit with a minor version is also a version that does not cover it."""
    return {finding.change.rule.id for finding in found} - ({"version-not-bumped"} - expected)


def test_every_rule_has_a_fixture():
    assert set(CHANGE_FIXTURES) == {*RULES, "no change"}


@pytest.mark.parametrize(("rule", "case"), CASES)
def test_fixture(rule, case):
    expected = {rule, *case[3:]} - {"no change"}
    found = findings_of_case(*case[:3])
    assert rule_ids(found, expected) == expected
    breaks_in_place = case[0] != "release" and any(RULES[each].breaks for each in expected)
    assert any(finding.fails for finding in found) == (breaks_in_place or any(RULES[each].fails for each in expected))


@pytest.mark.parametrize(("element", "nesting"), NESTINGS.items())
def test_a_nested_property_is_judged_like_a_column(element, nesting):
    cases = [(rule, case) for rule, cases in CHANGE_FIXTURES.items() for case in cases]
    for rule, (scope, before, after, *others) in cases:
        if scope in ("property", "options", "rule") and "primaryKey" not in before + after:
            wrap = {"property": "%s", "options": "logicalTypeOptions: {%s}", "rule": "quality: [{%s}]"}[scope]
            found = findings_of_case("property", nesting % (wrap % before), nesting % (wrap % after))
            expected = {rule, *others} - {"no change"}
            assert rule_ids(found, expected) == expected, (before, after)
            if rule == "required-added":
                assert found[0].change.element == element


def test_a_change_has_its_line_values_side_and_bump():
    old, new = (
        read(contract_text("contract", f"\n\n slaProperties: [{{property: latency,\n value: {hours}h}}]"))
        for hours in (2, 24)
    )
    finding = findings([old], [new])[0]
    change = finding.change
    assert (change.element, change.subject, change.old, change.new) == ("orders", "latency", "2h", "24h")
    assert (change.at.line, change.rule.breaks, str(finding.needs)) == (7, ("readers",), "major")


@pytest.mark.parametrize(
    ("tighter", "before", "after", "rule"),
    [
        (Tighter.LOWER, Decimal(5), Decimal(3), "constraint-tightened"),
        (Tighter.HIGHER, Decimal(5), Decimal(3), "constraint-loosened"),
        (Tighter.MULTIPLE, Decimal(2), Decimal(4), "constraint-tightened"),
        (Tighter.SUBSET, ("a", "b"), ("a",), "enum-value-removed"),
        (Tighter.UNORDERED, "a", "b", "constraint-changed"),
        (Tighter.PRESENT, True, None, "constraint-loosened"),
    ],
)
def test_a_new_kind_of_check_is_judged_by_the_direction_that_it_declares(monkeypatch, tighter, before, after, rule):
    kind = ClauseKind("words", "", Grain.ROW, tighter)
    monkeypatch.setitem(kinds.KINDS, kind.keyword, kind)

    def with_check(value):
        contract = read(contract_text("options", "maximum: 1"))
        (table,) = contract.tables
        checks = table.columns[0].checks + (Check(kind, value, table.at),) * bool(value)
        return replace(contract, tables=(replace(table, columns=(replace(table.columns[0], checks=checks),)),))

    assert rule_ids(findings([with_check(before)], [with_check(after)]), {rule}) == {rule}
