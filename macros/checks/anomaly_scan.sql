{#- What the monitors of one time column share. Periods are numbered by the column's own clock from Monday 1970-01-05.
      length, cycle   the seconds in a period, and the periods in a week
      current         the period that has not ended, of which `elapsed` seconds have passed
      cells           the aggregates of all the monitors
    `_measure_periods` adds:
      judged          the periods to judge, oldest first
      whole           by period, the value of each cell
      so_far          the same for the first `elapsed` seconds of each period, if the current one is still filling -#}
{% macro _anomaly_calendar(scan, check) %}
  {% set time, period, node = dbt_odcs._value(scan, check.time), check.get('period', 'day'), scan.subject.node %}
  {% set times = [] if time.problem or time.loops else dbt_odcs._as_times(scan.warehouse, time) %}
  {% if not times %}
    {% do return({'problem': time.problem or time.label ~ ' is not a date or a timestamp'}) %}
  {% endif %}
  {% if period == 'hour' and time.type.family == 'date' %}
    {% do return({'problem': time.label ~ ' is a date, which has no hours'}) %}
  {% endif %}
  {% set length, origin = {'hour': 3600, 'day': 86400, 'week': 604800}[period], modules.datetime.datetime(1970, 1, 5) %}
  {% set seconds = (dbt_odcs._local_time(scan.now, check.timezone) - origin).total_seconds() | int %}
  {% do return({
    'time': time, 'times': times, 'zone': check.get('timezone'), 'period': period, 'origin': origin, 'length': length,
    'cycle': 604800 // length, 'current': seconds // length, 'elapsed': seconds % length, 'cells': ['count(*)'],
    'has_sensitive': not node.columns or dbt_odcs._has_sensitive(node),
  }) %}
{% endmacro %}


{% macro _period_start(calendar, period) %}
  {% set seconds = period * calendar.length %}
  {% do return(calendar.origin + modules.datetime.timedelta(days=seconds // 86400, seconds=seconds % 86400)) %}
{% endmacro %}


{#- Whether daylight saving skips or repeats this hour, or a part of it, so that its row count says nothing. -#}
{% macro _is_shifted_hour(calendar, period) %}
  {% if calendar.period != 'hour' or not calendar.zone %}{% do return(false) %}{% endif %}
  {% set start, half = dbt_odcs._period_start(calendar, period), modules.datetime.timedelta(minutes=30) %}
  {% for local in (start, start + half) %}
    {% set moment = dbt_odcs._utc_time(local, calendar.zone) %}
    {% set shown = dbt_odcs._local_time(moment, calendar.zone).isoformat() %}
    {% set hour_before = dbt_odcs._local_time(moment - half - half, calendar.zone).isoformat() %}
    {% if shown != local.isoformat() or hour_before == shown %}{% do return(true) %}{% endif %}
  {% endfor %}
  {% do return(false) %}
{% endmacro %}


{#- Measures all the monitors in one grouped scan. The first monitor runs it, and the others reuse the result.
    A period p has two parts: 2p - 1 is its first `elapsed` seconds, and 2p is the rest. -#}
{% macro _measure_periods(plan, values) %}
  {% set scan, calendar = plan.scan, plan.calendar %}
  {% if 'whole' in calendar %}{% do return([]) %}{% endif %}
  {% set current, cells = calendar.current, calendar.cells | unique(case_sensitive=true) | list %}
  {% set new = dbt_odcs._periods_with_new_rows(scan, calendar) if scan.given.job else [] %}
  {% set last_complete = current - (2 if dbt_odcs._is_shifted_hour(calendar, current - 1) else 1) %}
  {% set judged = (new + [last_complete, current - 1, current]) | unique | sort | list %}
  {% set first, last = judged[0] - 8 * calendar.cycle, judged[-1] %}
  {% set seconds = dbt_odcs._clock_seconds(scan, calendar, first, last) %}
  {% set rows = dbt_odcs._within(scan, dbt_odcs._in_periods(scan, calendar, first, last)) %}
  {% set whole, so_far = {}, {} %}
  {% for batch in cells | batch(scan.warehouse.max_aggregates - 2) %}
    {% set before = loop.index0 * (scan.warehouse.max_aggregates - 2) %}
    {% set sql -%}
      select floor({{ seconds }} / {{ calendar.length }})
        + floor(({{ seconds }} - {{ calendar.elapsed + 1 }}) / {{ calendar.length }}) as odcs_part
        {%- for cell in batch %},
        {{ cell }} as m{{ loop.index }}
        {%- endfor %}
      from {{ scan.warehouse.in_few_groups.format(rows) }}
      group by 1
    {%- endset %}
    {% for row in run_query(sql).rows %}
      {% set numbers = dbt_odcs._floats(row) %}
      {% set part = numbers[0] | int %}
      {% for totals in ([whole, so_far] if part % 2 else [whole]) %}
        {% set sums = totals.setdefault((part + 1) // 2, {}) %}
        {% for number in numbers[1:] %}
          {% do sums.update({before + loop.index0: sums.get(before + loop.index0, 0) + (number or 0)}) %}
        {% endfor %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {% set is_filling = current in so_far and so_far[current][0] == whole[current][0] %}
  {% do calendar.update(cells=cells, judged=judged, whole=whole, so_far=so_far if is_filling else none) %}
  {% do return([]) %}
{% endmacro %}


{#- Returns the periods that an incremental build writes to, or in which a rebuilt table has more rows than the
    published one. A first build has none, because its rows are the baseline. -#}
{% macro _periods_with_new_rows(scan, calendar) %}
  {% set job, name = scan.given.job, calendar.time.name %}
  {% if job.batches %}{% do return(dbt_odcs._periods_of_batches(job, calendar)) %}{% endif %}
  {% if not job.merges and not (job.existed and dbt_odcs._old_columns(job).get(name) == job.columns[name]) %}
    {% do return([]) %}
  {% endif %}
  {% set first, last = calendar.current - 520 * calendar.cycle, calendar.current + 520 * calendar.cycle %}
  {% set period = 'floor(' ~ dbt_odcs._clock_seconds(scan, calendar, first, last) ~ ' / ' ~ calendar.length ~ ')' %}
  {% set conditions = [scan.spec.where, dbt_odcs._in_periods(scan, calendar, first, last)] %}
  {% set sql -%}
    select odcs_period from (
      select {{ period }} as odcs_period, 1 as odcs_gain from {{ dbt_odcs._union(([scan.given.new], conditions)) }}
      {%- if not job.merges %}
      union all
      select {{ period }}, -1
      from {{ dbt_odcs._union((['(' ~ dbt_odcs._old_rows(job, none) ~ ') as odcs_old'], conditions[1:])) }}
      {%- endif %}
    ) as odcs_gains
    group by odcs_period
    having sum(odcs_gain) > 0
  {%- endset %}
  {% do return(dbt_odcs._floats(run_query(sql).rows | map(attribute=0) | list) | map('int') | list) %}
{% endmacro %}


{#- Returns the periods of all this run's microbatches, because only the last batch is checked for anomalies. -#}
{% macro _periods_of_batches(job, calendar) %}
  {% set periods = [] %}
  {% for moment in (job.batches.start, job.batch.event_time_end) if not job.batches.from_nothing %}
    {% set in_utc = dbt_odcs._utc_time(dbt_odcs._moment(dbt_odcs._time_text(moment)), none) %}
    {% set seconds = (dbt_odcs._local_time(in_utc, calendar.zone) - calendar.origin).total_seconds() | int %}
    {% do periods.append((seconds - loop.index0) // calendar.length) %}
  {% endfor %}
  {% do return(range(periods[0], [periods[1], calendar.current] | min + 1) | list if periods else []) %}
{% endmacro %}


{#- Returns a condition for the rows in these periods. It compares the bare column with constants, so that the warehouse
    can prune. -#}
{% macro _in_periods(scan, calendar, first, last) %}
  {% set bounds = [] %}
  {% for operator, period in [('>=', first), ('<', last + 1)] %}
    {% set moment = dbt_odcs._utc_time(dbt_odcs._period_start(calendar, period), calendar.zone) %}
    {% do bounds.append(dbt_odcs._compare_times(scan.warehouse, calendar.times, operator, moment, calendar.zone)) %}
  {% endfor %}
  {% do return(bounds | join(' and ')) %}
{% endmacro %}


{#- SQL for the seconds from the calendar's origin to what the column's clock shows. -#}
{% macro _clock_seconds(scan, calendar, first, last) %}
  {% set forms = [] %}
  {% for time in calendar.times %}
    {% set epoch = (scan.warehouse.float_epoch
      or 'cast(' ~ scan.warehouse.epoch[time.family] ~ ' as ' ~ scan.warehouse.double ~ ')').format(time.sql) %}
    {% set has_offset = time.family == 'timestamptz' and (calendar.zone or 'UTC') != 'UTC' %}
    {% do forms.append(epoch ~ (' + ' ~ dbt_odcs._zone_offset(calendar, epoch, first, last) if has_offset else '')) %}
  {% endfor %}
  {% do return('(' ~ ('coalesce(' if forms[1:] else '(') ~ forms | join(', ') ~ ') - 345600)') %}
{% endmacro %}


{#- Returns SQL for the zone's offset in seconds at `epoch`. It samples the offset every four weeks, and finds the exact
    time of each change by bisection. -#}
{% macro _zone_offset(calendar, epoch, first, last) %}
  {% set zone, start, step = modules.pytz.timezone(calendar.zone), first * calendar.length + 3 * 86400, 28 * 86400 %}
  {% set zero, timedelta = dbt_odcs._utc_time(modules.datetime.datetime(1970, 1, 1), none),
    modules.datetime.timedelta %}
  {% set offsets, cases = [], [] %}
  {% for index in range((last - first + 1) * calendar.length // step + 3) %}
    {% set at = start + index * step %}
    {% do offsets.append((zero + timedelta(seconds=at)).astimezone(zone).isoformat()[-6:]) %}
    {% set search = namespace(low=at - step, high=at) %}
    {% for _ in range(22 if index and offsets[-1] != offsets[-2] else 0) %}
      {% set middle = (search.low + search.high) // 2 %}
      {% if (zero + timedelta(seconds=middle)).astimezone(zone).isoformat()[-6:] == offsets[-2] %}
        {% set search.low = middle %}
      {% else %}
        {% set search.high = middle %}
      {% endif %}
      {% do cases.append(('when ' ~ epoch ~ ' < ' ~ search.high ~ ' then ', offsets[-2])) if loop.last %}
    {% endfor %}
  {% endfor %}
  {% set parts = [] %}
  {% for lead, offset in cases + [('else ' if cases else '', offsets[-1])] %}
    {% do parts.append(lead ~ offset[0] | replace('+', '') ~ (offset[1:3] | int * 3600 + offset[4:] | int * 60)) %}
  {% endfor %}
  {% do return('case ' ~ parts | join(' ') ~ ' end' if cases else parts[0]) %}
{% endmacro %}
