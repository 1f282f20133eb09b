"""For random loads, the gate's verdict is the verdict on the table that plain dbt builds from them."""

import random
from collections import Counter

import pytest

from harness.loads import AMOUNT, DAY, ID, add_model, incremental, load, rows_of, stages_of
from harness.systems import RELEASES, on

RECENT = {"incremental_predicates": ["DBT_INTERNAL_DEST.day > 1"]}
STRATEGIES = {
    "append": incremental("append"),
    "default": incremental(None, "id"),
    "merge": incremental("merge", "id"),
    "merge_pair": incremental("merge", ["id", "day"]),
    "merge_recent": incremental("merge", "id", **RECENT),
    "by_day": incremental("delete+insert", "day"),
    "by_pair": incremental("delete+insert", ["id", "day"]),
    "by_recent": incremental("delete+insert", "id", incremental_predicates=["day > 1"]),
}
ON_SPARK = {
    "append": incremental("append"),
    "by_day": incremental("insert_overwrite", partition_by="day"),
    "overwrite": incremental("insert_overwrite"),
}
MOST_ROWS = 8
KEYS = {"table": {"quality": [{"metric": "rowCount", "mustBeLessOrEqualTo": MOST_ROWS}]}}
FIRST = [(1, 10, 1), (2, 20, 1), (3, 30, 2), (4, 40, 2)]


def random_load(chance):
    """A merge refuses a load that repeats a key, so the repeats here are of old keys."""
    ids = chance.sample(range(1, 12), chance.choice([0, 1, 2, 2, 3]))
    return [(id_, -1 if chance.random() < 0.1 else chance.randrange(99), chance.randint(1, 3)) for id_ in ids]


def breaches(table):
    return {
        clause
        for clause, is_breached in {
            "primaryKey": max(Counter(row[0] for row in table).values(), default=1) > 1,
            "amount.minimum": any(row[1] < 0 for row in table),
            "rowCount": len(table) > MOST_ROWS,
        }.items()
        if is_breached
    }


@pytest.mark.parametrize("system", on("duckdb", "postgres", "trino", "spark", *RELEASES))
def test_the_gate_agrees_with_the_table_that_plain_dbt_builds(new_project, system):
    is_slow = system not in ("duckdb", "postgres")
    strategies = ON_SPARK if system == "spark" else STRATEGIES
    if system == "trino":
        strategies = {name: STRATEGIES[name] for name in ("default", "merge_recent", "by_day")}
    models = {"+file_format": "parquet"} if system == "spark" else {}
    project = new_project(system, settings={"on_violation": "block", "constraints": False}, models=models)
    schema, chance, seen = project.warehouse.schema, random.Random(14), Counter()
    for index, (name, config) in enumerate(strategies.items()):
        scope = ("table", "batch")[(index + (system == "postgres")) % 2]
        add_model(project, name, config=config, columns=(ID, AMOUNT, DAY), keys=KEYS, scope=scope)
        project.write(f"models/{name}_plain.sql", project.read(f"models/{name}.sql"))
    project.generate("--strict")
    load(project, FIRST)
    project.dbt("run")

    for _ in range(2 if is_slow else 7):
        before = {name: rows_of(project, name) for name in strategies}
        load(project, rows := random_load(chance) if seen else [(1, 11, 2), (9, 90, 3)])
        run = project.dbt("run", expect=None)
        for name in strategies:
            plain, message = rows_of(project, f"{name}_plain"), run.result(f"{name}.v1")["message"]
            named = {clause for clause in ("primaryKey", "amount.minimum", "rowCount") if f"[{clause}" in message}
            assert named == breaches(plain), (name, before[name], rows, message)
            assert rows_of(project, name) == (before[name] if named else plain), (name, rows)
            seen.update(named or ["published"])
            if named:
                project.warehouse.sql(f"drop table {schema}.{name}_plain")
                layout = "using parquet partitioned by (day)" * (system == "spark" and name == "by_day")
                project.warehouse.sql(f"create table {schema}.{name}_plain {layout} as select * from {schema}.{name}")
    assert stages_of(project) == set()
    assert set(seen) >= {"published", "primaryKey", *(() if is_slow else ("amount.minimum", "rowCount"))}
