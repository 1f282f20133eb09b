{#- Whether this command runs checks. `dbt compile` and `dbt docs generate` render tests too, but must not scan. -#}
{% macro _checks_run() %}
  {% do return(flags.WHICH not in ('compile', 'generate', 'docs', 'list', 'ls', 'parse')) %}
{% endmacro %}


{#- Whether the run has `--sample`. On v2 the flag can be read only from the command line or the environment. -#}
{% macro _is_sample() %}
  {% if not dbt_version.startswith('2.') %}{% do return(invocation_args_dict.get('sample') is not none) %}{% endif %}
  {% set in_command = modules.re.search('\\s--sample[\\s=]', invocation_args_dict.invocation_command) %}
  {% do return(true if in_command or env_var('DBT_SAMPLE', '') or env_var('DBT_ENGINE_SAMPLE', '') else false) %}
{% endmacro %}


{#- Returns the target that the command line names, or none. v2 fills in the default target, so there it checks the
    command's text. -#}
{% macro _given_target() %}
  {% set is_given = not dbt_version.startswith('2.')
    or modules.re.search('\\s(--target|-t)[\\s=]', invocation_args_dict.invocation_command) %}
  {% do return(invocation_args_dict.get('target') if is_given else none) %}
{% endmacro %}


{#- Returns the project's own `vars: dbt_odcs:`, even if `--vars` hides them from var(). v2 cannot read them in that
    case, so the run fails instead of continuing without its gate and history. -#}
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


{#- Whether `--defer` has given a test another target's table in place of the node's own. -#}
{% macro _is_deferred(node, relation) %}
  {% if not invocation_args_dict.get('defer') or node.resource_type == 'source' or node.package_name != project_name %}
    {% do return(false) %}
  {% endif %}
  {% set given, own = dbt_odcs._unfiltered(relation) | lower, dbt_odcs._table_of(node) | string | lower %}
  {% do return(modules.re.sub('["`]', '', given) != modules.re.sub('["`]', '', own)) %}
{% endmacro %}
