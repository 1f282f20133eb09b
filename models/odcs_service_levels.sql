{{ config(enabled=dbt_odcs._setting('history', false), materialized='view') }}
{{ dbt_odcs._keep_history_config('view') }}
{% set sql = dbt_odcs._history_templates() if execute else {} %}
{% set days = dbt_odcs._setting('compliance_window_days', 30) | int %}
{% set objective = dbt_odcs._setting('compliance_target_percent', 99) | float %}
{% set latest = ['node_name', 'contract_id', 'contract_version', 'owner', 'check_type', 'promised'] %}
{% set since = dbt.dateadd('day', 0 - days, sql.utc_now) %}

select
  node_id, node_name, contract_id, contract_version, owner, clause, check_type, promised,
  {{ days }} as window_days, checks, breaches, blocked_builds,
  cast(100 * (checks - breaches) as {{ sql.number }}) / nullif(checks, 0) as compliance_percent,
  cast({{ objective }} as {{ sql.number }}) as target_percent,
  cast(checks * (100 - {{ objective }}) as {{ sql.number }}) / 100 as allowed_breaches,
  100 - cast(10000 * breaches as {{ sql.number }}) / nullif(checks * (100 - {{ objective }}), 0) as budget_remaining_percent
from ({{ dbt_odcs._compliance_counts(dbt_odcs._current_results(ref('odcs_results')), since, latest) }}) as counts
