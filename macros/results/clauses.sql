{#- Which clauses the project checks now, read from the graph without running a check.
    First, the id of the `engine: dbt` rule that a test came from. -#}
{% macro _custom_clause(test) %}
  {{ return(dbt_odcs._facts(test).get('clause')) }}
{% endmacro %}


{% macro _is_our_test(test) %}
  {{ return(dbt_odcs._metadata(test).namespace == 'dbt_odcs' or dbt_odcs._custom_clause(test)) }}
{% endmacro %}


{#- The kind of check by clause id. It does not read the test's spec, which refuses faulty arguments. -#}
{% macro _clauses_of_test(test) %}
  {% set custom, metadata = dbt_odcs._custom_clause(test), dbt_odcs._metadata(test) %}
  {% if custom %}{{ return({custom: 'dbt'}) }}{% endif %}
  {% set kind, given = metadata.name, dict(metadata.kwargs, **(metadata.kwargs.get('arguments') or {})) %}
  {% set column = given.column or (given.column_name or '').strip('"`') %}
  {% set columns = [given.columns] if given.columns is string
    else given.columns or ([column] if column else dbt_odcs._tested_node(test).columns | list) %}
  {% set checks = given.checks or [] if kind == 'quality'
    else [{'id': given.id}] if kind == 'freshness'
    else [{'check': 'arrived', 'columns': columns, 'id': given.id}] if given.compare_to
    else columns %}
  {% set clauses = {} %}
  {% for written in checks %}
    {% set check = written if written is mapping else {'check' if kind == 'quality' else 'column': written} %}
    {% set name = check.check or ('column' if kind == 'contract_drift' else kind) %}
    {% set naming = {
      'check': name, 'id': check.id or none, 'columns': check.columns or none,
      'column': check.column or (column if name != 'rowCount' else none),
    } %}
    {% do clauses.update({dbt_odcs._clause_id(dbt_odcs._decode(naming) if 'odcs-json:' in naming | string else naming): name}) %}
  {% endfor %}
  {% for name in ('extra', 'enforced', 'end_date') if kind == 'contract_drift' and (given[name] or name == 'extra') %}
    {% do clauses.update({name: name}) %}
  {% endfor %}
  {{ return(clauses or {test.name: kind}) }}
{% endmacro %}


{#- A row for each checked node, with its clause ids as `|a|b|`, and their hashes. -#}
{% macro _current_clauses() %}
  {% set memory = dbt_odcs._memory() %}
  {% if 'clauses' not in memory %}
    {% set by_node, rows = {}, [] %}
    {% for test in graph.nodes.values() if test.resource_type == 'test' and test.config.enabled
         and dbt_odcs._is_our_test(test) %}
      {% set node = dbt_odcs._tested_node(test) %}
      {% do by_node.setdefault(node.get('recorded_as') or node.unique_id, (node, ['dbt.build']))[1].extend(dbt_odcs._clauses_of_test(test)) %}
    {% endfor %}
    {% for id, (node, clauses) in by_node | dictsort %}
      {% set terms = dbt_odcs._terms_by_clause(dbt_odcs._tests_of(node) | selectattr('recorded_as', 'eq', id)) %}
      {% set hashes = [] %}
      {% for hash in terms.values() if hash != 'hand-written' %}{% do hashes.append(hash[:6]) %}{% endfor %}
      {% do rows.append({'node_id': id, 'clauses': '|' ~ clauses | join('|') ~ '|', 'terms': hashes | join(' ')}) %}
    {% endfor %}
    {% do memory.update(clauses=rows) %}
  {% endif %}
  {{ return(memory.clauses) }}
{% endmacro %}


{#- A hash of each clause's arguments, by which the report sees that one was edited since its check. It must equal that
    of generator/dbt_odcs/dbt/checks/hashes.py, and only dbt 1 is known to write JSON as Python does. -#}
{% macro _terms_by_clause(tests) %}
  {% set terms = {} %}
  {% for test in tests if dbt_odcs._metadata(test).name != 'contract_drift' %}
    {% set metadata = dbt_odcs._metadata(test) %}
    {% set kind, given = metadata.name, {} %}
    {% for name, value in dict(metadata.kwargs, **(metadata.kwargs.get('arguments') or {})).items() %}
      {% do given.update({name: value}) if name not in ('arguments', 'model', 'column_name') %}
    {% endfor %}
    {% set clauses = dbt_odcs._clauses_of_test(test) %}
    {% if not given.pop('contract', none) %}
      {% for clause in clauses %}{% do terms.setdefault(clause, 'hand-written') %}{% endfor %}
    {% elif dbt_odcs._sorts_json_keys() %}
      {% set checks = given.checks if kind == 'quality' else given.columns if kind == 'completeness' and not given.compare_to else [given] %}
      {% for clause, check in zip(clauses, checks) %}
        {% do terms.update({clause: local_md5(tojson([check, given.get('window'), given.get('filter')], '', true))[:12]}) %}
      {% endfor %}
    {% endif %}
  {% endfor %}
  {{ return(terms) }}
{% endmacro %}


{#- The freshness clauses of those nodes whose rows change only when dbt builds them, and the status that age gives each. -#}
{% macro _aging_clauses(ids) %}
  {% set rows, all_warn = [], dbt_odcs._setting('service_levels') == 'warn' %}
  {% for id in ids if id in graph.nodes and graph.nodes[id].config.materialized in ('table', 'incremental', 'seed', 'snapshot') %}
    {% for test in dbt_odcs._tests_of(graph.nodes[id]) if test.test_metadata.name == 'freshness' and test.recorded_as == id %}
      {% set given = test.test_metadata.kwargs.get('arguments') or test.test_metadata.kwargs %}
      {% set warns = all_warn or not given.error_after or test.config.severity | lower == 'warn' %}
      {% do rows.append({'node_id': id, 'clause': dbt_odcs._clauses_of_test(test) | first, 'overdue': 'warn' if warns else 'fail'}) %}
    {% endfor %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}
