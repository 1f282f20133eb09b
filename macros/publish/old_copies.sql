{#- Finds the published rows that must stay in the table when a build holds or replays rows. -#}

{#- Returns conditions that select the old rows to publish again. A strategy that replaces a whole day or partition
    would otherwise delete the last good copy of a held row, and the other rows in a replayed row's partition. -#}
{% macro _carried(job) %}
  {% if not (job.marked or job.key_clauses) or not job.identity or not dbt_odcs._replaces_groups(job) %}
    {% do return([]) %}
  {% endif %}
  {% set fresh, held = dbt_odcs._new_passing(job), dbt_odcs._held_with_copies(job) %}
  {% set has_no_successor = ' and not ' ~ dbt_odcs._is_among(job.identity, job.passing) %}
  {% set copies = dbt_odcs._replaced(job, fresh) ~ ' and ' ~ dbt_odcs._is_among(job.identity, held)
    ~ has_no_successor %}
  {% set neighbours = dbt_odcs._replaced(job, job.passing) ~ ' and ' ~ dbt_odcs._survives(job, fresh)
    ~ has_no_successor %}
  {% do return([copies] + ([neighbours] if job.replays else [])) %}
{% endmacro %}


{#- Selects the held rows whose published copies must stay. That includes rows that another microbatch held, because
    their copy can be in this batch's period. The exception is a row that was held only as a duplicate of that copy: it
    has moved, so the copy is not kept. -#}
{% macro _held_with_copies(job) %}
  {% if not job.key_clauses %}{% do return(dbt_odcs._new_held(job)) %}{% endif %}
  {% set key = job.identity | join(', ') %}
  {% set sql -%}
    (select {{ key }} from {{ dbt_odcs._new_held(job) }} as odcs_now
    union all
    select {{ key }} from {{ job.quarantine }} as DBT_INTERNAL_DEST
    where not coalesce({{ dbt_odcs._in_batch(job) }}, false) and not {{ dbt_odcs._is_held_as_repeat(job) }})
  {%- endset %}
  {% do return(sql) %}
{% endmacro %}


{% macro _is_held_as_repeat(job) %}
  {% do return('(odcs_clauses in (' ~ dbt_odcs._literals(job.warehouse, job.key_clauses) | join(', ') ~ '))') %}
{% endmacro %}


{% macro _replaces_groups(job) %}
  {% set strategy = dbt_odcs._strategy(job.node) %}
  {% set key = dbt_odcs._unique_key(job.node) | map('trim', '"`') | map('lower') | sort %}
  {% set is_by_row = strategy == 'delete+insert' and key == job.identity | map('trim', '"`') | map('lower') | sort %}
  {% do return(strategy not in ('append', 'merge') and not is_by_row and dbt_odcs._replaced(job, job.stage)) %}
{% endmacro %}


{#- When the whole table is rebuilt, saves the published row of each held key in `job.copies`, so that it is published
    again. It skips a key that the table repeats, and a published row that equals the bad row. If it cannot find the
    copies, it sets `job.changed_key`. -#}
{% macro _copy_last_good_rows(job, plans) %}
  {% set warehouse, key, live = job.warehouse, job.identity, dbt_odcs._old_columns(job) %}
  {% set values, risky = [], [] %}
  {% for name, type in job.staged.items() %}
    {% set old, column = dbt_odcs._same_name(name, live), dbt_odcs._quoted(warehouse, name) %}
    {% set families = [dbt_odcs._parse_type(warehouse, live[old] if old else type).family,
      dbt_odcs._parse_type(warehouse, type).family] %}
    {% if column in key and (not old or families[0] != families[1]) %}
      {% do return(job.update(changed_key=name)) %}
    {% endif %}
    {% set value = dbt_odcs._quoted(warehouse, old) if old else 'null' %}
    {% set fits = old and (live[old] == type or families == ['text', 'text']) %}
    {% do values.append((value if fits else 'cast(' ~ value ~ ' as ' ~ type ~ ')') ~ ' as ' ~ column) %}
    {% do risky.append(name) if not fits and old %}
  {% endfor %}

  {% set table = dbt_odcs._whole(job.table) %}
  {% set repeated = '(select ' ~ key | join(', ') ~ ' from ' ~ table ~ ' as odcs_all where '
    ~ dbt_odcs._is_among(key, dbt_odcs._new_held(job)) ~ ' group by ' ~ key | join(', ') ~ ' having count(*) > 1)' %}
  {% set conditions = [
    dbt_odcs._is_among(key, dbt_odcs._new_held(job)),
    'not ' ~ dbt_odcs._is_among(key, job.passing),
    'not ' ~ dbt_odcs._is_among(key, repeated),
  ] %}
  {% if risky and not dbt_odcs._count(table, conditions) %}{% do return(none) %}{% endif %}

  {% set key_clauses, at_fault = plans | selectattr('grain', 'eq', 'key') | map(attribute='id') | list, [] %}
  {% for count in job.counts if count.clauses and count.clauses.split(', ') | reject('in', key_clauses) | list %}
    {% do at_fault.append(dbt_odcs._literal(warehouse, count.clauses)) %}
  {% endfor %}
  {% set select -%}
    select {{ dbt_odcs._column_list(job.staged) }}
    from (
      select odcs_cast.*, {{ dbt_odcs._row_hash(job) }} as odcs_hash
      from (
        select {{ values | join(', ') }} from {{ table }} as DBT_INTERNAL_DEST where {{ conditions | join(' and ') }}
      ) as odcs_cast
    ) as odcs_copies
    {%- if at_fault %}
    where not {{ dbt_odcs._has_hash(job, 'odcs_hash',
      dbt_odcs._marked(job, 'odcs_clauses in (' ~ at_fault | join(', ') ~ ')')) }}
    {%- endif %}
  {%- endset %}
  {% if not risky %}
    {% do dbt_odcs._stage_copies((job, select)) %}
  {% elif not dbt_odcs._succeeds(dbt_odcs._stage_copies, (job, select)) %}
    {% do exceptions.raise_compiler_error('Not published: the last good copy of a held row must stay in ' ~ job.table
      ~ ', but it does not fit the new type of ' ~ risky | join(' or ') ~ '. Fix the bad rows at the source, or fix or '
      ~ 'delete their copies in that table.') %}
  {% endif %}
{% endmacro %}


{% macro _stage_copies(job_and_select) %}
  {% do job_and_select[0].update(copies=dbt_odcs._new_stage(*job_and_select)) %}
{% endmacro %}


{#- Returns a message if holding the marked rows would lose published ones, and otherwise none. -#}
{% macro _why_copies_are_lost(job) %}
  {% if job.changed_key and dbt_odcs._count(dbt_odcs._whole(job.table), []) %}
    {% do return('No row was held, as the key ' ~ job.changed_key ~ ' is new or has another type, so their last good '
      ~ 'copies cannot be found. Fix the rows at the source, or drop ' ~ job.table ~ ' to publish without them.') %}
  {% elif job.has_filtered_key and (job.existed or job.is_incremental)
      and dbt_odcs._count(dbt_odcs._new_held(job), [dbt_odcs._is_among(job.identity, job.passing)]) %}
    {% do return('No row was held, as a bad row shares its key with a row outside the `filter`, so the key does not '
      ~ 'identify it. Fix the row at the source.') %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}


{#- Returns a note that explains why a clause blocked the build, even though its bad rows can normally be held. -#}
{% macro _explain_copies(job, plans) %}
  {% if not job.existed or not plans | selectattr('can_hold') | selectattr('result.status', 'eq', 'fail') | list %}
    {% do return(none) %}
  {% endif %}
  {% do return('No row was held, as the table would still breach the contract through rows that it has already. '
    ~ 'The published copy of a held row stays in the table. '
    ~ 'Fix the row at the source, or fix or delete it in ' ~ job.table ~ '.') %}
{% endmacro %}
