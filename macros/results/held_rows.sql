{#- The record `dbt.quarantine`: how many rows a model's quarantine table holds after a build, and since when.
    It takes a query only if the table had rows before the build. -#}
{% macro _quarantine_records(job) %}
  {% if job.had_rows %}
    {% set oldest = 'cast(min(odcs_held_at) as ' ~ dbt_odcs._history_templates().text ~ ')' %}
    {% set count, since = run_query('select count(*) as held, ' ~ oldest ~ ' as since from '
      ~ job.quarantine).rows[0] %}
  {% elif job.held %}
    {% set count, since = job.held_rows, dbt_odcs._utc_text(modules.datetime.datetime.now(modules.pytz.utc)) %}
  {% else %}
    {{ return([]) }}
  {% endif %}
  {% set count = count | int %}
  {% set rows = '1 row is held in {}, since {} UTC' if count == 1
    else count ~ ' rows are held in {}, the oldest since {} UTC' %}
  {{ return([{
    'clause': 'dbt.quarantine', 'check': 'quarantine', 'status': 'warn' if count else 'pass',
    'measured': count, 'unit': 'rows',
    'message': rows.format(job.quarantine.identifier, (since | string)[:16] | replace('T', ' ')) if count else none,
  }]) }}
{% endmacro %}
