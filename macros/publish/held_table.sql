{#- TABLE__quarantine has the model's columns, and these:
      odcs_clauses, odcs_invocation_id, odcs_held_at    why, by which run and when a row was held
      odcs_row_hash         a hash of the row as it was held, which shows whether a person has edited it since
      odcs_published_hash   a hash of the published row with the same key at that time, or '' if there was none
    A hash is null where it is not known. Builds only insert and delete single rows, so that two builds at once, or a
    person who edits a row meanwhile, lose nothing. -#}
{% macro _quarantine_columns() %}
  {% do return(['odcs_clauses', 'odcs_invocation_id', 'odcs_held_at', 'odcs_row_hash', 'odcs_published_hash']) %}
{% endmacro %}


{#- Creates the quarantine table, or alters it to have the columns and types of the new rows. -#}
{% macro _fit_quarantine(job) %}
  {% set found, table = dbt_odcs._find_side_table(job, 'quarantine'), job.quarantine %}
  {% if found.fits %}{% do return(none) %}{% endif %}
  {% set live = dbt_odcs._live_columns(table) if found.exists else {} %}
  {% set missing, retyped = {}, [] %}
  {% for name, type in job.staged.items() %}
    {% set held_as = dbt_odcs._same_name(name, live) %}
    {% do missing.update({dbt_odcs._quoted(job.warehouse, name): type}) if not held_as %}
    {% do retyped.append(name) if held_as and not dbt_odcs._type_holds(job.warehouse, live[held_as], type) %}
  {% endfor %}
  {% set is_first_format = found.exists and 'odcs_row_hash' not in found.names %}
  {% for name in dbt_odcs._quarantine_columns()[3:] if is_first_format %}
    {% do missing.update({name: dbt.type_string()}) %}
  {% endfor %}

  {% set is_stale = not job.is_incremental and (missing or retyped or live | length != job.staged | length + 5) %}
  {% if not found.exists or is_stale %}
    {% do dbt_odcs._drop(table) if found.exists %}
    {% do dbt_odcs._create_quarantine(job, table, dbt_odcs._empty_quarantine(job)) %}
    {% do found.update(exists=true, has_rows=false) %}
  {% else %}
    {% for name, type in missing.items() %}
      {% do dbt_odcs._execute('alter table ' ~ table ~ ' add column ' ~ name ~ ' ' ~ type) %}
    {% endfor %}
    {% do dbt_odcs._execute(job.warehouse.replica_identity.format(table))
      if is_first_format and job.warehouse.replica_identity %}
    {% do dbt_odcs._protect_side_table(job, table) if missing %}
    {% do dbt_odcs._refuse_to_unmask(job, live, retyped) if retyped and found.has_rows %}
    {% do dbt_odcs._retype_quarantine(job, retyped) if retyped %}
  {% endif %}
  {% do found.update(fits=true) %}
{% endmacro %}


{#- Sets a replica identity, because Postgres refuses to delete from a table in a replication publication that has
    none. -#}
{% macro _create_quarantine(job, table, select) %}
  {% do dbt_odcs._create(table, select) %}
  {% do dbt_odcs._execute(job.warehouse.replica_identity.format(table)) if job.warehouse.replica_identity %}
  {% do dbt_odcs._protect_side_table(job, table) %}
{% endmacro %}


{% macro _empty_quarantine(job) -%}
  select {{ dbt_odcs._column_list(job.staged) }}
  {%- for name in dbt_odcs._quarantine_columns() %},
    {{ dbt_odcs._utc_literal(run_started_at) if name == 'odcs_held_at' else job.warehouse.text.format('null') }}
      as {{ name }}
  {%- endfor %}
  from {{ job.stage }} where 1 = 0
{%- endmacro %}


{#- Rewrites the quarantine table from `select`. This is needed when a type changes, and in file formats that have no
    `delete`. If the build is killed halfway, `_find_side_table` finishes the swap in the next build. -#}
{% macro _replace_quarantine(job, select) %}
  {% set next = dbt_odcs._side_table(job, '__quarantine_next') %}
  {% do dbt_odcs._drop(next) if dbt_odcs._if_ours(next, 'quarantine') %}
  {% do dbt_odcs._create_quarantine(job, next, select) %}
  {% do dbt_odcs._drop(job.quarantine) %}
  {% do dbt_odcs._move(next, job.quarantine) %}
{% endmacro %}


{% macro _can_delete_from(job, table) %}
  {% do return(adapter.dispatch('_can_delete', 'dbt_odcs')(table, job.node.config)) %}
{% endmacro %}


{#- Deletes the held rows whose hashes the query `hashes` selects. A row that someone edits during the build has a
    different hash, so it stays. -#}
{% macro _delete_held(job, hashes) %}
  {% set can_delete = dbt_odcs._can_delete_from(job, job.quarantine) %}
  {% set needs_table = job.warehouse.deletes_by_table or not can_delete %}
  {% set source = dbt_odcs._new_stage(job, hashes) if needs_table else '(' ~ hashes ~ ') as odcs_leaving' %}
  {% set leaves = dbt_odcs._row_hash(job) ~ ' in (select odcs_hash from ' ~ source ~ ')' %}
  {% if can_delete %}
    {% do dbt_odcs._execute(job.warehouse.without_jit.format('delete from ' ~ job.quarantine ~ ' where ' ~ leaves)) %}
  {% elif dbt_odcs._count(source, []) %}
    {% do dbt_odcs._replace_quarantine(job, 'select * from ' ~ job.quarantine ~ ' where not (' ~ leaves ~ ')') %}
  {% endif %}
{% endmacro %}
