"""A producer and its consumers. Their manifests are stand-ins, in the shape that `dbt compile` writes."""

import json
import os
import shutil
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from dbt_odcs.cli import cli
from diffing import ORDERS, commit, diff, git, outcome, write
from rule_fixtures import contract_text

__all__ = ["write"]

ID, NOTE, SPARE = "{name: id, required: true}", "{name: note, physicalType: text}", "{name: spare}"
AT = "{name: at, logicalType: timestamp}"
LATENCY = "slaProperties: [{property: latency, value: %s, element: orders.at}]"
FINANCE = "expectations/finance.orders.v1.odcs.yaml"


def orders(*columns, version="1.1.0", extra=LATENCY % "2h"):
    text = contract_text("object", f"properties: [{', '.join((*columns, AT))}]", version, extra)
    return yaml.safe_dump(yaml.safe_load(text))  # without merge keys, which `promote` cannot edit


def settings(write, text):
    write("shop/dbt_project.yml", f"name: shop\nvars: {{dbt_odcs: {{adapters: [duckdb], {text}}}}}")


def node(kind, package, name, parent=None, sql=None, **more):
    entry = {"resource_type": kind, "package_name": package, "name": name, "alias": name, "schema": package}
    return entry | {"depends_on": {"nodes": [parent] * bool(parent)}, "compiled_code": sql} | more


def consumer(write, name, sql, version=None):
    """`finance` refs the model, and any other has a source for its table."""
    parent = "model.shop.orders.v1" if name == "finance" else f"source.{name}.shop.all_orders"
    refs = [{"name": "orders", "version": version}] * (name == "finance")
    source = node("source", name, "all_orders", alias=None, identifier="orders", schema="shop", source_name="shop")
    nodes = {
        parent: node("model", "shop", "orders", version=1) if refs else source,
        f"model.{name}.staged": node("model", name, "staged", parent, "select * from shop.orders", refs=refs),
        f"model.{name}.mart": node("model", name, "mart", f"model.{name}.staged", f"{sql} from {name}.staged"),
    }
    write(f"{name}/dbt_project.yml", f"name: {name}")
    manifest = {"metadata": {"project_name": name, "adapter_type": "duckdb"}, "nodes": nodes}
    write(f"{name}/target/manifest.json", json.dumps(manifest))


def expect(name, *more):
    arguments = ["--project-dir", f"../{name}", "--contracts", "contracts", "--out", "../expectations", *more]
    return CliRunner().invoke(cli, ["expect", *arguments], catch_exceptions=False)


def listed():
    draft = yaml.safe_load(Path("..", FINANCE).read_text(encoding="utf-8"))
    return draft["schema"][0]["properties"]


def start(write):
    settings(write, "compatibility: consumers, expectation_paths: [../expectations]")
    write(ORDERS, orders(ID, NOTE, SPARE, version="1.0.0"))
    write("shop/models/orders.sql", "select 1")
    consumer(write, "finance", "select id")
    consumer(write, "ads", "select note")
    assert expect("finance", "--owner", "Finance team").exit_code == expect("ads").exit_code == 0


def broken():
    result = diff("--against", "main", "--format", "json")
    found = json.loads(result.stdout)["expectations"]
    return result.exit_code, [(each["consumer"], each["rule"], each["element"]) for each in found if each["fails"]]


def test_a_draft_follows_the_sql_and_keeps_edits(write):
    start(write)
    assert listed() == [{"name": "id", "required": True}]
    write(FINANCE, Path("..", FINANCE).read_text(encoding="utf-8") + "  - name: wish  # soon\n")
    assert expect("finance", "--check").exit_code == 0
    consumer(write, "finance", "select note")
    assert (expect("finance", "--check").exit_code, len(listed())) == (1, 2)
    assert expect("finance").exit_code == 0
    assert listed() == [{"name": "wish"}, {"name": "note", "physicalType": "text"}]
    consumer(write, "finance", "select *")
    expect("finance")
    assert len(listed()) == 5


def test_a_draft_has_a_logical_type_and_a_keys_uniqueness(write):
    start(write)
    write(ORDERS, orders("{name: id, logicalType: integer, primaryKey: true}", NOTE))
    os.remove(f"../{FINANCE}")
    expect("finance")
    assert listed() == [{"name": "id", "logicalType": "integer", "required": True, "unique": True}]
    commit()
    assert outcome("--against", "main", "--strict") == (0, set())
    write(ORDERS, orders("{name: id, logicalType: integer, required: true}", NOTE))
    assert broken() == (1, [("finance", "unique-removed", "orders.id")])


