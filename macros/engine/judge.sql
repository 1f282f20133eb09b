{#- The result record of a plan and its measured values. -#}
{% macro _judge(plan, values) %}
  {% set scan = plan.scan %}
  {% set verdict = plan.verdict or plan['judge'](plan, values) %}
  {% set verdict = dbt_odcs._without_value(plan, verdict) if plan.check.check in ('freshness', 'sql') else verdict %}
  {% set only_warns = verdict.status == 'fail' and (
    plan.check.severity == 'warn'
    or scan.spec.only_warns
    or (plan.service_level and dbt_odcs._setting('service_levels') == 'warn')
  ) %}
  {% do return(dbt_odcs._record(scan.subject, dict(
    verdict,
    clause=plan.id,
    check=plan.check.check,
    column=plan.label or none,
    status='warn' if only_warns else verdict.status,
    service_level=plan.service_level == true,
    scope=none if plan.grain == 'table' else scan.scope,
    shows_rows=true if plan.offends or plan.missing_keys else false,
  ))) %}
{% endmacro %}


{#- What history, the report and the breach line read. `offenders` counts the rows at fault, where there are such. -#}
{% macro _record(subject, found) %}
  {% set record = {
    'clause': found.clause,
    'check': found.check,
    'column': found.column,
    'status': found.status,
    'measured': found.get('measured'),
    'unit': found.get('unit'),
    'limit': found.get('limit'),
    'limit_value': found.get('limit_value'),
    'service_level': found.get('service_level', false),
    'scope': found.get('scope'),
    'message': none if found.status == 'pass' else found.message,
    'offenders': found.get('offenders'),
    'shows_rows': found.get('shows_rows', false),
  } %}
  {% do return(dbt_odcs._tolerate(subject, record) if record.status == 'fail' else record) %}
{% endmacro %}


{#- For a clause that allows no bad row. Its plan has the `breach` and the `promise` in words. -#}
{% macro _judge_rows(plan, values) %}
  {% set count = values[0] | int %}
  {% do return({
    'status': 'fail' if count else 'pass',
    'measured': count, 'offenders': count, 'unit': 'rows',
    'limit': plan.promise, 'limit_value': 0,
    'message': plan.label ~ ' ' ~ plan.breach ~ ' in ' ~ count ~ (' row' if count == 1 else ' rows')
      ~ ', the contract promises ' ~ plan.promise,
  }) %}
{% endmacro %}
