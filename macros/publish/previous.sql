{#- Describes the published table, for checks that compare the staged rows with it. `rows` is from `_staged_rows`.
      problem      why the gate cannot tell what this build changes, if so
      exists       false in a first build
      all          its rows, with the stage's columns; in a first build there are none
      columns      the published table's own columns, with their types
      removed      those of its rows that this build takes out, or none if the strategy takes out no row
      is_partial   some rows stay untouched, so only those with a new row's key need be read
      unchanged    the columns that a merge does not update, in lower case -#}
{% macro _previous_rows(rows) %}
  {% set job, config = rows.job, rows.job.node.config %}
  {% set name = dbt_odcs._name_for_rows(job.table.include(database=false, schema=false), job.columns) %}
  {% set previous = {'problem': dbt_odcs._why_changes_are_unknown(job), 'exists': true if job.existed else false} %}
  {% if previous.problem or not job.existed %}
    {% set no_rows = '(select ' ~ dbt_odcs._column_list(job.columns) ~ ' from ' ~ rows.new ~ ' where 1 = 0)' %}
    {% do return(dict(previous, all=no_rows, name=name)) %}
  {% endif %}

  {% set all = '(' ~ dbt_odcs._old_rows(job, none) ~ ')' %}
  {% set replaced = dbt_odcs._replaced(job, job.passing) if job.merges else 'true' %}
  {#- An operation does not know the period of a blocked microbatch. #}
  {% set can_tell = job.batch or config.get('incremental_strategy') != 'microbatch' or not job.is_incremental %}
  {% set conditions = [replaced] %}
  {% for carried in rows.carried %}{% do conditions.append('not (' ~ carried ~ ')') %}{% endfor %}
  {% set unchanged = [] %}
  {% if job.merges and dbt_odcs._strategy(job.node) == 'merge' %}
    {% set updated, excluded = config.get('merge_update_columns'), config.get('merge_exclude_columns') %}
    {% set listed = updated or excluded or [] %}
    {% set listed = ([listed] if listed is string else listed) | map('trim', '"`') | map('lower') | list %}
    {% do unchanged.extend(job.columns | map('lower') | reject('in', listed) if updated else listed) %}
  {% endif %}
  {% do return(dict(
    previous, all=all, name=name, columns=dbt_odcs._old_columns(job), is_partial=job.merges, unchanged=unchanged,
    removed='(' ~ dbt_odcs._old_rows(job, conditions | join(' and ')) ~ ')' if replaced and can_tell else none,
  )) %}
{% endmacro %}


{% macro _why_changes_are_unknown(job) %}
  {% set hooks = dbt_odcs._users_hooks(dbt_odcs._hooks_of(job.node, 'pre')) | map(attribute='sql') | join(';\n') %}
  {% if job.pre_hook_wrote or dbt_odcs._changes_rows(job.node, hooks) %}
    {% do return('a pre-hook changes the table before the gate can compare with it '
      ~ '(let the incremental strategy replace the rows instead)') %}
  {% endif %}
  {% set config = dict(job.node.config, merge_update_columns=none, merge_exclude_columns=none) %}
  {% do return(job.is_incremental and dbt_odcs._why_table_is_unknown(dict(job, node=dict(job.node, config=config)))) %}
{% endmacro %}


{#- Saves the results of the comparisons for the run's tests, which run after the old table is gone. For a microbatch
    model, the worst result is kept. `show_rows` is not offered, because the old values are gone once the rows are
    published. -#}
{% macro _keep_comparisons(job, plans) %}
  {% set kept = dbt_odcs._cache().setdefault('compared', {}).setdefault(job.subject.id, {}) %}
  {% for plan in plans %}
    {% do plan.result.update(shows_rows=false) if plan.result.status != 'pass' %}
    {% do kept.update({plan.id: plan.result}) if kept.get(plan.id, {}).get('status') != 'warn' %}
  {% endfor %}
{% endmacro %}
