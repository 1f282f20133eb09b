{#- A check's grain and planner, once its keys are known to be right. A row check is any macro `_check_KIND`. -#}
{% macro _kind(kinds, check) %}
  {% set name = check.check %}
  {% set grain, planner, keys = kinds.get(name) or ('row', '_plan_row_check', ['value', 'regex', 'timezone']) %}
  {% set known = keys + ['column', 'id', 'severity'] %}
  {% set exists = name in kinds or dbt_odcs['_check_' ~ name] %}
  {% set has_subject = check.column or check.columns or name in ('rowCount', 'rowCountChange', 'sql') %}
  {% if not exists or not has_subject or check | reject('in', known) | list != ['check'] %}
    {% do dbt_odcs._refuse_check(kinds, check, known) %}
  {% endif %}
  {% do return((grain, dbt_odcs[planner])) %}
{% endmacro %}


{% macro _refuse_check(kinds, check, known) %}
  {% set name = check.check %}
  {% set names = modules.re.findall(' _check_(\\w+)', ' ' ~ dbt_odcs | join(' ')) + kinds | list %}
  {% set unknown = check | reject('in', known + ['check']) | list %}
  {% do exceptions.raise_compiler_error(
    'dbt_odcs has no check `' ~ name ~ '`. It has: ' ~ names | join(', ') if name not in names
    else 'The check `' ~ name ~ '` has no key `' ~ unknown[0] ~ '`. It takes: ' ~ known | join(', ') if unknown
    else 'The check `' ~ name ~ '` needs a `column`') %}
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
    'sql': ('table', '_plan_sql', operators + ['query', 'tables', 'sensitive']),
    'arrived': ('table', '_plan_arrived', ['columns', 'to', 'to_columns', 'min_percent']),
    'freshness': ('table', '_plan_freshness', ['error_after', 'warn_after', 'timezone']),
    'retention': ('table', '_plan_retention', ['value', 'timezone']),
  }) %}
{% endmacro %}
