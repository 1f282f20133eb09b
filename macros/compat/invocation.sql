{#- `dbt compile` and `dbt docs generate` render tests too, and must not scan. -#}
{% macro _checks_run() %}
  {% do return(flags.WHICH not in ('compile', 'generate', 'docs', 'list', 'ls', 'parse')) %}
{% endmacro %}


{#- Whether the run reads only a period of its inputs. v2 has the flag only in its command line or its environment. -#}
{% macro _is_sample() %}
  {% if not dbt_version.startswith('2.') %}{% do return(invocation_args_dict.get('sample') is not none) %}{% endif %}
  {% set in_command = modules.re.search('\\s--sample[\\s=]', invocation_args_dict.invocation_command) %}
  {% do return(true if in_command or env_var('DBT_SAMPLE', '') or env_var('DBT_ENGINE_SAMPLE', '') else false) %}
{% endmacro %}


{#- The target that the command line names, or none. v2 fills in the default one. -#}
{% macro _given_target() %}
  {% set is_given = not dbt_version.startswith('2.')
    or modules.re.search('\\s(--target|-t)[\\s=]', invocation_args_dict.invocation_command) %}
  {% do return(invocation_args_dict.get('target') if is_given else none) %}
{% endmacro %}


{#- The project's own `vars: dbt_odcs:`, which `--vars` hides from var(). v2 has no way to read them then, and a run
    that went on would lose its gate and its history. -#}
{% macro _project_settings() %}
  {% if not dbt_version.startswith('2.') %}
    {% do return(adapter.config.vars.to_dict().get('dbt_odcs') or {}) %}
  {% elif execute and 'dbt_odcs' in invocation_args_dict.vars %}
    {% do exceptions.raise_compiler_error(
      'On dbt v2, `dbt_odcs` in --vars would turn off every other setting of the project. '
      ~ "Use `odcs_settings` instead, as in --vars '{odcs_settings: {service_levels: warn}}'.") %}
  {% endif %}
  {% do return({}) %}
{% endmacro %}
