{#- The operations in this folder are for the generator's commands alone. Each prints one answer, as JSON. -#}
{% macro _answer(value) %}
  {% do print('dbt_odcs_answer: ' ~ tojson(value)) %}
{% endmacro %}


{#- Finds a source table by its name, and any other node by its file, which works even if the generated YAML is out of
    date. -#}
{% macro _node_at(place) %}
  {% for node in graph.nodes.values() if place.file and node.package_name == project_name
       and node.resource_type != 'test' and node.original_file_path | replace('\\', '/') == place.file %}
    {% do return(node) %}
  {% endfor %}
  {% do return(dbt_odcs._find_node(place.name, place.version)) %}
{% endmacro %}


{#- For `adopt`: the columns of the project's tables, or of those with these names. One that is not built has none. -#}
{% macro _built_columns(names=none) %}
  {% set answers = [] %}
  {% for node in graph.sources.values() | list + graph.nodes.values() | list
       if node.resource_type in ('source', 'model', 'seed', 'snapshot') and node.package_name == project_name
       and (names is none or node.name in names) %}
    {% set table = dbt_odcs._table_of(node) %}
    {% set columns = dbt_odcs._live_columns(table) if dbt_odcs._exists(table) else {} %}
    {% do answers.append([node.database, node.schema, table.identifier, columns.items() | list]) %}
  {% endfor %}
  {% do dbt_odcs._answer(answers) %}
{% endmacro %}


{#- The node's own table where it is built, else the one that `--defer` gives, if any. -#}
{% macro _built_table(node, deferred) %}
  {% set table = dbt_odcs._table_of(node) %}
  {% if node.resource_type == 'source' or dbt_odcs._exists(table) %}{% do return(table) %}{% endif %}
  {#- The other target may still have the model without a version. -#}
  {% set place = deferred.get(node.unique_id) or deferred.get(node.unique_id.split('.')[:3] | join('.')) %}
  {% do return(place and api.Relation.create(database=place[0], schema=place[1], identifier=place[2], type='table')) %}
{% endmacro %}
