{#- The post-hook of a gated model. The generator writes the call, whose refs make `tables` parents of the model.
    Where the rows were not staged, it audits the finished table, and an error rolls the build back. -#}
{% macro gate(default='block', tables={}) %}
  {% if not execute or flags.EMPTY or flags.WHICH == 'clone' or not dbt_odcs._checks_run() %}{% do return('') %}{% endif %}
  {% set node = graph.nodes[model.unique_id] %}
  {% set mode = dbt_odcs._facts(node).get('on_violation') or dbt_odcs._setting('on_violation', default) %}

  {% if not dbt_version.startswith('1.') %}
    {% do dbt_odcs._gate_on_v2(node, mode, tables) %}
  {% elif odcs_gate is defined and not odcs_gate %}
    {% do odcs_gate.update(mode=mode, tables=tables) %}
  {% elif odcs_job is defined %}
    {#- An earlier post-hook may have changed the rows since their audit. #}
    {% set is_stale = mode != 'fail' and not odcs_job.is_batch and dbt_odcs._may_change_rows(node, dbt_odcs._hooks_before_gate(node)) %}
    {% if is_stale and not dbt_odcs._rollback_obstacle(node) %}{% do dbt_odcs._audit_in_transaction(node, tables) %}{% endif %}
  {% else %}
    {% do dbt_odcs._drop(dbt_odcs._side_table(dbt_odcs._job(node, this), '__rejected')) %}
    {% if mode in ('block', 'quarantine') %}{% do dbt_odcs._gate_without_stage(node, mode, tables) %}{% endif %}
  {% endif %}
  {% do return('') %}
{% endmacro %}


{% macro _gate_without_stage(node, mode, tables) %}
  {% set no_stage = dbt_odcs._stage_obstacle(node)
    or 'its materialization does not call dbt_odcs.publish (`generate-dbt` sets that up, or names the line to add)' %}
  {% set no_rollback = dbt_odcs._rollback_obstacle(node) %}
  {% if dbt_odcs._is_replayed(node) %}{% do print(node.name ~ ': no row is replayed, as ' ~ no_stage ~ '.') %}{% endif %}
  {% if no_rollback %}
    {% do print(node.name ~ ': on_violation: ' ~ mode ~ ' cannot protect this model, as ' ~ no_rollback ~ ', and '
      ~ no_stage ~ '. Its tests run after it is published.') %}
  {% else %}
    {% do print(node.name ~ ': its rows are not staged, as ' ~ no_stage
      ~ '. The whole table is audited before the commit, and a breach blocks all of it.') %}
    {% set plans = dbt_odcs._audit_in_transaction(node, tables) %}
    {% do dbt_odcs._remember(plans[0].scan.subject, dbt_odcs._gate_results(plans), 'gate') if plans %}
    {% if not dbt_odcs._may_change_rows(node, dbt_odcs._hooks_of(node, 'post')) %}{% do dbt_odcs._share_with_tests(plans) %}{% endif %}
  {% endif %}
{% endmacro %}


{% macro _audit_in_transaction(node, tables) %}
  {% set job = dbt_odcs._job(node, this) %}
  {% set rows, subject = dbt_odcs._table_rows(this), job.subject %}
  {% do dbt_odcs._hold_listed_columns(job, this) %}
  {% set plans = dbt_odcs._audit(subject, rows, dbt_odcs._specs_of(node, rows.columns, tables)) %}
  {% set results = dbt_odcs._gate_results(plans) %}
  {% if results | selectattr('status', 'eq', 'fail') | list %}{% do dbt_odcs._block(subject, results) %}{% endif %}
  {% do return(plans) %}
{% endmacro %}


{#- Freshness shares the scan for its test's sake, where the scan has all rows. It is left out of `_gate_results`.
    A constraint knows no window, so neither does the check that must name a row before the constraint refuses it. -#}
{% macro _gate_specs(job) %}
  {% set kinds, specs = dbt_odcs._kinds(), [] %}
  {% set has_constraints = not job.is_incremental and job.node.columns.values() | selectattr('constraints') | list %}
  {% for spec in dbt_odcs._specs_of(job.node, job.columns, job.tables) %}
    {% set checks = [] %}
    {% for check in spec.checks if not (job.is_batch and check.check == 'freshness') %}
      {% do checks.append(check) if not (job.is_unfinished and kinds.get(check.check, ['row'])[0] == 'table') %}
    {% endfor %}
    {% set guards = checks | selectattr('check', 'in', ('required', 'primaryKey')) | list if spec.window and has_constraints else [] %}
    {% do specs.extend([dict(spec, checks=guards, window=none), dict(spec, checks=checks | reject('in', guards) | list)]) %}
  {% endfor %}
  {% do return(specs | selectattr('checks') | list) %}
{% endmacro %}


{#- Stale rows never block, as the old ones are older still. -#}
{% macro _gate_results(plans) %}
  {% do return(plans | map(attribute='result') | rejectattr('check', 'eq', 'freshness') | list) %}
{% endmacro %}


{% macro _block(subject, results, notes=[], job={}) %}
  {% do dbt_odcs._remember(subject, results, 'blocked') %}
  {% set outcome = 'but a pre-hook has already changed the table' if dbt_odcs._committed_change(subject.node)
    else 'and readers keep the last good table' %}
  {% set failures = results | selectattr('status', 'eq', 'fail') | list %}
  {% set arguments = {'full_refresh': true} if job.is_incremental and not job.merges and job.existed else {} %}
  {% set lines = ['Not published: the new rows breach the contract, ' ~ outcome ~ '.']
    + dbt_odcs._breach_lines(subject, failures, arguments) + notes | select | list %}
  {% do exceptions.raise_compiler_error(lines | join('\n')) %}
{% endmacro %}


{#- Leaves each test its results. Where each batch of a run is judged alone, the worst result stands. -#}
{% macro _share_with_tests(plans, keeps_worst=false) %}
  {% set audited, by_test = dbt_odcs._memory().audited, {} %}
  {% for plan in plans if not plan.scan.spec.is_unlike_test %}
    {% do by_test.setdefault(plan.scan.spec.test.unique_id, []).append(plan.result) %}
  {% endfor %}
  {% for test, results in by_test.items() %}
    {% set earlier = audited.get(test, []) | selectattr('scope') | list if keeps_worst else [] %}
    {% do audited.update({test: dbt_odcs._worse_of(earlier, results) if earlier else results}) %}
  {% endfor %}
{% endmacro %}


{#- The later results, but for a clause whose earlier one was worse. -#}
{% macro _worse_of(earlier, later) %}
  {% set weight, worst = ['skipped', 'pass', 'warn', 'fail'], [] %}
  {% set breaches = dbt_odcs._breaches(earlier) %}
  {% for result in later %}
    {% set before = breaches | selectattr('clause', 'eq', result.clause) | first %}
    {% do worst.append(before if before and weight.index(before.status) > weight.index(result.status) else result) %}
  {% endfor %}
  {% do return(worst) %}
{% endmacro %}
