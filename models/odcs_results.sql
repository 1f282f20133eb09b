{#- It adds no rows: the on-run-end hook does. -#}
{{ config(
  enabled=dbt_odcs._setting('history', false), materialized='incremental', full_refresh=false,
  on_schema_change='append_new_columns', pre_hook='{{ dbt_odcs._refuse_own_clone() }}') }}
{{ dbt_odcs._keep_history_config('incremental') }}
{% if execute %}{{ dbt_odcs._literal_rows(dbt_odcs._history_columns(), []) }}{% endif %}
