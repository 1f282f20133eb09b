"""Laws that hold for any contracts, tried on random ones with fixed seeds and on public ones."""

import json
import random
from collections import Counter

import pytest

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.project.files.contracts import contract_files, load_files
from harness.project import PUBLIC_CONTRACTS, contract
from rule_fixtures import findings, read

OPPOSITES = {
    "column-removed": "column-added",
    "type-narrowed": "type-widened",
    "required-removed": "required-added",
    "unique-removed": "unique-added",
    "constraint-loosened": "constraint-tightened",
    "enum-value-removed": "enum-value-added",
    "rule-removed": "rule-added",
    "rule-loosened": "rule-tightened",
    "severity-lowered": "severity-raised",
    "relationship-removed": "relationship-added",
    "service-level-removed": "service-level-added",
    "service-level-loosened": "service-level-tightened",
}
OPPOSITES |= {tighter: looser for looser, tighter in OPPOSITES.items()}
TYPES = "smallint int bigint uinteger decimal(9,2) decimal(12,4) decimal(9,0) real double text varchar(5) char(5)"
OPERATORS = "mustBe mustNotBe mustBeGreaterThan mustBeGreaterOrEqualTo mustBeLessThan mustBeLessOrEqualTo"


def some(chance, **values):
    return {key: value for key, value in values.items() if chance.random() < 0.4}


def random_column(chance, name, depth=0):
    if depth < 2 and chance.random() < 0.25:
        inner = random_columns(chance, depth + 1)
        shapes = [{"properties": inner}, {"items": {"properties": inner}}]
        return {"name": name, **chance.choice(shapes)}
    sizes = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf")
    rule = {
        "metric": chance.choice(["nullValues", "duplicateValues"]),
        chance.choice(OPERATORS.split()): chance.randint(0, 3),
        **some(chance, severity="warning", unit="percent"),
    }
    return {
        "name": name,
        "physicalType": chance.choice(TYPES.split()),
        "logicalTypeOptions": some(
            chance,
            maxLength=chance.randint(3, 7),
            pattern=chance.choice("ab"),
            **{k: chance.randint(1, 4) for k in sizes},
        ),
        **some(chance, required=True, unique=True, enum=chance.sample("1234", 2), quality=[rule]),
        **some(chance, relationships=[{"to": f"other.{chance.choice('xy')}"}]),
    }


def random_columns(chance, depth=0):
    return [random_column(chance, name, depth) for name in chance.sample("abcd", 3)]


def random_contract(chance):
    levels = some(chance, latency="h", frequency="d", completeness="percent")
    return contract(
        "orders",
        [*random_columns(chance), {"name": "at", "logicalType": "timestamp"}],
        slaProperties=[
            {"property": name, "value": chance.randint(2, 4), "unit": unit, "element": "at"}
            for name, unit in levels.items()
        ],
    )


def shuffled(chance, value):
    if isinstance(value, dict):
        return {key: shuffled(chance, value[key]) for key in chance.sample(list(value), len(value))}
    return [shuffled(chance, item) for item in chance.sample(value, len(value))] if isinstance(value, list) else value


def changes(old, new):
    found = (finding.change for finding in findings([old], [new]) if not finding.change.rule.fails)
    return Counter((change.rule.id.replace("required-column", "column"), change.element) for change in found)


def test_a_contract_has_no_changes_from_itself_in_any_order_or_file():
    for seed in range(200):
        chance = random.Random(seed)
        data = random_contract(chance)
        moved = read(json.dumps(shuffled(chance, data), indent=1), "elsewhere/moved.json")
        assert findings([read(json.dumps(data))], [moved]) == [], seed


def test_loosening_one_way_is_tightening_the_other():
    seen = set()
    for seed in range(400):
        chance = random.Random(seed)
        one, other = (read(json.dumps(random_contract(chance))) for _ in range(2))
        forth, back = changes(one, other), changes(other, one)
        assert {(OPPOSITES.get(rule, rule), element): count for (rule, element), count in forth.items()} == back, seed
        seen |= {rule for rule, _ in forth}
    assert seen >= set(OPPOSITES)


@pytest.mark.skipif(not PUBLIC_CONTRACTS.exists(), reason="needs the public contracts")
def test_public_contracts_have_no_changes_from_themselves():
    files = contract_files([PUBLIC_CONTRACTS], Diagnostics())
    bases = (PUBLIC_CONTRACTS, PUBLIC_CONTRACTS.parent)  # as if the folder had moved
    olds, news = ([each.contract for each in load_files(files, base, Diagnostics())] for base in bases)
    assert len(olds) > 50
    assert findings(olds, news) == []
