{#- The newest value of a column is recent enough. Arguments: column, error_after, warn_after, deadline, timezone. -#}
{% test freshness(model) %}
  {{ dbt_odcs._configure_test() }}
  {% if execute %}{{ dbt_odcs._run_test(model, dbt_odcs._freshness_spec(kwargs)) }}{% endif %}
{% endtest %}


{% macro _freshness_spec(given) %}
  {% set known = ['column', 'column_name', 'error_after', 'warn_after', 'timezone', 'id', 'deadline', 'schedule'] %}
  {% set arguments = dbt_odcs._arguments('freshness', given, known) %}
  {% if not arguments.column or not (arguments.error_after or arguments.warn_after or arguments.deadline) %}
    {% do exceptions.raise_compiler_error(
      'dbt_odcs.freshness needs a `column`, and `error_after` or `warn_after`, such as 24h') %}
  {% endif %}
  {% set check = {'check': 'freshness'} %}
  {% for key in known if key in arguments and key != 'column_name' %}
    {% do check.update({key: arguments[key]}) %}
  {% endfor %}
  {% do return({'contract': arguments.contract, 'checks': [check]}) %}
{% endmacro %}
