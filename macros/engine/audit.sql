{#- The one path from rows to verdicts, for tests, the gate and show_rows: plan, measure, judge.
    `rows` is a table or a stage (rows.sql), and `specs` are the arguments of tests (specs.sql).
    It gives a plan for each check, with its `result` record. -#}
{% macro _audit(subject, rows, specs) %}
  {% set plans = dbt_odcs._plans(subject, rows, specs) %}
  {% for plan, values in zip(plans, dbt_odcs._measure(plans)) %}
    {% do plan.update(result=dbt_odcs._judge(plan, values)) %}
  {% endfor %}
  {% do return(plans) %}
{% endmacro %}


{% macro _plans(subject, rows, specs) %}
  {% set now = modules.datetime.datetime.now(modules.pytz.utc) %}
  {% set kinds, plans = dbt_odcs._kinds(), [] %}
  {% for spec in specs %}
    {% set scan = dbt_odcs._scan(subject, rows, spec, now) %}
    {% for check in spec.checks %}
      {% set grain, planner = dbt_odcs._kind(kinds, check) %}
      {% do plans.append(dbt_odcs._plan(scan, check, grain, planner)) %}
    {% endfor %}
  {% endfor %}
  {% do return(plans) %}
{% endmacro %}


{#- A plan has a `verdict` already, or it has
      aggregates   what to measure, `over` which rows
      measure      a macro for what aggregates cannot tell, if any
      judge        a macro that turns the values into a verdict, with no query
      offends      SQL that is true for a row at fault, perhaps after a `joined` table -#}
{% macro _plan(scan, check, grain, planner) %}
  {% set values = [] %}
  {% for column in check.columns or ([check.column] if check.column else []) %}
    {% do values.append(scan.known.get(column | string) or dbt_odcs._value(scan, column)) %}
  {% endfor %}
  {% set lost = values | selectattr('problem') | first %}

  {% if not scan.warehouse.json and dbt_odcs._reads_nested_data(check, values) %}
    {% set plan = dbt_odcs._skipped('nested data is not checked on ' ~ target.type) %}
  {% elif lost %}
    {% set plan = dbt_odcs._unchecked(lost.problem) %}
  {% elif scan.is_sample and (grain == 'table' or check.check == 'relationship') %}
    {% set plan = dbt_odcs._skipped('a sample says nothing of the whole table') %}
  {% else %}
    {% set plan = planner(scan, check, values) %}
  {% endif %}

  {% do return(dict({
    'scan': scan,
    'check': check,
    'id': check.id or dbt_odcs._clause_id(check),
    'label': values | map(attribute='label') | join(','),
    'grain': grain,
    'over': scan.table if grain == 'table' else scan.rows,
  }, **plan)) %}
{% endmacro %}


{% macro _clause_id(check) %}
  {% if check.id %}{% do return(check.id) %}{% endif %}
  {% set labels = [] %}
  {% for column in check.columns or [check.column] if column and check.check != 'primaryKey' %}
    {% do labels.append(column if column is string else dbt_odcs._column_label(column)) %}
  {% endfor %}
  {% do return((labels | join(',') ~ '.' if labels else '') ~ check.check) %}
{% endmacro %}


{#- A check that cannot run is a breach of its own, so that it neither passes nor hides the others. -#}
{% macro _unchecked(problem) %}
  {% do return({'verdict': {'status': 'fail', 'message': problem ~ ', so this cannot be checked'}}) %}
{% endmacro %}


{% macro _skipped(reason) %}
  {% do return({'verdict': {'status': 'skipped', 'message': reason}}) %}
{% endmacro %}
