{#- Tells dbt which of two allowed types the model's SQL selects. A name such as `timestamp` has a standard meaning, and
    a different one on some warehouses. The generated YAML has the warehouse's type as `data_type` and the standard one
    as `or_type`. -#}
{% macro _follow_selected_types(select) %}
  {% if 'or_type' in model.columns | string and dbt_odcs._can_retype_columns() %}
    {% set open = dbt_odcs._promised_columns(dbt_odcs._warehouse(), model, none) | selectattr('other_type') | list %}
    {% do dbt_odcs._choose_types(select, open) if open %}
  {% endif %}
{% endmacro %}


{% macro _choose_types(select, open) %}
  {% set types_of = adapter.dispatch('_selected_types', 'dbt_odcs') %}
  {% set casts -%}
    select {% for column in open -%}
      cast(null as {{ column.other_type }}) as {{ adapter.quote(column.entry.name) }}{{ ', ' if not loop.last }}
    {%- endfor %}
  {%- endset %}
  {% set selected, others = types_of(select, config.get('sql_header')), types_of(casts, none) %}
  {% for column in open %}
    {% set differing = [] %}
    {% for name, type in others.items() if (name ~ '.').startswith(column.name | lower ~ '.')
        and selected.get(name) != type %}
      {% do differing.append(name) %}
    {% endfor %}
    {% do column.entry.update(data_type=column.other_type) if not differing %}
  {% endfor %}
{% endmacro %}


{#- Returns the types that a query selects, by column name in lower case. BigQuery's adapter lists a struct's fields in
    place of the struct. -#}
{% macro default___selected_types(select, header) %}
  {% set types = {} %}
  {% for column in get_column_schema_from_query(select, header) %}
    {% do types.update({column.name | lower: column.dtype}) %}
  {% endfor %}
  {% do return(types) %}
{% endmacro %}


{#- Spark needs its own version, because its drivers report the same type for both kinds of timestamp. -#}
{% macro spark___selected_types(select, header) %}
  {% do dbt_odcs._execute(header) if header %}
  {% set types = dbt_odcs.spark___describe('(\n' ~ select ~ '\n) as selected') %}
  {% do return(dict(zip(types | map('lower'), types.values()))) %}
{% endmacro %}
