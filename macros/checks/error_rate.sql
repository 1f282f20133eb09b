{#- Plans the check that at most `value` percent of the rows fail one of the node's row checks, at any severity, or are
    held. If columns are given, only the checks on those columns count, and only the rows that those checks hold. -#}
{% macro _plan_error_rate(scan, check, values) %}
  {% if 'value' not in check %}
    {% do exceptions.raise_compiler_error('The check `errorRate` needs a `value`') %}
  {% endif %}
  {% set kinds, labels, checks = dbt_odcs._kinds(), values | map(attribute='label') | list, [] %}
  {% set tests = dbt_odcs._tests_of(scan.subject.node) | selectattr('recorded_as', 'eq', scan.subject.id) | list %}
  {% for spec in dbt_odcs._specs_of_tests(tests, scan.columns, {}) or [scan.spec] %}
    {% for each in spec.checks if kinds.get(each.check, ['row'])[0] in ('row', 'aggregate')
        and each.check not in ('relationship', 'completeness', 'errorRate', 'rowLatency') %}
      {% do checks.append(each) %}
    {% endfor %}
  {% endfor %}
  {% set counted = [] %}
  {% for plan in dbt_odcs._plans(scan.subject, scan.given, [{'checks': checks}]) if plan.can_hold %}
    {% for label in labels or [none] if label is none or plan.label == label
        or plan.label.startswith(label ~ '.') or plan.label.startswith(label ~ '[') %}
      {% do counted.append(plan) if loop.first %}
    {% endfor %}
  {% endfor %}
  {% set offends = '(' ~ (counted | map(attribute='offends') | join(') or (') or '1 = 0') ~ ')' %}
  {% do return({
    'aggregates': ['count(*)', scan.warehouse.count_where.format(offends)], 'over': scan.shares, 'offends': offends,
    'measure': dbt_odcs._measure_held_rows, 'judge': dbt_odcs._judge_error_rate, 'service_level': true,
    'clauses': counted | map(attribute='id') | list if labels else none, 'has_checks': counted | length > 0,
    'is_rule': counted | selectattr('is_rule') | list,
  }) %}
{% endmacro %}


{#- The gate counts the rows that this build holds. A test on its own counts those in the quarantine table. -#}
{% macro _measure_held_rows(plan, values) %}
  {% set scan, job, held = plan.scan, plan.scan.given.job, [] %}
  {% if job %}
    {% set counts = job.counts or [] %}
  {% else %}
    {% set node, counts = scan.subject.node, [] %}
    {% set is_gated = node.resource_type == 'model' and not node.expectation and dbt_odcs._gate_hook(node) %}
    {% set found = dbt_odcs._find_side_table(dbt_odcs._job(node, dbt_odcs._table_of(node)), 'quarantine') if is_gated %}
    {% set sql = 'select odcs_clauses, count(*) as row_count from ' ~ dbt_odcs._union(([found.table], [scan.recent]))
      ~ ' group by 1'
      if found and found.has_rows %}
    {% for clauses, count in (run_query(sql).rows if sql else []) %}
      {% do counts.append({'clauses': clauses, 'rows': count | int}) %}
    {% endfor %}
  {% endif %}
  {% for count in counts if count.clauses %}
    {% do held.append(count.rows) if plan.clauses is none
      or count.clauses.split(', ') | select('in', plan.clauses) | list %}
  {% endfor %}
  {% do return([values[0] + counts | selectattr('clauses') | sum(attribute='rows'), values[1] + held | sum]) %}
{% endmacro %}


{% macro _judge_error_rate(plan, values) %}
  {% set rows, failing = values | map('int') %}
  {% if not (plan.has_checks or failing) %}
    {% do return(dbt_odcs._skipped('no row check counts towards it').verdict) %}
  {% endif %}
  {% set limit = plan.check.value | string | replace('%', '') | trim %}
  {% set verdict = dbt_odcs._judge_number({'mustBeLessOrEqualTo': limit}, failing * 100, rows or 1, '%') %}
  {% do return(dict(verdict, unit='percent', offenders=failing,
    message=verdict.shown ~ ' of the rows fail a row check' ~ (' on ' ~ plan.label if plan.label) ~ verdict.message)) %}
{% endmacro %}
