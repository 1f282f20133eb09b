{#- Exact arithmetic on limits. A number is [digits, scale]: 0.05 is [5, 2]. None if the text is no number. -#}
{% macro _exact(number) %}
  {% if number is boolean or number is integer %}{% do return([number | int, 0]) %}{% endif %}
  {% set text = {'true': '1', 'false': '0'}.get(number | string | lower, number | string | trim) %}
  {% set match = dbt_odcs._full_match('([-+]?)(?=\\.?[0-9])([0-9]*)\\.?([0-9]*)(?:[eE]([-+]?[0-9]{1,3}))?', text) %}
  {% if not match %}{% do return(none) %}{% endif %}
  {% set digits = (match.group(1) ~ match.group(2) ~ match.group(3)) | int %}
  {% if digits | abs | string != (match.group(2) ~ match.group(3)).lstrip('0') and digits %}
    {% do exceptions.raise_compiler_error(
      'dbt ' ~ dbt_version ~ ' cannot calculate with ' ~ text ~ ', which has more than 38 digits') %}
  {% endif %}
  {% set scale = match.group(3) | length - (match.group(4) or 0) | int %}
  {% do return([digits, scale] if scale >= 0 else [digits * 10 ** (0 - scale), 0]) %}
{% endmacro %}


{% macro _limit(number) %}
  {% do return(dbt_odcs._exact(number) or exceptions.raise_compiler_error(
    'dbt_odcs needs a number here, not `' ~ number ~ '`')) %}
{% endmacro %}


{% macro _number_sql(warehouse, digits, scale) %}
  {% set text = (digits | abs | string).zfill(scale + 1) %}
  {% set plain = ('-' if digits < 0 else '') ~ (text[:0 - scale] ~ '.' ~ text[0 - scale:] if scale else text) %}
  {% do return(warehouse.long_number.format(plain) if text | length > 18 else plain) %}
{% endmacro %}


{#- Returns the value as a number. Text or JSON that is not a number becomes null. Returns none if the type can never be
    a number. -#}
{% macro _as_number(warehouse, value) %}
  {% if value.type.family in ('integer', 'decimal', 'float') %}{% do return(value) %}{% endif %}
  {% if value.type.family not in ('text', 'json') %}{% do return(none) %}{% endif %}
  {% set text = dbt_odcs._as_text(warehouse, value) %}
  {% set guard = warehouse.json.is_number.format(dbt_odcs._as_container(warehouse, value).sql)
    if value.type.family == 'json'
    else dbt_odcs._matches_whole(warehouse, text, ' *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})? *') %}
  {% do return({'sql': 'case when ' ~ guard ~ ' then cast(' ~ text ~ ' as ' ~ warehouse.any_number ~ ') end',
                'type': dbt_odcs._parse_type(warehouse, warehouse.any_number)}) %}
{% endmacro %}


{#- Returns SQL for `value operator limit`. The limit is rounded to the column's own scale first, so that the warehouse
    does no rounding. -#}
{% macro _compare_number(warehouse, value, operator, limit) %}
  {% set type, digits, scale = value.type, limit[0], limit[1] %}
  {% set nan = warehouse.is_nan.get(type.family) %}
  {% set not_nan = ' and not ' ~ nan.format(value.sql) if nan and operator != '=' else '' %}
  {% if not type.range %}
    {% do return(value.sql ~ ' ' ~ operator ~ ' ' ~ dbt_odcs._unscaled_literal(warehouse, type, digits, scale)
      ~ not_nan) %}
  {% endif %}
  {% set up, down = (10 ** (type.scale - scale), 1) if type.scale >= scale else (1, 10 ** (scale - type.scale)) %}
  {% set step = digits * up // down + (1 if digits % down and operator in ('>=', '<') else 0) %}
  {% if step < type.range[0] or step > type.range[1] or (operator == '=' and digits % down) %}
    {% set holds = operator != '=' and (step < 0) == ('>' in operator) %}
    {% do return(value.sql ~ (' = ' if holds else ' <> ') ~ value.sql ~ not_nan) %}
  {% endif %}
  {% do return(value.sql ~ ' ' ~ operator ~ ' ' ~ dbt_odcs._number_sql(warehouse, step, type.scale) ~ not_nan) %}
{% endmacro %}


{#- A limit for a type that has no fixed scale, such as a float. -#}
{% macro _unscaled_literal(warehouse, type, digits, scale) %}
  {% set magnitude = digits | abs | string | length - scale %}
  {% set is_writable = scale <= warehouse.longest_decimal and magnitude <= warehouse.longest_decimal %}
  {% if type.family != 'float' and is_writable %}
    {% do return(dbt_odcs._number_sql(warehouse, digits, scale)) %}
  {% endif %}
  {% set fits = type.family == 'float' and (digits == 0 or (magnitude > -37 and magnitude <= 38)) %}
  {% do return("cast('" ~ digits ~ 'e-' ~ scale ~ "' as " ~ (type.text if fits else warehouse.double) ~ ')') %}
{% endmacro %}


{#- Formats a number for a breach line, with two decimals, or with more if two would make it look equal to the
    limit. -#}
{% macro _display(number, limits=[]) %}
  {% set short = number | round(2) %}
  {% set shown = number | round(8) if short == 0 or short in limits else short %}
  {% do return(shown | int if shown == shown | int else shown) %}
{% endmacro %}


{#- A cell of a result as a number; none if it holds something else. On dbt v2 a decimal is an object that `int` reads
    as 0. -#}
{% macro _number_in(cell) %}
  {% if cell is number or cell is boolean %}{% do return(cell) %}{% endif %}
  {% set text = '' if cell is none or cell is string else cell | string %}
  {% if not dbt_odcs._full_match('-?[0-9]+([.][0-9]+)?', text) %}{% do return(none) %}{% endif %}
  {% do return(text | float if '.' in text else text | int) %}
{% endmacro %}
