{#- A hash of each check's arguments. Results record it, so that the views and the report notice a later edit. -#}
{% macro _hashes(checks, window, filter) %}
  {% set hashes = [] %}
  {% for check in checks %}{% do hashes.append(local_md5(tojson([check, window, filter], '', true))[:12]) %}{% endfor %}
  {{ return(hashes) }}
{% endmacro %}


{#- Returns the hashes of a generated test's checks, in order, or none for a hand-written test. -#}
{% macro _check_hashes(test) %}
  {% set metadata = test.get('test_metadata') or dbt_odcs._metadata(test) %}
  {% set kind, given = metadata.name, {} %}
  {% for name, value in dict(metadata.kwargs, **(metadata.kwargs.get('arguments') or {})).items() %}
    {% do given.update({name: value}) if name not in ('arguments', 'model', 'column_name') %}
  {% endfor %}
  {% if kind == 'contract_drift' %}{{ return([]) }}{% endif %}
  {% if not given.pop('contract', none) %}{{ return(none) }}{% endif %}
  {% set checks = given.checks if kind == 'quality'
    else given.columns if kind == 'completeness' and not given.compare_to
    else [given] %}
  {% if not dbt_odcs._sorts_json_keys() %}{{ return([]) }}{% endif %}
  {{ return(dbt_odcs._hashes(checks, given.get('window'), given.get('filter'))) }}
{% endmacro %}


{#- The hash of each clause that is recorded for a subject, or the word `hand-written`. -#}
{% macro _hashes_by_clause(subject) %}
  {% set by_clause = {} %}
  {% for test in dbt_odcs._tests_of(subject.node) if test.recorded_as == subject.id %}
    {% set hashes = dbt_odcs._check_hashes(test) %}
    {% if hashes is none %}
      {% for clause in dbt_odcs._clauses_of_test(test) %}
        {% do by_clause.setdefault(clause, 'hand-written') %}
      {% endfor %}
    {% elif hashes %}
      {% do by_clause.update(dict(zip(dbt_odcs._clauses_of_test(test), hashes))) %}
    {% endif %}
  {% endfor %}
  {{ return(by_clause) }}
{% endmacro %}
