{#- A row rule counts the rows where its `condition` is true. With `mustBe: 0` it is a row check, and else a metric.
    The comment names the rule wherever a warehouse quotes the SQL in an error. -#}
{% macro _plan_row_rule(scan, check, values) %}
  {% if not check.condition %}
    {% do exceptions.raise_compiler_error('The check `rowRule` needs a `condition`') %}
  {% endif %}
  {% set condition = check.condition | replace('{property}', values[0].sql) if values else check.condition %}
  {% set name = modules.re.sub('[^\\w.-]', '_', check.id | string if check.id else 'rowRule') %}
  {% do return(dict(dbt_odcs._metric(scan, check, none, '(/* ' ~ name ~ ' */ ' ~ condition ~ '\n)'), is_rule=true)) %}
{% endmacro %}


{% macro _row_rule_finding(plan, count) %}
  {% set parts = [] %}
  {% for part in modules.re.findall("'[^']*'|--.*|[^'-]+|.", plan.check.condition) if not part.startswith('--') %}
    {% do parts.append(part) %}
  {% endfor %}
  {% set words = (parts | join | replace('{property}', plan.label)).split() | join(' ') %}
  {% do return(count ~ (' row matches `' if count == 1 else ' rows match `')
    ~ (words[:97] ~ '...' if words | length > 100 else words) ~ '`'
    ~ (' (' ~ plan.check.description ~ ')' if plan.check.description)) %}
{% endmacro %}


{#- The version of `_aggregate` for a scan that has row rules. If the warehouse rejects the query, the faulty rules
    fail, and the other checks are measured without them. dbt v2 cannot catch an error, so there the node fails with the
    warehouse's error. -#}
{% macro _aggregate_with_rules(plans, source) %}
  {% set trial = {'plans': plans, 'source': source, 'values': {}} %}
  {% if dbt_odcs._can_measure(trial) %}{% do return(trial['values']) %}{% endif %}
  {% set rules = plans | selectattr('is_rule') | list %}
  {% set is_in_build = model and model.resource_type in ('model', 'seed', 'snapshot') %}
  {% do dbt_odcs._refuse_rules_in_build(rules, source) if is_in_build %}

  {#- This raises any error that does not come from a rule. #}
  {% set others = plans | rejectattr('is_rule') | list + [{'scan': plans[0].scan, 'aggregates': ['count(*)']}] %}
  {% do dbt_odcs._measure_trial(dict(trial, plans=others)) %}
  {% for plan in dbt_odcs._rejected_rules(dict(trial, plans=rules)) %}
    {% do plan.update(aggregates=[], verdict={'status': 'fail', 'could_not_run': true, 'message':
      "the warehouse rejects this rule's SQL, so it cannot be checked. The error is in logs/dbt.log"}) %}
  {% endfor %}
  {% do return(trial['values']) %}
{% endmacro %}


{#- A trial has `plans`, their `source`, and the `values` that are measured so far. -#}
{% macro _can_measure(trial) %}
  {% if dbt_odcs._succeeds(dbt_odcs._measure_trial, trial) %}{% do return(true) %}{% endif %}
  {% set recover = trial.plans[0].scan.warehouse.after_error %}
  {% do adapter.execute(recover) if recover %}
  {% do return(false) %}
{% endmacro %}


{% macro _measure_trial(trial) %}
  {% do trial['values'].update(dbt_odcs._aggregate_plans(trial.plans, trial.source)) %}
{% endmacro %}


{#- Finds the rules that the warehouse rejects by bisection, and returns them. It measures the others. -#}
{% macro _rejected_rules(trial) %}
  {% set plans, middle = trial.plans, trial.plans | length // 2 %}
  {% if dbt_odcs._can_measure(trial) %}{% do return([]) %}{% endif %}
  {% do return(plans if not middle else dbt_odcs._rejected_rules(dict(trial, plans=plans[:middle]))
    + dbt_odcs._rejected_rules(dict(trial, plans=plans[middle:]))) %}
{% endmacro %}


{#- Fails a build with an error that names the rejected rules, whatever their severity. The build cannot continue,
    because the warehouse's error may have rolled it back. If that dropped the stage too, the rules are tried on the
    model's SQL. -#}
{% macro _refuse_rules_in_build(rules, staged) %}
  {% set source = '(\n' ~ compiled_code ~ '\n) as odcs_scanned' if rules[0].scan.warehouse.transactions else staged %}
  {% set trial = {'plans': [{'scan': rules[0].scan, 'aggregates': ['count(*)']}], 'source': source, 'values': {}} %}
  {% set can_read = dbt_odcs._can_measure(trial) %}
  {% set rejected = dbt_odcs._rejected_rules(dict(trial, plans=rules)) if can_read else [] %}
  {% set ids = (rejected or rules) | map(attribute='id') | join(', ') %}
  {% do exceptions.raise_compiler_error(dbt_odcs._one_line(
    'Not published: the warehouse rejects ' ~ ('the SQL of' if rejected else 'the audit, which includes')
    ~ (' the rules ' if (rejected or rules)[1:] else ' the rule ') ~ ids ~ '. The error is in logs/dbt.log. '
    ~ 'A rule must run on every row, bad ones too: divide by nullif(x, 0), for example.')) %}
{% endmacro %}
