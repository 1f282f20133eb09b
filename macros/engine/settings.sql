{#- A setting from `vars: dbt_odcs:`, or the current target's own value for it. -#}
{% macro _setting(name, default=none) %}
  {% for settings in [var('dbt_odcs', {}) or {}, dbt_odcs._project_settings()] %}
    {% set of_target = (settings.get('targets') or {}).get(target.name) or {} %}
    {% set value = of_target.get(name, settings.get(name)) %}
    {% if value is string %}
      {% set word = value | trim | lower %}
      {% do return({'true': true, 'false': false}.get(word, value if name.endswith('_schema') else word)) %}
    {% elif value is not none %}
      {% do return(value) %}
    {% endif %}
  {% endfor %}
  {% do return(default) %}
{% endmacro %}


{#- `--vars` replaces the whole mapping in var(), so the keys that it does not name are read from the project itself. -#}
{% macro _project_settings() %}
  {% if dbt_odcs._is_v2() %}{% do return({}) %}{% endif %}
  {% do return(adapter.config.vars.to_dict().get('dbt_odcs') or {}) %}
{% endmacro %}
