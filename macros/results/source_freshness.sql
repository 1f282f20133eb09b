{#- Turns a result of `dbt source freshness` into a result of the freshness clause on the column that it read. A value
    in the future gives no result: dbt counts it as fresh, which may hide a stale table. -#}
{% macro _source_freshness(source, result, outcomes) %}
  {% set status = {'pass': 'pass', 'warn': 'warn', 'error': 'fail'}.get(result.status | string, 'error') %}
  {% set age = none if status == 'error' else result.age if result.age is number
    else result.max_loaded_at_time_ago_in_s %}
  {% set is_empty = (age or 0) > 1000 * 365 * 86400 %}{#- dbt dates a table with no value in the year 1. #}
  {% set field = (source.get('loaded_at_field') or source.config.get('loaded_at_field') or '') | lower %}
  {% for test in dbt_odcs._tests_of(source)
       if test.test_metadata.name == 'freshness' and test.recorded_as == source.unique_id and (age or 0) > -300 %}
    {% set given = test.test_metadata.kwargs.get('arguments') or test.test_metadata.kwargs %}
    {% if given.contract and given.column is string and not (given.schedule or given.deadline)
         and modules.re.search('(?<!\\w)' ~ modules.re.escape(given.column | lower) ~ '(?!\\w)', field) %}
      {% set now, limit = modules.datetime.datetime.now(modules.pytz.utc), given.error_after or given.warn_after %}
      {% set promised = 'at most ' ~ limit %}
      {% set message = outcomes.unread_source if age is none else none if status == 'pass'
        else outcomes.empty_source.format(column=given.column, promised=promised) if is_empty
        else outcomes.stale_source.format(column=given.column, age=dbt_odcs._duration_text(age), promised=promised) %}
      {% set only_warns = dbt_odcs._setting('service_levels') == 'warn' or test.config.severity | lower == 'warn' %}
      {% set record = {
        'clause': dbt_odcs._clauses_of_test(test) | first, 'check': 'freshness', 'column': given.column,
        'status': 'warn' if only_warns and status == 'fail' else status, 'message': message, 'offenders': none,
        'measured': none if is_empty else age and [age, 0] | max | round(3), 'unit': 'seconds',
        'limit': promised, 'limit_value': (now - dbt_odcs._ago(now, limit)).total_seconds(),
      } %}
      {% set record = dbt_odcs._tolerate({'node': source}, record) if record.status == 'fail' else record %}
      {{ return([dbt_odcs._outcome(source, [record], 'dbt')]) }}
    {% endif %}
  {% endfor %}
  {{ return([]) }}
{% endmacro %}
