"""What is proposed from a profile, and above all what is not. integration_tests/starting profiles real tables."""

import json
import math

import pytest
import yaml

from dbt_odcs.project.dbt_runs import warehouse
from dbt_odcs.suggest import suggestions
from dbt_odcs.suggest.profile import read_profile
from versioned_project import Project, contract, dbt_options

NOW, DAY = 2_000_000_000, 86400


def answer(name, kind, rows=1000, quarters=None, values=(), pauses=(), **totals):
    """Of a table with one column. A quarter is its nulls, lowest, highest and mean."""
    totals = {"kind": kind, "nulls": 0, "nonzero": rows, "distinct": len(values) or rows // 2, **totals}
    steady = [(totals["nulls"] / 4, totals.get("low"), totals.get("high"), totals.get("high", 0) / 2)] * 4
    slices = [[number, 0, rows / 4, *each] for number, each in enumerate(quarters or steady)]
    listed = [[text, count, first, 0] for text, count, first in values]
    parts = {"columns": totals, "slices": slices, "values": listed, "pauses": pauses}
    return {"rows": rows, "now": NOW, **{key: {name: part} for key, part in parts.items()}}


def proposed(*arguments, **keywords):
    return {each.keyword: each.value for each in suggestions(read_profile(answer(*arguments, **keywords)))}


def test_a_handful_of_rows_gives_nothing_and_a_few_more_no_required():
    assert proposed("amount", "fraction", 49, low=1, high=9) == {}
    assert proposed("amount", "fraction", 120, low=1, high=9) == {"completeness": 95, "minimum": 0, "maximum": 50}


def test_completeness_leaves_room_below_the_worst_quarter():
    assert proposed("note", "other", nulls=100)["completeness"] == 75
    assert proposed("note", "other", nulls=100, quarters=[(0,), (0,), (40,), (60,)])["completeness"] == 30
    assert proposed("note", "other", nulls=900) == {}


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("colour", [("b", 500, 0), ("a", 500, 0)], ["a", "b"]),
        ("colour", [("a", 998, 0), ("b", 2, 0)], None),
        ("colour", [("a", 900, 0), ("b", 100, 2)], None),
        ("status", [("a", 900, 0), ("b", 100, 3)], ["a", "b"]),
        ("colour", [("a", 500, 0), ("A ", 500, 0)], None),
        ("colour", [("a", 500, 0), ("${B}", 500, 0)], None),
        *((name, [("a", 500, 0), ("b", 500, 0)], None) for name in ("storeId", "CITY", "app_version", "country_code")),
    ],
)
def test_only_a_closed_set_is_an_enum(name, values, expected):
    assert proposed(name, "text", values=values).get("enum") == expected


RISING = [(0, 1, 100 * 2**n, 50 * 2**n) for n in range(4)]
COUNTING = [(0, 5000 + 10 * n, 5009 + 10 * n, 5005 + 10 * n) for n in range(4)]
FALLING = [(0, 70 - 20 * n, 90 - 20 * n, 80 - 20 * n) for n in range(4)]


@pytest.mark.parametrize(
    ("name", "measured", "expected"),
    [
        ("amount", {"low": 2, "high": 93}, (0, 500)),
        ("amount", {"low": -20, "high": 93}, (-500, 500)),
        ("amount", {"low": -93, "high": -2, "quarters": [(0, -93, -2, 40)] * 4}, (-500, 0)),
        ("amount", {"low": 2, "high": 930, "quarters": [(0, 2, 930, 10)] * 4}, (0, 20000)),
        ("temperature", {"low": 2, "high": 30}, (-200, 200)),
        ("latitude", {"low": 40, "high": 50}, (-90, 90)),
        ("amount", {"low": 1, "high": 800, "quarters": RISING}, (0, None)),
        ("amount", {"low": 5000, "high": 5039, "quarters": COUNTING}, (0, None)),
        ("charge", {"low": 10, "high": 90, "quarters": FALLING}, (-900, 900)),
        ("customer_id", {"low": 1, "high": 93}, (None, None)),
        ("amount", {"low": 0, "high": 93, "nonzero": 3}, (None, None)),
        ("amount", {"low": 2, "high": math.nan}, (None, None)),
    ],
)
def test_bounds(name, measured, expected):
    found = proposed(name, "fraction", **measured)
    assert (found.get("minimum"), found.get("maximum")) == expected


