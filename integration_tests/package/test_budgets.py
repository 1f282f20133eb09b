"""What a passing build may cost in macro calls and statements."""

import pytest

from benchmarks.workload import Workload
from harness.costs import costs_of
from harness.project import contract, measurements

ORDERS = """{{ config(materialized='incremental', unique_key='id') }}
select {{ var('id', 1) }} as id, cast({{ var('amount', 1) }} as numeric(12, 2)) as amount, now() as loaded_at"""
COLUMNS = [
    {"name": "id", "physicalType": "integer", "primaryKey": True},
    {"name": "amount", "physicalType": "numeric(12,2)", "logicalTypeOptions": {"minimum": 0}},
    {"name": "loaded_at", "physicalType": "timestamptz", "required": True},
]
LEVELS = [
    {"property": "latency", "value": 1, "unit": "d", "element": "orders.loaded_at"},
    {"property": "completeness", "value": 99, "element": "orders.amount"},
]


@pytest.fixture
def orders(new_project):
    project = new_project("postgres")
    project.write("contracts/orders.yaml", contract("orders", COLUMNS, slaProperties=LEVELS))
    project.write("models/orders.sql", ORDERS)
    project.generate()
    project.dbt("run")
    return project


def test_a_model_with_fifty_passing_checks_makes_at_most_300_macro_calls(project, adapter):
    """Among other models, whose number must not matter."""
    for index in range(6):
        table = Workload(rows=100, variant=index)
        project.write(f"contracts/table_{index}.yaml", table.contract(f"table_{index}", adapter))
        project.write(f"models/table_{index}.sql", "{{ config(materialized='table') }}" + table.model())
    project.generate()
    costs = costs_of(project, "build", "--select", "table_1")
    assert len(measurements(costs.run)["table_1_v1_quality"]) == 50
    assert costs.calls.total() <= 300, costs.calls.most_common()


def test_an_incremental_load_takes_eleven_statements_and_one_for_each_further_test(orders):
    for excluded, tests, budget in (("test_name:freshness test_name:completeness", 2, 11), ("nothing", 4, 13)):
        costs = costs_of(orders, "build", "--vars", f"id: {tests}", "--exclude", excluded)
        assert (len(costs.run.results), len(costs.scans)) == (1 + tests, 1)
        assert len(costs.statements) <= budget, "\n".join(sql[:100] for sql in costs.statements)


def test_tests_that_share_a_scan_keep_their_own_verdicts(orders):
    orders.dbt("run", "--vars", "{id: 2, amount: -1}")
    orders.warehouse.sql("update main.orders set loaded_at = loaded_at - interval '2 days'")
    shared = costs_of(orders, "test", expect=1)
    assert len(shared.scans) == 1
    assert sum("pg_attribute" in sql for sql in shared.statements) == 1
    verdicts = {"completeness": "pass", "drift": "pass", "freshness": "fail", "quality": "fail"}
    assert shared.run.statuses == {f"orders_v1_{test}": verdict for test, verdict in verdicts.items()}
    assert orders.dbt("test", "--threads", "4", expect=1).statuses == shared.run.statuses

    alone = costs_of(orders, "test", "--select", "orders_v1_freshness", expect=1)
    assert "amount" not in alone.scans[0]

    orders.config["data_tests"] = {"shop": {"orders_v1_quality": {"+where": "id = 1"}}}
    orders.configure()
    limited = costs_of(orders, "test", expect=1)
    assert limited.run.statuses == {**shared.run.statuses, "orders_v1_quality": "pass"}
    assert len(limited.scans) == 2


@pytest.mark.parametrize(
    ("mode", "amount", "budget"), [("block", 1, 14), ("quarantine", 1, 15), ("quarantine", -1, 20)]
)
def test_a_gated_load_takes_few_statements_more(orders, mode, amount, budget):
    orders.configure(on_violation=mode, max_quarantined_percent=100)
    orders.generate()
    orders.dbt("run")
    excluded = "test_name:freshness test_name:completeness"
    costs = costs_of(orders, "build", "--vars", f"{{id: 2, amount: {amount}}}", "--exclude", excluded)
    assert len(costs.statements) <= budget, "\n".join(sql[:100] for sql in costs.statements)


def test_duckdb_counts_small_and_large_keys_apart_and_misses_no_repeat(new_project):
    project, edge = new_project("duckdb", models={"+materialized": "table"}), 2**25
    keys = [-1, 0, 1, edge - 1, edge, edge + 1, "null"]
    rows = ", ".join(f"({key}, {key if index < len(keys) else 'null'})" for index, key in enumerate(keys * 2))
    select = "select twice::bigint as twice, once::bigint as once"
    project.write("models/keys.sql", f"{select} from (values {rows}) as given(twice, once)")
    columns = [{"name": name, "physicalType": "bigint", "unique": True} for name in ("twice", "once")]
    project.write("contracts/keys.yaml", contract("keys", columns))
    project.generate()
    costs = costs_of(project, "build", expect=1)
    assert "bitstring_agg" in costs.scans[0]
    found = measurements(costs.run)["keys_v1_quality"]
    assert (found["twice.unique"]["measured"], found["once.unique"]["measured"]) == (6, 0)
