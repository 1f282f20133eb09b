{#- The row count stays within `value` percent of the last count that passed and was published. -#}
{% macro _plan_row_count_change(scan, check, values) %}
  {% if 'value' not in check %}
    {% do exceptions.raise_compiler_error('The check `rowCountChange` needs a `value`') %}
  {% endif %}
  {% if not dbt_odcs._setting('history', false) %}
    {% set message = 'the change in row count is not checked, as the setting `history` is off for the target '
      ~ target.name %}
    {% do log(dbt_odcs._one_line(scan.subject.name ~ ': ' ~ message), info=true) %}
    {% do return(dbt_odcs._skipped(message)) %}
  {% endif %}
  {% do return({'aggregates': ['count(*)'], 'measure': dbt_odcs._measure_baseline,
    'judge': dbt_odcs._judge_row_count_change}) %}
{% endmacro %}


{% macro _measure_baseline(plan, values) %}
  {% set scan = plan.scan %}
  {% do return(values + [dbt_odcs._baseline_rows(scan.warehouse, scan.subject.id, plan.id)]) %}
{% endmacro %}


{% macro _judge_row_count_change(plan, values) %}
  {% set subject, new, old = plan.scan.subject, values[0] | int, values[1] %}
  {#- At the end of the run, the old or the new count is recorded as the next baseline. #}
  {% do dbt_odcs._cache().row_counts.update({subject.id ~ ' ' ~ plan.id: {'old': old, 'new': new}}) %}
  {% set limit = plan.check.value | string | replace('%', '') | trim %}
  {% set verdict = dict(dbt_odcs._judge_number({'mustBeLessOrEqualTo': limit}, (new - old) | abs * 100 if old else 0,
    old or 1, '%'), unit='percent') %}
  {% set given = var('odcs_accept_row_change', []) %}
  {% set accepted = given.replace(',', ' ').split() if given is string else given if given is iterable else [] %}
  {% if not old %}
    {% do return(dict(verdict, status='pass', measured=none,
      limit=verdict.limit ~ ' (no earlier rows to compare with)')) %}
  {% elif verdict.status == 'fail' and subject.name in accepted %}
    {% do return(dict(verdict, status='pass', limit=verdict.limit ~ ' (this change was accepted)')) %}
  {% endif %}
  {% do return(dict(verdict, message='the row count changed by ' ~ verdict.shown ~ ', from ' ~ old ~ ' to ' ~ new
    ~ verdict.message
    ~ '; if that is right, run once with --vars "odcs_accept_row_change: ' ~ subject.name ~ '"')) %}
{% endmacro %}
