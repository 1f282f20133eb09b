{#- BigQuery's SQL templates. json_keys returns a key with special characters as a JSON string, so it is decoded. Text
    that is cast to a time must have seconds, and at most 6 decimals. -#}
{% macro bigquery___templates() %}
  {% set standard = dbt_odcs._standard_templates() %}
  {% set key = "if(starts_with(odcs_key, '\"'), json_value(odcs_key), odcs_key)" %}
  {% set keys = ' from unnest(json_keys({0}, 1)) as odcs_key)' %}
  {% set seconds = "regexp_replace({0}, r'(^|[T ])(..:..)($|[-+Z])', r'\\1\\2:00\\3')" %}
  {% set clock = 'regexp_replace(' ~ seconds ~ ", r'([.]\\d\\d\\d\\d\\d\\d)[0-9]+', r'\\1')" %}
  {% set zoned = 'regexp_replace(' ~ clock ~ ", r'([-+][0-9][0-9])([0-9][0-9])$', r'\\1:\\2')" %}
  {% do return(dict(
    standard,
    digest='farm_fingerprint(to_json_string(struct({0})))',
    quote='`',
    table_hides_column=true,
    longest_decimal=38,
    strategies={'default': 'merge', 'microbatch': 'insert_overwrite'},
    rename='alter table {0} rename to {2}',
    escapes=[('\\', '\\\\'), ("'", "\\'"), ('\n', '\\n'), ('\r', '\\r')],
    families=dict(standard.families, datetime='timestamp', timestamp='timestamptz', bignumeric='decimal'),
    type_aliases=[
      ('(?:big|small|tiny|byte)?int(?:eger)?', 'int64'), ('boolean', 'bool'), ('float', 'float64'),
        ('record', 'struct'),
      ('(big)?(?:numeric|decimal)(?:\\([\\d,]+\\)| /[*].*?[*]/)?', '\\1numeric'), ('(string|bytes)\\(\\d+\\)', '\\1'),
    ],
    text='cast({0} as string)',
    text_of=dict(dict.fromkeys(['array', 'struct', 'json', 'other'], "nullif(to_json_string({0}), 'null')"),
      binary='to_hex({0})'),
    matches='regexp_contains({0}, {1})',
    comparable=dict.fromkeys(['json', 'array', 'struct', 'geography'], "nullif(to_json_string({0}), 'null')"),
    tuple='to_json_string(struct({0}))',
    double='float64',
    any_number='float64',
    long_number="bignumeric '{0}'",
    is_nan={'float': 'is_nan({0})'},
    as_decimal='round(safe_cast(cast({0} as string) as bignumeric), {1})',
    time_of_text={
      'date': 'safe_cast({0} as date)', 'time': 'safe_cast(' ~ clock ~ ' as time)',
        'timestamp': 'safe_cast(' ~ clock ~ ' as datetime)',
      'timestamptz': 'safe_cast(' ~ zoned ~ ' as timestamp)', 'timetz': "safe_cast(concat('2000-01-01 ', " ~ zoned
        ~ ') as timestamp)',
    },
    time_literal={'date': 'date {0}', 'timestamp': 'datetime {0}', 'timestamptz': 'timestamp {0}'},
    date_as_timestamp='cast({0} as datetime)',
    epoch_in_zone='unix_seconds(timestamp({0}, {1}))',
    epoch={'date': 'unix_seconds(timestamp({0}))', 'timestamp': 'unix_seconds(timestamp({0}))',
      'timestamptz': 'unix_seconds({0})'},
    any='exists (select 1 from unnest({0}) as {1} where {2})',
    count='array_length({0})',
    array_size='array_length({0})',
    repeats='(select count(*) > count(distinct to_json_string(odcs_item)) from unnest({0}) as odcs_item where odcs_item is not null)',
    json={
      'of_json': '{0}',
      'of_text': "safe.parse_json({0}, wide_number_mode => 'round')",
      'of_native': 'to_json({0})',
      'without_null': "if(json_type({0}) = 'null', null, {0})",
      'field': '{0}[{1}]',
      'text': 'json_value({0})',
      'items': 'json_query_array({0})',
      'keys': 'array(select ' ~ key ~ keys,
      'values': 'array(select {0}[' ~ key ~ ']' ~ keys,
      'is_object': "json_type({0}) = 'object'",
      'is_array': "json_type({0}) = 'array'",
      'is_string': "json_type({0}) = 'string'",
      'is_boolean': "json_type({0}) = 'boolean'",
      'is_number': "json_type({0}) = 'number'",
    },
  )) %}
{% endmacro %}


{% macro bigquery___describe(table) %}
  {% set place, _, name = table.rpartition('.') %}
  {% set described = dbt_odcs._bigquery_newest(place, name) if '*' in name else name %}
  {% set columns, partitioning = dbt_odcs._bigquery_columns(place, described) %}
  {% set reading = dbt_odcs._reading(table) %}
  {% do reading.update(alias='odcs_rows') if dbt_odcs._name_for_rows(name, columns) != name %}
  {% do reading.update(partitioning) if columns and '*' not in name and '__odcs_' not in name %}
  {% do return(columns) %}
{% endmacro %}


{#- Finds the table whose columns a wildcard table has. That is its newest table, assumed to be the last by name. -#}
{% macro _bigquery_newest(place, wildcard) %}
  {% set database, schema = ([target.database] + modules.re.findall('`[^`]*`|[^.]+', place))[-2:] | map('trim', '`') %}
  {% set names = dbt_odcs.bigquery___table_names(api.Relation.create(database, schema)) %}
  {% for name in names | sort(reverse=true) if name.startswith(wildcard | trim('`*')) %}
    {% do return(name) %}
  {% endfor %}
  {% do return(wildcard) %}
{% endmacro %}


{#- Reads a table's columns and how it is partitioned. Types have no sizes, because a cast cannot have them. A table
    that is partitioned by ingestion time lists _PARTITIONTIME as a hidden column. A table that requires a partition
    filter gets the same filter that dbt's own merge uses. -#}
{% macro _bigquery_columns(place, name) %}
  {% set of_table = 'table_name = ' ~ dbt_odcs._literal(dbt_odcs._warehouse(), name.strip('`')) %}
  {% set sql %}
    select column_name, data_type, collation_name, is_hidden, is_partitioning_column, (
      select count(*) from {{ place }}.INFORMATION_SCHEMA.TABLE_OPTIONS
      where {{ of_table }} and option_name = 'require_partition_filter' and lower(option_value) = 'true'
    ) as needs_filter
    from {{ place }}.INFORMATION_SCHEMA.COLUMNS
    where {{ of_table }} order by ordinal_position
  {% endset %}
  {% set columns, partitioning = {}, {'partition': none, 'filter': none} %}
  {% for column, type, collation, is_hidden, is_partition, needs_filter in run_query(sql).rows %}
    {% if is_partition == 'YES' or column == '_PARTITIONTIME' %}
      {% set value = '`' ~ column ~ '`' if is_hidden == 'NO' else '_PARTITIONTIME' %}
      {% do partitioning.update(
        partition=column if is_hidden == 'NO' else none,
        filter=value ~ ' is null or ' ~ value ~ ' is not null' if needs_filter else none,
      ) %}
    {% endif %}
    {% if is_hidden == 'NO' %}
      {% do dbt_odcs._drop_collations('') if collation not in (none, '', 'NULL') or ' COLLATE ' in type %}
      {% do columns.update({column: modules.re.sub("\\([\\d, ]+\\)| NOT NULL| COLLATE '.*?'", '', type)}) %}
    {% endif %}
  {% endfor %}
  {% do return((columns, partitioning)) %}
{% endmacro %}


{% macro bigquery___history_templates() %}
  {% do return(dict(
    dbt_odcs.default___history_templates(),
    timestamp='datetime', utc_now="current_datetime('UTC')", lacks_values=true, batch_rows=200, longest_view=240000,
  )) %}
{% endmacro %}


{% macro bigquery___create_side_table(table, select, header, is_stage) %}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')) if '_dbt_max_partition' in select %}
  {% set declaration = declare_dbt_max_partition(this, partition, select) if partition %}
  {% set key = model.config.get('kms_key_name') if model.config %}
  {% set options = 'options (kms_key_name = ' ~ dbt_odcs._literal(dbt_odcs._warehouse(), key) ~ ')' if key else '' %}
  {% do dbt_odcs.default___create_side_table(table, select, declaration ~ header, is_stage, options) %}
{% endmacro %}


{% macro bigquery___overwritten(config, arriving) %}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')).render_wrapped() %}
  {% set listed = config.get('partitions') %}
  {% do return('coalesce(' ~ partition ~ ' in (' ~ listed | join(', ') ~ '), false)' if listed
    else dbt_odcs._is_among([partition], arriving)) %}
{% endmacro %}


{% macro bigquery___table_names(schema) %}
  {% do return(list_relations_without_caching(schema) | map(attribute='identifier') | list) %}
{% endmacro %}
