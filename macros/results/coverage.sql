{#- The models of a project that should have a contract: the public ones, and those that an exposure or another project
    reads. `read_elsewhere` has the ids that other projects' manifests name. The view and the report both call this. -#}
{% macro _coverage(project, read_elsewhere=[]) %}
  {% set read, rows = dict.fromkeys(read_elsewhere), [] %}
  {% for node in graph.exposures.values() | list + graph.nodes.values() | list
       if node.resource_type == 'exposure'
         or (node.resource_type in ('model', 'snapshot') and node.package_name != project) %}
    {% do read.update(dict.fromkeys(node.depends_on.nodes or [])) %}
  {% endfor %}
  {% for id, node in graph.nodes | dictsort
       if node.resource_type == 'model' and node.package_name == project and (node.access == 'public' or id in read)
       and 'odcs_masks' not in (node.config.meta or {}) %}
    {% set contract = dbt_odcs._facts(node) %}
    {% do rows.append({
      'node_id': id, 'node_name': node.name, 'contract_id': contract.get('id'),
      'contract_version': contract.get('version'), 'contract_status': contract.get('status'),
      'owner': dbt_odcs._subject(node, contract).owner or node.get('group'),
    }) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}
