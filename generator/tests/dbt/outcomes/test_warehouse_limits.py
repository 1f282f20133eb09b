import pytest

from generating import ID

BLOCK, HOLD = {"on_violation": "block"}, {"on_violation": "quarantine"}
BY_INGESTION = {"partition_by": {"field": "day", "data_type": "date", "time_ingestion_partitioning": True}}
OVERWRITE = {"incremental_strategy": "insert_overwrite"}
HEADER = {"sql_header": "declare first_day, since date default current_date();"}
GRANTS = {"grants": {"select": ["support"]}}
CATALOGS = [
    {"name": "glue", "write_integrations": [{"adapter_properties": {"catalog_linked_database": "lake"}}]},
    {"name": "own", "write_integrations": [{"catalog_type": "built_in"}]},
]


@pytest.mark.parametrize("is_in_project_file", [False, True])
@pytest.mark.parametrize(
    ("adapter", "config", "settings", "refusal"),
    [
        ("bigquery", BY_INGESTION, {}, "time_ingestion_partitioning"),
        ("bigquery", {"partition_by": {"field": "day"}}, BLOCK, None),
        ("bigquery", {**HEADER, "incremental_predicates": ["DBT_INTERNAL_DEST.day > since"]}, BLOCK, "`since`"),
        ("bigquery", {**HEADER, "partitions": ["first_day"]}, BLOCK, "`first_day`"),
        ("bigquery", {**HEADER, "incremental_predicates": ["DBT_INTERNAL_DEST.since > 1"]}, BLOCK, None),
        ("bigquery", {**HEADER, "incremental_predicates": ["day > since"]}, {}, None),
        ("bigquery", GRANTS, HOLD, "held rows"),
        ("databricks", GRANTS, {"targets": {"prod": HOLD, "ci": {"holding_schema": "held"}}}, "held rows"),
        ("databricks", GRANTS, {"targets": {"prod": {**HOLD, "holding_schema": "held"}}}, None),
        ("databricks", GRANTS, BLOCK, None),
        ("databricks", {}, HOLD, None),
        ("snowflake", GRANTS, HOLD, None),
        ("snowflake", {**OVERWRITE, "overwrite_columns": ["ID"]}, BLOCK, "leaves out `email`"),
        ("snowflake", {**OVERWRITE, "overwrite_columns": ["email", "ID"]}, BLOCK, None),
        ("snowflake", {"catalog_name": "glue"}, BLOCK, "catalog-linked"),
        ("snowflake", {"catalog_name": "glue"}, {}, None),
        ("snowflake", {"catalog_name": "own"}, BLOCK, None),
    ],
)
def test_a_config_that_would_undo_a_promise_is_refused(folder, adapter, config, settings, refusal, is_in_project_file):
    config = {"materialized": "incremental", "unique_key": "id", **config}
    in_project = {"shop": {f"+{key}": value for key, value in config.items()}} if is_in_project_file else None
    folder.configure(models=in_project, adapters=[adapter], **settings)
    folder.write("catalogs.yml", {"catalogs": CATALOGS})
    folder.write("models/orders.sql", f"{{{{ config({config}) }}}}" * (not is_in_project_file) + "select 1")
    table = {"name": "orders", "properties": [ID, {"name": "email", "physicalType": "text", "tags": ["pii"]}]}
    head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "orders", "version": "1.0.0", "status": "active"}
    folder.write("contracts/orders.yaml", {**head, "schema": [table]})
    code, output = folder.run("generate")
    errors = [each["message"] for each in output["diagnostics"] if each["severity"] == "error"]
    assert (code, [refusal in message for message in errors]) == ((2, [True]) if refusal else (0, []))
