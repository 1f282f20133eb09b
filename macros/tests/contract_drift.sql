{#- The live table has the contract's columns and types. It reads only the catalog.
    Arguments: columns (by default those in the YAML), allow_extra_columns, enforced, end_date. -#}
{% test contract_drift(model) %}
  {{ dbt_odcs._configure_test() }}
  {% if execute %}
    {% set arguments = dbt_odcs._arguments('contract_drift', kwargs,
      ['columns', 'allow_extra_columns', 'enforced', 'end_date']) %}
    {% set subject = dbt_odcs._subject(dbt_odcs._tested_node(), arguments.contract) %}
    {% do dbt_odcs._refuse_missing_gate(subject.node) if dbt_odcs._checks_run() %}
    {% set results = dbt_odcs._drift_results(subject, model, arguments) if dbt_odcs._checks_run() else [] %}
    {% set held = dbt_odcs._cache().held.get(subject.node.unique_id) %}
    {{ dbt_odcs._test_result(subject, dbt_odcs._with_held(results, held) if held else results, model) }}
  {% endif %}
{% endtest %}
