{#- Audits the running test's spec. The same scan also measures the node's other generated tests that have not started
    yet. Jinja cannot wait for another thread, so a test that starts during that scan runs its own. To limit the wasted
    work, `quality` joins another test's scan only when dbt has one thread. -#}
{% macro _audit_test(subject, relation, spec) %}
  {% set cache, waiting = dbt_odcs._cache(), [] %}
  {% set started = cache.setdefault('started_tests', {}) %}
  {% do started.update({model.unique_id: true}) %}
  {% set rows = dbt_odcs._table_rows(relation) %}
  {% set kinds = ['completeness', 'freshness'] + (['quality'] if target.threads == 1 else []) %}
  {% for test in (dbt_odcs._tests_of(subject.node) if spec.contract else []) if test.test_metadata.name in kinds %}
    {% set id = test.unique_id %}
    {% do waiting.append(test) if id not in started and id not in cache.audited and id in (selected_resources or []) %}
  {% endfor %}

  {% set others = dbt_odcs._joining_specs(subject, rows, spec, waiting) if waiting else [] %}
  {% set by_test = {model.unique_id: []} %}
  {% for plan in dbt_odcs._audit(subject, rows, [dict(spec, test=model)] + others)
      if not (plan.is_left_to_gate and dbt_odcs._gate_is_on(subject.node)) %}
    {% do by_test.setdefault(plan.scan.spec.test.unique_id, []).append(plan.result) %}
  {% endfor %}
  {% set results = by_test.pop(model.unique_id) %}
  {% do cache.audited.update(by_test) %}
  {% do return(results) %}
{% endmacro %}


{#- Returns the specs of the tests that can share a scan with `spec`. Each must read the whole table, and no other
    table. None may contain SQL that a user wrote, because an error in it would fail every test. -#}
{% macro _joining_specs(subject, rows, spec, tests) %}
  {% set specs, apart = [],
    ('sql', 'rowRule', 'errorRate', 'relationship', 'arrived', 'transitions', 'immutable', 'deletes') %}
  {% if spec.checks | selectattr('check', 'in', apart) | list or rows.relation != dbt_odcs._unfiltered(rows.relation) %}
    {% do return([]) %}
  {% endif %}
  {% for test in tests if test.recorded_as == subject.id %}
    {% set given = test.test_metadata.kwargs.get('arguments') or test.test_metadata.kwargs %}
    {% for other in (dbt_odcs._specs_of_tests([test], rows.columns, {}) if given.contract else []) %}
      {% set is_apart = other.where or other.is_unlike_test or other.checks | selectattr('check', 'in', apart) | list %}
      {% do specs.append(dict(other, only_warns=false)) if not is_apart %}
    {% endfor %}
  {% endfor %}
  {% do return(specs) %}
{% endmacro %}
