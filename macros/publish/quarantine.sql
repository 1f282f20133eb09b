{#- Marks the new rows that breach a clause which allows no bad row, and audits the rest again. Holding a row can
    orphan another, so this repeats. Gives the plans of the last audit. -#}
{% macro _hold_rows(job, plans) %}
  {% set state = namespace(plans=plans) %}
  {% for round in range(10) %}
    {% set failing = state.plans | selectattr('can_hold') | selectattr('result.status', 'eq', 'fail') | list %}
    {% if not failing or not dbt_odcs._mark(job, failing) %}{% break %}{% endif %}
    {% set state.plans = dbt_odcs._audit_the_rest(job, state.plans) %}
  {% endfor %}
  {% do return(state.plans) %}
{% endmacro %}


{#- Copies the new rows with the clauses that each breaches. Tells whether more are held than before. -#}
{% macro _mark(job, plans) %}
  {% set warehouse, passed_on = job.warehouse, job.extra_columns + [job.replayed] %}
  {% set marks = [] %}
  {% for plan in plans %}
    {% set id = dbt_odcs._literal(warehouse, ', ' ~ plan.id) %}
    {% do marks.append('case when odcs_in_' ~ loop.index ~ ' = 1 and (' ~ plan.offends ~ ') then ' ~ id ~ " else '' end") %}
  {% endfor %}
  {% set select -%}
    select
      {%- for name in job.staged %}
      {{ dbt_odcs._quoted(warehouse, job.selected[name].name if name in job.selected else name) }} as {{ dbt_odcs._quoted(warehouse, name) }},
      {%- endfor %}
      {{ warehouse.text.format('substring(' ~ marks | join(' || ') ~ ', 3)') }} as odcs_clauses,
      {{ dbt_odcs._column_list(passed_on) }}
    from (
      select *
      {%- for plan in plans %},
        case when ({{ plan.scan.of_new | select | join('\n) and (') or '1 = 1' }}
        ) then 1 end as odcs_in_{{ loop.index }}
      {%- endfor %}
      from ({{ dbt_odcs._as_published(job, dbt_odcs._marked(job, "odcs_clauses = ''"), passed_on) }})
        as {{ dbt_odcs._name_for_rows(job.table.include(database=false, schema=false), job.columns) }}
    ) as odcs_scanned
    {{ plans | map(attribute='joined') | select | unique | join('\n') }}
    {%- if job.marked %}
    union all
    select * from {{ job.marked }} where odcs_clauses <> ''
    {%- endif %}
  {%- endset %}
  {% set before = job.held_rows or 0 %}
  {% do dbt_odcs._use_marked(job, dbt_odcs._new_stage(job, select)) %}
  {% do dbt_odcs._count_held(job, plans) %}
  {% do return(job.held_rows > before) %}
{% endmacro %}


{#- Counts the held rows by clause, and makes sure that marking neither lost a row nor doubled one. -#}
{% macro _count_held(job, plans) %}
  {% set counts = [] %}
  {% set sql = 'select odcs_clauses, odcs_replayed, count(*) as row_count from ' ~ job.marked ~ ' group by 1, 2' %}
  {% for clauses, is_replayed, count in run_query(sql).rows %}
    {% do counts.append({'clauses': clauses or '', 'is_replayed': is_replayed | int, 'rows': count | int}) %}
  {% endfor %}
  {% set staged = run_query('select count(*) as row_count from ' ~ job.stage).rows[0][0] | int %}
  {% set accounted = counts | rejectattr('is_replayed') | sum(attribute='rows') %}
  {% if accounted != staged %}
    {% do exceptions.raise_compiler_error(
      'Not published: ' ~ staged ~ ' rows were staged, but ' ~ accounted ~ ' would be published or held. This is a fault in dbt_odcs.') %}
  {% endif %}

  {% for plan in plans %}
    {% set found = [] %}
    {% for count in counts if ', ' ~ plan.id ~ ', ' in ', ' ~ count.clauses ~ ', ' %}{% do found.append(count.rows) %}{% endfor %}
    {% do job.held.setdefault(plan.id, {'message': plan.result.message}).update(rows=found | sum, table=job.quarantine) if found %}
  {% endfor %}
  {% do job.update(staged_rows=staged, held_rows=counts | selectattr('clauses') | sum(attribute='rows')) %}
{% endmacro %}


{#- A check that looks at one row at a time, and that every row passed, still holds. -#}
{% macro _audit_the_rest(job, plans) %}
  {% set open, specs = [], [] %}
  {% for plan in plans %}
    {% set is_settled = plan.can_hold and plan.result.status == 'pass' and (not plan.joined or (plan.grain == 'key' and not job.merges)) %}
    {% do open.append(not is_settled) %}
    {% do specs.append(dict(plan.scan.spec, checks=[plan.check])) if not is_settled %}
  {% endfor %}
  {% set again = dbt_odcs._audit(job.subject, dbt_odcs._staged_rows(job), specs) %}
  {% set merged = [] %}
  {% for plan, is_open in zip(plans, open) %}{% do merged.append(again.pop(0) if is_open else plan) %}{% endfor %}
  {% do return(merged) %}
{% endmacro %}


{#- Why the build is blocked whole, although its bad rows could be held. A row that is read again counts once. -#}
{% macro _quarantine_refusal(job) %}
  {% set held = dbt_odcs._marked(job, "odcs_clauses <> '' and odcs_replayed = 0") %}
  {% set unseen = dbt_odcs._is_unlike(job, job.earlier) if job.earlier else [] %}
  {% set count = dbt_odcs._count(held, unseen) %}
  {% set cap = dbt_odcs._facts(job.node).get('max_quarantined_percent', dbt_odcs._setting('max_quarantined_percent', 5)) %}
  {% if dbt_odcs._judge_number({'mustBeLessOrEqualTo': cap | replace('%', '')}, count * 100, job.staged_rows or 1).status == 'fail' %}
    {% do return('No row was held: ' ~ count ~ ' of the ' ~ job.staged_rows ~ ' new rows are at fault, '
      ~ 'which is more than max_quarantined_percent (' ~ cap ~ ').') %}
  {% endif %}
  {% do return(dbt_odcs._loss_of_old_rows(job, dbt_odcs._marked(job, "(odcs_clauses = '') = (odcs_replayed = 1)"))) %}
{% endmacro %}


{% macro _count(rows, conditions) %}
  {% set where = ' where ' ~ conditions | join(' and ') if conditions %}
  {% do return(run_query('select count(*) as row_count from ' ~ rows ~ ' as DBT_INTERNAL_DEST' ~ where).rows[0][0] | int) %}
{% endmacro %}


{#- Holding rows is a warning of their clause. -#}
{% macro _with_held(results, held) %}
  {% set merged = [] %}
  {% for result in results %}
    {% set its = held.get(result.clause) if result.status != 'fail' %}
    {% set where = '; ' ~ its.rows ~ (' row is' if its.rows == 1 else ' rows are') ~ ' held in ' ~ its.table if its %}
    {% do merged.append(dict(result, status='warn', held=its.rows, message=its.message ~ where) if its else result) %}
  {% endfor %}
  {% do return(merged) %}
{% endmacro %}


{#- Adds this build's held rows to the run's, for its tests, and gives the lines that say what became of the rows. -#}
{% macro _note_held(job) %}
  {% set of_run, counts = dbt_odcs._memory().held.setdefault(job.node.unique_id, {}), [] %}
  {% for clause, held in job.held.items() %}
    {% do of_run.update({clause: dict(held, rows=held.rows + of_run.get(clause, {}).get('rows', 0))}) %}
    {% do counts.append(clause ~ ': ' ~ held.rows) %}
  {% endfor %}
  {% set title = [job.subject.name, job.subject.version] | select | join(' ') %}
  {% set lines = [
    title ~ ': replayed the held rows, and published ' ~ job.released_rows if job.replays,
    title ~ ': held ' ~ job.held_rows ~ (' row in ' if job.held_rows == 1 else ' rows in ') ~ job.quarantine
      ~ ' (' ~ counts | join(', ') ~ ')' if job.held,
  ] %}
  {% set safe = [] %}
  {% for line in lines | select %}{% do safe.append(dbt_odcs._one_line(line)) %}{% endfor %}
  {% do return(safe) %}
{% endmacro %}
