{#- Two good and two bad values of each column. Each check below passes on the first pair and fails on the second. -#}
{% macro _sample_columns() %}
  {% set types, now = dbt_odcs._history_templates(), modules.datetime.datetime.now(modules.pytz.utc) %}
  {% set recent, old = dbt_odcs._utc_text(dbt_odcs._ago(now, '10 min')),
    dbt_odcs._utc_text(dbt_odcs._ago(now, '3 h')) %}
  {% set samples = {
    'id': (types.integer, [1, 2], [3, 3]),
    'parent': (types.integer, [2, 1], [9, none]),
    'amount': (dbt.type_numeric(), ['0.25', '10'], ['-0.01', '10.01']),
    'ratio': (types.number, ['0.1', '1'], ['NaN', '1']),
    'word': (types.text, ["it's", 'é\\b'], ['x', "It's long"]),
    'code': (types.text, ['A-12', 'see B-3'], ['A-12\n', 'A-12']),
    'mail': (types.text, ['a@example.com', none], ['a@b@example.com', none]),
    'digits': (types.text, ['12', ' -3'], ['1.5', '2']),
    'day': ('date', ['2020-01-01', '2020-02-29'], ['2019-12-31', '2020-01-01']),
    'clock': (types.text, ['09:00', '23:59:59.5'], ['08:59', '09:00']),
    'stamp': (types.text, ['2020-01-01T01:00+01:00', '2020-01-01 00:00:00'], ['2020-01-01T00:59:59+01:00', none]),
    'loaded': (types.timestamp, [recent, recent], [old, old]),
    'seen': (types.timestamp, [recent, recent], [recent, recent]),
    'list': (types.text, ['[1, 2]', '[3, 4]'], ['[-1, -1, 0]', '[1]']),
    'doc': (types.text, ['{"a": 1}', '{"a": 0}'], ['{"b\\"c": -1, "d": 1}', '{}']),
  } %}
  {% set columns = {} %}
  {% for name, (type, good, bad) in samples.items() %}
    {% do columns.update({name: {'type': type, 'good': good, 'bad': bad}}) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


{#- The bad table has its last row twice, for the row count. -#}
{% macro _sample_select(columns, table) -%}
  {%- set warehouse = dbt_odcs._warehouse() -%}
  {%- for row in [0, 1] + ([1] if table == 'bad' else []) %}
  select
    {%- for name, column in columns.items() %}
    {%- set value = column[table][row] %}
    cast({{ 'null' if value is none else dbt_odcs._literal(warehouse, value) }} as {{ column.type }})
      as {{ dbt_odcs._quoted(warehouse, name) }}{{ ',' if not loop.last }}
    {%- endfor %}
  {{ 'union all' if not loop.last }}
  {%- endfor %}
{%- endmacro %}


{% macro _sample_checks() %}
  {% set checks = [] %}
  {% for column, kind, value in [
    ('amount', 'minimum', 0), ('amount', 'maximum', 10), ('amount', 'exclusiveMinimum', '-0.01'),
      ('amount', 'exclusiveMaximum', '10.01'),
    ('amount', 'multipleOf', '0.25'), ('amount', 'range', [-10, 10]), ('ratio', 'maximum', 1),
      ('ratio', 'multipleOf', '0.1'),
    ('word', 'minLength', 3), ('word', 'maxLength', 4), ('word', 'enum', ["it's", 'é\\b']), ('mail', 'format', 'email'),
    ('code', 'pattern', '[A-Z]-[0-9]+' ~ dbt_odcs._warehouse().end_of_text), ('digits', 'type', 'integer'),
    ('day', 'minimum', '2020-01-01'), ('clock', 'minimum', '09:00'), ('stamp', 'minimum', '2020-01-01T00:00:00Z'),
    ('list', 'minItems', 2), ('list', 'maxItems', 2), ('list', 'dimensions', 2), ('list', 'uniqueItems', true),
      (['list', '[]'], 'minimum', 0),
    ('doc', 'minProperties', 1), ('doc', 'maxProperties', 1), (['doc', 'a'], 'required', true),
      (['doc', '[value]'], 'minimum', 0),
    ('parent', 'required', true), ('loaded', 'retention', '2h'),
  ] %}
    {% do checks.append({'check': kind, 'column': column, 'value': value}) %}
  {% endfor %}
  {% do return(checks + [
    {'check': 'unique', 'column': 'id'},
    {'check': 'primaryKey', 'columns': ['id', 'day']},
    {'check': 'duplicateValues', 'column': 'id', 'mustBe': 0},
    {'check': 'relationship', 'column': 'parent', 'to_columns': ['id']},
    {'check': 'arrived', 'columns': ['id'], 'to_columns': ['parent'], 'min_percent': 100},
    {'check': 'nullValues', 'column': 'parent', 'unit': 'percent', 'mustBeLessThan': 10},
    {'check': 'missingValues', 'column': 'word', 'missingValues': ['x'], 'mustBe': 0},
    {'check': 'invalidValues', 'column': 'id', 'validValues': [1, 2], 'mustBe': 0},
    {'check': 'completeness', 'column': 'parent', 'min_percent': 99},
    {'check': 'freshness', 'column': 'loaded', 'error_after': '1h'},
    {'check': 'rowLatency', 'column': 'loaded', 'arrived_at': 'seen', 'value': '1h', 'timezone': 'Asia/Tokyo',
      'arrival_timezone': 'Asia/Tokyo'},
    {'check': 'rowRule', 'condition': 'amount < id - 2', 'mustBe': 0},
    {'check': 'rowCount', 'mustBe': 2},
    {'check': 'sql', 'column': 'id', 'query': 'select sum({property}) from {object}', 'mustBe': 3},
  ]) %}
{% endmacro %}


{#- Four weeks of 400 rows a day, up to yesterday. In the bad table, yesterday is unusual in every way. -#}
{% macro _daily_select(now, table) -%}
  {%- set days, numbers = [], [] -%}
  {%- for back in range(1, 29) -%}
    {%- set day = (now - modules.datetime.timedelta(days=back)).isoformat()[:10] -%}
    {%- set is_odd = 1 if table == 'bad' and back == 1 else 0 -%}
    {%- do days.append("select cast('" ~ day ~ "' as date) as sold_on, " ~ is_odd ~ ' as is_odd') -%}
  {%- endfor -%}
  {%- for n in range(20) %}{% do numbers.append('select ' ~ n ~ ' as n') %}{% endfor -%}
  select
    sold_on,
    (10 + across.n) * (1 + 99 * is_odd) as price,
    case when is_odd = 0 then 1 end as coupon,
    case when is_odd = 0 and across.n < 10 then 1 else 2 end as channel
  from ({{ days | join(' union all ') }}) as dated
  cross join ({{ numbers | join(' union all ') }}) as across
  cross join ({{ numbers | join(' union all ') }}) as down
  where is_odd = 0 or down.n < 5
{%- endmacro %}


{#- The checks that run together, and the rows that they read: the table of `values`, that of `days`, or the table of
    values as a `stage` that would replace the good one. -#}
{% macro _sample_groups() %}
  {% do return([
    ('values', dbt_odcs._sample_checks()),
    ('values', [{'check': 'required', 'column': 'parent'}, {'check': 'errorRate', 'value': 10}]),
    ('days', [
      {'check': 'throughput', 'column': 'sold_on', 'period': 'day', 'value': 200},
      {'check': 'rowCount.anomaly', 'time': 'sold_on'},
      {'check': 'nulls.anomaly', 'column': 'coupon', 'time': 'sold_on'},
      {'check': 'size.anomaly', 'column': 'price', 'time': 'sold_on'},
      {'check': 'mix.anomaly', 'column': 'channel', 'time': 'sold_on', 'value': [1, 2]},
    ]),
    ('stage', [
      {'check': 'transitions', 'column': 'word', 'key': ['day'], 'moves': [{'from': "it's", 'to': ['x']}]},
      {'check': 'immutable', 'column': 'id', 'key': ['day']},
      {'check': 'deletes', 'key': ['day']},
    ]),
  ]) %}
{% endmacro %}
