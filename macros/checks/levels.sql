{% macro _plan_completeness(scan, check, values) %}
  {% set value = values[0] %}
  {% if value.loops %}{% do return(dbt_odcs._unchecked(value.label ~ ' is inside an array')) %}{% endif %}
  {% do return({
    'aggregates': ['count(*)', 'count(' ~ value.sql ~ ')'],
    'over': scan.shares,
    'measure': dbt_odcs._measure_emptiness,
    'judge': dbt_odcs._judge_completeness,
    'offends': scan.warehouse.is_null.format(value.sql),
    'service_level': true,
  }) %}
{% endmacro %}


{#- Also measures whether the whole table is empty, which counts as incomplete. An empty window, batch or sample does
    not count. -#}
{% macro _measure_emptiness(plan, values) %}
  {% set scan = plan.scan %}
  {% if values[0] or scan.is_sample or scan.given.is_batch or scan.given.is_unfinished %}
    {% do return(values + [false]) %}
  {% endif %}
  {% if 'is_empty' not in scan %}
    {% do scan.update(is_empty=not scan.scope
      or not run_query('select 1 as one from ' ~ scan.table ~ ' limit 1').rows | length) %}
  {% endif %}
  {% do return(values + [scan.is_empty]) %}
{% endmacro %}


{% macro _judge_completeness(plan, values) %}
  {% set rows, present, is_empty = values | map('int') %}
  {% set verdict = dbt_odcs._judge_percent(plan.check, present if rows or is_empty else 1, rows or 1) %}
  {% set found = plan.label ~ ' is ' ~ verdict.shown ~ ' complete' %}
  {% if is_empty %}
    {% do return(dict(verdict, status='fail', message=plan.label ~ ' is 0% complete as the table is empty'
      ~ verdict.message)) %}
  {% endif %}
  {% do return(dict(verdict, offenders=rows - present, message=found ~ verdict.message)) %}
{% endmacro %}


{% macro _judge_percent(check, part, whole) %}
  {% set promised = check.min_percent | string | replace('%', '') | trim %}
  {% set verdict = dbt_odcs._judge_number({'mustBeGreaterOrEqualTo': promised}, part * 100, whole, '%') %}
  {% do return(dict(verdict, unit='percent', message=', the contract promises ' ~ promised ~ '%')) %}
{% endmacro %}


{% macro _plan_retention(scan, check, values) %}
  {% set warehouse, value = scan.warehouse, values[0] %}
  {% set times = dbt_odcs._as_times(warehouse, value) %}
  {% if not times %}{% do return(dbt_odcs._unchecked(value.label ~ ' is not a date or a timestamp')) %}{% endif %}
  {% set too_old = dbt_odcs._compare_times(warehouse, times, '<', dbt_odcs._ago(scan.now, check.value), check.timezone,
    true) %}
  {% set offends = dbt_odcs._in_any(warehouse, value, too_old) %}
  {% do return({
    'aggregates': [warehouse.count_where.format(offends)], 'judge': dbt_odcs._judge_rows, 'offends': offends,
    'breach': 'is too old', 'promise': 'a retention of ' ~ check.value, 'service_level': true,
    'over': dbt_odcs._within(scan, too_old) if dbt_odcs._prunes(scan, value) else scan.table,
  }) %}
{% endmacro %}


{#- Selects the table's rows that meet a condition. The condition is applied directly to the table, so that the
    warehouse can prune. -#}
{% macro _within(scan, condition) %}
  {% do return(dbt_odcs._union((([scan.given.new] if scan.given.new else []) + scan.given.old,
    [scan.spec.where, condition]))) %}
{% endmacro %}
