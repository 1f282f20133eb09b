"""Older formats, and mixtures of them."""

from decimal import Decimal

import pytest

from reading import HEAD, SAMPLES, checks, column, found, loaded, read, with_properties

SPECIFICATION = "dataContractSpecification: 1.1.0\nid: a\ninfo: {title: A, version: 1.0.0}\n"


def sample(name):
    return read((SAMPLES / name).read_bytes())


def by_name(table):
    return {each.name: each for each in table.columns}


def levels(contract):
    return [
        (level.kind.value, str(level.duration or level.percent), level.columns) for level in contract.service_levels
    ]


@pytest.mark.parametrize("name", ["specification.yaml", "version_2.yaml", "tutorial.yaml"])
def test_one_warning_offers_migrate(name):
    (only,) = loaded((SAMPLES / name).read_bytes())[1]
    assert (only.severity, only.rule) == ("warning", "older-format")
    assert "dbt-odcs migrate" in only.hint


def test_the_specifications_fundamentals():
    contract = sample("specification.yaml")
    assert (contract.name, str(contract.version), contract.description) == (
        "Parcels",
        "2.1.0",
        "One row for each parcel.",
    )
    assert (contract.owner.name, contract.owner.email) == ("Logistics", "logistics@example.com")
    assert [(each.name, each.type, each.schema) for each in contract.servers] == [
        ("production", "postgres", "logistics")
    ]
    assert [table.primary_key for table in contract.tables] == [("depot", "parcel_id"), ("id",)]


def test_the_specifications_fields():
    table = sample("specification.yaml").tables[0]
    assert {each.name: (str(each.type), checks(each)) for each in table.walk()} == {
        "parcel_id": ("string", {"required": True, "pattern": "^P[0-9]+$"}),
        "depot": ("int32", {}),
        "weight_kg": ("decimal(8,3)", {"exclusiveMinimum": 0}),
        "state": ("string", {"enum": ("sent", "lost", "no")}),
        "sent_at": ("timestamp with zone", {}),
        "scanned_at": ("timestamp(3)", {}),
        "address": ("struct<zip string>", {}),
        "zip": ("string", {"maxLength": 5}),
        "stops": ("array<int64>", {}),
        "[]": ("int64", {"minimum": 1}),
        "prices": ("map<string, float64>", {}),
        "[key]": ("string", {}),
        "[value]": ("float64", {}),
    }
    assert [(each.columns, each.to[0].text) for each in table.relationships] == [((("depot",),), "depots.id")]
    sql, soda = table.rules
    assert [(each.operator.value, each.limits) for each in sql.conditions] == [("mustBeGreaterOrEqualTo", (5,))]
    assert (soda.engine, soda.implementation) == ("sodacl", {"checks for parcels": ["row_count > 0"]})


def test_clauses_keep_the_lines_where_they_were_written():
    lines = ["", *(SAMPLES / "specification.yaml").read_text().splitlines()]
    parcel_id = sample("specification.yaml").tables[0].columns[0]
    places = [parcel_id.at, *(check.at for check in parcel_id.checks)]
    assert [lines[at.line][at.column - 1 :].split(":")[0] for at in places] == ["parcel_id", "required", "pattern"]


def test_the_specifications_latency_is_not_taken_for_freshness():
    contract = sample("specification.yaml")
    assert levels(contract) == [
        ("latency", "25h", (("sent_at",),)),
        ("other", "None", ()),
        ("retention", "1y", (("sent_at",),)),
    ]
    assert contract.service_levels[1].problem


def test_a_bare_decimal_of_the_specification_keeps_its_fraction_on_any_server():
    text = SPECIFICATION + "servers: {live: {type: snowflake}}\nmodels: {a: {fields: {v: {type: decimal}}}}"
    assert str(read(text).tables[0].columns[0].type) == "float64"


def test_version_2():
    contract = sample("version_2.yaml")
    (table,) = contract.tables
    meter_id, read_at = table.columns
    assert (contract.name, contract.status, contract.owner.email) == ("meters", "active", "meters@example.com")
    assert (table.name, table.primary_key, str(meter_id.type)) == ("readings", ("meter_id",), "decimal(38,0)")
    assert (checks(meter_id), checks(read_at)) == ({"required": True}, {"unique": True})
    assert [(rule.kind.value, rule.warns, rule.engine) for rule in table.all_rules()] == [
        ("nullValues", True, None),
        ("custom", False, "checker"),
    ]
    assert levels(contract) == [("latency", "4h", (("read_at",),)), ("retention", "3y", (("read_at",),))]


def test_the_tutorials_shape():
    contract = sample("tutorial.yaml")
    (table,) = contract.tables
    assert {each.name: (str(each.type), checks(each)) for each in table.columns} == {
        "refund_id": ("string", {"required": True, "maxLength": 12}),
        "amount": ("decimal(10,2)", {"required": True}),
        "reason": ("string", {}),
        "paid_at": ("timestamp", {}),
    }
    assert [(rule.kind.value, rule.columns, rule.values, rule.conditions[0].limits) for rule in table.all_rules()] == [
        ("nullValues", (("reason",),), None, (0,)),
        ("invalidValues", (("reason",),), ("late", "broken"), (0,)),
        ("duplicateValues", (("refund_id",), ("paid_at",)), None, (0,)),
        ("rowCount", (), None, (Decimal(10),)),
    ]
    assert levels(contract) == [("completeness", "98", (("reason",),)), ("latency", "6h", (("paid_at",),))]