def test_a_repository_that_is_a_dbt_package_is_held_to_its_expectations(write):
    start(write)
    shutil.rmtree("models")
    shutil.move("../expectations", ".")
    write("shop/dbt_project.yml", "name: central")
    commit()
    write(ORDERS, orders(NOTE))
    assert broken() == (1, [("finance", "column-removed", "orders.id")])
    write("shop/models/first.sql", "select 1")
    write("shop/expectations/of_another_tool.json", "{")
    assert broken() == (1, [("finance", "column-removed", "orders.id")])
    assert "the next `dbt deps` undoes" in expect("ads", "--out", "../ads/dbt_packages/central").output


def test_a_sensitive_field_or_a_later_classification_reaches_the_expectation(write):
    start(write)
    nested = "{name: spare, logicalType: object, properties: [{name: phone, classification: restricted}]}"
    write(ORDERS, orders("{name: id, required: true, tags: [key, pii]}", nested))
    consumer(write, "finance", "select id, spare")
    assert [expect("finance", *more).exit_code for more in (["--check"], [], ["--check"])] == [1, 0, 0]
    assert [each["tags"] for each in listed()] == [["pii"], ["restricted"]]


def test_the_producer_may_break_only_what_nobody_expects(write):
    start(write)
    wishes = f"  - name: wish\n  - {AT}\n{LATENCY % '6h'}\n"
    write(FINANCE, Path("..", FINANCE).read_text(encoding="utf-8") + wishes)
    commit()
    assert outcome("--against", "main", "--strict") == (0, {"expectation-pending"})
    filtered = f"{LATENCY % '2h'}, customProperties: [{{property: dbt, value: {{filter: a}}}}]"
    both = ("ads", "finance")
    for text, expected in [
        (orders(ID, NOTE, "{name: wish}", extra=LATENCY % "6h"), []),
        (orders(ID, SPARE), [("ads", "column-removed", "orders.note")]),
        (orders(ID, NOTE.replace("text", "date")), [("ads", "type-changed", "orders.note")]),
        (orders("{name: id}", NOTE), [("finance", "required-removed", "orders.id")]),
        (orders(ID.replace("}", ", physicalType: date}"), NOTE), [("finance", "type-changed", "orders.id")]),
        (orders(ID, NOTE, extra=LATENCY % "7h"), [("finance", "service-level-loosened", "orders")]),
        (orders(ID, NOTE, extra=filtered), [(name, "filter-changed", "orders") for name in both]),
        (orders(ID, NOTE, extra="status: retired"), [(name, "contract-removed", "orders") for name in both]),
    ]:
        write(ORDERS, text)
        assert broken() == (int(bool(expected)), expected), text
    write(ORDERS, orders(NOTE))
    settings(write, "compatibility: none, waivers: [{rule: column-removed, element: orders.id, reason: Mine}]")
    os.remove(f"../{FINANCE}")
    result = diff("--against", "main", "--format", "markdown")
    assert result.exit_code == 1
    assert "`finance` (owner `Finance team`) relies on `orders.id`: column removed" in result.stdout


def test_without_expectations_it_is_as_strict_as_forward(write):
    settings(write, "compatibility: consumers")
    write(ORDERS, orders(ID, SPARE, version="1.0.0"))
    commit()
    write(ORDERS, orders(ID))
    assert outcome("--against", "main")[0] == 1
    consumer(write, "finance", "select id")
    expect("finance")
    assert outcome("--against", "main", "--expectations", "../expectations")[0] == 0
    assert outcome("--against", "main", "--expectations", "../expectatoins") == (2, {"missing-path"})
    settings(write, "compatibility: consumers, expectation_paths: [../expectations]")
    assert outcome("--against", "main")[0] == 1  # the producer may have written it
    git("add", "../expectations")
    git("commit", "-qm", "Expect")
    assert outcome("--against", "main")[0] == 0


