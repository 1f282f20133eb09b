"""`check --database-env` on a real Postgres, after real Alembic migrations, as a role that can only read."""

import json
import os
import re
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
import yaml

from harness.project import REPOSITORY, contract, options
from harness.warehouses import Postgres, free_port

BIN = Path(sys.executable).parent
GUIDE = (REPOSITORY / "docs/guides/check.md").read_text(encoding="utf-8")
ENV_PY = """
import os, sqlalchemy
from alembic import context
with sqlalchemy.create_engine(os.environ["DATABASE_URL"]).begin() as connection:
    context.configure(connection=connection)
    context.run_migrations()
"""
MIGRATIONS = [
    """op.create_table("orders", sa.Column("order_id", sa.BigInteger, primary_key=True),
        sa.Column("email", sa.String(200), nullable=False), sa.Column("amount", sa.Numeric(12, 2)))
    op.add_column("orders", sa.Column("note", sa.Text))""",
    """op.alter_column("orders", "amount", new_column_name="total")
    op.alter_column("orders", "email", nullable=True)
    op.drop_constraint("orders_pkey", "orders")""",
]


def block(holding):
    return next(text for text in re.findall(r"(?ms)^```\w+\n(.*?)^```", GUIDE) if holding in text)


def run(folder, script, url):
    env = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "DATABASE_URL": url}
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def database(postgres_port):
    return Postgres(postgres_port)


def test_the_guides_job_passes_an_added_column_and_stops_a_breaking_migration(database, tmp_path, new_project):
    url = f"postgresql+psycopg2://postgres@127.0.0.1:{database.port}/{database.database}"
    (tmp_path / "migrations/versions").mkdir(parents=True)
    (tmp_path / "alembic.ini").write_text("[alembic]\nscript_location = migrations\n")
    (tmp_path / "migrations/env.py").write_text(ENV_PY)
    (tmp_path / "orders.odcs.yaml").write_text(block("kind: DataContract"))
    steps = yaml.safe_load(block("alembic upgrade head"))["jobs"]["contract"]["steps"]
    job = "\n".join(step["run"] for step in steps if "run" in step and "pip install" not in step["run"])

    def migrate(number):
        head = f"import sqlalchemy as sa\nfrom alembic import op\nrevision = 'r{number}'\n"
        head += f"down_revision = {f'r{number - 1}' if number else None!r}\n"
        (tmp_path / f"migrations/versions/r{number}.py").write_text(f"{head}def upgrade():\n    {MIGRATIONS[number]}")
        return run(tmp_path, job, url)

    code, printed = migrate(0)
    assert code == 0 and "so they were not checked: amount.minimum" in printed, printed
    code, printed = migrate(1)
    assert code == 1 and printed.count("::error file=orders.odcs.yaml,line=") == 3, printed

    finance = new_project("duckdb", name="finance")
    report = {"name": "revenue", "type": "dashboard", "owner": {"name": "Finance"}, "depends_on": ["ref('revenue')"]}
    sources = [{"name": "shop", "tables": [{"name": "orders"}]}]
    finance.write("models/schema.yml", {"sources": sources, "exposures": [report]})
    finance.write("models/revenue.sql", "select sum(amount) as total from {{ source('shop', 'orders') }}")
    finance.write("models/notes.sql", "select note from {{ source('shop', 'orders') }}")
    finance.dbt("compile")
    (tmp_path / "finance.json").write_text(finance.read("target/manifest.json"))
    (tmp_path / "expectations").mkdir()
    for name, column in (("billing", "amount"), ("support", "email")):
        expects = options(expects={"id": "orders", "version": 1})
        needs = contract("orders", [{"name": column}], id=name, team={"name": name}, customProperties=expects)
        (tmp_path / f"expectations/{name}.yaml").write_text(yaml.safe_dump({**needs, "name": name}))
    command, _, shown = block("Who is affected").partition("\n")
    code, printed = run(tmp_path, f"{command.removeprefix('$ ')} 2>/dev/null", url)
    assert (code, printed.splitlines()) == (1, shown.splitlines()), printed


