"""The README's story through each cloud warehouse's real adapter. publishing/test_story.py has the gate's."""

import re
from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import pytest
import yaml

from dbt_odcs.dialects import DIALECTS
from dbt_odcs.odcs.types import parse_type
from harness.asking import ask
from harness.loads import rows_of, show_rows
from harness.project import REPOSITORY, contract, measurements, options
from harness.systems import CLOUDS, on

README = (REPOSITORY / "README.md").read_text(encoding="utf-8")
ORDERS = next(text for text in re.findall(r"(?ms)^```\w+\n(.*?)^```", README) if "kind: DataContract" in text)
# A type as a contract names it, and the types that a model may select for it: the warehouse's, then the standard's.
OWN_TYPES = {
    "bigquery": {"TIMESTAMP": ["timestamp", "datetime"], "array<timestamp>": ["array<timestamp>", "array<datetime>"]},
    "snowflake": {"TIMESTAMP_LTZ": ["timestamp_ltz", "timestamp_tz"], "ARRAY": ["array", "variant"]},
    "databricks": {"TIMESTAMP": ["timestamp", "timestamp_ntz"], "FLOAT": ["float", "double"]},
    "redshift": {},
}
# The types of a model that is there before any contract.
REFUNDS = {"id": "bigint", "amount": "numeric(12,2)", "paid_at": "timestamptz", "note": "varchar"}
ADOPTED = {
    "bigquery": "int64 decimal(38,9) timestamptz string struct<zip string>",
    "snowflake": "number(38,0) number(12,2) timestamp_tz(9) varchar(16777216)",
    "databricks": "bigint decimal(12,2) timestamptz string",
    "redshift": "bigint decimal(12,2) timestamptz varchar(65535)",
}


def cast(system, value, type_):
    return f"cast({value} as {DIALECTS[system].translate(parse_type(type_))})"


def write_orders(project, system):
    """Five rows, of which the var `nulls` have no revenue."""
    hour_ago = f"'{datetime.now(timezone.utc) - timedelta(hours=1):%Y-%m-%d %H:%M:%S}+00:00'"
    revenue = cast(system, "case when n > {{ var('nulls', 0) }} then n end", "numeric(12,2)")
    numbers = " union all ".join(f"select {n} as n" for n in range(1, 6))
    columns = f"{cast(system, 'n', 'bigint')} as order_id, {revenue} as revenue_usd"
    select = f"select {columns}, {cast(system, hour_ago, 'timestamptz')} as ordered_at from ({numbers}) as numbers"
    project.write("models/orders.sql", select)


def adopt_refunds(project, system):
    columns = [f"{cast(system, 'null', type_)} as {name}" for name, type_ in REFUNDS.items()]
    columns += ["struct('1' as zip) as address"] * (system == "bigquery")
    kind = "view" if system == "redshift" else "table"
    project.write("models/refunds.sql", f"{{{{ config(materialized='{kind}') }}}} select {', '.join(columns)}")
    project.dbt("run")
    if system != "snowflake":  # its catalog gives no number's size, so there `adopt` asks the warehouse
        project.dbt("docs", "generate")
    ask(project, "adopt", "refunds")


def write_others(project, system):
    named = [{"name": "n", "physicalType": "bigint", "required": True}]
    project.write("contracts/named.yaml", contract("named", named))
    project.write("models/named.sql", "select " + cast(system, "nullif(2, {{ var('nulls', 0) }})", "bigint") + " as n")
    for index in range(2 * bool(OWN_TYPES[system])):
        columns = [{"name": f"c{n}", "physicalType": name} for n, name in enumerate(OWN_TYPES[system])]
        casts = [f"cast(null as {types[index]}) as c{n}" for n, types in enumerate(OWN_TYPES[system].values())]
        project.write(f"contracts/own_{index}.yaml", contract(f"own_{index}", columns))
        project.write(f"models/own_{index}.sql", f"select {', '.join(casts)}")
    price = [{"name": "price", "physicalType": "decimal(12,2)"}]
    source = options(source={"name": "raw", "schema": project.warehouse.schema})
    project.write("contracts/sums.yaml", contract("sums", price, customProperties=source))


def replace_sums(project, select):
    project.warehouse.sql(f"drop table if exists {project.warehouse.schema}.sums")
    project.warehouse.sql(f"create table {project.warehouse.schema}.sums as select {select}")


