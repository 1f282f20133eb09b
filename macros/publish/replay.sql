{#- Selects the keys of the held rows, so that a model's is_incremental() filter can read those rows again:
    `or order_id in ({{ dbt_odcs.held_keys('order_id') }})`. It takes a column, or a list of them. -#}
{% macro held_keys(columns) -%}
  {%- set node = graph.get('nodes', {}).get(model.unique_id) if execute and this is not string -%}
  {%- set found = dbt_odcs._find_side_table(dbt_odcs._job(node, this), 'quarantine') if node else {} -%}
  select {{ columns if columns is string else columns | join(', ') }}
  from {{ found.table if found.exists else this ~ ' where 1 = 0' }}
{%- endmacro %}


{% macro _is_replayed(node) %}
  {% set given = var('odcs_replay', none) or [] %}
  {% set named = [] %}
  {% for name in (given.replace(',', ' ').split() if given is string else given) %}
    {% do named.extend(dbt_odcs._nodes_named(name) | map(attribute='unique_id')) %}
  {% endfor %}
  {% do return(node.unique_id in named) %}
{% endmacro %}


{#- Adds the held rows to the new ones, under the var `odcs_replay`. It leaves out a held row that a new row replaces.
    If several held rows have the same key, an edited row wins over an unedited one. -#}
{% macro _begin_replay(job, obstacle) %}
  {% set why = 'a table is rebuilt from its source' if not job.is_incremental else 'none is held' if not job.had_rows
    else 'its gate is off' if job.mode == 'fail' else obstacle %}
  {% if why %}
    {% do print(job.node.name ~ ': no row is replayed, as ' ~ why ~ '.') %}
    {% do return(none) %}
  {% elif dbt_odcs._strategy(job.node) in ('by_time', 'replace_where') %}
    {% do dbt_odcs._drop_stages(job) %}
    {% do exceptions.raise_compiler_error(
      job.node.name ~ ' writes only the period that it builds, so held rows cannot be '
      ~ 'replayed beside it. Build their period again, '
      ~ 'for a microbatch model with --event-time-start and --event-time-end.') %}
  {% endif %}

  {% set survives = dbt_odcs._survives(job, job.stage) if job.merges or job.batch else none %}
  {% set edited = '(select * from ' ~ dbt_odcs._earlier_held(job)
    ~ ' as odcs_edited where odcs_row_hash <> odcs_hash)' %}
  {% set conditions = [
    'not ' ~ dbt_odcs._is_among(job.identity, job.stage),
    "(coalesce(odcs_row_hash, '') <> odcs_hash or not " ~ dbt_odcs._is_among(job.identity, edited) ~ ')',
    'not ' ~ dbt_odcs._has_hash(job, 'odcs_hash', dbt_odcs._without_key(job, job.stage)),
    '(odcs_row_hash <> odcs_hash or ' ~ survives ~ ')' if survives,
  ] | select | list %}
  {% do dbt_odcs._refuse_unconverted_values(job, conditions) %}
  {% set expired = dbt_odcs._is_expired() %}
  {% do job.update(replays=true, overtaken=0, expired=dbt_odcs._count(job.quarantine, [expired]) if expired else 0) %}
  {% do dbt_odcs._add_replayed(job, conditions) %}
{% endmacro %}


{% macro _refuse_unconverted_values(job, conditions) %}
  {% for former in dbt_odcs._live_columns(job.quarantine) if '__was_' in former %}
    {% set name = dbt_odcs._same_name(former.rpartition('__was_')[0], job.staged) %}
    {% set is_unfilled = [dbt_odcs._column_list([name]) ~ ' is null', dbt_odcs._column_list([former]) ~ ' is not null']
      if name %}
    {% if name and dbt_odcs._count(dbt_odcs._earlier_held(job), conditions + is_unfilled) %}
      {% do dbt_odcs._drop_stages(job) %}
      {% do adapter.commit() if not dbt_odcs._users_hooks(job.pre_hooks) %}
      {% do exceptions.raise_compiler_error(
        name ~ ' has another type than when some rows were held. In ' ~ job.quarantine
        ~ ', fill it from ' ~ former ~ ', or set that to null. Then replay again.') %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{#- Adds the held rows that meet the conditions, except those that would overwrite a newer row. -#}
{% macro _add_replayed(job, conditions) %}
  {% set rows, expired = dbt_odcs._earlier_held(job), dbt_odcs._is_expired() %}
  {% set chosen = conditions + (['not (' ~ expired ~ ')'] if expired else [])
    + ([job.written] if job.written else []) %}
  {% set overtaken = '(' ~ dbt_odcs._overtaken_hashes(job) ~ ')' if job.merges else none %}
  {% set is_overtaken = dbt_odcs._has_hash(job, 'odcs_hash', overtaken, 'odcs_overtaken') if overtaken %}
  {% do job.update(overtaken=job.overtaken + dbt_odcs._count(rows, chosen + [is_overtaken])) if overtaken %}
  {% set select -%}
    select * from {{ dbt_odcs._marked(job, '1 = 1') }} as odcs_so_far
    union all
    select {{ dbt_odcs._column_list(job.staged) }}, '', odcs_hash
    from {{ rows }} as DBT_INTERNAL_DEST
    where {{ (chosen + (['not ' ~ is_overtaken] if job.overtaken else [])) | join(' and ') }}
  {%- endset %}
  {% do dbt_odcs._use_marked(job, select) %}
  {% do dbt_odcs._count_held(job, []) %}
{% endmacro %}


{#- Selects the hashes of the held rows whose key has had a different row published since they were held, with or
    without the gate. A key that is gone does not count, as a full refresh or a reload of its day may have removed
    it. -#}
{% macro _overtaken_hashes(job) -%}
  select odcs_hash as odcs_overtaken
  from {{ dbt_odcs._earlier_held(job) }} as odcs_waiting
  {{ dbt_odcs._join_published(job,
    '(' ~ dbt_odcs._old_rows(job, dbt_odcs._is_among(job.identity, job.quarantine)) ~ ')') }}
  where odcs_live_hash <> odcs_published_hash and odcs_live_hash <> odcs_hash
{%- endmacro %}


{#- Replays a fixed row even if the source has sent its bad original again in this build. Returns the plans of the last
    audit. -#}
{% macro _replay_fixed_copies(job, specs, plans) %}
  {% set held = dbt_odcs._new_held(job) %}
  {% set conditions = [
    dbt_odcs._is_among(job.identity, held),
    'not ' ~ dbt_odcs._is_among(job.identity, job.passing),
    'not ' ~ dbt_odcs._has_hash(job, 'odcs_hash', held),
    "coalesce(odcs_row_hash, '') <> odcs_hash",
  ] %}
  {% if not dbt_odcs._count(dbt_odcs._earlier_held(job), conditions) %}{% do return(plans) %}{% endif %}
  {% do dbt_odcs._add_replayed(job, conditions) %}
  {% do dbt_odcs._copy_last_good_rows(job, plans) if job.copies %}
  {% do return(dbt_odcs._hold_rows(job, dbt_odcs._audit_staged(job, specs))) %}
{% endmacro %}


{#- Updates odcs_clauses of each replayed row that is held again, to the clauses that it breaches now. -#}
{% macro _update_held_clauses(job) %}
  {% set lists = job.counts | selectattr('origin', 'eq', 'replayed') | map(attribute='clauses') | select | list %}
  {% for clauses in lists if dbt_odcs._can_delete_from(job, job.quarantine) %}
    {% set text = dbt_odcs._literal(job.warehouse, clauses) %}
    {% do dbt_odcs._execute('update ' ~ job.quarantine ~ ' set odcs_clauses = ' ~ text ~ ' where odcs_clauses <> '
      ~ text ~ ' and '
      ~ dbt_odcs._row_hash(job) ~ ' in (select odcs_replayed from ' ~ job.marked ~ ' where odcs_clauses = ' ~ text
      ~ ')') %}
  {% endfor %}
{% endmacro %}


{% macro _replay_lines(job, title) %}
  {% set released = job.counts | selectattr('origin', 'eq',
    'replayed') | rejectattr('clauses') | map(attribute='rows') | sum %}
  {% set lines = [title ~ ': replayed the held rows, and published ' ~ released] %}
  {% if job.overtaken %}
    {% do lines.append('  ' ~ job.overtaken
      ~ ' held row(s) were not replayed, as the published row with their key is new or has changed since. '
      ~ 'Delete them from ' ~ job.quarantine ~ ', or set their odcs_published_hash to null to replay them anyway.') %}
  {% endif %}
  {% if job.expired %}
    {% do lines.append('  ' ~ job.expired
      ~ ' held row(s) were deleted and not replayed, as they were held for longer than quarantine_retention_days.') %}
  {% endif %}
  {% if job.superseded %}
    {% do lines.append('  ' ~ job.superseded
      ~ ' edited row(s) left the quarantine without a replay, as this load has a good row with the same key.') %}
  {% endif %}
  {% set outside = dbt_odcs._count(job.quarantine, ['not ' ~ job.written]) if job.written else 0 %}
  {% if outside %}
    {% do lines.append('  ' ~ outside ~ ' held row(s) were not replayed, as dbt writes only the rows within the '
      ~ "model's " ~ ('partitions' if target.type == 'bigquery' else 'incremental_predicates')
      ~ '. Widen those for one run, and replay again.') %}
  {% endif %}
  {% set readers = dbt_odcs._incremental_readers(job.node) if released else [] %}
  {% if readers %}
    {% do lines.append('  These incremental models may not read rows from behind their watermark: '
      ~ readers | join(', ')
      ~ '. To give them the replayed rows, run: dbt build --select ' ~ readers | join('+ ') ~ '+ --full-refresh') %}
  {% endif %}
  {% do return(lines) %}
{% endmacro %}


{#- The names of the incremental models downstream of a node. -#}
{% macro _incremental_readers(node) %}
  {% set children, reached, names = {}, [node.unique_id], [] %}
  {% for other in graph.nodes.values() if other.resource_type in ('model', 'snapshot') %}
    {% for parent in other.depends_on.nodes %}{% do children.setdefault(parent, []).append(other) %}{% endfor %}
  {% endfor %}
  {% for index in range(graph.nodes | length) %}
    {% if index >= reached | length %}{% break %}{% endif %}
    {% for child in children.get(reached[index], []) if child.unique_id not in reached %}
      {% do reached.append(child.unique_id) %}
      {% do names.append(dbt_odcs._names_of(child)[-1]) if child.config.materialized == 'incremental' %}
    {% endfor %}
  {% endfor %}
  {% do return(names | sort) %}
{% endmacro %}
