{#- The result record of each plan, from its measured values. -#}
{% macro _judge(subject, plans, measured) %}
  {% set findings = [] %}
  {% for plan, values in zip(plans, measured) %}
    {% set kind = plan.check.check %}
    {% set verdict = plan.verdict or (
      {'status': 'pass', 'measured': 0, 'offenders': 0, 'unit': 'rows', 'limit': plan.promise, 'limit_value': 0}
      if plan.promise and values and values[-1] == 0 else plan['judge'](plan, values)) %}
    {% set finding = dict(
      dbt_odcs._without_value(plan, verdict) if kind in ('freshness', 'sql') else verdict,
      clause=plan.id, check=kind, column=plan.label or none, service_level=plan.service_level == true,
      scope=none if plan.grain == 'table' else plan.scan.scope,
      shows_rows=true if plan.offends or plan.missing_keys or verdict.shows_rows else false,
    ) %}
    {% do finding.update(status='warn') if finding.status == 'fail' and dbt_odcs._only_warns(plan) %}
    {% do findings.append(finding) %}
  {% endfor %}
  {% do return(dbt_odcs._records(subject, findings)) %}
{% endmacro %}


{% macro _only_warns(plan) %}
  {% do return(plan.check.severity == 'warn' or plan.scan.spec.only_warns
    or (plan.service_level and dbt_odcs._setting('service_levels') == 'warn')) %}
{% endmacro %}


{#- The records that history, the report and breach lines read. `offenders` counts the failing rows, if there
    are any. -#}
{% macro _records(subject, findings) %}
  {% set records, blank = [], {
    'clause': none, 'check': none, 'column': none, 'status': none, 'measured': none, 'unit': none, 'limit': none,
    'limit_value': none, 'service_level': false, 'scope': none, 'message': none, 'offenders': none, 'shows_rows': false,
  } %}
  {% for finding in findings %}
    {% set record = dict(blank, **finding) %}
    {% do record.pop('shown', none) %}
    {% do record.update(message=none) if record.status == 'pass' %}
    {% do records.append(dbt_odcs._tolerate(subject, record) if record.status == 'fail' else record) %}
  {% endfor %}
  {% do return(records) %}
{% endmacro %}


{#- Judges a check that allows no failing row. Its plan has the `breach` and the `promise` in words. -#}
{% macro _judge_rows(plan, values) %}
  {% set count = values[0] | int %}
  {% set rows = count ~ (' row' if count == 1 else ' rows') %}
  {% set found = plan.breach | replace('{rows}', rows) if '{rows}' in plan.breach else plan.breach ~ ' in ' ~ rows %}
  {% do return({
    'status': 'fail' if count else 'pass',
    'measured': count, 'offenders': count, 'unit': 'rows',
    'limit': plan.promise, 'limit_value': 0,
    'message': plan.label ~ ' ' ~ found ~ ', the contract promises ' ~ plan.promise,
  }) %}
{% endmacro %}
