{#- A select of these rows, which may be none. `columns` maps each name to a type of `_history_templates`. -#}
{% macro _literal_rows(columns, rows) %}
  {% set types, texts, lines = dbt_odcs._history_templates(), {}, [] %}
  {% for row in rows %}
    {% for name in columns if row.get(name) is not none %}{% do texts.update({row[name] | string: none}) %}{% endfor %}
  {% endfor %}
  {% set literals = dict(zip(texts | list, dbt_odcs._text_literals(texts | list))) %}
  {% for row in rows or [{}] %}
    {% set cells = [] %}
    {% for name in columns %}
      {% set literal = 'null' if row.get(name) is none else literals[row[name] | string] %}
      {% do cells.append('cast(' ~ literal ~ ' as ' ~ types.text ~ ') as c' ~ loop.index if types.lacks_values
        else literal) %}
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


{#- Returns a one-line SQL literal for each text. The texts are cleaned in one call, because a run has thousands and
    macro calls are slow. -#}
{% macro _text_literals(texts) %}
  {% set lines = dbt_odcs._one_line(texts | map('replace', '\ue000', ' ') | join('\ue000')).split('\ue000') %}
  {{ return(dbt_odcs._literals(dbt_odcs._warehouse(), lines) if texts else []) }}
{% endmacro %}


{% macro _equals_any(column, texts) %}
  {{ return(column ~ ' in (' ~ dbt_odcs._text_literals(texts | list + ['']) | join(', ') ~ ')') }}
{% endmacro %}
