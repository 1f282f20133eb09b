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


{#- A quiet window is for freshness to report, and a batch or a sample may be empty. Only an empty table
    is incomplete. -#}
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


{#- Values more than 5 minutes ahead are left out, so that one bad row cannot hide a stale table. -#}
{% macro _plan_freshness(scan, check, values) %}
  {% set warehouse, datetime = scan.warehouse, modules.datetime %}
  {% set times = [] if values[0].loops else dbt_odcs._as_times(warehouse, values[0]) %}
  {% if not times %}{% do return(dbt_odcs._unchecked(values[0].label ~ ' is not a date or a timestamp')) %}{% endif %}
  {% set aggregates = [] %}
  {% for time in times %}
    {% set past = dbt_odcs._compare_times(warehouse, [time], '<=', scan.now + datetime.timedelta(minutes=5),
      check.timezone, true) %}
    {% set finite = dbt_odcs._compare_times(warehouse, [time], '>=', datetime.datetime(1600, 1, 1)) %}
    {% set newest = 'max(case when ' ~ past ~ ' and ' ~ finite ~ ' then ' ~ time.sql ~ ' end)' %}
    {% do aggregates.append(warehouse.epoch[time.family].format(newest)) %}
  {% endfor %}
  {% set plan = {
    'aggregates': aggregates, 'may_be_null': true, 'judge': dbt_odcs._judge_freshness,
    'times': times, 'service_level': true,
  } %}
  {% if not dbt_odcs._prunes(scan, values[0]) %}{% do return(plan) %}{% endif %}
  {% set since = dbt_odcs._ago(scan.now, check.error_after or check.warn_after) - datetime.timedelta(days=1) %}
  {% set recent = dbt_odcs._compare_times(warehouse, times, '>=', since, check.timezone, true) %}
  {% do return(dict(plan, over=dbt_odcs._within(scan, recent), measure=dbt_odcs._measure_staleness)) %}
{% endmacro %}


{#- Only a table with nothing in its recent partitions is read whole, to tell its age. -#}
{% macro _measure_staleness(plan, values) %}
  {% if values | reject('none') | list %}{% do return(values) %}{% endif %}
  {% do return(dbt_odcs._aggregate(plan.scan, plan.aggregates, plan.scan.table).values() | list) %}
{% endmacro %}


{#- The table's rows that meet a condition, which stands right at the table so that it prunes. -#}
{% macro _within(scan, condition) %}
  {% do return(dbt_odcs._union((([scan.given.new] if scan.given.new else []) + scan.given.old,
    [scan.spec.where, condition]))) %}
{% endmacro %}


{% macro _judge_freshness(plan, values) %}
  {% set scan, check, datetime, ages = plan.scan, plan.check, modules.datetime, [] %}
  {% for time, epoch in zip(plan.times, values) if epoch is not none %}
    {% set clock = datetime.datetime(1970, 1, 1) + datetime.timedelta(days=1 if time.family == 'date' else 0,
      milliseconds=(epoch | float * 1000) | int) %}
    {% set zone = modules.pytz.timezone('UTC' if time.family == 'timestamptz' else check.timezone or 'UTC') %}
    {% do ages.append([(scan.now - zone.localize(clock)).total_seconds(), 0] | max) %}
  {% endfor %}
  {% set age, limits = ages | min if ages else none, [] %}
  {% for status, written in [('fail', check.error_after), ('warn', check.warn_after)] if written %}
    {% set text = written.count ~ ' ' ~ written.period if written is mapping else written %}
    {% do limits.append({'status': status, 'text': text,
      'seconds': (scan.now - dbt_odcs._ago(scan.now, text)).total_seconds()}) %}
  {% endfor %}
  {% set passed = (limits if age is none else limits | selectattr('seconds', 'lt', age)) | first %}
  {% set found = ' has no value up to now' if age is none else ' is ' ~ dbt_odcs._duration_text(age) ~ ' old' %}
  {% set soft = passed and passed.status != limits[0].status %}
  {% do return({
    'status': passed.status if passed else 'pass', 'measured': age and age | round(3), 'unit': 'seconds',
    'limit': 'at most ' ~ limits[0].text, 'limit_value': limits[0].seconds,
    'message': plan.label ~ found ~ ', the contract promises at most ' ~ limits[0].text
      ~ (' and warns after ' ~ passed.text if soft else ''),
  }) %}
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
