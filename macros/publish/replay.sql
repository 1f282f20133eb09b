{#- For a model's is_incremental() filter, so that it reads held rows again from behind its watermark:
    `or order_id in ({{ dbt_odcs.held_keys('order_id') }})`. It takes a column, or a list of them. -#}
{% macro held_keys(columns) -%}
  {%- set node = graph.nodes.get(model.unique_id) if execute and this is not string -%}
  {%- set table = dbt_odcs._side_table(dbt_odcs._job(node, this), '__quarantine') if node -%}
  {%- set exists = node and adapter.get_relation(table.database, table.schema, table.identifier) -%}
  select {{ columns if columns is string else columns | join(', ') }} from {{ table if exists else this ~ ' where 1 = 0' }}
{%- endmacro %}


{% macro _is_replayed(node) %}
  {% set given = var('odcs_replay', none) or [] %}
  {% set named = [] %}
  {% for name in (given.replace(',', ' ').split() if given is string else given) %}
    {% do named.extend(dbt_odcs._nodes_named(name) | map(attribute='unique_id')) %}
  {% endfor %}
  {% do return(node.unique_id in named) %}
{% endmacro %}


{#- Under the var `odcs_replay`, the held rows join the new ones. -#}
{% macro _begin_replay(job) %}
  {% if not job.earlier or job.mode == 'fail' %}
    {% set why = 'a table is rebuilt from its source' if not job.is_incremental else 'its gate is off' if job.earlier else 'none is held' %}
    {% do print(job.node.name ~ ': no row is replayed, as ' ~ why ~ '.') %}
    {% do return(none) %}
  {% elif dbt_odcs._strategy(job.node) in ('by_time', 'replace_where') %}
    {% do exceptions.raise_compiler_error(job.node.name ~ ' writes only the period that it builds, so held rows cannot be '
      ~ 'replayed beside it. Build their period again, for a microbatch model with --event-time-start and --event-time-end.') %}
  {% endif %}

  {% set rows = dbt_odcs._still_held(job) %}
  {% for former in job.former if '__was_' in former %}
    {% set name = dbt_odcs._same_name(former.rpartition('__was_')[0], job.staged) %}
    {% if name and dbt_odcs._count(rows, [dbt_odcs._column_list([name]) ~ ' is null', dbt_odcs._column_list([former]) ~ ' is not null']) %}
      {% do exceptions.raise_compiler_error(name ~ ' has another type than when some rows were held. In ' ~ job.quarantine
        ~ ', fill it from ' ~ former ~ ', or set that to null. Then replay again.') %}
    {% endif %}
  {% endfor %}
  {% do job.update(replays=true) %}
  {% do dbt_odcs._add_replayed(job, rows) %}
{% endmacro %}


{% macro _add_replayed(job, rows) %}
  {% set select -%}
    select * from {{ dbt_odcs._marked(job, '1 = 1') }} as odcs_so_far
    union all
    select {{ dbt_odcs._column_list(job.staged) }}, '', {{ dbt_odcs._column_list(job.extra_columns) }}, 1
    from {{ rows }} as odcs_earlier
  {%- endset %}
  {% do dbt_odcs._use_marked(job, dbt_odcs._new_stage(job, select)) %}
{% endmacro %}


{#- The source may send the bad row again while its copy in the quarantine has been mended. The mend is replayed all the
    same, and the source's row is held. Gives the plans of the last audit. -#}
{% macro _replay_mended_copies(job, specs, plans) %}
  {% set held = dbt_odcs._marked(job, "odcs_clauses <> '' and odcs_replayed = 0") %}
  {% set conditions = [
    dbt_odcs._is_among(job.identity, held),
    'not ' ~ dbt_odcs._is_among(job.identity, job.passing),
    'not ' ~ dbt_odcs._is_among(dbt_odcs._row_texts(job), held),
  ] %}
  {% if not dbt_odcs._count(job.earlier, conditions) %}{% do return(plans) %}{% endif %}
  {% do dbt_odcs._add_replayed(job, '(select * from ' ~ job.earlier ~ ' as DBT_INTERNAL_DEST where ' ~ conditions | join(' and ') ~ ')') %}
  {% set last = dbt_odcs._hold_rows(job, dbt_odcs._audit(job.subject, dbt_odcs._staged_rows(job), specs)) %}

  {#- One that still fails gives way to the newer row. #}
  {% set select -%}
    select * from {{ dbt_odcs._marked(job, "odcs_clauses = '' or odcs_replayed = 0") }} as odcs_settled
    union all
    select * from {{ dbt_odcs._marked(job, "odcs_clauses <> '' and odcs_replayed = 1") }} as DBT_INTERNAL_DEST
    where not {{ dbt_odcs._is_among(job.identity, job.stage) }}
  {%- endset %}
  {% do dbt_odcs._use_marked(job, dbt_odcs._new_stage(job, select)) %}
  {% do dbt_odcs._count_held(job, last | selectattr('id', 'in', job.held) | list) %}
  {% do return(last) %}
{% endmacro %}
