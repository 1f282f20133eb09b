{#- Finds the published rows that must stay in the table when a build holds or replays rows. `_identity` returns the
    quoted columns that identify a row, or an empty list if there is no key. -#}
{% macro _identity(job, specs) %}
  {% set checks, limited_keys = [], [] %}
  {% for spec in specs %}
    {% do checks.extend(spec.checks | rejectattr('severity', 'eq', 'warn') | list) if not (spec.filter or spec.where) %}
    {% do limited_keys.extend(spec.checks | selectattr('check', 'eq', 'primaryKey') | list) %}
  {% endfor %}
  {% set required = checks | selectattr('check', 'eq', 'required') | map(attribute='column') | list %}
  {% set key = checks | selectattr('check', 'eq', 'primaryKey') | first
    or checks | selectattr('check', 'eq', 'unique') | selectattr('column', 'in', required) | first %}
  {#- A key that is unique only within a filter still identifies a row, if it is also the strategy's `unique_key`. #}
  {% set own_key = dbt_odcs._unique_key(job.node) | map('trim', '"`') | list %}
  {% set limited = limited_keys | first %}
  {% set goes_by_row = dbt_odcs._strategy(job.node) == 'merge'
    or (limited and (limited.columns or [limited.column]) | map('lower') | sort == own_key | map('lower') | sort) %}
  {% set names = key.columns or [key.column] if key else own_key if goes_by_row else [] %}
  {% set columns = [] %}
  {% for name in names %}
    {% set found = dbt_odcs._same_name(name, job.staged) if name is string %}
    {% if not found %}{% do return([]) %}{% endif %}
    {% do columns.append(dbt_odcs._quoted(job.warehouse, found)) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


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


{% macro _key_clauses(specs) %}
  {% set ids = ['primaryKey'] %}
  {% for spec in specs %}
    {% do ids.extend(dbt_odcs._clause_ids_of(spec.checks | selectattr('check', 'in',
      ('primaryKey', 'unique')) | list)) %}
  {% endfor %}
  {% do return(ids) %}
{% endmacro %}


{% macro _replaces_groups(job) %}
  {% set strategy = dbt_odcs._strategy(job.node) %}
  {% set key = dbt_odcs._unique_key(job.node) | map('trim', '"`') | map('lower') | sort %}
  {% set is_by_row = strategy == 'delete+insert' and key == job.identity | map('trim', '"`') | map('lower') | sort %}
  {% do return(strategy not in ('append', 'merge') and not is_by_row and dbt_odcs._replaced(job, job.stage)) %}
{% endmacro %}


{#- When the whole table is rebuilt, saves the published row of each held key in `job.copies`, so that it is published
    again. It skips a key that the table repeats, and a published row that equals the bad row. -#}
{% macro _copy_last_good_rows(job, plans) %}
  {% set warehouse, key, live = job.warehouse, job.identity, dbt_odcs._old_columns(job) %}
  {% set values, risky = [], [] %}
  {% for name, type in job.staged.items() %}
    {% set old, column = dbt_odcs._same_name(name, live), dbt_odcs._quoted(warehouse, name) %}
    {% set families = [dbt_odcs._parse_type(warehouse, live[old] if old else type).family,
      dbt_odcs._parse_type(warehouse, type).family] %}
    {% if column in key and (not old or families[0] != families[1]) %}{% do return(none) %}{% endif %}
    {% set value = dbt_odcs._quoted(warehouse, old) if old else 'null' %}
    {% set fits = old and (live[old] == type or families == ['text', 'text']) %}
    {% do values.append((value if fits else 'cast(' ~ value ~ ' as ' ~ type ~ ')') ~ ' as ' ~ column) %}
    {% do risky.append(name) if families[0] != families[1] %}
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
  {% do job.update(copies=dbt_odcs._new_stage(job, select)) %}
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
