{#- Converts a moment to local time, which has no zone attached. In this file, a zone is a name, an offset in minutes,
    or none for UTC. -#}
{% macro _local_time(moment, zone) %}
  {% set is_offset = zone is number %}
  {% set there = moment.astimezone(modules.pytz.timezone('UTC' if is_offset else zone or 'UTC')) %}
  {% set local = modules.datetime.datetime(there.year, there.month, there.day, there.hour, there.minute,
    there.second) %}
  {% do return(local + modules.datetime.timedelta(minutes=zone if is_offset else 0)) %}
{% endmacro %}


{% macro _utc_time(local, zone) %}
  {% set moment = modules.pytz.timezone('UTC').localize(local) %}
  {% do return(moment - modules.datetime.timedelta(minutes=zone) if zone is number
    else dbt_odcs._from_named_zone(moment, zone) if zone and zone != 'UTC' else moment) %}
{% endmacro %}


{#- Converts a local time in a named zone to a moment. `reading` is the local time, labelled as UTC. If daylight saving
    skips or repeats that time, it returns the later of the two moments. pytz's `localize` is not used, because on dbt
    v2 it refuses such a time. -#}
{% macro _from_named_zone(reading, zone) %}
  {% set moments = [] %}
  {% for days in (-1, 1) %}
    {% set nearby = reading + modules.datetime.timedelta(days=days) %}
    {% set offset = dbt_odcs._local_time(nearby, zone) - dbt_odcs._local_time(nearby, none) %}
    {% do moments.append(reading - offset) %}
  {% endfor %}
  {% set earlier, later = moments if (moments[1] - moments[0]).total_seconds() >= 0 else [moments[1], moments[0]] %}
  {% set wanted = dbt_odcs._local_time(reading, none).isoformat() %}
  {% set fits_only_earlier = dbt_odcs._local_time(later, zone).isoformat() != wanted
    and dbt_odcs._local_time(earlier, zone).isoformat() == wanted %}
  {% do return(earlier if fits_only_earlier else later) %}
{% endmacro %}


{% macro _start_of_day(local) %}
  {% do return(modules.datetime.datetime(local.year, local.month, local.day)) %}
{% endmacro %}


{#- Returns the first scheduled day on or after `start`. With no schedule, every day counts. A schedule has the fields
    of the generator's class `Schedule`. It searches 28 years, which is how often February 29 falls on a given
    weekday. -#}
{% macro _scheduled_day(schedule, start) %}
  {% set timedelta = modules.datetime.timedelta %}
  {% for ahead in range(366 * 28 if schedule else 0) %}
    {% set day = start + timedelta(days=ahead) %}
    {% if not schedule.months or day.month in schedule.months %}
      {% set weekday = (day.weekday() + 1) % 7 %}
      {% set is_last_weekday = weekday in range(1, 6)
        and (day + timedelta(days=3 if weekday == 5 else 1)).month != day.month %}
      {% set as_day = [day.day | string, 'L' if (day + timedelta(days=1)).day == 1, 'LW' if is_last_weekday] %}
      {% set as_weekday = [
        weekday | string, weekday ~ '#' ~ ((day.day + 6) // 7),
          weekday ~ 'L' if (day + timedelta(days=7)).month != day.month,
      ] %}
      {% set by_day = not schedule.days or as_day | select | select('in', schedule.days) | list %}
      {% set by_weekday = not schedule.weekdays or as_weekday | select | select('in', schedule.weekdays) | list %}
      {% set matches = (by_day or by_weekday) if schedule.either_day else (by_day and by_weekday) %}
      {% if matches %}{% do return(day) %}{% endif %}
    {% endif %}
  {% endfor %}
  {% do return(start) %}
{% endmacro %}


{#- The first moment of a schedule that is later than `after`. -#}
{% macro _next_scheduled(schedule, after, zone) %}
  {% set timedelta, local = modules.datetime.timedelta, dbt_odcs._local_time(after, zone) %}
  {% set first = dbt_odcs._scheduled_day(schedule, dbt_odcs._start_of_day(local)) %}
  {% for day in [first, dbt_odcs._scheduled_day(schedule, first + timedelta(days=1))] %}
    {% for hour in schedule.hours or range(24) if day + timedelta(hours=hour + 2) > local %}
      {% for minute in schedule.minutes or range(60) %}
        {% set moment = dbt_odcs._utc_time(day + timedelta(hours=hour, minutes=minute), zone) %}
        {% if moment > after %}{% do return(moment) %}{% endif %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{#- A check's `deadline`, such as `09:00-08:00`, as the `time` since midnight and the `offset` in minutes, if any. -#}
{% macro _deadline_clock(check) %}
  {% set match = dbt_odcs._full_match('(\\d\\d):(\\d\\d)(?::(\\d\\d))?(?:([-+])(\\d\\d):(\\d\\d))?',
    check.deadline | string)
    or exceptions.raise_compiler_error('`deadline` is a time of day in quotes, such as "09:00" or "09:00-08:00"') %}
  {% set hour, minute, second, sign, hours, minutes = match.groups() %}
  {% do return({
    'time': modules.datetime.timedelta(hours=hour | int, minutes=minute | int, seconds=(second or 0) | int),
    'offset': (hours | int * 60 + minutes | int) * (-1 if sign == '-' else 1) if sign else none,
  }) %}
{% endmacro %}


{#- Returns the first deadline that the newest value does not meet. Each deadline needs a value from the previous
    scheduled day, so this is the deadline of the second scheduled day after the value's day. -#}
{% macro _missed_deadline(check, newest) %}
  {% set clock, a_day = dbt_odcs._deadline_clock(check), modules.datetime.timedelta(days=1) %}
  {% set zone = check.timezone if clock.offset is none else clock.offset %}
  {% set own_day = newest.day or dbt_odcs._start_of_day(dbt_odcs._local_time(newest.moment, zone)) %}
  {% set lacking = dbt_odcs._scheduled_day(check.schedule, own_day + a_day) %}
  {% do return(dbt_odcs._utc_time(dbt_odcs._scheduled_day(check.schedule, lacking + a_day) + clock.time, zone)) %}
{% endmacro %}
