{#- A job is what the gate knows about one build of a model, or about one microbatch.

    `_job` sets the keys that both builds and operations use:
      node, table, subject, warehouse
      is_incremental   the model is incremental
      merges           old rows stay in the table
      is_batch         old rows count only for keys and for clauses about the whole table
      stages           the working tables, which the build drops
      held             by clause, how many new rows are held and why
    `_open_job` adds what a build needs:
      step             opening > before > auditing > audited > swapped > published > done
      mode, tables     `on_violation`, and the other tables that checks may read
      has_gate         the model has a gate on some target
      is_staged        the model's SQL goes to a stage, and dbt publishes from there
      pre_hook_wrote   a pre-hook has sent a statement that writes to the table
      is_protected     the model has sensitive columns, masks or grants
      sql, pre_hooks, batch, is_last, is_clone, is_empty, runs_tests    see `_build_context`
    `_stage` adds `written`, if the adapter writes only the rows that meet that condition.
    `_use_stage` adds:
      stage, staged    the table of new rows, and its columns with their types
      columns, selected    the types as published, and the columns that publishing rounds
      passing          the new rows that are not held
    `_audit_stage` adds `plans`, `identity` (the key's quoted columns) and `unknown` (why the gate cannot predict the
    finished table). Under quarantine it adds `quarantine`, `marked`, `copies` and `replays`: see quarantine.sql.
    `_begin_batch` adds `batches`, which all the microbatches of a model share: see microbatch.sql.
    The self-check makes a job with `is_trial`, which brings its own `specs`. -#}
{% macro _job(node, table, merges=false) %}
  {% set facts = dbt_odcs._facts(node) %}
  {% set is_incremental = node.config.materialized == 'incremental' %}
  {% do return({
    'node': node, 'table': table, 'subject': dbt_odcs._subject(node, facts), 'warehouse': dbt_odcs._warehouse(),
    'is_incremental': is_incremental, 'merges': merges, 'is_batch': is_incremental and facts.get('scope') == 'batch',
    'stages': [], 'held': {}, 'side_tables': {}, 'omitted_constraints': [],
  }) %}
{% endmacro %}


{% macro _job_key() %}
  {% do return(model.unique_id ~ ' ' ~ (model.batch.id if model.batch else '') if model is defined and model else '') %}
{% endmacro %}


{% macro _running_job() %}
  {% set jobs = dbt_odcs._jobs() %}
  {% do return(jobs.get(dbt_odcs._job_key()) if jobs else none) %}
{% endmacro %}


{#- Starts the job of the node that dbt is building. Returns none if the node has no generated pre-hook. The hooks are
    read from the graph, because dbt passes them only to the first microbatch. -#}
{% macro _open_job() %}
  {% set node = dbt_odcs._building_node() %}
  {% set hooks = dbt_odcs._hooks_of(node, 'pre') | map(attribute='sql') | join('\n') if node else '' %}
  {% if not modules.re.search('dbt_odcs[.](gate|protect|prepare)[(]', hooks) %}{% do return(none) %}{% endif %}

  {% set job = dict(dbt_odcs._job(node, this, node.config.materialized == 'incremental' and is_incremental()),
    step='opening', mode='fail', tables={}, is_protected='dbt_odcs.protect(' in hooks, **dbt_odcs._build_context()) %}
  {% do dbt_odcs._jobs().update({dbt_odcs._job_key(): job}) %}
  {% do job.update(has_gate='dbt_odcs.gate(' in hooks and not job.is_clone) %}
  {% do render(dbt_odcs._gate_hook(node).sql) if job.has_gate else dbt_odcs._refuse_missing_gate(node) %}
  {% do job.update(step='before', is_staged=not job.is_clone and dbt_odcs._needs_stage(job)) %}
  {% do return(job) %}
{% endmacro %}


{#- Whether the build needs a stage. Even with the gate off, a stage is needed to replace held rows with new ones, or to
    keep a sensitive value out of a database error. -#}
{% macro _needs_stage(job) %}
  {% if not dbt_odcs._can_be_staged(job.node, job.mode) %}{% do return(false) %}{% endif %}
  {% do return(job.mode != 'fail'
    or (job.is_incremental and dbt_odcs._find_side_table(job, 'quarantine').has_rows)
    or (job.is_protected and dbt_odcs._errors_may_quote(job))) %}
{% endmacro %}


{#- Whether the node is a SQL table or incremental model. Fails for another materialization that should have a gate. The
    generator normally catches that case, but not when Jinja sets the materialization. -#}
{% macro _can_be_staged(node, mode) %}
  {% set kind = node.config.materialized %}
  {% if node.resource_type == 'model' and kind in ('table', 'incremental') and node.language == 'sql' %}
    {% do return(true) %}
  {% elif mode != 'fail' and node.language == 'sql' and kind not in ('view', 'materialized_view', 'dynamic_table') %}
    {% do exceptions.raise_compiler_error('Not published: on_violation: ' ~ mode ~ ' cannot protect ' ~ node.name
      ~ ', as it is built as ' ~ kind
      ~ '. Build it as a table or an incremental model, or give it on_violation: fail.') %}
  {% endif %}
  {% do return(false) %}
{% endmacro %}
