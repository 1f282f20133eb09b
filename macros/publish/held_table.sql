{#- TABLE__quarantine: the model's columns, then odcs_clauses, odcs_invocation_id and odcs_held_at, then any column
    that the model had when a row was held. `job.marked` has the new rows in that shape, with odcs_replayed. -#}
{% macro _open_quarantine(job, specs) %}
  {% set table, next = dbt_odcs._side_table(job, '__quarantine'), dbt_odcs._side_table(job, '__quarantine_next') %}
  {% if dbt_odcs._exists(next) and not dbt_odcs._exists(table) %}{% do dbt_odcs._move(next, table) %}{% endif %}

  {% set keeps_rows = job.is_incremental and dbt_odcs._exists(table) and run_query('select 1 as one from ' ~ table ~ ' limit 1').rows | length %}
  {% set live = dbt_odcs._live_columns(table) if keeps_rows else {} %}
  {% set own = ['odcs_clauses', 'odcs_invocation_id', 'odcs_held_at', 'odcs_replayed'] %}
  {% set _, invocation, held_at, replayed = own | map('upper') if job.warehouse.folds_to == 'upper' else own %}
  {% set former, values = {}, {} %}
  {% for name, type in live.items() if name | lower not in own %}
    {% set current, column = dbt_odcs._same_name(name, job.staged), dbt_odcs._quoted(job.warehouse, name) %}
    {% set value = current and dbt_odcs._converted(column, type, job.staged[current]) %}
    {% set kept_as = name ~ '__was_' ~ dbt_odcs._parse_type(job.warehouse, type).family if current else name %}
    {% do values.update({current: value} if value else {kept_as: column}) %}
    {% do former.update({} if value else {kept_as: type}) %}
  {% endfor %}
  {% do job.update(
    quarantine=table, former=former, extra_columns=[invocation, held_at] + former | list, replayed=replayed,
    identity=dbt_odcs._identity(job, specs),
  ) %}
  {% if keeps_rows %}{% do job.update(earlier=dbt_odcs._earlier_held(job, values)) %}{% endif %}
  {% if var('odcs_replay', none) and dbt_odcs._is_replayed(job.node) %}{% do dbt_odcs._begin_replay(job) %}{% endif %}
{% endmacro %}


{#- A held value for a column's new type. None where a cast could fail or round: a held value is often no good one.
    Types of one family meet in the wider one. -#}
{% macro _converted(column, old_type, new_type) %}
  {% set warehouse, numbers = dbt_odcs._warehouse(), ('integer', 'decimal', 'float') %}
  {% set old, new = dbt_odcs._parse_type(warehouse, old_type).family, dbt_odcs._parse_type(warehouse, new_type).family %}
  {% if old_type == new_type or (old == new and old not in ('json', 'array', 'map', 'struct', 'other')) or (old, new) == ('integer', 'decimal') %}
    {% do return(column) %}
  {% endif %}
  {% set is_safe = (old == 'json' and new == 'json') or (old in numbers and new in ('float', 'text')) %}
  {% do return('cast(' ~ column ~ ' as ' ~ new_type ~ ')' if is_safe else none) %}
{% endmacro %}


{#- The rows held so far, in today's columns. -#}
{% macro _earlier_held(job, values) -%}
  {%- set days = dbt_odcs._setting('quarantine_retention_days', 0) | int -%}
  {%- set now = modules.datetime.datetime.now(modules.pytz.utc) -%}
  (select
  {%- for name, type in job.staged.items() | list + job.former.items() | list %}
    {{ values.get(name) or 'cast(null as ' ~ type ~ ')' }} as {{ dbt_odcs._quoted(job.warehouse, name) }},
  {%- endfor %}
    odcs_clauses, odcs_invocation_id, odcs_held_at
  from {{ job.quarantine }}
  {%- if days > 0 %}
  where odcs_held_at >= {{ dbt_odcs._utc_literal(now - modules.datetime.timedelta(days=[days, 36500] | min)) }}
  {%- endif %})
{%- endmacro %}


{#- The marked rows that meet a condition. Before any is marked, these are the staged rows. -#}
{% macro _marked(job, condition) -%}
  {%- set warehouse = job.warehouse -%}
  {%- set unmarked -%}
    (select
      odcs_staged.*,
      {{ warehouse.text.format("''") }} as odcs_clauses,
      {{ warehouse.text.format(dbt_odcs._literal(warehouse, invocation_id)) }} as odcs_invocation_id,
      {{ dbt_odcs._utc_literal(modules.datetime.datetime.now(modules.pytz.utc)) }} as odcs_held_at,
      {%- for name, type in job.former.items() %}
      cast(null as {{ type }}) as {{ dbt_odcs._quoted(warehouse, name) }},
      {%- endfor %}
      0 as odcs_replayed
    from {{ job.stage }} as odcs_staged)
  {%- endset -%}
  (select * from {{ job.marked or unmarked }} as odcs_marked where {{ condition }})
{%- endmacro %}


{% macro _use_marked(job, table) %}
  {% do job.update(marked=table) %}
  {% do job.update(passing=dbt_odcs._marked(job, "odcs_clauses = ''")) %}
{% endmacro %}


{#- The earlier held rows that no new row takes the place of. -#}
{% macro _still_held(job) %}
  {% set conditions = [dbt_odcs._survives(job, job.stage) if job.merges or job.batch] + dbt_odcs._is_unlike(job, job.stage) %}
  {% do return('(select * from ' ~ job.earlier ~ ' as DBT_INTERNAL_DEST where ' ~ conditions | select | join(' and ') ~ ')') %}
{% endmacro %}


{#- Writes the held rows before the others are published, so that a kill between the two loses none. Without a
    transaction, replayed rows stay until they are published, and `_open_quarantine` ends a swap that was cut short. -#}
{% macro _write_quarantine(job, keeps_replayed=false) %}
  {% set table, next = job.quarantine, dbt_odcs._side_table(job, '__quarantine_next') %}
  {% set columns = dbt_odcs._column_list(job.staged) ~ ', odcs_clauses, ' ~ dbt_odcs._column_list(job.extra_columns) %}
  {% set select -%}
    select {{ columns }}
    from {{ dbt_odcs._marked(job, "odcs_clauses <> ''" ~ (' or odcs_replayed = 1' if keeps_replayed)) }} as odcs_held
    {%- if job.earlier and not job.replays %}
    union all
    select {{ columns }} from {{ dbt_odcs._still_held(job) }} as odcs_earlier
    {%- endif %}
  {%- endset %}
  {% if job.replays %}
    {% do job.update(released_rows=dbt_odcs._count(job.passing, ['odcs_replayed = 1'])) %}
  {% endif %}
  {% do dbt_odcs._drop(next) %}
  {% do dbt_odcs._create(next, select) %}
  {% do dbt_odcs._protect_side_table(job, next) %}
  {#- The table itself stays where it can, with the grants and views that users gave it. #}
  {% if job.warehouse.rolls_back and dbt_odcs._exists(table)
     and dbt_odcs._live_columns(table).items() | list == dbt_odcs._live_columns(next).items() | list %}
    {% do dbt_odcs._execute('delete from ' ~ table ~ '; insert into ' ~ table ~ ' select * from ' ~ next) %}
    {% do dbt_odcs._drop(next) %}
  {% else %}
    {% do dbt_odcs._drop(table) %}
    {% do dbt_odcs._move(next, table) %}
  {% endif %}
{% endmacro %}
