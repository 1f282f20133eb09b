{#- Wraps one of dbt's materializations; the macro file that the generator writes calls it. A gated model's rows are
    staged and audited first, and then dbt's own materialization publishes them from the stage. -#}
{% macro publish(materialization) %}
  {% if not dbt_odcs.needs_stage() %}
    {#- Only a model's first microbatch runs the pre-hook that does this. #}
    {% do dbt_odcs._quiet_errors(graph.nodes[model.unique_id]) if model.get('batch') and dbt_odcs._has_sensitive(model) %}
    {% do return(materialization()) %}
  {% endif %}
  {% set job = dbt_odcs._begin_build() %}
  {% do dbt_odcs._stage(job, compiled_code) %}
  {% if job.batches and dbt_odcs._waits_for_last_batch(job) %}{% do return({'relations': []}) %}{% endif %}

  {% do job.update(plans=dbt_odcs._audit_stage(job)) %}
  {% do dbt_odcs._prepare_publishing(job) %}
  {% set built = materialization() %}
  {% do dbt_odcs._note_published(job) %}
  {% do return(built) %}
{% endmacro %}


{#- Whether the running model has a gate, and its rows are still to be staged. -#}
{% macro needs_stage() %}
  {% if odcs_job is defined or flags.EMPTY or not dbt_version.startswith('1.') %}{% do return(false) %}{% endif %}
  {% set node = graph.nodes[model.unique_id] %}
  {% set hook = dbt_odcs._gate_hook(node) %}
  {% if not hook or dbt_odcs._stage_obstacle(node) %}{% do return(false) %}{% endif %}
  {#- The hook holds the gate's arguments, with its refs, and puts them here when it finds this empty. #}
  {% set arguments = {} %}
  {% do context.update(odcs_gate=arguments) %}
  {% do render(hook.sql) %}
  {% if arguments.mode in ('block', 'quarantine') %}{% do return(true) %}{% endif %}
  {#- With the gate off, new rows must still take the place of held ones, or a replay would overwrite them. #}
  {% set held = dbt_odcs._side_table(dbt_odcs._job(node, this), '__quarantine') %}
  {% do return(node.config.materialized == 'incremental' and adapter.get_relation(held.database, held.schema, held.identifier) is not none) %}
{% endmacro %}


{#- The model's SQL may need what its pre-hooks do, so they run now and not again. -#}
{% macro _begin_build() %}
  {% set node = graph.nodes[model.unique_id] %}
  {% set job = dict(dbt_odcs._job(node, this, is_incremental()), **odcs_gate) %}
  {% do context.update(odcs_job=job) %}
  {% do dbt_odcs._open_holding_schema(job) %}
  {% if model.get('batch') %}{% do dbt_odcs._begin_batch(job) %}{% endif %}
  {% do job.update(new_columns=dbt_odcs._verify_live_types(node) if job.merges and not (job.batches or {}).collects else []) %}

  {% if job.mode != 'fail' and dbt_odcs._committed_change(node) %}
    {% do print(node.name ~ ': on_violation: ' ~ job.mode ~ ' cannot keep the last good table, as a pre-hook changes it '
      ~ 'before the audit, and is not rolled back.') %}
  {% endif %}
  {% if job.warehouse.transactions %}{% do run_hooks(pre_hooks, inside_transaction=false) %}{% endif %}
  {% do run_hooks(pre_hooks, inside_transaction=true) %}
  {% do return(job) %}
{% endmacro %}


{#- The plans of an audit that lets the rows through. Any other ends the build. -#}
{% macro _audit_stage(job) %}
  {% set specs = dbt_odcs._gate_specs(job) %}
  {% if job.mode == 'quarantine' or dbt_odcs._exists(dbt_odcs._side_table(job, '__quarantine')) %}
    {% do dbt_odcs._open_quarantine(job, specs) %}
  {% endif %}
  {% if job.mode == 'fail' %}{% do return([]) %}{% endif %}
  {% set audited = dbt_odcs._audit(job.subject, dbt_odcs._staged_rows(job), specs) %}
  {% set sifted = dbt_odcs._hold_rows(job, audited) if job.mode == 'quarantine' else audited %}
  {% set plans = dbt_odcs._replay_mended_copies(job, specs, sifted) if job.replays and job.held and job.identity else sifted %}

  {% set refusal = dbt_odcs._quarantine_refusal(job) if job.held or job.replays else none %}
  {% set results = dbt_odcs._gate_results(audited if refusal else plans) %}
  {% if refusal or results | selectattr('status', 'eq', 'fail') | list %}
    {#- Nothing is held in a blocked build, so the clauses that would have held rows fail too. #}
    {% set all_results = dbt_odcs._worse_of(dbt_odcs._gate_results(audited), results) %}
    {% do dbt_odcs._block(job.subject, all_results, [refusal, dbt_odcs._keep_rejected(job)], job) %}
  {% endif %}
  {% do return(plans) %}
{% endmacro %}


{#- Points dbt at the stage. A macro reads the context when it starts, so the materialization sees the change. -#}
{% macro _prepare_publishing(job) %}
  {% set select = dbt_odcs._published_select(job) %}
  {% if job.quarantine %}{% do dbt_odcs._write_quarantine(job, keeps_replayed=not job.warehouse.rolls_back) %}{% endif %}
  {% do dbt_odcs._drop(dbt_odcs._side_table(job, '__rejected')) %}
  {% do dbt_odcs._drop_old_stages(job) %}
  {% do dbt_odcs._add_columns(job.new_columns) %}
  {% do dbt_odcs._follow_tolerances(job.node) %}
  {% do dbt_odcs._quiet_errors(job.node) if dbt_odcs._has_sensitive(job.node) %}

  {#- A hook that fails after the commit must not hide from history that readers have the rows. #}
  {% set clean_up = {'sql': '{{ dbt_odcs._clean_up() }}', 'transaction': true} %}
  {% set note = {'sql': "{{ dbt_odcs._note_published(odcs_job) }}", 'transaction': not job.warehouse.transactions} %}
  {% set ours = [clean_up] + ([note] if note.transaction or post_hooks | rejectattr('transaction') | list else []) %}
  {% do context.update(sql=select, compiled_code=select, pre_hooks=[], post_hooks=ours + post_hooks) %}
  {% do model.update(compiled_code=select) %}
  {% if dbt_odcs._sql_in_context() != select %}
    {% do exceptions.raise_compiler_error('This dbt does not let dbt_odcs publish from a stage, so nothing was published.') %}
  {% endif %}
{% endmacro %}


{% macro _sql_in_context() %}
  {% do return(compiled_code) %}
{% endmacro %}


{#- The first post-hook, so that where there is a transaction, no stage is ever committed. -#}
{% macro _clean_up() %}
  {% set job = odcs_job %}
  {% if job.replays and not job.warehouse.rolls_back %}{% do dbt_odcs._write_quarantine(job) %}{% endif %}
  {% for stage in job.stages %}{% do dbt_odcs._drop(stage) %}{% endfor %}
  {% do return('') %}
{% endmacro %}


{#- Says what was held or tolerated, and leaves the results for history and for this run's tests. -#}
{% macro _note_published(job) %}
  {% set plans = job.pop('plans', none) %}
  {% if plans is none %}{% do return('') %}{% endif %}
  {% set audited = dbt_odcs._gate_results(plans) %}
  {% if job.is_batch and job.merges and not (job.batches or {}).from_nothing %}
    {% for result in audited if result.scope %}{% do result.update(skips_old_rows=true) %}{% endfor %}
  {% endif %}
  {% set results = dbt_odcs._with_held(audited, job.held) if job.held else audited %}
  {#- In a build, the tests tell of each clause that held rows. #}
  {% set held = [] if flags.WHICH == 'build' else results | selectattr('held') | rejectattr('tolerated') | list %}
  {% set excused = results | selectattr('tolerated') | list + held %}
  {% for line in (dbt_odcs._note_held(job) if job.held or job.replays else []) %}{% do print(line) %}{% endfor %}
  {% if excused %}{% do print(dbt_odcs._breach_lines(job.subject, excused) | join('\n')) %}{% endif %}
  {% do dbt_odcs._remember(job.subject, results, 'gate') if job.mode != 'fail' %}
  {% if job.batches %}{% do job.batches.pending.clear() %}{% endif %}
  {% if not dbt_odcs._may_change_rows(job.node, dbt_odcs._hooks_of(job.node, 'post')) %}
    {% do dbt_odcs._share_with_tests(plans, job.batches and job.is_batch) %}
  {% endif %}
  {% do return('') %}
{% endmacro %}
