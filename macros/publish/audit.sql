{#- Audits the table as it would stand after this build. Under quarantine, it holds back the bad rows. Any other breach
    fails the build. -#}
{% macro _audit_stage(job) %}
  {% set specs = dbt_odcs._gate_specs(job) if job.mode != 'fail' else [] %}
  {% do job.update(unknown=dbt_odcs._why_table_is_unknown(job) if job.merges and specs else none) %}
  {% if job.mode == 'quarantine' or (job.is_incremental and dbt_odcs._find_side_table(job, 'quarantine').has_rows) %}
    {% do dbt_odcs._open_quarantine(job) %}
  {% endif %}
  {% set specs = specs + dbt_odcs._guard_specs(job, specs) %}
  {% if not specs %}{% do return(none) %}{% endif %}

  {% set audited = dbt_odcs._audit_batch(job, specs) if not job.is_last else dbt_odcs._audit_staged(job, specs) %}
  {% set sifted = dbt_odcs._hold_rows(job, audited) if job.holds_rows else audited %}
  {% set plans = dbt_odcs._replay_fixed_copies(job, specs, sifted) if job.replays and job.held else sifted %}

  {% set refusal = (dbt_odcs._quarantine_refusal(job) or dbt_odcs._why_copies_are_lost(job)) if job.held else none %}
  {% set results = dbt_odcs._gate_results(audited if refusal else plans) %}
  {% if refusal or results | selectattr('status', 'eq', 'fail') | list %}
    {#- A blocked build holds no rows, so the clauses that would have held rows are reported as failures too. #}
    {% set all_results = dbt_odcs._worse_of(dbt_odcs._gate_results(audited), results) %}
    {% set why_whole = refusal or job.cannot_hold or (dbt_odcs._explain_copies(job, plans) if job.held) %}
    {% do return(dbt_odcs._block(job.subject, all_results, [why_whole, dbt_odcs._keep_rejected(job)], job)) %}
  {% endif %}
  {% do job.update(plans=plans if job.mode != 'fail' else none) %}
  {% set compared = plans | selectattr('compares') | list %}
  {% do dbt_odcs._keep_comparisons(job, compared) if compared %}
  {% if job.unknown and not job.warehouse.transactional_ddl %}
    {% do print(job.node.name
      ~ ': its new rows passed the audit. The finished table is tested only after it is published, as '
      ~ job.unknown ~ '.') %}
  {% endif %}
{% endmacro %}


{% macro _audit_staged(job, specs) %}
  {% do return(dbt_odcs._audit(job.subject, dbt_odcs._staged_rows(job), specs) if specs else []) %}
{% endmacro %}


{#- Returns the reason why the finished table cannot be worked out from the stage and the old rows, or none. -#}
{% macro _why_table_is_unknown(job) %}
  {% set strategy = dbt_odcs._strategy(job.node) %}
  {% if not dbt_odcs._knows_old_rows(job) %}
    {% do return('the gate cannot tell which old rows the strategy `' ~ strategy ~ '` keeps') %}
  {% endif %}
  {% for key, value in job.node.config.items() if strategy == 'merge' and value
       and modules.re.match('merge_(?!returning|with_schema)', key) %}
    {% do return('with `' ~ key ~ '` the staged row is not the published row') %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}


{#- Returns the checks of the model's tests. Freshness is measured here too, so that its test need not scan again. A
    database constraint applies to every row, so `required` and `primaryKey` ignore the window when the table has
    constraints. That way the audit reports the row before the constraint refuses it. -#}
{% macro _gate_specs(job) %}
  {% set specs = [] %}
  {% set has_constraints = not job.is_incremental and job.node.columns.values() | selectattr('constraints') | list %}
  {% for spec in job.specs or dbt_odcs._specs_of(job.node, job.columns, job.tables) %}
    {% set checks = spec.checks | rejectattr('check', 'eq', 'freshness' if job.is_batch else '') | list %}
    {% set first = checks | selectattr('check', 'in', ('required', 'primaryKey')) | list
      if spec.window and has_constraints else [] %}
    {% do specs.append(dict(spec, checks=first, window=none)) if first %}
    {% do specs.append(dict(spec, checks=checks | reject('in', first) | list)) %}
  {% endfor %}
  {% set alone = job.merges and not dbt_odcs._knows_old_rows(job) %}
  {% do return(dbt_odcs._without_table_checks(specs) if alone else specs | selectattr('checks') | list) %}
{% endmacro %}


{% macro _without_table_checks(specs, but=[]) %}
  {% set kinds, kept = dbt_odcs._kinds(), [] %}
  {% for spec in specs %}
    {% set checks = [] %}
    {% for check in spec.checks if check.check in but or kinds.get(check.check, ['row'])[0] != 'table' %}
      {% do checks.append(check) %}
    {% endfor %}
    {% do kept.append(dict(spec, checks=checks)) if checks %}
  {% endfor %}
  {% do return(kept) %}
{% endmacro %}


{#- Returns guards: checks that no clause asks for, which find a row before the warehouse refuses it with an error. They
    find a number that is too large for its column. On DuckDB they also find a duplicate under a unique index, because
    that error would quote a sensitive value. -#}
{% macro _guard_specs(job, specs) %}
  {% set checks = dbt_odcs._unique_index_checks(job) if job.is_protected else [] %}
  {% for name, selected in job.selected.items() if selected.limit %}
    {% set limits = {'limit': selected.limit, 'type': job.columns[name]} %}
    {% do checks.append({'check': 'fitsType', 'column': name, 'value': limits,
      'id': selected.promised_name ~ '.column'}) %}
  {% endfor %}
  {% set window = specs[0].window if specs and job.is_incremental else none %}
  {% do return([{'checks': checks, 'window': window, 'is_guard': true, 'is_unlike_test': true}] if checks else []) %}
{% endmacro %}


{% macro _fits_type(warehouse, value, check) %}
  {% set limit = dbt_odcs._exact(check.value.limit) %}
  {% set is_nan = warehouse.is_nan.get('decimal') %}
  {% set fits = 'abs(' ~ value.sql ~ ') < ' ~ dbt_odcs._number_sql(warehouse, limit[0], limit[1]) %}
  {% do return({
    'holds': fits ~ ' or ' ~ is_nan.format(value.sql) if is_nan else fits,
    'breach': 'is too large for its type', 'promise': check.value.type,
  }) %}
{% endmacro %}


{#- Returns the results that the gate acts on. It leaves out guards that passed, and freshness, which never blocks a
    build because the published rows are even older. -#}
{% macro _gate_results(plans) %}
  {% set results = [] %}
  {% for plan in plans if plan.check.check != 'freshness'
      and (plan.result.status == 'fail' or not plan.scan.spec.is_guard) %}
    {% do results.append(plan.result) %}
  {% endfor %}
  {% do return(results) %}
{% endmacro %}


{#- Audits the table after dbt has written it, on warehouses where an error can still roll the build back. -#}
{% macro _audit_finished_table(job) %}
  {% if not job.warehouse.transactional_ddl %}{% do return(none) %}{% endif %}
  {% set step = job.step %}
  {% do job.update(step='finishing') %}
  {% if dbt_odcs._in_transaction() %}
    {% set rows = dbt_odcs._table_rows(job.table) %}
    {% set specs = dbt_odcs._specs_of(job.node, rows.columns, job.tables) %}
    {% set plans = dbt_odcs._audit(job.subject, rows, specs if job.is_last
      else dbt_odcs._without_table_checks(specs)) %}
    {% set results = dbt_odcs._gate_results(plans) %}
    {% set note = 'The new rows passed alone. The breach is in the finished table, so no rejected rows are kept.' %}
    {% do dbt_odcs._block(job.subject, results, [note]) if results | selectattr('status', 'eq', 'fail') | list %}
    {% do job.update(plans=plans, unknown=none) %}
  {% else %}
    {% do print(job.node.name
      ~ ': a hook has committed the build, so the finished table is tested only after it is published.') %}
  {% endif %}
  {% do job.update(step=step) %}
{% endmacro %}


{% macro _block(subject, results, notes=[], job={}) %}
  {% if job.is_trial %}{% do return(job.update(is_blocked=true)) %}{% endif %}
  {% do dbt_odcs._remember(subject, results, 'blocked') %}
  {% set outcome = 'but a pre-hook has already changed the table' if dbt_odcs._committed_change(subject.node)
    else 'and readers keep the last good table' %}
  {% set failures = results | selectattr('status', 'eq', 'fail') | list %}
  {% set arguments = {'full_refresh': true} if job.is_incremental and not job.merges and job.existed else {} %}
  {% set lines = ['Not published: the new rows breach the contract, ' ~ outcome ~ '.']
    + dbt_odcs._breach_lines(subject, failures, arguments)
    + ([dbt_odcs._accept_anomalies_line(subject, failures)] + notes) | select | list %}
  {% do exceptions.raise_compiler_error(lines | join('\n')) %}
{% endmacro %}
