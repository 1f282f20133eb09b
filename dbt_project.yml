name: dbt_odcs
version: "0.2.0"
config-version: 2
require-dbt-version: [">=1.9.0", "<3.0.0"]

macro-paths: [macros]
model-paths: [models]

# The root project's vars are out of reach in this file, so each hook and each model switch themselves on.
# dbt v2 cannot disable a hook, and calls no macro while it parses one. There a hook runs and does nothing.
on-run-end:
  - "{{ config(enabled=dbt_odcs._may_record()) if not dbt_version.startswith('2.') else '' }}{{ dbt_odcs._record_run(results) }}"
  - "{{ config(enabled=dbt_odcs._may_record()) if not dbt_version.startswith('2.') else '' }}{{ dbt_odcs._copy_history() }}"
  - "{{ config(enabled=dbt_odcs._settings().is_default) if not dbt_version.startswith('2.') else '' }}{{ dbt_odcs._end_run() }}"
