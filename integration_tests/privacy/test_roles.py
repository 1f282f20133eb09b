"""Real roles on Postgres, where default privileges would give everyone every new table."""

import hashlib
import threading
import uuid
from contextlib import closing, suppress

import psycopg2
import pytest

from harness.loads import incremental
from harness.project import contract, options

SUFFIX = uuid.uuid4().hex[:8]  # roles belong to the whole server
BUILDER, SUPPORT, ANALYST = (f"{name}_{SUFFIX}" for name in ("builder", "support", "analyst"))
ROLES = [{"role": SUPPORT, "access": "read"}, {"role": f"${{ANALYSTS:-{ANALYST}}}", "access": "masked"}]
COLUMNS = [
    {"name": "id", "physicalType": "integer", "primaryKey": True},
    {"name": "age", "physicalType": "integer", "logicalTypeOptions": {"minimum": 0}},
    {
        "name": "email",
        "physicalType": "text",
        "classification": "restricted",
        "customProperties": options(mask="hash"),
        "quality": [{"type": "custom", "engine": "dbt", "implementation": "unique"}],
    },
    {"name": "Phone No", "physicalType": "text", "tags": ["pii"]},
]
# Each commits as early as a user's hook can, and then waits for the reader.
PAUSE = "select pg_sleep(0.1)"
HOOKS = {"pre_hook": {"sql": "select 1", "transaction": False}, "post_hook": ["commit", PAUSE]}
MODELS = {
    "plain": ({}, {"tests": "by_clause"}),
    "hooked": (HOOKS, {}),
    "merged": (incremental("delete+insert", "id"), {}),
    "blocked": ({"post_hook": PAUSE}, {"on_violation": "block"}),
    "sifted": (incremental("delete+insert", "id"), {"on_violation": "quarantine", "holding_schema": "held"}),
}


def as_role(project, role, statement):
    with closing(project.warehouse.connect(role)) as connection, connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else []


def watch(project, seen, stop):
    """Reads every table and view that the analyst may, over and over."""
    listed = """select cast(cast(oid as regclass) as text) from pg_class where relkind in ('r', 'v') and oid > 16383
        and has_any_column_privilege(oid, 'select')"""
    with closing(project.warehouse.connect(ANALYST)) as connection, connection.cursor() as cursor:
        cursor.execute("set lock_timeout = 20")
        while not stop.wait(0.02):
            cursor.execute(listed)
            for (table,) in cursor.fetchall():
                with suppress(psycopg2.Error):
                    cursor.execute(f"select * from {table}")
                    seen.add((table, "marker" in str(cursor.fetchall())))


@pytest.fixture(scope="module")
def shop(new_project):
    project = new_project("postgres", settings={"max_quarantined_percent": 50, "hash_key_table": "secrets.hash_key"})
    warehouse = project.warehouse
    warehouse.sql("; ".join(f"create role {role} login" for role in (BUILDER, SUPPORT, ANALYST)))
    warehouse.sql(f"grant create on database {warehouse.database} to {BUILDER}; alter schema main owner to {BUILDER}")
    project.write(
        "profiles.yml", {"shop": {"target": "dev", "outputs": {"dev": {**warehouse.profile, "user": BUILDER}}}}
    )
    as_role(
        project,
        BUILDER,
        f"""create schema secrets;
        create table secrets.hash_key as select concat(gen_random_uuid(), gen_random_uuid()) as secret;
        create table main.raw as select n as id, n as age, 'marker' || n % 3 as email, text 'marker' as "Phone No"
          from generate_series(1, 3) as n;
        grant usage on schema main, secrets to public;
        alter default privileges grant usage on schemas to public;
        alter default privileges grant select on tables to public;
        alter default privileges in schema main grant all on tables to {ANALYST}""",
    )
    for name, (config, chosen) in MODELS.items():
        project.write(f"models/{name}.sql", f"{{{{ config({config}) }}}}\n" * bool(config) + "select * from main.raw")
        chosen = options(grant_roles=True, masked_view=True, **chosen)
        project.write(f"contracts/{name}.yaml", contract(name, COLUMNS, roles=ROLES, customProperties=chosen))
    project.generate()

    project.seen, stop = set(), threading.Event()
    reader = threading.Thread(target=watch, args=(project, project.seen, stop))
    reader.start()
    try:
        project.dbt("run")
        project.masked = as_role(project, ANALYST, "select * from main.plain_masked order by id")
        warehouse.sql("insert into main.raw values (4, -1, 'marker1', 'marker')")
        project.built = project.dbt("build", "--store-failures", expect=1)
    finally:
        stop.set()
        reader.join()
    return project


