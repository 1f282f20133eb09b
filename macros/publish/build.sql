{#- The steps of one build. dbt's own materialization calls into this file at three points:

      pre-hooks    `gate_hooks` runs them, then stages the model's SQL and audits the stage
      statements   `gate_sql` makes dbt read the stage in place of the model's SQL
      post-hooks   `gate_hooks` releases held rows and drops the stage, then runs them -#}

{#- The project's `run_hooks` calls this first. Returns true if this macro has run the hooks. If not, the caller must
    run them. -#}
{% macro gate_hooks(hooks, inside_transaction=true) %}
  {% set job = dbt_odcs._running_job() or dbt_odcs._open_job() %}
  {% if not job or job.is_in_hooks %}{% do return(false) %}{% endif %}

  {% if job.step == 'before' and hooks == job.pre_hooks %}
    {% do dbt_odcs._before_build(job, hooks, inside_transaction) %}
  {% elif job.step == 'before' %}
    {% do return(false) %}
  {% elif job.step == 'skipped' or (job.step == 'audited' and job.is_replacing) %}
    {#- In a microbatch full refresh, `_publish_collected` runs the hooks, so they must not run again here. #}
  {% elif inside_transaction and job.step in ('audited', 'swapped') %}
    {% do dbt_odcs._after_build(job, hooks) %}
  {% else %}
    {% do dbt_odcs._after_commit(job) if job.step == 'done' %}
    {% do dbt_odcs._run_hooks(job, hooks, inside_transaction) %}
  {% endif %}
  {% do return(true) %}
{% endmacro %}


{#- The project's `statement` passes its SQL through this macro, and sends the SQL that it returns. -#}
{% macro gate_sql(name, text) %}
  {% set job = dbt_odcs._running_job() or (dbt_odcs._open_job() if name == 'main' else none) %}
  {% if not job %}{% do return(text) %}{% endif %}
  {% do job.update(sees_statements=true) %}

  {% if job.step in ('audited', 'swapped', 'skipped') %}
    {% do return(dbt_odcs._publishing_sql(job, name, text)) %}
  {% elif job.step == 'published' %}
    {% do dbt_odcs._watch_post_hook(job, text) %}
  {% elif job.step == 'before' and job.is_in_hooks and job.is_staged %}
    {% do job.update(pre_hook_wrote=true) if dbt_odcs._changes_rows(job.node, text) %}
  {% elif name == 'main' and job.is_staged and job.step != 'done' and not job.is_in_hooks %}
    {% do dbt_odcs._refuse_unwired(job.node, 'run_hooks') %}
  {% endif %}
  {% do return(text) %}
{% endmacro %}


{#- Runs the user's hooks through the project's `run_hooks`. It skips the generated hooks, because the job does their
    work. Returns the hooks that it ran. -#}
{% macro _run_hooks(job, hooks, inside_transaction) %}
  {% set chosen = [] %}
  {% for hook in hooks if hook.transaction == inside_transaction %}
    {% do chosen.append(hook) if not modules.re.search('dbt_odcs[.](gate|protect|prepare)[(]', hook.sql) %}
  {% endfor %}
  {% if chosen %}
    {% do job.update(is_in_hooks=true) %}
    {% do run_hooks(chosen, inside_transaction) %}
    {% do job.update(is_in_hooks=false) %}
  {% endif %}
  {% do return(chosen) %}
{% endmacro %}


{% macro _before_build(job, hooks, inside_transaction) %}
  {% if job.is_staged and not job.has_begun %}{% do dbt_odcs._begin_staged_build(job) %}{% endif %}
  {% set has_run = dbt_odcs._run_hooks(job, hooks, inside_transaction) %}
  {% if not inside_transaction %}
    {#- dbt commits before it runs hooks outside the transaction, so a new transaction is needed. #}
    {% do dbt_odcs._begin_transaction(job) if has_run %}
    {% do return(none) %}
  {% endif %}

  {% do job.update(step='auditing') %}
  {% do dbt_odcs._protect_kept_rows(job) if job.node.resource_type == 'model' and not job.is_clone %}
  {% if job.is_staged %}
    {% do dbt_odcs._stage_and_audit(job) %}
  {% elif job.node.resource_type == 'model' and not job.is_clone %}
    {% do dbt_odcs._prepare_unstaged(job.node, true) %}
  {% endif %}
  {% do dbt_odcs._select_in_table_order(job) if job.merges and target.type in ('databricks', 'snowflake') %}
  {% do dbt_odcs._quiet_errors(job) if job.is_protected %}
  {% do job.update(step='audited') %}
  {% do dbt_odcs._publish_collected(job) if job.batches and job.batches.collected %}
{% endmacro %}


{#- Runs the steps that must come before the pre-hooks, outside the build's transaction. -#}
{% macro _begin_staged_build(job) %}
  {% set existing = load_cached_relation(job.table) %}
  {% do job.update(has_begun=true, existed=existing is not none and existing.type == 'table') %}
  {% do dbt_odcs._list_indexes_early(job) if job.existed and not job.merges %}
  {% do dbt_odcs._open_holding_schema(job) %}
  {% do dbt_odcs._begin_batch(job) if job.batch %}
  {% if job.mode != 'fail' and dbt_odcs._committed_change(job.node) %}
    {% do print(job.node.name ~ ': on_violation: ' ~ job.mode
      ~ ' cannot keep the last good table, as a pre-hook changes it '
      ~ 'before the audit, and is not rolled back.') %}
  {% endif %}
  {% if job.mode != 'fail' and job.is_last and dbt_odcs._changes_after_commit(job.node) %}
    {% do print(job.node.name ~ ': a post-hook changes the rows once they are published, so on_violation: ' ~ job.mode
      ~ " cannot stop what it writes. Make the change in the model's SQL. The tests check the rows afterwards.") %}
  {% endif %}
{% endmacro %}


{% macro _stage_and_audit(job) %}
  {% set is_refresh = job.batches and job.batches.collected %}
  {% set new_columns = dbt_odcs._verify_live_types(job.node, dbt_odcs._old_columns(job))
    if job.merges and not is_refresh else [] %}
  {% do dbt_odcs._stage(job) %}
  {% if not job.sees_statements %}{% do dbt_odcs._refuse_unwired(job.node, 'statement') %}{% endif %}
  {% do dbt_odcs._mark_context() if not job.is_trial %}
  {% if job.batches and dbt_odcs._collect_batch(job) %}{% do return(none) %}{% endif %}

  {#- `--empty` empties only refs and sources, so a model can still have rows. #}
  {% if not job.is_empty or dbt_odcs._count(job.stage, []) %}{% do dbt_odcs._audit_stage(job) %}{% endif %}
  {% if job.is_blocked %}{% do return(none) %}{% endif %}
  {% do dbt_odcs._write_held_rows(job) if job.quarantine %}
  {% do job.update(select=dbt_odcs._published_select(job)) %}
  {% do dbt_odcs._delete_moved_rows(job) if job.moved %}
  {% do dbt_odcs._add_columns(new_columns) if new_columns %}
  {% do job.update(keeps_columns=job.merges and not job.differs and not new_columns and not job.batch) %}
  {% do dbt_odcs._follow_tolerances(job.node) if not job.is_trial %}
{% endmacro %}


{#- Returns the SQL to send for one of dbt's statements, with the stage in place of the model's SQL. It fails the build
    if no statement has read the stage by `main`, because `main` would then publish rows that were not audited. -#}
{% macro _publishing_sql(job, name, text) %}
  {% if job.answers and name in job.answers %}{% do return(job.answers.pop(name)) %}{% endif %}
  {% set swapped = dbt_odcs._replace_model_sql(text, job.sql, job.select) if job.is_staged or job.select else none %}
  {% if name == 'main' and job.publishes_nothing %}
    {% do job.update(step='swapped') if job.step == 'audited' %}
    {% do return('select 1 as one') %}
  {% elif swapped and job.step == 'audited' %}
    {% do job.update(step='swapped') %}
  {% elif name == 'main' and (job.is_staged or job.select) and job.step == 'audited' %}
    {% do dbt_odcs._refuse_unswapped(job) %}
  {% endif %}

  {% set sql = swapped or text %}
  {% set sql = dbt_odcs._without_constraints(sql, job.omitted_constraints) if job.omitted_constraints else sql %}
  {% do return(dbt_odcs._quiet_statement(job, name, sql) if job.is_quiet else sql) %}
{% endmacro %}


{% macro _refuse_unswapped(job) %}
  {% do job.update(step='done') %}
  {% do dbt_odcs._drop_stages(job) %}
  {% do exceptions.raise_compiler_error('Not published: the materialization of ' ~ job.node.name ~ ' did not send the '
    ~ "model's SQL unchanged through `statement`, so it would not publish the rows that were audited. "
    ~ "Use the adapter's own materialization, or give the model on_violation: fail.") %}
{% endmacro %}


{% macro _after_build(job, hooks) %}
  {% if job.is_staged and job.step == 'audited' %}
    {% do dbt_odcs._refuse_unswapped(job) if not job.is_trial and dbt_odcs._is_marked_context() %}
    {% do job.update(plans=none, quarantine=none, is_reused=true) %}
  {% endif %}
  {% do job.update(step='finishing') %}
  {% if job.is_protected %}
    {% do dbt_odcs._protect() %}
    {% do dbt_odcs._after_quiet_writes(job) %}
  {% endif %}
  {% if job.is_collecting %}{% do return(dbt_odcs._end_collected_batch(job)) %}{% endif %}

  {% do dbt_odcs._release_held_rows(job) if job.quarantine %}
  {% do dbt_odcs._drop_stages(job) if job.is_staged %}
  {% set is_whole = not (job.is_reused or job.is_empty or dbt_odcs._is_sample()) %}
  {% do dbt_odcs._clear_rejected(job) if (job.is_staged or job.has_gate) and is_whole %}
  {% do dbt_odcs._audit_finished_table(job) if job.plans and job.unknown %}
  {#- Without a rollback, readers already have the rows. Record that now, in case a post-hook fails. #}
  {% do dbt_odcs._note_published(job) if not job.warehouse.rolls_back %}

  {% do job.update(step='published') %}
  {% do dbt_odcs._run_hooks(job, hooks, true) %}
  {% do job.update(step='done') %}
  {% if dbt_odcs._users_hooks(hooks) %}
    {% set may_have_changed = dbt_odcs._may_change_rows(job.node, hooks | selectattr('transaction')) %}
    {% do dbt_odcs._refuse_bad_key(job) if job.checked_key and may_have_changed %}
    {% do dbt_odcs._audit_finished_table(job)
      if job.plans and (job.is_changed or (may_have_changed and not job.is_batch)) %}
  {% endif %}
  {% do dbt_odcs._note_published(job) %}
  {% do dbt_odcs._after_commit(job) if not job.warehouse.transactions %}
{% endmacro %}


{#- Once a post-hook has changed the rows, they are audited again before another statement reads or commits them. -#}
{% macro _watch_post_hook(job, text) %}
  {% if not job.plans %}
    {% do return(none) %}
  {% elif dbt_odcs._changes_rows(job.node, text) %}
    {% do job.update(is_changed=true) %}
  {% elif job.is_changed and (job.table.identifier | lower in text | lower or dbt_odcs._commits(text | trim)) %}
    {% do job.update(is_changed=false) %}
    {% do dbt_odcs._audit_finished_table(job) %}
  {% endif %}
{% endmacro %}


{% macro _after_commit(job) %}
  {% set results = job.pop('published_results', none) %}
  {% do dbt_odcs._remember(job.subject, results, 'gate') if results %}
  {% do dbt_odcs._refuse_blocked_period(job) if job.batches and job.is_last and job.batches.blocked %}
{% endmacro %}
