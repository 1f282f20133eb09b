{#- The warehouse's templates for the results table and its views. `batch_rows` and `longest_insert` (in characters)
    limit the size of an insert, and `longest_view` limits that of a view. -#}
{% macro _history_templates() %}
  {{ return(adapter.dispatch('_history_templates', 'dbt_odcs')()) }}
{% endmacro %}


{% macro default___history_templates() %}
  {% set warehouse = dbt_odcs._warehouse() %}
  {% do return({
    'text': dbt.type_string(), 'integer': dbt.type_bigint(), 'number': warehouse.double,
    'timestamp': dbt.type_timestamp(),
    'utc_now': "cast(current_timestamp at time zone 'UTC' as timestamp)",
    'batch_rows': 1000, 'longest_insert': 900000, 'longest_view': 900000,
  }) %}
{% endmacro %}


{% macro duckdb___history_templates() %}
  {% set limits = {'batch_rows': 100000, 'longest_insert': 10 ** 8, 'longest_view': 10 ** 8} %}
  {{ return(dict(dbt_odcs.default___history_templates(), **limits)) }}
{% endmacro %}


{% macro postgres___history_templates() %}
  {{ return(dbt_odcs.duckdb___history_templates()) }}
{% endmacro %}


{% macro default___history_exists(table) %}
  {% set found = adapter.get_relation(table.database, table.schema, table.identifier) %}
  {{ return(found is not none and not found.is_view) }}
{% endmacro %}


{#- Asks DuckDB itself, because dbt's cache may list a table that was created after the gate's transaction began, and
    that the transaction cannot see. -#}
{% macro duckdb___history_exists(table) %}
  {% set name = [table.database, table.schema, table.identifier] | join('.') %}
  {% set sql %}
    select 1 as one from duckdb_tables()
    where lower(concat_ws('.', database_name, schema_name, table_name))
      = lower({{ dbt_odcs._literal(dbt_odcs._warehouse(), name) }})
  {% endset %}
  {{ return(run_query(sql).rows | length > 0) }}
{% endmacro %}


{% macro default___create_history(table, select) %}
  {{ return('create table ' ~ table ~ ' as ' ~ select) }}
{% endmacro %}


{#- Postgres would read the whole table in each run without these indexes. The others skip by their own statistics. -#}
{% macro _missing_indexes(table) %}
  select wanted.key
  from (values ('target_name, checked_at'), ('node_id, checked_at')) as wanted (key), pg_catalog.pg_class as c
  where c.oid = to_regclass({{ dbt_odcs._literal(dbt_odcs._warehouse(), table) }})
    and pg_has_role(c.relowner, 'usage') {#- only an owner may index #}
    and not exists (
      select from pg_catalog.pg_index
      where indrelid = c.oid and pg_get_indexdef(indexrelid) like '%(' || wanted.key || ')')
{% endmacro %}


{% macro _count_missing_indexes(table) %}
  {% if target.type != 'postgres' %}{{ return(0) }}{% endif %}
  {{ return('(select count(*) from (' ~ dbt_odcs._missing_indexes(table) ~ ') as missing)') }}
{% endmacro %}


{% macro _index_history(table) %}
  {% for row in dbt_odcs._committed(dbt_odcs._missing_indexes(table), true) %}
    {% do dbt_odcs._committed('create index on ' ~ table ~ ' (' ~ row[0] ~ ')') %}
  {% endfor %}
{% endmacro %}
