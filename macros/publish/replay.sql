{#- For a model's is_incremental() filter, so that it reads held rows again from behind its watermark:
    `or order_id in ({{ dbt_odcs.held_keys('order_id') }})`. It takes a column, or a list of them. -#}
{% macro held_keys(columns) -%}
  {%- set node = graph.nodes.get(model.unique_id) if execute and this is not string -%}
  {%- set table = dbt_odcs._side_table(dbt_odcs._job(node, this), '__quarantine') if node -%}
  {%- set exists = node and adapter.get_relation(table.database, table.schema, table.identifier) -%}
  select {{ columns if columns is string else columns | join(', ') }} from {{ table if exists else this ~ ' where 1 = 0' }}
{%- endmacro %}


{#- Under the var `odcs_replay`, the held rows join the new ones. -#}
{% macro _add_replayed(job) %}
  {% set given = var('odcs_replay', none) or [] %}
  {% set named = [] %}
  {% for name in (given.replace(',', ' ').split() if given is string else given) %}
    {% do named.extend(dbt_odcs._nodes_named(name) | map(attribute='unique_id')) %}
  {% endfor %}
  {% if job.node.unique_id not in named %}{% do return(none) %}{% endif %}
  {% if dbt_odcs._strategy(job.node) in ('by_time', 'replace_where') %}
    {% do exceptions.raise_compiler_error(job.node.name ~ ' writes only the period that it builds, so held rows cannot be '
      ~ 'replayed beside it. Build their period again, for a microbatch model with --event-time-start and --event-time-end.') %}
  {% endif %}

  {% set select -%}
    select * from {{ dbt_odcs._marked(job, '1 = 1') }} as fresh
    union all
    select {{ dbt_odcs._column_list(job.staged) }}, '', {{ dbt_odcs._column_list(job.extra_columns) }}, 1
    from {{ dbt_odcs._still_held(job) }} as odcs_earlier
  {%- endset %}
  {% do job.update(replays=true) %}
  {% do dbt_odcs._use_marked(job, dbt_odcs._new_stage(job, select)) %}
{% endmacro %}
