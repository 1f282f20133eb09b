"""A SQL rule that counts the rows which meet a condition is checked row by row."""

import pytest

from harness.costs import costs_of
from harness.loads import DAY, ID, add_model, incremental, load, rows_of, show_rows
from harness.project import measurements
from harness.systems import on

COLUMNS = (ID, {"name": "amount", "physicalType": "integer"}, DAY)
GOOD = [(number, 10, 1) for number in range(1, 5)]


def rule(id_, condition, **more):
    return {"id": id_, "type": "sql", "query": f"select count(*) from {{object}} o where {condition}", **more}


LATE = rule(
    "late", "o.amount -- a comment\n< o.day", mustBe=0, description="An amount is {{ never }} below its ${day}."
)


def add_orders(project, name, *rules, **keywords):
    add_model(project, name, columns=COLUMNS, keys={"table": {"quality": list(rules)}}, **keywords)


def test_rules_share_a_scan_and_a_rejected_one_hides_no_other(project):
    rules = [
        LATE,
        rule("misspelt", "amuont < 0"),
        rule("holds", "amount > 100"),
        rule("few", "amount < 10", mustBeLessThan=2),
        rule("bad_cast", "cast('x' || amount as integer) < 0"),
    ]
    add_orders(project, "orders", *rules)
    add_orders(project, "sound", *rules[::2][:2], rules[3])
    add_orders(project, "filtered", LATE, filter="id < 6")
    add_orders(project, "tolerated", LATE)
    tolerance = {"model": "tolerated", "clause": "late", "max_rows": 2, "expires": "2999-01-01", "reason": "Known"}
    project.configure(tolerances=[tolerance])
    load(project, [*GOOD, (5, None, 1), (6, 1, 2), (7, 3, 4)])
    project.generate()
    costs = costs_of(project, "build", expect=1)

    found = measurements(costs.run)
    assert {id_: (each["status"], each["measured"]) for id_, each in found["orders_v1_rules"].items()} == {
        "late": ("fail", 2),
        "misspelt": ("fail", None),
        "holds": ("pass", 0),
        "few": ("fail", 2),
        "bad_cast": ("fail", None),
    }
    assert "rejects this rule's SQL" in found["orders_v1_rules"]["misspelt"]["message"]
    assert (
        "sound 1.0.0: 2 rows match `amount < day` (An amount is {{ never }} below its $ {day}),"
        " the contract promises 0 (owner: checkout) [late]"
    ) in costs.run.output
    assert sum("sound" in sql and "amount" in sql for sql in costs.scans) == 1
    assert (costs.run.statuses["filtered_v1_rules"], costs.run.statuses["tolerated_v1_rules"]) == ("pass", "warn")

    shown = show_rows(project, "{model: orders, clause: late}")
    assert "| 6 | 1 | 2" in shown and "| 7 | 3 | 4" in shown and "2 offending row(s)" in shown
    assert "amuont" in show_rows(project, "{model: orders, clause: misspelt}", expect=1)


@pytest.mark.parametrize("system", on("duckdb", "postgres", "dbt-v2"))
def test_the_gate_holds_and_replays_a_rule_s_rows(new_project, system):
    project = new_project(system, settings={"on_violation": "quarantine", "max_quarantined_percent": 50})
    add_orders(project, "orders", LATE, config=incremental("delete+insert", "id"), scope="batch")
    project.generate()
    load(project, [*GOOD, (5, 1, 2)])
    assert project.dbt("build").statuses["orders_v1_rules"] == "warn"
    assert rows_of(project, "orders") == GOOD
    assert rows_of(project, "orders__quarantine", "id, odcs_clauses") == [(5, "late")]

    project.warehouse.sql("update main.orders__quarantine set amount = 2")
    project.warehouse.sql("update main.orders set amount = 0 where id = 1")  # an old row, which a batch does not see
    load(project, [(6, 10, 1)])
    assert project.dbt("build", "--vars", "odcs_replay: orders").statuses["orders_v1_rules"] == "pass"
    assert rows_of(project, "orders", "id") == [(number,) for number in range(1, 7)]


def test_fewer_than_one_row_is_none(project):
    project.configure(on_violation="quarantine", max_quarantined_percent=50)
    add_orders(project, "orders", rule("late", "o.amount < o.day", mustBeLessThan=1))
    share = {"metric": "nullValues", "unit": "percent", "mustBeLessThan": 1}
    add_model(project, "shares", columns=(*COLUMNS[:2], {**DAY, "quality": [share]}))
    project.generate()
    load(project, [*GOOD, (5, 1, 2), (6, 10, None)])
    run = project.dbt("build", expect=1)
    assert rows_of(project, "orders__quarantine", "id, odcs_clauses") == [(5, "late")]
    assert run.statuses["shares.v1"] == "error"


def test_the_gate_names_a_rejected_rule_and_publishes_nothing(project):
    project.configure(on_violation="block")
    names = {"misspelt": "amuont < 0", "bad_cast": "cast('x' || amount as integer) < 0"}
    for name in names:
        add_orders(project, name, LATE, config={"materialized": "table"})
    load(project, GOOD)
    project.generate()
    project.dbt("run")

    for name, condition in names.items():
        rules = LATE, rule(name, condition, severity="warning"), rule("holds", "amount > 100")
        add_orders(project, name, *rules, config={"materialized": "table"})
    load(project, GOOD[:1])
    project.generate()
    run = project.dbt("run", expect=1)
    for name in names:
        assert f"the warehouse rejects the SQL of the rule {name}." in run.result(f"{name}.v1")["message"]
        assert rows_of(project, name) == GOOD
