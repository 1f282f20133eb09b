{#- The kind of a check, whose keys are checked on the way. A row check is any macro `_check_KIND`. -#}
{% macro _kind(check) %}
  {% set memory = dbt_odcs._memory() %}
  {% set kinds = memory.get('kinds') or memory.setdefault('kinds', dbt_odcs._kinds()) %}
  {% set name = check.check %}
  {% set grain, planner, keys = kinds.get(name) or ('row', '_plan_row_check', ['value', 'regex', 'timezone']) %}
  {% set known = keys + ['column', 'id', 'severity'] %}

  {% if name not in kinds and not dbt_odcs['_check_' ~ name] %}
    {% set row_checks = modules.re.findall(' _check_(\\w+)', ' ' ~ dbt_odcs | join(' ')) %}
    {% do exceptions.raise_compiler_error(
      'dbt_odcs has no check `' ~ name ~ '`. It has: ' ~ (row_checks + kinds | list) | join(', ')) %}
  {% endif %}
  {% for key in check if key != 'check' and key not in known %}
    {% do exceptions.raise_compiler_error(
      'The check `' ~ name ~ '` has no key `' ~ key ~ '`. It takes: ' ~ known | join(', ')) %}
  {% endfor %}
  {% if not (check.columns or check.column or name in ('rowCount', 'rowCountChange', 'sql')) %}
    {% do exceptions.raise_compiler_error('The check `' ~ name ~ '` needs a `column`') %}
  {% endif %}
  {% do return({'grain': grain, 'planner': dbt_odcs[planner]}) %}
{% endmacro %}


{#- The other kinds: grain, planner and keys. The grain says which rows a kind needs. -#}
{% macro _kinds() %}
  {% set operators = [
    'mustBe', 'mustNotBe', 'mustBeGreaterThan', 'mustBeGreaterOrEqualTo', 'mustBeLessThan',
    'mustBeLessOrEqualTo', 'mustBeBetween', 'mustNotBeBetween', 'includes_bounds',
  ] %}
  {% set metric = operators + ['unit'] %}
  {% do return({
    'required': ('row', '_plan_required', ['value', 'regex', 'timezone']),
    'relationship': ('row', '_plan_relationship', ['columns', 'to', 'to_columns']),
    'unique': ('key', '_plan_key', ['columns']),
    'primaryKey': ('key', '_plan_key', ['columns']),
    'duplicateValues': ('key', '_plan_duplicates', metric + ['columns']),
    'nullValues': ('aggregate', '_plan_missing', metric),
    'missingValues': ('aggregate', '_plan_missing', metric + ['missingValues', 'timezone']),
    'invalidValues': ('aggregate', '_plan_invalid', metric + ['validValues', 'pattern', 'regex', 'format', 'timezone']),
    'completeness': ('aggregate', '_plan_completeness', ['min_percent']),
    'rowCount': ('table', '_plan_row_count', operators),
    'rowCountChange': ('table', '_plan_row_count_change', ['value']),
    'sql': ('table', '_plan_sql', operators + ['query', 'tables']),
    'arrived': ('table', '_plan_arrived', ['columns', 'to', 'to_columns', 'min_percent']),
    'freshness': ('table', '_plan_freshness', ['error_after', 'warn_after', 'timezone']),
    'retention': ('table', '_plan_retention', ['value', 'timezone']),
  }) %}
{% endmacro %}
