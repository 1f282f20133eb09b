"""Promises about change: the gate compares a build's rows with the published ones."""

import random
import re
from collections import Counter

import pytest

from harness.costs import costs_of
from harness.loads import DAY, ID, add_model, incremental, load, rows_of, show_rows
from harness.project import contract, measurements, options
from harness.systems import CLOUDS, on

# `amount` serves as a status, and `day` never changes.
ARROWS = {1: [2, 9], 2: [3], 3: [4], 4: [3]}
MOVES = {(1, 2), (1, 3), (1, 4), (1, 9), (2, 3), (2, 4), (3, 4), (4, 3)}
STATUS = {"name": "amount", "physicalType": "integer", "customProperties": options(transitions=ARROWS)}
COLUMNS = (ID, STATUS, {**DAY, "customProperties": options(immutable=True)})
STRATEGIES = {
    "table": {"materialized": "table"},
    "merge": incremental("merge", "id"),
    "by_id": incremental("delete+insert", "id"),
    "by_group": incremental("delete+insert", "grp"),
    "append": incremental("append"),
}
FIRST = [(1, 1, 1), (2, 1, 1), (3, 2, None), (4, None, 2), (5, 3, 2), (6, 9, 2)]


def add_grouped(project, name, config, **chosen):
    """Its rows are in three groups, by their id."""
    add_model(project, name, config=config, columns=(*COLUMNS, {"name": "grp", "physicalType": "integer"}), **chosen)
    project.write(f"models/{name}.sql", project.read(f"models/{name}.sql").replace(" from", ", id % 3 as grp from"))


def faults(strategy, table, row):
    if (old := table.get(row[0])) is None:
        return set()
    found = {
        "amount.transitions": old[1] is not None and old[1] != row[1] and (old[1], row[1]) not in MOVES,
        "day.immutable": old[2] is not None and old[2] != row[2],
        "primaryKey": strategy == "append",
    }
    return {clause for clause, is_broken in found.items() if is_broken}


def expected(strategy, mode, table, rows):
    """The clauses that a build breaches, whether it is blocked, and the table afterwards, by id."""
    breached = {clause for row in rows for clause in faults(strategy, table, row)}
    passing = [row for row in rows if mode == "block" or not faults(strategy, table, row)]
    groups = {"table": {0, 1, 2}, "by_group": {row[0] % 3 for row in passing}}.get(strategy, set())
    deletes = any(id_ % 3 in groups and id_ not in {row[0] for row in rows} for id_ in table)
    is_blocked = deletes or (mode == "block" and bool(breached))
    after = table if is_blocked else table | {row[0]: row for row in passing}
    return breached | ({"deletes"} if deletes else set()), is_blocked, after


def random_load(chance, table):
    rows = []
    for id_, status, day in [*table.values(), (max(table) + 1, 4, 1)]:
        status = chance.choice([1, 2, 3, 4, 9, None]) if chance.random() < 0.2 else status
        rows.append((id_, status, chance.choice([1, 2, None]) if chance.random() < 0.1 else day))
    return [row for row in rows if chance.random() > 0.06]


@pytest.mark.parametrize("system", on("duckdb", "postgres", "dbt-v2"))
def test_the_gate_agrees_with_a_plain_model_on_random_loads(new_project, system):
    project = new_project(system, settings={"max_quarantined_percent": 100})
    strategies = [name for name in STRATEGIES if (name, system) != ("merge", "dbt-v2")]
    models = {f"{name}_{mode}": (name, mode) for name in strategies for mode in ("block", "quarantine")}
    for index, (name, (strategy, mode)) in enumerate(models.items()):
        scope = {} if strategy == "table" else {"scope": ("table", "batch")[(index + (system == "postgres")) % 2]}
        add_grouped(project, name, STRATEGIES[strategy], on_violation=mode, deletes="forbid", **scope)
    project.generate("--strict")
    load(project, FIRST)
    project.dbt("run")

    tables = {name: {row[0]: row for row in FIRST} for name in models}
    chance, seen = random.Random(7 + (system == "postgres")), Counter()
    for _ in range(2 if system == "dbt-v2" else 5):
        load(project, rows := random_load(chance, tables["table_quarantine"]))
        run = project.dbt("run", expect=None)
        for name, (strategy, mode) in models.items():
            breached, is_blocked, tables[name] = expected(strategy, mode, tables[name], rows)
            result = run.result(f"{name}.v1")
            assert result["status"] == ("error" if is_blocked else "success"), (name, rows, result["message"])
            named = set(re.findall(rf"{name} 1.0.0: .*? \[([\w.]+)", run.output))
            assert named - {"deletes"} == breached - {"deletes"} and (not is_blocked or breached <= named), (name, rows)
            assert rows_of(project, name) == sorted(tables[name].values(), key=str), (name, rows)
            seen.update((clause, is_blocked) for clause in breached)
    if system != "dbt-v2":
        assert {("deletes", True), ("amount.transitions", False), ("day.immutable", False)} <= set(seen)