def test_rows_and_constraints_are_checked_by_a_role_that_only_reads(database, tmp_path):
    role = f"reader_{uuid.uuid4().hex[:8]}"
    database.sql(f"""create role {role} login; revoke all on database {database.database} from public;
        grant connect on database {database.database} to {role}; grant usage on schema main to {role};
        create table main.people (id int primary key);
        create table main."Order" (
          "orderId" int unique check ("orderId" is not null), person int,
          email text, code text, live text, size bigint);
        create unique index on main."Order" (lower(email));
        create unique index on main."Order" (code, person);
        create unique index on main."Order" (live) where person > 0;
        insert into main."Order" values (1, 7, 'marker', 'a', 'a', 1);
        grant select on all tables in schema main to {role}""")
    columns = [
        {"name": "orderId", "physicalType": "integer", "primaryKey": True},
        {"name": "person", "physicalType": "integer", "relationships": [{"to": "people.id"}]},
        {"name": "email", "physicalType": "text", "unique": True, "tags": ["pii"], "enum": ["a"]},
        *({"name": name, "physicalType": "text", "unique": True} for name in ("code", "live")),
        {"name": "size", "physicalType": "integer"},
    ]
    server = {"server": "prod", "type": "postgres", "host": "db.invalid", "port": 1, "database": "x", "schema": "main"}
    rule = {"id": "read_only", "type": "sql", "mustBe": 1}
    rule["query"] = "select count(*) from pg_settings where name = 'transaction_read_only' and setting = 'on'"
    broken = {"id": "broken", "type": "sql", "query": "select count(*) from {object} where code > 1", "mustBe": 0}
    failing = {"id": "failing", "type": "sql", "query": "select max(absent) from {object}", "mustBe": 0}
    document = contract(
        "orders", columns, table={"physicalName": "Order", "quality": [broken, failing, rule]}, servers=[server]
    )
    key = [{"name": "id", "physicalType": "integer", "primaryKey": True}]
    document["schema"] += [{"name": name, "properties": key} for name in ("people", "dropped")]
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(document))

    url = f"postgres://{role}:pass%7B%7Bword@127.0.0.1:{database.port}/{database.database}?sslmode=disable"
    code, printed = run(tmp_path, "dbt-odcs check c.yaml --database-env DATABASE_URL --format json", url)
    assert code == 1 and "marker" not in printed, printed
    results = json.loads(printed)["results"]
    assert {f"{each['object']}: {each['clause']}" for each in results if each["status"] != "pass"} == {
        *(f"orders: {id_}" for id_ in ("broken", "failing", "size.column", "email.enum", "person.relationship")),
        *(f"orders: {name}.unique.constraint" for name in ("code", "live")),
        "dropped: table",
    }
    assert {"read_only", "email.unique.constraint"} <= {each["clause"] for each in results}
    assert [path.name for path in tmp_path.iterdir()] == ["c.yaml"]


def test_rows_that_the_role_cannot_see_never_pass(database, tmp_path):
    role = f"reader_{uuid.uuid4().hex[:8]}"
    database.sql(f"""create role {role} login; grant usage on schema main to {role};
        create table main.orders (order_id bigint primary key, email text not null, amount numeric(12, 2));
        insert into main.orders values (1, 'a', -1); alter table main.orders enable row level security""")
    (tmp_path / "c.yaml").write_text(block("kind: DataContract"))
    url = f"postgres://{role}@127.0.0.1:{database.port}/{database.database}?schema=main"
    command = "dbt-odcs check c.yaml --database-env DATABASE_URL"
    database.sql(f"grant select on main.orders to {role}")
    code, printed = run(tmp_path, command, url)
    assert code == 2 and "BYPASSRLS" in printed, printed
    assert run(tmp_path, f"{command} --schema-only", url)[0] == 0
    database.sql(f"revoke select on main.orders from {role}; alter role {role} bypassrls")
    code, printed = run(tmp_path, command, url)
    assert code == 2 and "SELECT on the table" in printed, printed
    assert run(tmp_path, f"{command} --schema-only", url)[0] == 0


def test_no_error_shows_the_url(database, tmp_path):
    (tmp_path / "c.yaml").write_text(block("kind: DataContract"))
    for url, name, cause in (
        (f"postgres://secret_user:secret@127.0.0.1:{database.port}/secret_db", "DATABASE_URL", "does not exist"),
        (f"postgres://secret_user:secret@127.0.0.1:{free_port()}/secret_db", "DATABASE_URL", "refused"),
        ("mysql://secret_user:secret@127.0.0.1/secret_db", "DATABASE_URL", "no Postgres URL"),
        ("postgres://secret_user:secret@127.0.0.1/secret_db", "$DATABASE_URL", "not its value"),
        ("", "DATABASE_URL", "is not set"),
    ):
        code, printed = run(tmp_path, f"dbt-odcs check c.yaml --database-env {name}", url)
        assert code == 2 and cause in printed and not re.search(r"secret|127\.0", printed), printed


def test_an_error_about_the_sql_is_shown_and_one_that_quotes_a_sensitive_value_is_not(database, tmp_path):
    database.sql("create table public.people as select cast('marker' as text) as email")
    url = f"postgresql://postgres@127.0.0.1:{database.port}/{database.database}"
    columns = [{"name": "email", "physicalType": "text", "classification": "restricted"}]
    for counted, said in (("cast(email as date)", "is not shown"), ("mail", 'column "mail" does not exist')):
        rule = {"type": "sql", "query": f"select count({counted}) from {{object}}", "mustBe": 1}
        (tmp_path / "c.yaml").write_text(json.dumps(contract("people", columns, table={"quality": [rule]})))
        code, output = run(tmp_path, "dbt-odcs check c.yaml --database-env DATABASE_URL", url)
        assert code == 2 and said in output and "marker" not in output, output
