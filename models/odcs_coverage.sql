{{ config(enabled=dbt_odcs._setting('history', false), materialized='view') }}
{{ dbt_odcs._keep_history_config('view') }}
{% if execute %}
  {% set rows = [] %}
  {% for id, node in graph.nodes | dictsort if node.resource_type == 'model' and node.package_name == project_name and node.access == 'public'
       and 'odcs_masks' not in node.config.meta %}
    {% set contract = dbt_odcs._facts(node) %}
    {% do rows.append({
      'node_id': id, 'node_name': node.name, 'contract_id': contract.get('id'), 'contract_version': contract.get('version'),
      'contract_status': contract.get('status'), 'owner': dbt_odcs._subject(node, contract).owner,
    }) %}
  {% endfor %}
  {% set columns = dict.fromkeys(['node_id', 'node_name', 'contract_id', 'contract_version', 'contract_status', 'owner'], 'text') %}

select models.*,
  contract_id is not null as has_contract,
  cast(100 * count(contract_id) over () as {{ dbt_odcs._history_templates().number }}) / count(*) over () as coverage_percent
from ({{ dbt_odcs._literal_rows(columns, rows) }}) as models
{% endif %}
