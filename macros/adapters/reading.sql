{#- How a table has to be read. `_describe` notes it in `_reading`, where its warehouse has such rules:
      partition    the column by which a scan can leave parts of it out
      filter       a condition, true of every row, without which the table refuses a query
      alias        a name for it, as its own would hide the column of that name
      unique_keys  the quoted columns of each key that a constraint keeps unique -#}
{% macro _reading(table) %}
  {% do return(dbt_odcs._cache().setdefault('reading', {}).setdefault(table | string, {})) %}
{% endmacro %}


{#- All the rows of a table that has been described, to be given an alias. -#}
{% macro _whole(table) %}
  {% set needs_filter = dbt_odcs._reading(table).get('filter') %}
  {% do return('(' ~ dbt_odcs._select_where(table, []) ~ ')' if needs_filter else table) %}
{% endmacro %}


{#- A user's condition may end in a comment. -#}
{% macro _select_where(table, conditions) %}
  {% set reading = dbt_odcs._cache().get('reading', {}).get(table | string, {}) %}
  {% set where = (conditions + [reading.get('filter')]) | select | join('\n) and (') %}
  {% set alias = ' as ' ~ reading.alias if reading.alias else '' %}
  {% do return('select * from ' ~ table ~ alias ~ (' where (' ~ where ~ '\n)' if where else '')) %}
{% endmacro %}


{#- The name for rows that stand for a table, by which a user's SQL may qualify a column. -#}
{% macro _name_for_rows(name, columns) %}
  {% set is_hiding = dbt_odcs._warehouse().table_hides_column
    and dbt_odcs._same_name(name | string | trim('"`'), columns) %}
  {% do return('odcs_rows' if is_hiding or '*' in name | string else name) %}
{% endmacro %}


{#- Whether a condition on this value spares the warehouse a part of the scanned table. -#}
{% macro _prunes(scan, value) %}
  {% set partition = dbt_odcs._reading(scan.given.relation).get('partition') %}
  {% do return(partition and partition | lower == value.label | lower) %}
{% endmacro %}
