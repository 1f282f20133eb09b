{#- Enough values are not null, or enough of another table's keys have arrived.
    Arguments: columns, min_percent, compare_to, compare_to_columns, window, filter. -#}
{% test completeness(model) %}
  {{ dbt_odcs._configure_test() }}
  {% if execute %}{{ dbt_odcs._run_test(model, dbt_odcs._completeness_spec(kwargs, model)) }}{% endif %}
{% endtest %}


{#- With no `columns` it covers all those of `table`, which is a relation or its columns by name. -#}
{% macro _completeness_spec(given, table) %}
  {% set known = ['columns', 'column', 'column_name', 'min_percent', 'compare_to', 'compare_to_columns', 'window',
    'filter', 'id'] %}
  {% set arguments = dbt_odcs._arguments('completeness', given, known) %}
  {% set columns = [arguments.columns] if arguments.columns is string
    else arguments.columns or ([arguments.column] if arguments.column else []) %}
  {% set common = {'check': 'completeness', 'min_percent': arguments.get('min_percent', 100)} %}
  {% set checks = [] %}
  {% if arguments.compare_to %}
    {% if not columns %}
      {% do exceptions.raise_compiler_error('dbt_odcs.completeness needs the key in `columns` to use `compare_to`') %}
    {% endif %}
    {% do checks.append(dict(common, check='arrived', columns=columns, to=arguments.compare_to,
                             to_columns=arguments.compare_to_columns or columns, id=arguments.get('id'))) %}
  {% else %}
    {% for column in columns or (table if table is mapping and not table.render
        else dbt_odcs._live_columns(table) if dbt_odcs._checks_run() else []) %}
      {% do checks.append(dict(common, **column) if column is mapping else dict(common, column=column)) %}
    {% endfor %}
  {% endif %}
  {% do return(dict(arguments, checks=checks)) %}
{% endmacro %}
