{#- The results table: where it is, its columns, and literal rows for it and its views. -#}
{% macro _history_format() %}{% do return(1) %}{% endmacro %}


{% macro _history_columns() %}
  {% do return({
    'format_version': 'integer', 'invocation_id': 'text', 'checked_at': 'timestamp', 'target_name': 'text',
    'node_id': 'text', 'node_name': 'text', 'contract_id': 'text', 'contract_version': 'text', 'owner': 'text',
    'clause': 'text', 'check_type': 'text', 'column_name': 'text', 'stage': 'text', 'status': 'text',
    'measured': 'number', 'unit': 'text', 'promised': 'text', 'limit_value': 'number', 'baseline_rows': 'integer', 'message': 'text',
  }) %}
{% endmacro %}


{#- Not a `ref()`, which would make every checked model a child of the table, and would follow --defer to production. -#}
{% macro _history_table() %}
  {% set node = graph.nodes.get('model.dbt_odcs.odcs_results') or exceptions.raise_compiler_error(
    'The setting `history` is on, but the model dbt_odcs.odcs_results is disabled') %}
  {% do return(api.Relation.create(database=node.database, schema=node.schema, identifier=node.alias, type='table')) %}
{% endmacro %}


{% macro _history_exists(table) %}
  {% do return(adapter.dispatch('_history_exists', 'dbt_odcs')(table)) %}
{% endmacro %}


{#- A select of these rows, which may be none. `columns` maps each name to a type of `_history_templates`. -#}
{% macro _literal_rows(columns, rows) %}
  {% set warehouse, types, lines = dbt_odcs._warehouse(), dbt_odcs._history_templates(), [] %}
  {% set literals = {none: 'null'} %}
  {% for row in rows or [{}] %}
    {% set cells = [] %}
    {% for name in columns %}
      {% set cell = none if row.get(name) is none else row[name] | string %}
      {% if cell not in literals %}{% do literals.update({cell: dbt_odcs._literal(warehouse, dbt_odcs._one_line(cell))}) %}{% endif %}
      {% do cells.append('cast(' ~ literals[cell] ~ ' as ' ~ types.text ~ ') as c' ~ loop.index if types.lacks_values else literals[cell]) %}
    {% endfor %}
    {% do lines.append('select ' ~ cells | join(', ') if types.lacks_values else '(' ~ cells | join(', ') ~ ')') %}
  {% endfor %}
  {% set sql -%}
    select {% for name, type in columns.items() %}cast(c{{ loop.index }} as {{ types[type] }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    {% if types.lacks_values -%}
    from ({{ lines | join('\nunion all ') }}) as written
    {%- else -%}
    from (values {{ lines | join(',\n') }}
    ) as written ({% for name in columns %}c{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %})
    {%- endif %}{{ ' where 1 = 0' if not rows }}
  {%- endset %}
  {% do return(sql) %}
{% endmacro %}


{% macro _utc_text(moment) %}
  {% do return(moment.astimezone(modules.pytz.utc).strftime('%Y-%m-%d %H:%M:%S.%f')[:-3]) %}
{% endmacro %}


{% macro _utc_literal(moment) %}
  {% do return("cast('" ~ dbt_odcs._utc_text(moment) ~ "' as " ~ dbt_odcs._history_templates().timestamp ~ ')') %}
{% endmacro %}


{#- The root project's configs outrank a package's own, and these would empty the table or freeze the views. -#}
{% macro _keep_history_config(materialized) %}
  {% if execute and (model.config.materialized != materialized or (materialized == 'incremental' and should_full_refresh())) %}
    {% do exceptions.raise_compiler_error(
      'dbt_project.yml sets `+materialized` or `+full_refresh` for the models of dbt_odcs too, which would lose its history. '
      ~ 'Under `models:`, move that line below `' ~ project_name ~ ':`.') %}
  {% endif %}
{% endmacro %}
