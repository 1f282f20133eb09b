{#- DuckDB's SQL templates. A timestamp_ns ends in 2262, and comparing it with a later time is an error. DuckDB 1 needs
    seconds before a zone. Distinct small integers are counted in a bitmap of 4 MB, which is seven times as fast as
    count(distinct). The bitmap is in a subquery, because beside other aggregates DuckDB would keep all the scanned
    columns in memory. -#}
{% macro duckdb___templates() %}
  {% set standard = dbt_odcs._standard_templates() %}
  {% set seconds = "regexp_replace({0}, '(^|[T ])(..:..)([-+Z])', '\\1\\2:00\\3')" %}
  {% set bits = 2 ** 25 %}
  {% set is_small = '({0} between 0 and ' ~ bits ~ ')' %}
  {% do return(dict(
    standard,
    time_of_text=dict(standard.time_of_text, timestamptz='cast(' ~ seconds ~ ' as timestamptz)',
      timetz='cast(replace(' ~ seconds ~ ", 'Z', '+00') as timetz)"),
    time_literal=standard.time_of_text,
    stored_order='row_number() over ()',
    catalog_spellings={
      'int': 'integer', 'numeric': 'decimal', 'text': 'varchar', 'timestamptz': 'timestamp with time zone',
    },
    transactions=true,
    transactional_ddl=true,
    strategies={'default': 'delete+insert', 'microbatch': 'by_time'},
    microbatch_trims=true,
    batch_time="'{0}'",
    rename='alter table {0} rename to {2}',
    transaction_id='select txid_current() as id',
    distinct_integers='(select coalesce(bit_count(bitstring_agg(case when ' ~ is_small
      ~ ' then cast({0} as bigint) end, 0, ' ~ bits ~ ')), 0)'
      ~ ' + count(distinct case when not ' ~ is_small ~ ' then {0} end) from {1})',
    row_text={'timestamptz': "cast(timezone('UTC', {0}) as varchar)"},
    matches='regexp_matches({0}, {1})',
    double='double',
    any_number='double',
    is_nan={'float': 'isnan({0})'},
    widens_floats=true,
    remainder='{0} % {1}',
    full_range={'timestamp_ns': 'cast({0} as timestamp)'},
    epoch_in_zone='epoch(timezone({1}, {0}))',
    epoch=dict.fromkeys(['date', 'timestamp', 'timestamptz'], 'epoch({0})'),
    any='len([1 for {1} in {0} if {2}]) > 0',
    count='len({0})',
    array_size='len({0})',
    repeats='(list_unique({0}) < list_count({0}))',
    map_value='list_extract(map_extract({0}, {1}), 1)',
    json={
      'of_json': '{0}',
      'of_text': 'try_cast({0} as json)',
      'of_native': 'cast({0} as json)',
      'without_null': "nullif({0}, cast('null' as json))",
      'field': 'json_extract({0}, {1})',
      'text': "json_extract_string({0}, '$')",
      'items': "json_extract({0}, '$[*]')",
      'keys': 'json_keys({0})',
      'values': "json_extract({0}, '$.*')",
      'is_object': "json_type({0}) = 'OBJECT'",
      'is_array': "json_type({0}) = 'ARRAY'",
      'is_string': "json_type({0}) = 'VARCHAR'",
      'is_boolean': "json_type({0}) = 'BOOLEAN'",
      'is_number': "json_type({0}) in ('BIGINT', 'UBIGINT', 'HUGEINT', 'DOUBLE')",
    },
  )) %}
{% endmacro %}


{% macro duckdb___describe(table) %}
  {% do return(dbt_odcs.default___describe('select * from ' ~ table)) %}
{% endmacro %}


{% macro duckdb___canonical_types(types) %}
  {% set casts -%}
    select {% for type in types %}cast(null as {{ type }}) as c{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
  {%- endset %}
  {% do return(dbt_odcs.default___describe(casts).values() | map('lower') | list) %}
{% endmacro %}


{#- A JSON pointer, which can name any key. -#}
{% macro duckdb___json_key(name) %}
  {% do return('/' ~ name | replace('~', '~0') | replace('/', '~1')) %}
{% endmacro %}