ORDERS = [
    {"name": "id", "physicalType": "integer", "primaryKey": True},
    {
        "name": "status",
        "physicalType": "varchar",
        "customProperties": options(transitions={"placed": ["paid"], "paid": ["shipped"]}),
    },
    {
        "name": "tier",
        "physicalType": "varchar",
        "classification": "pii",
        "customProperties": options(transitions={"secret_a": ["secret_b"]}),
    },
]
GROWS = {
    "id": "grows",
    "type": "sql",
    "query": "select (select count(*) from {object}) - count(previous.id) from {previous}",
    "mustBeGreaterOrEqualTo": 0,
}
ORDERS_SQL = """{% for id, status, tier in var('rows') %}
select {{ id }} as id, cast({{ "'" ~ status ~ "'" if status else 'null' }} as {{ dbt.type_string() }}) as status,
  cast('secret_{{ tier }}' as {{ dbt.type_string() }}) as tier {{ 'union all' if not loop.last }}
{% endfor %}"""
PUBLISHED = "rows: [[1, shipped, b], [2, shipped, a], [3, paid, a], [4, placed, a], [5, placed, a]]"
BACKWARDS = "rows: [[1, placed, a], [2, placed, a], [3, null, a], [4, shipped, b]]"


def add_orders(project, **chosen):
    document = contract("orders", ORDERS, table={"quality": [GROWS]}, customProperties=options(**chosen))
    project.write("contracts/orders.yaml", document)
    project.write("models/orders.sql", "{{ config(materialized='table') }}" + ORDERS_SQL)
    project.config["vars"] = {"rows": [[0, "placed", "a"]]}
    project.configure(max_quarantined_percent=100)
    project.generate()


@pytest.mark.parametrize("system", on("duckdb", "postgres", "dbt-v2", "trino", *CLOUDS))
def test_a_blocked_build_names_the_moves_and_shows_old_values(new_project, system):
    project = new_project(system)
    add_orders(project, on_violation="block", deletes="forbid")
    first = measurements(project.dbt("build", "--vars", PUBLISHED))
    assert {each["status"] for test in ("changes", "grows") for each in first[f"orders_v1_{test}"].values()} == {"pass"}

    blocked = project.dbt("build", "--vars", BACKWARDS, expect=1).output
    for words in (
        "status moved from shipped to placed in 2 rows and from paid to null in 1 row, the contract promises only",
        "tier moved in a way that is not allowed in 1 row",
        "1 published row is missing, the contract promises that none is deleted",
        "the query returned -1, the contract promises at least 0",
    ):
        assert words in blocked
    shown = show_rows(project, "{model: orders}").lower()
    assert "| id | status | status (published) | tier" in shown and "| 2 | placed | shipped | ***" in shown
    assert "| 1 | placed | *** | ***" in shown and "| 5 | placed | ***" in shown
    assert "secret_" not in blocked + "".join(re.findall(r"(?m)^[|].*", shown))
    assert rows_of(project, "orders", "id, status")[0] == (1, "shipped")


@pytest.mark.parametrize("adapter", on("duckdb", "dbt-v2"))
def test_a_held_row_keeps_its_old_copy_and_a_restatement_can_be_accepted(project):
    add_orders(project, on_violation="quarantine")
    project.dbt("build", "--vars", PUBLISHED)
    backwards = PUBLISHED.replace("2, shipped", "2, placed")
    run = project.dbt("build", "--vars", backwards)
    assert run.statuses["orders_v1_changes"] == "warn"
    assert "status moved from shipped to placed in 1 row" in run.output
    assert (2, "shipped") in rows_of(project, "orders", "id, status")
    assert "| 2 | placed | shipped | ***" in show_rows(project, "{model: orders, clause: status.transitions}")

    # A test on its own has nothing to compare, so it leaves the gate's results as they are.
    assert set(measurements(project.dbt("test"))) == {"orders_v1_drift", "orders_v1_quality"}
    accept = "odcs_accept: {model: orders, clause: status.transitions, reason: Restated}"
    assert "Restated" in project.dbt("build", "--full-refresh", "--vars", f"{{{backwards}, {accept}}}").output
    assert (2, "placed") in rows_of(project, "orders", "id, status")


