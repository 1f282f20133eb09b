"""A small shop whose data can break a contract in each way that history must record."""

from harness.project import contract, options

SECRET = "s3cret-value"
_ID = {"name": "id", "physicalType": "integer"}


def shop(project):
    amount = {"name": "amount", "logicalType": "integer", "logicalTypeOptions": {"minimum": 0}}
    email, name = {"name": "email", "physicalType": "text"}, {"name": "name", "physicalType": "text", "required": True}
    known = {"accepted_values": {"arguments": {"values": ["card"]}}}
    method = {
        "name": "method",
        "physicalType": "text",
        "quality": [{"id": "known_method", "type": "custom", "engine": "dbt", "implementation": known}],
    }
    numbers = "select count(distinct id) from {object} where cast(reference as integer) < 0"
    contracts = [
        contract(
            "orders",
            [_ID, amount, email, {"name": "placed_at", "physicalType": "timestamptz"}],
            team={"name": "check'out \\ {{ x }}"},
            customProperties=options(on_violation="block", max_row_change=50),
            slaProperties=[
                {"property": "latency", "value": 1, "unit": "d", "element": "orders.placed_at"},
                {"property": "completeness", "value": 90, "unit": "percent", "element": "orders.email"},
            ],
        ),
        contract("order_totals", [_ID]),
        contract("customers", [_ID, name, email]),
        contract(
            "products",
            [_ID, {"name": "price", "physicalType": "integer"}],
            slaProperties=[{"property": "endOfSupport", "value": "2099-01-31"}],
        ),
        contract(
            "payments",
            [_ID, method, {"name": "reference", "physicalType": "text"}],
            table={"quality": [{"id": "ids_are_numbers", "type": "sql", "query": numbers, "mustBe": 0}]},
            customProperties=options(source={"name": "raw", "schema": "main"}),
            slaProperties=[{"property": "completeness", "value": 100, "unit": "percent", "element": "payments.method"}],
        ),
    ]
    for each in contracts:
        project.write(f"contracts/{each['id']}.yaml", each)
    for model in ("orders", "customers", "products"):
        project.write(f"models/{model}.sql", f"select * from main.raw_{model}")
    project.write("models/order_totals.sql", "select id from {{ ref('orders') }}")
    project.write("models/loose.sql", "{{ config(access='public') }} select id from {{ ref('products') }}")
    project.generate()
    return project


def load(project, *, orders, bad=False):
    spoilt, text = f"'{SECRET}'", "cast({} as text)".format
    queries = {
        "raw_orders": f"""
            select cast(n as integer) as id, cast(n - {1 + bad} as bigint) as amount,
              {text("null" if bad else "n")} as email, now() as placed_at
            from generate_series(1, {orders}) as numbers(n)""",
        "raw_customers": f"select 1 as id, {text('null' if bad else 1)} as name, {text(spoilt)} as email",
        "raw_products": "select 1 as id, true as price, 1 as colour" if bad else "select 1 as id, 1 as price",
        "payments": f"""
            select 1 as id, {text(spoilt if bad else "'card'")} as method, {text(spoilt if bad else 1)} as reference
            {"union all select 2, null, null" if bad else ""}""",
    }
    for name, query in queries.items():
        project.warehouse.sql(f"drop table if exists main.{name}; create table main.{name} as {query}")


def table(project, rows):
    """`rows` is the name of a table in the schema `main`, and perhaps a `where`."""
    names = project.warehouse.sql(
        "select column_name from information_schema.columns"
        f" where table_schema = 'main' and table_name = '{rows.split()[0]}' order by ordinal_position"
    )
    found = project.warehouse.sql(f"select * from main.{rows}")
    return [{name: value for (name,), value in zip(names, row, strict=True)} for row in found]


def add_past_runs(project, count, where, step):
    """Repeats the results that match `where`, each time an interval of `step` earlier."""
    names = table(project, "odcs_results limit 1")[0]
    cells = ", ".join(f"{name} - n * interval '{step}'" if name == "checked_at" else name for name in names)
    project.warehouse.sql(
        f"insert into main.odcs_results select {cells} from main.odcs_results, generate_series(1, {count}) as runs(n)"
        f" where {where} order by n desc"
    )
