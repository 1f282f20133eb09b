{#- Tells the tests and the build's output about held rows. -#}

{#- Turns the result of each clause that held rows into a warning. -#}
{% macro _with_held(results, held) %}
  {% set merged = [] %}
  {% for result in results %}
    {% set its = held.get(result.clause) if result.status != 'fail' %}
    {% set where = '; ' ~ its.rows ~ (' row is' if its.rows == 1 else ' rows are') ~ ' held in ' ~ its.table if its %}
    {% do merged.append(dict(result, status='warn', held=its.rows, message=its.message ~ where) if its else result) %}
  {% endfor %}
  {% do return(merged) %}
{% endmacro %}


{#- Adds this build's held rows to the run's totals, which the tests report. Returns the lines to print about the held
    and replayed rows. -#}
{% macro _note_held(job) %}
  {% set of_run, counts = dbt_odcs._cache().held.setdefault(job.node.unique_id, {}), [] %}
  {% for clause, held in job.held.items() %}
    {% do of_run.update({clause: dict(held, rows=held.rows + of_run.get(clause, {}).get('rows', 0))}) %}
    {% do counts.append(clause ~ ': ' ~ held.rows) %}
  {% endfor %}
  {% set title = [job.subject.name, job.subject.version] | select | join(' ') %}
  {% set lines = dbt_odcs._replay_lines(job, title) if job.replays else [] %}
  {% do lines.append(title ~ ': held ' ~ job.held_rows ~ (' row in ' if job.held_rows == 1 else ' rows in ')
    ~ job.quarantine
    ~ ' (' ~ counts | join(', ') ~ ')') if job.held %}
  {% do return(lines) %}
{% endmacro %}
