import json

import pytest
from click.testing import CliRunner

from dbt_odcs.cli import cli
from rule_fixtures import contract_text


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "contracts").mkdir()
    (tmp_path / "dbt_project.yml").write_text("name: shop\n")
    (tmp_path / "contracts/orders.yaml").write_text(
        contract_text("property", "relationships: [{to: customers.amount}]")
    )
    (tmp_path / "contracts/customers.yaml").write_text(contract_text().replace("orders", "customers"))
    return tmp_path


def lint(*arguments):
    result = CliRunner().invoke(cli, ["lint", "--format", "json", *arguments])
    return result.exit_code, {each["rule"] for each in json.loads(result.stdout)["diagnostics"]}


def test_warnings_fail_only_when_strict(root):
    assert lint() == (0, {"no-owner", "no-freshness", "no-description"})
    assert lint("--strict")[0] == 1


def test_rules_are_turned_off_by_setting_and_by_flag(root):
    (root / "dbt_project.yml").write_text("vars: {dbt_odcs: {disabled_rules: [no-owner, no-freshness]}}")
    assert lint("--strict", "--disable", "no-description") == (0, set())
    result = CliRunner().invoke(cli, ["lint", "--disable", "no-ownr"])
    assert (result.exit_code, "Did you mean `no-owner`?" in result.stdout) == (2, True)


def test_a_reference_is_judged_by_what_is_known(root):
    assert "dangling-reference" not in lint("contracts/orders.yaml")[1]
    (root / "contracts/customers.yaml").unlink()
    assert lint()[0] == 1
    (root / "dbt_project.yml").unlink()
    code, rules = lint("contracts/orders.yaml")
    assert (code, "dangling-reference" in rules) == (0, True)


def test_an_unreadable_file_does_not_hide_the_others(root):
    (root / "contracts/broken.yaml").write_text("a: [")
    code, rules = lint()
    assert (code, rules >= {"yaml-syntax", "no-owner"}) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "rule"),
    [
        (["nowhere"], "missing-path"),
        (["dbt_project.yml"], "no-contracts"),
        (["--manifest", "nowhere.json"], "unreadable-manifest"),
        (["--manifest", "dbt_project.yml"], "unreadable-manifest"),
    ],
)
def test_bad_input(root, arguments, rule):
    code, rules = lint(*arguments)
    assert (code, rule in rules) == (2, True)


def test_many_warnings_of_one_rule_are_shown_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(8):
        (tmp_path / f"c{number}.yaml").write_text(contract_text())
    grouped, listed = (CliRunner().invoke(cli, ["lint", ".", *more]).output for more in ([], ["--all"]))
    assert grouped.count("[no-owner]") == 4 and "warning[no-owner] 5 more like these, in 5 files" in grouped
    assert listed.count("[no-owner]") == 8 and grouped.splitlines()[-1] == listed.splitlines()[-1]