def test_an_expected_enum_is_closed(write):
    start(write)
    write(ORDERS, orders(ID, NOTE, "{name: kind, enum: [a]}"))
    write(FINANCE, Path("..", FINANCE).read_text(encoding="utf-8") + "  - {name: kind, enum: [a]}\n")
    commit()
    write(ORDERS, orders(ID, NOTE, "{name: kind, enum: [a, b]}", version="1.2.0"))
    assert broken() == (1, [("finance", "enum-value-added", "orders.kind")])


def test_who_is_affected_finds_sources_and_pinned_tests(write):
    start(write)
    manifest = json.loads(Path("../finance/target/manifest.json").read_text(encoding="utf-8"))
    pinned = {"refs": [{"name": "orders", "version": 1}], "sql": "select note from shop.orders"}
    for kind in ("test", "analysis"):
        manifest["nodes"][f"{kind}.finance.own"] = node(kind, "finance", "own", "model.shop.orders.v1", **pinned)
    write("finance/target/manifest.json", json.dumps(manifest))
    commit()
    write(ORDERS, orders(ID, SPARE))
    consumers = [f"--consumer=../{name}/target/manifest.json" for name in ("finance", "ads")]
    [review] = json.loads(diff("--against", "main", *consumers, "--format", "json").stdout)["contracts"]
    found = {each["unique_id"] for each in review["consumers"]}
    assert found >= {"model.ads.mart", "test.finance.own", "analysis.finance.own"}
    assert "model.finance.mart" not in found


def test_promote_stops_for_a_consumer_that_would_break_on_the_day(write):
    def promote(*more):
        result = CliRunner().invoke(cli, ["promote", "orders", "--dry-run", *more])
        return result.exit_code, result.stderr.count("unpinned-consumer")

    start(write)
    write("shop/contracts/orders.v2.yaml", orders(SPARE, version="2.0.0", extra="status: draft"))
    write("shop/models/orders_v2.sql", "select 2")
    assert promote() == (2, 1)
    settings(write, "")
    manifests = [f"--consumer=../{name}/target/manifest.json" for name in ("finance", "ads")]
    assert promote(*manifests) == (2, 1)
    consumer(write, "finance", "select id", version=1)
    expect("finance")
    settings(write, "expectation_paths: [../expectations]")
    assert promote(*manifests) == (0, 0)


def expecting(write, properties, levels=""):
    """Finance is the one consumer, and has written its expectation by hand."""
    settings(write, "compatibility: consumers, expectation_paths: [../expectations]")
    options = "customProperties: [{property: dbt, value: {expects: {id: orders, version: 1, unpinned: true}}}]"
    head = "apiVersion: v3.1.0, kind: DataContract, id: f, name: finance, version: 1.0.0, status: active"
    schema = f"schema: [{{name: orders, properties: [{properties}]}}]"
    write(FINANCE, f"{{{head}, {options}, {schema}, slaProperties: [{levels}]}}")


def nulls(*limits):
    rules = (f"{{metric: nullValues, mustBeLessThan: {limit}}}" for limit in limits)
    return f"{{name: note, quality: [{', '.join(rules)}]}}"


def complete(element, percent):
    return f"{{property: completeness, value: {percent}, unit: percent, element: '{element}'}}"


@pytest.mark.parametrize(
    ("expected", "before", "harmless", "harmful"),
    [
        (nulls(10), "{name: note, required: true}", nulls(5), "{name: note}"),
        (nulls(10), nulls("50, severity: warning", 5), nulls(50, 7), nulls("50, severity: warning")),
        (nulls("1, unit: percent", 10), nulls(5), nulls(10), nulls(50)),
        (
            "{name: note, quality: [{metric: duplicateValues, mustBe: 0}]}",
            *("{name: note, primaryKey: true}", "{name: note, unique: true}", "{name: note}"),
        ),
        (NOTE, *(NOTE.replace("text", type_) for type_ in ("varchar(9)", "varchar(20)", "date"))),
    ],
)
def test_a_need_is_met_by_any_promise_that_implies_it(write, expected, before, harmless, harmful):
    expecting(write, expected)
    write(ORDERS, orders(before, version="1.0.0"))
    commit()
    write(ORDERS, orders(harmless))
    assert broken() == (0, [])
    write(ORDERS, orders(harmful))
    code, found = broken()
    assert (code, {element for _, _, element in found}) == (1, {"orders.note"})


