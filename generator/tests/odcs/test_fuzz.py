"""Seeded: no input crashes a parser, the loader or `migrate`."""

import copy
import json
import random
import sys

import pytest
import yaml

from dbt_odcs.diagnostics import Diagnostics, Severity
from dbt_odcs.dialects import DIALECTS
from dbt_odcs.migrate import migrate
from dbt_odcs.odcs.durations import parse_duration, parse_moment
from dbt_odcs.odcs.options import parse_node_call
from dbt_odcs.odcs.references import Catalog, parse_reference
from dbt_odcs.odcs.type_names import BY_SERVER
from dbt_odcs.odcs.types import complete, parse_type
from reading import SAMPLES, loaded

NOISE = ["", " ", "\n", "\x00", "é", "İ", "²", "٣", "-", "0", "1", "9" * 20, "${A}"]
WRONG = [
    None,
    "",
    "text",
    "-1",
    "true",
    "[]",
    [],
    {},
    [None],
    ["a", "a"],
    [[]],
    [{}],
    {"a": "b"},
    {"name": {}},
    [{"name": "a"}],
]
NAMES = sorted(path.name for path in SAMPLES.iterdir())


def soups(words, count=4000):
    chance = random.Random(7)
    pieces = words.split() * 3 + NOISE
    return ("".join(chance.choices(pieces, k=chance.randint(1, 7))) for _ in range(count))


def test_durations_that_parse_survive_being_printed():
    parsed = [each for text in soups("P T 1 2 30 0.5 . h H m d w mo y ms days S M") if (each := parse_duration(text))]
    durations = [each for each in parsed if not isinstance(each, str)]
    assert len(durations) > 30
    assert [parse_duration(str(each)) for each in durations] == durations


def test_moments_that_parse_survive_being_printed():
    words = "2024-02-29 2023-02-29 0000-01-01 T 09:00 24:00 :59 :61 .123 Z +02:00 -99:99 +24"
    moments = [each for text in soups(words) if (each := parse_moment(text)) is not None]
    assert len(moments) > 30
    assert [parse_moment(each.isoformat()) for each in moments] == moments


def test_types_that_parse_can_be_spelled_and_read_back():
    words = "int varchar decimal timestamp float bit array< struct<a: map<int, vector( Nullable( > > ) ,"
    words += ' (5) (9,2) (0,-3) [] [3] " `'
    chance = random.Random(7)
    types = [each for text in soups(words, 20_000) if (each := parse_type(text, chance.choice([None, *BY_SERVER])))]
    assert len(types) > 300
    for type_ in types:
        for dialect in DIALECTS.values():
            assert parse_type(dialect.spell(complete(type_, ())), dialect.name), type_


def test_references_that_parse_keep_their_text():
    words = "a b . . / # schema/ /properties/ x.yaml ../ https:// ref( source( 'a' , v= ) {{ }}"
    references = [(text, parse_reference(text), parse_node_call(text)) for text in soups(words)]
    assert sum(reference is not None for _, reference, _ in references) > 300
    assert all(reference.text == text for text, reference, _ in references if reference)


def places(node, path=()):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield (*path, key)
        yield from places(node[key], (*path, key))


def damaged(name, values_at_each_place):
    chance = random.Random(name)
    document = yaml.load((SAMPLES / name).read_bytes(), yaml.CBaseLoader)
    for *steps, last in places(document):
        for value in chance.sample(WRONG, values_at_each_place):
            holder = changed = copy.deepcopy(document)
            for step in steps:
                holder = holder[step]
            holder[last] = value
            yield yaml.dump(changed, Dumper=yaml.CSafeDumper, sort_keys=False).encode()


def load_and_resolve(content):
    contracts, diagnostics = loaded(content)
    assert contracts or diagnostics
    assert all(each.at.line > 0 and each.message for each in diagnostics)
    for contract in [] if diagnostics.has(Severity.ERROR) else contracts:
        for relationship in (each for table in contract.tables for each in table.relationships):
            assert Catalog(contracts).resolve(relationship, contract)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("breadth", [1, pytest.param(6, marks=pytest.mark.extended)])
def test_a_wrong_shape_at_any_key(name, breadth):
    for content in damaged(name, breadth):
        load_and_resolve(content)
        diagnostics = Diagnostics()
        result = migrate(content, "c.yaml", diagnostics)
        assert result == content or migrate(result, "c.yaml", Diagnostics()) == result, content.decode()
        assert not any("layout" in each.message for each in diagnostics), content.decode()


@pytest.mark.parametrize("name", NAMES)
def test_damaged_bytes(name):
    chance, content = random.Random(name), (SAMPLES / name).read_bytes()
    for _ in range(100):
        start = chance.randrange(len(content))
        piece = bytes(chance.choices(b" \n\t:-#&*[]{}'\"|>!?,\xff", k=chance.randint(0, 2)))
        changed = content[:start] + piece + content[start + chance.randint(0, 30) :]
        load_and_resolve(changed)
        migrate(changed, "c.yaml", Diagnostics())


def wide_contracts(count):
    names = [f"c{number}" for number in range(count)]
    dates = [{"name": name, "logicalType": "date"} for name in names]
    struct = {
        "name": "s",
        "physicalType": f"struct<{', '.join(f'{name} date' for name in names)}>",
        "logicalTypeOptions": {"required": names},
        "properties": dates,
    }
    links = [{"from": f"a.{name}", "to": f"a.{name}"} for name in names]
    return {
        "relationships": {"schema": [{"name": "a", "properties": dates, "relationships": links}]},
        "fields": {"schema": [{"name": "a", "properties": [struct]}]},
        "service levels": {
            "schema": [{"name": "a", "properties": dates}],
            "slaProperties": [{"property": "latency", "value": "1h", "element": f"a.{name}"} for name in names],
        },
        "objects": {
            "servers": [{"type": name} for name in names],
            "schema": [{"name": name, "properties": [{"name": name}]} for name in names],
            "quality": [{"rule": "unique", "column": name} for name in names],
        },
        "definitions": {
            "models": {
                "a": {"primaryKey": names, "fields": {name: {"$ref": f"#/definitions/{name}"} for name in names}}
            },
            "definitions": {name: {"type": "int"} for name in names},
        },
    }


def calls(content):
    """Function calls stand for time, as they are the same on every machine."""
    count = 0

    def record(*_):
        nonlocal count
        count += 1

    sys.setprofile(record)
    try:
        contracts, diagnostics = loaded(content)
    finally:
        sys.setprofile(None)
    assert contracts and not diagnostics.has(Severity.ERROR), diagnostics
    return count


@pytest.mark.parametrize("name", wide_contracts(0))
def test_work_grows_in_line_with_size(name):
    small, large = (calls(json.dumps({"version": "1", **wide_contracts(count)[name]}).encode()) for count in (100, 400))
    assert large < 4.2 * small
