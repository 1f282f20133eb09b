{{ config(enabled=dbt_odcs._setting('history', false), materialized='view') }}
{{ dbt_odcs._keep_history_config('view') }}

select
  node_id, node_name, contract_id, contract_version, owner, clause, check_type, column_name,
  status, stage, measured, unit, promised, limit_value, message, checked_at, last_passed_at, invocation_id,
  tolerated, held_rows, published_status, published_checked_at, blocked_message
from ({{ dbt_odcs._clause_statuses(dbt_odcs._current_results(ref('odcs_results'), with_edits=true)) }}) as statuses
