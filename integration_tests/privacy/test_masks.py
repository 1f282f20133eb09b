"""What each cloud warehouse's real adapter sends for `masking`. No stand-in enforces a mask."""

import re

import pytest

from harness.loads import add_model, load, tables_of
from harness.project import contract, options
from harness.systems import on

TAG = "projects/lake/locations/us/taxonomies/1/policyTags/2"
MASKS = {
    "policy_tag": TAG,
    "masking_policy": "governance.mask_{type}",
    "column_mask": "main.governance.mask_{type}",
    "column_tags": {"class": "restricted"},
}
AGE = {"name": "age", "physicalType": "bigint", "logicalTypeOptions": {"minimum": 0}}
EMAIL = {"name": "email", "physicalType": "string", "classification": "restricted"}
HOME = {"name": "home", "logicalType": "object", "properties": [{**EMAIL, "name": "street"}]}
OWN_TAG = {"name": "Lat", "physicalType": "string", "customProperties": options(config={"policy_tags": [f"{TAG}0"]})}
SPOT = {"name": "spot", "physicalType": "struct<Lat string, town string>", "properties": [OWN_TAG]}
SETTINGS = {"max_quarantined_percent": 100, "masking": {"restricted": MASKS}}


def build(new_project, system, names, expect=0):
    project = new_project(system, settings={**SETTINGS, "adapters": [system, "duckdb"]})
    number = {"bigquery": "int64", "snowflake": "number(38,0)"}.get(system, "bigint")
    nested = ", struct('s' as street) as home, struct('l' as Lat, 't' as town) as spot" * (system == "bigquery")
    rows = "(select 1 as n union all select -1) as t"
    select = f"select cast(n as {number}) as age, cast('a' as string) as email{nested} from {rows}"
    for name in names:
        chosen = options(on_violation="quarantine") if name != "plain" else options(masked_view=True)
        own = {"customProperties": options(config={"masking_policy": "hide_from_all"})} if name == "blinded" else {}
        project.write(f"models/{name}.sql", select)
        project.write(
            f"contracts/{name}.yaml",
            contract(name, [AGE, EMAIL | own, *[HOME, SPOT] * bool(nested)], customProperties=chosen),
        )
    project.generate()
    project.ran = project.dbt("run", "--exclude", "package:dbt_odcs", expect=expect)
    project.sent = sent(project)
    return project


def sent(project):
    return " ".join(re.sub(r'[`"]', "", project.read("logs/dbt.log")).lower().split())


@pytest.mark.parametrize("system", on("bigquery"))
def test_policy_tags_reach_the_table_its_struct_and_its_side_tables(new_project, system):
    project = build(new_project, system, ["plain", "sifted"])
    tagged = {
        re.sub("__odcs_\\w+", "__stage", path) for path, tag in project.warehouse.sql("show policy tags") if tag == TAG
    }
    tables = ("plain", "sifted", "sifted__stage", "sifted__quarantine")
    assert tagged == {f"{table}.{column}" for table in tables for column in ("email", "home.street")}
    own = [path for path, tag in project.warehouse.sql("show policy tags") if tag != TAG]
    assert {re.sub("__odcs_\\w+", "__stage", path).lower() for path in own} == {f"{table}.spot.lat" for table in tables}
    assert project.manifest["nodes"]["model.shop.plain.v1"]["columns"]["email"]["policy_tags"] == [TAG]
    assert "plain_masked" in tables_of(project)


@pytest.mark.parametrize("system", on("snowflake"))
def test_a_masking_policy_is_in_the_tables_definition_and_on_its_side_tables(new_project, system):
    project = build(new_project, system, ["plain", "sifted", "blinded"], expect=1)
    assert re.search(r"table \S+\.plain \([^;]*? email \w+ with masking policy governance.mask_string", project.sent)
    for table in (r"sifted__odcs_\w+", "sifted__quarantine"):
        assert re.search(rf"{table} modify column email set masking policy governance.mask_string force", project.sent)
    # A stage that dbt itself sees masked is never published.
    assert "dbt's own role sees EMAIL of blinded masked" in project.ran.output
    assert not [name for name in tables_of(project) if name.startswith("blinded")]


@pytest.mark.parametrize("system", on("databricks"))
def test_column_masks_and_tags_reach_the_table_and_its_side_tables(new_project, system):
    project = build(new_project, system, ["sifted"])
    for table in ("sifted", r"sifted__odcs_\w+", "sifted__quarantine"):
        assert re.search(rf"{table} alter column email set mask main.governance.mask_string", project.sent)
        assert re.search(rf"{table} alter column email set tags \('class' = 'restricted'\)", project.sent)


