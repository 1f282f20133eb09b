"""The option `anomalies`: its monitors, its errors and its changes."""

import pytest
import yaml

from dbt_odcs.clauses import clauses_of, kinds
from harness.project import contract, options
from reading import read
from rule_fixtures import findings

COLUMNS = [
    {"name": "number", "physicalType": "integer", "primaryKey": True},
    {"name": "shop_id", "physicalType": "integer"},
    {"name": "day", "physicalType": "date"},
    {"name": "shipped_at", "physicalType": "timestamp"},
    {"name": "Amount", "physicalName": "paid", "physicalType": "numeric(9, 2)"},
    {"name": "tier", "physicalType": "integer", "enum": [{"value": 1}, {"value": 2}]},
]


def document(version="1.0.0", **option):
    return contract("orders", COLUMNS, version=version, customProperties=options(anomalies={"time": "day", **option}))


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ({}, "rowCount paid.nulls paid.size tier.nulls tier.mix"),
        ({"columns": ["Amount", "shop_id"]}, "rowCount shop_id.nulls paid.nulls paid.size"),
        ({"columns": []}, "rowCount"),
    ],
)
def test_what_is_watched(option, expected):
    promised = read(yaml.safe_dump(document(**option)))
    monitors = [each for each in clauses_of(promised, promised.tables[0]) if each.kind in kinds.ANOMALIES]
    assert [each.id for each in monitors] == [f"{name}.anomaly" for name in expected.split()]
    assert all(each.warns for each in monitors)


@pytest.mark.parametrize(
    ("before", "after", "rules"),
    [
        ({"severity": "error"}, {}, {"severity-lowered"}),
        ({}, {"severity": "error"}, {"severity-raised"}),
        ({}, {"columns": ["tier"]}, {"rule-loosened"}),
        ({"columns": ["tier"]}, {}, {"rule-tightened"}),
        ({}, {"period": "week"}, {"rule-loosened"}),
        ({}, {"period": "day"}, set()),
    ],
)
def test_what_diff_makes_of_a_change(before, after, rules):
    old, new = (read(yaml.safe_dump(each)) for each in (document(**before), document("1.1.0", **after)))
    assert {finding.change.rule.id for finding in findings([old], [new])} - {"version-not-bumped"} == rules
