{#- The id of the `engine: dbt` rule that a test came from, if any. -#}
{% macro _custom_clause(test) %}
  {{ return(dbt_odcs._facts(test).get('clause')) }}
{% endmacro %}


{% macro _is_our_test(test) %}
  {{ return(dbt_odcs._metadata(test).namespace == 'dbt_odcs' or dbt_odcs._custom_clause(test)) }}
{% endmacro %}


{#- Maps each of a test's clause ids to its kind of check. It avoids the test's spec, because reading that fails on
    invalid arguments. -#}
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
  {% set named = [] %}
  {% for written in checks %}
    {% set check = written if written is mapping else {'check' if kind == 'quality' else 'column': written} %}
    {% set name = check.check or ('column' if kind == 'contract_drift' else kind) %}
    {% set naming = {
      'check': name, 'id': check.id or none, 'columns': check.columns or none,
      'column': check.column or (column if name != 'rowCount' else none),
    } %}
    {% do named.append(dbt_odcs._decode(naming) if 'odcs-json:' in naming | string else naming) %}
  {% endfor %}
  {% set clauses = dict(zip(dbt_odcs._clause_ids_of(named), named | map(attribute='check'))) %}
  {% for name in ('extra', 'enforced', 'end_date') if kind == 'contract_drift' and (given[name] or name == 'extra') %}
    {% do clauses.update({name: name}) %}
  {% endfor %}
  {{ return(clauses or {test.name: kind}) }}
{% endmacro %}


{#- A row for each checked node, with its clause ids as `|a|b|`, and the start of each one's hash. -#}
{% macro _current_clauses() %}
  {% set cache = dbt_odcs._cache() %}
  {% if 'clauses' not in cache %}
    {% set by_node, rows = {}, [] %}
    {% for test in graph.nodes.values()
         if test.resource_type == 'test' and test.config.enabled and dbt_odcs._is_our_test(test) %}
      {% set node = dbt_odcs._tested_node(test) %}
      {% set listed = by_node.setdefault(node.get('recorded_as') or node.unique_id, (node, [])) %}
      {% do listed[1].extend(dbt_odcs._clauses_of_test(test)) %}
    {% endfor %}
    {% for id, (node, clauses) in by_node | dictsort %}
      {% set hashes = [] %}
      {% for test in dbt_odcs._tests_of(node) if test.recorded_as == id %}
        {% for hash in dbt_odcs._check_hashes(test) or [] %}{% do hashes.append(hash[:6]) %}{% endfor %}
      {% endfor %}
      {% do rows.append({'node_id': id, 'clauses': '|' ~ clauses | join('|') ~ '|', 'hashes': hashes | join(' ')}) %}
    {% endfor %}
    {% do cache.update(clauses=rows) %}
  {% endif %}
  {{ return(cache.clauses) }}
{% endmacro %}
