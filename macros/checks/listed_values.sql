{% macro _check_enum(warehouse, value, check) %}
  {% set listed = check.value %}
  {% do return({
    'holds': dbt_odcs._is_one_of(warehouse, value, listed, check.timezone),
    'breach': 'has {rows} with a value that is not allowed',
    'promise': 'one of ' ~ listed[:10] | join(', ') ~ (', ...' if listed | length > 10),
    'is_text': true,
  }) %}
{% endmacro %}


{#- Returns SQL that is true where a value is in the list. A listed value that the column's type cannot hold matches
    nothing. Long lists are split, because Snowflake limits their length. -#}
{% macro _is_one_of(warehouse, value, listed, zone=none) %}
  {% if listed is string or listed is not iterable %}
    {% do exceptions.raise_compiler_error('dbt_odcs needs a list of values, not `' ~ listed ~ '`') %}
  {% endif %}
  {% set given = listed | reject('none') | list %}
  {% set texts, matches = (given, []) if value.type.family == 'text'
    else dbt_odcs._typed_matches(warehouse, value, given, zone) %}
  {#- A char(n) loses its padding when it is cast to text. On warehouses where 'a ' equals 'a', an appended character
      tells them apart. #}
  {% set is_padded = value.type.name in ('character', 'bpchar') %}
  {% set end = " || '.'" if warehouse.ignores_trailing_blanks else '' %}
  {% for some in dbt_odcs._literals(warehouse, texts, is_padded) | batch(16000) %}
    {% do matches.append(dbt_odcs._as_text(warehouse, value) ~ end ~ ' in (' ~ some | join(end ~ ', ') ~ end ~ ')') %}
  {% endfor %}
  {% do return('(' ~ (matches | join(' or ') or 'case when ' ~ value.sql ~ ' is not null then false end') ~ ')') %}
{% endmacro %}


{#- The listed values that are compared as text, and a condition for each of the others. -#}
{% macro _typed_matches(warehouse, value, listed, zone) %}
  {% set family, matches, texts = value.type.family, [], [] %}
  {% set infinities = {'inf': 'Infinity', 'infinity': 'Infinity', '-inf': '-Infinity', '-infinity': '-Infinity'} %}
  {% for item in listed %}
    {% set word = item | lower | replace('.', '') | replace('+', '') %}
    {% set exact = dbt_odcs._exact(item) if family in ('integer', 'decimal', 'float', 'json')
      and item | lower not in ('true', 'false') else none %}
    {% set moment = dbt_odcs._moment(item) if family.startswith(('date', 'time')) else none %}
    {% set times = dbt_odcs._as_times(warehouse, value, (item | string)[2] == ':') if moment else none %}
    {% if exact %}
      {% do matches.append(dbt_odcs._compare_number(warehouse, dbt_odcs._as_number(warehouse, value), '=', exact)) %}
    {% elif times %}
      {% do matches.append(dbt_odcs._compare_times(warehouse, times, '=', moment, zone)) %}
    {% elif word == 'nan' and family in warehouse.is_nan %}
      {% do matches.append(warehouse.is_nan[family].format(value.sql)) %}
    {% elif word in infinities and family == 'float' %}
      {% do matches.append(value.sql ~ " = cast('" ~ infinities[word] ~ "' as " ~ warehouse.double ~ ')') %}
    {% elif word in infinities and family in warehouse.epoch %}
      {% do texts.append(infinities[word] | lower) %}
    {% endif %}
    {% if family not in ('integer', 'decimal', 'float') and not family.startswith(('date', 'time')) %}
      {% do texts.append({'1': 'true', '0': 'false'}.get(item | string, item | lower) if family == 'boolean'
        else item | lower if family == 'uuid' else item) %}
    {% endif %}
  {% endfor %}
  {#- Whole numbers go into an `in` list too, because thousands of `or` nest too deep for some planners. #}
  {% set equals, numbers, others = value.sql ~ ' = ', [], [] %}
  {% for match in matches %}
    {% set is_number = family == 'integer' and match.startswith(equals) %}
    {% do numbers.append(match[equals | length:]) if is_number else others.append(match) %}
  {% endfor %}
  {% for some in numbers | batch(16000) %}
    {% do others.append(value.sql ~ ' in (' ~ some | join(', ') ~ ')') %}
  {% endfor %}
  {% do return((texts, others)) %}
{% endmacro %}
