{#- Keeps sensitive values out of database errors, which normally quote the row, key or value that was refused. The same
    rows are still refused, but the error contains no value. -#}
{% macro _quiet_errors(job) %}
  {% set node = job.node %}
  {% if job.is_clone or node.config.materialized not in ('table', 'incremental') or not dbt_odcs._has_sensitive(node) %}
    {% do return(none) %}
  {% elif target.type == 'postgres' %}
    {% do job.update(is_quiet=true) %}
  {% elif target.type == 'duckdb' %}
    {% do dbt_odcs._take_over_key(job) %}
    {% do dbt_odcs._refuse_uncastable_values(job) if job.is_staged and job.merges and not job.is_collecting %}
  {% endif %}
{% endmacro %}


{#- On Postgres, the statements that write the model's rows or index them run in a block that rewrites their errors. -#}
{% macro _quiet_statement(job, name, sql) %}
  {% set writes = name == 'main' or dbt_odcs._replace_model_sql(sql, job.select or job.sql, 'select') %}
  {% set indexes = modules.re.match('(?i)\\s*create\\s+(unique\\s+)?index\\s+(?!concurrently)', sql) %}
  {% do return(dbt_odcs._quietly(sql, name == 'main') if writes or indexes else sql) %}
{% endmacro %}


{#- Wraps SQL in a block that drops the detail of an error. A constraint's message is kept, because history reads it and
    only the detail contains values. SQL from a user's own strategy is not wrapped if it has a `begin` or `commit`,
    which a block cannot contain. -#}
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


{#- Tells dbt how many rows were written, because a block reports no row count. -#}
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


{#- On DuckDB, replaces the constraint on a sensitive key with a check, because DuckDB's errors cannot be caught. The
    check runs before the commit, and again after the user's hooks. -#}
{% macro _take_over_key(job) %}
  {% for key in (model.constraints or []) | selectattr('type', 'eq', 'primary_key') | list
      if job.node.config.contract.enforced %}
    {% if dbt_odcs._sensitive_columns(job.node, key.columns | map('trim', '"') | list) %}
      {% do dbt_odcs._omit_constraint(none) %}
      {% do job.update(checked_key=key.columns) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{#- Fails on a null or repeated key. It uses DuckDB's own wording, which history recognises. -#}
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


{#- Creates a side table of a model with sensitive columns. DuckDB's errors cannot be rewritten, so there it first
    describes the query, which reports any mistake in the SQL. A later error can come only from the rows, so it is
    withheld. -#}
{% macro _create_quietly(job, sql, describe) %}
  {% if target.type == 'postgres' %}{% do return(dbt_odcs._execute(dbt_odcs._quietly(sql, false))) %}{% endif %}
  {% do dbt_odcs._execute(describe) %}
  {% if not dbt_odcs._succeeds(dbt_odcs._execute, sql) %}
    {% do exceptions.raise_database_error(
      'The SQL of ' ~ job.node.name ~ ' failed as it ran, as when a value does not fit '
      ~ 'its type. The error is not shown, as the model has sensitive columns. '
      ~ 'Run its SQL from target/compiled to see it.') %}
  {% endif %}
{% endmacro %}


{#- On DuckDB, a model with sensitive columns is staged even with no gate, so that a value is refused before dbt's own
    statement can quote it. -#}
{% macro _errors_may_quote(job) %}
  {% do return(target.type == 'duckdb' and dbt_odcs._has_sensitive(job.node)) %}
{% endmacro %}


{#- Fails if a staged value cannot be cast to the type that its column has in the incremental table. -#}
{% macro _refuse_uncastable_values(job) %}
  {% for name, type in dbt_odcs._old_columns(job).items() %}
    {% set staged, column = dbt_odcs._same_name(name, job.staged), dbt_odcs._quoted(job.warehouse, name) %}
    {% set conditions = [column ~ ' is not null', 'try_cast(' ~ column ~ ' as ' ~ type ~ ') is null'] %}
    {% if staged and job.staged[staged] != type and dbt_odcs._count(job.passing, conditions) %}
      {% do dbt_odcs._drop_stages(job) %}
      {% do exceptions.raise_database_error(
        'A new value of ' ~ name ~ ' does not fit its type ' ~ type ~ ' in ' ~ job.table
        ~ '. The value is not shown, as the model has sensitive columns. Cast the column, or run a full refresh.') %}
    {% endif %}
  {% endfor %}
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
