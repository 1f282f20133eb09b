{#- dbt run-operation dbt_odcs.self_check --args '{schema: scratch}'
    Runs each kind of check on a table of good rows and on one of bad rows, then tries the gate.
    It prints what agrees, and drops its tables. -#}
{% macro self_check(schema=none) %}
  {% set place = api.Relation.create(database=target.database if target.type != 'spark' else none,
    schema=schema or target.schema) %}
  {% set is_new = not adapter.check_schema_exists(place.database, place.schema) %}
  {% do adapter.create_schema(place) if is_new %}
  {% set trial = {'tables': {}, 'found': {}, 'jobs': []} %}
  {% for name in ['good', 'bad', 'good_days', 'bad_days', 'block', 'quarantine'] %}
    {% set identifier = 'odcs_self_check_' ~ dbt_odcs._run_tag() ~ '_' ~ name %}
    {% do trial.tables.update({name: place.incorporate(path={'identifier': identifier}, type='table')}) %}
  {% endfor %}

  {% set has_run = dbt_odcs._succeeds(dbt_odcs._try_samples, trial) and dbt_odcs._succeeds(dbt_odcs._try_gate, trial) %}
  {% for table in dbt_odcs._trial_tables(trial) %}
    {% do dbt_odcs._committed('drop table if exists ' ~ table) %}
  {% endfor %}
  {% do adapter.drop_schema(place) if is_new %}
  {% if not has_run %}
    {% do exceptions.raise_compiler_error(
      'The self-check could not make and read its tables in ' ~ place ~ '. The cause is in logs/dbt.log.') %}
  {% endif %}
  {% if not trial.is_wired %}
    {% do print("This project's builds do not go through the gate. "
      ~ 'To turn it on, set `on_violation: block` and run generate-dbt.') %}
  {% endif %}
  {% do dbt_odcs._report_trial(trial.found) %}
{% endmacro %}


{#- A group of checks shares a scan. If that fails, each runs alone, so that one error hides no other verdict. -#}
{% macro _try_samples(trial) %}
  {% set columns, now = dbt_odcs._sample_columns(), modules.datetime.datetime.now(modules.pytz.utc) %}
  {% for name in ['good', 'bad'] %}
    {% set table, days = trial.tables[name], trial.tables[name ~ '_days'] %}
    {% do dbt_odcs._create(table, dbt_odcs._sample_select(columns, name)) %}
    {% do dbt_odcs._create(days, dbt_odcs._daily_select(now, name)) %}
    {% do dbt_odcs._committed('select 1 as one') %}
    {% set job = dict(dbt_odcs._trial_job(trial.tables.good, 'block'), existed=true) %}
    {% do dbt_odcs._use_stage(job, table) %}
    {% set rows = {
      'values': dbt_odcs._table_rows(table), 'days': dbt_odcs._table_rows(days), 'stage': dbt_odcs._staged_rows(job),
    } %}
    {% for source, checks in dbt_odcs._sample_groups() %}
      {% set step = {'subject': job.subject, 'rows': rows[source], 'checks': checks, 'now': now, 'found': trial.found,
        'name': name} %}
      {% for check in ([] if dbt_odcs._succeeds(dbt_odcs._judge_samples, step) else checks) %}
        {% if not dbt_odcs._succeeds(dbt_odcs._judge_samples, dict(step, checks=[check])) %}
          {% do trial.found.setdefault(dbt_odcs._clause_id(check), {}).update({name: 'error'}) %}
        {% endif %}
      {% endfor %}
    {% endfor %}

    {% set promised = {} %}
    {% for column, sample in columns.items() %}
      {% do promised.update({column: 'date' if (name, column) == ('bad', 'word') else sample.type}) %}
    {% endfor %}
    {% set drifted = dbt_odcs._paired_columns({'config': {}, 'columns': {}}, rows['values'].columns,
      promised) | rejectattr('fits') | list %}
    {% do trial.found.setdefault('drift', {}).update({name: 'fail' if drifted else 'pass'}) %}
  {% endfor %}
{% endmacro %}


{% macro _judge_samples(step) %}
  {% set plans = dbt_odcs._plans(step.subject, step.rows, [{'checks': step.checks, 'now': step.now}]) %}
  {% for plan, values in zip(plans, dbt_odcs._measure(plans)) %}
    {% set verdict = plan.verdict or plan['judge'](plan, values) %}
    {% do step.found.setdefault(plan.id, {}).update({step.name: verdict.status}) %}
  {% endfor %}
{% endmacro %}


{% macro _report_trial(found) %}
  {% set outcomes = [] %}
  {% for clause, its in found.items() %}
    {% set outcome = 'agrees' if (its.good, its.bad) == ('pass', 'fail') else 'skipped' if its.good == 'skipped'
      and its.bad == 'skipped' else 'DIFFERS' %}
    {% do outcomes.append(outcome) %}
    {% do print(outcome.ljust(9) ~ clause ~ (': good rows gave ' ~ its.good ~ ', bad rows ' ~ its.bad
      if outcome == 'DIFFERS' else '')) %}
  {% endfor %}
  {% set summary = outcomes.count('agrees') ~ ' of ' ~ outcomes | length ~ ' checks agree on ' ~ target.type %}
  {% if 'DIFFERS' in outcomes %}
    {% do exceptions.raise_compiler_error(
      summary ~ '. Do not rely on those that differ, and report them with logs/dbt.log.') %}
  {% endif %}
  {% do print(summary ~ ('; it does not support the skipped ones.' if 'skipped' in outcomes else '.')) %}
{% endmacro %}
