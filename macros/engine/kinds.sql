{#- Lists each kind of check with its grain (which rows it needs), its macro and its keys. A macro named `_plan_...`
    plans one check. Any other macro is a row check, as row_checks.sql describes. A row check whose macro is named
    `_check_KIND` needs no entry. -#}
{% macro _kinds() %}
  {% set operators = [
    'mustBe', 'mustNotBe', 'mustBeGreaterThan', 'mustBeGreaterOrEqualTo', 'mustBeLessThan',
    'mustBeLessOrEqualTo', 'mustBeBetween', 'mustNotBeBetween', 'includes_bounds',
  ] %}
  {% set metric, row = operators + ['unit'], ['value', 'regex', 'timezone'] %}
  {% do return({
    'required': ('row', '_required', row),
    'minimum': ('row', '_bound', row),
    'maximum': ('row', '_bound', row),
    'exclusiveMinimum': ('row', '_bound', row),
    'exclusiveMaximum': ('row', '_bound', row),
    'minLength': ('row', '_size', row),
    'maxLength': ('row', '_size', row),
    'minItems': ('row', '_size', row),
    'maxItems': ('row', '_size', row),
    'dimensions': ('row', '_size', row),
    'minProperties': ('row', '_size', row),
    'maxProperties': ('row', '_size', row),
    'fitsType': ('row', '_fits_type', row),
    'relationship': ('row', '_plan_relationship', ['columns', 'to', 'to_columns']),
    'unique': ('key', '_plan_key', ['columns']),
    'primaryKey': ('key', '_plan_key', ['columns']),
    'duplicateValues': ('key', '_plan_duplicates', metric + ['columns']),
    'transitions': ('key', '_plan_change', ['key', 'moves', 'sensitive']),
    'immutable': ('key', '_plan_change', ['key']),
    'deletes': ('key', '_plan_change', ['key']),
    'nullValues': ('aggregate', '_plan_missing', metric),
    'missingValues': ('aggregate', '_plan_missing', metric + ['missingValues', 'timezone']),
    'invalidValues': ('aggregate', '_plan_invalid', metric + ['validValues', 'pattern', 'regex', 'format', 'timezone']),
    'rowRule': ('aggregate', '_plan_row_rule', operators + ['condition', 'description']),
    'completeness': ('aggregate', '_plan_completeness', ['min_percent']),
    'rowLatency': ('aggregate', '_plan_row_latency',
      ['value', 'min_percent', 'arrived_at', 'timezone', 'arrival_timezone']),
    'errorRate': ('aggregate', '_plan_error_rate', ['value', 'columns']),
    'rowCount': ('table', '_plan_row_count', operators),
    'rowCountChange': ('table', '_plan_row_count_change', ['value']),
    'sql': ('table', '_plan_sql', operators + ['query', 'tables', 'sensitive', 'description', 'previous']),
    'arrived': ('table', '_plan_arrived', ['columns', 'to', 'to_columns', 'min_percent']),
    'freshness': ('table', '_plan_freshness', ['error_after', 'warn_after', 'timezone', 'schedule', 'deadline']),
    'throughput': ('table', '_plan_throughput', ['value', 'period', 'last', 'timezone']),
    'rowCount.anomaly': ('table', '_plan_anomaly', ['time', 'period', 'timezone']),
    'nulls.anomaly': ('table', '_plan_anomaly', ['time', 'period', 'timezone']),
    'size.anomaly': ('table', '_plan_anomaly', ['time', 'period', 'timezone']),
    'mix.anomaly': ('table', '_plan_anomaly', ['time', 'period', 'timezone', 'value']),
    'retention': ('table', '_plan_retention', ['value', 'timezone']),
  }) %}
{% endmacro %}


{% macro _refuse_check(kinds, check, keys) %}
  {% set name, known = check.check, keys + ['column', 'id', 'severity'] %}
  {% set names = kinds | reject('eq', 'fitsType') | list + modules.re.findall(' _check_(\\w+)',
    ' ' ~ dbt_odcs | join(' ')) %}
  {% set unknown = check | reject('in', known + ['check']) | list %}
  {% do exceptions.raise_compiler_error(
    'dbt_odcs has no check `' ~ name ~ '`. It has: ' ~ names | join(', ') if name not in names
    else 'The check `' ~ name ~ '` has no key `' ~ unknown[0] ~ '`. It takes: ' ~ known | join(', ') if unknown
    else 'The check `' ~ name ~ '` needs a `column`') %}
{% endmacro %}


{#- A list of columns for each check. -#}
{% macro _columns_of(checks) %}
  {% set lists = [] %}
  {% for check in checks %}
    {% do lists.append(check.get('columns') or ([check.column] if check.column else [])) %}
  {% endfor %}
  {% do return(lists) %}
{% endmacro %}


{#- Each check's `id`, by default its columns and its kind, as in `amount.minimum`. -#}
{% macro _clause_ids_of(checks) %}
  {% set ids = [] %}
  {% for check, columns in zip(checks, dbt_odcs._columns_of(checks)) %}
    {% set labels = [] %}
    {% for column in columns if check.check != 'primaryKey' %}
      {% do labels.append(column if column is string else dbt_odcs._column_label(column)) %}
    {% endfor %}
    {% do ids.append(check.id or (labels | join(',') ~ '.' if labels else '') ~ check.check) %}
  {% endfor %}
  {% do return(ids) %}
{% endmacro %}


{% macro _clause_id(check) %}
  {% do return(dbt_odcs._clause_ids_of([check])[0]) %}
{% endmacro %}
