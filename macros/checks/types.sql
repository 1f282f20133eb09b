{#- Checks that a value can be read as its logical type. The column's own type is checked by contract_drift. -#}
{% macro _check_type(warehouse, value, check) %}
  {% set name, family = check.value, value.type.family %}
  {% if name not in ('string', 'integer', 'number', 'boolean', 'date', 'time', 'timestamp', 'object', 'array') %}
    {% do exceptions.raise_compiler_error('`' ~ name ~ '` is not a logical type') %}
  {% endif %}

  {% if family == 'json' or (family == 'text' and name in ('object', 'array')) %}
    {% set holds = dbt_odcs._json_has_type(warehouse, value, name) %}
  {% elif family == 'text' and name != 'string' %}
    {% set holds = dbt_odcs._text_reads_as(warehouse, value, name) %}
  {% elif family in ('integer', 'decimal', 'float') and name == 'boolean' %}
    {% set holds = value.sql ~ ' in (0, 1)' %}
  {% elif family in ('decimal', 'float') and name == 'integer' %}
    {% set holds = dbt_odcs._is_multiple(warehouse, value, [1, 0]) %}
  {% else %}
    {% set holds = 'true' %}
  {% endif %}
  {% do return({'holds': holds, 'breach': 'has the wrong type', 'promise': 'the type ' ~ name}) %}
{% endmacro %}


{#- Accepts what a cast would accept: surrounding spaces, a date with a time, and a timestamp without one. -#}
{% macro _text_reads_as(warehouse, value, name) %}
  {% set text = 'upper(' ~ dbt_odcs._as_text(warehouse, value) ~ ')' %}
  {% do return(dbt_odcs._matches_whole(warehouse, text, ' *(' ~ dbt_odcs._text_shapes()[name] ~ ') *')) %}
{% endmacro %}


{% macro _json_has_type(warehouse, value, name) %}
  {% set json, times = warehouse.json, dbt_odcs._time_patterns() %}
  {% set sql = dbt_odcs._as_container(warehouse, value).sql %}
  {% set clock = times.time ~ times.offset ~ '?' %}
  {% set shape = {'date': times.date, 'time': clock, 'timestamp': times.date ~ '[T ]' ~ clock}.get(name) %}
  {% if shape %}
    {% do return(json.is_string.format(sql) ~ ' and ' ~ dbt_odcs._matches_whole(warehouse, json.text.format(sql),
      shape)) %}
  {% elif name == 'integer' %}
    {% set number = dbt_odcs._as_number(warehouse, value).sql %}
    {% do return(number ~ ' = floor(' ~ number ~ ')') %}
  {% endif %}
  {% do return(json['is_' ~ name].format(sql)) %}
{% endmacro %}
