{{ config(enabled=dbt_odcs._setting('history', false), materialized='view') }}
{{ dbt_odcs._keep_history_config('view') }}

select
  node_id, node_name, contract_id, contract_version, owner, clause, check_type, column_name,
  status, stage, measured, unit, promised, limit_value, message, checked_at, last_passed_at, invocation_id,
  tolerated, held_rows, published_status, published_checked_at
from (
  select ranked.*,
    max(case when checked_at = published_checked_at then status end) over (partition by node_id, clause) as published_status
  from (
    select results.*,
      row_number() over (partition by node_id, clause order by checked_at desc) as recency,
      max(case when status = 'pass' then checked_at end) over (partition by node_id, clause) as last_passed_at,
      max(case when stage <> 'blocked' then checked_at end) over (partition by node_id, clause) as published_checked_at
    from ({{ dbt_odcs._current_results(ref('odcs_results')) }}) as results
  ) as ranked
) as latest
where recency = 1
