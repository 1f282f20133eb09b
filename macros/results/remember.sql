{#- Keeps results until the end of the run. `stage` is test, gate (published) or blocked. -#}
{% macro _remember(subject, results, stage) %}
  {% if dbt_odcs._setting('history', false) %}
    {% set only_warns = stage == 'test' and model.config.severity | lower == 'warn' %}
    {% do dbt_odcs._memory().remembered.append({'subject': subject, 'results': results, 'stage': stage, 'only_warns': only_warns}) %}
  {% endif %}
{% endmacro %}
