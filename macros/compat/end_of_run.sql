{#- Whether the history hooks are enabled. The answer must not depend on the environment variable that names the target,
    because dbt does not parse a hook again when such a variable changes. -#}
{% macro _may_record() %}
  {% set settings = dbt_odcs._settings() %}
  {% do return((settings.is_default and 'history' in settings.by_target) or dbt_odcs._setting('history', false)) %}
{% endmacro %}


{#- The third on-run-end hook. On dbt-core it is enabled only for a target named `default`. -#}
{% macro _end_run() %}
  {% if not execute or not graph.get('nodes') %}{% do return('') %}{% endif %}
  {% if dbt_odcs._is_v2() %}
    {#- v2 leaves these out of run_results.json, and the report needs them. #}
    {% set arguments = {'empty': flags.EMPTY, 'sample': dbt_odcs._is_sample(), 'target': dbt_odcs._given_target()} %}
    {% do write(tojson({'invocation_id': invocation_id, 'args': arguments})) %}
  {% endif %}
  {% set settings = dbt_odcs._settings() %}
  {% if settings.is_unnamed %}
    {% do print('dbt_odcs: warning: ' ~ dbt_odcs._unnamed_target_text(settings)) %}
  {% endif %}
  {% do return('') %}
{% endmacro %}
