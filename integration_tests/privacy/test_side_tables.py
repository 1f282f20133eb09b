"""Who can read quarantined and rejected rows, with real roles, after default privileges gave them to everyone."""

import uuid

import pytest

from harness.loads import AMOUNT, DAY, ID, add_model, incremental, load
from harness.systems import on

SECRET = (ID, AMOUNT, {**DAY, "tags": ["pii"]})
MERGED = incremental("delete+insert", "id")


@pytest.mark.parametrize("system", on("postgres", "redshift"))
def test_side_tables_lose_the_readers_that_their_model_loses(new_project, system):
    project = new_project(system, settings={"max_quarantined_percent": 60, "on_violation": "quarantine"})
    sql, schema = project.warehouse.sql, project.warehouse.schema
    kept, removed, loader, group = roles = [f"{name}_{uuid.uuid4().hex[:8]}" for name in ("a", "b", "c", "d")]
    sql("; ".join(f"create role {role} {'login' * (role != group)}" for role in roles))
    sql(f"alter default privileges grant select on tables to {', '.join(roles)}, public")

    def readers(table):
        return {
            role for role in roles if sql(f"select has_table_privilege('{role}', '{schema}.{table}', 'select')")[0][0]
        }

    def build(*named):
        config = {**MERGED, "grants": {"select": list(named), "insert": [loader]}}
        add_model(project, "plain", config=config)
        add_model(project, "blocked", config=config, on_violation="block")
        add_model(project, "by_hand", config=MERGED, columns=SECRET)
        project.generate()
        project.dbt("run", expect=1)

    load(project, [(1, 5, 1), (2, -5, 1)])
    build(kept, removed)
    assert readers("plain__quarantine") == readers("blocked__rejected") == {kept, removed}
    assert readers("by_hand__quarantine") == set(roles)

    sql(f"revoke all on {schema}.by_hand from {removed}, {group}, public")
    sql(f"revoke all on {schema}.plain from public")  # dbt's own revoke fails on PUBLIC
    load(project, [(3, 5, 1), (4, -5, 1)])
    build(kept)
    assert readers("plain__quarantine") == readers("blocked__rejected") == {kept}
    assert readers("by_hand__quarantine") == {kept, loader}


@pytest.mark.parametrize("system", on("postgres"))
def test_held_rows_lose_their_readers_after_the_model_becomes_a_view(new_project, system):
    project = new_project(system, settings={"max_quarantined_percent": 60})
    sql, role = project.warehouse.sql, f"a_{uuid.uuid4().hex[:8]}"
    sql(f"create role {role}; alter default privileges grant select on tables to {role}")
    load(project, [(1, 5, 1), (2, -5, 1)])
    for materialized, mode, readers in (("table", "quarantine", [role]), ("view", "fail", [])):
        config = {"materialized": materialized, "grants": {"select": readers}}
        add_model(project, "orders", config=config, columns=SECRET, on_violation=mode)
        project.generate()
        project.dbt("run")
        assert sql(f"select has_table_privilege('{role}', 'main.orders__quarantine', 'select')") == [(bool(readers),)]
