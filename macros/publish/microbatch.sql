{#- dbt runs each batch as a build of its own, and goes on after one that failed. Later ones are refused here, so that
    the table has no gap and `dbt retry` resumes at the first. Only the last batch has the model's post-hooks. -#}
{% macro _begin_batch(job) %}
  {% set is_refresh = not job.merges and load_cached_relation(job.table) is not none %}
  {% set reads_itself = modules.re.search('\\bthis\\b', modules.re.findall('(?s)\\{\\{(?!\\s*config\\b).*?\\}\\}', job.node.raw_code) | join) %}
  {% set batches = dbt_odcs._memory().batches.setdefault(job.node.unique_id, {
    'pending': [], 'from_nothing': not job.merges, 'collects': is_refresh and not reads_itself,
  }) %}
  {% if batches.pending %}
    {% do exceptions.raise_compiler_error('Not published: the batch ' ~ batches.pending[0] ~ ' of ' ~ job.node.name
      ~ ' was not published, and this one comes after it. Mend that one, then run `dbt retry`. '
      ~ 'If the batches ran at once, set `concurrent_batches: false`.') %}
  {% endif %}
  {% do batches.pending.append(model.batch.id) %}

  {% if is_refresh and reads_itself %}
    {% do print(job.node.name ~ ': on_violation: ' ~ job.mode ~ ' cannot keep the last good table in this full refresh, '
      ~ 'as the model reads `this`. A blocked batch leaves the batches before it.') %}
  {% elif dbt_odcs._retries_a_refresh(job) and not reads_itself %}
    {% do exceptions.raise_compiler_error('A full refresh of ' ~ job.node.name ~ ' is published whole or not at all, so it '
      ~ 'cannot be resumed. Run `dbt build --select ' ~ job.node.name ~ ' --full-refresh` again.') %}
  {% endif %}
  {% do job.update(
    batches=batches, batch=model.batch, is_last=post_hooks | length > 0,
    is_unfinished=batches.from_nothing and not post_hooks,
  ) %}
{% endmacro %}


{#- A retry runs only the batches that failed, and those before them were never published. -#}
{% macro _retries_a_refresh(job) %}
  {% set is_retry = 'retry' in (flags.INVOCATION_COMMAND or '').split() + [flags.WHICH] %}
  {% set own_choice = job.node.config.get('full_refresh') %}
  {% do return(is_retry and (flags.FULL_REFRESH if own_choice is none else own_choice) and load_cached_relation(job.table)) %}
{% endmacro %}


{#- In a full refresh dbt would replace the table with the first batch. So the batches are collected, and the last
    one audits and publishes them all. -#}
{% macro _waits_for_last_batch(job) %}
  {% set batches = job.batches %}
  {% if not batches.collects %}{% do return(false) %}{% endif %}
  {% set collected = batches.setdefault('collected', job.stage) %}
  {% if collected != job.stage %}
    {% if dbt_odcs._strategy(job.node) == 'merge' %}
      {% do dbt_odcs._execute('delete from ' ~ collected ~ ' as DBT_INTERNAL_DEST where ' ~ dbt_odcs._replaced(job, job.stage)) %}
    {% endif %}
    {% do dbt_odcs._execute('insert into ' ~ collected ~ ' select * from ' ~ job.stage) %}
    {% do dbt_odcs._drop(job.stage) %}
  {% endif %}

  {% if job.is_last %}
    {% do job.stages.append(collected) %}
    {% do job.update(stage=collected, passing=collected | string, merges=false, new_columns=[]) %}
    {% do context.update(should_full_refresh=dbt_odcs._yes, is_incremental=dbt_odcs._no) %}
  {% else %}
    {% do adapter.commit() %}
    {% do batches.pending.clear() %}
    {% call noop_statement('main', 'STAGED') %}{{ job.select }}{% endcall %}
  {% endif %}
  {% do return(not job.is_last) %}
{% endmacro %}


{% macro _yes() %}{% do return(true) %}{% endmacro %}
{% macro _no() %}{% do return(false) %}{% endmacro %}


{#- True for a row in the period of the running batch, as dbt writes it. -#}
{% macro _in_batch(job) %}
  {% set column = job.node.config.event_time %}
  {% set bounds = [] %}
  {% for operator, moment in [('>=', job.batch.event_time_start), ('<', job.batch.event_time_end)] %}
    {% do bounds.append(column ~ ' ' ~ operator ~ ' ' ~ job.warehouse.batch_time.format(moment | string | replace('T', ' '))) %}
  {% endfor %}
  {% do return(bounds | join(' and ')) %}
{% endmacro %}
