{#- A select of these rows, which may be none. `columns` maps each name to a type of `_history_templates`. -#}
{% macro _literal_rows(columns, rows) %}
  {% set warehouse, types = dbt_odcs._warehouse(), dbt_odcs._history_templates() %}
  {% set literals, lines = {none: 'null'}, [] %}
  {% for row in rows or [{}] %}
    {% set cells = [] %}
    {% for name in columns %}
      {% set cell = none if row.get(name) is none else row[name] | string %}
      {% set literal = literals.get(cell) or literals.setdefault(cell, dbt_odcs._literal(warehouse, dbt_odcs._one_line(cell))) %}
      {% do cells.append('cast(' ~ literal ~ ' as ' ~ types.text ~ ') as c' ~ loop.index if types.lacks_values else literal) %}
    {% endfor %}
    {% do lines.append(cells | join(', ')) %}
  {% endfor %}
  {% set sql -%}
    select
      {%- for name, type in columns.items() %}
      cast(c{{ loop.index }} as {{ types[type] }}) as {{ name }}{{ ',' if not loop.last }}
      {%- endfor %}
    {% if types.lacks_values -%}
    from (select {{ lines | join('\nunion all select ') }}) as written
    {%- else -%}
    from (values ({{ lines | join('),\n(') }})
    ) as written (c{{ range(1, columns | length + 1) | join(', c') }})
    {%- endif %}{{ ' where 1 = 0' if not rows }}
  {%- endset %}
  {{ return(sql) }}
{% endmacro %}


{% macro _utc_text(moment) %}
  {{ return(moment.astimezone(modules.pytz.utc).strftime('%Y-%m-%d %H:%M:%S.%f')[:23]) }}
{% endmacro %}


{% macro _utc_literal(moment) %}
  {{ return("cast('" ~ dbt_odcs._utc_text(moment) ~ "' as " ~ dbt_odcs._history_templates().timestamp ~ ')') }}
{% endmacro %}
