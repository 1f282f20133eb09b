{#- Makes the stage TABLE__rejected, and says so. That takes a commit, which must not keep what the pre-hooks did:
    where there are any, they are rolled back with the stage, and the model's SQL runs again. -#}
{% macro _keep_rejected(job) %}
  {% set rejected = dbt_odcs._side_table(job, '__rejected') %}
  {% set has_hooks = dbt_odcs._users_hooks(pre_hooks) | selectattr('transaction') | list %}
  {% if job.warehouse.rolls_back and not dbt_odcs._in_transaction() %}
    {% do dbt_odcs._execute('begin') %}
  {% elif job.warehouse.rolls_back and has_hooks %}
    {% do dbt_odcs._execute('rollback; begin') %}
    {% for stage in job.stages %}{% do dbt_odcs._forget(stage) %}{% endfor %}
    {% if not dbt_odcs._succeeds(dbt_odcs._stage_again, job) %}
      {% do return("The rows were not kept, as the model's SQL does not run without its pre-hooks.") %}
    {% endif %}
  {% endif %}
  {% do dbt_odcs._drop(rejected) %}
  {% do dbt_odcs._move(job.stage, rejected) %}
  {% for stage in job.stages %}{% do dbt_odcs._drop(stage) %}{% endfor %}
  {% do dbt_odcs._drop_old_stages(job) %}
  {% do adapter.commit() %}
  {% do return('The rejected rows are in ' ~ rejected ~ ' until the next good build.') %}
{% endmacro %}


{% macro _stage_again(job) %}
  {% do job.update(stage=dbt_odcs._new_stage(job, job.select, config.get('sql_header'))) %}
{% endmacro %}
