"""Databricks. Its SQL templates are Spark's, as dbt-databricks inherits them."""

from dataclasses import replace

from dbt_odcs.dialects.spark import SPARK

DATABRICKS = replace(
    SPARK,
    name="databricks",
    sqlglot="databricks",
    scalars={**SPARK.scalars, "json": "variant"},
    own_types=rf"{SPARK.own_types}|geo\w+\(.*\)",
    constraints=frozenset({"not_null"}),
)
