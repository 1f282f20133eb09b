"""No keyword of the standard can be dropped in silence."""

import copy
import dataclasses

import pytest
import yaml

from dbt_odcs.diagnostics import Location
from dbt_odcs.migrate.standard import standard
from dbt_odcs.model import Operator
from dbt_odcs.odcs.keywords import KEYWORDS, Treatment
from reading import HEAD, found, loaded, with_properties

# The scope of what a keyword holds. Below a keyword that is missing here, all must be documentation.
INNER_SCOPES = {
    "schema": "object",
    "slaProperties": "sla",
    "customProperties": "customProperty",
    "relationships": "relationship",
    **dict.fromkeys(("properties", "items", "key"), "property"),
    **{name: name for name in ("logicalTypeOptions", "map", "enum", "quality", "arguments")},
}


def keywords_of(schema):
    """The keywords that a schema allows under any condition, with their own schemas."""
    yield from schema.get("properties", {}).items()
    inner = [schema[key] for key in ("items", "then", "else") if key in schema]
    inner += [each for key in ("allOf", "anyOf", "oneOf") for each in schema.get(key, [])]
    if "$ref" in schema:
        target = standard()
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        inner.append(target)
    for each in inner:
        yield from keywords_of(each)


def test_every_keyword_of_the_standard_has_a_treatment():
    pending, seen, untreated, scopes = [("contract", standard())], set(), set(), set()
    while pending:
        scope, schema = pending.pop()
        scopes.add(scope)
        for keyword, inner in keywords_of(schema):
            treatment = KEYWORDS[scope].get(keyword)
            inner_scope = "property" if (scope, keyword) == ("map", "value") else INNER_SCOPES.get(keyword)
            is_unread_mapping = treatment is Treatment.READ and not inner_scope and any(keywords_of(inner))
            if treatment is None or is_unread_mapping:
                untreated.add((scope, keyword))
            elif inner_scope and (inner_scope, id(inner)) not in seen:
                seen.add((inner_scope, id(inner)))
                pending.append((inner_scope, inner))
    assert untreated == set()
    assert scopes == set(KEYWORDS)


BASE = yaml.safe_load(f"""{HEAD}
customProperties: [{{property: a, value: 1}}]
slaProperties: [{{property: latency, value: 1, unit: h}}]
schema:
  - name: orders
    relationships: [{{from: orders.v, to: other.id}}]
    properties:
      - name: v
        primaryKey: true
        logicalTypeOptions: {{}}
        enum: [{{value: a}}]
        quality: [{{metric: invalidValues, arguments: {{validValues: [a]}}}}]
      - {{name: at, logicalType: timestamp, primaryKey: true, primaryKeyPosition: 2}}
      - {{name: m, logicalType: map, map: {{value: {{logicalType: date}}}}}}
""")
COLUMN = ("schema", 0, "properties", 0)
PLACES = {
    "contract": (),
    "object": ("schema", 0),
    "property": COLUMN,
    "logicalTypeOptions": (*COLUMN, "logicalTypeOptions"),
    "map": ("schema", 0, "properties", 2, "map"),
    "enum": (*COLUMN, "enum", 0),
    "quality": (*COLUMN, "quality", 0),
    "arguments": (*COLUMN, "quality", 0, "arguments"),
    "relationship": ("schema", 0, "relationships", 0),
    "sla": ("slaProperties", 0),
    "customProperty": ("customProperties", 0),
}
FLAGS = "deprecated required unique criticalDataElement timezone uniqueItems normalized"
NUMBERS = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf dimensions primaryKeyPosition version"
VALUES = {
    **dict.fromkeys(FLAGS.split(), True),
    **dict.fromkeys(NUMBERS.split(), 1),
    **{f"{end}{size}": 1 for end in ("min", "max") for size in ("Length", "Items", "Properties")},
    **{operator.value: [1, 2] if "Between" in operator.value else 1 for operator in Operator},
    **{key: {"logicalType": "integer"} for key in ("items", "key")},
    "primaryKey": False,
    "status": "draft",
    "logicalType": "integer",
    "physicalType": "date",
    "defaultTimezone": "Asia/Tokyo",
    "version": 2,
    "schema": [{"name": "other"}],
    "properties": [{"name": "other"}],
    "slaProperties": [],
    "customProperties": [{"property": "b", "value": 2}],
    "relationships": [{"from": "orders.at", "to": "other.at"}],
    "quality": [{"metric": "rowCount", "mustBe": 1}],
    "logicalTypeOptions": {"minLength": 1},
    "map": {"value": {"logicalType": "integer"}},
    "arguments": {"pattern": "a"},
    ("map", "value"): {"logicalType": "integer"},
    ("logicalTypeOptions", "required"): ["a"],
    ("arguments", "properties"): ["at"],
    ("quality", "type"): "text",
    ("quality", "unit"): "percent",
    ("quality", "severity"): "warning",
}
# They only say what the file or the object is.
LABELS = {("contract", "apiVersion"), ("contract", "kind"), ("object", "logicalType")}
READ = [(scope, key) for scope, keys in KEYWORDS.items() for key, how in keys.items() if how is Treatment.READ]


def without_places(value):
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name != "locations"]
        return {name: without_places(getattr(value, name)) for name in names}
    if isinstance(value, dict):
        return {key: without_places(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return None if isinstance(value, Location) else [without_places(item) for item in value]
    return value


def reading_of(document):
    (contract,), diagnostics = loaded(yaml.safe_dump(document))
    assert [each for each in diagnostics if each.severity == "error" or each.rule == "unknown-key"] == []
    return without_places(contract)


@pytest.mark.parametrize(("scope", "keyword"), [pair for pair in READ if pair not in LABELS])
def test_a_keyword_that_is_read_changes_the_model(scope, keyword):
    holder = document = copy.deepcopy(BASE)
    for step in PLACES[scope]:
        holder = holder[step]
    holder[keyword] = VALUES.get((scope, keyword), VALUES.get(keyword, "other"))
    assert reading_of(document) != reading_of(BASE)


def test_an_unknown_key_is_a_warning_with_the_nearest_name():
    (contract,), (warning,) = loaded(with_properties("{name: v, requried: true}"))
    assert (warning.severity, warning.rule, warning.hint) == ("warning", "unknown-key", "Did you mean `required`?")
    assert [each.keyword for each in contract.tables[0].columns[0].skipped] == ["requried"]


@pytest.mark.parametrize("scope", [scope for scope in PLACES if scope != "customProperty"])
def test_an_unknown_key_is_reported_in_every_scope(scope):
    holder = document = copy.deepcopy(BASE)
    for step in PLACES[scope]:
        holder = holder[step]
    holder["colour"] = "red"
    assert "unknown-key" in [rule for _, rule, _ in found(yaml.safe_dump(document))]
