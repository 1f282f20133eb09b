{#- What one run keeps. `graph` is the one object that all of its nodes and hooks share.
    v2 also renders models while `graph` is still empty. What is worked out then is wrong, so it is not kept. -#}
{% macro _cache() %}
  {% set runs = graph.setdefault('dbt_odcs', {}) if graph.get('nodes') else {} %}
  {% do return(runs.setdefault(invocation_id, {
    'remembered': [], 'canonical_types': {}, 'types': {}, 'columns': {},
    'audited': {}, 'held': {}, 'tables': {}, 'batches': {}, 'row_counts': {},
  })) %}
{% endmacro %}
