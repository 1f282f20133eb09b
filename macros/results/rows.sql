{#- One row for each clause that a run judged. The gate and the tests see the same build, and the tests have the last word. -#}
{% macro _rows_of_run(results, shared) %}
  {% set builds, seen, rows = {}, [], {} %}
  {% set remembered = dbt_odcs._memory().remembered %}
  {% set blocked = remembered | selectattr('stage', 'eq', 'blocked') | map(attribute='subject.node.unique_id') | list %}
  {% for result in results if result.node.unique_id in graph.nodes %}
    {% set node = graph.nodes[result.node.unique_id] %}
    {% if node.resource_type == 'model' %}
      {% do builds.update({node.unique_id: result.status | string}) %}
      {% if dbt_odcs._contract_of(node) %}
        {% do seen.append(dbt_odcs._outcome(node, dbt_odcs._build_results(node, result, node.unique_id in blocked))) %}
      {% endif %}
    {% elif node.resource_type == 'test' and result.status != 'skipped' and dbt_odcs._is_our_test(node) %}
      {% if result.status == 'error' or dbt_odcs._custom_clause(node) %}
        {% do seen.append(dbt_odcs._outcome(dbt_odcs._tested_node(node), dbt_odcs._dbt_test_results(node, result))) %}
      {% endif %}
    {% endif %}
  {% endfor %}

  {% set weight = {'pass': 1, 'skipped': 2, 'warn': 3, 'error': 4, 'fail': 5} %}
  {% for entry in seen + remembered %}
    {% set subject, build = entry.subject, builds.get(entry.subject.node.unique_id) %}
    {% set by_gate = entry.stage in ('gate', 'blocked') %}
    {% set stage = 'blocked' if build == 'error' or entry.stage == 'blocked' else 'gate' if by_gate else 'build' if build else 'test' %}
    {% set about = dict(shared, node_id=subject.node.unique_id, node_name=subject.name, contract_id=subject.contract,
                        contract_version=subject.version, owner=subject.owner, stage=stage) %}
    {% for result in entry.results %}
      {% set status = 'warn' if entry.only_warns and result.status == 'fail' else result.status %}
      {% set key, rank = (about.node_id, result.clause), (not by_gate, weight[status]) %}
      {% if key not in rows or rank > rows[key].rank %}
        {% set counts = subject.get('row_counts', {}).get(result.clause, {}) %}
        {% do rows.update({key: dict(
          about, rank=rank, clause=result.clause, check_type=result.check, column_name=result.get('column'), status=status,
          measured=result.get('measured'), unit=result.get('unit'), promised=result.get('limit'), limit_value=result.get('limit_value'),
          baseline_rows=counts.get('new' if status == 'pass' and stage != 'blocked' else 'old'), message=result.get('message'))}) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% do return(rows.values() | list) %}
{% endmacro %}


{% macro _outcome(node, results) %}
  {% do return({'subject': dbt_odcs._subject(node, dbt_odcs._contract_of(node)), 'results': results, 'stage': 'dbt'}) %}
{% endmacro %}


{#- A test that did not run to its end, or an `engine: dbt` rule. dbt's message may hold a row's values, so it is not kept. -#}
{% macro _dbt_test_results(test, result) %}
  {% set status, results = result.status | string, [] %}
  {% set messages = {'pass': none, 'error': 'the test ' ~ test.name ~ ' could not run'} %}
  {% for clause, check in dbt_odcs._clauses_of_test(test).items() %}
    {% do results.append({
      'clause': clause, 'check': check, 'status': status, 'measured': result.failures if status != 'error' else none,
      'unit': 'rows' if status != 'error' else none,
      'message': messages.get(status, 'the test ' ~ test.name ~ ' found ' ~ result.failures ~ (' row' if result.failures == 1 else ' rows')),
    }) %}
  {% endfor %}
  {% do return(results) %}
{% endmacro %}


{#- The clause `dbt.build`, and the clauses whose constraint or model contract stopped the build. -#}
{% macro _build_results(node, result, is_blocked) %}
  {% set re, status, breaches = modules.re, result.status | string, [] %}
  {% set message = result.message or '' if status != 'success' else '' %}
  {% set null = re.search('(?i)NOT NULL constraint failed: [^.\n]*[.]"?(.+?)"?$|null value in column "(.+?)" |NULL value not allowed for NOT NULL column: (.+?)(?:",|$)', message, re.M) %}
  {% set names = {} %}
  {% for name in node.columns if message %}{% do names.update({name | lower: name}) %}{% endfor %}
  {% set column = names.get(null.groups() | select | first | trim | lower) if null else none %}
  {% if column %}
    {% do breaches.append((column ~ '.required', 'required', column, column ~ ' is null in a new row, the contract promises a value')) %}
  {% elif re.search('(?i)violates (unique|primary key) constraint( "[^"]*_pkey[0-9]*"|[.])|PRIMARY KEY or UNIQUE constraint', message)
          and node.constraints | selectattr('type', 'eq', 'primary_key') | list %}
    {% do breaches.append(('primaryKey', 'primaryKey', none, 'a key is repeated in the new rows, the contract promises a primary key')) %}
  {% endif %}
  {% for name, reason in re.findall('[|] (.+?) +[|].*[|] (data type mismatch|missing in definition|missing in contract) +[|]', message)
       if 'enforced contract that failed' in message %}
    {% set column = names.get(name | lower, name) %}
    {% do breaches.append(('extra', 'extra', column, column ~ ' is an extra column, the contract does not have it') if 'contract' in reason
      else (column ~ '.column', 'column', column, column ~ (' is missing' if 'missing' in reason else ' has another type than the contract promises'))) %}
  {% endfor %}

  {% set results = [] %}
  {% for clause, check, column, text in breaches %}
    {% do results.append({'clause': clause, 'check': check, 'column': column, 'status': 'fail', 'message': text}) %}
  {% endfor %}
  {% set verdict = ('pass', none) if status == 'success'
    else ('skipped', 'dbt skipped the model after an earlier failure') if status == 'skipped'
    else ('fail', 'the new rows breach the contract, and were not published') if is_blocked or breaches
    else ('error', 'dbt could not build the model') %}
  {% do return(results + [{'clause': 'dbt.build', 'check': 'build', 'status': verdict[0], 'message': verdict[1]}]) %}
{% endmacro %}
