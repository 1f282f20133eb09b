import json

import pytest
from click.testing import CliRunner

from dbt_odcs.cli import cli
from dbt_odcs.odcs.lint.findings import RULES
from manifests import model, write_manifest
from rule_fixtures import LINT_FIXTURES, contract_text

GOOD_PRACTICE = (
    "team: {name: checkout}, description: {purpose: Sales},"
    " slaProperties: [{property: latency, value: 2h, element: orders.loaded_at}]"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def lint(folder, scope, keys, extra=""):
    (folder / "c.yaml").write_text(contract_text(scope, keys, extra=f"{extra}{GOOD_PRACTICE}"), encoding="utf-8")
    arguments = ["lint", "c.yaml", "--format", "json"]
    if scope == "tolerance":
        tolerance = f"{{model: orders, clause: loaded_at.freshness, reason: The feed is down, {keys}}}"
        (folder / "dbt_project.yml").write_text(f"{{name: shop, vars: {{dbt_odcs: {{tolerances: [{tolerance}]}}}}}}")
    if scope == "model":
        node = {"resource_type": "model", "package_name": "shop", "original_file_path": "models/m.sql"}
        node |= dict(pair.split(": ") for pair in keys.split(", "))
        (folder / "m.json").write_text(json.dumps({"metadata": {"project_name": "shop"}, "nodes": {"m": node}}))
        arguments += ["--manifest", "m.json"]
    if scope == "sql":
        people = model("people", columns={"email": "restricted"})
        mailing = model("mailing", keys, [people], {"id": None}, config={"contract": {"enforced": True}})
        arguments += ["--manifest", write_manifest(folder / "m.json", people, mailing)]
    if scope == "ending":
        ends = GOOD_PRACTICE.replace("}]", "}, {property: endOfSupport, value: 2099-01-31, element: orders.amount}]")
        (folder / "c.yaml").write_text(contract_text("property", "deprecated: true", extra=ends), encoding="utf-8")
        orders = model("orders", version=1)
        arguments += ["--manifest", write_manifest(folder / "m.json", orders, model("mart", keys, [orders]))]
    result = CliRunner().invoke(cli, arguments)
    found = json.loads(result.stdout)["diagnostics"]
    return result.exit_code, [each for each in found if each["severity"] != "note" or scope == "ending"]


def test_every_rule_has_a_fixture():
    assert set(LINT_FIXTURES) == set(RULES)


@pytest.mark.parametrize(("rule", "case"), [(rule, case) for rule, cases in LINT_FIXTURES.items() for case in cases])
def test_fixture(folder, rule, case):
    scope, faulty, sound, words = case
    code, found = lint(folder, scope, faulty)
    own = [each for each in found if each["rule"] == rule]
    assert len(own) == 1, found
    assert words in f"{own[0]['message']} {own[0]['hint']}"
    assert (own[0]["severity"], code) == (RULES[rule].severity.value, int(RULES[rule].severity.value == "error"))
    assert lint(folder, scope, sound) == (0, [])


@pytest.mark.parametrize(
    ("scope", "keys"),
    [
        ("rule", "rule: nullCheck"),
        ("rule", "type: library, rule: duplicateCount, mustBeLessThan: 10, unit: percent"),
        ("rule", "type: sql, query: select 0"),
        ("rule", "rule: validValues, validValues: [a]"),
        ("property", "logicalType: number, logicalTypeOptions: {minimum: 0, exclusiveMinimum: true}"),
        ("contract", "team: [{username: a, comment: b}]"),
    ],
)
def test_a_3_0_file_may_do_what_3_0_allows(folder, scope, keys):
    text = contract_text(scope, keys, extra=f"status: active, {GOOD_PRACTICE}")
    for version, code in (("v3.0.2", 0), ("v3.1.0", 1)):
        (folder / "c.yaml").write_text(text.replace("v3.2.0", version))
        result = CliRunner().invoke(cli, ["lint", "c.yaml"])
        assert result.exit_code == code, result.output


def test_status_is_required_before_3_2(folder):
    assert [each["message"] for each in lint(folder, "contract", "apiVersion: v3.1.0")[1]] == [
        "`status` is missing here"
    ]


def test_a_deep_fault_is_reported_once_at_its_line(folder):
    keys = "\n\nrequired: maybe"
    for _ in range(20):
        keys = f"logicalType: object, properties: [{{name: n, description: d, {keys}}}]"
    assert [(each["rule"], each["line"]) for each in lint(folder, "property", keys)[1]] == [("invalid-value", 4)]


def test_a_pattern_that_backtracks_for_ever_does_not_hang(folder):
    keys = f"logicalType: string, logicalTypeOptions: {{pattern: '^(a+)+\\1b$'}}, examples: [{'a' * 60}]"
    assert lint(folder, "property", keys)[0] == 0
