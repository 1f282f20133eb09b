{#- Prints what was held or tolerated, and saves the results for history and for this run's tests. -#}
{% macro _note_published(job) %}
  {% do job.batches.pending.clear() if job.batches %}
  {% set plans = job.pop('plans', none) %}
  {% if job.mode == 'fail' and job.quarantine and not job.has_counted %}
    {% do job.update(has_counted=true, published_results=dbt_odcs._quarantine_records(job)) %}
  {% endif %}
  {% if not plans or job.is_trial %}{% do return(none) %}{% endif %}
  {% set audited = dbt_odcs._gate_results(plans) %}
  {% for plan in plans if plan.scan.spec.is_guard and plan.id in job.held %}
    {% do audited.append(plan.result) %}
  {% endfor %}
  {% if job.is_batch and job.merges and not job.is_screened and not (job.batches or {}).from_nothing %}
    {% for result in audited if result.scope %}{% do result.update(skips_old_rows=true) %}{% endfor %}
  {% endif %}
  {#- The gate's error rate leaves out the rows that earlier builds held, so it cannot end a breach that a test found. #}
  {% for result in audited if result.check == 'errorRate' and job.had_rows and job.merges %}
    {% do result.update(skips_old_rows=true) %}
  {% endfor %}
  {% set results = dbt_odcs._with_held(audited, job.held) if job.held else audited %}
  {#- Under `dbt build`, the tests report each clause that held rows, so it is not printed here. #}
  {% set held = [] if job.runs_tests else results | selectattr('held') | rejectattr('tolerated') | list %}
  {% set excused = results | selectattr('tolerated') | list + held %}
  {% if job.held or job.replays %}{% do print(dbt_odcs._safe_lines(dbt_odcs._note_held(job))) %}{% endif %}
  {% if excused %}{% do print(dbt_odcs._breach_lines(job.subject, excused) | join('\n')) %}{% endif %}

  {% do job.update(published_results=results + (dbt_odcs._quarantine_records(job) if job.quarantine else [])) %}
  {% do dbt_odcs._remember(job.subject, job.pop('published_results'), 'gate') if not job.warehouse.rolls_back %}
  {% set is_final = not job.unknown and not job.is_screened %}
  {% if is_final and not dbt_odcs._may_change_rows(job.node, dbt_odcs._hooks_of(job.node, 'post')) %}
    {% do dbt_odcs._share_with_tests(plans, job.batches and job.is_batch) %}
  {% endif %}
  {#- Nothing has changed the table's columns, so the drift test need not ask for them again. #}
  {% if job.keeps_columns and not dbt_odcs._hooks_of(job.node, 'post')
     and job.old_columns.items() | list == job.staged.items() | list %}
    {% do dbt_odcs._cache().columns.update({job.table | string: job.old_columns}) %}
  {% endif %}
{% endmacro %}


{#- Saves each test's results, so that it need not scan. With `keeps_worst`, it keeps the worst result of all the
    batches. -#}
{% macro _share_with_tests(plans, keeps_worst=false) %}
  {% set audited, by_test = dbt_odcs._cache().audited, {} %}
  {% for plan in plans if not (plan.scan.spec.is_unlike_test or plan.compares) %}
    {% do by_test.setdefault(plan.scan.spec.test.unique_id, []).append(plan.result) %}
  {% endfor %}
  {% for test, results in by_test.items() %}
    {% set earlier = audited.get(test, []) | selectattr('scope') | list if keeps_worst else [] %}
    {% do audited.update({test: dbt_odcs._worse_of(earlier, results) if earlier else results}) %}
  {% endfor %}
{% endmacro %}


{#- Returns the later results, except that a clause keeps its earlier result if that was worse. -#}
{% macro _worse_of(earlier, later) %}
  {% set weight, worst = ['skipped', 'pass', 'warn', 'fail'], [] %}
  {% set breaches = dbt_odcs._breaches(earlier) %}
  {% for result in later %}
    {% set before = breaches | selectattr('clause', 'eq', result.clause) | first %}
    {% do worst.append(before if before and weight.index(before.status) > weight.index(result.status) else result) %}
  {% endfor %}
  {% do return(worst) %}
{% endmacro %}
