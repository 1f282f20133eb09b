{#- What one run keeps. `graph` is the one object that all of its nodes and hooks share. -#}
{% macro _memory() %}
  {% do return(graph.setdefault('dbt_odcs', {}).setdefault(invocation_id, {
    'remembered': [], 'canonical_types': {}, 'types': {}, 'columns': {},
    'audited': {}, 'held': {}, 'tables': {}, 'batches': {}, 'row_counts': {},
  })) %}
{% endmacro %}
