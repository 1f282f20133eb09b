{#- In a full refresh dbt replaces the table with the first microbatch, and adds the others to it. So the batches are
    collected in one stage while the table keeps its rows, and the last one audits and publishes them all. -#}

{#- Adds this batch to the collected ones, if it is part of a full refresh. Returns true if its audit must wait for a
    later batch. -#}
{% macro _collect_batch(job) %}
  {% set batches = job.batches %}
  {% if batches.collected %}
    {% if dbt_odcs._strategy(job.node) == 'merge' %}
      {% set replaced = dbt_odcs._replaced(job, job.stage) %}
      {% do dbt_odcs._execute('delete from ' ~ batches.collected ~ ' as DBT_INTERNAL_DEST where ' ~ replaced) %}
    {% endif %}
    {% do dbt_odcs._execute('insert into ' ~ batches.collected ~ ' select * from ' ~ job.stage) %}
    {% do job.update(select='select * from ' ~ dbt_odcs._no_rows(job), publishes_nothing=not job.is_last) %}
  {% elif job.merges or job.is_last or not job.existed or job.mode == 'fail' or not dbt_odcs._keep_old_table(job) %}
    {% do return(false) %}
  {% else %}
    {% do batches.update(collected=job.stages.pop(0)) %}
  {% endif %}

  {% if job.is_last %}
    {% do job.stages.append(batches.collected) %}
    {% do job.update(stage=batches.collected, passing=batches.collected | string, merges=false) %}
  {% else %}
    {% do job.update(is_collecting=true) %}
    {% do adapter.commit() if job.warehouse.transactional_ddl %}
    {% do dbt_odcs._begin_transaction(job) %}
  {% endif %}
  {% do return(not job.is_last) %}
{% endmacro %}


{#- Chooses what the first batch publishes, so that readers keep the old rows. If the batch can be rolled back, it
    publishes no rows. Otherwise it publishes a copy of the old rows. Returns false if neither is possible. -#}
{% macro _keep_old_table(job) %}
  {% set obstacle = 'the model reads `this`' if dbt_odcs._reads_itself(job.node)
    else dbt_odcs._why_old_rows_do_not_fit(job) if not job.warehouse.transactional_ddl else none %}
  {% if obstacle %}
    {% do print(job.node.name ~ ': on_violation: ' ~ job.mode
      ~ ' cannot keep the last good table in this full refresh, as '
      ~ obstacle ~ '. A blocked batch leaves only the batches before it.') %}
  {% elif job.warehouse.transactional_ddl %}
    {% do job.update(select='select * from ' ~ job.stage ~ ' where 1 = 0') %}
  {% else %}
    {% do job.update(select='select * from ' ~ dbt_odcs._new_stage(job, dbt_odcs._old_rows(job, none))) %}
  {% endif %}
  {% do return(not obstacle) %}
{% endmacro %}


{% macro _why_old_rows_do_not_fit(job) %}
  {% set live = dbt_odcs._old_columns(job) %}
  {% set pairs = dbt_odcs._paired_columns(job.node, live) %}
  {% if live | map('lower') | sort != job.staged | map('lower') | sort or pairs | rejectattr('fits') | list %}
    {% do return('its columns change') %}
  {% endif %}
  {% set nulls = [] %}
  {% for pair in pairs if (pair.entry.constraints or []) | selectattr('type', 'eq', 'not_null') | list %}
    {% do nulls.append(dbt_odcs._quoted(job.warehouse, pair.live_name) ~ ' is null') %}
  {% endfor %}
  {% set has_nulls = nulls and dbt_odcs._count(dbt_odcs._whole(job.table), [nulls | join(' or ')]) %}
  {% do return('a new constraint refuses its old rows' if has_nulls else none) %}
{% endmacro %}


{% macro _reads_itself(node) %}
  {% set expressions = modules.re.findall('(?s)\\{\\{(?!\\s*config\\b).*?\\}\\}', node.raw_code) %}
  {% do return(modules.re.search('\\bthis\\b', expressions | join)) %}
{% endmacro %}


{#- The table's own columns with no rows, so that dbt sees no change of schema. -#}
{% macro _no_rows(job) %}
  {% do dbt_odcs._live_columns(job.table) %}
  {% do return(dbt_odcs._whole(job.table) ~ ' as odcs_none where 1 = 0') %}
{% endmacro %}


{% macro _end_collected_batch(job) %}
  {% do dbt_odcs._execute('rollback; begin') if job.warehouse.transactional_ddl %}
  {% do dbt_odcs._drop_stages(job) %}
  {% do job.batches.pending.clear() %}
  {% do job.update(step='skipped', publishes_nothing=true) %}
{% endmacro %}


{#- Publishes all the collected batches with the adapter's `table` materialization, which also runs the post-hooks.
    dbt's incremental build would add only the last batch, so the rest of that build is made to do nothing. -#}
{% macro _publish_collected(job) %}
  {% if job.is_collecting %}{% do return(none) %}{% endif %}
  {% do job.update(is_replacing=true) %}
  {% do dbt_odcs._build_as_table() %}
  {% do dbt_odcs._after_commit(job) %}
  {% do job.update(select='select * from ' ~ dbt_odcs._no_rows(job)) %}
  {% do job.update(step='skipped', publishes_nothing=true) %}
{% endmacro %}