def test_each_completeness_is_judged_by_itself(write):
    def promising(first, *levels, version="1.1.0"):
        write(ORDERS, orders(first, NOTE, SPARE, version=version, extra=f"slaProperties: [{', '.join(levels)}]"))

    levels = (complete(f"orders.{name}", 90) for name in ("id", "note", "spare"))
    expecting(write, f"{{name: id}}, {NOTE}, {SPARE}", ", ".join(levels))
    promising(ID, complete("orders.note", 99), version="1.0.0")
    commit()
    promising("{name: id}", complete("orders.id, orders.note", 95))
    assert broken() == (0, [])
    promising("{name: id}", complete("orders.note", 99))
    assert broken() == (1, [("finance", "service-level-loosened", "orders")])
    promising(ID, complete("orders.note", 80))
    assert broken() == (1, [("finance", "service-level-loosened", "orders")])


def test_a_ref_with_no_version_is_protected_in_the_major_that_it_gets(write):
    second = "shop/contracts/orders.v2.yaml"
    expecting(write, NOTE)
    write(ORDERS, orders(ID, NOTE, version="1.0.0"))
    commit()
    write(second, orders(ID, version="2.0.0", extra="status: draft"))
    assert broken() == (0, [])
    write(second, orders(ID, version="2.0.0"))
    assert broken() == (1, [("finance", "column-removed", "orders.note")])
    assert all(words in diff("--against", "main").output for words in ("pin `v=1`", "2.0.0: fails"))
    write(second, orders(NOTE, version="2.0.0"))
    assert broken() == (0, [])
    commit()
    write(second, orders(ID, version="2.1.0"))
    assert broken() == (1, [("finance", "column-removed", "orders.note")])


def test_a_misspelt_id_is_listed(write):
    start(write)
    write(FINANCE, Path("..", FINANCE).read_text(encoding="utf-8").replace("id: orders", "id: ordrs"))
    commit()
    assert outcome("--against", "main", "--strict") == (0, {"expectation-pending"})


@pytest.mark.parametrize(
    ("edit", "stays"),
    [
        ("  - {name: note, physicalType: text, required: true}", False),
        ("  - {name: note, description: The board's dashboard reads it}", True),
        ("  - {name: note, enum: [a]}", True),
        ("  - {name: note}\n  customProperties: [{property: dbt, value: {filter: note > 0}}]", True),
        ("  - {name: note}\n  relationships: [{from: orders.note, to: notes.id}]", True),
        ("  - {name: note}\n  - {name: wish, quality: [{type: sql, query: select max(note) from t, mustBe: 0}]}", True),
    ],
)
def test_an_unread_column_goes_only_if_nothing_written_by_hand_needs_it(write, edit, stays):
    start(write)
    write(FINANCE, Path("..", FINANCE).read_text(encoding="utf-8") + edit + "\n")
    assert (expect("finance", "--check").exit_code, expect("finance").exit_code) == (int(not stays), 0)
    assert ("note" in [each["name"] for each in listed()]) == stays


def test_an_object_that_no_model_reads_is_stale(write):
    start(write)
    for path in (ORDERS, FINANCE):
        document = yaml.safe_load(Path("..", path).read_text(encoding="utf-8"))
        document["schema"].append({"name": "lines", "properties": [{"name": "id"}]})
        write(path, yaml.safe_dump(document))
    result = expect("finance", "--check")
    assert (result.exit_code, "No model reads `lines`" in result.output) == (1, True)


def test_a_draft_asks_for_no_more_than_a_filtered_contract_promises(write):
    start(write)
    os.remove(f"../{FINANCE}")
    write(ORDERS, orders(ID, extra="customProperties: [{property: dbt, value: {filter: id > 0}}]"))
    expect("finance")
    assert listed() == [{"name": "id"}]


def test_own_tests_and_public_models_are_readers(write):
    def drafted(**changed):
        manifest = json.loads(original)
        manifest["nodes"] |= {f"{each['resource_type']}.finance.{name}": each for name, each in changed.items()}
        write("finance/target/manifest.json", json.dumps(manifest))
        expect("finance")
        return {each["name"] for each in listed()}

    start(write)
    original, parent = Path("../finance/target/manifest.json").read_text(encoding="utf-8"), "model.shop.orders.v1"
    test = node("test", "finance", "own", parent, "select * from shop.orders where note is null")
    below = node("test", "finance", "below", "model.finance.staged", "select spare from finance.staged")
    assert drafted(own=test, below=below) == {"id", "note", "spare"}
    assert drafted(own=test | {"config": {"meta": {"odcs": {}}}}) == {"id"}
    staged = json.loads(original)["nodes"]["model.finance.staged"]
    for shared in ({"access": "public"}, {"contract": {"enforced": True}}):
        assert drafted(staged=staged | shared) == {"id", "note", "spare", "at"}


