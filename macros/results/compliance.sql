{#- The kinds of check that have an error budget. -#}
{% macro _service_level_kinds() %}
  {{ return(['freshness', 'completeness', 'arrived', 'retention', 'throughput', 'rowLatency', 'errorRate']) }}
{% endmacro %}


{#- Each service level's checks and breaches from `since` on. Nobody read the rows of a blocked build, so they spend no
    budget. `dbt run` and a later `dbt test` judge one build twice, so the gate's row is left out if the test agrees.
    `latest` names columns to take from the newest row. -#}
{% macro _compliance_counts(results, since, latest=[]) %}
  {% set by_time = 'over (partition by node_id, clause order by checked_at)' %}
  {% set is_early_warning =
    "status = 'warn' and check_type = 'freshness' and coalesce(measured <= limit_value, false)" %}
  select node_id, clause,
    {%- for name in latest %}
    max(case when next_stage is null then {{ name }} end) as {{ name }},
    {%- endfor %}
    count(case when stage <> 'blocked' then 1 end) as checks,
    count(case when stage <> 'blocked' and status <> 'pass' and not ({{ is_early_warning }}) then 1 end) as breaches,
    count(case when stage = 'blocked' and status = 'fail' then 1 end) as blocked_builds
  from (
    select results.*, lead(stage) {{ by_time }} as next_stage, lead(status) {{ by_time }} as next_status
    from ({{ results }}) as results
    where check_type in ('{{ dbt_odcs._service_level_kinds() | join("', '") }}') and checked_at >= {{ since }}
  ) as in_window
  where not (stage = 'gate' and coalesce(next_stage = 'test' and next_status = status, false))
  group by node_id, clause
{% endmacro %}


{#- Those counts, with the compliance and the error budget that follow from them. -#}
{% macro _error_budgets(results, days, target_percent, latest=[]) %}
  {% set types = dbt_odcs._history_templates() %}
  {% set allowed = 'checks * (100 - ' ~ target_percent ~ ')' %}
  select counts.*,
    cast(100 * (checks - breaches) as {{ types.number }}) / nullif(checks, 0) as compliance_percent,
    cast({{ allowed }} as {{ types.number }}) / 100 as allowed_breaches,
    100 - cast(10000 * breaches as {{ types.number }}) / nullif({{ allowed }}, 0) as budget_remaining_percent
  from ({{ dbt_odcs._compliance_counts(results, dbt.dateadd('day', 0 - days, types.utc_now), latest) }}) as counts
{% endmacro %}
