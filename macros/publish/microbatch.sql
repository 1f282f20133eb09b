{#- dbt runs each microbatch as a build of its own. They share `job.batches`:
      pending        the batch that has begun and is not published
      from_nothing   this run creates the table or replaces it
      blocked        the starts of the periods that an earlier run blocked
      start          when the first batch of this run starts
      collected      in a full refresh, the stage that gathers all the batches -#}

{#- Starts a microbatch, and refuses it if an earlier batch was not published. dbt continues after a failed batch, which
    would leave a gap in the table. -#}
{% macro _begin_batch(job) %}
  {% set name, all = job.node.name, dbt_odcs._cache().batches %}
  {% if not dbt_odcs._hooks_of(job.node, 'post') and job.mode != 'fail' %}
    {% do exceptions.raise_compiler_error(
      'Not published: ' ~ name ~ ' is now built in microbatches. Run generate-dbt.') %}
  {% elif job.node.unique_id not in all %}
    {% set found = dbt_odcs._find_side_table(job, 'rejected') %}
    {% set sql = 'select distinct odcs_batch from ' ~ found.table ~ ' where odcs_batch is not null' %}
    {% set blocked = run_query(sql).rows | map(attribute=0) | sort if 'odcs_batch' in found.get('names', []) else [] %}
    {% do all.update({job.node.unique_id: {'pending': [], 'from_nothing': not job.merges, 'blocked': blocked}}) %}
  {% endif %}
  {% set batches = all[job.node.unique_id] %}
  {% do job.update(batches=batches) %}
  {% do batches.setdefault('start', job.batch.event_time_start) %}
  {% if job.mode == 'fail' %}{% do return(none) %}{% endif %}

  {% if batches.pending %}
    {% do exceptions.raise_compiler_error('Not published: the batch ' ~ batches.pending[0] ~ ' of ' ~ name
      ~ ' was not published, and this one comes after it. Fix that batch, then run `dbt retry` or the command above. '
      ~ 'If the batches ran at once, set `concurrent_batches: false`.') %}
  {% elif batches.blocked and not batches.from_nothing
      and batches.blocked[0] < dbt_odcs._time_text(job.batch.event_time_start) %}
    {% do dbt_odcs._refuse_blocked_period(job) %}
  {% elif job.existed and dbt_odcs._is_retry_of_refresh(job.node) and not dbt_odcs._reads_itself(job.node) %}
    {% do exceptions.raise_compiler_error('A full refresh of ' ~ name ~ ' is published whole or not at all, so it '
      ~ 'cannot be resumed. Run `dbt build --select ' ~ name ~ ' --full-refresh` again.') %}
  {% endif %}
  {% do batches.pending.append(job.batch.id) %}
{% endmacro %}


{% macro _refuse_blocked_period(job) %}
  {% set period = job.batches.blocked[0] %}
  {% if job.mode != 'fail' %}
    {% do exceptions.raise_compiler_error(
      'The batch of ' ~ job.node.name ~ ' that starts at ' ~ period ~ ' UTC was blocked, and '
      ~ 'no later batch is published until it is. Its rows are in ' ~ dbt_odcs._find_side_table(job, 'rejected').table
      ~ '. Fix them at the source, then run ' ~ dbt_odcs._rebuild_command(job, period)) %}
  {% endif %}
{% endmacro %}


{% macro _rebuild_command(job, period) %}
  {% set ends = [dbt_odcs._time_text(job.batch.event_time_end), dbt_odcs._time_text(dbt_odcs._end_of_batches())] %}
  {% set end = ends | max if ends | max > period else dbt_odcs._time_text(run_started_at) %}
  {% set flag = ' --event-time-{0} {1}' %}
  {% set range = (flag.format('start', period | replace(' ', 'T')) ~ flag.format('end', end | replace(' ', 'T'))) %}
  {% do return('`dbt build --select ' ~ dbt_odcs._names_of(job.node)[-1] ~ range | replace('T00:00:00', '') ~ '`.') %}
{% endmacro %}


{#- Formats a UTC time as text that sorts in time order. -#}
{% macro _time_text(moment) %}
  {% set text = (moment | string | replace('T', ' '))[:19] %}
  {% do return(text if text | length > 10 else text ~ ' 00:00:00') %}
{% endmacro %}


{% macro _periods_within(batch, periods) %}
  {% set start, end = dbt_odcs._time_text(batch.event_time_start), dbt_odcs._time_text(batch.event_time_end) %}
  {% do return(periods | select('ge', start) | select('lt', end) | list) %}
{% endmacro %}


{#- True for a row in the period of the running batch, as dbt writes it. -#}
{% macro _in_batch(job) %}
  {% do return(dbt_odcs._in_period(job, job.batch.event_time_start, job.batch.event_time_end)) %}
{% endmacro %}


{% macro _in_period(job, start, end) %}
  {% set column, time = job.node.config.event_time, job.warehouse.batch_time %}
  {% do return(column ~ ' >= ' ~ time.format(dbt_odcs._time_text(start) ~ '+00:00')
    ~ ' and ' ~ column ~ ' < ' ~ time.format(dbt_odcs._time_text(end) ~ '+00:00')) %}
{% endmacro %}


{#- Audits a batch that is not the last. Only the last batch audits the whole table, so that a backfill does not scan
    the table once for each batch. A percentage or a SQL rule that fails on this batch alone is checked again on the
    whole table. -#}
{% macro _audit_batch(job, specs) %}
  {% set by_batch, is_unfinished = job.is_batch, job.batches.from_nothing %}
  {% do job.update(is_batch=true, is_screened=not by_batch) %}
  {% set row_specs = dbt_odcs._without_table_checks(specs) %}
  {% set plans = dbt_odcs._audit_staged(job, row_specs) %}
  {% if job.merges and plans | selectattr('grain', 'eq', 'key') | selectattr('result.status', 'eq', 'fail') | list %}
    {% do job.update(moved=dbt_odcs._can_move_rows(job, specs)) %}
    {% do job.update(later_keys=dbt_odcs._keys_of_later_batches(job)) if job.moved %}
    {% set plans = dbt_odcs._audit_staged(job, row_specs) if job.moved else plans %}
  {% endif %}
  {% set certain = [] %}
  {% for plan in plans if by_batch or plan.can_hold or plan.verdict or plan.compares %}
    {% do certain.append(plan) %}
  {% endfor %}
  {% if is_unfinished %}{% do return(certain) %}{% endif %}

  {% set rules = [] %}
  {% for spec in specs if spec.checks | selectattr('check', 'eq', 'sql') | list %}
    {% do rules.append(dict(spec, checks=spec.checks | selectattr('check', 'eq', 'sql') | list)) %}
  {% endfor %}
  {% set alone = dbt_odcs._audit(job.subject, dbt_odcs._staged_rows(job, alone=true), rules) if rules else [] %}
  {% set failing = (plans + alone) | selectattr('result.status', 'eq', 'fail') | map(attribute='id') %}
  {% if not failing | reject('in', certain | map(attribute='id') | list) | list %}{% do return(certain) %}{% endif %}
  {% do job.update(is_batch=by_batch) %}
  {% do return(dbt_odcs._audit_staged(job, dbt_odcs._without_table_checks(specs, but=['sql']))) %}
{% endmacro %}


{#- Whether rows can move between periods. When a row's time moves to an earlier period, the new copy arrives before the
    old copy is deleted. If this run rebuilds the later period too, the old copy does not count as a duplicate key, and
    is deleted now. -#}
{% macro _can_move_rows(job, specs) %}
  {% do job.update(identity=dbt_odcs._identity(job, specs)) %}
  {% do return(job.identity | length > 0 and dbt_odcs._strategy(job.node) in ('by_time', 'insert_overwrite')) %}
{% endmacro %}


{% macro _in_later_batch(job) %}
  {% do return(dbt_odcs._in_period(job, job.batch.event_time_end, dbt_odcs._end_of_batches())) %}
{% endmacro %}


{#- Stages the keys of this batch that the source also has in a later period. Those rows are real duplicates, and have
    not moved. It runs the model's SQL with the times of the remaining batches in place of this batch's times. Returns
    none if the SQL does not contain this batch's times. -#}
{% macro _keys_of_later_batches(job) %}
  {% set start, end = dbt_odcs._time_text(job.batch.event_time_start), dbt_odcs._time_text(job.batch.event_time_end) %}
  {% set later = namespace(sql=job.sql) %}
  {% for old, new in ((end, dbt_odcs._time_text(dbt_odcs._end_of_batches())), (start, end)) %}
    {% set later.sql = later.sql | replace(old, new) | replace(old | replace(' ', 'T'), new | replace(' ', 'T')) %}
  {% endfor %}
  {% if later.sql == job.sql %}{% do return(none) %}{% endif %}
  {% set select -%}
    select {{ job.identity | join(', ') }} from (
      {{ later.sql }}
    ) as DBT_INTERNAL_DEST
    where {{ dbt_odcs._in_later_batch(job) }} and {{ dbt_odcs._is_among(job.identity, job.stage) }}
  {%- endset %}
  {% do return(dbt_odcs._new_stage(job, select, config.get('sql_header'))) %}
{% endmacro %}


{% macro _moved_rows(job) %}
  {% set conditions = [
    'coalesce(' ~ dbt_odcs._in_later_batch(job) ~ ', false)',
    dbt_odcs._is_among(job.identity, job.passing),
    'not ' ~ dbt_odcs._is_among(job.identity, job.later_keys) if job.later_keys,
  ] %}
  {% do return('(' ~ conditions | select | join(' and ') ~ ')') %}
{% endmacro %}


{% macro _delete_moved_rows(job) %}
  {% if dbt_odcs._can_delete_from(job, job.table) and not job.warehouse.deletes_by_table %}
    {% do dbt_odcs._execute('delete from ' ~ job.table ~ ' where ' ~ dbt_odcs._moved_rows(job)) %}
  {% endif %}
{% endmacro %}
