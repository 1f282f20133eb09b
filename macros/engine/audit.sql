{#- Checks rows against tests' arguments, for the tests, the gate and show_rows: plan, measure, judge.
    `rows` is a table or a stage (rows.sql), and `specs` are the arguments (specs.sql).
    It returns a plan for each check, with its `result` record.

    dbt compiles each macro at its first call, and every call is slow. So each step takes a list, and whatever only a
    breach or a rare case needs is in a macro of its own. -#}
{% macro _audit(subject, rows, specs) %}
  {% set plans = dbt_odcs._plans(subject, rows, specs) %}
  {% for plan, result in zip(plans, dbt_odcs._judge(subject, plans, dbt_odcs._measure(plans))) %}
    {% do plan.update(result=result) %}
  {% endfor %}
  {% do return(plans) %}
{% endmacro %}


{#- Makes a plan for each check. A plan either has its `verdict` already, or has these keys:
      aggregates   what to measure, `over` which rows
      measure      a macro for what aggregates cannot tell, if any
      judge        a macro that turns the values into a verdict, with no query
      offends      SQL that is true for a failing row, perhaps after a `joined` table
      can_hold     true if holding the failing rows satisfies the check -#}
{% macro _plans(subject, rows, specs) %}
  {% set now, kinds, plans = modules.datetime.datetime.now(modules.pytz.utc), dbt_odcs._kinds(), [] %}
  {% for spec in specs %}
    {% set scan, row_checks = dbt_odcs._scan(subject, rows, spec, spec.now or now), [] %}
    {% for plan in dbt_odcs._new_plans(scan, kinds) %}
      {% set may_not_run = plan.problem or scan.is_sample or not scan.warehouse.json %}
      {% set outcome = may_not_run and dbt_odcs._why_not_run(plan) %}
      {% if outcome or plan.planner.startswith('_plan_') %}
        {% do plan.update(outcome or dbt_odcs[plan.planner](scan, plan.check, plan.columns)) %}
      {% else %}
        {% do row_checks.append(plan) %}
      {% endif %}
      {% do plans.append(plan) %}
    {% endfor %}
    {% do dbt_odcs._plan_row_checks(scan, row_checks) if row_checks %}
  {% endfor %}
  {% do return(plans) %}
{% endmacro %}


{#- What the plans of all kinds have in common. `columns` are the check's own, as `_values` gives them. -#}
{% macro _new_plans(scan, kinds) %}
  {% set checks, plans = scan.spec.checks, [] %}
  {% set names = dbt_odcs._columns_of(checks) %}
  {% for check, id, columns in zip(checks, dbt_odcs._clause_ids_of(checks), dbt_odcs._values(scan, names)) %}
    {% set grain, planner, keys = kinds.get(check.check) or ('row', '_check_' ~ check.check, kinds.required[2]) %}
    {% if check | reject('in', keys + ['check', 'column', 'id', 'severity']) | list or not dbt_odcs[planner]
       or not (columns or check.check in ('rowCount', 'rowCountChange', 'sql', 'rowRule', 'deletes', 'errorRate',
         'rowCount.anomaly')) %}
      {% do dbt_odcs._refuse_check(kinds, check, keys) %}
    {% endif %}
    {% do plans.append({
      'scan': scan, 'check': check, 'id': id, 'grain': grain, 'planner': planner, 'columns': columns,
      'label': columns | map(attribute='label') | join(','),
      'problem': columns | map(attribute='problem') | select | first,
      'over': scan.table if grain == 'table' else scan.rows,
    }) %}
  {% endfor %}
  {% do return(plans) %}
{% endmacro %}


{#- The verdict of a check that cannot run here, or none. -#}
{% macro _why_not_run(plan) %}
  {% if not plan.scan.warehouse.json and dbt_odcs._reads_nested_data(plan.check, plan.columns) %}
    {% do return(dbt_odcs._skipped('nested data is not checked on ' ~ target.type)) %}
  {% elif plan.problem %}
    {% do return(dbt_odcs._unchecked(plan.problem)) %}
  {% elif plan.scan.is_sample and (plan.grain == 'table' or plan.check.check == 'relationship') %}
    {% do return(dbt_odcs._skipped('a sample says nothing of the whole table')) %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}


{#- Returns the plan of a check that cannot run. It fails on its own, so that it neither passes nor hides other
    results. -#}
{% macro _unchecked(problem) %}
  {% do return({'verdict': {'status': 'fail', 'message': problem ~ ', so this cannot be checked'}}) %}
{% endmacro %}


{% macro _skipped(reason) %}
  {% do return({'verdict': {'status': 'skipped', 'message': reason}}) %}
{% endmacro %}
