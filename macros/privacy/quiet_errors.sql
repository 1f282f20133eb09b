{#- A database's error quotes the row, key or value that it refuses. For a model with sensitive columns the same rows
    are refused, through errors that hold no value. dbt v2 lets no package change a build. -#}
{% macro _quiet_errors(node) %}
  {% if not dbt_version.startswith('1.') or flags.WHICH == 'clone' or node.config.materialized not in ('table', 'incremental') %}
    {% do return(none) %}
  {% elif target.type == 'postgres' %}
    {% do dbt_odcs._postgres_wrap_writes(node) %}
  {% elif target.type == 'duckdb' %}
    {% do dbt_odcs._duckdb_take_over_key(node) %}
  {% endif %}
{% endmacro %}


{#- dbt looks these three up after the pre-hooks. The first post-hook gives them back. -#}
{% macro _postgres_wrap_writes(node) %}
  {% set merges, strategy = is_incremental(), node.config.get('incremental_strategy') or 'default' %}
  {% set merge = 'get_incremental_' ~ strategy | replace('+', '_') ~ '_sql' %}
  {% set wrappers = {'create_table_as': dbt_odcs._quiet_table, 'get_create_index_sql': dbt_odcs._quiet_index, merge: dbt_odcs._quiet_merge} %}
  {% set plain = {} %}
  {% for name, wrapper in wrappers.items() if name in context %}
    {% do plain.update({name: context[name]}) %}
    {% do context.update({name: wrapper}) %}
  {% endfor %}
  {% set status = 'MERGE' if merges and strategy in ('merge', 'microbatch') else 'INSERT 0' if merges or node.config.contract.enforced else 'SELECT' %}
  {% do context.update(odcs_writes={'plain': plain, 'merge': merge, 'status': status}) %}
  {% do post_hooks.insert(0, {'sql': '{{ dbt_odcs._postgres_unwrap_writes() }}', 'transaction': true}) %}
{% endmacro %}


{% macro _quiet_table() %}{% do return(dbt_odcs._quietly(odcs_writes.plain.create_table_as(*varargs, **kwargs))) %}{% endmacro %}
{% macro _quiet_merge(arguments) %}{% do return(dbt_odcs._quietly(odcs_writes.plain[odcs_writes.merge](arguments))) %}{% endmacro %}
{% macro _quiet_index(table, index) %}{% do return(dbt_odcs._quietly(odcs_writes.plain.get_create_index_sql(table, index), false)) %}{% endmacro %}


{#- A constraint's message has no value, only its detail does. History reads that message.
    No block can hold the `begin` or `commit` of a user's own strategy. -#}
{% macro _quietly(sql, counts_rows=true) %}
  {%- set header = config.get('sql_header') or '' %}
  {%- set body = sql | replace(header, '', 1) %}
  {%- if modules.re.search('(?im)(^|;)\\s*(begin|commit)( work| transaction)?\\s*(;|\\Z)', body) %}{% do return(sql) %}{% endif %}
  {%- set tag = local_md5(sql)[:8] %}
  {{- header if header in sql }}
  do $block_{{ tag }}$
  declare
    written bigint;
  begin
    execute $sql_{{ tag }}$ {{ body }} $sql_{{ tag }}$;
    {%- if counts_rows %}
    get diagnostics written = row_count;
    perform set_config('odcs.rows_written', cast(written as text), false);
    {%- endif %}
  exception
    when integrity_constraint_violation then
      raise exception using errcode = sqlstate, message = sqlerrm,
        hint = 'The row is not shown, as the model has sensitive columns. With on_violation: block, the rows are kept to look at.';
    when data_exception then
      raise exception using errcode = sqlstate, message = regexp_replace(sqlerrm, '".*"|(?<=: ).*', '***'),
        hint = 'The value is not shown, as the model has sensitive columns. Run its SQL from target/compiled to see it.';
  end $block_{{ tag }}$;
{% endmacro %}


{#- A block reports no rows, so dbt is told how many were written. -#}
{% macro _postgres_unwrap_writes() %}
  {% do context.update(odcs_writes.plain) %}
  {% if (load_result('main') or {}).get('response') | string == 'DO' %}
    {% set rows = run_query("select current_setting('odcs.rows_written')").rows[0][0] | int %}
    {% do store_raw_result('main', message=odcs_writes.status ~ ' ' ~ rows, code=odcs_writes.status.split()[0], rows_affected=rows) %}
  {% endif %}
  {% do return('') %}
{% endmacro %}


{#- DuckDB can catch no error. So a sensitive key is no constraint there, but is checked before the commit,
    and again after the user's hooks. -#}
{% macro _duckdb_take_over_key(node) %}
  {% for key in model.constraints | selectattr('type', 'eq', 'primary_key') | list if node.config.contract.enforced %}
    {% if dbt_odcs._sensitive_columns(node, key.columns | map('trim', '"') | list) %}
      {% do model.constraints.remove(key) %}
      {% do context.update(odcs_key=key.columns) %}
      {% set check = {'sql': '{{ dbt_odcs._duckdb_refuse_bad_key() }}', 'transaction': true} %}
      {% do post_hooks.append(check) if dbt_odcs._may_change_rows(node, post_hooks) %}
      {% do post_hooks.insert(0, check) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{#- In DuckDB's own words, which history reads. -#}
{% macro _duckdb_refuse_bad_key() %}
  {% set sql -%}
    select 1 as one from {{ this }} group by {{ odcs_key | join(', ') }}
    having count(*) > 1 or {{ odcs_key | join(' is null or ') }} is null limit 1
  {%- endset %}
  {% if run_query(sql).rows | length %}
    {% do exceptions.raise_database_error('PRIMARY KEY or UNIQUE constraint violated: ' ~ odcs_key | join(', ') ~ ' is repeated or null. '
      ~ 'The key is not shown, as it is sensitive. With on_violation: block, the rows are kept to look at.') %}
  {% endif %}
  {% do return('') %}
{% endmacro %}
