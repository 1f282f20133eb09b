{#- Selects the newest result of each clause, with the status of the published data and what stopped the last build. A
    breach counts until a later check passes. A pass stops counting when the model is built again or, for a view, when a
    table that it reads is. A count of held rows ends with the first published build that records none. -#}
{% macro _clause_statuses(results) %}
  {% set of_clause, of_node = 'over (partition by node_id, clause)', 'over (partition by node_id)' %}
  {% set changes_rows = "clause in ('dbt.build', 'dbt.parent') and stage <> 'blocked' and status <> 'skipped'" %}
  {% set still_holds = "checked_at = published_checked_at"
    ~ " and (status <> 'pass' or coalesce(built_at <= checked_at, true))" %}
  {% set stopped_build = "stage = 'blocked' and status in ('fail', 'error') and checked_at = tried_at" %}
  select * from (
    select ranked.*,
      max(case when is_of_data and {{ still_holds }} then status end) {{ of_clause }} as published_status,
      max(case when is_of_data and {{ stopped_build }} then message end) {{ of_clause }} as blocked_message,
      max(case when is_of_data and {{ stopped_build }} then checked_at end) {{ of_clause }} as blocked_at
    from (
      select results.*,
        clause <> 'dbt.build' and not coalesce(is_edited, false) as is_of_data,
        row_number() over (partition by node_id, clause order by checked_at desc) as recency,
        max(case when status = 'pass' and stage <> 'aged' then checked_at end) {{ of_clause }} as last_passed_at,
        max(case when stage <> 'blocked' then checked_at end) {{ of_clause }} as published_checked_at,
        max(case when clause = 'dbt.build' then checked_at end) {{ of_node }} as tried_at,
        max(case when {{ changes_rows }} then checked_at end) {{ of_node }} as built_at,
        max(case when clause = 'dbt.build' and status = 'pass' then checked_at end) {{ of_node }} as succeeded_at
      from ({{ results }}) as results
    ) as ranked
  ) as latest
  where recency = 1 and clause <> 'dbt.parent'
    and (clause <> 'dbt.quarantine' or (status = 'warn' and coalesce(succeeded_at <= checked_at, true)))
{% endmacro %}
