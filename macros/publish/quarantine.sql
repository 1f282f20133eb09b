{#- Under quarantine the job gains:
      quarantine    the table of held rows; `had_rows` says that earlier builds left some there
      holds_rows    bad rows are held; if they cannot be, `cannot_hold` says why
      marked        a copy of the new rows with odcs_clauses, which is '' for a row that passes, and with
                    odcs_replayed, which is '' for a row of the model's SQL and else the hash of a held row
      counts        how many marked rows have each list of clauses
      copies        where the table is rebuilt, the last good copies of the held rows
      has_filtered_key    the key is unique only within the contract's `filter`
      changed_key   a column of the key that the published table lacks, or has with another kind of type
      has_counted   with the gate off, the held rows have been counted for history
      key_clauses   for a microbatch with earlier held rows, the ids of the clauses about keys
      replays       held rows are audited again with the new ones -#}
{% macro _open_quarantine(job) %}
  {% set own = dbt_odcs._quarantine_columns() + ['odcs_replayed', 'odcs_hash'] %}
  {% for name in job.staged if name | lower in own %}
    {% do dbt_odcs._drop_stages(job) %}
    {% do exceptions.raise_compiler_error(
      'Not published: the quarantine needs the column name ' ~ name ~ ' for itself. '
      ~ 'Rename that column of ' ~ job.node.name ~ ', or give the model on_violation: block.') %}
  {% endfor %}
  {% set found = dbt_odcs._find_side_table(job, 'quarantine') %}
  {% set specs = job.specs or dbt_odcs._specs_of(job.node, job.columns, job.tables) %}
  {% set identity = dbt_odcs._identity(job, specs) %}
  {% set remedy = 'Under a `filter`, its primary key must also be its `unique_key`'
    if specs | selectattr('filter') | list else 'Give its contract a primary key' %}
  {% set obstacle = 'an incremental model needs a key for that. ' ~ remedy if job.is_incremental and not identity
    else 'a pre-hook may have deleted their last good copies. Let the incremental strategy replace the rows'
      if job.pre_hook_wrote
    else job.unknown if job.merges and not dbt_odcs._knows_old_rows(job) else none %}
  {% set is_on = job.mode == 'quarantine' %}
  {% do job.update(
    quarantine=found.table, had_rows=found.has_rows, identity=identity, holds_rows=is_on and not obstacle,
    cannot_hold='No row was held, as ' ~ obstacle ~ '.' if is_on and obstacle else none,
  ) %}
  {% do job.update(key_clauses=dbt_odcs._key_clauses(specs)) if job.batch and found.has_rows and job.holds_rows %}
  {% do dbt_odcs._fit_quarantine(job) if found.has_rows and job.is_incremental %}
  {% do dbt_odcs._begin_replay(job, obstacle) if var('odcs_replay', none) and dbt_odcs._is_replayed(job.node) %}
{% endmacro %}


{#- Selects the marked rows that meet a condition. Before any row is marked, it selects from the stage. -#}
{% macro _marked(job, condition) %}
  {% set empty = job.warehouse.text.format("''") %}
  {% set rows = job.marked
    or '(select odcs_staged.*, ' ~ empty ~ ' as odcs_clauses, ' ~ empty ~ ' as odcs_replayed from ' ~ job.stage
    ~ ' as odcs_staged)' %}
  {% do return('(select * from ' ~ rows ~ ' as odcs_marked where ' ~ condition ~ ')') %}
{% endmacro %}


{% macro _use_marked(job, select) %}
  {% set before = job.marked %}
  {% do job.update(marked=dbt_odcs._new_stage(job, select)) %}
  {% do job.update(passing=dbt_odcs._marked(job, "odcs_clauses = ''")) %}
  {% do dbt_odcs._drop(before) if before %}
{% endmacro %}


{#- Marks the new rows that breach a clause which allows no bad row, and audits the rest again. Holding a row can break
    a relationship of another row, so this repeats until no more rows are held, or too many are. Returns the plans of
    the last audit. -#}
{% macro _hold_rows(job, plans) %}
  {% set state = namespace(plans=plans) %}
  {% for round in range(10000) %}
    {% set failing = state.plans | selectattr('can_hold') | selectattr('result.status', 'eq', 'fail') | list %}
    {% if not failing or (round and not job.had_rows and dbt_odcs._quarantine_refusal(job)) %}{% break %}{% endif %}
    {#- Mark by the contract's clauses first, because their ids say more about a row than a guard's does. #}
    {% if not dbt_odcs._mark(job, failing | rejectattr('scan.spec.is_guard') | list or failing) %}{% break %}{% endif %}
    {% do dbt_odcs._copy_last_good_rows(job, state.plans) if job.existed and job.identity and not job.merges %}
    {% set state.plans = dbt_odcs._audit_the_rest(job, state.plans) %}
  {% endfor %}
  {% do return(state.plans) %}
{% endmacro %}


{#- Copies the new rows into a stage, with the clauses that each one breaches. Returns true if more rows are held than
    before. -#}
{% macro _mark(job, plans) %}
  {% set warehouse, marks = job.warehouse, [] %}
  {% for plan in plans %}
    {% set id = dbt_odcs._literal(warehouse, ', ' ~ plan.id) %}
    {% do marks.append('case when odcs_in_' ~ loop.index ~ ' = 1 and (' ~ plan.offends ~ ') then ' ~ id
      ~ " else '' end") %}
  {% endfor %}
  {% set select -%}
    select
      {%- for name in job.staged %}
      {{ dbt_odcs._quoted(warehouse, job.selected[name].name if name in job.selected else name) }}
        as {{ dbt_odcs._quoted(warehouse, name) }},
      {%- endfor %}
      {{ warehouse.text.format('substring(' ~ marks | join(' || ') ~ ', 3)') }} as odcs_clauses,
      odcs_replayed
    from (
      select *
      {%- for plan in plans %},
        case when ({{ plan.scan.of_new | select | join('\n) and (') or '1 = 1' }}
        ) then 1 end as odcs_in_{{ loop.index }}
      {%- endfor %}
      from ({{ dbt_odcs._as_published(job, dbt_odcs._marked(job, "odcs_clauses = ''"), ', odcs_replayed') }})
        as {{ dbt_odcs._name_for_rows(job.table.include(database=false, schema=false), job.columns) }}
    ) as odcs_scanned
    {{ plans | map(attribute='joined') | select | unique | join('\n') }}
    {%- if job.marked %}
    union all
    select * from {{ job.marked }} where odcs_clauses <> ''
    {%- endif %}
  {%- endset %}
  {% set before = job.held_rows or 0 %}
  {% do dbt_odcs._use_marked(job, select) %}
  {% do dbt_odcs._count_held(job, plans) %}
  {% do return(job.held_rows > before) %}
{% endmacro %}


{#- Counts the held rows by clause, and makes sure that marking neither lost a row nor doubled one. -#}
{% macro _count_held(job, plans) %}
  {% set sql -%}
    select odcs_clauses, case when odcs_replayed = '' then 0 else 1 end as origin, count(*) as row_count
    from {{ job.marked }} group by 1, 2
    union all
    select '', 2, count(*) from {{ job.stage }}
  {%- endset %}
  {% set counts = [] %}
  {% for clauses, origin, count in run_query(sql).rows %}
    {% do counts.append({'clauses': clauses or '', 'origin': ['new', 'replayed', 'staged'][origin | int],
      'rows': count | int}) %}
  {% endfor %}
  {% set staged = counts | selectattr('origin', 'eq', 'staged') | map(attribute='rows') | sum %}
  {% set accounted = counts | selectattr('origin', 'eq', 'new') | map(attribute='rows') | sum %}
  {% if accounted != staged %}
    {% do exceptions.raise_compiler_error('Not published: ' ~ staged ~ ' rows were staged, but ' ~ accounted
      ~ ' would be published or held. This is a fault in dbt_odcs.') %}
  {% endif %}

  {% for plan in plans %}
    {% do job.held.setdefault(plan.id, {'message': plan.result.message, 'table': job.quarantine}) %}
  {% endfor %}
  {% for clause in job.held | list %}
    {% set found = [] %}
    {% for count in counts if ', ' ~ clause ~ ', ' in ', ' ~ count.clauses ~ ', ' %}
      {% do found.append(count.rows) %}
    {% endfor %}
    {% do job.held[clause].update(rows=found | sum) if found else job.held.pop(clause) %}
  {% endfor %}
  {% do job.update(counts=counts, staged_rows=staged,
    held_rows=counts | selectattr('clauses') | map(attribute='rows') | sum) %}
{% endmacro %}


{#- Audits the rows that are not held. It skips each row-by-row check that has already passed, unless the old copy of a
    held row now stays in the table, because that copy was not audited. A rebuilt table has those copies apart, so it is
    enough that they pass too. -#}
{% macro _audit_the_rest(job, plans) %}
  {% set keeps_old = job.merges and not job.is_batch and dbt_odcs._strategy(job.node) != 'append' %}
  {% set settled, open = {}, {} %}
  {% for plan in plans %}
    {% set is_local = not job.copies and not (plan.joined and job.merges) if plan.grain == 'key' else not plan.joined %}
    {% set is_settled = plan.can_hold and plan.result.status == 'pass' and is_local and not keeps_old %}
    {% do (settled if is_settled else open).update({loop.index0: plan}) %}
  {% endfor %}
  {% set copies = dict(job, passing=job.copies | string, copies=none) if job.copies %}
  {% for index, plan in (dbt_odcs._audit_again(copies, settled) if copies else {}).items() %}
    {% do open.update({index: settled[index]}) if plan.result.status != 'pass' %}
  {% endfor %}
  {% set again, merged = dbt_odcs._audit_again(job, open), [] %}
  {% for plan in plans %}{% do merged.append(again.get(loop.index0, plan)) %}{% endfor %}
  {% do return(merged) %}
{% endmacro %}


{#- Takes a mapping of plans, and returns one with the same keys and the plans of a new audit. -#}
{% macro _audit_again(job, plans) %}
  {% set specs = [] %}
  {% for plan in plans.values() %}
    {% if specs and specs[-1].origin is sameas plan.scan %}
      {% do specs[-1].checks.append(plan.check) %}
    {% else %}
      {% do specs.append(dict(plan.scan.spec, checks=[plan.check], origin=plan.scan)) %}
    {% endif %}
  {% endfor %}
  {% set again = {} %}
  {% for key, plan in zip(plans | list, dbt_odcs._audit_staged(job, specs)) %}
    {% do again.update({key: plan}) %}
  {% endfor %}
  {% do return(again) %}
{% endmacro %}


{#- Returns a message if more than `max_quarantined_percent` of the new rows would be held, and otherwise none. A row
    that is already in the quarantine does not count again. -#}
{% macro _quarantine_refusal(job) %}
  {% set cap = dbt_odcs._facts(job.node).get('max_quarantined_percent',
    dbt_odcs._setting('max_quarantined_percent', 5)) %}
  {% set limit = {'mustBeLessOrEqualTo': cap | replace('%', '')} %}
  {% set count = job.counts | selectattr('origin', 'eq', 'new') | selectattr('clauses') | map(attribute='rows') | sum %}
  {% if job.had_rows and job.is_incremental
      and dbt_odcs._judge_number(limit, count * 100, job.staged_rows or 1).status == 'fail' %}
    {% set rows = '(select odcs_held.*, ' ~ dbt_odcs._row_hash(job) ~ ' as odcs_new_hash from '
      ~ dbt_odcs._new_held(job) ~ ' as odcs_held)' %}
    {% set count = dbt_odcs._count(rows,
      dbt_odcs._is_not_yet_held(job, 'odcs_new_hash', job.quarantine)
        + ['not ' ~ dbt_odcs._is_among(job.identity, job.quarantine)]) %}
  {% endif %}
  {% if dbt_odcs._judge_number(limit, count * 100, job.staged_rows or 1).status != 'fail' %}
    {% do return(none) %}
  {% endif %}
  {% do return('No row was held: ' ~ count ~ ' of the ' ~ job.staged_rows ~ ' new rows are at fault, '
    ~ 'which is more than max_quarantined_percent (' ~ cap ~ ').') %}
{% endmacro %}


{% macro _count(rows, conditions) %}
  {% set where = ' where ' ~ conditions | join(' and ') if conditions %}
  {% do return(run_query('select count(*) as row_count from ' ~ rows ~ ' as DBT_INTERNAL_DEST' ~ where).rows[0][0]
    | int) %}
{% endmacro %}