@pytest.fixture(scope="module", params=on(*CLOUDS))
def story(new_project, request):
    """An adoption and a good build; then one with a null spike, a null in a required column, and drift."""
    system = request.param
    project = new_project(system)
    adopt_refunds(project, system)
    project.configure(history=True)
    project.write("contracts/orders.odcs.yaml", ORDERS)
    write_orders(project, system)
    write_others(project, system)
    project.generate("--strict")
    replace_sums(project, f"{cast(system, 5, 'decimal(22,2)')} as price")
    good = project.dbt("build", "--warn-error")
    replace_sums(project, f"{cast(system, 10**10, 'decimal(22,2)')} as price, 1 as surplus")
    bad = project.dbt("build", "--select", "orders", "named", "source:raw", "--vars", "nulls: 2", expect=1)
    return SimpleNamespace(project=project, system=system, good=good, bad=bad)


def test_the_good_build_has_no_warning(story):
    assert set(story.good.statuses.values()) == {"success", "pass"}
    assert {"orders_v1_quality", "orders_v1_drift", "raw_sums_drift", "odcs_incidents"} <= story.good.statuses.keys()
    assert "dbt_odcs: warning" not in story.good.output + story.bad.output


def test_a_null_spike_is_worded_and_its_rows_are_shown(story):
    assert "revenue_usd is 60% complete, the contract promises 99%" in story.bad.output
    assert "2 offending row(s)" in show_rows(story.project, "{model: orders, clause: revenue_usd.completeness}")


def test_a_wider_number_is_judged_by_its_values_and_an_extra_column_is_drift(story):
    found = measurements(story.bad)
    assert {name: each["status"] for name, each in found["raw_sums_drift"].items()} == {
        "price.column": "pass",
        "extra": "fail",
    }
    assert found["raw_sums_quality"]["price.range"]["status"] == "fail"


def test_history_names_each_clause_and_says_blocked_only_if_readers_were_spared(story):
    incidents = rows_of(story.project, "odcs_incidents", "node_name, clause, blocked_runs")
    is_spared = rows_of(story.project, "named", "n") == [(2,)]
    assert is_spared == (
        story.system == "redshift"
    )  # Snowflake would spare them too, but fakesnow drops the constraint
    assert {("orders", "revenue_usd.completeness", 0), ("named", "n.required", int(is_spared))} <= set(incidents)
    for view in ("clause_status", "coverage", "service_levels"):
        assert rows_of(story.project, f"odcs_{view}", "count(*)") != [(0,)]


def test_the_adopted_model_keeps_its_types(story):
    [table] = yaml.safe_load(story.project.read("contracts/refunds.odcs.yaml"))["schema"]
    assert " ".join(column["physicalType"].lower() for column in table["properties"]) == ADOPTED[story.system]
    assert story.good.statuses["refunds_v1_drift"] == "pass"


def test_each_vendors_wording_of_a_refused_null_is_read(new_project):
    """No stand-in words these as the service does. They are from the adapters' own tests and from public reports."""
    wordings = {
        "100072 (22000): NULL result in a non-nullable column": "required",
        "DML operation to table T failed on column ID with error: NULL result in a non-nullable column": "id.required",
        "{'S': 'ERROR', 'M': 'Cannot insert a NULL value into column id', 'D': ''}": "id.required",
        "Cannot insert a NULL value into column id\n  compiled code": "id.required",
        "[DELTA_NOT_NULL_CONSTRAINT_VIOLATED] NOT NULL constraint violated for column: id.\n": "id.required",
        "[DELTA_NEW_NOT_NULL_VIOLATION] 2 rows in a.b violate the new NOT NULL constraint on id": "id.required",
    }
    macro = """{% macro read(messages) %}{% for message in messages %}
      {% set node = {'columns': ['id'], 'constraints': []} %}
      {% set found = dbt_odcs._refusals(node, message, fromyaml(dbt_odcs._outcomes())) %}
      {% do print('read: ' ~ found | map(attribute='clause') | join(' ')) %}{% endfor %}{% endmacro %}"""
    project = new_project("duckdb")
    project.write("macros/read.sql", macro)
    output = project.dbt("run-operation", "read", "--args", yaml.safe_dump({"messages": [*wordings]})).output
    assert re.findall("read: (.*)", output) == [*wordings.values()]
