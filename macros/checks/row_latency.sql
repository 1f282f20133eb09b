{#- Plans the check that at least `min_percent` of the rows arrived within the duration `value` after their own time. It
    covers the rows of the window, or else those that arrived in the 24 hours up to the newest arrival. A row that lacks
    either time is left out. -#}
{% macro _plan_row_latency(scan, check, values) %}
  {% if not check.arrived_at or 'value' not in check %}
    {% do exceptions.raise_compiler_error('The check `rowLatency` needs `arrived_at` and a `value`') %}
  {% endif %}
  {% set warehouse, arrival = scan.warehouse, dbt_odcs._value(scan, check.arrived_at) %}
  {% if arrival.problem %}{% do return(dbt_odcs._unchecked(arrival.problem)) %}{% endif %}
  {% set happened = dbt_odcs._epoch_seconds(warehouse, values[0], check.timezone) %}
  {% set arrived = dbt_odcs._epoch_seconds(warehouse, arrival, check.arrival_timezone) %}
  {% if not (happened and arrived) %}
    {% do return(dbt_odcs._unchecked((arrival if happened else values[0]).label ~ ' is not a date or a timestamp')) %}
  {% endif %}

  {% set judged, joined = arrived ~ ' - ' ~ happened ~ ' is not null', '' %}
  {% if not scan.recent %}
    {#- An arrival in the future must not hide the others. #}
    {% set soon = (scan.now - dbt_odcs._utc_time(modules.datetime.datetime(1970, 1, 1), none)).total_seconds() | int
      + 300 %}
    {% set alias = 'odcs_' ~ local_md5(check | string)[:8] %}
    {% set joined = 'cross join (select max(case when ' ~ arrived ~ ' <= ' ~ soon ~ ' then ' ~ arrived
      ~ ' end) as odcs_newest'
      ~ ' from ' ~ scan.rows ~ ') as ' ~ alias %}
    {% set judged = judged ~ ' and ' ~ arrived ~ ' > coalesce(' ~ alias ~ '.odcs_newest, 0) - 86400' %}
  {% endif %}
  {% set limit = (scan.now - dbt_odcs._ago(scan.now, check.value)).total_seconds() %}
  {% set is_late = judged ~ ' and ' ~ arrived ~ ' - ' ~ happened ~ ' > ' ~ limit %}
  {% do return({
    'aggregates': [warehouse.count_where.format(judged), warehouse.count_where.format(is_late), 'count(*)'],
    'over': scan.rows ~ ' ' ~ joined if joined else scan.shares, 'joined': joined, 'offends': is_late,
    'judge': dbt_odcs._judge_row_latency, 'service_level': true,
  }) %}
{% endmacro %}


{#- A time as seconds since 1970, or none for another type. A date counts from the end of its day. -#}
{% macro _epoch_seconds(warehouse, value, zone) %}
  {% set forms = [] %}
  {% for time in ([] if value.loops else dbt_odcs._as_times(warehouse, value)) %}
    {% set local = warehouse.date_as_timestamp.format(time.sql) if time.family == 'date' else time.sql %}
    {% set seconds = warehouse.epoch[time.family].format(time.sql) if time.family == 'timestamptz'
      or (zone or 'UTC') == 'UTC'
      else warehouse.epoch_in_zone.format(local, dbt_odcs._literal(warehouse, zone)) %}
    {% do forms.append(seconds ~ (' + 86400' if time.family == 'date')) %}
  {% endfor %}
  {% do return(('coalesce(' if forms[1:] else '(') ~ forms | join(', ') ~ ')' if forms else none) %}
{% endmacro %}


{% macro _judge_row_latency(plan, values) %}
  {% set rows, late, all_rows = values | map('int') %}
  {% if all_rows and not rows %}
    {% do return(dbt_odcs._skipped('no recent row has both ' ~ plan.label ~ ' and an arrival').verdict) %}
  {% endif %}
  {% set check = dict({'min_percent': 100}, **plan.check) %}
  {% set verdict = dbt_odcs._judge_percent(check, rows - late if rows else 1, rows or 1) %}
  {% do return(dict(verdict, offenders=late, limit=verdict.limit ~ ' within ' ~ check.value,
    message=verdict.shown ~ ' of the rows arrived within ' ~ check.value ~ ' of their ' ~ plan.label
      ~ verdict.message)) %}
{% endmacro %}
