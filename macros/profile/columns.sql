{#- The operations in this folder are for the generator's commands alone. Each prints one answer, as JSON. -#}
{% macro _answer(value) %}
  {% do print('dbt_odcs_answer: ' ~ tojson(value)) %}
{% endmacro %}


{#- A source table by its name; anything else by its file, which holds even where the generated YAML is out of date. -#}
{% macro _node_at(place) %}
  {% for node in graph.nodes.values() if place.file and node.package_name == project_name
       and node.resource_type != 'test' and node.original_file_path | replace('\\', '/') == place.file %}
    {% do return(node) %}
  {% endfor %}
  {% do return(dbt_odcs._find_node(place.name, place.version)) %}
{% endmacro %}


{#- For `sync`: the names and types that each model's SQL gives now. What has no SQL has those of its table. -#}
{% macro _selected_columns(places) %}
  {% set answers = [] %}
  {% for place in places %}
    {% set node = dbt_odcs._node_at(place) %}
    {% set has_sql = node.resource_type == 'model' and node.language == 'sql' %}
    {% set columns = dbt_odcs._columns_of_sql(node) if has_sql else dbt_odcs._live_columns(dbt_odcs._table_of(node)) %}
    {% do answers.append(columns.items() | list) %}
  {% endfor %}
  {% do dbt_odcs._answer({'adapter': target.type, 'columns': answers}) %}
{% endmacro %}


{#- An empty table of the SQL tells the types, and is dropped at once. -#}
{% macro _columns_of_sql(node) %}
  {% set job = dbt_odcs._job(node, dbt_odcs._table_of(node)) %}
  {% set side = dbt_odcs._side_table(job, '') %}
  {% if not adapter.check_schema_exists(side.database, side.schema) %}{% do adapter.create_schema(side) %}{% endif %}
  {% do dbt_odcs._memory().update(ctes={}) %}
  {% set select = 'select * from (\n' ~ dbt_odcs._model_sql(node, false) ~ '\n) as selected where 1 = 0' %}
  {% set empty = dbt_odcs._new_stage(job, select, node.config.get('sql_header')) %}
  {% set columns = dbt_odcs._live_columns(empty) %}
  {% do dbt_odcs._drop(empty) %}
  {% do return(columns) %}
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
