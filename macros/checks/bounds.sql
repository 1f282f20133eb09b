{% macro _bound(warehouse, value, check) %}
  {% set limit = check.value %}
  {% set operator, wording = {
    'minimum': ('>=', 'at least'), 'exclusiveMinimum': ('>', 'more than'),
    'maximum': ('<=', 'at most'), 'exclusiveMaximum': ('<', 'less than'),
  }[check.check] %}
  {% set holds = dbt_odcs._compare_number(warehouse, value, operator, [limit, 0])
    if limit is integer and value.type.family in ('integer', 'decimal', 'float')
    else dbt_odcs._compare_any(warehouse, value, operator, limit, check.timezone) %}
  {% do return({'holds': holds, 'breach': 'is out of range', 'promise': wording ~ ' ' ~ limit}) %}
{% endmacro %}


{% macro _compare_any(warehouse, value, operator, limit, zone) %}
  {% set exact = dbt_odcs._exact(limit) %}
  {% if exact %}
    {% set number = dbt_odcs._as_number(warehouse, value) %}
    {% do return(number and dbt_odcs._compare_number(warehouse, number, operator, exact)) %}
  {% endif %}
  {% set moment = dbt_odcs._moment(limit)
    or exceptions.raise_compiler_error('The bound `' ~ limit ~ '` is neither a number nor an ISO date or time') %}
  {% set times = dbt_odcs._as_times(warehouse, value, (limit | string)[2] == ':') %}
  {% do return(dbt_odcs._compare_times(warehouse, times, operator, moment, zone) if times else none) %}
{% endmacro %}


{% macro _check_multipleOf(warehouse, value, check) %}
  {% set number = dbt_odcs._as_number(warehouse, value) %}
  {% set is_read = ' and ' ~ number.sql ~ ' is not null' if number and number.sql != value.sql %}
  {% do return({
    'holds': number and dbt_odcs._is_multiple(warehouse, number, dbt_odcs._limit(check.value)) ~ is_read,
    'breach': 'is not a multiple of ' ~ check.value,
    'promise': 'a multiple of ' ~ check.value,
  }) %}
{% endmacro %}


{% macro _is_multiple(warehouse, value, step) %}
  {% set type, digits, scale = value.type, step[0], step[1] %}
  {% if digits <= 0 %}{% do exceptions.raise_compiler_error('`multipleOf` must be above 0') %}{% endif %}
  {% if type.range %}
    {#- The smallest multiple of the step that the column can hold. #}
    {% set on_grid = namespace(digits=digits * 10 ** ([type.scale - scale, 0] | max)) %}
    {% for prime in [2, 5] * ([scale - type.scale, 0] | max) if on_grid.digits % prime == 0 %}
      {% set on_grid.digits = on_grid.digits // prime %}
    {% endfor %}
    {% if on_grid.digits > type.range[1] %}{% do return(value.sql ~ ' = 0') %}{% endif %}
    {% set divisor = 'cast(' ~ dbt_odcs._number_sql(warehouse, on_grid.digits, type.scale) ~ ' as ' ~ type.text ~ ')' %}
    {% do return(warehouse.remainder.format(value.sql, divisor) ~ ' = 0') %}
  {% endif %}
  {#- A float counts as the shortest decimal that reads back as itself. #}
  {% set exact = warehouse.as_decimal.format(value.sql, scale) %}
  {% set divisor = warehouse.as_decimal.format(dbt_odcs._number_sql(warehouse, digits, scale), scale) %}
  {% set same = 'cast(' ~ warehouse.text.format(exact) ~ ' as ' ~ type.text ~ ') = ' ~ value.sql %}
  {% do return('coalesce(' ~ warehouse.remainder.format(exact, divisor) ~ ' = 0 and ' ~ same ~ ', ' ~ value.sql
    ~ ' is null)') %}
{% endmacro %}


{#- Checks that a number fits the contract's type, on a warehouse whose own type is wider. A value that is not a number
    passes. -#}
{% macro _check_range(warehouse, value, check) %}
  {% set number = dbt_odcs._as_number(warehouse, value) %}
  {% set lowest, highest = dbt_odcs._limit(check.value[0]), dbt_odcs._limit(check.value[1]) %}
  {% set holds -%}
    coalesce({{ dbt_odcs._compare_number(warehouse, number, '>=', lowest) if number else 'true' }}
    and {{ dbt_odcs._compare_number(warehouse, number, '<=', highest) if number else 'true' }}, true)
  {%- endset %}
  {% do return({'holds': holds, 'breach': 'is too large for its type', 'promise': check.value | join(' to ')}) %}
{% endmacro %}
