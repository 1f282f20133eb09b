{#- A spec is a test's checks and the rows that they are limited to. These are the specs of a node's own tests, for the
    gate and show_rows. `tables` maps each `ref()` or `source()` call in them to a relation; a test that needs
    another is left out. -#}
{% macro _specs_of(node, columns, tables=none) %}
  {% do return(dbt_odcs._specs_of_tests(dbt_odcs._tests_of(node), columns, tables)) %}
{% endmacro %}


{% macro _specs_of_tests(tests, columns, tables) %}
  {% set specs = [] %}
  {% for test in tests if test.test_metadata.name != 'contract_drift' %}
    {% set given, name = test.test_metadata.kwargs, test.test_metadata.name %}
    {% set spec = dbt_odcs._quality_spec(given) if name == 'quality'
      else dbt_odcs._completeness_spec(given, columns) if name == 'completeness'
      else dbt_odcs._freshness_spec(given) %}
    {% set checks = [] %}
    {% for check in spec.checks %}
      {% do checks.append(dbt_odcs._with_tables(check, tables) if check.to or check.tables else check) %}
    {% endfor %}
    {% if none not in checks %}
      {% set only_warns = test.config.severity | lower == 'warn' %}
      {% do specs.append(dict(spec, checks=checks, test=test, only_warns=only_warns, **dbt_odcs._where_of(test))) %}
    {% endif %}
  {% endfor %}
  {% do return(specs) %}
{% endmacro %}


{% macro _with_tables(check, tables) %}
  {% set resolved = {} %}
  {% for key, call in dict(check.tables or {}, **({'': check.to} if check.to else {})).items() %}
    {% set table = dbt_odcs._relation_of(call) if tables is none else tables.get(call) %}
    {% if table is none %}{% do return(none) %}{% endif %}
    {% do resolved.update({key: table}) %}
  {% endfor %}
  {% do return(dict(check, to=resolved['']) if check.to else dict(check, tables=resolved)) %}
{% endmacro %}


{#- Finds the relation of a `ref()` or `source()` call in the graph, because an operation may not `ref()` a private
    model. -#}
{% macro _relation_of(call) %}
  {% set names = modules.re.findall('(?<!=)[\'"]([^\'",]+)[\'"]', call) %}
  {% set version = modules.re.search('v(?:ersion)?\\s*=\\s*[\'"]?([\\w.]+)', call) %}
  {% do return(source(*names) if 'source(' in call
    else dbt_odcs._ref_by_graph(*names, v=version and version.group(1))) %}
{% endmacro %}
