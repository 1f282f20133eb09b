{#- dbt-redshift would inherit Postgres's macros, so each one is replaced here. -#}
{% macro redshift___templates() %}
  {% set text = 'cast({0} as varchar(65535))' %}
  {% do return(dict(
    dbt_odcs._standard_templates(),
    escapes=[('\\', '\\\\'), ("'", "''")],
    folds_to='lower',
    keeps_selected_digits=true,
    transactions=true,
    skips_begin=dbt_odcs._redshift_skips_begin(),
    ignores_trailing_blanks=true,
    strategies={'default': 'delete+insert', 'microbatch': 'by_time'},
    rename='alter table {0} rename to {2}',
    row_text={'other': 'json_serialize({0})'},
    max_aggregates=1600,
    after_error='rollback',
    type_aliases=[
      ('int4?', 'integer'), ('int2', 'smallint'), ('int8', 'bigint'), ('float4', 'real'),
        ('float8?|double(?! precision)', 'double precision'),
      ('bool', 'boolean'), ('character varying|string', 'varchar'), ('character', 'char'),
        ('varchar\\((?:65535|max)\\)', 'varchar'), ('numeric', 'decimal'),
      ('(?:binary varying|varbinary|varbyte)(?:\\(\\d+\\))?', 'varbyte'), ('(time\\w*) without time zone', '\\1'),
        ('(time\\w*) with time zone', '\\1tz'),
    ],
    text=text,
    text_of={'boolean': "case when {0} then 'true' when not {0} then 'false' end"},
    matches="regexp_instr({0}, {1}, 1, 1, 0, 'p') > 0",
    end_of_text='\\z',
    comparable=dict.fromkeys(['date', 'timestamp without time zone', 'timestamp with time zone',
      'time without time zone', 'time with time zone'], text),
    tuple='json_serialize(array({0}))',
    is_nan={'float': "({0} = 'NaN')"},
    as_decimal='case when abs({0}) < power(10, 18) then cast({0} as decimal(38, {1})) end',
    epoch_in_zone='extract(epoch from {0} at time zone {1})',
    epoch={'date': 'extract(epoch from cast({0} as timestamp))', 'timestamp': 'extract(epoch from {0})',
      'timestamptz': 'extract(epoch from {0})'},
  )) %}
{% endmacro %}


{#- Reads two catalog views: the first also covers other databases, and the second is documented to cover late-binding
    views. An external table's types have Hive's names. -#}
{% macro redshift___describe(table) %}
  {% set names = [] %}
  {% for part in ([target.database] + modules.re.findall('"[^"]*"|[^.]+', table))[-3:] %}
    {% do names.append(dbt_odcs._literal(dbt_odcs._warehouse(), part.strip('"') | lower)) %}
  {% endfor %}
  {% set columns = {} %}
  {% for view, database, schema in [('svv_all_columns', 'database_name', 'schema_name'),
      ('svv_columns', 'table_catalog', 'table_schema')] if not columns %}
    {% set sql %}
      select column_name, data_type, character_maximum_length, numeric_precision, numeric_scale from {{ view }}
      where lower({{ database }}) = {{ names[0] }} and lower({{ schema }}) = {{ names[1] }}
        and lower(table_name) = {{ names[2] }}
      order by ordinal_position
    {% endset %}
    {% for name, type, length, precision, scale in run_query(sql).rows %}
      {% set sizes = [precision, scale] if type == 'numeric' and precision else [length]
        if type in ('character', 'character varying') and length else [] %}
      {% do columns.update({name: type ~ ('(' ~ sizes | map('int') | join(',') ~ ')' if sizes else '')}) %}
    {% endfor %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


{% macro redshift___canonical_types(types) %}
  {% do return(dbt_odcs.default___canonical_types(types)) %}
{% endmacro %}


{% macro redshift___history_templates() %}
  {% set utc_now = "cast(getdate() as timestamptz) at time zone 'UTC'" %}
  {% do return(dict(dbt_odcs.default___history_templates(), text='varchar(65535)', utc_now=utc_now, lacks_values=true,
    batch_rows=200)) %}
{% endmacro %}


{#- Whether a check looks inside a SUPER value, which is not supported. The generator reports the same checks as not
    enforced, in dbt/checks/support.py. -#}
{% macro _reads_nested_data(check, values) %}
  {% set paths = (check.columns or [check.column]) + (check.to_columns or []) %}
  {% do return(paths | select | reject('string') | list
    or (check.check == 'type' and check.value in ('object', 'array'))
    or check.check == 'dimensions' or check.check.endswith(('Items', 'Properties'))
    or (values | selectattr('type') | selectattr('type.name', 'eq', 'super') | list
    and check.check not in ('required', 'nullValues', 'completeness', 'sql', 'rowRule'))) %}
{% endmacro %}
