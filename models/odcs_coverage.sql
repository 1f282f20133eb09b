{{ config(enabled=dbt_odcs._setting('history', false), materialized='view') }}
{{ dbt_odcs._keep_history_config('view') }}
{% if execute %}
  {% set columns = dict.fromkeys(['node_id', 'node_name', 'contract_id', 'contract_version', 'contract_status',
    'owner'], 'text') %}

select models.*,
  contract_id is not null as has_contract,
  cast(100 * count(contract_id) over () as {{ dbt_odcs._history_templates().number }})
    / count(*) over () as coverage_percent
from ({{ dbt_odcs._literal_rows(columns, dbt_odcs._coverage(project_name)) }}) as models
{% endif %}