def test_values_that_differ_by_chance_are_no_key():
    assert proposed("order_id", "integer", distinct=1000, low=1, high=10**9) == {"unique": True, "required": True}
    assert "unique" not in proposed("population", "integer", distinct=1000, low=1, high=10**9)
    assert "unique" not in proposed("seen_at", "timestamp", distinct=1000, low=NOW - 99_999, high=NOW)


@pytest.mark.parametrize(
    ("days_old", "days_long", "pause", "expected"), [(0, 90, 65, 7), (30, 90, 65, None), (0, 3, 1, None)]
)
def test_freshness_needs_a_rhythm_that_still_goes_on(days_old, days_long, pause, expected):
    newest = NOW - days_old * DAY
    found = proposed("at", "timestamp", low=newest - days_long * DAY, high=newest, pauses=(70, pause))
    assert found.get("latency") == expected and "maximum" not in found


def shop_that_answers(folder, monkeypatch, properties, given):
    shop = Project(folder, {"contracts/orders.yaml": contract(properties=properties), "models/orders.sql": "select 1"})

    def run_dbt(arguments, _):
        shop.request = json.loads(arguments[3])["requests"][0]
        return 0, f"dbt_odcs_answer: {json.dumps([given])}"

    monkeypatch.setattr(warehouse, "run_dbt", run_dbt)
    return shop


def test_writing_keeps_values_as_text_warns_under_full_and_is_done_once(tmp_path, monkeypatch):
    texts = ["007", "1e3", "it's: {{ x }}", "no", "null"]
    given = answer("kind", "text", values=[(text, 250, 0) for text in texts])
    shop = shop_that_answers(tmp_path, monkeypatch, "{name: kind, physicalType: text}", given)
    before = shop.snapshot()
    shop.run("suggest", "orders")
    assert shop.snapshot() == before
    assert "compatibility: forward" in shop.run("suggest", "orders", "--write")["tightened-promise"]
    written = yaml.safe_load(shop.read("contracts/orders.yaml"))
    rule = {"metric": "invalidValues", "arguments": {"validValues": texts}, "mustBe": 0}  # ODCS 3.1 has no `enum`
    assert (written["version"], written["schema"][0]["properties"][0]["quality"]) == ("1.1.0", [rule])
    shop.run("suggest", "orders", "--write")
    assert shop.result["suggestions"] == shop.result["files"] == []


def test_a_pair_of_columns_becomes_a_rule_and_a_chosen_limit_stays(tmp_path, monkeypatch):
    given = answer("line", "integer", low=1, high=5, distinct=5) | {"pairs": [["id", "line", 1000]]}
    given["columns"]["id"] = {"kind": "integer", "nulls": 0, "distinct": 300}
    given["columns"]["n"] = given["columns"]["line"]
    own = "{name: n, logicalType: integer, physicalType: int, logicalTypeOptions: {exclusiveMaximum: 999}}"
    listed = f"{{name: id, physicalType: int}}, {{name: line, physicalType: int}}, {own}"
    shop = shop_that_answers(tmp_path, monkeypatch, listed, given)
    shop.run("suggest", "orders", "--write")
    table = yaml.safe_load(shop.read("contracts/orders.yaml"))["schema"][0]
    assert table["quality"] == [{"metric": "duplicateValues", "arguments": {"properties": ["id", "line"]}, "mustBe": 0}]
    assert table["properties"][2]["logicalTypeOptions"] == {"exclusiveMaximum": 999, "minimum": 0}
    shop.run("lint")


def test_labels_and_personal_names_hide_a_column(tmp_path, monkeypatch):
    meta = "customProperties: [{property: dbt, value: {config: {meta: {contains_pii: true}}}}]"
    columns = ["a, classification: Confidential", "b, tags: [PII]", f"c, {meta}", "baseSalary", "total"]
    properties = ", ".join(f"{{name: {each}, physicalType: int}}" for each in columns)
    shop = shop_that_answers(tmp_path, monkeypatch, properties, answer("total", "integer"))
    assert "column-mismatch" in shop.run("suggest", "orders")
    assert [name for name, hidden in shop.request["columns"].items() if not hidden] == ["total"]


