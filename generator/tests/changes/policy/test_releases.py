from datetime import date

import pytest

from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics
from dbt_odcs.model.settings import Waiver
from rule_fixtures import contract_text, findings, findings_of_case, read, release

BREAKS_READERS = ("property", "required: true", "")
BREAKS_DATA = ("property", "", "required: true")
BREAKS_BOTH = ("property", "physicalType: int", "physicalType: text")


def failing(found):
    return [finding.change.rule.id for finding in found if finding.fails]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("1.0.0", "1.1.0 deprecated until 2030-01-31 | 2.0.0 breaking"),
        ("1.0.0 | 2.0.0 draft breaking", "1.1.0 deprecated until 2030-01-31 | 2.0.0 breaking"),
        ("1.0.0", "1.0.0 | 2.0.0"),
        ("1.0.0 | 2.0.0 draft", "1.0.0 | 2.0.0 draft breaking"),
        ("1.1.0 until 2030-01-05 | 2.0.0 breaking", "1.1.0 until 2030-01-05 | 2.1.0 breaking"),
        ("1.1.0 until 2030-01-05", "1.2.0 until 2030-01-09"),
        ("1.1.0 until 2030-01-01", "1.1.0 retired until 2030-01-01"),
        ("1.1.0 until 2029-12-31", "2.0.0 breaking"),
        ("1.1.0 retired", ""),
        ("0.2.0", "0.1.0 breaking"),
        ("1.0.0 draft", "1.0.0 breaking"),
    ],
)
def test_a_proper_release_passes(before, after):
    assert failing(findings(release(before), release(after))) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [("1.0.0 | 2.0.0 draft", "1.0.0 | 3.0.0 breaking"), ("1.0.0 | 2.0.0 retired breaking", "1.0.0 | 2.0.0 breaking")],
)
def test_however_a_breaking_major_is_published_the_old_one_needs_an_end(before, after):
    assert failing(findings(release(before), release(after))) == ["end-date-missing"]


def test_a_relationship_is_lost_when_a_new_major_of_its_target_lacks_the_column():
    def lines(to, version="1.0.0"):
        table = f"{{name: lines, properties: [{{name: note, relationships: [{{to: '{to}'}}]}}]}}"
        return read(contract_text("contract", f"id: lines, schema: [{table}]", version), "lines.yaml")

    olds, news = [lines("orders.note"), *release("1.0.0")], release("1.1.0 until 2030-06-30 | 2.0.0 breaking")
    assert "relationship-removed" in failing(findings(olds, [lines("orders.note"), *news]))
    assert failing(findings(olds, [lines("v1.yaml#/schema/orders/properties/note"), *news])) == []


def test_each_major_has_a_table_of_its_own():
    old, new = (read(contract_text("object", f"physicalName: fct_v{n}", f"{n}.0.0"), f"v{n}.yaml") for n in (1, 2))
    assert [finding.change.rule.id for finding in findings([old], [old, new])] == ["contract-added"]


def test_becoming_a_draft_does_not_excuse_a_break():
    assert "column-removed" in failing(findings(release("1.0.0"), release("1.1.0 draft breaking")))


def test_a_short_window_is_reported_once_and_follows_the_setting():
    sides = release("1.0.0"), release("1.1.0 deprecated until 2030-01-30 | 2.0.0 breaking")
    assert failing(findings(*sides)) == ["deprecation-window-too-short"]
    assert failing(findings(*sides, deprecation_window_days=29)) == []


@pytest.mark.parametrize(
    ("compatibility", "expected"),
    [("full", [1, 1, 1]), ("forward", [1, 0, 1]), ("backward", [0, 1, 1]), ("none", [0, 0, 0])],
)
def test_compatibility_chooses_the_protected_sides(compatibility, expected):
    cases = (BREAKS_READERS, BREAKS_DATA, BREAKS_BOTH)
    assert [bool(failing(findings_of_case(*case, compatibility=compatibility))) for case in cases] == expected


def test_a_contracts_own_compatibility_wins():
    option = "customProperties: [{property: dbt, value: {compatibility: forward}}]"
    old, new = read(contract_text(extra=option)), read(contract_text("property", "required: true", "1.1.0", option))
    assert [(str(each.needs), each.fails) for each in findings([old], [new])] == [("minor", False)]


@pytest.mark.parametrize(
    ("keys", "version", "remedy"),
    [
        ("description: New", "1.0.0", "Set `version: 1.0.1`."),
        ("description: New", "1.0.1", None),
        ("deprecated: true", "1.0.9", "Set `version: 1.1.0`."),
        ("deprecated: true", "1.3.0", None),
    ],
)
def test_the_version_must_cover_the_changes(keys, version, remedy):
    found = findings([read(contract_text())], [read(contract_text("property", keys, version))])
    assert [finding.change.remedy for finding in found if finding.fails] == [remedy] * bool(remedy)


def test_majors_with_different_ids_are_versions_of_their_model():
    new = read(contract_text("contract", "id: orders-v2", "2.0.0"), "v2.yaml")
    assert failing(findings(release("1.0.0"), [*release("1.0.0"), new])) == ["end-date-missing"]


def test_history_finds_a_break_that_slipped_in_earlier():
    sides = release("1.1.0 breaking"), release("1.1.0 breaking")
    found = findings(*sides, history=release("1.0.0"))
    assert (found[0].change.rule.id, found[0].since, found[0].fails) == ("column-removed", "1.0.0", True)
    assert findings(*sides, history=release("1.0.0 draft | 0.9.0")) == []


def test_a_name_that_an_earlier_major_had_is_not_free():
    found = findings(release("2.0.0 breaking"), release("2.1.0"), history=release("1.0.0"))
    assert failing(found) == ["column-name-reused", "version-not-bumped"]


@pytest.mark.parametrize(
    ("element", "expires", "passes", "said"),
    [
        ("orders.amount", None, True, []),
        ("orders.amount", date(2030, 1, 1), True, []),
        ("orders.amount", date(2029, 12, 31), False, ["waiver-expired"]),
        ("orders.other", None, False, ["waiver-unused"]),
    ],
)
def test_waivers(element, expires, passes, said):
    diagnostics = Diagnostics()
    waiver = Waiver("required-removed", element, "Nobody reads it", expires, NOWHERE)
    found = findings_of_case(*BREAKS_READERS, waivers=(waiver,), diagnostics=diagnostics)
    assert (found[0].change.rule.id, found[0].waiver) == ("required-removed", waiver if passes else None)
    assert (not failing(found), [each.rule for each in diagnostics]) == (passes, said)


def test_a_fault_in_the_release_can_be_waived():
    waiver = Waiver("major-removed-early", "orders", "Never used", None, NOWHERE)
    assert failing(findings(release("1.0.0"), [], waivers=(waiver,))) == []


def test_a_waiver_of_an_unknown_rule_names_the_nearest():
    with pytest.raises(CannotProceed) as failure:
        findings([], [], waivers=(Waiver("colum-removed", "orders.a", "x", None, NOWHERE),))
    assert failure.value.diagnostics[0].hint == "Did you mean `column-removed`?"
