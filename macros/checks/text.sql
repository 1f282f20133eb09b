{% macro _check_pattern(warehouse, value, check) %}
  {% set holds = dbt_odcs._has_pattern(warehouse, value, check.value, check.regex) %}
  {% if holds is none %}{% do return(dbt_odcs._skipped(target.type ~ ' cannot run this pattern')) %}{% endif %}
  {% do return({'holds': holds, 'breach': 'does not match', 'promise': 'the pattern ' ~ check.value, 'is_text': true}) %}
{% endmacro %}


{% macro _check_format(warehouse, value, check) %}
  {% do return({
    'holds': dbt_odcs._has_format(warehouse, value, check.value),
    'breach': 'is malformed',
    'promise': 'the format ' ~ check.value,
    'is_text': true,
  }) %}
{% endmacro %}


{#- What the string formats accept, in syntax that every engine shares. Each must match the whole value. -#}
{% macro _format_patterns() %}
  {% set label = '[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?' %}
  {% set atom = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+" %}
  {% set octet = '(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])' %}
  {% set ipv4 = octet ~ '([.]' ~ octet ~ '){3}' %}
  {% set hex = '[0-9A-Fa-f]' %}
  {% set group = hex ~ '{1,4}' %}
  {% set last = '(' ~ group ~ ':' ~ group ~ '|' ~ ipv4 ~ ')' %}
  {% set ipv6 = ['(' ~ group ~ ':){6}' ~ last, '::(' ~ group ~ ':){5}' ~ last] %}
  {% for before in range(7) %}
    {% set tail = '(' ~ group ~ ':){' ~ (4 - before) ~ '}' ~ last if before < 5 else group if before == 5 else '' %}
    {% do ipv6.append('((' ~ group ~ ':){0,' ~ before ~ '}' ~ group ~ ')?::' ~ tail) %}
  {% endfor %}
  {% do return({
    'email': atom ~ '([.]' ~ atom ~ ')*@' ~ label ~ '([.]' ~ label ~ ')+',
    'uuid': hex ~ '{8}(-' ~ hex ~ '{4}){3}-' ~ hex ~ '{12}',
    'uri': "[A-Za-z][A-Za-z0-9+.-]*:([A-Za-z0-9._~:/?#@!$&'()*+,;=-]|\\[|\\]|%" ~ hex ~ '{2})*',
    'hostname': label ~ '([.]' ~ label ~ ')*[.]?',
    'ipv4': ipv4,
    'ipv6': ipv6 | join('|'),
  }) %}
{% endmacro %}


{% macro _matches_whole(warehouse, text, pattern) %}
  {% do return(warehouse.matches.format(text, dbt_odcs._literal(warehouse, '^(' ~ pattern ~ ')' ~ warehouse.end_of_text))) %}
{% endmacro %}


{% macro _has_format(warehouse, value, name) %}
  {% set patterns = dbt_odcs._format_patterns() %}
  {% if name not in patterns %}
    {% do exceptions.raise_compiler_error('dbt_odcs has no format `' ~ name ~ '`. It has: ' ~ patterns | join(', ')) %}
  {% endif %}
  {% set text = warehouse.address_text.format(value.sql) if value.type.name == 'inet' else dbt_odcs._as_text(warehouse, value) %}
  {% set short_enough = ' and ' ~ warehouse.length.format(text) ~ ' <= 253' if name == 'hostname' else '' %}
  {% do return(dbt_odcs._matches_whole(warehouse, text, patterns[name]) ~ short_enough) %}
{% endmacro %}


{#- `regex` is the generator's translation of `pattern`, for all engines or for each. None if this engine cannot run it. -#}
{% macro _has_pattern(warehouse, value, pattern, regex) %}
  {% set own = regex.get(target.type, pattern) if regex is mapping else regex or pattern %}
  {% do return(none if own is none else warehouse.matches.format(dbt_odcs._as_text(warehouse, value), dbt_odcs._literal(warehouse, own))) %}
{% endmacro %}
