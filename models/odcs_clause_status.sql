{{ config(enabled=dbt_odcs._setting('history', false), materialized='view') }}
{{ dbt_odcs._keep_history_config('view') }}
{% set of_clause, of_node = 'over (partition by node_id, clause)', 'over (partition by node_id)' %}

select
  node_id, node_name, contract_id, contract_version, owner, clause, check_type, column_name,
  status, stage, measured, unit, promised, limit_value, message, checked_at, last_passed_at, invocation_id,
  tolerated, held_rows, published_status, published_checked_at, blocked_message
from (
  select ranked.*,
    {#- A breach stands until a check says otherwise. A pass says nothing of the rows of a later build. #}
    max(case when is_of_data and checked_at = published_checked_at and (status <> 'pass' or coalesce(built_at <= checked_at, true))
      then status end) {{ of_clause }} as published_status,
    max(case when is_of_data and stage = 'blocked' and status in ('fail', 'error') and checked_at = tried_at
      then message end) {{ of_clause }} as blocked_message
  from (
    select results.*,
      clause <> 'dbt.build' and not coalesce(is_edited, false) as is_of_data,
      row_number() over (partition by node_id, clause order by checked_at desc) as recency,
      max(case when status = 'pass' and stage <> 'aged' then checked_at end) {{ of_clause }} as last_passed_at,
      max(case when stage <> 'blocked' then checked_at end) {{ of_clause }} as published_checked_at,
      max(case when clause = 'dbt.build' then checked_at end) {{ of_node }} as tried_at,
      max(case when clause = 'dbt.build' and stage <> 'blocked' and status <> 'skipped' then checked_at end) {{ of_node }} as built_at
    from ({{ dbt_odcs._current_results(ref('odcs_results'), with_edits=true) }}) as results
  ) as ranked
) as latest
where recency = 1
