{#- Where a cloud adapter's incremental strategy does not write the selected rows as they are. -#}

{#- These strategies insert by position, and a contract can order a table's columns otherwise than its SQL does.
    So dbt is given the rows in the table's order. A column that dbt is yet to add comes last. -#}
{% macro _select_in_table_order(job) %}
  {% set config = job.node.config %}
  {% set by_position = ['replace_where', 'microbatch'] if target.type == 'databricks'
    else ['insert_overwrite'] if not config.get('overwrite_columns') else [] %}
  {% if config.get('incremental_strategy') not in by_position or (job.is_staged and not job.select) %}
    {% do return(none) %}
  {% endif %}
  {% set selected = job.staged | list if job.is_staged
    else get_column_schema_from_query(job.sql, config.get('sql_header')) | map(attribute='name') | list %}
  {% set ordered = [] %}
  {% for name in dbt_odcs._live_columns(job.table) %}
    {% do ordered.append(dbt_odcs._same_name(name, selected)) %}
  {% endfor %}
  {% set names = ordered | select | list + selected | reject('in', ordered) | list %}
  {% do job.update(select='select ' ~ dbt_odcs._column_list(names) ~ ' from (\n' ~ (job.select or job.sql)
    ~ '\n) as odcs_unordered') if names != selected %}
{% endmacro %}


{#- True for a new row, under the alias DBT_INTERNAL_DEST, that dbt would write. None if it writes every row.
    The others are neither audited nor replayed. -#}
{% macro _is_written(job) %}
  {% set config, strategy = job.node.config, dbt_odcs._strategy(job.node) %}
  {% if target.type == 'databricks' %}
    {% set predicates = dbt_odcs._incremental_predicates(job) if config.get('incremental_predicates') else [] %}
    {% do return('coalesce(' ~ predicates | join(' and ') ~ ', false)' if predicates and strategy == 'delete+insert'
      else none) %}
  {% endif %}
  {% set copies = config.get('partitions') and (config.get('partition_by') or {}).get('copy_partitions') %}
  {% do return(dbt_odcs.bigquery___overwritten(config, none) if copies and strategy == 'insert_overwrite' else none) %}
{% endmacro %}
