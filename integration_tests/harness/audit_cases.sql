{#- Makes each example's tables, and prints the results of its generated tests. See audits.py. -#}
{% macro audit_cases(examples) %}
  {#- As in a test node, where a table is described only once. #}
  {% do context.update(model={'resource_type': 'test'}) %}
  {% set described, shapes, breaches = dbt_odcs._cache().columns, {}, [] %}

  {% for example in fromjson(examples) %}
    {% for table in example.tables %}
      {% set relation = case_relation(table.name) %}
      {% do run_query('create ' ~ table.form ~ ' ' ~ relation ~ ' as ' ~ table.select) %}
      {% do shapes.update({table.shape: shapes.get(table.shape) or dbt_odcs._live_columns(relation)}) %}
      {% do described.update({relation | string: shapes[table.shape]}) %}
    {% endfor %}

    {% set node, relation, results, specs = example.node, case_relation(example.name), [], [] %}
    {% set subject = dbt_odcs._subject(node, {}) %}
    {% for name, given in example.tests %}
      {% if name == 'contract_drift' %}
        {% do results.extend(dbt_odcs._drift_results(subject, relation, given)) %}
      {% else %}
        {% set spec = dbt_odcs._completeness_spec(given, relation) if name == 'completeness'
          else dbt_odcs['_' ~ name ~ '_spec'](given) %}
        {% set checks = [] %}
        {% for check in spec.checks %}
          {% do checks.append(dbt_odcs._with_tables(check, case_calls(example)) if check.to or check.tables else check) %}
        {% endfor %}
        {% do specs.append(dict(spec, checks=checks)) %}
      {% endif %}
    {% endfor %}
    {% do results.extend(dbt_odcs._audit(subject, dbt_odcs._table_rows(relation), specs) | map(attribute='result')) %}
    {% do dbt_odcs._breach_lines(subject, results) %}
    {% do breaches.extend(dbt_odcs._breaches(results)) %}
    {% do print('audited: ' ~ tojson(results)) %}
  {% endfor %}

  {#- A test's own SQL holds each message as a literal. #}
  {% for batch in breaches | batch(50) %}
    {% if run_query(dbt_odcs._breach_rows({'name': 'cases'}, batch)).rows | length != batch | length %}
      {% do exceptions.raise_compiler_error('A breach gave no row') %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{% macro case_relation(name) %}
  {% do return(api.Relation.create(database=database, schema=schema, identifier=name)) %}
{% endmacro %}


{% macro case_calls(example) %}
  {% set relations = {} %}
  {% for call, name in example.calls.items() %}{% do relations.update({call: case_relation(name)}) %}{% endfor %}
  {% do return(relations) %}
{% endmacro %}
