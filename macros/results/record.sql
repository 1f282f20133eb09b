{#- The on-run-end hook: appends the run's results, drops expired ones, and leaves a copy for the report. -#}
{% macro _record_run(results) %}
  {% set is_partial = flags.EMPTY or invocation_args_dict.get('sample') if execute else true %}
  {% if is_partial or not dbt_odcs._setting('history', false) or flags.WHICH not in ('build', 'test', 'run', 'retry') %}{% do return('') %}{% endif %}
  {% set run = {'results': results, 'now': modules.datetime.datetime.now(modules.pytz.utc)} %}
  {% for step, failure in [
    (dbt_odcs._append_results, 'the results of this run were not recorded'),
    (dbt_odcs._expire_results, 'results past history_retention_days were not deleted'),
    (dbt_odcs._export_results, 'the history was not copied for the report'),
  ] %}
    {% if (loop.first or run.recorded) and not dbt_odcs._succeeds(step, run) %}
      {#- Not exceptions.warn, which fails the build under --warn-error. #}
      {% do print('dbt_odcs: warning: ' ~ failure ~ '. The cause is in logs/dbt.log.') %}
    {% endif %}
  {% endfor %}
  {% do return('') %}
{% endmacro %}


{#- Jinja has no `try`. The test `sequence` catches what len() raises, and len(loop) runs the rest of the loop's filter. -#}
{% macro _succeeds(step, argument) %}
  {% set done = [] %}
  {% for is_step in [false, true] if not is_step or done.append(step(argument)) %}
    {% do loop is sequence %}
    {% do return(done | length == 1) %}
  {% endfor %}
{% endmacro %}


{#- In a transaction of its own, so that dbt rolls a failure back and the hooks after this one can run. -#}
{% macro _committed(sql, fetch=false) %}
  {% set response, table = adapter.execute(sql, auto_begin=true, fetch=fetch) %}
  {% do adapter.commit() %}
  {% do return(table) %}
{% endmacro %}


{% macro _append_results(run) %}
  {% set table, columns = dbt_odcs._history_table(), dbt_odcs._history_columns() %}
  {% set shared = {
    'format_version': dbt_odcs._history_format(), 'invocation_id': invocation_id,
    'checked_at': dbt_odcs._utc_text(run.now), 'target_name': target.name,
  } %}
  {% set rows = dbt_odcs._rows_of_run(run.results, shared) %}
  {% if not dbt_odcs._history_exists(table) %}
    {% if not adapter.check_schema_exists(table.database, table.schema) %}{% do adapter.create_schema(table) %}{% endif %}
    {% do dbt_odcs._committed(adapter.dispatch('_create_history', 'dbt_odcs')(table, dbt_odcs._literal_rows(columns, []))) %}
  {% endif %}
  {% for batch in rows | batch(dbt_odcs._history_templates().batch_rows) %}
    {% do dbt_odcs._committed('insert into ' ~ table ~ ' (' ~ columns | join(', ') ~ ')\n' ~ dbt_odcs._literal_rows(columns, batch)) %}
  {% endfor %}
  {% do run.update(recorded=true, table=table) %}
{% endmacro %}


{#- It looks first, as some table formats refuse any delete. -#}
{% macro _expire_results(run) %}
  {% set days = dbt_odcs._setting('history_retention_days', 400) | int %}
  {% if days > 0 %}
    {% set expired = run.table ~ ' where checked_at < ' ~ dbt_odcs._utc_literal(run.now - modules.datetime.timedelta(days=[days, 36500] | min)) %}
    {% if dbt_odcs._committed('select 1 as one from ' ~ expired ~ ' limit 1', true).rows | length %}
      {% do dbt_odcs._committed('delete from ' ~ expired) %}
    {% endif %}
  {% endif %}
{% endmacro %}


{#- Each clause's latest result, with its recent ones packed into `points`. `write` puts it under target/run,
    which `dbt docs generate` and `dbt compile` leave alone. -#}
{% macro _export_results(run) %}
  {% set days, runs, text = 90, 60, dbt_odcs._history_templates().text %}
  {% set latest = ['contract_version', 'unit', 'promised', 'message'] %}
  {% set point = [] %}
  {% for name in ['checked_at', 'stage', 'status', 'measured', 'limit_value'] %}
    {% do point.extend(["coalesce(cast(" ~ name ~ " as " ~ text ~ "), '')", "'|'"]) %}
  {% endfor %}
  {% set sql %}
    select node_id, clause, {% for name in latest %}max(case when recency = 1 then {{ name }} end) as {{ name }}, {% endfor %}
      {{ dbt.listagg(dbt.concat(point[:-1]), "','") }} as points
    from (
      select counted.*, row_number() over (partition by node_id, clause order by checked_at desc) as recency
      from ({{ dbt_odcs._counted_once(run.table, dbt_odcs._utc_literal(run.now - modules.datetime.timedelta(days=days))) }}) as counted
    ) as ranked
    where recency <= {{ runs }}
    group by node_id, clause
  {% endset %}
  {% set clauses = [] %}
  {% for row in dbt_odcs._committed(sql, true).rows %}
    {% do clauses.append(dict(zip(['node_id', 'clause'] + latest + ['points'], row))) %}
  {% endfor %}
  {% do write(tojson({'format': dbt_odcs._history_format(), 'invocation_id': invocation_id, 'target': target.name, 'clauses': clauses})) %}
{% endmacro %}
