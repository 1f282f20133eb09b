{#- The first on-run-end hook: appends the run's results, deletes expired ones, and leaves a copy for the report.
    It sends four statements, and a fifth when there is something to delete. -#}
{% macro _record_run(results) %}
  {% if execute and dbt_odcs._judges_data(flags.WHICH, flags.EMPTY or dbt_odcs._is_sample())
       and dbt_odcs._setting('history', false) %}
    {% set run = {'results': results, 'now': modules.datetime.datetime.now(modules.pytz.utc)} %}
    {% if dbt_odcs._attempt(dbt_odcs._append_results, run, 'the results of this run were not recorded')
         and dbt_odcs._attempt(dbt_odcs._inspect_history, run, 'the history was not copied for the report') %}
      {% do dbt_odcs._cache().update(recorded=run) %}
      {% if run.lacks_index %}
        {% do dbt_odcs._attempt(dbt_odcs._index_history, run.table, 'the results table was not indexed') %}
      {% endif %}
      {% if run.has_expired %}
        {% set failure = 'results past history_retention_days were not deleted' %}
        {% do dbt_odcs._attempt(dbt_odcs._committed, 'delete ' ~ dbt_odcs._from_expired(run), failure) %}
      {% endif %}
      {% do dbt_odcs._attempt(dbt_odcs._copy_recent, run, 'the history was not copied for the report') %}
    {% endif %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{#- Whether the command checks real data. `dbt compile`, `dbt docs generate`, `--empty` and `--sample` report success
    for tests that did not. `dbt source freshness` has two internal names. -#}
{% macro _judges_data(command, is_partial) %}
  {{ return(command in ('build', 'test', 'run', 'retry', 'freshness', 'source') and not is_partial) }}
{% endmacro %}


{#- Runs a step, and prints a warning if it fails. It uses print, because exceptions.warn would fail the build under
    --warn-error. -#}
{% macro _attempt(step, argument, failure) %}
  {% set is_done = dbt_odcs._succeeds(step, argument) %}
  {% if not is_done %}{{ print('dbt_odcs: warning: ' ~ failure ~ '. The cause is in logs/dbt.log.') }}{% endif %}
  {{ return(is_done) }}
{% endmacro %}


{#- Runs a step, catches any error, and returns whether it succeeded. dbt's Jinja has no `try`, and
    try_or_compiler_error raises again. This works because the test `sequence` catches whatever len() raises, and
    len(loop) runs the rest of the loop's filter, which calls the step. -#}
{% macro _succeeds(step, argument) %}
  {% set done = [] %}
  {% for is_step in [false, true] if not is_step or done.append(step(argument)) %}
    {% do loop is sequence %}
    {{ return(done | length == 1) }}
  {% endfor %}
{% endmacro %}


{#- Runs SQL in its own transaction, so that dbt rolls a failure back and later hooks can still run. -#}
{% macro _committed(sql, fetch=false) %}
  {% set response, table = adapter.execute(sql, auto_begin=true, fetch=fetch) %}
  {% do adapter.commit() %}
  {{ return(table.rows) }}
{% endmacro %}


{% macro _append_results(run) %}
  {% set table, columns = dbt_odcs._history_table(), dbt_odcs._history_columns() %}
  {% set rows = dbt_odcs._rows_of_run(run.results, dbt_odcs._cache().remembered, {
    'format_version': dbt_odcs._history_format(), 'invocation_id': invocation_id,
    'checked_at': dbt_odcs._utc_text(run.now), 'target_name': target.name, 'target_schema': target.schema,
  }) %}
  {% do dbt_odcs._prepare_history(table, run.results) %}
  {% do run.update(table=table, rows=rows) %}
  {% set of_batches = rows | selectattr('skips_old_rows') | selectattr('status', 'in', ('pass', 'warn')) | list %}
  {% do dbt_odcs._keep_old_breaches(run, of_batches) if of_batches %}
  {% set limits = dbt_odcs._history_templates() %}
  {% for batch in rows | batch(limits.batch_rows) recursive %}
    {% set sql %}
      insert into {{ table }} ({{ columns | join(', ') }})
      {{ dbt_odcs._literal_rows(columns, batch) }}
    {% endset %}
    {% do loop(batch | slice(2) | list) if sql | length > limits.longest_insert and batch[1:]
      else dbt_odcs._committed(sql) %}
  {% endfor %}
{% endmacro %}


{#- Asks in one query what the rest of the hook needs to know.
      since         when the oldest of the newest results was checked, or none if the history is short
      has_expired   whether to delete, as some table formats refuse any delete
      lacks_index   whether to add indexes -#}
{% macro _inspect_history(run) %}
  {% set count = dbt_odcs._copy_limits().newest_rows %}
  {% set sql %}
    select found, oldest, expired_rows, missing_indexes
    from (
      select count(*) as found, cast(min(checked_at) as {{ dbt_odcs._history_templates().text }}) as oldest
      from (
        select checked_at {{ dbt_odcs._from_recent(run, '1 = 1') }} order by checked_at desc limit {{ count }}
      ) as newest_rows
    ) as newest
    cross join (
      select count(*) as expired_rows
      from (select checked_at {{ dbt_odcs._from_expired(run) }} order by checked_at limit 1) as first_expired
    ) as expiry
    cross join (select {{ dbt_odcs._count_missing_indexes(run.table) }} as missing_indexes) as indexing
  {% endset %}
  {% set found, oldest, expired, missing = dbt_odcs._committed(sql, true)[0] %}
  {% do run.update(since=oldest if found == count else none, has_expired=expired > 0, lacks_index=missing > 0) %}
{% endmacro %}


{% macro _from_expired(run) %}
  {%- set days = [dbt_odcs._setting('history_retention_days', 400) | int, 36500] | min -%}
  from {{ run.table }}
  where {{ dbt_odcs._of_this_target() }}
    and checked_at < {{ dbt_odcs._utc_literal(run.now - modules.datetime.timedelta(days=days if days > 0 else 36500)) }}
{%- endmacro %}
