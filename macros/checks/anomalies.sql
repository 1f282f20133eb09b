{#- A monitor compares a period with the table's own earlier periods. This file plans the monitors and writes their
    messages, anomaly_scan.sql measures them, and anomaly_range.sql works out the expected range. `cells` are a
    monitor's aggregates for one period. They are all sums, so the parts of a period can be added up. -#}
{% macro _plan_anomaly(scan, check, values) %}
  {% set warehouse, value, monitor = scan.warehouse, values[0] if values else none, check.check.split('.')[0] %}
  {% if not check.time or check.get('period', 'day') not in ('hour', 'day', 'week')
     or (monitor == 'mix' and not check.value) %}
    {% do exceptions.raise_compiler_error('The check `' ~ check.check ~ '` needs a `time` column'
      ~ (', a list in `value`' if monitor == 'mix' else '') ~ ', and perhaps a `period` of hour, day or week') %}
  {% endif %}
  {% set key = [check.time, check.get('period', 'day'), check.get('timezone')] | string %}
  {% set calendars = scan.setdefault('calendars', {}) %}
  {% set calendar = calendars.get(key) or calendars.setdefault(key, dbt_odcs._anomaly_calendar(scan, check)) %}
  {% if calendar.problem %}{% do return(dbt_odcs._unchecked(calendar.problem)) %}{% endif %}
  {% if scan.given.job and scan.given.job.batch and check.severity != 'warn' and not scan.spec.only_warns %}
    {% do return(dbt_odcs._unchecked('an anomaly can only warn where dbt publishes microbatches one at a time')) %}
  {% endif %}
  {% if monitor in ('size', 'mix') and calendar.has_sensitive
     and dbt_odcs._sensitive_columns(scan.subject.node, [value.name]) %}
    {% do return(dbt_odcs._skipped('of a sensitive column, only nulls are watched')) %}
  {% endif %}

  {% set cells = [] if monitor in ('rowCount', 'nulls') else ['count(' ~ value.sql ~ ')'] %}
  {% if monitor == 'size' %}
    {% set number = dbt_odcs._as_number(warehouse, value) %}
    {% if not number %}{% do return(dbt_odcs._unchecked(value.label ~ ' is not a number')) %}{% endif %}
    {#- The upper bound leaves out NaN and infinity. #}
    {% set size = 'abs(cast(' ~ number.sql ~ ' as ' ~ warehouse.double ~ '))' %}
    {% set has_size = size ~ ' > 0 and ' ~ size ~ ' < 1e37' %}
    {% set logarithm = 'case when ' ~ has_size ~ ' then ln(' ~ size ~ ') end' %}
    {#- The sums of the logarithms and of their squares. Postgres takes each logarithm once for both aggregates. #}
    {% set sized, mean = warehouse.count_where.format(has_size), 'avg(' ~ logarithm ~ ')' %}
    {% do cells.extend([sized, sized ~ ' * ' ~ mean,
      sized ~ ' * (var_pop(' ~ logarithm ~ ') + power(' ~ mean ~ ', 2))']) %}
  {% elif monitor == 'mix' %}
    {% for item in check.value %}
      {% do cells.append(warehouse.count_where.format(dbt_odcs._is_one_of(warehouse, value, [item]))) %}
    {% endfor %}
  {% else %}
    {% do cells.extend(['count(*)']
      + ([warehouse.count_where.format(warehouse.is_null.format(value.sql))] if value else [])) %}
  {% endif %}
  {% do calendar.cells.extend(cells) %}
  {% do return({'monitor': monitor, 'calendar': calendar, 'cells': cells, 'measure': dbt_odcs._measure_periods,
    'judge': dbt_odcs._judge_anomaly}) %}
{% endmacro %}


{#- Reports the newest unusual period. If none is unusual, it reports the last complete period, or else the current
    one. -#}
{% macro _judge_anomaly(plan, values) %}
  {% set calendar, findings = plan.calendar, [] %}
  {% set columns = [] %}
  {% for cell in plan.cells %}{% do columns.append(calendar.cells.index(cell)) %}{% endfor %}
  {% set whole = dbt_odcs._anomaly_series(plan.monitor, calendar.whole, columns) %}
  {% for period in calendar.judged if plan.monitor != 'rowCount'
      or (period < calendar.current and not dbt_odcs._is_shifted_hour(calendar, period)) %}
    {% set is_open = period == calendar.current %}
    {% set so_far = is_open and calendar.so_far and dbt_odcs._worst_finding(plan.monitor, calendar, period,
      dbt_odcs._anomaly_series(plan.monitor, calendar.so_far, columns)) %}
    {% set finding = so_far or dbt_odcs._worst_finding(plan.monitor, calendar, period, whole) %}
    {% do findings.append(finding) if finding %}
  {% endfor %}
  {% if not findings %}
    {% do return(dbt_odcs._skipped('there is too little data: it needs ' ~ (6 if calendar.cycle == 1 else 3)
      ~ ' weeks of earlier rows' ~ ('' if plan.monitor == 'rowCount' else ', and 5 values in most ' ~ calendar.period
      ~ 's and in the one that is judged')).verdict) %}
  {% endif %}

  {% set unusual = findings | selectattr('is_unusual') | list %}
  {% set shown = (unusual or findings | selectattr('period', 'lt', calendar.current) | list or findings)[-1] %}
  {% set unit = {'rowCount': 'rows', 'size': none, 'nulls': 'percent', 'mix': 'percent'}[plan.monitor] %}
  {% set value, low, high = dbt_odcs._anomaly_numbers([shown.value, shown.low, shown.high], unit) %}
  {% set verdict = {
    'status': 'fail' if unusual else 'pass', 'measured': shown.value | round(8), 'unit': unit,
    'limit': low ~ ' to ' ~ high, 'limit_value': (shown.low if shown.value < shown.low else shown.high) | round(8),
  } %}
  {% if not unusual %}{% do return(verdict) %}{% endif %}
  {% set is_high = shown.value > shown.high %}
  {% set amount = 'unusually many' if is_high else 'unusually few' %}
  {% set found = 'the table has ' ~ amount ~ ' rows' if plan.monitor == 'rowCount'
    else plan.label ~ ' has ' ~ amount ~ ' nulls' if plan.monitor == 'nulls'
    else plan.label ~ ' is unusually ' ~ ('large' if is_high else 'small') if plan.monitor == 'size'
    else plan.label ~ ' is ' ~ plan.check.value[shown.series] ~ ' in ' ~ amount ~ ' rows' %}
  {% set others = [] %}
  {% for finding in unusual[:-1][-3:] %}
    {% do others.append(dbt_odcs._period_text(calendar, finding.period)) %}
  {% endfor %}
  {% do return(dict(verdict, message=found ~ ' ' ~ dbt_odcs._period_text(calendar, shown.period) ~ ': '
    ~ ('typically ' if plan.monitor == 'size' else '') ~ value ~ ', expected ' ~ verdict.limit
    ~ ('; also unusual ' ~ others | join(', ') if others else '')
    ~ (' and in ' ~ (unusual | length - 4) ~ ' more' if unusual[4:] else ''))) %}
{% endmacro %}


{#- The next step after a blocked anomaly, which has no rows to show. -#}
{% macro _accept_anomalies_line(subject, failures) %}
  {% set entries = [] %}
  {% for result in failures if (result.check or '').endswith('.anomaly') and result.measured is not none %}
    {% do entries.append('{model: ' ~ dbt_odcs._as_argument(subject.name) ~ ', clause: '
      ~ dbt_odcs._as_argument(result.clause) ~ ', reason: A real change}') %}
  {% endfor %}
  {% do return("If the change is real, build again with --vars 'odcs_accept: [" ~ entries | join(', ') ~ "]'"
    if entries else none) %}
{% endmacro %}


{% macro _period_text(calendar, period) %}
  {% set start = dbt_odcs._period_start(calendar, period).isoformat() %}
  {% do return('in the hour from ' ~ start[:16] | replace('T', ' ') if calendar.period == 'hour'
    else ('on ' if calendar.period == 'day' else 'in the week from ') ~ start[:10]) %}
{% endmacro %}


{#- Formats the numbers with commas between the thousands. Only small numbers get decimals. -#}
{% macro _anomaly_numbers(numbers, unit) %}
  {% set texts = [] %}
  {% for number in numbers %}
    {% set digits = 0 if unit == 'rows' else 1 if unit else 0 if number >= 20 else 2 if number >= 0.2 else 8 %}
    {% set scaled = ((number * 10 ** digits) | round | int | string).zfill(digits + 1) %}
    {% set whole, fraction = scaled[:scaled | length - digits], scaled[scaled | length - digits:].rstrip('0') %}
    {% set parts = modules.re.findall('[0-9]{1,3}', whole | list | reverse | join) %}
    {% do texts.append(parts | join(',') | list | reverse | join ~ ('.' ~ fraction if fraction else '')
      ~ ('%' if unit == 'percent' else '')) %}
  {% endfor %}
  {% do return(texts) %}
{% endmacro %}
