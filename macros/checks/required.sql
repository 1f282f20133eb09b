{#- The rule that a value is not null. A nested value counts as null only where its parent is set. -#}
{% macro _required(warehouse, value, check) %}
  {% set rule = {'offends': warehouse.is_null.format(value.sql), 'breach': 'is null', 'promise': 'a value'} %}
  {% do return(
    dict(rule, offends=dbt_odcs._in_any(warehouse, value, [value.parent, rule.offends] | select | join(' and ')))
    if value.parent or value.loops else dict(rule, total='count(*) - count(' ~ value.sql ~ ')')) %}
{% endmacro %}
