{#- Promises about change: `transitions`, `immutable` and `deletes`. They compare the staged rows with the published
    ones by `key`, and share one join. -#}
{% macro _plan_change(scan, check, values) %}
  {% if not check.key %}
    {% do exceptions.raise_compiler_error('The check `' ~ check.check ~ '` needs a `key`, a list of columns') %}
  {% endif %}
  {% if not scan.given.job %}{% do return(dbt_odcs._compared_earlier(scan, check)) %}{% endif %}
  {% set join = scan.get('comparison') or scan.setdefault('comparison', dbt_odcs._comparison(scan, check.key)) %}
  {% set promise = {
    'transitions': 'only the listed transitions', 'immutable': 'that it never changes',
      'deletes': 'that none is deleted',
  }[check.check] %}
  {% set plan = dbt_odcs._unchecked(join.problem) if join.problem
    else dbt_odcs._plan_deletes(scan, join) if check.check == 'deletes'
    else dbt_odcs._plan_changed_value(scan, check, values[0], join) %}
  {% do return(dict({'compares': true, 'promise': promise, 'aggregates': [], 'judge': dbt_odcs._judge_change},
    **plan)) %}
{% endmacro %}


{#- Returns the result that the gate found earlier in this run, because only the gate can compare with the old table. If
    the gate did not run, the test records nothing, so that the last build's result still counts. -#}
{% macro _compared_earlier(scan, check) %}
  {% set found = dbt_odcs._cache().get('compared', {}).get(scan.subject.id, {}).get(dbt_odcs._clause_id(check)) %}
  {% set skipped = {'status': 'skipped', 'message': 'only the gate can compare a build with the published table'} %}
  {% do return({'verdict': found or skipped, 'compares': true, 'is_left_to_gate': not found}) %}
{% endmacro %}


{% macro _gate_is_on(node) %}
  {% set mode = dbt_odcs._facts(node).get('on_violation') or dbt_odcs._setting('on_violation', 'fail') %}
  {% do return(mode != 'fail' and dbt_odcs._gate_hook(node)) %}
{% endmacro %}


{#- Plans `transitions` or `immutable`. An old value that is null may become anything. -#}
{% macro _plan_changed_value(scan, check, new, join) %}
  {% set warehouse, old = scan.warehouse, join.old_values.get(new.label) %}
  {% if not old or new.name | lower in join.unchanged %}{% do return({}) %}{% endif %}
  {% set pair = dbt_odcs._comparable_pair(warehouse, new, old) %}
  {% set allowed = [] %}
  {% for move in check.moves or [] %}
    {% do allowed.append('(' ~ dbt_odcs._is_one_of(warehouse, old, [move['from']])
      ~ ' and ' ~ dbt_odcs._is_one_of(warehouse, new, move.to) ~ ')') %}
  {% endfor %}
  {% set offends = old.sql ~ ' is not null and (' ~ pair | join(' is distinct from ') ~ ')'
    ~ (' and not coalesce(' ~ allowed | join(' or ') ~ ', false)' if allowed) %}
  {% set counted = 'odcs_is_promised = 1 and ' ~ offends %}
  {% do return({
    'aggregates': [warehouse.count_where.format(counted)], 'over': join.over, 'counted': counted,
    'measure': dbt_odcs._measure_moves if check.check == 'transitions' else none,
    'offends': offends, 'joined': join.joined, 'can_hold': true, 'shown_rows': join.new_rows,
    'old_values': {new.name: [dict(old, label=new.label)]},
  }) %}
{% endmacro %}


{#- Plans `deletes`. A breach always blocks the build, as there is no new row to hold. -#}
{% macro _plan_deletes(scan, join) %}
  {% if scan.is_sample %}{% do return(dbt_odcs._skipped('a sample says nothing of the whole table')) %}{% endif %}
  {% if not join.deleted_rows %}{% do return({}) %}{% endif %}
  {% set is_deleted = 'odcs_is_new is null and ' ~ join.alias ~ '.odcs_was_promised = 1' %}
  {% do return({
    'aggregates': [scan.warehouse.count_where.format(is_deleted)], 'over': join.over,
    'offends': none if scan.given.job.batch else '1 = 1', 'shown_rows': join.deleted_rows,
  }) %}
{% endmacro %}


{#- Measures the number of bad rows, and then the three most common transitions, unless the column is sensitive. -#}
{% macro _measure_moves(plan, values) %}
  {% set warehouse, new = plan.scan.warehouse, plan.columns[0] %}
  {% if not values[0] or plan.check.sensitive or dbt_odcs._sensitive_columns(plan.scan.subject.node, [new.name]) %}
    {% do return(values) %}
  {% endif %}
  {% set sql -%}
    select old_value, new_value, count(*) as row_count
    from (
      select {{ dbt_odcs._as_text(warehouse, plan.old_values[new.name][0]) }} as old_value,
        {{ dbt_odcs._as_text(warehouse, new) }} as new_value
      from {{ plan.over }} where {{ plan.counted }}
    ) as moves
    group by 1, 2 order by 3 desc, 1, 2 limit 3
  {%- endset %}
  {% do return(values + [run_query(sql).rows | list]) %}
{% endmacro %}


{% macro _judge_change(plan, values) %}
  {% set count, kind, phrases = (values[0] if values else 0) | int, plan.check.check, [] %}
  {% set moves = values[1] or [] %}
  {% for old, new, rows in moves %}
    {% do phrases.append(('from ' ~ (old | string)[:40] ~ ' to ' ~ ('null' if new is none else (new | string)[:40]),
      rows | int)) %}
  {% endfor %}
  {% set rest = count - phrases | map('last') | list | sum %}
  {% do phrases.append(('in other ways' if moves else 'in a way that is not allowed', rest)) if rest %}
  {% set parts = [] %}
  {% for words, rows in phrases %}
    {% do parts.append(words ~ ' in ' ~ rows ~ (' row' if rows == 1 else ' rows')) %}
  {% endfor %}
  {% set found = plan.label ~ ' moved ' ~ parts | join(' and ') if kind == 'transitions'
    else plan.label ~ ' changed in ' ~ count ~ (' row' if count == 1 else ' rows') if kind == 'immutable'
    else count ~ (' published row is' if count == 1 else ' published rows are') ~ ' missing' %}
  {% do return({
    'status': 'fail' if count else 'pass', 'measured': count, 'offenders': count, 'unit': 'rows',
    'limit': plan.promise, 'limit_value': 0, 'message': found ~ ', the contract promises ' ~ plan.promise,
  }) %}
{% endmacro %}
