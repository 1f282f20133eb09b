{#- Files that dbt-odcs 0.1 generated call these macros, which tell the user to regenerate. dbt renders them while it
    parses, so it fails before it writes anything. -#}
{% macro _begin_again() %}{% do dbt_odcs._refuse_outdated_files() %}{% endmacro %}
{% macro _prepare() %}{% do dbt_odcs._refuse_outdated_files() %}{% endmacro %}
{% macro _protect_first() %}{% do dbt_odcs._refuse_outdated_files() %}{% endmacro %}
{% macro _move_served_views() %}{% do dbt_odcs._refuse_outdated_files() %}{% endmacro %}
{% macro _keep_served_views() %}{% do dbt_odcs._refuse_outdated_files() %}{% endmacro %}
{% macro _keyed_hash(value) %}{% do dbt_odcs._refuse_outdated_files() %}{% endmacro %}


{% macro _refuse_outdated_files() %}
  {% do exceptions.raise_compiler_error(
    'An older dbt-odcs generated the files of this project, so nothing was built. '
    ~ 'Run generate-dbt, and commit what it writes.') %}
{% endmacro %}
