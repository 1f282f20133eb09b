import json

from harness.asking import ask
from harness.project import contract, measurements, options

DIGITS = " union all ".join(f"select {digit} as d" for digit in range(10))
NUMBERS = f"(select 100 * a.d + 10 * b.d + c.d as i from ({DIGITS}) as a, ({DIGITS}) as b, ({DIGITS}) as c) as numbers"
ORDERS = f"""
{{% set text = dbt.type_string() %}}
select cast(i {{{{ var('key', '') }}}} as bigint) as order_id, cast(mod(i, 7) + {{{{ var('shift', 0) }}}} as bigint) as customer_id,
    cast(case when mod(i, 3) = 0 then '{{{{ var('code', 'null') }}}}' else 'paid' end as {{{{ text }}}}) as status,
    cast((1 + mod(i, 37)) * {{{{ var('unit', 1) }}}} as decimal(12,2)) as amount,
    cast(case when mod(i, {{{{ var('gaps', 20) }}}}) > 0 then 'n' || cast(i as {{{{ text }}}}) || '@example.com' end as {{{{ text }}}}) as contact,
    cast(case when mod(i, 2) = 0 then 'hush-a' else 'hush-b' end as {{{{ text }}}}) as clinic, cast(987654 + mod(i, 2) as bigint) as wage,
    cast({{{{ dbt.dateadd('hour', '(i - 1000)', dbt.current_timestamp()) }}}} as timestamp) as loaded_at
from {NUMBERS} order by i
"""  # noqa: E501
TYPES = {"order_id": "bigint", "customer_id": "bigint", "status": "text", "amount": "decimal(12,2)", "contact": "text"}
TYPES |= {"clinic": "text", "wage": "bigint", "loaded_at": "timestamp"}
LABELS = {"clinic": {"classification": "restricted"}, "wage": {"tags": ["pii"]}}


def test_what_is_written_holds_for_the_table_and_stops_each_fault(new_project, adapter):
    project = new_project(adapter, settings={"compatibility": "forward", "constraints": False})
    properties = [{"name": name, "physicalType": type_, **LABELS.get(name, {})} for name, type_ in TYPES.items()]
    key = [{"name": "id", "physicalType": "bigint", "unique": True}]
    project.write("contracts/orders.yaml", contract("orders", properties, apiVersion="v3.2.0"))
    project.write("contracts/customers.yaml", contract("customers", key))
    project.write(
        "contracts/lines.yaml", contract("lines", properties[:2], customProperties=options(filter="order_id < 20"))
    )
    project.write("models/orders.sql", ORDERS)
    project.write("models/customers.sql", f"select cast(d as bigint) as id from ({DIGITS}) as digits")
    project.write(
        "models/lines.sql",
        "select cast(i / 5 as bigint) as order_id, cast(mod(i, 5) as bigint) as customer_id from " + NUMBERS,
    )
    project.generate()
    project.dbt("run")
    project.write("logs/dbt.log", "")

    said = json.loads(ask(project, "suggest", "orders", "customers", "lines", "--write", "--format", "json"))
    found = {
        (*each["columns"], each["keyword"]): each["value"] for each in said["suggestions"] if each["node"] == "orders"
    }
    assert found == {
        **{(name, "required"): True for name in TYPES if name != "contact"},
        ("order_id", "unique"): True,
        ("customer_id", "relationship"): "customers.id",
        ("status", "enum"): ["null", "paid"],
        ("amount", "minimum"): 0,
        ("amount", "maximum"): 200,
        ("contact", "completeness"): 80,
        ("contact", "format"): "email",
        ("loaded_at", "latency"): 2,
        ("loaded_at", "anomalies"): True,
    }
    assert [each["rule"] for each in said["diagnostics"]] == ["too-few-rows"]
    assert any(each["node"] == "lines" and "in 1,000 rows" not in each["evidence"] for each in said["suggestions"])
    log = project.read("logs/dbt.log")
    assert "hush-" not in log and "98765" not in log
    assert (
        log.count(".orders) as odcs_scanned") + log.count('"orders") as odcs_scanned') == 6
    )  # one is for its likely parent

    faults = {"key": "* 0", "shift": 5, "code": "lost", "unit": -100, "gaps": 3}
    assert set(project.dbt("test").statuses.values()) == {"pass"}
    results = measurements(project.dbt("build", "--select", "orders", "--vars", json.dumps(faults), expect=1))
    failed = {clause for test in results.values() for clause, each in test.items() if each["status"] == "fail"}
    assert {clause.partition(".")[0] for clause in failed} == {"order_id", "customer_id", "status", "amount", "contact"}