@pytest.mark.parametrize("adapter", ["postgres"])
def test_what_a_strategy_or_a_hook_does_to_the_comparison(project):
    project.configure(on_violation="block")
    configs = {
        "refreshed": incremental("delete+insert", "id"),
        "keeps_day": incremental("merge", "id", merge_exclude_columns=["day"]),
        "hooked": incremental("append", pre_hook="{% if is_incremental() %} delete from {{ this }} {% endif %}"),
    }
    for name, config in configs.items():
        add_model(project, name, config=config, columns=COLUMNS, deletes="forbid")
    add_model(project, "filtered", config=STRATEGIES["table"], columns=COLUMNS, deletes="forbid", filter="id < 5")
    project.generate()
    load(project, FIRST)
    run = project.dbt("run", expect=1)
    assert "a pre-hook changes the table before the gate can compare" in run.result("hooked.v1")["message"]

    load(project, [*FIRST[:4], (5, 3, 1)])
    run = project.dbt("run", "--exclude", "hooked", expect=1)
    assert run.statuses == {"refreshed.v1": "error", "keeps_day.v1": "success", "filtered.v1": "success"}
    load(project, FIRST[:5])
    run = project.dbt("run", "--select", "refreshed", "--full-refresh", expect=1)
    assert "1 published row is missing" in run.output
    for more in ("", ", full_refresh: true"):  # An alert's command does not know how the model was built.
        assert "| 6 | 9 | 2" in show_rows(project, f"{{model: refreshed, clause: deletes{more}}}")


@pytest.mark.parametrize("adapter", ["duckdb", "postgres"])
def test_each_microbatch_is_compared(project, adapter):
    key = "id" if adapter == "postgres" else None
    config = incremental("microbatch", key, event_time="at_", begin="2024-01-01", batch_size="day")
    columns = [*COLUMNS, {"name": "at_", "physicalType": "timestamptz"}]
    add_model(project, "orders", config=config, columns=columns, deletes="forbid", on_violation="block")
    select = "select *, timestamptz '2024-01-01 12:00:00+00' + (id % 2) * interval '1 day' as at_ from main.raw"
    project.write("models/events.sql", "{{ config(materialized='table', event_time='at_') }}" + select)
    project.write("models/orders.sql", f"{{{{ config({config}) }}}} select * from {{{{ ref('events') }}}}")
    project.generate()
    days = ("--event-time-start", "2024-01-01", "--event-time-end", "2024-01-03")
    load(project, FIRST)
    project.dbt("build", *days)

    load(project, [(2, 1, 7) if row[0] == 2 else row for row in FIRST])  # in the first batch
    for flags in ((), ("--full-refresh",)):
        assert "day changed in 1 row" in project.dbt("run", *days, *flags, expect=1).output
    load(project, FIRST[:5])
    flags = ("--full-refresh",) * (adapter == "postgres")  # whose microbatch is a merge
    assert "1 published row is missing" in project.dbt("run", *days, *flags, expect=1).output
    assert rows_of(project, "orders") == FIRST


def test_they_share_one_join_that_reads_only_the_batch_s_keys(new_project):
    project = new_project("postgres", settings={"on_violation": "block"})
    add_model(project, "orders", config=STRATEGIES["merge"], columns=COLUMNS, deletes="forbid", scope="batch")
    project.generate()
    load(project, FIRST)
    project.dbt("run")
    project.warehouse.sql("insert into main.orders select n, 1, 1 from generate_series(7, 200000) as n; analyze")
    [join] = [sql for sql in costs_of(project, "run").scans if "odcs_copy" in sql]
    stage = re.search(r'"main"[.]"[^"]*odcs[^"]*"', join)[0].partition(".")[2]
    plan = project.warehouse.sql(f"explain {join.replace(stage, 'raw')}")
    assert not [line for (line,) in plan if "Seq Scan on orders" in line], plan
