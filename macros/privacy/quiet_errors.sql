{#- A database's error quotes the row, key or value that it refuses. For a model with sensitive columns the same rows
    are refused, through errors that hold no value. -#}
{% macro _quiet_errors(job) %}
  {% set node = job.node %}
  {% if job.is_clone or node.config.materialized not in ('table', 'incremental') or not dbt_odcs._has_sensitive(node) %}
    {% do return(none) %}
  {% elif target.type == 'postgres' %}
    {% do job.update(is_quiet=true) %}
  {% elif target.type == 'duckdb' %}
    {% do dbt_odcs._take_over_key(job) %}
  {% endif %}
{% endmacro %}


{#- On Postgres, the statements that write the model's rows or index them run in a block that rewrites their errors. -#}
{% macro _quiet_statement(job, name, sql) %}
  {% set writes = name == 'main' or dbt_odcs._replace_model_sql(sql, job.select or job.sql, 'select') %}
  {% set indexes = modules.re.match('(?i)\\s*create\\s+(unique\\s+)?index\\s+(?!concurrently)', sql) %}
  {% do return(dbt_odcs._quietly(sql, name == 'main') if writes or indexes else sql) %}
{% endmacro %}


{#- A constraint's message has no value, only its detail does. History reads that message.
    No block can hold the `begin` or `commit` of a user's own strategy. -#}
{% macro _quietly(sql, counts_rows=true) %}
  {%- set header = config.get('sql_header') or '' %}
  {%- set body = sql | replace(header, '', 1) %}
  {%- if modules.re.search('(?im)(^|;)\\s*(begin|commit)( work| transaction)?\\s*(;|\\Z)', body) %}
    {%- do return(sql) %}
  {%- endif %}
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
        hint = 'The row is not shown, as the model has sensitive columns. '
          || 'With on_violation: block, the rows are kept to look at.';
    when data_exception then
      raise exception using errcode = sqlstate, message = regexp_replace(sqlerrm, '".*"|(?<=: ).*', '***'),
        hint = 'The value is not shown, as the model has sensitive columns. '
          || 'Run its SQL from target/compiled to see it.';
  end $block_{{ tag }}$;
{% endmacro %}


{#- A block reports no rows, so dbt is told how many were written. -#}
{% macro _after_quiet_writes(job) %}
  {% do dbt_odcs._refuse_bad_key(job) if job.checked_key %}
  {% if not job.is_quiet or (load_result('main') or {}).get('response') | string != 'DO' %}
    {% do return(none) %}
  {% endif %}
  {% set status = 'MERGE' if job.merges and job.node.config.get('incremental_strategy') in ('merge', 'microbatch')
    else 'INSERT 0' if job.merges or job.node.config.contract.enforced else 'SELECT' %}
  {% set rows = run_query("select current_setting('odcs.rows_written')").rows[0][0] | int %}
  {% do store_raw_result('main', message=status ~ ' ' ~ rows, code=status.split()[0], rows_affected=rows) %}
{% endmacro %}


{#- DuckDB can catch no error. So a sensitive key is no constraint there, but is checked before the commit,
    and again after the user's hooks. -#}
{% macro _take_over_key(job) %}
  {% for key in (model.constraints or []) | selectattr('type', 'eq', 'primary_key') | list
      if job.node.config.contract.enforced %}
    {% if dbt_odcs._sensitive_columns(job.node, key.columns | map('trim', '"') | list) %}
      {% do dbt_odcs._omit_constraint(none) %}
      {% do job.update(checked_key=key.columns) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{#- In DuckDB's own words, which history reads. -#}
{% macro _refuse_bad_key(job) %}
  {% set key = job.checked_key %}
  {% set sql -%}
    select 1 as one from {{ job.table }} group by {{ key | join(', ') }}
    having count(*) > 1 or {{ key | join(' is null or ') }} is null limit 1
  {%- endset %}
  {% if run_query(sql).rows | length %}
    {% do exceptions.raise_database_error(
      'PRIMARY KEY or UNIQUE constraint violated: ' ~ key | join(', ') ~ ' is repeated or '
      ~ 'null. The key is not shown, as it is sensitive. With on_violation: block, the rows are kept to look at.') %}
  {% endif %}
{% endmacro %}


{#- Whether DuckDB could refuse a sensitive value as repeated or too large. Such a model is staged with the gate off
    too, so that the audit finds the row first. -#}
{% macro _errors_may_quote(job) %}
  {% if target.type != 'duckdb' %}{% do return(false) %}{% endif %}
  {% for column in job.node.columns.values() if modules.re.match('(?i)dec|numeric', column.data_type or '') %}
    {% if job.node.config.contract.enforced and dbt_odcs._sensitive_columns(job.node, [column.name]) %}
      {% do return(true) %}
    {% endif %}
  {% endfor %}
  {% do return(dbt_odcs._unique_index_checks(job) | length > 0) %}
{% endmacro %}


{#- A check for each unique index or key on DuckDB that has a sensitive column. dbt v2 cannot roll back the check after
    the build, so there the primary key is among them. -#}
{% macro _unique_index_checks(job) %}
  {% set node, keys, checks = job.node, [], [] %}
  {% if target.type != 'duckdb' %}{% do return([]) %}{% endif %}
  {% do keys.extend((node.config.get('indexes') or []) | selectattr('unique') | map(attribute='columns')) %}
  {% set kinds = ['unique'] + ([] if job.warehouse.rolls_back else ['primary_key']) %}
  {% do keys.extend((node.constraints or []) | selectattr('type', 'in', kinds) | map(attribute='columns')) %}
  {% for column in node.columns.values()
      if (column.constraints or []) | selectattr('type', 'in', ('unique', 'primary_key')) | list %}
    {% do keys.append([column.name]) %}
  {% endfor %}
  {% set known = node.columns | map('lower') | list %}
  {% for key in keys %}
    {% set names = key | map('trim', '"') | list %}
    {% if not names | map('lower') | reject('in', known) | list and dbt_odcs._sensitive_columns(node, names) %}
      {% do checks.append({'check': 'unique', 'columns': names}) %}
    {% endif %}
  {% endfor %}
  {% do return(checks) %}
{% endmacro %}
