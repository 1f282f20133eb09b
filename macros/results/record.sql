{#- The first on-run-end hook: appends the run's results, drops expired ones, and leaves a copy for the report. -#}
{% macro _record_run(results) %}
  {% set is_partial = flags.EMPTY or dbt_odcs._is_sample() if execute else true %}
  {% if not is_partial and dbt_odcs._setting('history', false) and flags.WHICH in ('build', 'test', 'run', 'retry') %}
    {% set run = {'results': results, 'now': modules.datetime.datetime.now(modules.pytz.utc)} %}
    {% if dbt_odcs._attempt(dbt_odcs._append_results, run, 'the results of this run were not recorded') %}
      {% do dbt_odcs._memory().update(recorded=run) %}
      {% do dbt_odcs._attempt(dbt_odcs._index_history, run.table, 'the results table was not indexed') %}
      {% do dbt_odcs._attempt(dbt_odcs._expire_results, run, 'results past history_retention_days were not deleted') %}
      {% do dbt_odcs._attempt(dbt_odcs._copy_recent, run, 'the history was not copied for the report') %}
    {% endif %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{#- It prints, as exceptions.warn would fail the build under --warn-error. -#}
{% macro _attempt(step, argument, failure) %}
  {% set is_done = dbt_odcs._succeeds(step, argument) %}
  {% if not is_done %}{{ print('dbt_odcs: warning: ' ~ failure ~ '. The cause is in logs/dbt.log.') }}{% endif %}
  {{ return(is_done) }}
{% endmacro %}


{#- Nothing else in dbt's Jinja survives an error: there is no `try`, and try_or_compiler_error raises again.
    The test `sequence` catches what len() raises, and len(loop) runs the rest of the loop's filter. -#}
{% macro _succeeds(step, argument) %}
  {% set done = [] %}
  {% for is_step in [false, true] if not is_step or done.append(step(argument)) %}
    {% do loop is sequence %}
    {{ return(done | length == 1) }}
  {% endfor %}
{% endmacro %}


{#- In a transaction of its own, so that dbt rolls a failure back and the hooks after this one can run. -#}
{% macro _committed(sql, fetch=false) %}
  {% set response, table = adapter.execute(sql, auto_begin=true, fetch=fetch) %}
  {% do adapter.commit() %}
  {{ return(table.rows) }}
{% endmacro %}


{% macro _append_results(run) %}
  {% set table, columns = dbt_odcs._history_table(), dbt_odcs._history_columns() %}
  {% set rows = dbt_odcs._rows_of_run(run.results, {
    'format_version': dbt_odcs._history_format(), 'invocation_id': invocation_id,
    'checked_at': dbt_odcs._utc_text(run.now), 'target_name': target.name, 'target_schema': target.schema,
  }) %}
  {% do dbt_odcs._prepare_history(table) %}
  {% do run.update(table=table, rows=rows) %}
  {% set of_batches = rows | selectattr('skips_old_rows') | selectattr('status', 'in', ('pass', 'warn')) | list %}
  {% do dbt_odcs._keep_old_breaches(run, of_batches) if of_batches %}
  {% set limits = dbt_odcs._history_templates() %}
  {% for batch in rows | batch(limits.batch_rows) recursive %}
    {% set sql %}
      insert into {{ table }} ({{ columns | join(', ') }})
      {{ dbt_odcs._literal_rows(columns, batch) }}
    {% endset %}
    {% do loop(batch | slice(2) | list) if sql | length > limits.longest_insert and batch[1:] else dbt_odcs._committed(sql) %}
  {% endfor %}
{% endmacro %}


{#- It looks first, as some table formats refuse any delete. -#}
{% macro _expire_results(run) %}
  {% set days = [dbt_odcs._setting('history_retention_days', 400) | int, 36500] | min %}
  {% set expired %}
    from {{ run.table }}
    where {{ dbt_odcs._of_this_target() }}
      and checked_at < {{ dbt_odcs._utc_literal(run.now - modules.datetime.timedelta(days=days)) }}
  {% endset %}
  {% if days > 0 and dbt_odcs._committed('select checked_at ' ~ expired ~ ' order by checked_at limit 1', true) %}
    {% do dbt_odcs._committed('delete ' ~ expired) %}
  {% endif %}
{% endmacro %}
