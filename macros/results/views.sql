{#- The SQL that the views and the report's copy share. report/history.py applies its rules to later results.
    First, what the views read: the results of the clauses that exist now. `render()` keeps --empty from emptying a view.
    `with_edits` marks those whose clause has other arguments now. A view that would be too long lists only nodes. -#}
{% macro _current_results(table, with_edits=false) %}
  {% if not execute %}{{ return('') }}{% endif %}
  {% set sql = dbt_odcs._listed_results(table, ['clauses', 'terms'] if with_edits else ['clauses']) %}
  {% if sql | length <= dbt_odcs._history_templates().longest_view %}{{ return(sql) }}{% endif %}
  {% if with_edits %}
    {% do print('dbt_odcs: a view on ' ~ target.type ~ " cannot list all of the project's clauses, so the history views keep "
      ~ 'removed and edited ones as they last stood. `dbt-odcs report` does not.') %}
  {% endif %}
  {{ return(dbt_odcs._listed_results(table, [])) }}
{% endmacro %}


{% macro _listed_results(table, listed) %}
  {% set current = dbt_odcs._current_clauses() %}
  {% set is_current = dbt.position(dbt.concat(["'|'", 'known.clause', "'|'"]), 'checked.clauses') ~ ' > 0' %}
  {% set aging = dbt_odcs._aging_clauses(current | map(attribute='node_id')) %}
  {% set is_newer = 'measured_at >= ' ~ dbt_odcs._utc_literal(modules.datetime.datetime.now(modules.pytz.utc)) %}
  select known.*,
    {%- if 'terms' in listed %}
    checked.terms <> '' and terms_hash <> 'hand-written' and not {{ is_newer }}
      and {{ dbt.position('substring(terms_hash, 1, 6)', 'checked.terms') }} = 0
    {%- else %} false
    {%- endif %} as is_edited
  from ({{ dbt_odcs._results_of(table.render(), '1 = 1', aging, until_now=true) }}) as known
  left join ({{ dbt_odcs._literal_rows(dict.fromkeys(['node_id'] + listed, 'text'), current) }}) as checked
    on checked.node_id = known.node_id
  where {{ is_current if listed else 'checked.node_id is not null' }} or {{ is_newer }}
{% endmacro %}


{#- This target's `wanted` results. A build that publishes nothing has no freshness test, though its table ages: each such
    build gets a row of stage `aged`, from the last measurement. `began_at` is when the table passed its limit.
    With `until_now`, so does the present, where no run has tried the model for a whole promised period. -#}
{% macro _results_of(table, wanted, aging, until_now=false) %}
  {% set types = dbt_odcs._history_templates() %}
  {% set columns = dbt_odcs._history_columns() | reject('eq', 'failed_parents') | list %}
  {% set own -%}
    from {{ table }} as recorded where format_version = {{ dbt_odcs._history_format() }} and {{ dbt_odcs._of_this_target() }}
  {%- endset %}
  select {{ columns | join(', ') }}, checked_at as measured_at, checked_at as began_at {{ own }} and ({{ wanted }})
  {% if aging %}
    {% set age = 'fresh.measured + ' ~ dbt.datediff('fresh.checked_at', 'builds.checked_at', 'second') %}
    {% set is_late = age ~ ' > fresh.limit_value and fresh.tolerated is null' %}
    {% set spare = 'cast(floor(fresh.limit_value - fresh.measured) as ' ~ types.integer ~ ')' %}
    {% set due = types.plus_seconds.format(spare, 'fresh.checked_at') if types.plus_seconds else dbt.dateadd('second', spare, 'fresh.checked_at') %}
    {% set message = dbt.concat(['fresh.column_name', "' is overdue, the contract promises '", 'fresh.promised']) %}
    {% set carried = {
      'invocation_id': 'builds.invocation_id', 'checked_at': 'builds.checked_at', 'stage': "'aged'", 'measured': age,
      'status': 'case when ' ~ is_late ~ ' then aging.overdue else fresh.status end',
      'message': 'case when ' ~ is_late ~ ' then ' ~ message ~ ' else fresh.message end',
    } %}
    {% set of_aging = own ~ ' and ' ~ dbt_odcs._equals_any('node_id', aging | map(attribute='node_id') | unique(case_sensitive=true)) %}
    {% set is_measured = "check_type = 'freshness' and measured is not null" %}
    {% set so_far = "over (partition by node_id order by checked_at, case when clause = 'dbt.build' then 1 else 0 end rows unbounded preceding)" %}
  union all
  select {% for name in columns %}{{ carried.get(name, 'fresh.' ~ name) }}, {% endfor %}fresh.checked_at,
    case when fresh.measured <= fresh.limit_value then cast({{ due }} as {{ types.timestamp }}) else builds.checked_at end
  from (
    select node_id, clause, stage, invocation_id, checked_at, lag(checked_at) over (partition by node_id order by checked_at) as tried_at,
      max(case when {{ is_measured }} then checked_at end) {{ so_far }} as measured_at,
      max(case when clause = 'dbt.build' and (status = 'pass' or (status = 'fail' and stage <> 'blocked')) then checked_at end) {{ so_far }} as published_at
    from (
      select node_id, clause, check_type, stage, status, measured, invocation_id, checked_at
      {{ of_aging }} and (check_type = 'freshness' or clause = 'dbt.build')
      {%- if until_now %}
      union all
      select node_id, 'dbt.build', 'build', 'now', 'skipped', null, null, {{ types.utc_now }} {{ of_aging }} group by node_id
      {%- endif %}
    ) as events
  ) as builds
  join (select * {{ of_aging }} and {{ is_measured }}) as fresh on fresh.node_id = builds.node_id and fresh.checked_at = builds.measured_at
  join ({{ dbt_odcs._literal_rows({'node_id': 'text', 'clause': 'text', 'overdue': 'text'}, aging) }}) as aging
    on aging.node_id = fresh.node_id and aging.clause = fresh.clause
  where builds.clause = 'dbt.build' and builds.checked_at > builds.measured_at
    and (builds.published_at is null or builds.published_at <= builds.measured_at)
    and (builds.stage <> 'now' or {{ dbt.datediff('builds.tried_at', 'builds.checked_at', 'second') }} > fresh.limit_value)
  {% endif %}
{% endmacro %}


{#- Nobody read the rows of a blocked build, so they spend no budget. `dbt run` and a later `dbt test` judge one build
    twice, so the gate's row gives way to a test that agrees. `latest` names columns to take from the newest row. -#}
{% macro _compliance_counts(results, since, latest=[]) %}
  {% set by_time = 'over (partition by node_id, clause order by checked_at)' %}
  select node_id, clause,
    {%- for name in latest %}
    max(case when next_stage is null then {{ name }} end) as {{ name }},
    {%- endfor %}
    count(case when stage <> 'blocked' then 1 end) as checks,
    count(case when stage <> 'blocked' and status <> 'pass' and (status <> 'warn' or check_type <> 'freshness' or measured is null or measured > limit_value) then 1 end) as breaches,
    count(case when stage = 'blocked' and status = 'fail' then 1 end) as blocked_builds
  from (
    select results.*, lead(stage) {{ by_time }} as next_stage, lead(status) {{ by_time }} as next_status
    from ({{ results }}) as results
    where check_type in ('freshness', 'completeness', 'arrived', 'retention') and checked_at >= {{ since }}
  ) as in_window
  where not (stage = 'gate' and coalesce(next_stage = 'test' and next_status = status, false))
  group by node_id, clause
{% endmacro %}


{#- An incident is a streak of breaches, and the pass that ends it. A pass in a blocked build mends nothing, as its rows
    were not published. Nor does a test of the old rows while builds are stuck, unless those rows had the breach.
    `first` names columns to take from its first row. -#}
{% macro _incidents(results, first=[]) %}
  {% set of_node = 'over (partition by node_id order by checked_at rows unbounded preceding)' %}
  select node_id, clause,
    {%- for name in first %}
    max(case when step = 1 then {{ name }} end) as {{ name }},
    {%- endfor %}
    min(case when kept = 0 then began_at end) as started_at,
    max(case when kept = 1 then checked_at end) as recovered_at,
    min(case when status = 'fail' and stage <> 'blocked' and clause <> 'dbt.build' then began_at end) as reached_readers_at,
    count(case when kept = 0 then 1 end) as failed_runs,
    count(case when kept = 0 and stage = 'blocked' then 1 end) as blocked_runs
  from (
    select episodes.*{{ ', row_number() over (partition by node_id, clause, episode order by checked_at) as step' if first }}
    from (
      select verdicts.*, sum(kept) over (partition by node_id, clause order by checked_at rows unbounded preceding) - kept as episode
      from (
        select results.*, case when status in ('fail', 'error') then 0 else 1 end as kept,
          max(case when clause = 'dbt.build' and status = 'pass' then checked_at end) {{ of_node }} as built_at,
          max(case when clause = 'dbt.build' and status <> 'pass' then checked_at end) {{ of_node }} as stuck_at,
          lag(status) over (partition by node_id, clause, case when stage = 'blocked' then 1 else 0 end order by checked_at) as status_before
        from ({{ results }}) as results
        where status in ('fail', 'error') or (status in ('pass', 'warn') and stage <> 'blocked')
      ) as verdicts
      where kept = 0 or stage <> 'test' or status_before in ('fail', 'error') or stuck_at is null or built_at > stuck_at
    ) as episodes
  ) as steps
  group by node_id, clause, episode
  having min(kept) = 0
{% endmacro %}
