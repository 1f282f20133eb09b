{#- What one build of a gated model knows. `merges` says that old rows stay, and `stages` are its working tables. -#}
{% macro _job(node, table, merges=false) %}
  {% set facts = dbt_odcs._facts(node) %}
  {% set is_incremental = node.config.materialized == 'incremental' %}
  {% do return({
    'node': node, 'table': table, 'subject': dbt_odcs._subject(node, facts), 'warehouse': dbt_odcs._warehouse(),
    'is_incremental': is_incremental, 'merges': merges, 'is_batch': is_incremental and facts.get('scope') == 'batch',
    'stages': [], 'held': {},
  }) %}
{% endmacro %}


{#- Runs the model's SQL, once, into a table with the types that it selects. -#}
{% macro _stage(job, select) %}
  {% set trims = job.merges and job.batches and job.warehouse.microbatch_trims %}
  {% set rows = 'select * from (\n' ~ select ~ '\n) as odcs_selected where ' ~ dbt_odcs._in_batch(job) if trims else select %}
  {% do job.update(select=rows, existed=job.is_incremental and load_cached_relation(job.table)) %}
  {% do dbt_odcs._use_stage(job, dbt_odcs._new_stage(job, rows, config.get('sql_header'))) %}
  {% do dbt_odcs._follow_selected_types('select * from ' ~ job.stage) %}
  {#- dbt's own check of names and types, which some adapters make after they have dropped the table, or not at all. #}
  {% if job.differs and config.get('contract').enforced %}
    {% do get_assert_columns_equivalent('select * from ' ~ job.stage) %}
  {% elif job.differs %}
    {% do dbt_odcs._hold_listed_columns(job, job.stage) %}
  {% endif %}
{% endmacro %}


{#- Compares a table of new rows with the contract. Where publishing may round a column, the audit sees both values.
    Text is not cast: a cast would cut what an insert refuses. -#}
{% macro _use_stage(job, stage) %}
  {% set staged = dbt_odcs._live_columns(stage) %}
  {% set pairs = dbt_odcs._paired_columns(job.node, staged) %}
  {% set columns, selected = dict(staged), {} %}
  {% set is_cast = (job.node.config.get('contract') or {}).get('enforced') %}
  {% for pair in pairs if pair.live_name and not pair.same and (is_cast or not pair.fits) %}
    {% set found = dbt_odcs._parse_type(job.warehouse, pair.live_type) %}
    {% set wanted = dbt_odcs._canonical([pair.type])[pair.type] %}
    {% if found.family in ('decimal', 'timestamp', 'timestamptz', 'time', 'timetz', 'array') and wanted
       and dbt_odcs._parse_type(job.warehouse, wanted).family == found.family %}
      {% do columns.update({pair.live_name: wanted}) %}
      {% set published = dbt_odcs._rounded('odcs_staged.' ~ dbt_odcs._quoted(job.warehouse, pair.live_name), pair.type, wanted) %}
      {% do selected.update({pair.live_name: {'name': 'odcs_selected_' ~ loop.index, 'type': pair.live_type, 'published': published}}) %}
    {% endif %}
  {% endfor %}
  {% do job.update(
    stage=stage, passing=stage | string, staged=staged, columns=columns, selected=selected,
    differs=pairs | length != staged | length or pairs | rejectattr('same') | list,
  ) %}
{% endmacro %}


{#- A number that is too large for its type stays as it is, so that its bound can name it before a cast fails. -#}
{% macro _rounded(value, type, canonical) %}
  {% set cast, parsed = 'cast(' ~ value ~ ' as ' ~ type ~ ')', dbt_odcs._parse_type(dbt_odcs._warehouse(), canonical) %}
  {% if parsed.family != 'decimal' or not parsed.range %}{% do return(cast) %}{% endif %}
  {% set largest = dbt_odcs._number_sql(dbt_odcs._warehouse(), parsed.range[1], parsed.scale) %}
  {% do return('case when abs(' ~ value ~ ') <= ' ~ largest ~ ' then ' ~ cast ~ ' else ' ~ value ~ ' end') %}
{% endmacro %}


{#- The table as it would stand, in the form that `_audit` takes. -#}
{% macro _staged_rows(job) %}
  {% set name = dbt_odcs._name_for_rows(job.table.include(database=false, schema=false), job.columns) %}
  {% set carried = dbt_odcs._carried(job) if job.merges and job.marked else [] %}
  {% set old = [] %}
  {% for condition in ([dbt_odcs._survives(job, job.passing)] + carried if job.merges else []) %}
    {% do old.append('(' ~ dbt_odcs._old_rows(job, condition, job.selected) ~ ') as ' ~ name) %}
  {% endfor %}
  {% set updates = job.merges and not job.is_batch and dbt_odcs._strategy(job.node) == 'merge' %}
  {% set new = '(' ~ dbt_odcs._as_published(job, dbt_odcs._merged_copies(job) if updates else job.passing) ~ ') as ' ~ name %}
  {% do return({
    'relation': job.table | string, 'columns': job.columns, 'selected': job.selected, 'new': new, 'old': old,
    'whole': '(select * from ' ~ dbt_odcs._union(([new] + old, [])) ~ ')',
    'is_incremental': job.is_incremental, 'is_batch': job.is_batch, 'is_unfinished': job.is_unfinished,
    'replaced_by': dbt_odcs._replacing_key(job) if job.merges and not carried else none,
  }) %}
{% endmacro %}


{% macro _as_published(job, source, more=[]) -%}
  select
  {%- for name in job.columns %}
    {%- set column, selected = dbt_odcs._quoted(job.warehouse, name), job.selected.get(name) %}
    {{ selected.published ~ ' as ' if selected }}{{ column }}{{ ',' if not loop.last }}
  {%- endfor %}
  {%- for name, selected in job.selected.items() -%}
    , odcs_staged.{{ dbt_odcs._quoted(job.warehouse, name) }} as {{ dbt_odcs._quoted(job.warehouse, selected.name) }}
  {%- endfor %}
  {{- ', ' ~ dbt_odcs._column_list(more) if more }}
  from {{ source }} as odcs_staged
{%- endmacro %}


{#- The live table's rows with the stage's columns; one that it does not have yet is null. -#}
{% macro _old_rows(job, condition, selected={}) -%}
  {%- set live = job.get('live') or job.setdefault('live', dbt_odcs._live_columns(job.table)) -%}
  select
  {%- for name in job.columns %}
    {%- set old = dbt_odcs._same_name(name, live) %}
    {{ dbt_odcs._quoted(job.warehouse, old) if old else 'cast(null as ' ~ job.staged[name] ~ ')' }} as {{ dbt_odcs._quoted(job.warehouse, name) }}
    {{- ',' if not loop.last }}
  {%- endfor %}
  {%- for column in selected.values() -%}
    , cast(null as {{ column.type }}) as {{ dbt_odcs._quoted(job.warehouse, column.name) }}
  {%- endfor %}
  from {{ dbt_odcs._whole(job.table) }} as DBT_INTERNAL_DEST
  {{- ' where ' ~ condition if condition }}
{%- endmacro %}


{#- What dbt is given in place of the model's SQL. Old rows that are carried over are copied before dbt deletes them. -#}
{% macro _published_select(job) %}
  {% set sources = [job.passing ~ ' as odcs_passing'] %}
  {% for condition in (dbt_odcs._carried(job) if job.merges and job.marked else []) %}
    {% do sources.append(dbt_odcs._new_stage(job, dbt_odcs._old_rows(job, condition))) %}
  {% endfor %}
  {% set select = 'select ' ~ dbt_odcs._column_list(job.staged) ~ ' from ' %}
  {% do return(select ~ sources | join('\nunion all\n' ~ select)) %}
{% endmacro %}
