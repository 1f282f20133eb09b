{#- Plans a check on each value. Its macro `_check_KIND(warehouse, value, check)` gives
      holds      SQL that is true where a value keeps the promise; none if the check does not fit the type
      breach     what a bad value is, in words
      promise    what was promised
      is_text    true if it reads text as text, and so never finds a value unreadable -#}
{% macro _plan_row_check(scan, check, values) %}
  {% set warehouse, value = scan.warehouse, values[0] %}
  {% if 'value' not in check and check.check != 'uniqueItems' %}
    {% do exceptions.raise_compiler_error('The check `' ~ check.check ~ '` needs a `value`') %}
  {% endif %}
  {% set rule = dbt_odcs['_check_' ~ check.check](warehouse, value, check) %}
  {% if rule.verdict %}{% do return(rule) %}{% endif %}
  {% if rule.holds is none %}
    {% do return(dbt_odcs._unchecked(value.label ~ ' has the type ' ~ (value.type.text or value.type.family))) %}
  {% endif %}

  {% set offends = dbt_odcs._breaks(warehouse, value, rule) %}
  {% if value.name in scan.given.selected %}
    {% set offends = offends ~ dbt_odcs._or_as_selected(scan, check, value) %}
  {% endif %}
  {% do return(dbt_odcs._allows_no_bad_row(warehouse.count_where.format(offends), offends, rule.breach, rule.promise)) %}
{% endmacro %}


{% macro _allows_no_bad_row(count, offends, breach, promise) %}
  {% do return({
    'aggregates': [count], 'judge': dbt_odcs._judge_rows, 'offends': offends, 'can_hold': true,
    'breach': breach, 'promise': promise,
  }) %}
{% endmacro %}


{#- Text and JSON turn null where they hold another kind of value, and that is a breach too. -#}
{% macro _breaks(warehouse, value, rule) %}
  {% set family = value.type.family %}
  {% if family == 'json' or (family == 'text' and not rule.is_text) %}
    {% set breaks = value.sql ~ ' is not null and not coalesce(' ~ rule.holds ~ ', false)' %}
  {% elif family in ('array', 'map', 'struct', 'other') %}
    {% set breaks = value.sql ~ ' is not null and not (' ~ rule.holds ~ ')' %}
  {% else %}
    {% set breaks = 'not (' ~ rule.holds ~ ')' %}
  {% endif %}
  {% do return(dbt_odcs._in_any(warehouse, value, breaks) if value.loops else breaks) %}
{% endmacro %}


{#- Rounding to the published type must not hide a breach: -0.004 becomes 0.00. -#}
{% macro _or_as_selected(scan, check, published) %}
  {% set selected = scan.given.selected[published.name] %}
  {% set column = (check.columns or [check.column])[0] %}
  {% set path = [selected.name] + ([] if column is string else column[1:]) %}
  {% set value = dbt_odcs._value(scan, path, {selected.name: selected.type}) %}
  {% set rule = {} if value.problem else dbt_odcs['_check_' ~ check.check](scan.warehouse, value, check) %}
  {% do return(' or ' ~ dbt_odcs._breaks(scan.warehouse, value, rule) if rule.holds else '') %}
{% endmacro %}
