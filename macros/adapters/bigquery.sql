{% macro bigquery___templates() %}
  {% set standard = dbt_odcs._standard_templates() %}
  {% do return(dict(
    standard,
    quote='`',
    strategies={'default': 'merge', 'microbatch': 'insert_overwrite'},
    rename='alter table {0} rename to {2}',
    escapes=[('\\', '\\\\'), ("'", "\\'"), ('\n', '\\n'), ('\r', '\\r')],
    families=dict(standard.families, datetime='timestamp', timestamp='timestamptz', bignumeric='decimal'),
    type_aliases=[('(?:big|small|tiny)?int(?:eger)?', 'int64'), ('boolean', 'bool')],
    text='cast({0} as string)',
    text_of=dict(dict.fromkeys(['array', 'struct', 'json', 'other'], "nullif(to_json_string({0}), 'null')"), binary='to_hex({0})'),
    matches='regexp_contains({0}, {1})',
    comparable={'json': "nullif(to_json_string({0}), 'null')"},
    tuple='to_json_string(struct({0}))',
    double='float64',
    any_number='float64',
    long_number="bignumeric '{0}'",
    is_nan={'float': 'is_nan({0})'},
    as_decimal='round(safe_cast(cast({0} as string) as bignumeric), {1})',
    time_of_text={
      'date': 'safe_cast({0} as date)', 'time': 'safe_cast({0} as time)', 'timestamp': 'safe_cast({0} as datetime)',
      'timestamptz': 'safe_cast({0} as timestamp)', 'timetz': "safe_cast(concat('2000-01-01 ', {0}) as timestamp)",
    },
    date_as_timestamp='cast({0} as datetime)',
    epoch={'date': 'unix_seconds(timestamp({0}))', 'timestamp': 'unix_seconds(timestamp({0}))', 'timestamptz': 'unix_seconds({0})'},
    any='exists (select 1 from unnest({0}) as {1} where {2})',
    count='array_length({0})',
    array_size='array_length({0})',
    repeats='(select count(*) > count(distinct to_json_string(item)) from unnest({0}) as item where item is not null)',
    json={
      'of_json': '{0}',
      'of_text': "safe.parse_json({0}, wide_number_mode => 'round')",
      'of_native': 'to_json({0})',
      'without_null': "if(json_type({0}) = 'null', null, {0})",
      'field': '{0}[{1}]',
      'text': 'json_value({0})',
      'items': 'json_query_array({0})',
      'keys': "array(select trim(member, '\"') from unnest(json_keys({0}, 1)) as member)",
      'values': "array(select {0}[trim(member, '\"')] from unnest(json_keys({0}, 1)) as member)",
      'is_object': "json_type({0}) = 'object'",
      'is_array': "json_type({0}) = 'array'",
      'is_string': "json_type({0}) = 'string'",
      'is_boolean': "json_type({0}) = 'boolean'",
      'is_number': "json_type({0}) = 'number'",
    },
  )) %}
{% endmacro %}


{#- Sizes are left out, as a cast cannot have them. -#}
{% macro bigquery___describe(table) %}
  {% set place, _, name = table.rpartition('.') %}
  {% set sql %}
    select column_name, data_type from {{ place }}.INFORMATION_SCHEMA.COLUMNS
    where table_name = {{ dbt_odcs._literal(dbt_odcs._warehouse(), name.strip('`')) }} and is_hidden = 'NO' order by ordinal_position
  {% endset %}
  {% set columns = {} %}
  {% for row in run_query(sql).rows %}{% do columns.update({row[0]: modules.re.sub("\\([\\d, ]+\\)| NOT NULL| COLLATE '.*?'", '', row[1])}) %}{% endfor %}
  {% do return(columns) %}
{% endmacro %}


{% macro bigquery___history_templates() %}
  {% do return(dict(dbt_odcs.default___history_templates(), timestamp='datetime', utc_now="current_datetime('UTC')", lacks_values=true, batch_rows=200)) %}
{% endmacro %}


{% macro bigquery___create_side_table(table, select, header, is_stage) %}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')) if '_dbt_max_partition' in select %}
  {% set declaration = declare_dbt_max_partition(this, partition, select) if partition %}
  {% do dbt_odcs.default___create_side_table(table, select, declaration ~ header, is_stage) %}
{% endmacro %}


{% macro bigquery___overwritten(config, arriving) %}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')).render_wrapped() %}
  {% set listed = config.get('partitions') %}
  {% do return('coalesce(' ~ partition ~ ' in (' ~ listed | join(', ') ~ '), false)' if listed else dbt_odcs._is_among([partition], arriving)) %}
{% endmacro %}


{% macro bigquery___table_names(schema) %}
  {% do return(list_relations_without_caching(schema) | map(attribute='identifier') | list) %}
{% endmacro %}
