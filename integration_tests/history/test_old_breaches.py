"""A good batch says nothing of the rows that were there before it."""

import json

import pytest

from harness.history import table
from harness.project import contract, options


@pytest.mark.parametrize(("warehouse", "mend"), [("duckdb", ["test"]), ("postgres", ["build", "--full-refresh"])])
def test_a_breach_outlives_good_batches(new_project, warehouse, mend):
    project = new_project(warehouse, settings={"history": True, "max_quarantined_percent": 100})
    amount = {"name": "amount", "physicalType": "integer", "logicalType": "integer", "required": True}
    amount["logicalTypeOptions"] = {"minimum": 0}
    key = {"name": "id", "physicalType": "text", "primaryKey": True}
    rows = (
        "select cast('a{{ invocation_id }}' as text) as id, 5 as amount"
        " union all select 'b{{ invocation_id }}', {{ var('amount', 6) }}"
    )
    project.write("models/orders.sql", "{{ config(materialized='incremental') }} " + rows)

    def generate(**given):
        project.write("contracts/orders.yaml", contract("orders", [key, amount], customProperties=options(**given)))
        project.generate()

    def standing():
        (row,) = table(project, "odcs_clause_status where clause = 'amount.minimum'")
        (incident,) = table(project, "odcs_incidents where clause = 'amount.minimum'")
        (reported,) = json.loads(project.odcs("report", "--out", "site", "--format", "json").stdout)["contracts"]
        assert reported["published"] == row["published_status"]
        assert incident["is_open"] == (row["published_status"] == "fail")
        return row["status"], row["measured"], row["held_rows"], row["message"]

    generate()
    project.dbt("build", "--vars", "amount: -1", expect=1)
    breach = standing()[3] + "; a build checks only its new rows, so run dbt test once these are fixed"
    generate(on_violation="quarantine", scope="batch")
    project.dbt("build")
    assert standing() == ("fail", 1, None, breach)
    project.dbt("run", "--select", "orders", "--vars", "amount: -2")
    assert standing() == ("fail", 1, 1, breach)
    assert table(project, "odcs_clause_status where clause = 'amount.required'")[0]["status"] == "pass"

    project.warehouse.sql("delete from main.orders where amount < 0")
    project.dbt(*mend)
    assert standing()[:2] == ("pass", 0)
