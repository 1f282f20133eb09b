{#- TABLE__rejected has the rows of the last blocked build, then odcs_rejected_at, and for a microbatch model the start
    of each row's period in odcs_batch. After a full refresh of another incremental model, it has odcs_full_refresh. -#}

{#- Saves the staged rows in TABLE__rejected, and returns a note for the error message. Saving needs a commit, which
    must not also commit what the pre-hooks did. So if there are pre-hooks, the transaction is rolled back first, and
    the model's SQL runs again. -#}
{% macro _keep_rejected(job) %}
  {% if not dbt_odcs._may_keep_rows(job, job.stage) %}
    {% do dbt_odcs._drop_stages(job) %}
    {% do return('The rejected rows were not kept, as everyone who reads the schema could read them. '
      ~ 'Set holding_schema to keep them.') %}
  {% endif %}
  {% set has_hooks = dbt_odcs._users_hooks(job.pre_hooks) | selectattr('transaction') | list %}
  {% if job.warehouse.rolls_back and has_hooks and not dbt_odcs._in_transaction() %}
    {% do dbt_odcs._execute('begin') %}
  {% elif job.warehouse.rolls_back and has_hooks %}
    {% do dbt_odcs._execute('rollback; begin') %}
    {% do dbt_odcs._forget_tables(job) %}
    {% if not dbt_odcs._succeeds(dbt_odcs._stage_again, job) %}
      {% do return("The rows were not kept, as the model's SQL does not run without its pre-hooks.") %}
    {% endif %}
  {% endif %}

  {% set period = dbt_odcs._time_text(job.batch.event_time_start) if job.batch and not job.batches.collected
    else none %}
  {% set others = job.batches.blocked | reject('eq', period) | list if job.batches else [] %}
  {% set select -%}
    select
      {{ dbt_odcs._column_list(job.staged) }},
      {{ dbt_odcs._utc_literal(modules.datetime.datetime.now(modules.pytz.utc)) }} as odcs_rejected_at
      {%- if job.batch %},
      {{ job.warehouse.text.format("'" ~ period ~ "'" if period else 'null') }} as odcs_batch
      {%- elif job.is_incremental and job.existed and not job.merges %},
      1 as odcs_full_refresh
      {%- endif %}
    from {{ job.stage }}
    {%- if others %}
    union all
    {{ dbt_odcs._rejected_periods(job, others) }}
    {%- endif %}
  {%- endset %}
  {% set table = dbt_odcs._replace_rejected(job, select) %}
  {% do dbt_odcs._drop_stages(job) %}
  {% do adapter.commit() %}
  {% if period %}
    {% do return('The rejected rows are in ' ~ table
      ~ '. Later builds fail until this period is published. Fix it, then run '
      ~ dbt_odcs._rebuild_command(job, period)) %}
  {% endif %}
  {% do return('The rejected rows are in ' ~ table ~ ' until the next good build.') %}
{% endmacro %}


{% macro _stage_again(job) %}
  {% do job.update(stage=dbt_odcs._new_stage(job, job.staged_sql, config.get('sql_header'))) %}
{% endmacro %}


{% macro _replace_rejected(job, select) %}
  {% set found = dbt_odcs._find_side_table(job, 'rejected') %}
  {% set stage = dbt_odcs._new_stage(job, select) %}
  {% do dbt_odcs._drop(found.table) if found.exists %}
  {% do dbt_odcs._move(stage, found.table) %}
  {% do return(found.table) %}
{% endmacro %}


{#- Selects the rejected rows of these microbatch periods, with the model's current columns. -#}
{% macro _rejected_periods(job, periods) -%}
  {%- set found = dbt_odcs._find_side_table(job, 'rejected') -%}
  select
  {%- for name, type in job.staged.items() %}
    {%- set column = dbt_odcs._quoted(job.warehouse, name) %}
    {{ column if name | lower in found.names else 'cast(null as ' ~ type ~ ') as ' ~ column }},
  {%- endfor %}
    odcs_rejected_at, odcs_batch
  from {{ found.table }}
  where odcs_batch in ('{{ periods | join("', '") }}')
{%- endmacro %}


{#- Drops the rejected table after a good build. A microbatch removes only the rows of its own period. -#}
{% macro _clear_rejected(job) %}
  {% set found = dbt_odcs._find_side_table(job, 'rejected') %}
  {% if not found.exists %}{% do return(none) %}{% endif %}
  {% set before = job.batches.blocked if job.batches and job.merges else [] %}
  {% set left = before | reject('in', dbt_odcs._periods_within(job.batch, before)) | list if before else [] %}
  {% do job.batches.update(blocked=left) if job.batches %}
  {% if not left %}
    {% do dbt_odcs._drop(found.table) %}
  {% elif left != before %}
    {% do dbt_odcs._replace_rejected(job, dbt_odcs._rejected_periods(job, left)) %}
  {% endif %}
{% endmacro %}
