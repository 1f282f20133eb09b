"""Orders that arrive in loads, for the tests of what gets published. The SQL runs on every engine."""

from harness.project import contract, options

ID = {"name": "id", "physicalType": "integer", "primaryKey": True}
AMOUNT = {"name": "amount", "physicalType": "integer", "required": True, "logicalTypeOptions": {"minimum": 0}}
DAY = {"name": "day", "physicalType": "integer"}


def load(project, rows, table="raw"):
    """Replaces the source's rows, each `(id, amount, day)`."""
    values = " union all ".join("select {} as id, {} as amount, {} as day".format(*row) for row in rows or [(0, 0, 0)])
    casts = ", ".join(f"cast({name} as integer) as {name}" for name in ("id", "amount", "day"))
    values = values.replace("None", "cast(null as integer)")
    select = f"select {casts} from ({values}) as given where {int(bool(rows))} = 1"
    project.warehouse.sql(f"drop table if exists {project.warehouse.schema}.{table}")
    project.warehouse.sql(f"create table {project.warehouse.schema}.{table} as {select}")


def add_model(project, name, *, config=None, since="", columns=(ID, AMOUNT, DAY), keys=None, source="raw", **chosen):
    """`since` is the filter of an incremental run, `keys` go into the contract, and `chosen` are its dbt options."""
    where = f"{{% if is_incremental() %}} where {since} {{% endif %}}" if since else ""
    select = f"select id, amount, day from {project.warehouse.schema}.{source} {where}"
    project.write(f"models/{name}.sql", f"{{{{ config({config}) }}}}\n" * bool(config) + select)
    document = contract(name, list(columns), **keys or {})
    project.write(f"contracts/{name}.yaml", {**document, "customProperties": options(**chosen)} if chosen else document)


def incremental(strategy, key=None, **more):
    return {
        "materialized": "incremental",
        "incremental_strategy": strategy,
        **({"unique_key": key} if key else {}),
        **more,
    }


def rows_of(project, table, columns="id, amount, day"):
    found = project.warehouse.sql(f"select {columns} from {project.warehouse.schema}.{table}")
    return sorted(map(tuple, found), key=str)


def tables_of(project):
    warehouse = project.warehouse
    if warehouse.name in ("spark", "databricks"):
        return {row[1] for row in warehouse.sql(f"show tables in {warehouse.schema}") if not row[2]}
    listed = warehouse.sql(
        f"select table_name from information_schema.tables where lower(table_schema) = '{warehouse.schema}'"
    )
    return {name.lower() for (name,) in listed}


def stages_of(project):
    return {name for name in tables_of(project) if "__odcs_" in name or name.endswith("_next")}


def show_rows(project, arguments, **keywords):
    return project.dbt("run-operation", "dbt_odcs.show_rows", "--args", arguments, **keywords).output
