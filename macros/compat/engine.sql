{#- Whether dbt v2 is running. The dbt platform runs dbt-core and gives a date as its version, as in `2027.1.5`. -#}
{% macro _is_v2() %}
  {% do return(dbt_version.startswith('2.')) %}
{% endmacro %}
