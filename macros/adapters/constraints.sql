{#- Returns the statement that drops a column's not_null constraint or, with no column, the primary key. Returns '' if
    the table has no such constraint, and none if it cannot be dropped or that is unknown. -#}
{% macro default___drop_constraint_sql(table, column) %}
  {% do return(none) %}
{% endmacro %}


{% macro redshift___drop_constraint_sql(table, column) %}
  {% do return(none) %}
{% endmacro %}


{% macro postgres___drop_constraint_sql(table, column) %}
  {% set warehouse = dbt_odcs._warehouse() %}
  {% set oid = 'to_regclass(' ~ dbt_odcs._literal(warehouse, table | string) ~ ')' %}
  {% set sql -%}
    {% if column %}
    select attname from pg_catalog.pg_attribute
    where attrelid = {{ oid }} and attnotnull
      and attname = {{ dbt_odcs._literal(warehouse, column.name if column.quote else column.name | lower) }}
    {% else %}
    select conname from pg_catalog.pg_constraint where conrelid = {{ oid }} and contype = 'p'
    {% endif %}
  {%- endset %}
  {% for (name,) in run_query(sql).rows %}
    {% set change = 'alter column {0} drop not null' if column else 'drop constraint {0}' %}
    {% do return('alter table ' ~ table ~ ' ' ~ change.format(dbt_odcs._quoted(warehouse, name))) %}
  {% endfor %}
  {% do return('') %}
{% endmacro %}


{#- DuckDB never drops a primary key, and alters no table that has an index. -#}
{% macro duckdb___drop_constraint_sql(table, column) %}
  {% set warehouse = dbt_odcs._warehouse() %}
  {% set is_ours -%}
    {% for field, name in [('database', table.database), ('schema', table.schema), ('table', table.identifier)] -%}
      lower({{ field }}_name) = {{ dbt_odcs._literal(warehouse, name | lower) }}{{ ' and ' if not loop.last }}
    {%- endfor %}
  {%- endset %}
  {% set covers = 'list_contains(constraint_column_names, ' ~ dbt_odcs._literal(warehouse, column.name) ~ ')'
    if column else "constraint_type = 'PRIMARY KEY'" %}
  {% set sql -%}
    select constraint_type from duckdb_constraints() where {{ is_ours }} and {{ covers }}
    union all
    select 'INDEX' from duckdb_indexes() where {{ is_ours }}
  {%- endset %}
  {% set found = run_query(sql).rows | map(attribute=0) | list %}
  {% if 'PRIMARY KEY' not in found and 'NOT NULL' not in found %}{% do return('') %}{% endif %}
  {% if 'PRIMARY KEY' in found or 'INDEX' in found %}{% do return(none) %}{% endif %}
  {% do return('alter table ' ~ table ~ ' alter column ' ~ dbt_odcs._quoted(warehouse, column.name)
    ~ ' drop not null') %}
{% endmacro %}
