{#- What a query must know to read a table. `_describe` sets these keys, on the warehouses that need them:
      partition    the column by which a scan can prune partitions
      filter       a condition, true of every row, without which the table refuses a query
      alias        an alias for the table, if its own name would hide a column of the same name
      unique_keys  the quoted columns of each key that a constraint keeps unique -#}
{% macro _reading(table) %}
  {% do return(dbt_odcs._cache().setdefault('reading', {}).setdefault(table | string, {})) %}
{% endmacro %}


{#- Returns SQL for all the rows of a table. The table must have been described first, and the caller adds an alias. -#}
{% macro _whole(table) %}
  {% set needs_filter = dbt_odcs._reading(table).get('filter') %}
  {% do return('(' ~ dbt_odcs._select_where(table, []) ~ ')' if needs_filter else table) %}
{% endmacro %}


{#- Selects the rows that meet all the conditions. Each ends in a line break, as a user's condition may end in a
    comment. -#}
{% macro _select_where(table, conditions) %}
  {% set reading = dbt_odcs._cache().get('reading', {}).get(table | string, {}) %}
  {% set where = (conditions + [reading.get('filter')]) | select | join('\n) and (') %}
  {% set alias = ' as ' ~ reading.alias if reading.alias else '' %}
  {% do return('select * from ' ~ table ~ alias ~ (' where (' ~ where ~ '\n)' if where else '')) %}
{% endmacro %}


{#- Returns the alias for rows that stand in for a table, so that a user's SQL can qualify a column with the table's
    name. -#}
{% macro _name_for_rows(name, columns) %}
  {% set is_hiding = dbt_odcs._warehouse().table_hides_column
    and dbt_odcs._same_name(name | string | trim('"`'), columns) %}
  {% do return('odcs_rows' if is_hiding or '*' in name | string else name) %}
{% endmacro %}


{#- Whether a condition on this value lets the warehouse prune partitions of the scanned table. -#}
{% macro _prunes(scan, value) %}
  {% set partition = dbt_odcs._reading(scan.given.relation).get('partition') %}
  {% do return(partition and partition | lower == value.label | lower) %}
{% endmacro %}
