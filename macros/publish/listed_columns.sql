{#- Returns the drift test's arguments for a model with `extra_columns: allow`, or none if that test only warns. dbt's
    model contract is off for such a model, so the build runs the drift check itself before it writes any row. -#}
{% macro _listed_columns_check(node) %}
  {% for test in dbt_odcs._tests_of(node) if test.test_metadata.name == 'contract_drift'
      and test.config.severity | lower != 'warn' %}
    {% set given = dict(test.test_metadata.kwargs, **(test.test_metadata.kwargs.get('arguments') or {})) %}
    {% if given.allow_extra_columns %}
      {% do return({'allow_extra_columns': true, 'columns': given.get('columns')}) %}
    {% endif %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}


{#- Fails the build if `table` lacks a column that the contract lists, or has it with another type. -#}
{% macro _hold_listed_columns(job, table, drops=false) %}
  {% set arguments = dbt_odcs._listed_columns_check(job.node) %}
  {% set results = dbt_odcs._drift_results(job.subject, table, arguments) if arguments else [] %}
  {% do dbt_odcs._drop(table) if drops %}
  {% if results | selectattr('status', 'eq', 'fail') | list %}{% do dbt_odcs._block(job.subject, results) %}{% endif %}
{% endmacro %}


{#- Checks the columns that an incremental model's SQL selects, before any row is written. The table keeps its columns
    whatever the SQL selects: dbt would fill a missing column with nulls and round a retyped one, and no later test
    could detect that. -#}
{% macro _hold_selected_columns(node) %}
  {% if dbt_odcs._listed_columns_check(node) and node.language == 'sql' and not dbt_odcs._build_context().is_empty %}
    {% set job = dbt_odcs._job(node, this, true) %}
    {% set select = 'select * from (\n' ~ compiled_code ~ '\n) as selected where 1 = 0' %}
    {% do dbt_odcs._hold_listed_columns(job, dbt_odcs._new_stage(job, select, config.get('sql_header')), drops=true) %}
  {% endif %}
{% endmacro %}
