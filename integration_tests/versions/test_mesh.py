"""A producer and a consumer in separate projects, joined by dbt-loom."""

import pytest

import shop_story as story
from harness.project import DbtProject, contract, options

pytestmark = pytest.mark.extended
V1_COLUMNS = ["order_id", "customer_id", "status", "revenue_usd", "ordered_at"]
V2_COLUMNS = ["order_id", "customer_id", "order_status", "revenue_cents", "ordered_at"]


class Mesh:
    def __init__(self, folder, warehouse):
        self.warehouse = warehouse
        self.shop = DbtProject(folder / "shop", warehouse)
        self.consumer = DbtProject(folder / "consumer", warehouse, name="finance")
        story.copy_project("shop", self.shop.root)
        story.copy_project("consumer", self.consumer.root)
        (self.consumer.root / "packages.yml").unlink()
        (self.consumer.root / "dbt_packages/dbt_odcs").unlink()
        if warehouse.name == "postgres":
            story.use_postgres(self.shop.root, self.consumer.root, warehouse.profile)

    def sql(self, side, query):
        """`side` is shop or finance, and `{}` stands for its schema."""
        if self.warehouse.name == "duckdb":
            self.warehouse.path = (self.shop if side == "shop" else self.consumer).root / f"{side}.duckdb"
        return self.warehouse.sql(query.format("finance" if side == "finance" else "main"))

    def columns(self, side, table):
        query = "select column_name from information_schema.columns where table_schema = '{}' and table_name = "
        schema = "main" if self.warehouse.name == "duckdb" else "{}"
        return [name for (name,) in self.sql(side, f"{query.format(schema)}'{table}' order by ordinal_position")]

    def revenue(self):
        return self.sql("finance", "select * from {}.revenue_by_status order by 1")


@pytest.fixture
def mesh(project, tmp_path):
    return Mesh(tmp_path, project.warehouse)


def test_the_whole_life_of_a_version(mesh):
    shop, consumer = mesh.shop, mesh.consumer
    consumer.write("models/quoted_pin.sql", "select * from {{ ref('shop', 'orders', v='1') }}")
    shop.dbt("build")
    assert consumer.dbt("build").statuses["revenue_dashboard"] == "no-op"
    revenue = mesh.revenue()
    assert sum(count for _, count, _ in revenue) == 1000
    assert mesh.columns("finance", "quoted_pin") == mesh.columns("finance", "recent_orders") == V1_COLUMNS

    # A draft changes nothing, and cannot be reached from outside.
    shop.odcs("bump", "orders", "--strict")
    story.reshape_version_2(shop.root)
    shop.generate("--strict")
    assert shop.dbt("build").statuses["orders_v2_quality"] == "pass"
    assert (mesh.columns("shop", "orders"), mesh.columns("shop", "orders_v2")) == (V1_COLUMNS, V2_COLUMNS)
    consumer.dbt("build")
    assert (mesh.revenue(), mesh.columns("finance", "recent_orders")) == (revenue, V1_COLUMNS)
    consumer.write("models/too_early.sql", "select * from {{ ref('shop', 'orders', v=2) }}")
    assert "the referenced node is protected" in " ".join(consumer.dbt("parse", expect=2).output.split())

    # Version 2 is active, and version 1 is a view over it.
    shop.odcs("promote", "orders", "--strict")
    story.serve_version_1_from_2(shop.root)
    shop.generate("--strict")
    assert shop.dbt("build").statuses["orders_v1_completeness"] == "pass"
    assert mesh.sql("shop", "select table_type from information_schema.tables where table_name = 'orders'") == [
        ("VIEW",)
    ]
    output = consumer.dbt("build").output
    assert f"slated for deprecation on '{story.end_date(shop.root)}" in " ".join(output.split())
    assert (mesh.revenue(), mesh.columns("finance", "quoted_pin")) == (revenue, V1_COLUMNS)
    assert mesh.columns("finance", "recent_orders") == mesh.columns("finance", "too_early") == V2_COLUMNS

    # The date passes.
    story.let_the_end_date_pass(shop.root)
    shop.generate()
    run = shop.dbt("build")
    assert run.statuses["orders_v1_drift"] == "warn"
    assert f"this version is still built, the contract ended it on {story.end_date(shop.root)}" in run.output
    assert "was deprecated on" in " ".join(consumer.dbt("build", expect=2).output.split())
    assert "was deprecated on" in " ".join(consumer.dbt("build", "--warn-error-options", "{error: []}").output.split())

    # Version 1 is retired.
    story.retire_version_1(shop.root)
    assert "`drop view if exists orders`" in shop.generate().stderr
    assert not [name for name in shop.dbt("build").statuses if name.startswith(("orders.v1", "orders_v1"))]
    assert "with version '1'" in consumer.dbt("parse", expect=2).output
    story.move_to_version_2(consumer.root)
    (consumer.root / "models/quoted_pin.sql").unlink()
    assert "deprecat" not in consumer.dbt("build").output
    assert mesh.revenue() == revenue


def test_a_gated_version_zero_is_reached_from_outside_and_keeps_its_table_at_one(mesh):
    shop, consumer = mesh.shop, mesh.consumer
    column, gated = {"name": "id", "physicalType": "int", "required": True}, options(on_violation="block")
    shop.write("contracts/rates.yaml", contract("rates", [column], version="0.1.0", customProperties=gated))
    shop.write("models/rates.sql", "select 7 as id")
    shop.generate()
    shop.dbt("build", "--select", "rates")
    shop.write("models/rates.sql", "select cast(null as int) as id")
    assert "Not published" in shop.dbt("build", "--select", "rates", expect=1).output
    consumer.write("models/unpinned.sql", "select * from {{ ref('shop', 'rates') }}")
    consumer.write("models/quoted.sql", "select * from {{ ref('shop', 'rates', v='0') }}")
    consumer.write("models/pinned.sql", "select * from {{ ref('shop', 'rates', v=0) }}")
    consumer.dbt("build", "--select", "unpinned", "pinned", "quoted")
    assert [mesh.sql("finance", f"select * from {{}}.{name}") for name in ("unpinned", "pinned", "quoted")] == [
        [(7,)]
    ] * 3

    shop.odcs("bump", "rates")
    shop.write("models/rates.sql", "select 8 as id")
    assert shop.dbt("build", "--select", "rates").statuses["rates.v1"] == "success"
    assert mesh.sql("shop", "select * from main.rates") == [(8,)]
