{#- Runs the model's SQL, once, into a table with the types that it selects. -#}
{% macro _stage(job) %}
  {% set trims = job.merges and job.batches and job.warehouse.microbatch_trims %}
  {% do job.update(written=dbt_odcs._is_written(job)) if job.merges and target.type in ('bigquery', 'databricks') %}
  {% set kept = dbt_odcs._in_batch(job) if trims else job.written %}
  {% set rows = 'select * from (\n' ~ job.sql ~ '\n) as DBT_INTERNAL_DEST where ' ~ kept if kept else job.sql %}
  {% do job.update(staged_sql=rows) %}
  {% do dbt_odcs._use_stage(job, dbt_odcs._new_stage(job, rows, config.get('sql_header'))) %}
  {% if job.is_trial %}{% do return(none) %}{% endif %}
  {% do dbt_odcs._follow_selected_types('select * from ' ~ job.stage) %}
  {#- Run dbt's own check of names and types now. Some adapters run it only after they drop the table, or not at all. #}
  {% if job.differs and config.get('contract').enforced %}
    {% do get_assert_columns_equivalent('select * from ' ~ job.stage) %}
  {% elif job.differs %}
    {% do dbt_odcs._hold_listed_columns(job, job.stage) %}
  {% endif %}
{% endmacro %}


{#- Makes `stage` the job's stage, and compares its columns with the contract. If publishing may round a column, the
    audit gets both the selected and the rounded value. Text is not cast, because a cast would silently cut a value that
    an insert refuses. -#}
{% macro _use_stage(job, stage, left_out=[]) %}
  {% set staged = {} %}
  {% for name, type in dbt_odcs._live_columns(stage).items() if name | lower not in left_out %}
    {% do staged.update({name: type}) %}
  {% endfor %}
  {% set pairs = dbt_odcs._paired_columns(job.node, staged) %}
  {% set columns, selected = dict(staged), {} %}
  {% set is_cast = (job.node.config.get('contract') or {}).get('enforced') %}
  {% for pair in pairs if pair.live_name and not pair.same and (is_cast or not pair.fits) %}
    {% set found = dbt_odcs._parse_type(job.warehouse, pair.live_type) %}
    {% set wanted = dbt_odcs._canonical([pair.type])[pair.type] %}
    {% if found.family in ('decimal', 'timestamp', 'timestamptz', 'time', 'timetz', 'array') and wanted
       and dbt_odcs._parse_type(job.warehouse, wanted).family == found.family %}
      {% do columns.update({pair.live_name: wanted}) %}
      {% set published = dbt_odcs._rounded('odcs_staged.' ~ dbt_odcs._quoted(job.warehouse, pair.live_name), pair.type,
        wanted) %}
      {% do selected.update({pair.live_name: {
        'name': 'odcs_selected_' ~ loop.index, 'type': pair.live_type, 'published': published,
          'promised_name': pair.name,
        'limit': dbt_odcs._overflow_limit(found, dbt_odcs._parse_type(job.warehouse, wanted)) if is_cast else none,
      }}) %}
    {% endif %}
  {% endfor %}
  {% do job.update(
    stage=stage, passing=stage | string, staged=staged, columns=columns, selected=selected,
    differs=pairs | length != staged | length or pairs | rejectattr('same') | list,
  ) %}
{% endmacro %}


{#- Returns the smallest number that is too large for a decimal column, or none if the selected type cannot hold such a
    number. -#}
{% macro _overflow_limit(selected, column) %}
  {% if column.family != 'decimal' or not column.range %}{% do return(none) %}{% endif %}
  {% set digits = column.sizes[0] - column.scale %}
  {% set needed = selected.sizes[0] - selected.scale + (1 if selected.scale > column.scale else 0) if selected.range
    else digits + 1 %}
  {% set half = '5' if column.sizes[0] < 38 else '' %}
  {% do return((('9' * digits or '0') ~ '.' ~ '9' * column.scale ~ half) | trim('.') if needed > digits else none) %}
{% endmacro %}


{#- Returns SQL for the value as it will be published. A number that is too large for its type is left as it is, so that
    a check reports it instead of the cast failing. -#}
{% macro _rounded(value, type, canonical) %}
  {% set cast, parsed = 'cast(' ~ value ~ ' as ' ~ type ~ ')', dbt_odcs._parse_type(dbt_odcs._warehouse(), canonical) %}
  {% if parsed.family != 'decimal' or not parsed.range %}{% do return(cast) %}{% endif %}
  {% set largest = dbt_odcs._number_sql(dbt_odcs._warehouse(), parsed.range[1], parsed.scale) %}
  {% do return('case when abs(' ~ value ~ ') <= ' ~ largest ~ ' then ' ~ cast ~ ' else ' ~ value ~ ' end') %}
{% endmacro %}


{#- Returns the table as it would stand after the build, in the form that `_audit` takes. With `alone`, it has only the
    new rows. -#}
{% macro _staged_rows(job, alone=false) %}
  {% set name = dbt_odcs._name_for_rows(job.table.include(database=false, schema=false), job.columns) %}
  {% set has_old = job.merges and not alone and dbt_odcs._knows_old_rows(job) %}
  {% set carried = dbt_odcs._carried(job) if has_old else [] %}
  {% set stays = [dbt_odcs._survives(job, job.passing), 'not ' ~ dbt_odcs._moved_rows(job) if job.moved] if has_old
    else [] %}
  {% set old = [] %}
  {% for condition in ([stays | select | join(' and ')] + carried if has_old else []) %}
    {% do old.append('(' ~ dbt_odcs._old_rows(job, condition, job.selected) ~ ') as ' ~ name) %}
  {% endfor %}
  {% set updates = has_old and not job.is_batch and dbt_odcs._strategy(job.node) == 'merge' %}
  {% set arriving = dbt_odcs._merged_copies(job) if updates
    else '(' ~ dbt_odcs._select_all(job, [job.passing ~ ' as odcs_passing', job.copies]) ~ ')' if job.copies
    else job.passing %}
  {% set new = '(' ~ dbt_odcs._as_published(job, arriving) ~ ') as ' ~ name %}
  {% do return({
    'relation': job.table | string, 'columns': job.columns, 'selected': job.selected, 'new': new, 'old': old,
    'whole': '(select * from ' ~ dbt_odcs._union(([new] + old, [])) ~ ')',
    'is_incremental': job.is_incremental, 'is_batch': job.is_batch, 'job': job, 'carried': carried,
    'replaced_by': dbt_odcs._replacing_key(job) if has_old and not carried else none,
  }) %}
{% endmacro %}


{% macro _as_published(job, source, more='') -%}
  select
  {%- for name in job.columns %}
    {%- set column, selected = dbt_odcs._quoted(job.warehouse, name), job.selected.get(name) %}
    {{ selected.published ~ ' as ' if selected }}{{ column }}{{ ',' if not loop.last }}
  {%- endfor %}
  {%- for name, selected in job.selected.items() -%}
    , odcs_staged.{{ dbt_odcs._quoted(job.warehouse, name) }} as {{ dbt_odcs._quoted(job.warehouse, selected.name) }}
  {%- endfor %}
  {{- more }}
  from {{ source }} as odcs_staged
{%- endmacro %}


{#- The table's columns before this build. -#}
{% macro _old_columns(job) %}
  {% do return(job.old_columns or job.setdefault('old_columns', dbt_odcs._live_columns(job.table))) %}
{% endmacro %}


{#- Selects the live table's rows with the stage's columns. A column that the table does not have yet is null. -#}
{% macro _old_rows(job, condition, selected={}) -%}
  {%- set live = dbt_odcs._old_columns(job) -%}
  select
  {%- for name in job.columns %}
    {%- set old = dbt_odcs._same_name(name, live) %}
    {{ dbt_odcs._quoted(job.warehouse, old) if old else 'cast(null as ' ~ job.staged[name] ~ ')' }}
      as {{ dbt_odcs._quoted(job.warehouse, name) }}
    {{- ',' if not loop.last }}
  {%- endfor %}
  {%- for column in selected.values() -%}
    , cast(null as {{ column.type }}) as {{ dbt_odcs._quoted(job.warehouse, column.name) }}
  {%- endfor %}
  from {{ dbt_odcs._whole(job.table) }} as DBT_INTERNAL_DEST
  {{- ' where ' ~ condition if condition }}
{%- endmacro %}


{#- Returns the select that dbt gets in place of the model's SQL. Old rows that must be published again are copied to a
    stage first, because dbt deletes them before it inserts. -#}
{% macro _published_select(job) %}
  {% set sources = [job.passing ~ ' as odcs_passing'] + ([job.copies] if job.copies else []) %}
  {% for condition in (dbt_odcs._carried(job) if job.merges else []) %}
    {% do sources.append(dbt_odcs._new_stage(job, dbt_odcs._old_rows(job, condition))) %}
  {% endfor %}
  {% do return(dbt_odcs._select_all(job, sources)) %}
{% endmacro %}


{% macro _select_all(job, sources) %}
  {% set select = 'select ' ~ dbt_odcs._column_list(job.staged) ~ ' from ' %}
  {% do return(select ~ sources | join('\nunion all\n' ~ select)) %}
{% endmacro %}
