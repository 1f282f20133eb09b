{#- The operation behind `dbt-odcs check`. For each of these tables of the source `checked`, it gives the results of its
    tests, and the first rows of each breach. The `setup` statements come first, and take away the right to write. -#}
{% macro _check_tables(tables, setup, reads_rows, limit) %}
  {% for statement in setup %}{% do adapter.execute(statement) %}{% endfor %}
  {#- A rule that Postgres rejects ends the transaction, and the next one must be read-only too. #}
  {% do dbt_odcs._warehouse().update(after_error=(['rollback'] + setup) | join('; ')) if target.type == 'postgres' %}
  {% set answer = {} %}
  {% for node in graph.sources.values() if node.name in tables %}
    {% set table, subject = source(node.source_name, node.name), dbt_odcs._subject(node, {}) %}
    {% set results = dbt_odcs._drift_results(subject, table, {}) %}
    {% set rows = dbt_odcs._table_rows(table) %}
    {% for plan in (dbt_odcs._audit(subject, rows, dbt_odcs._specs_of(node, rows.columns)) if reads_rows else []) %}
      {% set has_rows = plan.result.status in ('fail', 'warn') and plan.result.measured is not none %}
      {% set offenders = dbt_odcs._offenders(plan, as_text=true) if has_rows %}
      {% set shown = [] %}
      {% for row in (run_query(offenders.sql ~ '\nlimit ' ~ limit).rows if offenders else []) %}
        {% set cells = {} %}
        {% for name, cell in zip(offenders.headings, row) %}
          {% do cells.update({name: none if cell is none else cell | string}) %}
        {% endfor %}
        {% do shown.append(cells) %}
      {% endfor %}
      {% do results.append(dict(plan.result, rows=shown)) %}
    {% endfor %}
    {% do answer.update({node.name: results}) %}
  {% endfor %}
  {% do print('dbt_odcs_answer: ' ~ tojson(answer)) %}
{% endmacro %}
