{#- The result records for outcomes that only dbt or the database reports. A pattern matches their error message, and
    its group is the column. The message itself is never stored, because it may contain a row's values. -#}
{% macro _outcomes() %}{% raw %}
builds:
  success: {status: pass}
  skipped: {status: skipped, message: dbt skipped the model after an earlier failure}
  blocked: {status: fail, message: 'the new rows breach the contract, and were not published'}
  partly blocked: {status: fail, message: 'some batches breach the contract, and only the others were published'}
  published:
    status: fail
    message: the new rows breach the contract, and were published before a constraint refused them
  error: {status: error, message: dbt could not build the model}
failed_parents: dbt skipped the model, as {} failed
# Which of a run's records of one clause stands, from the weakest. The tests have the last word, but for rows that the
# gate stopped or excused. Then the worst wins, then what was published.
precedence: [
  blocked pass, gate pass, blocked skipped, gate skipped, blocked warn, gate warn, test pass, test skipped,
  blocked excused, gate excused, test warn, test error, blocked fail, gate fail, test fail]
stale_source: '{column} is {age} old, the contract promises {promised}'
empty_source: '{column} has no value up to now, the contract promises {promised}'
unread_source: dbt source freshness could not read the table
tests:
  error: the test {name} could not run
  one: the test {name} found 1 row
  many: the test {name} found {count} rows
refusals:
  - check: required
    clause: '{column}.required'
    message: '{column} is null in a new row, the contract promises a value'
    patterns:
      - 'NOT NULL constraint failed: [^.\n]*[.]"?(.+?)"?$'
      - 'null value in column "(.+?)" '
      - 'NULL value not allowed for NOT NULL column: (.+?)(?:",|$)'
      - 'Cannot insert a NULL value into column "?([^"''\n]+)'
      - 'failed on column "?(.+?)"? with error: NULL result in a non-nullable column'
      - 'NOT NULL constraint violated for column: `?(.+?)`?[.](?: SQLSTATE|\s*$)'
  - check: required
    clause: '{column}.required'
    message: '{column} is null in a published row, the contract promises a value'
    published: true
    patterns: ['violate the new NOT NULL constraint on `?(.+?)`?[.]?(?: SQLSTATE|\s*$)']
  - check: required
    clause: required
    any_column: true
    message: a required column is null in a new row, and the warehouse does not say which
    patterns: ['(?<!with error: )NULL result in a non-nullable column()']
  - check: primaryKey
    clause: primaryKey
    constraint: primary_key
    message: a key is repeated in the new rows, the contract promises a primary key
    patterns:
      - 'violates (?:unique|primary key) constraint(?: "[^"]*_pkey[0-9]*"|[.])()'
      - 'PRIMARY KEY or UNIQUE constraint()'
  - check: column
    clause: '{column}.column'
    message: '{column} is missing'
    patterns: ['[|] (.+?) +[|].*[|] missing in definition +[|]']
  - check: column
    clause: '{column}.column'
    message: '{column} has another type than the contract promises'
    patterns: ['[|] (.+?) +[|].*[|] data type mismatch +[|]']
  - check: extra
    clause: extra
    any_column: true
    message: '{column} is an extra column, the contract does not have it'
    patterns: ['[|] (.+?) +[|].*[|] missing in contract +[|]']
{% endraw %}{% endmacro %}


{#- The clauses whose constraint, or dbt's model contract, refused a build. -#}
{% macro _refusals(node, message, outcomes) %}
  {% set names = dict(zip(node.columns | map('lower'), node.columns)) %}
  {% set constraints = node.get('constraints', []) | map(attribute='type') | list %}
  {% set results = [] %}
  {% for refusal in outcomes.refusals %}
    {% for pattern in refusal.patterns %}
      {% for name in modules.re.findall('(?im)' ~ pattern, message) %}
        {% set column = names.get(name | trim | lower) %}
        {% if column or refusal.any_column or refusal.constraint in constraints %}
          {% do results.append({
            'clause': refusal.clause.format(column=column), 'check': refusal.check, 'column': column or name or none,
            'status': 'fail', 'message': refusal.message.format(column=column or name), 'published': refusal.published,
          }) %}
        {% endif %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{#- Returns the record `dbt.build`, and those of any clauses that refused the build. `audits` has the stages that the
    gate recorded. Any other error does not count as blocked, because it may have come after the rows were
    published. -#}
{% macro _build_outcome(node, result, audits, outcomes, failed) %}
  {% set status = dbt_odcs._build_status(result) %}
  {% set is_unexplained = status == 'error' and 'blocked' not in audits %}
  {% set refusals = dbt_odcs._refusals(node, result.message or '', outcomes) if is_unexplained else [] %}
  {% set is_partial = status == 'partial success' or 'gate' in audits %}
  {% set outcome = 'partly blocked' if 'blocked' in audits and is_partial
    else 'published' if refusals | selectattr('published') | list
    else 'blocked' if 'blocked' in audits or refusals
    else status if status in outcomes.builds else 'error' %}
  {% set build = dict(outcomes.builds[outcome], clause='dbt.build', check='build') %}
  {% set parents = dbt_odcs._failed_parents(node, failed) if status == 'skipped' %}
  {% do build.update(failed_parents=parents, message=outcomes.failed_parents.format(parents)) if parents %}
  {{ return(dbt_odcs._outcome(node, refusals + [build], 'blocked' if outcome == 'blocked' else 'dbt')) }}
{% endmacro %}


{#- The names of the nearest nodes upstream of a skipped one that are in `failed`. -#}
{% macro _failed_parents(node, failed) %}
  {% set above, names = node.depends_on.nodes | list, [] %}
  {% for id in above %}
    {% set parent = graph.nodes.get(id) or graph.sources.get(id) %}
    {% if id in failed %}
      {% do names.append(dbt_odcs._version_name(parent)) %}
    {% elif parent %}
      {% do above.extend(parent.get('depends_on', {}).get('nodes', []) | reject('in', above) | list) %}
    {% endif %}
  {% endfor %}
  {{ return(names | unique(case_sensitive=true) | sort(case_sensitive=true) | join(', ')) }}
{% endmacro %}


{#- Whether a relationship's test failed only because its model is not built yet. dbt also runs that test when only the
    other model is selected, as when an orchestrator runs one node at a time. So this is true if a table is missing, and
    the run did nothing else with the tested model. -#}
{% macro _ran_too_early(test, result, results) %}
  {% set own = test.get('attached_node') %}
  {% set is_missing = modules.re.search("(?i)does not exist|not found|cannot be found", result.message or '') %}
  {% if not (own and is_missing and test.depends_on.nodes | reject('eq', own) | list) %}{{ return(false) }}{% endif %}
  {% for other in results %}
    {% set node = graph.nodes.get(other.node.unique_id) or {} %}
    {% if node.unique_id == own
        or (node.attached_node == own and not node.depends_on.nodes | reject('eq', own) | list) %}
      {{ return(false) }}
    {% endif %}
  {% endfor %}
  {{ return(true) }}
{% endmacro %}


{#- Returns the records of a test that ended with an error, or of an `engine: dbt` rule. -#}
{% macro _test_outcome(test, result, outcomes) %}
  {% set status, count = result.status | string, result.failures %}
  {% set wording = outcomes.tests['error' if status == 'error' else 'one' if count == 1 else 'many'] %}
  {% set message = wording.format(name=test.name, count=count) if status != 'pass' else none %}
  {% set measured = {'measured': count, 'unit': 'rows'} if status != 'error' else {} %}
  {% set results = [] %}
  {% for clause, check in dbt_odcs._clauses_of_test(test).items() %}
    {% do results.append(dict(measured, clause=clause, check=check, status=status, message=message)) %}
  {% endfor %}
  {{ return(dbt_odcs._outcome(dbt_odcs._tested_node(test), results, 'dbt')) }}
{% endmacro %}


{#- `orders`, or `orders.v2` where the model has other versions. -#}
{% macro _version_name(node) %}
  {% set versions = graph.nodes.values() | selectattr('name', 'eq', node.name) | selectattr('version') | list %}
  {{ return(dbt_odcs._names_of(node)[-1 if versions[1:] else 0]) }}
{% endmacro %}


{#- Wraps a node's records in an entry like those that `_remember` keeps. -#}
{% macro _outcome(node, results, stage) %}
  {% set subject = dbt_odcs._subject(node, node.get('expectation') or dbt_odcs._facts(node)) %}
  {{ return({'subject': subject, 'results': results, 'stage': stage}) }}
{% endmacro %}
