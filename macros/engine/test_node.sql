{#- Sets a test's config. A test returns a row for each breach, and fails unless all of them only warn. Every config
    that could change this is set explicitly, so that the project's own test config cannot override it. dbt quotes
    `error_if` in its summary. -#}
{% macro _configure_test() %}
  {{ config(
    tags=['odcs'],
    limit=2147483647,
    fail_calc='count(*)',
    warn_if='!= 0',
    error_if='/* ' ~ dbt_odcs._test_summary() ~ ' */ > count(odcs_warning)',
    **dbt_odcs._test_scheduling()
  ) }}
{% endmacro %}


{#- Returns the words that follow "Got 2 results, configured to fail if" in dbt's summary. They are fixed when dbt
    parses, and become part of the test's SQL, so they may contain only plain names. -#}
{% macro _test_summary() %}
  {% set test = model.get('test_metadata') or {'kwargs': {}} %}
  {% set call = modules.re.search("\\((?:ref|source)\\('(\\w+)'(?:, '(\\w+)')?(?:, version='(\\w+)')?\\)",
    test.kwargs.get('model') or '') %}
  {#- An expectation's test names its table in its own code. #}
  {% set code = model.get('raw_code') or '' %}
  {% set call = call or modules.re.search("'table': '(\\w+)(?:\\.(\\w+))?'()", code) %}
  {% if not call %}{% do return('the data breaches its contract') %}{% endif %}
  {% set name = call.groups()[:2] | select | join('.') %}
  {% if test.name == 'contract_drift' or 'test_contract_drift(' in code %}
    {% do return('the table ' ~ name ~ ' differs from its contract') %}
  {% endif %}
  {% set arguments = '{model: ' ~ name ~ (', version: ' ~ call.group(3) if call.group(3)) ~ '}' %}
  {% do return(name ~ " breaches its contract. See how: dbt run-operation dbt_odcs.show_rows --args '" ~ arguments
    ~ "'") %}
{% endmacro %}


{#- A test does not scan again if the gate, or another test of its node, has already audited its checks. -#}
{% macro _run_test(relation, spec) %}
  {% set cache = dbt_odcs._cache() %}
  {% set subject = dbt_odcs._subject(dbt_odcs._tested_node(), spec.contract) %}
  {% if flags.EMPTY or not dbt_odcs._checks_run() %}
    {% do return(dbt_odcs._test_result(subject, [], relation)) %}
  {% endif %}

  {% set found = cache.audited.get(model.unique_id) or dbt_odcs._audit_test(subject, relation, spec) %}
  {% set held = cache.held.get(subject.node.unique_id) %}
  {% set results = dbt_odcs._with_held(found, held) if held else found %}
  {% set is_by_clause = results | length == 1 and spec.contract
    and dbt_odcs._facts(subject.node).tests == 'by_clause' %}
  {% set rows = dbt_odcs._rows_of_clause(subject, relation, spec, results[0]) if is_by_clause %}
  {% do return(dbt_odcs._test_result(subject, results, relation, rows)) %}
{% endmacro %}


{#- Prints the breaches, and returns the test's SQL. A comment in that SQL carries every result into
    run_results.json. A result on another target's table, under `--defer`, is not recorded for this one. -#}
{% macro _test_result(subject, results, relation, select=none) %}
  {% set breaches = dbt_odcs._breaches(results) %}
  {% if breaches %}
    {% do print(dbt_odcs._breach_lines(subject, breaches) | join('\n')) %}
  {% endif %}
  {% if results %}
-- dbt_odcs_results: {{ tojson(results) | replace(';', '\\u003b') | replace("'", '\\u0027') }}
  {% endif %}
  {% if results and not dbt_odcs._is_deferred(subject.node, relation) %}
    {% do dbt_odcs._remember(subject, results, 'test') %}
-- dbt_odcs_run: {{ tojson(dbt_odcs._run_stamp([model])) | replace(';', '\\u003b') | replace("'", '\\u0027') }}
  {% endif %}
  {% for result in breaches if result.shows_rows %}
-- The rows, and their query: {{ dbt_odcs._show_rows_command(subject, result) }}
  {% endfor %}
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
