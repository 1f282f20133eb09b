{#- The SQL templates of Spark and Databricks. JSON is read as a variant, which needs Spark 4. -#}
{% macro spark___templates() %}
  {% set standard = dbt_odcs._standard_templates() %}
  {% set members, kind = 'try_cast({0} as map<string, variant>)', 'schema_of_variant({0})' %}
  {% do return(dict(
    standard,
    digest='xxhash64(to_json(struct({0})))',
    quote='`',
    keeps_selected_types=true,
    deletes_by_table=true,
    keeps_selected_digits=true,
    strategies={'default': 'merge', 'microbatch': 'by_time'} if target.type == 'databricks'
      else {'default': 'append', 'microbatch': 'insert_overwrite'},
    escapes=[('\\', '\\\\'), ("'", "\\'"), ('${', '$\\u007b')],
    families=dict(standard.families, timestamp='timestamptz', variant='json'),
    type_aliases=[('(?:var)?char\\(\\d+\\)|variant|string collate \\w+', 'string'), ('integer', 'int'),
      ('long', 'bigint'), ('timestamp_ltz', 'timestamp')],
    text='cast({0} as string)',
    matches='{0} rlike {1}',
    end_of_text='\\z',
    comparable={'variant': 'to_json({0})'},
    double='double',
    any_number='double',
    is_nan={'float': 'isnan({0})'},
    widens_floats=true,
    as_decimal='try_cast(cast({0} as string) as decimal(38, {1}))',
    time_of_text={
      'date': 'cast({0} as date)', 'timestamp': 'cast({0} as timestamp_ntz)',
      'timestamptz': "cast(regexp_replace({0}, '(T| )(..:..)([-+Z])', 'T$2:00$3') as timestamp)",
      'time': "cast(concat('2000-01-01 ', {0}) as timestamp_ntz)",
      'timetz': "cast(concat('2000-01-01 ', regexp_replace({0}, '^(..:..)([-+Z])', '$1:00$2')) as timestamp)",
    },
    date_as_timestamp='cast({0} as timestamp_ntz)',
    epoch_in_zone="unix_seconds(cast(concat(cast({0} as string), ' ', {1}) as timestamp))",
    epoch={
      'date': 'cast(unix_date({0}) as bigint) * 86400', 'timestamptz': 'unix_seconds({0})',
      'timestamp': "unix_seconds(cast(concat(cast({0} as string), 'Z') as timestamp))",
    },
    any='array_size(filter({0}, {1} -> {2})) > 0',
    count='array_size({0})',
    array_size='array_size({0})',
    repeats='(array_size(array_distinct(array_compact({0}))) < array_size(array_compact({0})))',
    map_value='try_element_at({0}, {1})',
    json={
      'of_json': '{0}',
      'of_text': 'try_parse_json({0})',
      'of_native': 'cast({0} as variant)',
      'without_null': 'if(is_variant_null({0}), null, {0})',
      'field': 'try_element_at(' ~ members ~ ', {1})',
      'text': 'cast({0} as string)',
      'items': 'try_cast({0} as array<variant>)',
      'comparable_items': 'transform({0}, part -> to_json(part))',
      'keys': 'map_keys(' ~ members ~ ')',
      'values': 'map_values(' ~ members ~ ')',
      'is_object': kind ~ " like 'OBJECT%'",
      'is_array': kind ~ " like 'ARRAY%'",
      'is_string': kind ~ " = 'STRING'",
      'is_boolean': kind ~ " = 'BOOLEAN'",
      'is_number': kind ~ " rlike '^(BIGINT|DECIMAL|DOUBLE|FLOAT)'",
    },
  )) %}
{% endmacro %}


{#- Describes a select, because `describe table` also lists partitions. Both forms truncate a wide struct, so its type
    is read separately. -#}
{% macro spark___describe(table) %}
  {% set columns = dbt_odcs.default___describe('query select * from ' ~ table) %}
  {% for name, type in columns.items() | list if ' more field' in type %}
    {% set sql = 'select typeof(first(`' ~ name | replace('`', '``') ~ '`)) as type from ' ~ table ~ ' where 1 = 0' %}
    {% do columns.update({name: run_query(sql).rows[0][0]}) %}
  {% endfor %}
  {% do dbt_odcs._drop_collations('UTF8_BINARY') if 'string collate ' in columns.values() | join(' ') %}
  {% do return(columns) %}
{% endmacro %}


{#- dbt's `dateadd` would shift a time without a zone by the session's. -#}
{% macro spark___history_templates() %}
  {% do return(dict(
    dbt_odcs.default___history_templates(), timestamp='timestamp_ntz',
      utc_now="convert_timezone('UTC', localtimestamp())",
    plus_seconds='timestampadd(second, {}, {})')) %}
{% endmacro %}


{#- Creates a side table in the model's own file format, which is sure to support its types and column names. -#}
{% macro spark___create_side_table(table, select, header, is_stage) %}
  {% set format = model.config.get('file_format') if model.config %}
  {% set mapping = "tblproperties ('delta.columnMapping.mode' = 'name')" if target.type == 'databricks'
    and format in ('delta', none) %}
  {% do dbt_odcs._execute(header) if header | trim %}
  {% do dbt_odcs.default___create_side_table(table, select, '', is_stage,
    ('using ' ~ format if format) ~ ' ' ~ mapping) %}
{% endmacro %}


{% macro spark___table_names(schema) %}
  {% do return(run_query('show tables in ' ~ schema).rows | map(attribute=1) | list) %}
{% endmacro %}


{#- Delta does not allow a nested subquery in a `delete`. The template `deletes_by_table` works around that. -#}
{% macro spark___can_delete(table, config) %}
  {% do return((config.get('file_format') or ('delta' if target.type == 'databricks')) in ('delta', 'iceberg',
    'hudi')) %}
{% endmacro %}
