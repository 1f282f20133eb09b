{#- Sends a good and a bad row through the project's own `run_hooks` and `statement`, as a materialization does.
    Under `block` nothing may be published. Under `quarantine` the good row must be published and the bad one held.
    In a project that has no gate yet, it calls the gate's macros itself. -#}
{% macro _try_gate(trial) %}
  {% for mode in ['block', 'quarantine'] %}
    {% set job = dbt_odcs._trial_job(trial.tables[mode], mode) %}
    {% do trial.jobs.append(job) %}
    {% do dbt_odcs._jobs().update({dbt_odcs._job_key(): job}) %}
    {% do run_hooks([], inside_transaction=true) %}
    {% do trial.update(is_wired=job.step != 'before') %}
    {% if not trial.is_wired %}
      {% do job.update(sees_statements=true) %}
      {% do dbt_odcs.gate_hooks([]) %}
    {% endif %}

    {% if not job.is_blocked %}
      {% set sql = 'create table ' ~ job.table ~ ' as (' ~ job.sql ~ ')' %}
      {% call statement('self_check') %}
        {{ sql if trial.is_wired else dbt_odcs.gate_sql('self_check', sql) }}
      {% endcall %}
      {% do run_hooks([], inside_transaction=true) if trial.is_wired else dbt_odcs.gate_hooks([]) %}
    {% endif %}
    {% do job.update(step='done') %}
    {% do dbt_odcs._committed('select 1 as one') %}
    {% set kept = dbt_odcs._side_table(job, '__rejected' if mode == 'block' else '__quarantine') %}
    {% set stops_bad = dbt_odcs._count(kept, ['amount < 0']) == 1
      and (job.is_blocked if mode == 'block' else not dbt_odcs._count(job.table, ['amount < 0'])) %}
    {% set keeps_good = dbt_odcs._count(kept if job.is_blocked else job.table, ['amount > 0']) == 1 %}
    {% do trial.found.update(
      {'gate: ' ~ mode: {'good': 'pass' if keeps_good else 'fail', 'bad': 'fail' if stops_bad else 'pass'}}) %}
  {% endfor %}
{% endmacro %}


{% macro _trial_job(table, mode) %}
  {% set node = {
    'unique_id': 'self_check.' ~ mode, 'name': 'self_check', 'alias': table.identifier, 'resource_type': 'self_check',
    'config': {'materialized': 'table',
      'meta': {'odcs': {'max_quarantined_percent': 50, 'holding_schema': '{schema}'}}},
    'columns': {'amount': {'name': 'amount'}},
  } %}
  {% do return(dict(
    dbt_odcs._job(node, table),
    step='before', mode=mode, tables={}, is_staged=true, is_last=true, is_trial=true, has_begun=true, pre_hooks=[],
    sql='select 1 as amount union all select -1 as amount',
    specs=[{'checks': [{'check': 'minimum', 'column': 'amount', 'value': 0}]}],
  )) %}
{% endmacro %}


{#- Every table that the trial may have made. -#}
{% macro _trial_tables(trial) %}
  {% set tables = trial.tables.values() | list %}
  {% for job in trial.jobs %}
    {% do job.update(step='done') %}
    {% do tables.extend(job.stages + [dbt_odcs._side_table(job, '__rejected'),
      dbt_odcs._side_table(job, '__quarantine')]) %}
  {% endfor %}
  {% do return(tables) %}
{% endmacro %}
