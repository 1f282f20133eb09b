{% macro postgres___templates() %}
  {% do return(dict(
    dbt_odcs._standard_templates(),
    folds_to='lower',
    stored_order='row_number() over ()',
    transactions=true,
    transactional_ddl=true,
    strategies={'default': 'delete+insert', 'microbatch': 'merge'},
    stage='unlogged table',
    rename='alter table {0} set logged; alter table {0} rename to {2}',
    transaction_id='select txid_current() as id',
    begin_again='begin',
    analyzes_stage=true,
    without_jit='set local jit = off; {0}; set local jit to default',
    drop_many='drop table {0}',
    lock='lock table {0}',
    replica_identity='alter table {0} replica identity full',
    max_aggregates=1600,
    after_error='rollback',
    count_where='count(*) filter (where {0})',
    knows_unique_keys=true,
    catalog_spellings={
      'int': 'integer', 'decimal': 'numeric', 'varchar': 'character varying', 'bool': 'boolean',
      'timestamp': 'timestamp without time zone', 'timestamptz': 'timestamp with time zone',
    },
    text='cast({0} as text)',
    row_text={'timestamptz': "cast({0} at time zone 'UTC' as text)"},
    address_text='abbrev({0})',
    matches='{0} ~ {1}',
    comparable={'json': 'cast({0} as jsonb)', 'xml': 'cast({0} as text)', 'point': 'cast({0} as text)'},
    any_number='numeric',
    is_nan=dict.fromkeys(['float', 'decimal'], "({0} = 'NaN')"),
    as_decimal='cast(cast({0} as text) as numeric)',
    epoch_in_zone='extract(epoch from {0} at time zone {1})',
    epoch=dict.fromkeys(['date', 'timestamp', 'timestamptz'], 'extract(epoch from {0})'),
    in_few_groups='(select * from {0} union all select * from {0} where false) as odcs_grouped',
    float_epoch="date_part('epoch', {0})",
    items='unnest({0})',
    outer_items='(select to_jsonb(odcs_flat) from unnest({0}) as odcs_flat where array_ndims({0}) = 1'
      ~ ' union all select jsonb_array_elements(to_jsonb({0})) where array_ndims({0}) > 1)',
    item='{0}.item',
    any='exists (select 1 from {0} as {1}(item) where {2})',
    count='(select count(*) from {0} as counted(item))',
    repeats='(select count(item) > count(distinct item) from {0} as compared(item))',
    array_size='coalesce(array_length({0}, 1), cardinality({0}))',
    flat_arrays=true,
    json={
      'of_json': 'cast({0} as jsonb)',
      'of_text': dbt_odcs._postgres_json_or_null(),
      'once_a_row': ' cross join lateral (select {0} offset 0) as {1}({1})',
      'of_native': 'to_jsonb({0})',
      'without_null': "nullif({0}, cast('null' as jsonb))",
      'field': '({0} -> {1})',
      'text': "({0} #>> '{{}}')",
      'items': "jsonb_path_query({0}, 'strict $[*]', '{{}}', true)",
      'keys': "jsonb_object_keys(case when jsonb_typeof({0}) = 'object' then {0} end)",
      'values': "jsonb_path_query({0}, 'strict $.*', '{{}}', true)",
      'is_object': "jsonb_typeof({0}) = 'object'",
      'is_array': "jsonb_typeof({0}) = 'array'",
      'is_string': "jsonb_typeof({0}) = 'string'",
      'is_boolean': "jsonb_typeof({0}) = 'boolean'",
      'is_number': "jsonb_typeof({0}) = 'number'",
    },
  )) %}
{% endmacro %}