def test_the_reader_of_the_view_never_saw_a_value(shop):
    assert {table for table, has_marker in shop.seen if has_marker} == set()
    assert {f"main.{name}_masked" for name in MODELS} <= {table for table, _ in shop.seen}


@pytest.mark.parametrize(
    "table", [*(f"main.{name}" for name in MODELS), "main.blocked__rejected", "held.sifted__quarantine"]
)
def test_the_tables_hold_the_values_and_refuse_that_reader(shop, table):
    assert as_role(shop, BUILDER, f"select 1 from {table} where email like 'marker%'")
    with pytest.raises(psycopg2.errors.InsufficientPrivilege, match="for table"):
        as_role(shop, ANALYST, f"select email from {table}")


def test_stored_failures_are_masked_or_not_stored(shop):
    assert as_role(shop, ANALYST, "select id, email from main_dbt_test__audit.plain_v1_age_minimum") == [(4, "***")]
    (unique,) = (each for each in shop.built.results if ".unique_plain" in each["unique_id"])
    assert unique["status"] == "fail"
    assert not shop.warehouse.sql("select 1 from pg_tables where tablename like 'unique%'")


def test_a_role_that_may_read_gets_the_values(shop):
    for name in MODELS:
        assert ("marker1",) in as_role(shop, SUPPORT, f"select email from main.{name}")


def test_the_view_outlives_a_build_whose_failed_test_skipped_it(shop):
    assert shop.built.statuses["plain_masked"] == "skipped"
    assert len(as_role(shop, ANALYST, "select * from main.plain_masked")) == 4
    assert not shop.warehouse.sql("select 1 from pg_tables where tablename like '%odcs_old'")


def test_the_view_is_not_taken_for_a_model_without_a_contract(shop):
    linted = shop.odcs("lint", expect=None)
    assert "no-description" in linted.stdout + linted.stderr
    assert "_masked" not in linted.stdout + linted.stderr


def test_the_view_has_a_keyed_hash_and_the_key_is_nowhere(shop):
    ((key,),) = shop.warehouse.sql("select secret from secrets.hash_key")
    hashed = hashlib.sha256(key.encode() + hashlib.sha256(b"marker1").digest()).hexdigest()
    assert shop.masked[0] == (1, 1, hashed, None)
    texts = [
        file.read_text(errors="replace")
        for file in shop.root.rglob("*")
        if file.is_file() and "dbt_packages" not in file.parts
    ]
    texts += [
        str(as_role(shop, ANALYST, each))
        for each in ("select definition from pg_views", "explain (analyze, verbose) select * from main.blocked_masked")
    ]
    assert not [text for text in texts if key in text or key.encode().hex() in text]


def test_a_key_that_others_can_read_is_refused(shop):
    shop.warehouse.sql(f"grant select (secret) on secrets.hash_key to {ANALYST}")
    refused = shop.dbt("run", "--select", "plain_masked", expect=1).output
    assert f"revoke all on secrets.hash_key from {ANALYST}" in refused


def test_a_view_that_no_longer_fits_leaves_no_copy_of_the_old_table(shop):
    shop.warehouse.sql(f"revoke all on secrets.hash_key from {ANALYST}")
    shop.write("models/plain.sql", "select id, email from main.raw")
    chosen = options(grant_roles=True, masked_view=True)
    shop.write("contracts/plain.yaml", contract("plain", COLUMNS[::2], roles=ROLES, customProperties=chosen))
    shop.generate()
    shop.dbt("run", "--select", "plain+1")
    assert len(as_role(shop, ANALYST, "select * from main.plain_masked")[0]) == 2
    assert not shop.warehouse.sql("select 1 from pg_tables where tablename like '%odcs_old'")
