{#- Plans the check that each complete `period` has at least `value` rows. It covers the periods within the duration
    `last`, or else the last 7, and always the last complete one. It counts the rows before each period's end, which
    also shows when the table began. -#}
{% macro _plan_throughput(scan, check, values) %}
  {% if check.period not in ('hour', 'day', 'week') or 'value' not in check %}
    {% do exceptions.raise_compiler_error(
      'The check `throughput` needs a `value`, and a `period` of hour, day or week') %}
  {% endif %}
  {% set warehouse, value = scan.warehouse, values[0] %}
  {% set times = [] if value.loops else dbt_odcs._as_times(warehouse, value) %}
  {% if not times %}{% do return(dbt_odcs._unchecked(value.label ~ ' is not a date or a timestamp')) %}{% endif %}
  {% set edges, aggregates = dbt_odcs._period_edges(scan.now, check), [] %}
  {% for edge in edges %}
    {% set is_before = dbt_odcs._compare_times(warehouse, times, '<', edge, check.timezone) %}
    {% do aggregates.append(warehouse.count_where.format(is_before)) %}
  {% endfor %}
  {% do aggregates.extend(['count(*)', 'count(' ~ value.sql ~ ')']) %}
  {% do return({'aggregates': aggregates, 'edges': edges, 'judge': dbt_odcs._judge_throughput,
    'service_level': true}) %}
{% endmacro %}


{#- The moments between the complete periods, oldest first. A week starts on Monday. -#}
{% macro _period_edges(now, check) %}
  {% set timedelta, zone = modules.datetime.timedelta, check.timezone %}
  {% set local, hours = dbt_odcs._local_time(now, zone), {'hour': 1, 'day': 24, 'week': 168}[check.period] %}
  {% set earliest = dbt_odcs._ago(now, check['last']) if check['last'] else none %}
  {% set start = dbt_odcs._start_of_day(local) - timedelta(days=local.weekday() if hours == 168 else 0) %}
  {% set this_hour = dbt_odcs._utc_time(dbt_odcs._local_time(now, none), none)
    - timedelta(minutes=local.minute, seconds=local.second) %}
  {% set edges = [] %}
  {% for back in range(((now - earliest).total_seconds() / 3600 / hours) | int + 2 if earliest else 8) %}
    {% set edge = this_hour - timedelta(hours=back) if hours == 1
      else dbt_odcs._utc_time(start - timedelta(hours=back * hours), zone) %}
    {% do edges.insert(0, edge) if back < 2 or not earliest or edge >= earliest %}
  {% endfor %}
  {% do return(edges) %}
{% endmacro %}


{#- Names the complete periods that have too few rows. It leaves out the period of the table's first timestamp, and an
    hour that daylight saving repeats in a column without a zone. For a sensitive column, it only counts them. -#}
{% macro _judge_throughput(plan, values) %}
  {% set check, family, counts, short = plan.check, plan.columns[0].type.family, [], [] %}
  {% set digits, scale = dbt_odcs._limit(check.value) %}
  {% for edge in plan.edges[:-1] %}
    {% set before, after = values[loop.index0] | int, values[loop.index] | int %}
    {% set start = dbt_odcs._local_time(edge, check.timezone) %}
    {% set is_repeated = family != 'timestamptz' and start == dbt_odcs._local_time(plan.edges[loop.index],
      check.timezone) %}
    {% if (after if family == 'date' else before) and not is_repeated %}
      {% do counts.append(after - before) %}
      {% set name = start.isoformat()[:16 if check.period == 'hour' else 10] | replace('T', ' ') %}
      {% do short.append(name ~ ' (' ~ counts[-1] ~ ')') if counts[-1] * 10 ** scale < digits %}
    {% endif %}
  {% endfor %}
  {% if values[-2] and not values[-1] %}
    {% do return(dbt_odcs._unchecked(plan.label ~ ' is null in every row').verdict) %}
  {% elif not counts %}
    {% do return(dbt_odcs._skipped('the table has no complete ' ~ check.period ~ ' yet').verdict) %}
  {% endif %}
  {% set promise = 'at least ' ~ check.value ~ ' rows each ' ~ check.period %}
  {% set where = {'hour': 'in the hour from ', 'day': 'on ', 'week': 'in the week from '}[check.period] %}
  {% set names = (short[-7:] if short[7:] else short) | join(', ')
    ~ (' and ' ~ (short | length - 7) ~ ' earlier' if short[7:]) %}
  {% if short and dbt_odcs._sensitive_columns(plan.scan.subject.node, [plan.columns[0].name]) %}
    {% set where = 'on ' if check.period == 'day' else 'in ' %}
    {% set names = short | length ~ ' ' ~ check.period ~ ('s' if short | length > 1) %}
  {% endif %}
  {% do return({
    'status': 'fail' if short else 'pass', 'measured': counts | min, 'unit': 'rows',
    'limit': promise, 'limit_value': digits / 10 ** scale,
    'message': plan.label ~ ' has too few rows ' ~ where ~ names ~ ', the contract promises ' ~ promise,
  }) %}
{% endmacro %}
