{#- Adds rows to the quarantine table, and removes them from it. -#}

{#- Returns SQL for a hash of a row's values. Nulls are left out, so a row keeps its hash when a column is added.
    `row_text` writes a time in UTC, because the next build may have another session time zone. -#}
{% macro _row_hash(job) %}
  {% if not job.row_hash %}
    {% set warehouse, texts = job.warehouse, [] %}
    {% for name in job.staged | sort %}
      {% set family = dbt_odcs._parse_type(warehouse, job.staged[name]).family %}
      {% set template = warehouse.row_text.get(family) or warehouse.text_of.get(family, warehouse.text) %}
      {% set text = template.format(dbt_odcs._quoted(warehouse, name)) %}
      {% do texts.append("coalesce('" ~ local_md5(name | lower)[:8] ~ "' || " ~ text ~ ", '')") %}
    {% endfor %}
    {% do job.update(row_hash=dbt.hash(texts | join(' || ')) | trim) %}
  {% endif %}
  {% do return(job.row_hash) %}
{% endmacro %}


{#- Selects the rows that earlier builds held, each with the hash of its current values in odcs_hash. -#}
{% macro _earlier_held(job) %}
  {% do return('(select odcs_earlier.*, ' ~ dbt_odcs._row_hash(job) ~ ' as odcs_hash from ' ~ job.quarantine
    ~ ' as odcs_earlier)') %}
{% endmacro %}


{#- `_new_held` selects the rows of the model's SQL that this build holds, and `_new_passing` those that pass. -#}
{% macro _new_held(job) %}
  {% do return(dbt_odcs._marked(job, "odcs_clauses <> '' and odcs_replayed = ''")) %}
{% endmacro %}


{% macro _new_passing(job) %}
  {% do return(dbt_odcs._marked(job, "odcs_clauses = '' and odcs_replayed = ''") if job.marked else job.stage) %}
{% endmacro %}


{#- Returns a condition that is true if `hash` equals the hash of one of `rows`, or a value of their `column` if that is
    given. -#}
{% macro _has_hash(job, hash, rows, column=none) -%}
  exists (
    select 1
    from (
      select {{ column or dbt_odcs._row_hash(job) }} as odcs_other_hash from {{ rows }} as odcs_hashed
    ) as odcs_hashes
    where odcs_other_hash = {{ hash }}
  )
{%- endmacro %}


{#- Returns conditions that are true for a new row that is not in the quarantine yet. A row is there if it equals a held
    row, or if it equals what one of the held rows in `fixes` was before a person edited it. -#}
{% macro _is_not_yet_held(job, hash, fixes) %}
  {% do return([
    'not ' ~ dbt_odcs._has_hash(job, hash, fixes, 'odcs_row_hash'),
    'not ' ~ dbt_odcs._has_hash(job, hash, job.quarantine),
  ]) %}
{% endmacro %}


{#- Selects the hashes of the held rows that leave when a table is rebuilt from its source. A row that is held again
    stays, with its time and any edit. It is written anew if its clauses or its number of copies have changed. -#}
{% macro _no_longer_held(job, has_hashes) %}
  {% if not job.held %}{% do return(dbt_odcs._held_hashes(job, [['1 = 1']])) %}{% endif %}
  {% set held = dbt_odcs._new_held(job) %}
  {% set sql -%}
    select odcs_hash
    from (
      select odcs_hash, {{ "case when odcs_row_hash is not null then odcs_clauses end" if has_hashes
        else 'odcs_clauses' }} as odcs_reason, 1 as odcs_sign
      from {{ dbt_odcs._earlier_held(job) }} as odcs_before
      where odcs_row_hash is null or odcs_row_hash = odcs_hash
        or not {{ dbt_odcs._has_hash(job, 'odcs_row_hash', held) }}
      union all
      select {{ dbt_odcs._row_hash(job) }}, odcs_clauses, -1 from {{ held }} as odcs_now
    ) as odcs_both
    group by odcs_hash, odcs_reason
    having sum(odcs_sign) <> 0 and max(odcs_sign) = 1
  {%- endset %}
  {% do return(sql) %}
{% endmacro %}


{#- Writes the held rows to the quarantine. This happens before the other rows are published, so that no row is lost if
    the build is killed in between. -#}
{% macro _write_held_rows(job) %}
  {% set found = dbt_odcs._find_side_table(job, 'quarantine') %}
  {% do dbt_odcs._fit_quarantine(job) if job.held or found.has_rows
    or (job.mode == 'quarantine' and not found.exists) %}
  {#- Readers could guess a masked value from the hash of its row, so such a model stores none. #}
  {% set has_hashes = job.held and not (job.is_protected and dbt_odcs._masks(job.node, job.stage)) %}
  {% if found.has_rows and not job.is_incremental %}
    {% do dbt_odcs._delete_held(job, dbt_odcs._no_longer_held(job, has_hashes)) %}
  {% endif %}
  {% if not job.held %}{% do return(none) %}{% endif %}

  {% set has_copies = has_hashes and job.is_incremental and (job.merges or job.copies) %}
  {% set warehouse, columns = job.warehouse, dbt_odcs._column_list(job.staged) %}
  {#- A fix that this build publishes leaves the quarantine, so the source's bad row is held again. #}
  {% set fixes = '(select * from ' ~ dbt_odcs._earlier_held(job) ~ ' as odcs_fixes where not '
    ~ dbt_odcs._has_hash(job, 'odcs_hash', job.passing, 'odcs_replayed') ~ ')' if job.replays else job.quarantine %}
  {% set sql -%}
    insert into {{ job.quarantine }} ({{ columns }}, {{ dbt_odcs._quarantine_columns() | join(', ') }})
    select
      {{ columns }}, odcs_clauses, {{ dbt_odcs._literal(warehouse, invocation_id) }},
      {{ dbt_odcs._utc_literal(modules.datetime.datetime.now(modules.pytz.utc)) }},
      {{ 'odcs_new_hash' if has_hashes else warehouse.text.format('null') }},
      {{ "coalesce(odcs_live_hash, '')" if has_copies else "''" if has_hashes and job.is_incremental
        else warehouse.text.format('null') }}
    from (
      select odcs_held.*, {{ dbt_odcs._row_hash(job) }} as odcs_new_hash from {{ dbt_odcs._new_held(job) }} as odcs_held
    ) as odcs_new
    {{ dbt_odcs._join_published(job, dbt_odcs._published_copies(job)) if has_copies }}
    {{ 'where ' ~ dbt_odcs._is_not_yet_held(job, 'odcs_new_hash', fixes) | join(' and ') if found.has_rows }}
  {%- endset %}
  {% do dbt_odcs._execute(sql) %}
{% endmacro %}


{#- Selects the rows that the table will have after this build, and that share a key with a newly held row. -#}
{% macro _published_copies(job) %}
  {% set is_held = dbt_odcs._is_among(job.identity, dbt_odcs._new_held(job)) %}
  {% if not job.replays %}{% do return(job.copies or '(' ~ dbt_odcs._old_rows(job, is_held) ~ ')') %}{% endif %}
  {% set old = dbt_odcs._old_rows(job, is_held ~ ' and not ' ~ dbt_odcs._is_among(job.identity, job.passing)) %}
  {% set replayed = '(select * from ' ~ job.passing ~ ' as odcs_passing where ' ~ is_held ~ ') as odcs_fixed' %}
  {% do return('(' ~ dbt_odcs._select_all(job, [job.copies or '(' ~ old ~ ') as odcs_old', replayed]) ~ ')') %}
{% endmacro %}


{#- Returns a join that adds the column odcs_live_hash: the hash of the row in `rows` that has the same key. -#}
{% macro _join_published(job, rows) -%}
  left join (
    select
      {% for part in job.identity %}{{ part }} as odcs_live_key_{{ loop.index }}, {% endfor -%}
      max({{ dbt_odcs._row_hash(job) }}) as odcs_live_hash
    from {{ rows }} as odcs_live_rows
    group by {{ job.identity | join(', ') }}
  ) as odcs_live
  on {% for part in job.identity %}odcs_live_key_{{ loop.index }} = {{ part }}{{ ' and ' if not loop.last }}{% endfor %}
{%- endmacro %}


{#- Selects the hashes of the earlier held rows that meet all the conditions of any one case. -#}
{% macro _held_hashes(job, cases) %}
  {% set select, selects = 'select odcs_hash from ' ~ dbt_odcs._earlier_held(job) ~ ' as DBT_INTERNAL_DEST where (',
    [] %}
  {% for conditions in cases %}{% do selects.append(select ~ conditions | join(') and (') ~ ')') %}{% endfor %}
  {% do return(selects | join('\nunion all\n')) %}
{% endmacro %}


{#- Runs after the new rows are published. Deletes the held rows that they replace, and those that were replayed or have
    expired. -#}
{% macro _release_held_rows(job) %}
  {% if not job.is_incremental or not job.had_rows %}{% do return(none) %}{% endif %}
  {% set held, cases = dbt_odcs._new_held(job), [] %}
  {% set is_not_held_again = [
    'not ' ~ dbt_odcs._has_hash(job, 'odcs_hash', held), 'not ' ~ dbt_odcs._has_hash(job, 'odcs_row_hash', held),
  ] if job.held else [] %}
  {% for conditions in dbt_odcs._superseded(job) + [[dbt_odcs._is_expired()] | select | list] if conditions %}
    {% do cases.append(conditions + is_not_held_again) %}
  {% endfor %}
  {% set hashes = [dbt_odcs._held_hashes(job, cases)] if cases else [] %}
  {% if job.replays %}
    {% do job.update(superseded=dbt_odcs._count(dbt_odcs._earlier_held(job),
      ['odcs_row_hash <> odcs_hash', dbt_odcs._is_among(job.identity, dbt_odcs._new_passing(job))])) %}
    {% do hashes.append('select odcs_replayed as odcs_hash from ' ~ job.marked
      ~ " where odcs_clauses = '' and odcs_replayed <> ''") %}
  {% endif %}
  {% do dbt_odcs._delete_held(job, hashes | join('\nunion all\n')) if hashes %}
  {% do dbt_odcs._update_held_clauses(job) if job.replays %}
{% endmacro %}


{#- Returns the cases in which a new row replaces a held row, each as a list of conditions. A good row with the same key
    always replaces it. A bad row with the same key, or a strategy that rewrites the held row's partition, replaces it
    only if no person has edited it. -#}
{% macro _superseded(job) %}
  {% set replaced = dbt_odcs._replaced(job, job.stage) if job.merges or job.batch else none %}
  {% set has_held_key = dbt_odcs._is_among(job.identity, dbt_odcs._new_held(job)) if job.held else none %}
  {% set cases = [[replaced, 'odcs_row_hash = odcs_hash']] if replaced else [] %}
  {% if replaced %}
    {% do cases.append([replaced, 'odcs_row_hash is null', 'not ' ~ has_held_key if has_held_key else '1 = 1']) %}
  {% endif %}
  {% if has_held_key %}{% do cases.append([has_held_key, 'odcs_row_hash = odcs_hash']) %}{% endif %}
  {% if job.identity %}
    {% set passing = dbt_odcs._new_passing(job) %}
    {#- A row that another microbatch held as a duplicate of this good row's key is still a duplicate, so it stays. #}
    {% set is_no_repeat = 'coalesce(' ~ dbt_odcs._in_batch(job) ~ ', true) or not ' ~ dbt_odcs._is_held_as_repeat(job)
      if job.key_clauses %}
    {% do cases.append([dbt_odcs._is_among(job.identity, passing), is_no_repeat] | select | list) %}
    {% do cases.append([dbt_odcs._has_hash(job, 'odcs_hash', dbt_odcs._without_key(job, passing))]) %}
  {% endif %}
  {% do return(cases) %}
{% endmacro %}


{% macro _without_key(job, rows) %}
  {% do return('(select * from ' ~ rows ~ ' as odcs_keyless where ' ~ job.identity | join(' is null or ')
    ~ ' is null)') %}
{% endmacro %}


{% macro _is_expired() %}
  {% set days = [dbt_odcs._setting('quarantine_retention_days', 0) | int, 36500] | min %}
  {% set oldest = modules.datetime.datetime.now(modules.pytz.utc) - modules.datetime.timedelta(days=days) %}
  {% do return('odcs_held_at < ' ~ dbt_odcs._utc_literal(oldest) if days > 0 else none) %}
{% endmacro %}
