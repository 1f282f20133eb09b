{#- Runs show_rows on the rows that the model's SQL returns now. It creates an empty table from the SQL to learn the
    types, and drops it straight away. -#}
{% macro _show_from_sql(job) %}
  {% set sql = dbt_odcs._model_sql(job.node, job.merges) %}
  {% set select = '(\n' ~ sql ~ '\n)' %}
  {% set empty = dbt_odcs._new_stage(job, 'select * from ' ~ select ~ ' as selected where 1 = 0',
    job.node.config.get('sql_header')) %}
  {% do dbt_odcs._use_stage(job, empty) %}
  {% do dbt_odcs._drop(empty) %}
  {% do job.update(passing=select) %}
  {% do dbt_odcs._show_breaches(job, dbt_odcs._staged_rows(job),
    "the model's SQL, as a build that was stopped leaves no rows") %}
{% endmacro %}


{#- An operation has no compiled SQL, so the model is rendered here, with its ephemeral parents before it. -#}
{% macro _model_sql(node, merges) %}
  {% set ctes = dbt_odcs._cache().setdefault('ctes', {}) %}
  {% set sql = dbt_odcs._rendered(node, merges) %}
  {% set with_parents -%}
    with {% for name, parent in ctes.items() %}{{ name }} as (
    {{ parent }}
    ){{ ', ' if not loop.last }}{% endfor %}
    select * from (
    {{ sql }}
    ) as model_sql
  {%- endset %}
  {% do return(with_parents if ctes else sql) %}
{% endmacro %}


{#- `ref()` for an operation, which dbt does not let read a private model. -#}
{% macro _ref_by_graph(first, second=none, v=none, version=none) %}
  {% set node = dbt_odcs._find_node(second or first, version if v is none else v) %}
  {% if node.config.materialized != 'ephemeral' %}
    {% do return(dbt_odcs._cache().get('stand_ins', {}).get(node.unique_id) or dbt_odcs._table_of(node)) %}
  {% endif %}
  {% set name = '__dbt__cte__' ~ node.alias %}
  {% set sql = dbt_odcs._rendered(node) %}
  {% do dbt_odcs._cache().setdefault('ctes', {}).setdefault(name, sql) %}
  {% do return(name) %}
{% endmacro %}
