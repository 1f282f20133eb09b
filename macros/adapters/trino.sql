{#- Trino's SQL templates. dbt-trino splits statements at a `;`, even inside some literals. Trino has no cast that turns
    every kind of container into text. -#}
{% macro trino___templates() %}
  {% set members, items = 'try_cast({0} as map(varchar, json))', 'try_cast({0} as array(json))' %}
  {% set first = 'substr(json_format({0}), 1, 1)' %}
  {% set full_offset = "regexp_replace(replace({0}, 'Z', '+00'), '([-+]\\d\\d):?(\\d\\d)?$', g -> g[1] || ':' || coalesce(g[2], '00'))" %}
  {% do return(dict(
    dbt_odcs._standard_templates(),
    escapes=[("'", "''"), (';', "' || chr(59) || '")],
    max_aggregates=500,
    strategies={'default': 'append', 'microbatch': 'by_time'},
    row_text=dict.fromkeys(['array', 'map', 'struct'], "format('%s', {0})"),
    type_aliases=[('(?:var)?char(?:\\(\\d+\\))?|json', 'varchar'), ('(?:tiny|small)?int', 'integer'),
      ('(time(?:stamp)?)\\(\\d+\\)', '\\1')],
    text_of=dict(dict.fromkeys(['array', 'map', 'struct'], '{0}'), binary='to_hex({0})', json='json_format({0})'),
    bytes='length({0})',
    matches='regexp_like({0}, {1})',
    end_of_text='\\z',
    double='double',
    any_number='double',
    long_number="decimal '{0}'",
    is_nan={'float': 'is_nan({0})'},
    time_of_text={
      'date': 'cast({0} as date)', 'time': 'cast({0} as time(9))',
      'timestamp': "cast(replace({0}, 'T', ' ') as timestamp(9))",
      'timestamptz': "from_iso8601_timestamp_nanos(replace(" ~ full_offset ~ ", ' ', 'T'))",
      'timetz': 'cast(' ~ full_offset ~ ' as time(9) with time zone)',
    },
    epoch_in_zone='to_unixtime(with_timezone({0}, {1}))',
    epoch={
      'date': "date_diff('day', date '1970-01-01', {0}) * 86400",
      'timestamp': "to_unixtime(with_timezone({0}, 'UTC'))", 'timestamptz': 'to_unixtime({0})',
    },
    any='cardinality(filter({0}, {1} -> {2})) > 0',
    count='cardinality({0})',
    repeats='(cardinality(array_distinct(filter({0}, kept -> kept is not null))) < cardinality(filter({0}, kept -> kept is not null)))',
    map_value='element_at({0}, {1})',
    json={
      'of_json': '{0}',
      'of_text': 'try(json_parse({0}))',
      'of_native': 'cast({0} as json)',
      'without_null': "nullif({0}, json 'null')",
      'field': 'element_at(' ~ members ~ ', {1})',
      'text': "json_extract_scalar({0}, '$')",
      'items': items,
      'keys': 'map_keys(' ~ members ~ ')',
      'values': 'map_values(' ~ members ~ ')',
      'is_object': first ~ " = '{{'",
      'is_array': first ~ " = '['",
      'is_string': first ~ " = '\"'",
      'is_boolean': first ~ " in ('t', 'f')",
      'is_number': "strpos('-0123456789', " ~ first ~ ') > 0',
    },
  )) %}
{% endmacro %}


{#- Trino leaves a row's field names unquoted, even those with spaces. -#}
{% macro trino___describe(table) %}
  {% set columns, spaced_name = {}, '(row\\(|, )([^(),"]+ [^(),"]+)(?= \\w+[(),])' %}
  {% for name, type in dbt_odcs.default___describe(table).items() %}
    {% do columns.update({name: modules.re.sub(spaced_name, '\\1"\\2"', type)}) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


{% macro trino___history_templates() %}
  {% do return(dict(dbt_odcs.default___history_templates(), timestamp='timestamp(6)', batch_rows=500)) %}
{% endmacro %}


{% macro trino___can_delete(table, config) %}
  {% set catalog = dbt_odcs._literal(dbt_odcs._warehouse(), table.database | lower) %}
  {% set rows = run_query('select connector_name from system.metadata.catalogs where catalog_name = ' ~ catalog).rows %}
  {% do return(not rows | selectattr(0, 'in', ('hive', 'memory')) | list) %}
{% endmacro %}
