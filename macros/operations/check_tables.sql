{#- The operation behind `dbt-odcs check`. For each of these tables of the source `checked`, it prints the results of
    its tests, and the first rows of each breach. The `setup` statements run first, and make the session read-only.
    `is_columnar` says that one column can be read without the others. -#}
{% macro _check_tables(tables, setup, reads_rows, limit, is_columnar) %}
  {% for statement in setup %}{% do adapter.execute(statement) %}{% endfor %}
  {#- A query that Postgres rejects ends the transaction, and the next one must be read-only too. #}
  {% do dbt_odcs._warehouse().update(after_error=(['rollback'] + setup) | join('; ')) if target.type == 'postgres' %}
  {% set answer = {} %}
  {% for node in graph.sources.values() if node.name in tables %}
    {% set table = source(node.source_name, node.name) %}
    {% set subject = dict(dbt_odcs._subject(node, {}), is_columnar=is_columnar) %}
    {% set results = dbt_odcs._drift_results(subject, table, {}) %}
    {% set rows = dbt_odcs._table_rows(table) %}
    {% set groups = [[]] %}
    {% for spec in (dbt_odcs._specs_of(node, rows.columns) if reads_rows else []) %}
      {% set is_sql_rule = spec.checks | selectattr('check', 'eq', 'sql') | list %}
      {% do groups.append([spec]) if is_sql_rule else groups[0].append(spec) %}
    {% endfor %}
    {% for specs in groups if specs %}
      {% do dbt_odcs._check_group(dict(subject=subject, rows=rows, specs=specs, limit=limit, results=results)) %}
    {% endfor %}
    {% do answer.update({node.name: results}) %}
  {% endfor %}
  {% do print('dbt_odcs_answer: ' ~ tojson(answer)) %}
{% endmacro %}


{#- Runs a group of checks. A rule's SQL may fail because of a breach that was already found, such as a missing column.
    That failure must not hide the breach. If no breach was found, the check ends with the database's error, because
    only that error explains the cause. -#}
{% macro _check_group(group) %}
  {% if not group.results | selectattr('status', 'eq', 'fail') | rejectattr('check', 'eq', 'extra') | list %}
    {% do dbt_odcs._add_check_results(group) %}
  {% elif not dbt_odcs._succeeds(dbt_odcs._add_check_results, group) %}
    {% do adapter.execute(dbt_odcs._warehouse().after_error) if dbt_odcs._warehouse().after_error %}
    {% for spec in group.specs %}
      {% for id in dbt_odcs._clause_ids_of(spec.checks) %}
        {% do group.results.append({
          'clause': id, 'check': none, 'column': none, 'status': 'fail', 'measured': none,
          'message': "the database rejects this clause's SQL. If it still does once the other breaches are fixed, "
            ~ 'the check shows its error',
        }) %}
      {% endfor %}
    {% endfor %}
  {% endif %}
{% endmacro %}


{% macro _add_check_results(group) %}
  {% set results = [] %}
  {% for plan in dbt_odcs._audit(group.subject, group.rows, group.specs) %}
    {% set has_rows = plan.result.status in ('fail', 'warn') and plan.result.measured is not none %}
    {% set offenders = dbt_odcs._offenders(plan, as_text=true) if has_rows %}
    {% set shown = [] %}
    {% for row in (run_query(offenders.sql ~ '\nlimit ' ~ group.limit).rows if offenders else []) %}
      {% set cells = {} %}
      {% for name, cell in zip(offenders.headings, row) %}
        {% do cells.update({name: none if cell is none else cell | string}) %}
      {% endfor %}
      {% do shown.append(cells) %}
    {% endfor %}
    {% do results.append(dict(plan.result, rows=shown)) %}
  {% endfor %}
  {% do group.results.extend(results) %}
{% endmacro %}
