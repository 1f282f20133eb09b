{#- Row checks, metrics, relationships and SQL rules. Arguments: checks, window, filter. -#}
{% test quality(model) %}
  {{ dbt_odcs._configure_test() }}
  {% if execute %}{{ dbt_odcs._run_test(model, dbt_odcs._quality_spec(kwargs)) }}{% endif %}
{% endtest %}


{% macro _quality_spec(given) %}
  {% set arguments = dbt_odcs._arguments('quality', given, ['checks', 'window', 'filter', 'column_name']) %}
  {% if arguments.checks is mapping or arguments.checks is string or not arguments.checks %}
    {% do exceptions.raise_compiler_error(
      'dbt_odcs.quality needs `checks`, a list such as [{check: required, column: id}]') %}
  {% endif %}
  {% set checks = [] %}
  {% for written in arguments.checks %}
    {% set check = {'check': written} if written is string else written %}
    {% set on_column = arguments.column and check.check != 'rowCount' and 'columns' not in check %}
    {% do checks.append(dict({'column': arguments.column}, **check) if on_column else check) %}
  {% endfor %}
  {% do return(dict(arguments, checks=checks)) %}
{% endmacro %}
