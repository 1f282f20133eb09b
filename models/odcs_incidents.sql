{{ config(enabled=dbt_odcs._setting('history', false), materialized='view') }}
{{ dbt_odcs._keep_history_config('view') }}
{% set first = ['node_name', 'contract_id', 'contract_version', 'owner', 'message'] %}

select
  node_id, node_name, contract_id, contract_version, owner, clause, message, started_at, recovered_at,
  recovered_at is null as is_open,
  {{ dbt.datediff('started_at', 'recovered_at', 'second') }} as seconds_to_recovery,
  failed_runs, blocked_runs, reached_readers_at
from ({{ dbt_odcs._incidents(dbt_odcs._current_results(ref('odcs_results')), first) }}) as incidents
