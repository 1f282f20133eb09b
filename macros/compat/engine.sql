{#- Whether dbt v2 is running. The dbt platform runs dbt-core and gives a date as its version, as in `2027.1.5`. -#}
{% macro _is_v2() %}
  {% do return(dbt_version.startswith('2.')) %}
{% endmacro %}


{#- Whether this is a job or a session on the dbt platform, with either engine. -#}
{% macro _is_platform() %}
  {% do return(dbt_version.partition('.')[0] | length == 4 or env_var('DBT_CLOUD_ENVIRONMENT_NAME', '') != '') %}
{% endmacro %}


{#- The config that makes dbt render a test after its model is built, and run it every time. A test scans while it is
    rendered. Static analysis would render it early, and dbt State would replay the result of an unchanged template.
    Early previews of v2 refuse the key `state`. Each v2 calls itself 2.0.0, so a newer function tells them apart. -#}
{% macro _test_scheduling() %}
  {% set is_v2 = dbt_version.startswith('2.') %}
  {% set knows_state = (otel_trace_id is defined) if is_v2
    else not dbt_version.startswith(('1.9.', '1.10.', '1.11.')) %}
  {% do return(dict(
    {'static_analysis': 'off'} if is_v2 else {},
    **({'state': {'compare_unrendered_code': false}} if knows_state else {})
  )) %}
{% endmacro %}


{#- Returns the status of a model, seed or snapshot in dbt's results, using dbt-core 1.11's names for statuses. Returns
    none if dbt State left the table unchanged. v2 says `warn` for a build that succeeded with a warning. -#}
{% macro _build_status(result) %}
  {% set status = result.status | string %}
  {% if status in ('reused', 'no-op') %}
    {% do return('success' if 'clone' in (result.message or '') | lower else none) %}
  {% endif %}
  {% do return('success' if status == 'warn' else status) %}
{% endmacro %}
