"""Promises about change, as the generator and `diff` read them."""

import pytest
import yaml

from generating import ID
from harness.project import contract, options
from reading import read
from rule_fixtures import findings

KEY = {**ID, "primaryKey": True}
ARROWS = {"placed": ["paid"], "paid": ["shipped"]}
PREVIOUS = {"type": "sql", "id": "grows", "query": "select count(*) from {previous} where id > 0", "mustBe": 0}


def status(**chosen):
    values = [{"value": value} for value in ("placed", "paid", "shipped")]
    return {"name": "status", "physicalType": "text", "enum": values, "customProperties": options(**chosen)}


def generate(folder, columns, expect=0, table=None, **chosen):
    folder.write("models/orders.sql", "{{ config(materialized='table') }} select 1 as id")
    folder.write("contracts/orders.yaml", contract("orders", columns, table=table, customProperties=options(**chosen)))
    code, output = folder.run("generate")
    assert code == expect, output
    return "\n".join("{path}:{line}: {rule} {message} {hint}".format_map(each) for each in output["diagnostics"])


def line_of(folder, text):
    lines = (folder.root / "contracts/orders.yaml").read_text().splitlines()
    return f"orders.yaml:{next(number for number, line in enumerate(lines, 1) if text in line)}:"


def test_the_checks_have_every_move_and_no_window(folder):
    columns = [KEY, status(transitions=ARROWS), {"name": "day", "physicalType": "date"}]
    window = {"column": "day", "last": "1d"}
    generate(folder, columns, on_violation="block", deletes="forbid", window=window, filter="id > 0")
    arguments = folder.model()["data_tests"][-1]["dbt_odcs.quality"]["arguments"]
    moves = [{"from": "placed", "to": ["paid", "shipped"]}, {"from": "paid", "to": ["shipped"]}]
    assert ("window" not in arguments, arguments["filter"]) == (True, "id > 0")
    assert arguments["checks"] == [
        {"check": "transitions", "column": "status", "key": ["id"], "moves": moves},
        {"check": "deletes", "key": ["id"]},
    ]


def test_an_unknown_value_is_an_error_at_its_line(folder):
    output = generate(folder, [KEY, status(transitions={"placed": ["payd"]})], expect=2, on_violation="block")
    assert line_of(folder, "payd") in output and "names `payd`" in output and "`paid`" in output


@pytest.mark.parametrize("written", [["placed", "paid"], {}, {"placed": [None]}, {"placed": [{"to": "paid"}]}])
def test_transitions_of_another_shape_are_an_error(folder, written):
    assert "invalid-value" in generate(folder, [KEY, status(transitions=written)], expect=2)


def test_without_a_key_or_a_gate_they_are_not_enforced(folder):
    output = generate(folder, [ID, status(immutable=True)], on_violation="block", deletes="forbid")
    assert line_of(folder, "immutable") in output and output.count("by primary key, and the object has none") == 2
    output = generate(folder, [KEY, status(immutable=True)], table={"quality": [PREVIOUS]}, deletes="forbid")
    assert output.count("only the gate can compare") == 3


def test_previous_is_no_row_rule(folder):
    generate(folder, [KEY], table={"quality": [PREVIOUS]}, on_violation="block")
    check = folder.model()["data_tests"][-1]["dbt_odcs.quality"]["arguments"]["checks"][0]
    assert (check["query"], check["previous"]) == ("select count(*) from {previous} as previous where id > 0", True)


@pytest.mark.parametrize(
    ("arrows", "rules"),
    [
        ({"placed": ["paid"]}, {"constraint-tightened"}),
        ({**ARROWS, "shipped": ["placed"]}, {"constraint-loosened"}),
        ({"placed": ["shipped"], "shipped": ["paid"]}, {"constraint-tightened", "constraint-loosened"}),
        ({"paid": ["shipped"], "placed": ["shipped", "paid"]}, set()),
    ],
)
def test_diff_compares_the_moves_that_the_arrows_allow(arrows, rules):
    old, new = (read(yaml.safe_dump(contract("orders", [KEY, status(transitions=each)]))) for each in (ARROWS, arrows))
    assert {each.change.rule.id for each in findings([old], [new]) if "constraint" in each.change.rule.id} == rules


@pytest.mark.parametrize("chosen", [{"immutable": True}, {"transitions": {1: [2]}}])
def test_a_promise_about_the_key_itself_is_not_enforced(folder, chosen):
    output = generate(folder, [{**KEY, "customProperties": options(**chosen)}], on_violation="block")
    assert "not-enforced" in output and "`deletes: forbid`" in output


@pytest.mark.parametrize(("arrows", "code"), [({1: [2, "paid"]}, 2), ({1: [2, "${LAST}"], "-1": [1]}, 0)])
def test_the_transitions_of_a_number_are_numbers(folder, arrows, code):
    step = {"name": "step", "physicalType": "integer", "customProperties": options(transitions=arrows)}
    output = generate(folder, [KEY, step], expect=code, on_violation="block")
    assert ("names `paid`, which is not a number" in output) == bool(code)


def test_empty_transitions_are_called_empty(folder):
    assert "not an empty mapping" in generate(folder, [KEY, status(transitions={})], expect=2)
