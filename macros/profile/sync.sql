{#- For `sync`: the column names and types that each model's SQL returns now. A node with no SQL has those of its table.
    No model is built. A parent that is missing or out of date is replaced by an empty table in the schema `scratch`, so
    that a change reaches every model downstream. -#}
{% macro _selected_columns(places, deferred={}, scratch='odcs_sync') %}
  {% set nodes = [] %}
  {% for place in places %}{% do nodes.append(dbt_odcs._node_at(place)) %}{% endfor %}
  {% set walk = {
    'selected': nodes | map(attribute='unique_id') | list, 'deferred': deferred, 'scratch': scratch,
    'is_affected': {}, 'columns': {}, 'reads_empty': {}, 'empty': [], 'tables': {},
  } %}
  {% do dbt_odcs._cache().update(stand_ins=walk.tables) %}
  {% set answers, read_empty = [], [] %}
  {% for node in nodes %}
    {% set columns = dbt_odcs._columns_of_sql(node, walk) if dbt_odcs._has_sql(node)
      else dbt_odcs._live_columns(dbt_odcs._built_table(node, deferred) or dbt_odcs._table_of(node)) %}
    {% do answers.append(columns.items() | list) %}
    {% if walk.reads_empty.get(node.unique_id) %}{% do read_empty.append(loop.index0) %}{% endif %}
  {% endfor %}
  {% if walk.empty %}{% do adapter.drop_schema(dbt_odcs._scratch_table(scratch).without_identifier()) %}{% endif %}
  {% do dbt_odcs._answer({
    'adapter': target.type, 'columns': answers, 'read_empty': read_empty, 'as_build': dbt_odcs._macros_see_a_build(),
  }) %}
{% endmacro %}


{#- Drops the scratch schema after `_selected_columns` has failed. -#}
{% macro _drop_scratch(scratch) %}
  {% set schema = dbt_odcs._scratch_table(scratch).without_identifier() %}
  {% if adapter.check_schema_exists(schema.database, schema.schema) %}{% do adapter.drop_schema(schema) %}{% endif %}
  {% do dbt_odcs._answer(none) %}
{% endmacro %}


{% macro _scratch_table(scratch, name='none') %}
  {% do return(api.Relation.create(database=target.database, schema=scratch, identifier=name, type='table')) %}
{% endmacro %}


{% macro _has_sql(node) %}
  {% do return(node.resource_type == 'model' and node.language == 'sql') %}
{% endmacro %}


{#- Whether the node is selected, or is a SQL model downstream of a selected node. -#}
{% macro _is_affected(id, walk) %}
  {% if id not in walk.is_affected %}
    {% set node, found = graph.nodes.get(id), namespace(any=id in walk.selected) %}
    {% for parent in (node.depends_on.nodes if node and dbt_odcs._has_sql(node) else []) %}
      {% set found.any = found.any or dbt_odcs._is_affected(parent, walk) %}
    {% endfor %}
    {% do walk.is_affected.update({id: found.any}) %}
  {% endif %}
  {% do return(walk.is_affected[id]) %}
{% endmacro %}


{#- Creates an empty table from the SQL to learn the types, and drops it straight away. -#}
{% macro _columns_of_sql(node, walk) %}
  {% if node.unique_id not in walk.columns %}
    {% do walk.reads_empty.update({node.unique_id: dbt_odcs._prepare_parents(node, walk)}) %}
    {% set job = dbt_odcs._job(node, dbt_odcs._table_of(node)) %}
    {% set side = dbt_odcs._side_table(job, '') %}
    {% if not adapter.check_schema_exists(side.database, side.schema) %}{% do adapter.create_schema(side) %}{% endif %}
    {% set empty = dbt_odcs._new_stage(job, dbt_odcs._without_rows(node, '*'), node.config.get('sql_header')) %}
    {% do walk.columns.update({node.unique_id: dbt_odcs._live_columns(empty)}) %}
    {% do dbt_odcs._drop(empty) %}
  {% endif %}
  {% do return(walk.columns[node.unique_id]) %}
{% endmacro %}


{% macro _without_rows(node, selected) %}
  {% do dbt_odcs._cache().update(ctes={}) %}
  {% do return('select ' ~ selected ~ ' from (\n' ~ dbt_odcs._model_sql(node, false) ~ '\n) as selected where 1 = 0') %}
{% endmacro %}


{#- Decides which table each `ref()` of the node reads. Returns whether any of them is an empty replacement. -#}
{% macro _prepare_parents(node, walk) %}
  {% set found = namespace(empty=false) %}
  {% for id in node.depends_on.nodes if id in graph.nodes %}
    {% set parent = graph.nodes[id] %}
    {% if parent.config.materialized == 'ephemeral' %}
      {% set found.empty = dbt_odcs._prepare_parents(parent, walk) or found.empty %}
    {% elif id not in walk.tables %}
      {% do walk.tables.update({id: dbt_odcs._current_table(parent, walk)}) %}
    {% endif %}
    {% set found.empty = found.empty or id in walk.empty %}
  {% endfor %}
  {% do return(found.empty) %}
{% endmacro %}


{#- A table with the columns that the node's next build will have: the built one, if it has them already. -#}
{% macro _current_table(node, walk) %}
  {% set built = dbt_odcs._built_table(node, walk.deferred) %}
  {% if not dbt_odcs._has_sql(node) or (built and not dbt_odcs._is_affected(node.unique_id, walk)) %}
    {% do return(built or dbt_odcs._table_of(node)) %}
  {% endif %}
  {% set columns = dbt_odcs._columns_of_sql(node, walk) %}
  {% if built and dbt_odcs._live_columns(built) == columns %}{% do return(built) %}{% endif %}

  {% set selected = [] %}
  {% for name, type in columns.items() %}
    {% set size = dbt_odcs._declared_size(node, name, type) %}
    {% do selected.append('cast(' ~ adapter.quote(name) ~ ' as ' ~ size ~ ') as ' ~ adapter.quote(name) if size
      else adapter.quote(name)) %}
  {% endfor %}
  {#- The scratch table keeps the table's name if possible, because SQL may qualify a column with that name. -#}
  {% set table = dbt_odcs._scratch_table(walk.scratch, node.alias) %}
  {% if not walk.empty %}{% do adapter.create_schema(table.without_identifier()) %}{% endif %}
  {% if dbt_odcs._exists(table) %}
    {% set table = dbt_odcs._scratch_table(walk.scratch, 'table_' ~ walk.empty | length) %}
  {% endif %}
  {% do dbt_odcs._create(table, dbt_odcs._without_rows(node, selected | join(', ')), node.config.get('sql_header')) %}
  {% set is_same = built and dbt_odcs._live_columns(built) == dbt_odcs._live_columns(table) %}
  {% do walk.empty.append(none if is_same else node.unique_id) %}
  {% do return(built if is_same else table) %}
{% endmacro %}


{#- Gives a number or text type that has no size the size in the contract, because dbt builds the table with the
    contract's types. -#}
{% macro _declared_size(node, name, type) %}
  {% set is_cast = node.config.materialized in ('table', 'incremental') and node.config.contract.enforced %}
  {% for column in node.columns.values() if is_cast and '(' not in type and column.name | lower == name | lower %}
    {% for family in ('numeric|decimal', 'text|varchar|character varying') %}
      {% set sized = modules.re.match('(?i)(' ~ family ~ ')\\(', column.data_type or '') %}
      {% if sized and type | lower in family.split('|') %}{% do return(column.data_type) %}{% endif %}
    {% endfor %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}
