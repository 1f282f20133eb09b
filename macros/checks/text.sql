{% macro _check_pattern(warehouse, value, check) %}
  {% set holds = dbt_odcs._has_pattern(warehouse, value, check.value, check.regex) %}
  {% if holds is none %}{% do return(dbt_odcs._skipped(target.type ~ ' cannot run this pattern')) %}{% endif %}
  {% do return({'holds': holds, 'breach': 'does not match', 'promise': 'the pattern ' ~ check.value,
    'is_text': true}) %}
{% endmacro %}


{% macro _check_format(warehouse, value, check) %}
  {% do return({
    'holds': dbt_odcs._has_format(warehouse, value, check.value),
    'breach': 'is malformed',
    'promise': 'the format ' ~ check.value,
    'is_text': true,
  }) %}
{% endmacro %}


{% macro _matches_whole(warehouse, text, pattern) %}
  {% do return(warehouse.matches.format(text,
    dbt_odcs._literal(warehouse, '^(' ~ pattern ~ ')' ~ warehouse.end_of_text))) %}
{% endmacro %}


{% macro _has_format(warehouse, value, name) %}
  {% set patterns = dbt_odcs._format_patterns() %}
  {% if name not in patterns %}
    {% do exceptions.raise_compiler_error('dbt_odcs has no format `' ~ name ~ '`. It has: ' ~ patterns | join(', ')) %}
  {% endif %}
  {% set text = warehouse.address_text.format(value.sql) if value.type.name == 'inet'
    else dbt_odcs._as_text(warehouse, value) %}
  {% set short_enough = ' and ' ~ warehouse.length.format(text) ~ ' <= 253' if name == 'hostname' else '' %}
  {% do return(dbt_odcs._matches_whole(warehouse, text, patterns[name]) ~ short_enough) %}
{% endmacro %}


{#- Returns SQL that is true where the value matches the pattern, or none if this warehouse cannot run it. `regex` is
    the generator's translation of `pattern`: either one for all warehouses, or one for each. -#}
{% macro _has_pattern(warehouse, value, pattern, regex) %}
  {% set own = regex.get(target.type, pattern) if regex is mapping else regex or pattern %}
  {% do return(none if own is none
    else warehouse.matches.format(dbt_odcs._as_text(warehouse, value), dbt_odcs._literal(warehouse, own))) %}
{% endmacro %}
