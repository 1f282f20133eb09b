{#- The row count that this target last published and accepted, or none. -#}
{% macro _baseline_rows(warehouse, node_id, clause) %}
  {% set table = dbt_odcs._history_table() %}
  {% if not dbt_odcs._history_exists(table) %}{{ return(none) }}{% endif %}
  {% set sql %}
    select baseline_rows
    from {{ table }}
    where {{ dbt_odcs._of_this_target(dbt_odcs._columns_to_add(table)) }}
      and node_id = {{ dbt_odcs._literal(warehouse, node_id) }}
      and clause = {{ dbt_odcs._literal(warehouse, clause) }}
      and baseline_rows is not null
    order by checked_at desc
    limit 1
  {% endset %}
  {% set rows = run_query(sql).rows %}
  {{ return(rows[0][0] | int if rows else none) }}
{% endmacro %}
