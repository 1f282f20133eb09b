{{ config(enabled=dbt_odcs._setting('history', false), materialized='view') }}
{{ dbt_odcs._keep_history_config('view') }}
{% if execute %}
  {% set rows, readers = [], {} %}
  {% for node in graph.nodes.values() | list + graph.exposures.values() | list
      if node.resource_type in ('model', 'snapshot', 'exposure') %}
    {% for parent in node.depends_on.nodes | unique %}
      {% do readers.setdefault(parent, []).append(node.name) %}
    {% endfor %}
  {% endfor %}
  {% for id, node in graph.nodes | dictsort if node.resource_type == 'model' %}
    {% set contract, end = dbt_odcs._facts(node), node.get('deprecation_date') %}
    {% if end or contract.get('status') == 'deprecated' %}
      {% do rows.append({
        'node_id': id, 'node_name': node.name, 'contract_id': contract.get('id'),
        'contract_version': contract.get('version'),
        'owner': dbt_odcs._subject(node, contract).owner,
        'model_version': node.version | string if node.get('version') is not none else none,
        'latest_version': node.latest_version | string if node.get('latest_version') is not none else none,
        'readers': readers.get(id, []) | sort | join(', ') or none,
        'ends_at': dbt_odcs._utc_text(dbt_odcs._moment(end)) if end else none,
      }) %}
    {% endif %}
  {% endfor %}
  {% set texts = ['node_id', 'node_name', 'contract_id', 'contract_version', 'owner', 'model_version', 'latest_version',
    'readers'] %}

select models.*, {{ dbt.datediff(dbt_odcs._history_templates().utc_now, 'ends_at', 'day') }} as days_left
from ({{ dbt_odcs._literal_rows(dict(dict.fromkeys(texts, 'text'), ends_at='timestamp'), rows) }}) as models
{% endif %}
