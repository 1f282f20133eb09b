import pytest

from generating import ID
from harness.project import contract


def generate(folder, query, expect=0):
    folder.write("models/customers.sql", "select 1 as id")
    folder.write("models/raw.yml", {"sources": [{"name": "raw", "tables": [{"name": "events"}]}]})
    rule = {"type": "sql", "query": query, "mustBe": 0}
    folder.write("contracts/orders.yaml", contract("orders", [{**ID, "quality": [rule]}]))
    return folder.rules(expect=expect)


@pytest.mark.parametrize(
    ("written", "query", "tables"),
    [
        ("select max(${column}) from ${table};", "select max({property}) from {object} as orders", {}),
        ('select max("{field}") from "{model}" m', "select max({property}) from {object} m", {}),
        ("select max({object}.id) from {schema}.{object}", "select max(orders.id) from {object} as orders", {}),
        ("select count(*) from ORDERS /* ; */; -- x", "select count(*) from {object} as ORDERS /* ; */ -- x", {}),
        ("select length('{table};{a}')", "select length('orders;{a}')", {}),
        ("select count(*) from information_schema.tables", "select count(*) from information_schema.tables", {}),
        (
            "with orders as (select * from orders) select count(*) from orders",
            "with orders as (select * from {object} as orders) select count(*) from orders",
            {},
        ),
        (
            "select count(*) from customers c, {{ source('raw', 'events') }} where c.id > ${LOW:-0}",
            "select count(*) from {ref_customers} c, {source_raw_events} as events where c.id > ${LOW:-0}",
            {"ref_customers": "ref('customers')", "source_raw_events": "source('raw', 'events')"},
        ),
    ],
)
def test_tables_become_nodes_and_the_rest_stays_as_written(folder, written, query, tables):
    assert generate(folder, written) == []
    check = folder.model()["data_tests"][-1]["dbt_odcs.quality"]["arguments"]["checks"][0]
    assert (check["query"], check.get("tables", {})) == (query, tables)


@pytest.mark.parametrize(
    "query",
    [
        "delete from {object}",
        "select 1; drop table orders",
        "with gone as (delete from orders returning 1) select count(*) from gone",
        "select 1 into copy_of_orders",
        "select id from orders for update",
        "select nextval('ids')",
        "select pg_catalog.set_config('role', 'x', false)",
        "copy orders to 'out.csv'",
        "select 1) as a union all select (1",
        "select {{ var('x') }}",
        "count the rows, please",
    ],
)
def test_anything_but_one_read_only_query_is_refused(folder, query):
    assert generate(folder, query, expect=2) == ["invalid-query"]


@pytest.mark.parametrize("table", ["nowhere", "{{ ref('nowhere') }}", "{{ source('raw', 'nowhere') }}"])
def test_a_table_that_is_not_there_is_reported(folder, table):
    assert generate(folder, f"select count(*) from {table}") == ["not-enforced"]


@pytest.mark.parametrize(
    ("first", "second", "is_refused"),
    [
        ("{object}", "shop.orders", True),
        ("{object}", '"lake"."SHOP"."orders"', True),
        ("{{ ref('orders') }}", "shop.orders", True),
        ("{object}", "{schema}.orders", True),
        ("shop_dev.orders", "shop.orders", True),
        ("{object}", "{schema}.{object}", False),
        ("shop.orders", "shop.orders", False),
        ("{object}", "raw.orders", False),
        ("{object}", "backup.shop.orders", False),
    ],
)
def test_a_query_cannot_name_its_own_table_in_two_ways(folder, first, second, is_refused):
    rule = {"type": "sql", "query": f"select count(*) from {first} a join {second} b using (id)"}
    servers = [
        {"server": each, "type": "postgres", "database": "lake", "schema": each} for each in ("shop", "shop_dev")
    ]
    folder.write("contracts/orders.yaml", {**contract("orders", [{**ID, "quality": [rule]}]), "servers": servers})
    assert folder.rules(expect=2 * is_refused) == ["invalid-query"] * is_refused
    if second.startswith(("raw", "backup")):
        assert second in str(folder.model())


def last_check(folder):
    return folder.model()["data_tests"][-1]["dbt_odcs.quality"]["arguments"]["checks"][0]


@pytest.mark.parametrize(
    ("written", "condition"),
    [
        ("select count(*) from {object} where id < 0", "id < 0"),
        ("SELECT COUNT(1) AS bad\nFROM orders\nWHERE orders.id < 0 OR ORDERS . id > 9;", "id < 0 OR id > 9"),
        ('select count(*) n from ${table} "O" where"O"."id" = 1 and \'O.id\' <> \'\'', "\"id\" = 1 and 'O.id' <> ''"),
        ("select count(*) /* where */ from {object} where {object}.{property} < 0 -- x", "{property} < 0 -- x"),
        ("select count(*) from {{ ref('orders') }} o where o.id < ${LOW:-0}", "id < ${LOW:-0}"),
        ("select count(*) from {object} where address.zip is null and now() > x", "address.zip is null and now() > x"),
    ],
)
def test_a_count_of_rows_that_meet_a_condition_is_a_row_rule(folder, written, condition):
    assert generate(folder, written) == []
    assert (last_check(folder)["check"], last_check(folder)["condition"]) == ("rowRule", condition)


@pytest.mark.parametrize(
    "written",
    [
        "select count(*) from {object}",
        "select count(id) from {object} where id < 0",
        "select count(distinct 1) from {object} where id < 0",
        "select count(*) - 1 from {object} where id < 0",
        "select count(*) filter (where id = 1) from {object} where id < 0",
        "select count(*) from {object} where id < 0 group by id",
        "select count(*) from {object} where id < 0 having count(*) > 1",
        "select count(*) from {object} where id < 0 limit 0",
        "select count(*) from {object} as o(n) where n < 0",
        "select count(*) from {object} tablesample system (5) where id < 0",
        "select count(*) from {object} a, {object} b where a.id < b.id",
        "select count(*) from {object} where id > (select avg(id) from {object})",
        "select count(*) from {object} o where o is null",
        "select count(*) from {object} where rowid < 0",
        "select count(*) from {object} where random() < 0.5",
        "select count(*) from customers where id < 0",
        "select count(*) from other.orders where id < 0",
        "with orders as (select 1 as id) select count(*) from orders where id < 0",
    ],
)
def test_any_other_query_stays_a_sql_rule(folder, written):
    assert generate(folder, written) == []
    assert last_check(folder)["check"] == "sql"
