{#- A test returns a row for each breach, and fails unless all of them only warn. Each config that could change that
    is set, as the project's own would reach these tests too. dbt quotes `error_if` in its summary. -#}
{% macro _configure_test() %}
  {{ config(
    tags=['odcs'],
    limit=2147483647,
    fail_calc='count(*)',
    warn_if='!= 0',
    error_if='> count(odcs_warning) /* the data breaches its contract */',
  ) }}
{% endmacro %}


{#- `dbt compile` and `dbt docs generate` render tests too, and must not scan. -#}
{% macro _checks_run() %}
  {% do return(flags.WHICH not in ('compile', 'generate', 'docs', 'list', 'ls', 'parse')) %}
{% endmacro %}


{#- What the gate has just audited is not scanned again. -#}
{% macro _run_test(relation, spec) %}
  {% set memory = dbt_odcs._memory() %}
  {% set subject = dbt_odcs._subject(dbt_odcs._tested_node(), spec.contract) %}
  {% if flags.EMPTY or not dbt_odcs._checks_run() %}
    {% do return(dbt_odcs._test_result(subject, [])) %}
  {% endif %}

  {% set found = memory.audited.get(model.unique_id)
    or dbt_odcs._audit(subject, dbt_odcs._table_rows(relation), [spec]) | map(attribute='result') | list %}
  {% set held = memory.held.get(subject.node.unique_id) %}
  {% set results = dbt_odcs._with_held(found, held) if held else found %}
  {% set is_by_clause = spec.contract and dbt_odcs._facts(subject.node).get('tests') == 'by_clause' %}
  {% set rows = dbt_odcs._rows_of_clause(subject, relation, spec, results[0]) if is_by_clause and results | length == 1 %}
  {% do return(dbt_odcs._test_result(subject, results, rows)) %}
{% endmacro %}


{#- Prints the breaches, and gives the test's SQL. The comment carries every result into run_results.json. -#}
{% macro _test_result(subject, results, select=none) %}
  {% set breaches = dbt_odcs._breaches(results) %}
  {% if breaches %}
    {% do print(dbt_odcs._breach_lines(subject, breaches) | join('\n')) %}
  {% endif %}
  {% if results %}
    {% do dbt_odcs._remember(subject, results, 'test') %}
-- dbt_odcs_results: {{ tojson(results) | replace(';', '\\u003b') | replace("'", '\\u0027') }}
  {% endif %}
  {{ select or dbt_odcs._breach_rows(subject, breaches[:200]) }}
{% endmacro %}


{% macro _breach_rows(subject, breaches) %}
  {% set warehouse = dbt_odcs._warehouse() %}
  select * from (
  {%- for result in breaches or [{}] %}
    {%- set cells = {
      'clause': result.get('clause'),
      'severity': 'error' if result.status == 'fail' else 'warn',
      'measured': result.get('measured'),
      'promised': result.get('limit'),
      'message': dbt_odcs._breach_line(subject, result) if result else none,
      'odcs_warning': none if result.status == 'fail' else 'yes',
    } %}
    select {% for name, cell in cells.items() -%}
      {{ warehouse.text.format('null' if cell is none else dbt_odcs._literal(warehouse, cell)) }} as {{ name }}
      {{- ', ' if not loop.last }}
    {%- endfor %}
    {{ 'union all' if not loop.last }}
  {%- endfor %}
  ) as breaches{{ ' where 1 = 0' if not breaches }}
{% endmacro %}
