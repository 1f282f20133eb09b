"""The end of one column or object. Today is 2030-01-01."""

import pytest

from generating import ID
from harness.project import contract
from rule_fixtures import contract_text, findings, read

FAX = "{name: fax, deprecated: true, relationships: [{to: orders.id}]}"


def orders(fax=FAX, end=None, element="orders.fax", version="1.1.0", more=""):
    level = f"{{property: endOfSupport, value: {end}, element: '{element}'}}" if end else ""
    level += ", {property: completeness, value: 90%, element: 'id, fax'}" if end and fax else ""
    level = level or "{property: completeness, value: 90%, element: id}"
    schema = f"schema: [{{name: orders, properties: [{{name: id}}, {fax}]}}, {more}]"
    return read(contract_text("contract", f"{schema}, slaProperties: [{level}]", version))


def failures(old, new, **keywords):
    return {each.change.rule.id for each in findings([old], [new] if new else [], **keywords) if each.fails}


def test_a_columns_end_does_not_end_the_contract():
    assert failures(orders(end="2020-01-01"), None) == {"major-removed-early"}
    assert failures(orders(end="2020-01-01", element="orders.typo"), None) == {"major-removed-early"}
    assert failures(orders(end="2020-01-01", element="orders", more="{name: refunds}"), None) == {"major-removed-early"}
    assert failures(orders(end="2020-01-01", element="orders"), None) == set()


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (None, "2030-01-31", set()),
        (None, "2030-01-30", {"deprecation-window-too-short"}),
        ("2030-06-30", "2030-12-31", set()),
        ("2030-06-30", "2030-05-31", {"end-date-earlier", "version-not-bumped"}),
        ("2030-01-05", "2030-01-05", set()),
    ],
)
def test_the_date_gives_notice_and_cannot_move_closer(before, after, expected):
    assert failures(orders(end=before), orders(end=after, version="1.2.0")) == expected


def test_only_a_deprecated_column_may_go_and_only_after_its_date():
    without = orders(fax="", version="1.2.0")
    assert failures(orders(end="2029-12-31"), without, history=[orders(version="1.0.0")]) == set()
    assert failures(orders(end="2029-12-31"), orders(fax="", version="1.1.1")) == {"version-not-bumped"}
    assert "column-removed" in failures(orders(end="2030-01-02"), without)
    assert "column-removed" in failures(orders(fax="{name: fax}", end="2029-12-31"), without)
    assert "column-removed" in failures(orders(), without)
    assert "key-changed" in failures(orders("{name: fax, deprecated: true, primaryKey: true}", "2029-12-31"), without)


def test_a_past_date_cannot_be_handed_to_another_column():
    moved = orders(end="2029-12-31", element="orders.id", version="1.2.0")
    assert failures(orders(end="2029-12-31"), moved) == {"deprecation-window-too-short"}


def test_only_the_object_that_ends_gets_a_deprecation_date(folder):
    folder.write("models/refunds.sql", "select 1 as id")
    written = contract("orders", [{**ID, "deprecated": True}])
    written["schema"].append({"name": "refunds", "properties": [ID]})
    written["slaProperties"] = [
        {"property": "endOfSupport", "value": "2031-01-01", "element": element} for element in ("orders.id", "refunds")
    ]
    folder.write("contracts/orders.yaml", written)
    assert folder.rules() == []
    assert "2031" not in str(folder.model()["versions"]) + str(folder.model()["data_tests"])
    assert folder.model("refunds")["versions"][0]["deprecation_date"] == "2031-01-01T00:00:00+00:00"
    written["schema"][0]["properties"] = [ID]
    folder.write("contracts/orders.yaml", written)
    assert folder.rules() == ["end-date-without-deprecation"]
