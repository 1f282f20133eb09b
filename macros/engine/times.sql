{#- The moment that lies a duration, such as `36h` or `1y 6mo`, before `now`. Months follow the calendar.
    The generator has a parser too, but never sees hand-written tests or a `${VAR}`. One list of cases tests both. -#}
{% macro _ago(now, duration) %}
  {% set units, datetime = dbt_odcs._duration_units(), modules.datetime %}
  {% set text = (duration.count ~ duration.period if duration is mapping else duration) | string | lower | trim %}
  {% set iso = dbt_odcs._full_match('p([^t]*)t?(.*)', text) %}
  {% set text = iso.group(1) | replace('m', 'mo') ~ iso.group(2) if iso else text %}
  {% set part = '([0-9]+(?:[.][0-9]+)?) *([a-z]+) *' %}
  {% set parts = modules.re.findall(part, text) %}
  {% if not dbt_odcs._full_match('(?:' ~ part ~ ')+', text) or parts | map('last') | reject('in', units) | list %}
    {% do exceptions.raise_compiler_error('`' ~ duration ~ '` is not a duration with a unit, such as 24h') %}
  {% endif %}
  {% set total = namespace(months=0, milliseconds=0) %}
  {% for amount, unit in parts %}
    {% set total.months = total.months + amount | float * units[unit][0] %}
    {% set total.milliseconds = total.milliseconds + amount | float * units[unit][1] %}
  {% endfor %}
  {% set index = now.year * 12 + now.month - 1 - total.months | int %}
  {% set last_day = (datetime.date((index + 1) // 12, (index + 1) % 12 + 1, 1) - datetime.timedelta(days=1)).day %}
  {% set moved = now.replace(year=index // 12, month=index % 12 + 1, day=[now.day, last_day] | min) %}
  {% set rest = total.months % 1 * 30 * units.d[1] + total.milliseconds %}
  {% do return(moved - datetime.timedelta(milliseconds=rest | round | int)) %}
{% endmacro %}


{#- Parses ISO text as a datetime. A time of day gets an arbitrary date. Returns none for other text. -#}
{% macro _moment(text) %}
  {% set patterns = dbt_odcs._time_patterns() %}
  {% set text = text | string | trim | upper | replace(' ', 'T') %}
  {% set text = '2000-01-01T' ~ text if modules.re.match('[0-9]{2}:', text) else text %}
  {% if not dbt_odcs._full_match(patterns.date ~ '(T' ~ patterns.time ~ patterns.offset ~ '?)?', text) %}
    {% do return(none) %}
  {% endif %}
  {% set clock, fraction, offset = dbt_odcs._full_match('(.{10}(?:T[0-9:]+)?)[.]?([0-9]*)(.*)', text).groups() %}
  {% set offset = (offset | replace('Z', '+00') | replace(':', '')).ljust(5, '0') if offset else '' %}
  {% set text = clock ~ (':00' if clock | length == 16 else '') ~ ('.' ~ fraction.ljust(6, '0')[:6] if fraction else '')
    ~ (offset[:3] ~ ':' ~ offset[3:] if offset else '') %}
  {% do return(modules.datetime.datetime.fromisoformat(text)) %}
{% endmacro %}


{#- Returns a value as a list of dates or times. Text and JSON give one entry for each accepted format, which is null
    where the text has a different format. -#}
{% macro _as_times(warehouse, value, of_day=false) %}
  {% set families = ('time', 'timetz') if of_day else ('date', 'timestamp', 'timestamptz') %}
  {% if value.type.family in families %}
    {% do return([{'sql': warehouse.full_range.get(value.type.name, '{0}').format(value.sql),
      'family': value.type.family}]) %}
  {% endif %}
  {% if value.type.family not in ('text', 'json') %}{% do return([]) %}{% endif %}
  {% set text, patterns = dbt_odcs._as_text(warehouse, value), dbt_odcs._time_patterns() %}
  {#- Warehouses export times with a space before the zone, or with the name UTC. Not every engine can cast those
      forms. #}
  {% set stamp, zone = patterns.date ~ '[T ]' ~ patterns.time, ' ?(UTC|' ~ patterns.offset ~ ')' %}
  {% set iso = 'replace(replace(replace(replace(' ~ text ~ ", 'UTC', 'Z'), ' Z', 'Z'), ' +', '+'), ' -', '-')" %}
  {% set shapes = {'date': patterns.date, 'timestamp': stamp, 'timestamptz': stamp ~ zone, 'time': patterns.time,
    'timetz': patterns.time ~ zone} %}
  {% set times = [] %}
  {% for family in families if family in warehouse.time_of_text %}
    {% set guard = dbt_odcs._matches_whole(warehouse, text, shapes[family]) %}
    {% set time = warehouse.time_of_text[family].format(iso if family.endswith('tz') else text) %}
    {% do times.append({'sql': 'case when ' ~ guard ~ ' then ' ~ time ~ ' end', 'family': family}) %}
  {% endfor %}
  {% do return(times) %}
{% endmacro %}


{#- Returns SQL that compares a value with a moment, whatever the session's zone. A value with no zone is read in
    `zone`, or else in UTC. With `whole_days`, a date is compared with the moment's date. The result is null if the
    value is not a time. -#}
{% macro _compare_times(warehouse, times, operator, moment, zone=none, whole_days=false) %}
  {#- A zone could move a moment of the first or the last year out of the calendar. #}
  {% set zone, is_far = modules.pytz.timezone(zone or 'UTC'), moment.year in (1, 9999) %}
  {% set comparisons, is_zoned = [], moment.tzinfo is not none %}
  {% for time in times %}
    {% if time.family.endswith('tz') %}
      {% set local = moment if is_zoned else moment.replace(tzinfo=modules.pytz.utc) if is_far
        else zone.localize(moment) %}
    {% else %}
      {% set local = moment.astimezone(zone) if is_zoned and not is_far else moment %}
    {% endif %}
    {% set text = local.isoformat() | replace('T', ' ') %}
    {% set text = text if time.family.endswith('tz') else modules.re.sub('[-+][0-9]{2}:[0-9:]+$', '', text) %}
    {% set family = 'timestamp' if time.family == 'date' and not (whole_days or text.endswith(' 00:00:00'))
      else time.family %}
    {% set text = text[:10] if family == 'date' else text[11:] if family in ('time', 'timetz') else text %}
    {% set sql = warehouse.date_as_timestamp.format(time.sql) if family != time.family else time.sql %}
    {% do comparisons.append(sql ~ ' ' ~ operator ~ ' '
      ~ (warehouse.time_literal.get(family) or warehouse.time_of_text[family]).format("'" ~ text ~ "'")) %}
    {% if family == 'time' and is_zoned and operator != '=' %}
      {#- The bound's day starts at another time on the column's clock, and runs on past midnight. #}
      {% set since_midnight = modules.datetime.timedelta(seconds=moment.hour * 3600 + moment.minute * 60
        + moment.second) %}
      {% set start = (moment.astimezone(zone) - since_midnight).isoformat()[11:19] %}
      {% set is_lower = operator.startswith('>') %}
      {% do comparisons.append('(' ~ comparisons.pop() ~ (' or ' if is_lower == (text >= start) else ' and ')
        ~ sql ~ (' < ' if is_lower else ' >= ') ~ warehouse.time_of_text.time.format("'" ~ start ~ "'") ~ ')') %}
    {% endif %}
  {% endfor %}
  {% do return(comparisons[0] if comparisons | length == 1 else 'coalesce(' ~ comparisons | join(', ') ~ ')') %}
{% endmacro %}


{#- SQL that is true for the rows in a window. Those with no time are in every window, or they would escape all
    checks. -#}
{% macro _in_window(scan, window) %}
  {% set value = dbt_odcs._value(scan, window.column) %}
  {% set times = [] if value.problem else dbt_odcs._as_times(scan.warehouse, value) %}
  {% if not times %}
    {% do exceptions.raise_compiler_error(
      'The window needs a date or timestamp column, and ' ~ (value.problem or value.label ~ ' is neither')) %}
  {% endif %}
  {% set recent = dbt_odcs._compare_times(scan.warehouse, times, '>=', dbt_odcs._ago(scan.now, window['last']),
    window.timezone, true) %}
  {% do return(recent ~ ' or ' ~ (value.sql if times | length == 1 else recent) ~ ' is null') %}
{% endmacro %}


{% macro _duration_text(seconds) %}
  {% for unit, size in [('d', 86400), ('h', 3600), ('min', 60)] if seconds >= size * (3 if unit == 'd' else 1) %}
    {% do return(dbt_odcs._display(seconds / size) ~ unit) %}
  {% endfor %}
  {% do return(dbt_odcs._display(seconds) ~ 's') %}
{% endmacro %}