def test_older_keys_in_a_current_contract_count_and_are_named():
    text = with_properties("{name: v, logicalType: string, isNullable: false, minLength: 2}")
    assert checks(read(text).tables[0].columns[0]) == {"required": True, "minLength": 2}
    assert "`isNullable`, `minLength`" in loaded(text)[1][0].message


@pytest.mark.parametrize(
    "objects",
    [
        "models: {orders: {fields: {v: {type: string, required: true}}}}",
        "dataset: [{table: orders, columns: [{column: v, isNullable: false}]}]",
        "tables: [{name: orders, fields: [{name: v, required: true}]}]",
        "schema: {orders: {properties: {v: {required: true}}}}",
        "schema: {name: orders, properties: {name: v, required: true}}",
        "name: orders\nschema: {fields: [{name: v, required: true}]}",
    ],
)
def test_the_shape_counts_and_the_label_does_not(objects):
    (table,) = read(HEAD + objects).tables
    assert (table.name, [(each.name, each.required) for each in table.columns]) == ("orders", [("v", True)])


def test_a_field_may_be_called_name_or_type():
    text = SPECIFICATION + "models: {name: {fields: {name: text, type: {type: int}, fields: {type: date}}}}"
    assert [(each.name, str(each.type)) for each in read(text).tables[0].columns] == [
        ("name", "string"),
        ("type", "int32"),
        ("fields", "date"),
    ]


def test_an_old_and_a_new_key_that_disagree_are_an_error():
    assert ("error", "ambiguous-value", 8) in found(with_properties("{name: v, required: true, isNullable: true}"))
    assert column("required: yes, isNullable: false").required


def test_a_rule_that_could_belong_to_several_objects_names_them():
    objects = HEAD + "schema: [{name: a, columns: [{name: v}]}, {name: b, columns: [{name: v}, {name: w}]}]\n"
    (error,) = (
        each for each in loaded(objects + "quality: [{rule: no_nulls, column: v}]")[1] if each.severity == "error"
    )
    assert (error.rule, error.at.line) == ("ambiguous-value", 6)
    assert "`a`, `b`" in error.hint
    for place in ("column: w", "column: v, table: b", "column: b.v"):
        contract = read(objects + f"quality: [{{rule: no_nulls, {place}}}]")
        assert [len(list(table.all_rules())) for table in contract.tables] == [0, 1]


def test_a_rule_on_a_missing_column_is_reported():
    (rule,) = read(with_properties("{name: v}", rest="quality: [{rule: no_nulls, column: w}]")).tables[0].rules
    assert "no property `w`" in rule.problem


def test_converting_an_aliased_column_leaves_its_other_uses_alone():
    text = SPECIFICATION + "models: {a: {primaryKey: [v], fields: &f {v: {type: int}}}, b: {fields: *f}}"
    assert [table.primary_key for table in read(text).tables] == [("v",), ()]


def with_reference(target, definitions="{}"):
    return (
        SPECIFICATION
        + f"models: {{a: {{fields: {{v: {{$ref: '{target}', maxLength: 3}}}}}}}}\ndefinitions: {definitions}"
    )


def test_references_chain_and_the_nearest_key_wins():
    definitions = (
        "{x: {$ref: '#/definitions/y', minLength: 2}, y: {type: text, minLength: 1, maxLength: 9, unique: true}}"
    )
    only = read(with_reference("#/definitions/x", definitions)).tables[0].columns[0]
    assert checks(only) == {"unique": True, "minLength": 2, "maxLength": 3}


@pytest.mark.parametrize(
    ("target", "definitions", "words"),
    [
        ("https://example.com/types.yaml#/x", "{}", "outside this file"),
        ("../types.yaml#/definitions/x", "{}", "outside this file"),
        ("#/definitions/z", "{x: {}}", "has no `#/definitions/z`"),
        ("#/definitions/x", "{x: {$ref: '#/definitions/x'}}", "refers to itself"),
        ("#/definitions/x", "{x: {fields: {inner: {$ref: '#/definitions/x'}}}}", "refers to itself"),
        ("#/models/a", "{}", "refers to itself"),
    ],
)
def test_a_reference_that_cannot_be_followed_is_an_error(target, definitions, words):
    (error,) = (each for each in loaded(with_reference(target, definitions))[1] if each.severity == "error")
    assert (error.rule, words in error.message) == ("invalid-reference", True)


@pytest.mark.parametrize(("width", "levels"), [(9, 12), (1, 50), (0, 100)])
def test_references_that_expand_past_the_limits_are_refused(width, levels):
    def body(level):
        reference = f"{{$ref: '#/definitions/d{level + 1}'}}"
        return f"{{fields: {{{', '.join(f'f{n}: {reference}' for n in range(width))}}}}}" if width else reference

    definitions = ", ".join(f"d{level}: {body(level)}" for level in range(levels))
    text = with_reference("#/definitions/d0", f"{{{definitions}, d{levels}: {{type: int}}}}")
    assert [rule for _, rule, _ in found(text)] == ["input-limit"]
