{#- The freshness clauses of those nodes whose rows change only when dbt builds something, each with the status that it
    gets once its table is overdue. -#}
{% macro _aging_clauses(ids) %}
  {% set rows, all_warn = [], dbt_odcs._setting('service_levels') == 'warn' %}
  {% for id in ids if id in graph.nodes %}
    {% for test in dbt_odcs._tests_of(graph.nodes[id])
         if test.test_metadata.name == 'freshness' and test.recorded_as == id and dbt_odcs._ages(id) %}
      {% set given = test.test_metadata.kwargs.get('arguments') or test.test_metadata.kwargs %}
      {% set warns = all_warn or not (given.error_after or given.deadline) or test.config.severity | lower == 'warn' %}
      {% set clause = dbt_odcs._clauses_of_test(test) | first %}
      {% do rows.append({'node_id': id, 'clause': clause, 'overdue': 'warn' if warns else 'fail'}) %}
    {% endfor %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{#- Whether a node's data gets older until dbt rebuilds it. That is true of a table, and of a view that reads only
    tables of this project. It is not true of a source, which changes without dbt. -#}
{% macro _ages(id) %}
  {% set above = [id] %}
  {% for each in above %}
    {% set node = graph.nodes.get(each) %}
    {% set kind = node.config.materialized if node and node.get('original_file_path') %}
    {% if kind in ('view', 'ephemeral') and node.depends_on.nodes %}
      {% do above.extend(node.depends_on.nodes | reject('in', above) | list) %}
    {% elif kind not in ('table', 'incremental', 'seed', 'snapshot') %}
      {{ return(false) }}
    {% endif %}
  {% endfor %}
  {{ return(true) }}
{% endmacro %}


{#- Selects the recorded results, and the age of each table that was not rebuilt. A build that publishes nothing runs
    no freshness test, so it gets a row with the stage `aged`, carried forward from the last measurement. The present
    gets such a row too, if no run has tried the model for a whole promised period, or if a deadline has passed.
    `began_at` is when the table passed its limit.
      recorded   the `from` and `where` of the results
      aging      a select of `_aging_clauses`, or none
      of_aging   a condition that is true for their nodes -#}
{% macro _with_aged_results(recorded, aging, of_aging) %}
  {% set types = dbt_odcs._history_templates() %}
  {% set columns = dbt_odcs._history_columns() | reject('eq', 'failed_parents') | list %}
  select {{ columns | join(', ') }}, checked_at as measured_at, checked_at as began_at {{ recorded }}
  {% if aging %}
    {% set age = 'fresh.measured + ' ~ dbt.datediff('fresh.checked_at', 'builds.checked_at', 'second') %}
    {% set is_late = age ~ ' > fresh.limit_value and fresh.tolerated is null' %}
    {% set spare = 'cast(floor(fresh.limit_value - fresh.measured) as ' ~ types.integer ~ ')' %}
    {% set due = types.plus_seconds.format(spare, 'fresh.checked_at') if types.plus_seconds
      else dbt.dateadd('second', spare, 'fresh.checked_at') %}
    {% set message = dbt.concat(['fresh.column_name', "' is overdue, the contract promises '", 'fresh.promised']) %}
    {% set carried = {
      'invocation_id': 'builds.invocation_id', 'checked_at': 'builds.checked_at', 'stage': "'aged'", 'measured': age,
      'status': 'case when ' ~ is_late ~ ' then aging.overdue else fresh.status end',
      'message': 'case when ' ~ is_late ~ ' then ' ~ message ~ ' else fresh.message end',
    } %}
    {% set rows = recorded ~ ' and ' ~ of_aging %}
    {% set is_measured = "check_type = 'freshness' and measured is not null" %}
    {% set is_build = "clause in ('dbt.build', 'dbt.parent')" %}
    {% set publishes = is_build ~ " and (status = 'pass' or (status = 'fail' and stage <> 'blocked'))" %}
    {% set order = "checked_at, case when clause = 'dbt.build' then 1 else 0 end" %}
    {% set so_far = 'over (partition by node_id order by ' ~ order ~ ' rows unbounded preceding)' %}
    {% set idle = dbt.datediff('builds.tried_at', 'builds.checked_at', 'second') %}
  union all
  select {% for name in columns %}{{ carried.get(name, 'fresh.' ~ name) }}, {% endfor %}fresh.checked_at,
    case when fresh.measured <= fresh.limit_value then cast({{ due }} as {{ types.timestamp }})
      else builds.checked_at end
  from (
    select node_id, clause, stage, invocation_id, checked_at,
      lag(checked_at) over (partition by node_id order by checked_at) as tried_at,
      max(case when {{ is_measured }} then checked_at end) {{ so_far }} as measured_at,
      max(case when {{ publishes }} then checked_at end) {{ so_far }} as published_at
    from (
      select node_id, clause, check_type, stage, status, measured, invocation_id, checked_at
      {{ rows }} and (check_type = 'freshness' or {{ is_build }})
      union all
      select node_id, 'dbt.build', 'build', 'now', 'skipped', null, null, {{ types.utc_now }}
        {{ rows }} group by node_id
    ) as events
  ) as builds
  join (select * {{ rows }} and {{ is_measured }}) as fresh
    on fresh.node_id = builds.node_id and fresh.checked_at = builds.measured_at
  join ({{ aging }}) as aging on aging.node_id = fresh.node_id and aging.clause = fresh.clause
  where builds.clause = 'dbt.build' and builds.checked_at > builds.measured_at
    and (builds.published_at is null or builds.published_at <= builds.measured_at)
    and (builds.stage <> 'now' or {{ idle }} > fresh.limit_value
      or (fresh.promised like 'new data by %' and {{ is_late }}))
  {% endif %}
{% endmacro %}
