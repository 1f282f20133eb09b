{#- The results table: where it is, its columns, and which of its rows are this target's. -#}
{% macro _history_format() %}{{ return(1) }}{% endmacro %}


{% macro _history_columns() %}
  {{ return(dict({
    'format_version': 'integer', 'invocation_id': 'text', 'checked_at': 'timestamp', 'target_name': 'text',
    'node_id': 'text', 'node_name': 'text', 'contract_id': 'text', 'contract_version': 'text', 'owner': 'text',
    'clause': 'text', 'check_type': 'text', 'column_name': 'text', 'stage': 'text', 'status': 'text',
    'measured': 'number', 'unit': 'text', 'promised': 'text', 'limit_value': 'number',
    'baseline_rows': 'integer', 'message': 'text',
  }, **dbt_odcs._later_columns())) }}
{% endmacro %}


{#- The columns that an older table of this format may lack. They are added to it, and are null in its existing
    rows. -#}
{% macro _later_columns() %}
  {{ return({
    'target_schema': 'text', 'tolerated': 'text', 'held_rows': 'integer',
    'terms_hash': 'text', 'failed_parents': 'text',
  }) }}
{% endmacro %}


{% macro _columns_to_add(table) %}
  {% set present = adapter.get_columns_in_relation(table) | map(attribute='name') | map('lower') | list %}
  {{ return(dbt_odcs._later_columns() | reject('in', present) | list) }}
{% endmacro %}


{#- Returns the results table's relation. It does not use `ref()`, which would make every checked model a child of the
    table, and would follow --defer to production. -#}
{% macro _history_table() %}
  {% set node = graph.nodes.get('model.dbt_odcs.odcs_results') or exceptions.raise_compiler_error(
    'The setting `history` is on, but the model dbt_odcs.odcs_results is disabled') %}
  {{ return(api.Relation.create(database=node.database, schema=node.schema, identifier=node.alias, type='table')) }}
{% endmacro %}


{#- Whether the results table exists. A view does not count: `dbt clone` creates one on production's table, and Postgres
    would write through it. -#}
{% macro _history_exists(table) %}
  {{ return(adapter.dispatch('_history_exists', 'dbt_odcs')(table)) }}
{% endmacro %}


{#- Makes sure that this target has its own results table, with every column. dbt v2's cache can miss a table that
    this run built, so the run's `results` count too. -#}
{% macro _prepare_history(table, results) %}
  {% set columns, types = dbt_odcs._history_columns(), dbt_odcs._history_templates() %}
  {% set own = results | selectattr('node.unique_id', 'eq', 'model.dbt_odcs.odcs_results') | list %}
  {% if (own and own[0].status | string == 'success') or dbt_odcs.default___history_exists(table) %}
    {% for name in dbt_odcs._columns_to_add(table) %}
      {% do dbt_odcs._committed('alter table ' ~ table ~ ' add column ' ~ name ~ ' ' ~ types[columns[name]]) %}
    {% endfor %}
  {% else %}
    {% set view = adapter.get_relation(table.database, table.schema, table.identifier) %}
    {% if view and view.is_view %}{% do adapter.drop_relation(view) %}{% endif %}
    {% if not adapter.check_schema_exists(table.database, table.schema) %}
      {% do adapter.create_schema(table) %}
    {% endif %}
    {% do dbt_odcs._committed(adapter.dispatch('_create_history', 'dbt_odcs')(table,
      dbt_odcs._literal_rows(columns, []))) %}
  {% endif %}
{% endmacro %}


{#- Returns a condition for this target's rows. Targets may share the table, or have a clone of it. The schema tells
    apart targets with the same name, such as `default`. -#}
{% macro _of_this_target(lacking=[]) %}
  {%- set warehouse = dbt_odcs._warehouse() -%}
  target_name = {{ dbt_odcs._literal(warehouse, target.name) }}
  {%- if 'target_schema' not in lacking %}
    and (target_schema = {{ dbt_odcs._literal(warehouse, target.schema) }} or target_schema is null)
  {%- endif %}
{%- endmacro %}


{#- Fails if the root project overrides a history model's config in a way that would empty the table or freeze the
    views. The root project's configs outrank a package's own. -#}
{% macro _keep_history_config(materialized) %}
  {% if execute and (model.config.materialized != materialized
      or (materialized == 'incremental' and should_full_refresh())) %}
    {% do exceptions.raise_compiler_error(
      'dbt_project.yml sets `+materialized` or `+full_refresh` for the models of dbt_odcs too, '
      ~ 'which would lose its history. Under `models:`, move that line below `' ~ project_name ~ ':`.') %}
  {% endif %}
{% endmacro %}


{#- The results table's pre-hook. It refuses to clone a shared table onto itself: where dbt clones with a view, that
    would replace the table with a view on itself. -#}
{% macro _refuse_own_clone() %}
  {% if execute and flags.WHICH == 'clone' and defer_relation and defer_relation.render() == this.render() %}
    {% do exceptions.raise_compiler_error(
      'Both targets keep their history in ' ~ this ~ ', which a clone would drop. Add `--exclude package:dbt_odcs`.') %}
  {% endif %}
  {{ return('') }}
{% endmacro %}
