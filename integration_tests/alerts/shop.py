"""Two teams' contracts, whose data and whose gate a test can change between builds."""

from harness.project import contract, options

SECRET = "s3cret-value"
_ID = {"name": "id", "physicalType": "integer"}


def write_contracts(project, gate="fail", version="1.0.0", **more):
    status = {"name": "status", "physicalType": "text", "enum": ["placed", "<!channel>"]}
    complete = {"property": "completeness", "value": 90, "unit": "percent", "element": "payments.method"}
    orders = contract("orders", [_ID, status], version=version, customProperties=options(on_violation=gate), **more)
    payments = contract(
        "payments",
        [_ID, {"name": "method", "physicalType": "text"}],
        team={"name": 'Fin"ance \\ ##[x]'},
        slaProperties=[complete],
    )
    project.write("contracts/orders.yaml", orders)
    project.write("contracts/payments.yaml", payments)
    project.generate()


def open_shop(project):
    for model in ("orders", "payments"):
        project.write(f"models/{model}.sql", f"{{{{ config(materialized='table') }}}} select * from main.raw_{model}")
    project.write("models/revenue.sql", "select id from {{ ref('orders') }}")
    write_contracts(project)
    return project


def load(project, *bad):
    status, method = SECRET if "orders" in bad else "placed", "null" if "payments" in bad else "'card'"
    project.warehouse.sql(f"create or replace table main.raw_orders as select 1 as id, '{status}' as status")
    project.warehouse.sql(f"create or replace table main.raw_payments as select 1 as id, {method}::text as method")
