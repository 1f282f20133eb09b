"""The steps of a breaking change to the shop's orders, for the demo and for the Mesh test."""

import json
import re
import shutil
from datetime import date, timedelta
from pathlib import Path

HERE = Path(__file__).resolve().parent
_LEFT_BY_DBT = shutil.ignore_patterns("target", "logs", "dbt_packages", "package-lock.yml", "*.duckdb*", ".user.yml")


def copy_project(name, folder):
    shutil.copytree(HERE / name, folder, ignore=_LEFT_BY_DBT, dirs_exist_ok=True)
    if (folder / "packages.yml").exists():
        (folder / "packages.yml").write_text(f"packages:\n  - local: {HERE.parent.as_posix()!r}\n", encoding="utf-8")


def use_postgres(shop, consumer, profile):
    """One database, with a schema for each project."""
    for folder, name, schema in ((shop, "shop", "main"), (consumer, "finance", "finance")):
        profiles = {name: {"target": "dev", "outputs": {"dev": {**profile, "schema": schema}}}}
        (folder / "profiles.yml").write_text(json.dumps(profiles), encoding="utf-8")


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    if old not in text:
        raise LookupError(f"{file} does not hold {old!r}")
    file.write_text(text.replace(old, new), encoding="utf-8")


def reshape_version_2(shop):
    """`status` becomes `order_status`, and revenue is kept in cents."""
    contract, sql = shop / "contracts/orders_v2.odcs.yaml", shop / "models/marts/orders_v2.sql"
    edit(contract, "name: status", "name: order_status")
    edit(contract, "revenue_usd", "revenue_cents")
    edit(contract, "number\n        physicalType: numeric(12, 2)", "integer\n        physicalType: bigint")
    edit(sql, "as status", "as order_status")
    edit(sql, "cast(total_cents / 100.0 as numeric(12, 2)) as revenue_usd", "total_cents as revenue_cents")


def serve_version_1_from_2(shop):
    contract = shop / "contracts/orders.odcs.yaml"
    edit(contract, "schema:\n", "customProperties:\n  - {property: dbt, value: {served_from: 2}}\nschema:\n")
    expression = "        customProperties:\n          - {property: dbt, value: {expression: revenue_cents / 100.0}}\n"
    edit(contract, "        name: revenue_usd\n", f"        name: revenue_usd\n{expression}")
    (shop / "models/marts/orders.sql").unlink()


def end_date(shop):
    return re.search(r"endOfSupport\s+value: '(.+)'", (shop / "contracts/orders.odcs.yaml").read_text("utf-8"))[1]


def let_the_end_date_pass(shop):
    edit(shop / "contracts/orders.odcs.yaml", end_date(shop), str(date.today() - timedelta(days=2)))


def retire_version_1(shop):
    edit(shop / "contracts/orders.odcs.yaml", "status: deprecated", "status: retired")


def move_to_version_2(consumer):
    edit(consumer / "models/exposures.yml", "v=1", "v=2")
    model = consumer / "models/revenue_by_status.sql"
    edit(model, "v=1", "v=2")
    edit(model, "    status,", "    order_status as status,")
    edit(model, "sum(revenue_usd)", "cast(sum(revenue_cents) / 100.0 as numeric(18, 2))")
    edit(model, "group by status", "group by order_status")
