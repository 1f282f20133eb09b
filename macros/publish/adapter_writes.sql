{#- Handles the cloud adapters' incremental strategies that reorder or drop the rows that a model selects. -#}

{#- Gives dbt the new rows with their columns in the table's order. These strategies insert by position, and a contract
    can order a table's columns differently from its SQL. A column that dbt has not added yet comes last. -#}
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


{#- Returns a condition that is true for each new row that dbt would write, or none if dbt writes every row. It uses the
    alias DBT_INTERNAL_DEST. Rows that dbt would drop are neither audited nor replayed. -#}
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
