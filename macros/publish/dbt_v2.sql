{#- dbt v2 lets no package point a materialization at a stage. So there the gate is a pre-hook: it stages and audits the
    model's SQL, and if that passes, dbt runs the SQL again. No row can be held, and the tests scan what was published. -#}
{% macro _gate_before_build() %}
  {% set node, arguments = graph.nodes[model.unique_id], {} %}
  {% set gates = dbt_odcs._memory().setdefault('gates', {}) %}
  {% do gates.update({node.unique_id: arguments}) %}
  {% do render(dbt_odcs._gate_hook(node).sql) %}
  {% if arguments.mode not in ('block', 'quarantine') %}{% do return(none) %}{% endif %}
  {% do dbt_odcs._refuse_what_v2_cannot_gate(node, arguments.mode) %}

  {% set job = dict(dbt_odcs._job(node, this, is_incremental()), **arguments) %}
  {% do dbt_odcs._open_holding_schema(job) %}
  {% do dbt_odcs._verify_live_types(node) if job.merges %}
  {% do dbt_odcs._stage(job, compiled_code) %}
  {% set results = dbt_odcs._gate_results(dbt_odcs._audit(job.subject, dbt_odcs._staged_rows(job), dbt_odcs._gate_specs(job))) %}
  {% if results | selectattr('status', 'eq', 'fail') | list %}
    {% set unheld = 'No row was held: dbt ' ~ dbt_version ~ ' cannot publish a part of them, which takes dbt-core 1.' %}
    {% do dbt_odcs._block(job.subject, results, [unheld if job.mode == 'quarantine' else none, dbt_odcs._keep_rejected(job)], job) %}
  {% endif %}
  {% do dbt_odcs._drop(job.stage) %}
  {% do dbt_odcs._drop(dbt_odcs._side_table(job, '__rejected')) %}
  {% do dbt_odcs._drop_old_stages(job) %}
  {% do arguments.update(subject=job.subject, results=results) %}
{% endmacro %}


{#- The post-hook. The pre-hook renders it first, to learn its arguments. -#}
{% macro _gate_on_v2(node, mode, tables) %}
  {% set arguments = dbt_odcs._memory().get('gates', {}).get(node.unique_id) %}
  {% if arguments is none and mode in ('block', 'quarantine') %}
    {% do exceptions.raise_compiler_error(node.name ~ ' was published with no audit, as it lacks a pre-hook. Run generate-dbt.') %}
  {% elif arguments is not none and not arguments %}
    {% do arguments.update(mode=mode, tables=tables) %}
  {% elif arguments and arguments.results %}
    {% do dbt_odcs._remember(arguments.subject, arguments.results, 'gate') %}
  {% endif %}
{% endmacro %}


{% macro _refuse_what_v2_cannot_gate(node, mode) %}
  {% set hooks = dbt_odcs._hooks_of(node, 'pre') %}
  {% set ours = hooks | map(attribute='sql') | list %}
  {% set obstacle = dbt_odcs._stage_obstacle(node)
    or ('it is built in microbatches' if node.config.get('incremental_strategy') == 'microbatch' else none)
    or ('held rows cannot be replayed' if var('odcs_replay', none) and mode == 'quarantine' else none)
    or ("a pre-hook runs after the audit (move it to dbt_project.yml, or to the contract's `dbt` option `config`)"
        if dbt_odcs._users_hooks(hooks[ours.index('{{ dbt_odcs._begin_again() }}'):]) else none) %}
  {% if obstacle %}
    {% do exceptions.raise_compiler_error(
      'Not built: on dbt ' ~ dbt_version ~ ', on_violation: ' ~ mode ~ ' cannot protect ' ~ node.name ~ ', as ' ~ obstacle
      ~ '. Build it with dbt-core 1, or give it on_violation: fail.') %}
  {% endif %}
{% endmacro %}
