{#- Returns a monitor's series. A mix has one for each of its values, and any other monitor has just one. A series maps
    each period to the `value` that is compared and the number of `rows` behind it. Counts and sizes are logarithms, so
    that a change is a ratio. -#}
{% macro _anomaly_series(monitor, totals, columns) %}
  {% set all_series = [] %}
  {% for column in (columns[1:] if monitor == 'mix' else columns[-1:]) %}
    {% set series = {} %}
    {% for period, sums in totals.items() %}
      {% set rows = sums[columns[0]] %}
      {% if monitor == 'rowCount' %}
        {#- Jinja has no logarithm, so this approximates it as (x^h - 1) / h for a tiny h. `_expected_range` has the
            exact inverse. #}
        {% do series.update({period: {'value': ((rows + 1) ** 0.000001 - 1) * 1000000, 'rows': rows}}) %}
      {% elif monitor != 'size' %}
        {% do series.update({period: {'value': sums[column] / rows, 'rows': rows}}) if rows >= 5 %}
      {% elif sums[columns[1]] >= 5 %}
        {% set sized, mean = sums[columns[1]], sums[columns[2]] / sums[columns[1]] %}
        {% do series.update({period: {'value': mean, 'rows': sized, 'is_sparse': sized < rows / 2,
          'variance': [(sums[column] - sized * mean * mean) / (sized - 1), 0] | max}}) %}
      {% elif rows >= 20 %}
        {% do series.update({period: {'value': none, 'is_sparse': true}}) %}
      {% endif %}
    {% endfor %}
    {% do all_series.append(series) %}
  {% endfor %}
  {% do return(all_series) %}
{% endmacro %}


{#- Returns a period's value and expected range in the series where it is most unusual, or none if there is too little
    data. -#}
{% macro _worst_finding(monitor, calendar, period, all_series) %}
  {% set findings = [] %}
  {% for series in all_series %}
    {% set found = dbt_odcs._expected_range(monitor, calendar, period, series)
      if period in series or monitor == 'rowCount' else none %}
    {% do findings.append(dict(found, period=period, series=loop.index0,
      excess=[found.low - found.value, found.value - found.high, 0] | max,
      is_unusual=found.value < found.low or found.value > found.high)) if found %}
  {% endfor %}
  {% set unusual = findings | selectattr('is_unusual') | sort(attribute='excess') | list %}
  {% do return(unusual[-1] if unusual else findings[0] if findings else none) %}
{% endmacro %}


{#- Returns the expected range: the forecast, plus or minus the widest of three margins. They are the series' usual
    variation, the random variation for that number of rows, and the smallest change that matters. The margin is doubled
    for a period that has not ended. -#}
{% macro _expected_range(monitor, calendar, period, series) %}
  {% set past, began = [], series | min if series else period %}
  {% set empty = {'value': 0, 'rows': 0} if monitor == 'rowCount' else {'value': none} %}
  {% for earlier in range(period - 8 * calendar.cycle, period) %}
    {% do past.append(series.get(earlier, empty) if earlier >= began else {'value': none}) %}
  {% endfor %}
  {% set has_past = period - began >= (6 if calendar.cycle == 1 else 3 * calendar.cycle) %}
  {% set forecast = has_past and dbt_odcs._forecast(past | map(attribute='value') | list, calendar.cycle,
    monitor == 'rowCount') %}
  {% if not forecast %}{% do return(none) %}{% endif %}

  {#- A table has one row count a day, but many columns and hours, whose false alarms add up. Sizes can afford the
      widest margin, because a wrong unit changes them tenfold. #}
  {% set deviations, chance = (4.2, 4.8) if monitor == 'size' or calendar.period == 'hour'
    else (3.3, 3.3) if monitor == 'rowCount' else (3.7, 3.8) %}
  {% set now, expected = series.get(period, empty), forecast.expected %}
  {% set usual = deviations * (1 + 4 / forecast.samples) * forecast.deviation %}
  {% set leeway = 2 if period == calendar.current else 1 %}
  {% if monitor in ('nulls', 'mix') %}
    {% set share = [[expected, 0] | max, 1] | min %}
    {#- By chance, a share near 0 or 1 strays further towards the middle than its standard error suggests. #}
    {% set error, skew = chance * (share * (1 - share) / now.rows) ** 0.5, 7 * (1 - 2 * share) ** 2 / now.rows %}
    {% set down = [usual, error + (skew if share > 0.5 else 0), 0.1 * leeway] | max %}
    {% set up = [usual, error + (skew if share < 0.5 else 0), 0.1 * leeway] | max %}
    {% do return({'value': now.value * 100, 'low': [share - down, 0] | max * 100,
      'high': [share + up, 1] | min * 100}) %}
  {% endif %}

  {% set e, margin = 2.718281828459045, [[usual, 0.405 * leeway] | max, 40] | min %}
  {% if monitor == 'rowCount' %}
    {% set rows = [(1 + expected / 1000000) ** 1000000, 1] | max %}
    {% set low = [rows / e ** margin, ([rows ** 0.5 - chance / 2, 0] | max) ** 2] | min - 1 %}
    {#- As a ratio, chance raises a small count by less than it lowers it. #}
    {% set up = [margin / (1 + rows ** -0.5), 0.405] | max %}
    {% set high = [rows * e ** up, (rows ** 0.5 + chance / 2) ** 2] | max - 1 %}
    {% do return({'value': now.rows | int, 'low': [low, 0] | max | round | int, 'high': high | round | int}) %}
  {% elif now.value is none %}
    {#- Nearly all the period's values are zero. That counts as a size of 0, unless zeros are common in this column. #}
    {% do return(none if past | selectattr('is_sparse') | list
      else {'value': 0, 'low': e ** (expected - margin), 'high': e ** (expected + margin)}) %}
  {% endif %}
  {% set variances = past | selectattr('rows') | map(attribute='variance') | list %}
  {% set variance = [dbt_odcs._medians([variances])[0], now.variance] | max %}
  {% set widest = [margin, chance * (variance / now.rows) ** 0.5] | max %}
  {% do return({'value': e ** now.value, 'low': e ** (expected - widest), 'high': e ** (expected + widest)}) %}
{% endmacro %}


{#- Forecasts the next value from eight weeks of values, some of which may be none. The forecast is the recent level,
    plus the usual offset for this time of the week, plus growth. Each part is a median, so one bad period changes
    little. `deviation` is a standard deviation, estimated from the upper quartile of the changes from week to week.
    `cycle` is the number of periods in a week. -#}
{% macro _forecast(values, cycle, skips_zeros) %}
  {% set changes, weeks, slots = [], [], [] %}
  {% for before, after in zip(values[:0 - cycle], values[cycle:]) if before is not none and after is not none %}
    {% do changes.append(after - before) if before or after or not skips_zeros %}
  {% endfor %}
  {% if changes | length < (5 if cycle == 1 else 7) %}{% do return(none) %}{% endif %}
  {% set known = values | reject('none') | list %}
  {% if known | min == known | max %}
    {% do return({'expected': known[0], 'deviation': 0, 'samples': changes | length}) %}
  {% endif %}
  {% for week in values | batch(cycle) %}{% do weeks.append(week | reject('none') | list) %}{% endfor %}
  {% set levels = dbt_odcs._medians(weeks + [changes]) %}
  {% for slot in range(cycle) %}
    {% set offsets = [] %}
    {% for week in range(8) if values[week * cycle + slot] is not none %}
      {% do offsets.append(values[week * cycle + slot] - levels[week]) %}
    {% endfor %}
    {% do slots.append(offsets) %}
  {% endfor %}
  {% set seasons, growth, adjusted, surprises = dbt_odcs._medians(slots), levels[-1], [], [] %}
  {% for value in values %}
    {% do adjusted.append(value - seasons[loop.index0 % cycle]) if value is not none and (value or not skips_zeros) %}
  {% endfor %}
  {% for change in changes %}{% do surprises.append((change - growth) | abs) %}{% endfor %}
  {% set level = dbt_odcs._medians([adjusted[0 - [[cycle, 3] | max, adjusted | length] | min:]])[0] %}
  {% set is_idle = skips_zeros and dbt_odcs._is_idle(values, cycle) %}
  {% do return({
    'expected': 0 if is_idle else level + seasons[0] + growth * (2 if cycle == 1 else 1),
    'deviation': (surprises | sort | list)[(changes | length - 1) * 3 // 4] / 1.627, 'samples': changes | length,
  }) %}
{% endmacro %}


{#- Whether this time of the week had no rows in two of the last three weeks, as on the weekends of an office. -#}
{% macro _is_idle(counts, cycle) %}
  {% do return([counts[5 * cycle], counts[6 * cycle], counts[7 * cycle]] | select('eq', 0) | list | length > 1) %}
{% endmacro %}


{#- Returns the median of each list. The median of an empty list is 0. -#}
{% macro _medians(lists) %}
  {% set medians = [] %}
  {% for numbers in lists %}
    {% set ordered, size = numbers | sort | list, numbers | length %}
    {% do medians.append((ordered[(size - 1) // 2] + ordered[size // 2]) / 2 if size else 0) %}
  {% endfor %}
  {% do return(medians) %}
{% endmacro %}
