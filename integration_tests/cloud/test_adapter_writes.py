"""Incremental strategies whose real adapter does not write the selected rows as they are."""

import pytest

from harness.loads import AMOUNT, DAY, ID, add_model, incremental, load, rows_of
from harness.systems import on


@pytest.mark.parametrize("system", on("snowflake", "databricks"))
def test_a_strategy_that_inserts_by_position_swaps_no_values(new_project, system):
    project = new_project(system)
    config = incremental("replace_where", incremental_predicates=["day = 3"])
    config = incremental("insert_overwrite", tmp_relation_type="view") if system == "snowflake" else config
    add_model(project, "plain", config=config, columns=(DAY, AMOUNT, ID))
    project.generate()
    load(project, [(1, 5, 3)])
    project.dbt("run")
    add_model(project, "gated", config=config, columns=(DAY, AMOUNT, ID), on_violation="block")
    load(project, [(2, 7, 3)])
    project.dbt("run", "--select", "plain")
    project.generate()
    for _ in range(2):
        project.dbt("run", "--select", "gated")
    assert rows_of(project, "plain") == rows_of(project, "gated") == [(2, 7, 3)]


@pytest.mark.parametrize("system", on("bigquery", "databricks"))
def test_a_held_row_that_dbt_would_drop_is_not_replayed(new_project, system):
    project = new_project(system, settings={"max_quarantined_percent": 90, "on_violation": "quarantine"})
    schema = project.warehouse.schema
    partition = {"field": "day", "data_type": "date", "copy_partitions": True}
    config = incremental("insert_overwrite", partition_by=partition, partitions=["date '2030-01-02'"])
    if system == "databricks":
        config = incremental("delete+insert", "id", incremental_predicates=["day = date '2030-01-02'"])
    add_model(project, "orders", columns=(ID, AMOUNT, {**DAY, "physicalType": "date"}))
    select = f"select id, amount, cast(concat('2030-01-0', cast(day as string)) as date) as day from {schema}.raw"
    project.write("models/orders.sql", f"{{{{ config({config}) }}}}\n{select}")
    project.generate()
    load(project, [(1, 5, 1), (2, -5, 1), (3, -5, 2)])
    project.dbt("run")

    project.warehouse.sql(f"update {schema}.orders__quarantine set amount = 7 where true")
    load(project, [(4, 5, 2), (5, -50, 1)])
    replay = project.dbt("run", "--vars", "odcs_replay: orders").output
    assert "and published 1" in replay and "1 held row(s) were not replayed, as dbt writes only" in replay, replay
    assert (rows_of(project, "orders", "id"), rows_of(project, "orders__quarantine", "id")) == (
        [(1,), (3,), (4,)],
        [(2,)],
    )
