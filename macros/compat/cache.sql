{#- Returns the run's cache. It is stored on `graph`, the only object that all nodes and hooks share. v2 also renders
    models while `graph` is still empty. Anything computed in that pass is wrong, so it is not cached. -#}
{% macro _cache() %}
  {% set runs = graph.setdefault('dbt_odcs', {}) if graph.get('nodes') else {} %}
  {% do return(runs.setdefault(invocation_id, {
    'remembered': [], 'canonical_types': {}, 'types': {}, 'columns': {},
    'audited': {}, 'held': {}, 'tables': {}, 'batches': {}, 'row_counts': {},
  })) %}
{% endmacro %}
