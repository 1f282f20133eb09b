"""The operation `compare`, on two versions and on a table that stands for production's."""

import json

import pytest

from dbt_odcs.dialects import DIALECTS
from dbt_odcs.odcs.types import parse_type
from exporting import column
from harness.project import contract, options
from harness.systems import on

KEY = column("order_id", "bigint", id="key", primaryKey=True)
EMAIL = column("email", id="who", classification="restricted")
OLD = [KEY, column("status", id="state"), column("revenue_usd", "decimal(12,2)", id="revenue"), EMAIL, column("gone")]
NEW = [
    KEY | {"name": "id"},
    column("Order Status", id="state"),
    column("revenue_cents", "bigint", id="revenue"),
    column("contact", id="who"),
]
OLD_ROWS = [
    (1, "a", 12.5, "MARK1", None),
    (2, None, 7, "MARK2", None),
    (3, None, None, None, None),
    (4, "a", 1, None, "x"),
]
NEW_ROWS = [(1, "a", 1250, "MARK1"), (2, "b", 700, "MARK3"), (3, None, None, None), (5, "a", 100, "MARK4")]


def select(system, properties, rows):
    dialect = DIALECTS.get(system, DIALECTS["duckdb"])

    def cell(described, value):
        type_ = dialect.translate(parse_type(described["physicalType"]))
        name = dialect.identifier(described["name"], " " in described["name"])
        return f"cast({'null' if value is None else repr(value)} as {type_}) as {name}"

    return "\nunion all ".join(f"select {', '.join(map(cell, properties, row))}" for row in rows)


def write_old(project, expression, **top_level):
    revenue = OLD[2] | {"customProperties": options(expression=expression)}
    gone = OLD[4] | {"customProperties": options(expression="null")} if top_level else OLD[4]
    project.write("contracts/orders.yaml", contract("orders", [*OLD[:2], revenue, OLD[3], gone], **top_level))


def two_versions(new_project, system):
    project = new_project(system)
    write_old(project, "revenue_cents / 100.0")
    # dbt v2 does not quote a column under its contract.
    new = [NEW[0], NEW[1] | {"name": "order_status"}, *NEW[2:]] if system == "dbt-v2" else NEW
    project.write("contracts/orders_v2.yaml", contract("orders", new, version="2.0.0"))
    project.write("models/orders.sql", select(system, OLD, OLD_ROWS))
    project.write("models/orders_v2.sql", select(system, new, NEW_ROWS))
    project.generate()
    project.dbt("run", "--log-level-file", "error")  # its SQL holds the rows
    return project


def compare(project, expect=1, **arguments):
    text = json.dumps({"model": "orders", **arguments})
    return project.dbt("run-operation", "dbt_odcs.compare", "--args", text, expect=expect).output


@pytest.mark.parametrize("system", on("duckdb", "postgres", "dbt-v2", "trino", "bigquery", "snowflake"))
def test_two_versions_are_compared_by_key_through_renames(new_project, system):
    project = two_versions(new_project, system)
    output = compare(project, old_version=1).lower().replace("order_status", "order status")
    differences = [
        "by order_id -> id: 3 row(s) in both",
        "added: 1 row(s)\n  | 5\nremoved: 1 row(s)\n  | 4",
        "status -> order status: 1 row(s) changed\n  | 2 | null -> b",
        "email -> contact: 1 row(s) changed\n  | 2 | *** -> ***",
        "not compared, as only",
    ]
    assert "\n".join(differences) in output and "has it: gone\n" in output, output
    assert "MARK" not in project.read("logs/dbt.log") and "mark" not in output


def test_an_adapter_view_that_is_a_hundred_times_off_is_caught(new_project, adapter):
    project = two_versions(new_project, adapter)
    project.warehouse.sql("create schema analytics; create table analytics.orders as select * from main.orders")
    production = {"version": 1, "old_schema": "analytics"}
    assert "No difference" in compare(project, 0, **production)

    (project.root / "models/orders.sql").unlink()
    write_old(project, "revenue_cents", customProperties=options(served_from=2))
    project.generate()
    project.dbt("build")
    allow = ["added", "removed", "status", "email"]
    output = compare(project, **production, allow=allow)
    assert "revenue_usd: 2 row(s) changed\n  | 1 | 12.50 -> 1250.00\n" in output and 'allow: ["' in output
    assert "wrong `expression` is on both sides" in compare(project, 0, old_version=1)
    output = compare(project, 0, **production, allow=allow, columns={"revenue_usd": "revenue_usd / 100 -- cents"})
    assert "added: 1 row(s), allowed" in output and "No other difference" in output

    output = compare(project, **production, columns={"status": "upper(email)"})
    assert "status -> upper(email): 2 row(s) changed\n  | 1 | *** -> ***" in output and "MARK" not in output


def test_what_cannot_be_compared_fails_and_says_why(new_project):
    project = two_versions(new_project, "duckdb")
    project.warehouse.sql("create table main.empty as select * from main.orders_v2 limit 0")
    for arguments, reason in (
        ({}, "Both sides are"),
        ({"columns": ["id"]}, "maps old columns to new ones"),
        ({"old_table": "empty", "allow": "added"}, "No row is in both tables"),
        ({"old_version": 1, "key": "status"}, "null or repeated in 3 row(s)"),
        ({"old_version": 1, "key": ["gone"]}, "do not share the key column `gone`"),
        ({"old_version": 1, "columns": {"revenu": "id"}}, "Did you mean `revenue_usd`?"),
    ):
        assert reason in compare(project, **arguments)
