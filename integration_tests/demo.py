"""`make demo`: runs the shop and its consumer in a copy, and verifies each thing that it shows."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import textwrap
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import click
import duckdb
import yaml

import shop_story as story
from harness.dbt_process import run_forked

PARSER = argparse.ArgumentParser(description=__doc__)
PARSER.add_argument("folder", nargs="?", type=Path, default=story.HERE.parent / "build", help="works in FOLDER/demo")
PARSER.add_argument("--warehouse", choices=["duckdb", "postgres"], default="duckdb")
PARSER.add_argument("--forked", action="store_true", help="starts each dbt from a warm process, as the tests do")
OPTIONS = PARSER.parse_args()
HOME = OPTIONS.folder.resolve() / "demo"
SHOP, CONSUMER = HOME / "shop", HOME / "consumer"
MODULES = {"dbt": ["dbt.cli.main"], "dbt-odcs": ["dbt_odcs"], "generate-dbt": ["dbt_odcs", "generate"]}
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("DBT_")},
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DBT_USE_COLORS": "false",
    "PYTHONUTF8": "1",
}
TOTALS = r"Done\. PASS="


def chapter(title, text):
    click.secho(f"\n== {title}", bold=True)
    say(text)


def say(text):
    click.echo(textwrap.fill(text, 100))


def run(*command, shows=(".",), fails=False, folder=SHOP):
    """Prints the lines that match `shows`. Stops the demo if a pattern matches none, or the exit code surprises."""
    typed = " ".join(f"'{part}'" if " " in part else part for part in command)
    click.secho(f"  {folder.name}$ {typed}", fg="cyan")
    done = execute(command, folder)
    lines = [re.sub(r"^\d\d:\d\d:\d\d", "", line).strip() for line in click.unstyle(done.stdout).splitlines()]
    as_expected = (done.returncode != 0) == fails and all(any(re.search(p, line) for line in lines) for p in shows)
    verify(as_expected, f"`{typed}` did not do what the demo expects:\n{done.stdout}")
    for line in dict.fromkeys(line for line in lines if any(re.search(pattern, line) for pattern in shows)):
        click.secho(f"    {line}", fg="red" if fails else None)


def execute(command, folder):
    if OPTIONS.forked and command[0] == "dbt":
        return run_forked("dbt", command[1:], folder, ENVIRONMENT, profile=profile_of(SHOP))
    arguments = [sys.executable, "-m", *MODULES[command[0]], *command[1:]]
    return subprocess.run(
        arguments, cwd=folder, env=ENVIRONMENT, encoding="utf-8", stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


def verify(holds, otherwise):
    if not holds:
        sys.exit(f"The demo failed: {otherwise}")


def profile_of(project):
    (profile,) = yaml.safe_load((project / "profiles.yml").read_text("utf-8")).values()
    return profile["outputs"]["dev"]


def query(project, sql):
    profile = profile_of(project)
    if OPTIONS.warehouse == "duckdb":
        with duckdb.connect(str(project / profile["path"]), read_only=True) as connection:
            return connection.execute(sql).fetchall()
    import psycopg2

    with closing(psycopg2.connect(**{key: profile[key] for key in ("host", "port", "user", "dbname")})) as connection:
        cursor = connection.cursor()
        cursor.execute(f"set search_path = {profile['schema']}; {sql}")
        return cursor.fetchall()


@contextmanager
def on_postgres():
    """Points both projects at a server that lives as long as the demo."""
    from harness.warehouses import Postgres, postgres_binaries, postgres_server

    verify(postgres_binaries(), "it needs PostgreSQL's server binaries (initdb, pg_ctl) on the PATH")
    with postgres_server(postgres_binaries()) as port:
        story.use_postgres(SHOP, CONSUMER, Postgres(port).profile)
        yield


def published_revenue():
    return query(SHOP, "select count(*), count(revenue_usd), sum(revenue_usd) from orders")[0]


def consumers_revenue():
    return query(CONSUMER, "select * from revenue_by_status order by status")


def first_build():
    chapter("1. Contracts become a dbt build", "A shop has four ODCS contracts: one source and three models.")
    run("dbt", "deps", shows=["Installed from"])
    run("generate-dbt")
    run("dbt", "build", shows=[TOTALS])


def rename():
    chapter("2. A rename is stopped", "Someone renames revenue_usd to revenue in orders.sql.")
    sql = SHOP / "models/marts/orders.sql"
    story.edit(sql, "as revenue_usd", "as revenue")
    run("dbt", "build", "--select", "orders", fails=True, shows=["enforced contract that failed", r"\| missing in"])
    story.edit(sql, "as revenue,", "as revenue_usd,")


def stale_data():
    chapter("3. Stale data is stopped", "The copy from the storefront stalls for 30 hours.")
    run("dbt", "build", "--vars", "{hours_behind: 30}", fails=True, shows=[r"^orders 1\.0\.0: .*ordered_at", TOTALS])


def null_spike():
    chapter("4. A null spike is stopped", "The pricing service loses 40% of the totals.")
    spike = ("dbt", "build", "--vars", "{lost_totals_percent: 40}")
    breach = r"^orders 1\.0\.0: revenue_usd is 60% complete"
    run(*spike, fails=True, shows=[breach, TOTALS])
    rows, known, _ = published_revenue()
    verify(known < rows, "the spike did not reach the table")
    say(f"But a test runs after the table is replaced: readers now see {rows - known} orders without revenue.")

    chapter("5. Bad rows are never published", "The shop sets `on_violation: block`, and repairs the table.")
    story.edit(SHOP / "dbt_project.yml", "  dbt_odcs:\n", "  dbt_odcs:\n    on_violation: block\n")
    run("generate-dbt", shows=["clauses enforced"])
    run("dbt", "build", shows=[TOTALS])
    good = published_revenue()
    say("The same spike comes again.")
    run(*spike, fails=True, shows=["Not published", breach])
    verify(published_revenue() == good and good[0] == good[1], "the blocked build changed the table")
    say(f"The old rows are still there: {good[0]} orders, all with revenue, ${good[2]:,} in all.")


def breaking_change():
    chapter("6. A breaking change, with no broken consumer", "Finance, a separate dbt project, pins orders to v=1.")
    run("dbt", "build", folder=CONSUMER, shows=[TOTALS])
    revenue = consumers_revenue()
    say("The shop wants revenue in cents, and `status` renamed. It starts version 2 as a draft.")
    run("dbt-odcs", "bump", "orders")
    story.reshape_version_2(SHOP)
    say("It makes both changes in the copies, and promotes the draft.")
    run("dbt-odcs", "promote", "orders", shows=["is active", "is deprecated"])
    say("It deletes the SQL of version 1, which becomes a generated view over version 2.")
    story.serve_version_1_from_2(SHOP)
    run("generate-dbt", shows=["Created models/marts/orders.sql"])
    click.secho(textwrap.indent((SHOP / "models/marts/orders.sql").read_text("utf-8").strip(), "      "), dim=True)
    run("dbt", "build", shows=[TOTALS])
    run("dbt", "build", folder=CONSUMER, shows=[f"slated for deprecation on '{story.end_date(SHOP)}", TOTALS])
    verify(consumers_revenue() == revenue, "the pinned consumer's figures changed")
    verify(query(CONSUMER, "select revenue_cents from recent_orders"), "recent_orders is empty")
    say("Finance's pinned model has the same figures and sees the date. Its unpinned model has moved to version 2.")


def vouchers_in(table):
    return query(SHOP, f"select payment_id from {table} where method = 'voucher'")


def quarantine():
    chapter("7. One bad row is held, and replayed", "Payments become incremental, with `on_violation: quarantine`.")
    contract, sql = SHOP / "contracts/payments.odcs.yaml", SHOP / "models/marts/payments.sql"
    option = "customProperties:\n  - {property: dbt, value: {on_violation: quarantine}}\n"
    watermark = "{% if is_incremental() %} and checkout_id > (select max(order_id) from {{ this }}) {% endif %}"
    story.edit(contract, "schema:\n", f"{option}schema:\n")
    story.edit(sql, "select\n", "{{ config(materialized='incremental') }}\nselect\n")
    story.edit(sql, "is not null\n", f"is not null\n{watermark}\n")
    run("generate-dbt", shows=["clauses enforced"])
    say("Fifty checkouts arrive. One was paid with a voucher, which the contract does not list.")
    run("dbt", "build", "--vars", "{checkouts: 1050}", shows=["held 1 row", "See the rows", TOTALS])
    ((published,),) = query(SHOP, "select count(*) from payments where order_id > 11000")
    held = vouchers_in("payments__quarantine")
    verify(published and len(held) == 1 and not vouchers_in("payments"), "the voucher was not held, or not alone")
    say(f"The other {published} payments are published.")
    show = ("dbt", "run-operation", "dbt_odcs.show_rows", "--args", "{model: payments, clause: method.enum}")
    run(*show, shows=["the held rows", r"^\| payment_id", r"^\| pay-"])
    say("Vouchers are real, so billing adds them to the contract. The row is behind the watermark: a replay brings it.")
    story.edit(contract, "{value: wallet}", "{value: wallet}, {value: voucher}")
    story.edit(contract, "version: 1.0.0", "version: 1.1.0")
    run("generate-dbt", shows=["Updated"])
    replay = ("dbt", "build", "--select", "payments", "--vars", "{checkouts: 1050, odcs_replay: payments}")
    run(*replay, shows=["replayed the held rows, and published 1", TOTALS])
    verify(vouchers_in("payments") == held and not vouchers_in("payments__quarantine"), "the row was not replayed")
    say(f"{held[0][0]} is in the table, once, and the quarantine is empty.")


def backwards_status():
    chapter("8. A status that goes backwards is held", "The shop lists the moves that an order's status may make.")
    contract = SHOP / "contracts/orders_v2.odcs.yaml"
    arrows = "{transitions: {placed: [shipped, cancelled], shipped: [delivered]}}"
    option = "        customProperties:\n          - {{property: dbt, value: {}}}\n"
    story.edit(contract, "        name: order_status\n", "        name: order_status\n" + option.format(arrows))
    holds = option.format("{on_violation: quarantine}").replace("        ", "    ")
    story.edit(contract, "    physicalType: table\n", f"    physicalType: table\n{holds}")
    run("generate-dbt", shows=["clauses enforced"])
    say("A bad backfill sets three delivered orders back to placed. Each value is valid on its own.")
    backfill = ("dbt", "build", "--vars", "{checkouts: 1050, reopened: 3}")
    run(*backfill, shows=["held 3 rows", "order_status moved from delivered to placed in 3 rows", TOTALS])
    show = "{model: orders, clause: order_status.transitions}"
    run("dbt", "run-operation", "dbt_odcs.show_rows", "--args", show, shows=[r"^\| order_id", r"placed \| delivered"])
    statuses = query(SHOP, "select order_status from orders_v2 where order_id <= 10003")
    verify(statuses == [("delivered",)] * 3, "the three orders did not keep their status")
    say("Readers still see all three as delivered.")


def day_in_cents():
    chapter("9. A day in cents is stopped", "One line has the gate compare new days of orders with the weeks before.")
    option = "{on_violation: quarantine, anomalies: {time: ordered_at, severity: error}}"
    story.edit(SHOP / "contracts/orders_v2.odcs.yaml", "{on_violation: quarantine}", option)
    run("generate-dbt", shows=["clauses enforced"])
    say("Yesterday's totals arrive a hundred times too large, as if dollars were sent in cents. Each row is valid.")
    revenue = "select sum(revenue_cents) from orders_v2"
    good = query(SHOP, revenue)
    in_cents = ("dbt", "build", "--select", "+orders", "--vars", "{checkouts: 1050, in_cents: true}")
    run(*in_cents, fails=True, shows=["Not published", "revenue_cents is unusually large on"])
    verify(query(SHOP, revenue) == good, "the day in cents was published")
    say("Readers keep the right revenue, and the next good load is published.")
    run("dbt", "build", "--vars", "{checkouts: 1050}", shows=[TOTALS])


def report():
    chapter("10. History and the report", "With `history: true`, each build above left its verdicts in the warehouse.")
    verdicts = "select status, stage, measured from odcs_results where clause = 'revenue_usd.completeness'"
    results = query(SHOP, f"{verdicts} order by checked_at")
    verify(("fail", "blocked", 60) in results and results[-1][0] == "pass", f"history holds {results}")
    for status, stage, measured in results:
        click.echo(f"    revenue_usd {measured:3.0f}% complete: {status}{', not published' * (stage == 'blocked')}")
    run("dbt-odcs", "report", "--out", "../report", "--consumer", "../consumer/target/manifest.json")
    index = HOME / "report/index.html"
    verify(index.is_file(), "there is no report")
    click.secho(f"\nThe report:   {index.as_uri()}", bold=True)
    click.echo(f"The projects: {HOME}")


def main():
    shutil.rmtree(HOME, ignore_errors=True)
    story.copy_project("shop", SHOP)
    story.copy_project("consumer", CONSUMER)
    story.edit(SHOP / "dbt_project.yml", "  dbt_odcs:\n", "  dbt_odcs:\n    history: true\n")
    with on_postgres() if OPTIONS.warehouse == "postgres" else nullcontext():
        for step in (first_build, rename, stale_data, null_spike, breaking_change, quarantine, backwards_status):
            step()
        day_in_cents()
        report()


if __name__ == "__main__":
    main()
