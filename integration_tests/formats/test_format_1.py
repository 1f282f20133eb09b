"""What a user of 0.1.0 has stored still works under today's package.

Commit 8d2a6a4 wrote all that is generated in format_1, and each .sql file there is a dump of its warehouse after a good
build of 4 rows and then a blocked one. Never regenerate them. A new format gets a folder of its own.
"""

import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.project import measurements

STORED = Path(__file__).with_name("format_1")
SETTINGS = {"adapters": ["duckdb", "postgres"], "history": True, "exports": [{"format": "protobuf", "out": "proto"}]}
OLD_ROWS = """
select format_version, invocation_id, target_name, checked_at, node_id, node_name, contract_id, contract_version, owner,
    clause, check_type, column_name, status, stage, measured, unit, promised, limit_value, baseline_rows, message
from main.odcs_results
"""


def restore(project):
    for folder in ("contracts", "models", "proto"):
        shutil.copytree(STORED / folder, project.root / folder)
    project.warehouse.sql((STORED / f"{project.warehouse.name}.sql").read_text(encoding="utf-8"))
    # So that the rows never grow old enough to expire.
    age = "timezone('UTC', now()) - interval '1 hour' - (select max(checked_at) from main.odcs_results)"
    project.warehouse.sql(f"update main.odcs_results set checked_at = checked_at + ({age})")
    return project


def build(project, rows, cents="n * 100", *flags, expect=0):
    project.warehouse.sql(
        "delete from main.checkouts;"
        f"insert into main.checkouts select n, {cents}, now() from generate_series(1, {rows}) as numbers(n)"
    )
    return project.dbt("build", *flags, expect=expect)


def published(project):
    tables = ("orders", "orders_v2", "payments")
    return [project.warehouse.sql(f"select count(*), min(cents) from main.{table}")[0] for table in tables]


def not_passed(run):
    return {name: status for name, status in run.statuses.items() if status not in ("pass", "success")}


@pytest.fixture(scope="module")
def story(new_project, adapter):
    """Tries the stored YAML, and then builds with what today's generator makes of the same contracts."""
    project = restore(new_project(adapter, settings=SETTINGS))
    seen = SimpleNamespace(project=project, old_rows=project.warehouse.sql(OLD_ROWS))
    seen.before = published(project)
    seen.outdated = build(project, 4, "n - 2", expect=2)
    seen.after_outdated = published(project)
    project.generate()
    project.dbt("run", "--select", "package:dbt_odcs")
    seen.incidents = project.warehouse.sql("select node_name, clause from main.odcs_incidents where is_open")
    seen.report = json.loads(project.odcs("report", "--out", "site", "--format", "json").stdout)
    seen.jump = build(project, 9, "n * 100", "--select", "orders.v2", expect=1)
    seen.blocked = build(project, 4, "n - 2", expect=1)
    seen.after_blocked = published(project)
    seen.good = build(project, 5, "100")
    seen.after_good = published(project)
    seen.regenerated = build(project, 6)
    return seen


def test_good_rows_are_published_and_each_clause_gets_its_verdict(story):
    assert story.after_good == [(5, 100)] * 3
    assert not_passed(story.good) == {"unique_payments_v1_cents": "warn"}
    found = measurements(story.good)
    assert {clause: each["status"] for clause, each in found["orders_v2_quality"].items()} == dict.fromkeys(
        ("primaryKey", "state.enum", "cents.minimum", "rowCountChange"), "pass"
    )
    assert found["orders_v2_takings"]["takings"]["measured"] == 500
    assert found["orders_v2_completeness"]["cents.completeness"]["measured"] == 100
    assert {"raw_checkouts_freshness", "orders_v1_quality", "orders_v2_id_relationship"} <= found.keys()


def test_the_stored_yaml_stops_before_any_write_and_names_the_way_on(story):
    assert "Run generate-dbt" in story.outdated.output
    assert story.after_outdated == story.before


def test_the_gate_still_blocks(story):
    assert story.after_blocked == [(4, 100)] * 3
    for model in ("orders.v2", "payments.v1"):
        assert story.blocked.statuses[model] == "error"
        assert "cents is out of range in 1 row" in story.blocked.result(model)["message"]


def test_the_stored_row_count_is_the_baseline(story):
    assert story.jump.statuses["orders.v2"] == "error"
    assert "from 4 to 9" in story.jump.output


def test_every_stored_result_survives(story):
    rows = story.project.warehouse.sql(OLD_ROWS)
    assert len(rows) > len(story.old_rows) > 40
    assert set(story.old_rows) <= set(rows)


def test_the_views_and_the_report_read_the_stored_results(story):
    assert {("orders", "cents.minimum"), ("payments", "cents.minimum")} <= set(story.incidents)
    assert 'data-clause="cents.minimum" data-verdict="fail"' in story.project.read("site/contracts/orders-v2.html")
    statuses = {(each["id"], each["version"]): each["status"] for each in story.report["contracts"]}
    assert (statuses["checkouts", "1.0.0"], statuses["orders", "2.0.0"]) == ("pass", "blocked")
    closed = "select blocked_runs from main.odcs_incidents where node_name = 'payments' and clause = 'cents.minimum'"
    assert story.project.warehouse.sql(f"{closed} and not is_open") == [(2,)]  # one stored, and one new


def test_regenerating_keeps_the_tables_and_the_baseline(story):
    assert not_passed(story.regenerated) == {}
    assert published(story.project) == [(6, 100)] * 3
    assert measurements(story.regenerated)["orders_v2_quality"]["rowCountChange"]["measured"] == 20


def test_protobuf_keeps_its_numbers_and_gives_the_next(new_project):
    project = restore(new_project("duckdb", settings=SETTINGS))
    contract, first = "contracts/orders_v2.odcs.yaml", "      - {name: state,"
    project.write(
        contract, project.read(contract).replace(first, f"      - {{name: note, physicalType: text}}\n{first}")
    )
    project.generate()
    proto = project.read("proto/orders/v2/orders.proto")
    numbers = {name: int(number) for name, number in re.findall(r"(\w+) = ([1-9]\d*)", proto)}
    assert numbers == {"STATE_OPEN": 2, "STATE_PAID": 3, "state": 2, "id": 3, "cents": 4, "note": 5}
    assert re.findall(r"reserved (.*);", proto) == ["1", '"coupon"', "1", '"STATE_LOST"']