@pytest.mark.parametrize("system", on("snowflake"))
def test_side_tables_on_snowflake_get_the_row_policy_and_lose_every_other_grantee(new_project, system):
    project = new_project(system, settings=SETTINGS)
    config = {"row_access_policy": "by_day on (day)", "table_tag": "class = 'high'", "grants": {"select": ["support"]}}
    add_model(project, "orders", config=config, on_violation="quarantine")
    add_model(project, "blinded", config={"row_access_policy": "no_rows on (day)"}, on_violation="block")
    project.generate()
    load(project, [(1, 5, 1), (2, -5, 1)])
    assert "dbt's own role sees the rows of blinded filtered" in project.dbt("run", expect=1).output
    assert not [name for name in tables_of(project) if name.startswith("blinded")]
    project.dbt("run", "--select", "orders")
    assert re.search(r"orders__quarantine drop row access policy \S+, add row access policy by_day", sent(project))
    for table in (r"orders__odcs_\w+", r"orders__quarantine\w*"):
        assert re.search(rf"{table} add row access policy by_day on \(day\)", sent(project))
        assert re.search(rf"{table} set tag class = 'high'", sent(project))
        revoked = re.findall(rf"revoke select on table \S+{table} from ([\w. ]+?) (?:/\*|\W)", sent(project))
        others = {"role all staff", "database role lake.readers", "database role lake.support", "share partners"}
        assert set(revoked) == others


@pytest.mark.parametrize("system", on("databricks"))
def test_databricks_filters_side_tables_and_masks_materialized_views_and_streaming_tables(new_project, system):
    project = new_project(system, settings={**SETTINGS, "holding_schema": "{schema}_held"})
    config = {"row_filter": {"function": "by_day", "columns": "day"}, "databricks_tags": {"class": "high"}}
    add_model(project, "orders", config=config, on_violation="quarantine")
    for kind in ("materialized_view", "streaming_table"):
        project.write(f"models/{kind}.sql", f"{{{{ config(materialized='{kind}') }}}} select 'a' as email")
        project.write(f"contracts/{kind}.yaml", contract(kind, [EMAIL]))
    assert "sensitive-exposed" not in project.generate().stderr
    own_schema = {"holding_schema": "{schema}", "on_violation": "block", "grant_roles": True}
    add_model(project, "granted", keys={"roles": [{"role": "support", "access": "read"}]}, **own_schema)
    project.generate()
    load(project, [(1, 5, 1), (2, -5, 1)])
    assert "The rejected rows were not kept" in project.dbt("run", expect=1).output
    assert not [name for name in tables_of(project) if name.startswith("granted")]
    function = f"spark_catalog.{project.warehouse.schema}.by_day"
    for table in (r"_held.orders__odcs_\w+", r"_held.orders__quarantine\w*"):
        assert re.search(rf"{table} set row filter {function} on \(day\)", sent(project))
        assert re.search(rf"{table} set tags \( ?'class' = 'high'", sent(project))
    for kind in ("materialized view", "streaming table"):
        assert re.search(rf"alter {kind} \S+ alter column email set mask main.governance.mask_string", sent(project))


@pytest.mark.parametrize("system", on("snowflake"))
def test_a_new_type_never_moves_held_values_out_from_under_their_mask(new_project, system):
    project = new_project(system, settings={**SETTINGS, "on_violation": "quarantine"})
    key = {**AGE, "physicalType": "number(38,0)", "primaryKey": True}

    def run(expect=0, **types):
        columns = "".join(f", cast('1' as {type_}) as {name}" for name, type_ in types.items())
        select = f"select cast(n as number(38,0)) as age{columns} from (select 1 as n union all select -1) as t"
        project.write("models/people.sql", "{{ config(materialized='incremental') }}" + select)
        masked = [{**EMAIL, "name": name, "physicalType": type_} for name, type_ in types.items()]
        project.write("contracts/people.yaml", contract("people", [key, *masked]))
        project.generate()
        return project.dbt("run", "--full-refresh", expect=expect).output

    run(code="string", email="string")
    assert "the held values of CODE, EMAIL with no mask" in run(code="number(38,0)", expect=1)
    assert "__was_" not in sent(project)
