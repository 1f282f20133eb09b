{#- Plans the checks that look at one value at a time. A kind's macro takes `(warehouse, value, check)`, and returns
      holds      SQL that is true where a value keeps the promise; none if the check does not fit the type
      breach     what is wrong with a value, in words. The count of rows follows, or replaces `{rows}`
      promise    what was promised
      is_text    true if it reads text as text, and so never finds a value unreadable
    In place of `holds` it may return `offends`, for a failing row, and the aggregate that gives their `total`. -#}
{% macro _plan_row_checks(scan, plans) %}
  {% set warehouse, rules = scan.warehouse, [] %}
  {% for plan in plans %}
    {% set check = plan.check %}
    {% if 'value' not in check and check.check not in ('required', 'uniqueItems') %}
      {% do exceptions.raise_compiler_error('The check `' ~ check.check ~ '` needs a `value`') %}
    {% endif %}
    {% do rules.append((plan.columns[0], dbt_odcs[plan.planner](warehouse, plan.columns[0], check))) %}
  {% endfor %}

  {% for plan, pair, failing in zip(plans, rules, dbt_odcs._failing(warehouse, rules)) %}
    {% set value, rule = pair %}
    {% set is_rounded = rule.holds and value.name in scan.given.selected %}
    {% set offends = failing ~ dbt_odcs._or_before_rounding(plan) if is_rounded else failing %}
    {% do plan.update({
      'aggregates': [rule.total or warehouse.count_where.format(offends)], 'offends': offends, 'can_hold': true,
      'judge': dbt_odcs._judge_rows, 'breach': rule.breach, 'promise': rule.promise,
    } if offends else rule if rule.verdict
      else dbt_odcs._unchecked(value.label ~ ' has the type ' ~ (value.type.text or value.type.family))) %}
  {% endfor %}
{% endmacro %}


{#- For each pair of a value and a rule, returns SQL that is true for a failing row. Text or JSON that cannot be read as
    the rule's type becomes null, and that counts as a breach too. -#}
{% macro _failing(warehouse, rules) %}
  {% set conditions = [] %}
  {% for value, rule in rules %}
    {% set family = value.type.family %}
    {% if not rule.holds %}
      {% set fails = rule.offends %}
    {% elif family == 'json' or (family == 'text' and not rule.is_text) %}
      {% set fails = value.sql ~ ' is not null and not coalesce(' ~ rule.holds ~ ', false)' %}
    {% elif family in ('array', 'map', 'struct', 'other') %}
      {% set fails = value.sql ~ ' is not null and not (' ~ rule.holds ~ ')' %}
    {% else %}
      {% set fails = 'not (' ~ rule.holds ~ ')' %}
    {% endif %}
    {% do conditions.append(dbt_odcs._in_any(warehouse, value, fails) if value.loops and rule.holds else fails) %}
  {% endfor %}
  {% do return(conditions) %}
{% endmacro %}


{#- Also checks a staged value as the model selected it. Rounding must not hide a breach: -0.004 becomes 0.00. -#}
{% macro _or_before_rounding(plan) %}
  {% set scan, column = plan.scan, plan.check.column %}
  {% set selected = scan.given.selected[plan.columns[0].name] %}
  {% set path = [selected.name] + ([] if column is string else column[1:]) %}
  {% set value = dbt_odcs._value(scan, path, {selected.name: selected.type}) %}
  {% set rule = {} if value.problem else dbt_odcs[plan.planner](scan.warehouse, value, plan.check) %}
  {% do return(' or ' ~ dbt_odcs._failing(scan.warehouse, [(value, rule)])[0] if rule.holds else '') %}
{% endmacro %}


{#- The plan of a check that allows no failing row, where `count` is the aggregate that counts them. -#}
{% macro _allows_no_bad_row(count, offends, breach, promise) %}
  {% do return({
    'aggregates': [count], 'judge': dbt_odcs._judge_rows, 'offends': offends, 'can_hold': true,
    'breach': breach, 'promise': promise,
  }) %}
{% endmacro %}
