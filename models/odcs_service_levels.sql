{{ config(enabled=dbt_odcs._setting('history', false), materialized='view') }}
{{ dbt_odcs._keep_history_config('view') }}
{% set days = dbt_odcs._setting('compliance_window_days', 30) | int %}
{% set objective = dbt_odcs._setting('compliance_target_percent', 99) | float %}
{% set latest = ['node_name', 'contract_id', 'contract_version', 'owner', 'check_type', 'promised'] %}
{% set results = dbt_odcs._current_results(ref('odcs_results')) %}
{% if execute %}

select
  node_id, node_name, contract_id, contract_version, owner, clause, check_type, promised,
  {{ days }} as window_days, checks, breaches, blocked_builds, compliance_percent,
  cast({{ objective }} as {{ dbt_odcs._history_templates().number }}) as target_percent,
  allowed_breaches, budget_remaining_percent
from ({{ dbt_odcs._error_budgets(results, days, objective, latest) }}) as budgets
{% endif %}