def test_the_first_settings_of_a_central_repository_do_not_judge_their_own_change(write):
    os.chdir("..")
    shutil.rmtree("shop")
    write("contracts/orders.yaml", orders(ID, NOTE, version="1.0.0"))
    commit()
    write("dbt_project.yml", "name: central")
    assert outcome("--against", "main", "--strict") == (0, set())
    write("contracts/orders.yaml", orders(ID))
    write("elsewhere/.gitkeep", "")
    for text, rule in [
        ("compatibility: none", "column-removed"),
        ("contract_paths: [elsewhere]", "major-removed-early"),
    ]:
        write("dbt_project.yml", f"name: central\nvars: {{dbt_odcs: {{{text}}}}}")
        code, rules = outcome("--against", "main")
        assert (code, rule in rules) == (1, True)
    waiver = "{rule: column-removed, element: orders.note, reason: Unread}"
    write("dbt_project.yml", f"name: central\nvars: {{dbt_odcs: {{waivers: [{waiver}]}}}}")
    result = diff("--against", "main", "--strict")
    assert (result.exit_code, "New waivers" in result.output) == (0, True)


def test_deleting_the_settings_of_a_central_repository_is_judged_by_them(write):
    os.chdir("..")
    shutil.rmtree("shop")
    write("agreed/orders.yaml", orders(ID, NOTE, version="1.0.0"))
    write("dbt_project.yml", "name: central\nvars: {dbt_odcs: {contract_paths: [agreed], deprecation_window_days: 90}}")
    commit()
    os.remove("dbt_project.yml")
    assert "major-removed-early" in outcome("--against", "main")[1]
    os.rename("agreed", "contracts")
    assert outcome("--against", "main", "--strict") == (1, {"change-rules-weakened", "guard-weakened"})


def test_a_retired_expectation_frees_the_producer_once_it_is_merged(write):
    expecting(write, NOTE)
    write(ORDERS, orders(ID, NOTE, version="1.0.0"))
    commit()
    write(FINANCE, Path("..", FINANCE).read_text(encoding="utf-8").replace("status: active", "status: retired"))
    write(ORDERS, orders(ID))
    assert broken() == (1, [("finance", "column-removed", "orders.note")])
    write(ORDERS, orders(ID, NOTE, version="1.0.0"))
    commit()
    write(ORDERS, orders(ID))
    assert broken() == (1, [])  # with no expectation left, `consumers` is as strict as `forward`


def test_an_object_in_another_case_is_the_same_object(write):
    start(write)
    document = yaml.safe_load(Path("..", FINANCE).read_text(encoding="utf-8"))
    document["schema"][0]["name"] = "ORDERS"
    write(FINANCE, yaml.safe_dump(document))
    assert expect("finance", "--check").exit_code == 0


def test_a_column_past_its_end_stays_while_a_consumer_expects_it(write):
    start(write)
    ends = "slaProperties: [{property: endOfSupport, value: 2020-01-01, element: 'note, spare'}]"
    note, spare = (each.replace("}", ", deprecated: true}") for each in (NOTE, SPARE))
    settings(write, "expectation_paths: [../expectations]")
    write(ORDERS, orders(ID, note, spare, extra=ends))
    commit()
    assert "warning[reads-ending-column] `orders.note` ended on 2020-01-01" in expect("ads", "--check").output
    assert "reads-ending-column" not in expect("finance", "--check").output
    assert "still read by ads (by its expectation)" in CliRunner().invoke(cli, ["lint"]).output
    write(ORDERS, orders(ID, note, version="1.2.0", extra=ends.replace(", spare", "")))
    assert broken() == (0, [])
    write(ORDERS, orders(ID, version="1.2.0", extra=""))
    assert broken() == (1, [("ads", "column-removed", "orders.note")])
