{% macro _plan_required(scan, check, values) %}
  {% set nulls = dbt_odcs._nulls(scan.warehouse, values[0]) %}
  {% do return(dbt_odcs._allows_no_bad_row(nulls.total, nulls.offends, 'is null', 'a value')) %}
{% endmacro %}


{#- A nested value counts as null only where what holds it is there. -#}
{% macro _nulls(warehouse, value) %}
  {% set is_null = warehouse.is_null.format(value.sql) %}
  {% if not (value.parent or value.loops) %}
    {% do return({'offends': is_null, 'total': 'count(*) - count(' ~ value.sql ~ ')'}) %}
  {% endif %}
  {% set offends = dbt_odcs._in_any(warehouse, value, [value.parent, is_null] | select | join(' and ')) %}
  {% do return({'offends': offends, 'total': warehouse.count_where.format(offends)}) %}
{% endmacro %}
