"""`report` on projects where dbt has left nothing, or files that must not be taken for verdicts."""

import json
import re

import pytest
from click.testing import CliRunner

from dbt_odcs.cli import cli
from dbt_odcs.project.files.run_results import HISTORY_FILE
from harness.project import PUBLIC_CONTRACTS, contract

NODE = "model.shop.orders.v1"


@pytest.fixture
def root(tmp_path):
    write(tmp_path, "dbt_project.yml", {"name": "shop", "vars": {"dbt_odcs": {"adapters": ["duckdb"]}}})
    write(tmp_path, "contracts/orders.json", contract("orders", [{"name": "id", "required": True}]))
    write(tmp_path, "models/orders.sql", "select 1 as id")
    return tmp_path


def write(root, path, content):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(content if isinstance(content, str) else json.dumps(content))


def report(root, *arguments, expect=0):
    options = ["--project-dir", str(root), "--out", str(root / "site"), "--format", "json"]
    result = CliRunner().invoke(cli, ["report", *options, *arguments])
    assert result.exit_code == expect, result.output
    return json.loads(result.output)


def rules(output):
    return [diagnostic["rule"] for diagnostic in output["diagnostics"]]


def history(**statuses):
    rows = [
        dict.fromkeys(("unit", "promised", "message", "contract_version"))
        | {"node_id": NODE, "clause": clause.replace("_", "."), "points": f"2030-01-01 10:00:00.5|{status}||"}
        for clause, status in statuses.items()
    ]
    return {"format": 1, "invocation_id": "one", "target": "prod", "clauses": rows}


def test_without_results_nothing_is_green(root):
    output = report(root)
    assert (rules(output), output["contracts"][0]["status"]) == (["no-results"], "unknown")
    page = (root / "site/contracts/orders-v1.html").read_text()
    assert set(re.findall(r'data-verdict="(\w+)"', page)) == {"unknown"}


@pytest.mark.parametrize(
    ("found", "status"),
    [
        ({"id_column": "test|pass", "id_required": "test|pass"}, "pass"),
        ({"id_column": "test|pass"}, "partial"),
        ({"id_column": "test|pass", "id_required": "test|skipped"}, "partial"),
        ({"dbt_build": "build|pass"}, "unknown"),
        ({"id_column": "test|pass", "id_required": "test|warn"}, "warn"),
        ({"id_column": "test|pass", "id_required": "test|error"}, "error"),
        ({"id_column": "test|error", "id_required": "test|fail"}, "fail"),
        ({"id_required": "blocked|fail", "dbt_build": "blocked|fail"}, "blocked"),
        ({"id_column": "test|pass", "id_required": "test|pass", "dbt_build": "blocked|error"}, "error"),
    ],
)
def test_a_contract_is_kept_only_if_every_clause_passed(root, found, status):
    write(root, f"elsewhere/{HISTORY_FILE}", history(**found))
    assert report(root, "--target-path", "elsewhere")["contracts"][0]["status"] == status


@pytest.mark.parametrize("gate", ["block", "quarantine"])
def test_a_quarantine_is_offered_only_to_a_model_without_one(root, gate):
    settings = {"adapters": ["duckdb"], "on_violation": gate}
    write(root, "dbt_project.yml", {"name": "shop", "vars": {"dbt_odcs": settings}})
    write(root, f"target/{HISTORY_FILE}", history(id_required="blocked|fail", dbt_build="blocked|fail"))
    report(root)
    page = (root / "site/contracts/orders-v1.html").read_text()
    assert ("hold back the others" in page, "max_quarantined_percent" in page) == (gate == "block", gate != "block")


@pytest.mark.parametrize(("checked_as", "status"), [("integer", "pass"), ("bigint", "unknown")])
def test_a_column_is_not_checked_once_its_type_is_edited(root, checked_as, status):
    write(root, "contracts/orders.json", contract("orders", [{"name": "id", "physicalType": "integer"}]))
    copy = history(id_column="test|pass")
    copy["clauses"][0]["promised"] = checked_as
    write(root, f"target/{HISTORY_FILE}", copy)
    assert report(root)["contracts"][0]["status"] == status


@pytest.mark.parametrize("content", ['{"format": 1', "[]", {**history(), "format": 2}])
def test_unreadable_results_are_named(root, content):
    write(root, f"target/{HISTORY_FILE}", content)
    output = report(root, expect=2)
    assert rules(output) == ["unreadable-results"]
    assert not (root / "site").exists()


def test_only_its_own_pages_are_replaced_or_removed(root):
    write(root, "contracts/old.json", contract("../Old one", [{"name": "id"}], schema=[]))
    write(root, "site/contracts/notes.html", "mine")
    report(root)
    assert (root / "site/contracts/old-one-v1.html").exists()
    (root / "contracts/old.json").unlink()
    report(root)
    assert sorted(file.name for file in (root / "site/contracts").iterdir()) == ["notes.html", "orders-v1.html"]
    write(root, "site/index.html", "dbt's docs")
    assert "foreign-file" in rules(report(root, expect=2))
    assert (root / "site/index.html").read_text() == "dbt's docs"


def test_consumers_of_another_project_are_listed(root):
    def node(kind, name, parent, **more):
        entry = {"resource_type": kind, "package_name": "finance", "name": name, "depends_on": {"nodes": [parent]}}
        return {f"{kind}.finance.{name}": entry | more}

    nodes = node("model", "revenue", NODE, refs=[{"name": "orders", "package": "shop", "version": 1}])
    nodes |= node("model", "unrelated", "model.shop.orders.v2")
    nodes |= node("model", "the_mask", NODE, config={"meta": {"odcs_masks": "orders"}})
    nodes |= node("model", "audience", "model.finance.the_mask")
    exposures = node("exposure", "board", "model.finance.revenue", owner={"name": "treasury"})
    write(root, "finance.json", {"metadata": {"project_name": "finance"}, "nodes": nodes, "exposures": exposures})
    report(root, "--consumer", str(root / "finance.json"))
    page = (root / "site/contracts/orders-v1.html").read_text()
    assert all(text in page for text in ("revenue", "Pinned to v1", "Through revenue", "treasury"))
    assert "unrelated" not in page
    assert "Through the_mask" in page
    assert page.count("the_mask") == 1, "a masked view is no consumer"
    assert "Manifests read: finance." in page


@pytest.mark.extended
@pytest.mark.skipif(not PUBLIC_CONTRACTS.is_dir(), reason="needs the public contracts")
def test_no_public_contract_crashes_it(root):
    (root / "contracts/orders.json").unlink()
    written = 0
    for file in sorted(PUBLIC_CONTRACTS.rglob("*.y*ml")):
        (root / "contracts/one.yaml").write_bytes(file.read_bytes())
        result = CliRunner().invoke(cli, ["report", "--project-dir", str(root), "--out", str(root / "site")])
        assert "internal-error" not in result.output, file
        written += result.exit_code == 0
    assert written