def test_the_companion_file_can_hide_a_column(tmp_path, monkeypatch):
    properties = ", ".join(f"{{name: {each}, physicalType: int}}" for each in "abcd")
    shop = shop_that_answers(tmp_path, monkeypatch, properties, answer("d", "integer"))
    columns = "{name: A, policy_tags: [x]}, {name: b, config: {meta: {pii: true}}}, {name: c, tags: [restricted]}"
    shop.write({"contracts/orders.dbt.yml": f"models: [{{name: orders, columns: [{columns}]}}]"})
    shop.run("suggest", "orders")
    assert [name for name, hidden in shop.request["columns"].items() if not hidden] == ["d"]


def test_a_dbt_test_in_the_contract_is_not_second_guessed(tmp_path, monkeypatch):
    test = "{accepted_values: {arguments: {values: [a, b, refunded]}, config: {severity: warn}}}"
    column = f"{{name: kind, physicalType: text, quality: [{{type: custom, engine: dbt, implementation: {test}}}]}}"
    shop = shop_that_answers(tmp_path, monkeypatch, column, answer("kind", "text", values=[(x, 500, 0) for x in "ab"]))
    shop.run("suggest", "orders")
    assert [each["keyword"] for each in shop.result["suggestions"]] == ["required"]


@pytest.mark.parametrize("is_filtered", [False, True])
def test_a_snapshot_has_a_key_only_among_its_current_rows(tmp_path, monkeypatch, is_filtered):
    shop = shop_that_answers(tmp_path, monkeypatch, "", answer("id", "integer", distinct=1000))
    table = dbt_options("filter: dbt_valid_to is null") * is_filtered
    shop.write({"models/orders.sql": None, "snapshots/s.sql": "{% snapshot orders %}select 1{% endsnapshot %}"})
    shop.write({"contracts/orders.yaml": contract(table=table)})
    shop.run("suggest", "orders")
    assert [each["keyword"] for each in shop.result["suggestions"]] == ["unique"] * is_filtered + ["required"]


def test_another_columns_nulls_do_not_change_a_suggestion():
    given = answer("colour", "text")
    given["columns"]["other"] = {"kind": "text", "nulls": 3}
    assert ("required", ("colour",)) in {(each.keyword, each.columns) for each in suggestions(read_profile(given))}


@pytest.mark.parametrize(("reach", "is_proposed"), [(175 / 604, False), (0.98, True)])
def test_a_counter_inside_another_is_no_relationship(reach, is_proposed):
    given = answer("item_id", "integer") | {"orphans": [[0, 0, reach]]}
    found = suggestions(read_profile(given, [("item_id", "items.id")]))
    assert ("relationship" in {each.keyword for each in found}) == is_proposed


def test_many_tables_are_profiled_in_batches_and_none_points_at_its_child(tmp_path, monkeypatch):
    keys = "{name: customer_id, physicalType: int, unique: true}, {name: order_item_id, physicalType: int}"
    models = {"stg_customers": "", "customers": "{{ ref('stg_customers') }}", **{f"m{n}": "" for n in range(90)}}
    files = {f"models/{name}.sql": f"select 1 {sql}" for name, sql in {**models, "menu_items": ""}.items()}
    files |= {f"contracts/{name}.yaml": contract(properties=keys).replace("orders", name) for name in models}
    items = contract(properties="{name: id, physicalType: int, unique: true}").replace("orders", "menu_items")
    shop, asked = Project(tmp_path, {**files, "contracts/menu_items.yaml": items}), {}

    def run_dbt(arguments, _):
        assert len(arguments[3]) < 30_000
        requests = json.loads(arguments[3])["requests"]
        asked.update({each["place"]["name"]: [link["place"]["name"] for link in each["links"]] for each in requests})
        return 0, f"dbt_odcs_answer: {json.dumps([answer('order_item_id', 'integer')] * len(requests))}"

    monkeypatch.setattr(warehouse, "run_dbt", run_dbt)
    shop.run("suggest", "--all")
    assert len(asked) == 93 and asked["stg_customers"] == [] and asked["m0"] == ["customers", "stg_customers"]
    shop.run("suggest", "--all", "--only", "enum")
    assert shop.result["suggestions"] == []