{#- A template that casts text to JSON, or gives null if the text is not valid JSON. A failed cast would end the whole
    scan, and pg_input_is_valid needs Postgres 16. So it validates the text by reducing it: each string becomes \x01 and
    any other scalar \x02. Then the innermost arrays and objects become \x02, until one value or an error is left. -#}
{% macro _postgres_json_or_null() %}
  {% set sql %}{% raw -%}
    case when exists (
      with recursive odcs_shapes(odcs_shape) as (
        select translate(regexp_replace(regexp_replace(
          cast(TEXT as text),
          '"(?:[^"\\\x01-\x1f]|\\["\\/bfnrt]|\\u(?!0000|[dD][89a-fA-F])[0-9a-fA-F]{4}|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})*"', E'\x01', 'g'),
          'true|false|null|-?(?:0|[1-9][0-9]*)(?:[.][0-9]+)?(?:[eE][-+]?0*[0-9]{1,4})?', E'\x02', 'g'), E' \t\n\r', '')
        where cast(TEXT as text) !~ '[\x01\x02]'
        union
        select regexp_replace(odcs_shape, '\[(?:[\x01\x02](?:,[\x01\x02])*)?\]|\{(?:\x01:[\x01\x02](?:,\x01:[\x01\x02])*)?\}', E'\x02', 'g')
        from odcs_shapes)
      select 1 from odcs_shapes where odcs_shape in (E'\x01', E'\x02')
    ) then cast(cast(TEXT as text) as jsonb) end
  {%- endraw %}{% endset %}
  {% do return(sql | trim | replace('{', '{{') | replace('}', '}}') | replace('TEXT', '{0}')) %}
{% endmacro %}


{#- Reads the columns from pg_catalog, because information_schema loses array types and sizes. A domain counts as its
    base type. It also notes the unique keys, so that a check can skip its count(distinct), which sorts and keeps the
    scan on one core. It leaves out a deferrable key, which may not hold yet, and a parent table's key, which does not
    cover the tables that inherit from it. -#}
{% macro postgres___describe(table) %}
  {% set sql %}
    select
      a.attname,
      case when t.typtype = 'd' then format_type(t.typbasetype, t.typtypmod)
        else format_type(a.atttypid, a.atttypmod) end as type,
      (select string_agg('key' || k.oid, ' ')
       from pg_catalog.pg_constraint as k
       join pg_catalog.pg_index as i on i.indexrelid = k.conindid
       join pg_catalog.pg_class as c on c.oid = k.conrelid
       where k.conrelid = a.attrelid and a.attnum = any(k.conkey) and k.contype in ('p', 'u')
         and i.indisvalid and not k.condeferrable and not c.relhassubclass) as in_keys
    from pg_catalog.pg_attribute as a join pg_catalog.pg_type as t on t.oid = a.atttypid
    where a.attrelid = to_regclass('{{ table | replace("'", "''") }}') and a.attnum > 0 and not a.attisdropped
    order by a.attnum
  {% endset %}
  {% set columns, keys = {}, {} %}
  {% for name, type, in_keys in run_query(sql).rows %}
    {% do columns.update({name: type}) %}
    {% for key in (in_keys or '').split() %}
      {% do keys.setdefault(key, []).append('"' ~ name | replace('"', '""') ~ '"') %}
    {% endfor %}
  {% endfor %}
  {% do dbt_odcs._reading(table).update(unique_keys=keys.values() | list) %}
  {% do return(columns) %}
{% endmacro %}


{#- to_regtype needs no rights, but drops a type's sizes, so they are put back. -#}
{% macro postgres___canonical_types(types) %}
  {% set sql %}
    select {% for type in types -%}
      (select format_type(case when typtype = 'd' then typbasetype else oid end, null) from pg_catalog.pg_type
       where oid = to_regtype('{{ type | replace("'", "''") }}')) as c{{ loop.index }}{{ ', ' if not loop.last }}
    {%- endfor %}
  {% endset %}
  {% set canonical = [] %}
  {% for written, name in zip(types, run_query(sql).rows[0]) %}
    {% set sizes = modules.re.findall('-?\\d+', written.partition('(')[2].partition(')')[0]) %}
    {% set base = (name or written).replace('[]', '') %}
    {% set sizes = [] if base in ('real', 'double precision') or (base.startswith('time') and sizes == ['6'])
      else sizes + ['0'] if base == 'numeric' and sizes | length == 1 else sizes %}
    {% do canonical.append(
      name and base ~ ('(' ~ sizes | join(',') ~ ')' if sizes else '') ~ ('[]' if name.endswith('[]') else '')) %}
  {% endfor %}
  {% do return(canonical) %}
{% endmacro %}
