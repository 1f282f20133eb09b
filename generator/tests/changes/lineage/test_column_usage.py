import pytest

from dbt_odcs.changes.lineage.column_usage import column_usage
from dbt_odcs.model.manifest import ManifestNode

ORDERS = ManifestNode(unique_id="", kind="model", package="shop", name="orders", schema="main", identifier="orders")
CASES = {
    "names it": [
        'select o."AMOUNT" from "db"."main"."orders" o',
        "select id from orders where amount > 0",
        "select id from orders join other using (amount)",
        "select amount from orders join other on true",
        "select amount.currency from orders",
        "select amount['a'] from orders",
        "select id from orders order by amount",
        "with a as (select * from orders), b as (select a.* from a) select sum(amount) from b",
        "select 1 from orders o where exists (select 1 from other where other.x = o.amount)",
        "select x from orders, unnest(amount) as t(x)",
        "select x from orders o, lateral (select o.amount as x) l",
        "select * exclude (amount) from orders",
        "select * replace (1 as amount) from orders",
        "select id from other union all select amount from orders",
        "select id from other where id in (select amount from orders)",
        "select 1 from (other join orders on orders.amount = other.id)",
    ],
    "passes it on": [
        "select * from orders",
        "(select * from orders)",
        "from orders",
        "with a as (select * from orders) select * from (select * from a) b",
        "select o.*, 1 as x from orders o join other on true",
    ],
    "does not read it": [
        "select id, 'amount' from orders -- amount",
        "select id as amount, count(*) from orders group by 1",
        "with a as (select * from orders), b as (select id from a) select * from b",
        "select other.amount, other.* from orders join other on orders.id = other.id",
        "with a as (select amount from other) select id from orders",
        "select id from orders union all select amount from other",
        "select p.amount from main.orders o join archive.orders p on p.id = o.id",
    ],
    "cannot tell": [
        "select (((",
        "select id from elsewhere",
        "select to_json(o) from orders o",
        "select id from (select distinct * from orders) d",
        "select columns('am.*') from orders",
        "select id from orders natural join other",
        "select id from (select * from orders union select * from other) u",
        "select b from orders as o(a, b)",
        "with c(a, b) as (select * from orders) select b from c",
        "select id from orders pivot (sum(x) for y in ('a'))",
        "select #2 from orders",
    ],
}


@pytest.mark.parametrize(("expected", "sql"), [(key, sql) for key, queries in CASES.items() for sql in queries])
def test_usage(expected, sql):
    usage = column_usage(sql, "duckdb", ORDERS, {"amount"})
    said = {"cannot tell": usage.doubt, "names it": usage.named, "passes it on": usage.passed_on}
    assert next((key for key, value in said.items() if value), "does not read it") == expected


def test_an_adapter_that_sqlglot_does_not_know_is_read_as_plain_sql():
    assert column_usage("select amount from orders", "unheard_of", ORDERS, {"amount"}).named == {"amount"}
