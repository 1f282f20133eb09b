{% macro snowflake___templates() %}
  {% set standard = dbt_odcs._standard_templates() %}
  {% do return(dict(
    standard,
    digest='hash({0})',
    escapes=[('\\', '\\\\'), ("'", "''")],
    folds_to='upper',
    keeps_selected_digits=true,
    stage='transient table',
    batch_time="to_timestamp_tz('{0}')",
    families=dict(standard.families, timestamp_tz='timestamptz', timestamp_ltz='timestamptz', variant='json',
      object='json', array='json'),
    type_aliases=[
      ('varchar\\((?:16777216|134217728)\\)|string|text', 'varchar'),
        ('(?:big|small|tiny)?int(?:eger)?', 'number(38,0)'), ('decimal|numeric', 'number'),
      ('(binary|time\\w*)\\(\\d+\\)', '\\1'), ('timestamp_ltz', 'timestamp_tz'),
        ('(?:array|object|map)(?:\\(.*\\))?', 'variant'),
    ],
    text_of={'binary': 'hex_encode({0})'},
    matches="regexp_like({0}, concat('.*(', {1}, ').*'), 's')",
    tuple='array_construct({0})',
    double='float',
    any_number='float',
    is_nan={'float': "({0} = 'NaN')"},
    as_decimal='case when abs({0}) < power(10, 37 - {1}) then cast({0} as number(38, {1})) end',
    time_of_text={
      'date': 'try_to_date({0})', 'time': 'try_to_time({0})', 'timestamp': 'try_to_timestamp_ntz({0})',
        'timestamptz': 'try_to_timestamp_tz({0})',
      'timetz': "try_to_timestamp_tz(concat('2000-01-01T', {0}))",
    },
    date_as_timestamp='cast({0} as timestamp_ntz)',
    epoch_in_zone="date_part(epoch_second, convert_timezone({1}, 'UTC', {0}))",
    epoch=dict.fromkeys(['date', 'timestamp', 'timestamptz'], 'date_part(epoch_second, {0})'),
    any='array_size(filter({0}, {1} -> {2})) > 0',
    count='array_size({0})',
    array_size='array_size({0})',
    repeats='(array_size(array_distinct(array_compact({0}))) < array_size(array_compact({0})))',
    map_value='get({0}, {1})',
    json={
      'of_json': 'cast({0} as variant)',
      'of_text': 'try_parse_json({0})',
      'of_native': 'cast({0} as variant)',
      'without_null': 'strip_null_value({0})',
      'field': 'get({0}, {1})',
      'text': 'cast({0} as varchar)',
      'items': 'as_array({0})',
      'keys': 'object_keys(as_object({0}))',
      'values': 'transform(object_keys(as_object({0})), odcs_key -> get({0}, cast(odcs_key as varchar)))',
      'is_object': "typeof({0}) = 'OBJECT'",
      'is_array': "typeof({0}) = 'ARRAY'",
      'is_string': "typeof({0}) = 'VARCHAR'",
      'is_boolean': "typeof({0}) = 'BOOLEAN'",
      'is_number': "typeof({0}) in ('INTEGER', 'DECIMAL', 'DOUBLE')",
    },
  )) %}
{% endmacro %}


{% macro snowflake___describe(table) %}
  {% set columns = {} %}
  {% for name, type in dbt_odcs.default___describe('table ' ~ table).items() %}
    {% do dbt_odcs._drop_collations('') if ' COLLATE ' in type %}
    {% do columns.update({name: type.partition(' COLLATE ')[0]}) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


{% macro snowflake___history_templates() %}
  {% do return(dict(dbt_odcs.default___history_templates(), timestamp='timestamp_ntz', utc_now='sysdate()')) %}
{% endmacro %}


{#- Sets the model's query tag, because this statement runs the model's SQL. -#}
{% macro snowflake___create_side_table(table, select, header, is_stage) %}
  {% set earlier_tag = set_query_tag() %}
  {% do dbt_odcs.default___create_side_table(table, select, header, is_stage) %}
  {% do unset_query_tag(earlier_tag) %}
{% endmacro %}


{% macro snowflake___overwritten(config, arriving) %}
  {% do return('true') %}
{% endmacro %}
