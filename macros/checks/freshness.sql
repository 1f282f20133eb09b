{#- Plans a freshness check. It ignores values more than 5 minutes in the future, so that one bad row cannot hide a
    stale table. -#}
{% macro _plan_freshness(scan, check, values) %}
  {% set warehouse, datetime = scan.warehouse, modules.datetime %}
  {% set times = [] if values[0].loops else dbt_odcs._as_times(warehouse, values[0]) %}
  {% if not times %}{% do return(dbt_odcs._unchecked(values[0].label ~ ' is not a date or a timestamp')) %}{% endif %}
  {% set aggregates, offset = [], dbt_odcs._deadline_clock(check).offset if check.deadline else none %}
  {% for time in times %}
    {% set soon = scan.now + datetime.timedelta(minutes=5) %}
    {% set latest = dbt_odcs._local_time(soon, offset) if offset is not none and time.family == 'date' else soon %}
    {% set past = dbt_odcs._compare_times(warehouse, [time], '<=', latest, check.timezone, true) %}
    {% set finite = dbt_odcs._compare_times(warehouse, [time], '>=', datetime.datetime(1600, 1, 1)) %}
    {% set newest = 'max(case when ' ~ past ~ ' and ' ~ finite ~ ' then ' ~ time.sql ~ ' end)' %}
    {% do aggregates.append(warehouse.epoch[time.family].format(newest)) %}
  {% endfor %}
  {% set plan = {
    'aggregates': aggregates, 'may_be_null': true, 'judge': dbt_odcs._judge_freshness,
    'times': times, 'service_level': true,
  } %}
  {% if not dbt_odcs._prunes(scan, values[0]) %}{% do return(plan) %}{% endif %}
  {% set since = dbt_odcs._ago(scan.now, check.error_after or check.warn_after or '2d')
    - datetime.timedelta(days=1) %}
  {% set recent = dbt_odcs._compare_times(warehouse, times, '>=', since, check.timezone, true) %}
  {% do return(dict(plan, over=dbt_odcs._within(scan, recent), measure=dbt_odcs._measure_staleness)) %}
{% endmacro %}


{#- Reads the whole table if its recent partitions have no value, in order to tell its age. -#}
{% macro _measure_staleness(plan, values) %}
  {% if values | reject('none') | list %}{% do return(values) %}{% endif %}
  {% do return(dbt_odcs._aggregate(plan.scan, plan.aggregates, plan.scan.table).values() | list) %}
{% endmacro %}


{#- Judges the age of the newest value. With a `schedule` or a `deadline`, the recorded limit is the age at which this
    value becomes late. History uses that limit to tell when a table that nobody rebuilds is overdue. -#}
{% macro _judge_freshness(plan, values) %}
  {% set now, check, newest = plan.scan.now, plan.check, dbt_odcs._newest_value(plan, values) %}
  {% set age = [(now - newest.moment).total_seconds(), 0] | max if newest else none %}
  {% set limits, on_schedule = [], ' on the schedule `' ~ check.schedule.cron ~ '`' if check.schedule else '' %}
  {% if check.deadline %}
    {% do limits.append({
      'status': 'fail', 'promise': 'new data by ' ~ check.deadline ~ (on_schedule or ' each day'),
      'due': newest and dbt_odcs._missed_deadline(check, newest),
    }) %}
  {% endif %}
  {% for status, written in [('fail', check.error_after), ('warn', check.warn_after)] if written %}
    {% set text = written.count ~ ' ' ~ written.period if written is mapping else written %}
    {% set allowed = now - dbt_odcs._ago(now, text) %}
    {% do limits.append({
      'status': status, 'text': text, 'promise': 'at most ' ~ text ~ on_schedule, 'seconds': allowed.total_seconds(),
      'due': newest and check.schedule and dbt_odcs._next_scheduled(check.schedule, newest.moment + allowed,
        check.timezone),
    }) %}
  {% endfor %}
  {% set passed = [] %}
  {% for limit in limits %}
    {% do limit.update(seconds=(limit.due - newest.moment).total_seconds() | round(3)) if limit.due %}
    {% do passed.append(limit) if not newest or (now >= limit.due if limit.due else age > limit.seconds) %}
  {% endfor %}
  {% set first = passed[0] if passed else {} %}
  {% set found = ' has no value up to now' if not newest else ' is ' ~ dbt_odcs._duration_text(age) ~ ' old'
    ~ (' and has been late since ' ~ first.due.isoformat()[:16] | replace('T', ' ') ~ ' UTC' if first.due) %}
  {% do return({
    'status': first.status or 'pass', 'measured': age and age | round(3), 'unit': 'seconds',
    'limit': limits[0].promise, 'limit_value': limits[0].get('seconds'),
    'message': plan.label ~ found ~ ', the contract promises ' ~ limits[0].promise
      ~ (' and warns after ' ~ first.text if first and first.status != limits[0].status),
  }) %}
{% endmacro %}


{#- The newest value's `moment`, in UTC. A date counts from the end of its `day`. None if there is no value. -#}
{% macro _newest_value(plan, values) %}
  {% set datetime, found = modules.datetime, [] %}
  {% for time, epoch in zip(plan.times, values) if epoch is not none %}
    {% set clock = datetime.datetime(1970, 1, 1) + datetime.timedelta(milliseconds=(epoch | float * 1000) | int) %}
    {% set is_date, zone = time.family == 'date', none if time.family == 'timestamptz' else plan.check.timezone %}
    {% set moment = dbt_odcs._utc_time(clock + datetime.timedelta(days=1 if is_date else 0), zone) %}
    {% do found.insert(0, {'moment': moment, 'day': clock if is_date else none})
      if not found or moment > found[0].moment %}
  {% endfor %}
  {% do return(found[0] if found else none) %}
{% endmacro %}
