{#- What a build with no stage needs. A staged build takes these steps itself, and changes the table only after its
    audit. `can_select` says that no pre-hook is left which the model's SQL may need. -#}
{% macro _prepare_unstaged(node, can_select) %}
  {% do dbt_odcs._follow_selected_types(compiled_code) %}
  {% if node.config.materialized == 'incremental' and is_incremental() %}
    {% set new_columns = dbt_odcs._verify_live_types(node, dbt_odcs._live_columns(this)) %}
    {% do dbt_odcs._hold_selected_columns(node) if can_select %}
    {% do dbt_odcs._add_columns(new_columns) if new_columns %}
  {% endif %}
  {% do dbt_odcs._follow_tolerances(node) %}
{% endmacro %}


{#- Stops before new rows are rounded or cut to an old type. Gives the contract's columns that the table lacks. -#}
{% macro _verify_live_types(node, live) %}
  {% set pairs, changes = dbt_odcs._paired_columns(node, live), [] %}
  {% for pair in pairs if pair.live_name and not pair.fits and not dbt_odcs._is_wider_by_nature(pair) %}
    {% do changes.append(pair.name ~ ' is ' ~ pair.live_type | lower ~ ' in the table and ' ~ pair.type
      ~ ' in the contract') %}
  {% endfor %}
  {% if changes %}
    {% set selector = dbt_odcs._names_of(node)[-1] %}
    {% do exceptions.raise_compiler_error(dbt_odcs._one_line(
      node.name ~ ': ' ~ changes | join('; ') ~ '. No row was written, as it would get the old type. '
      ~ 'Run `dbt build --select ' ~ selector ~ ' --full-refresh`, or alter the column yourself.')) %}
  {% endif %}
  {#- Only a model with extra columns may `ignore` new ones, and that is not meant for those that are promised. #}
  {% set on_change = node.config.get('on_schema_change') %}
  {% set appends = on_change == 'append_new_columns'
    or (on_change == 'ignore' and dbt_odcs._listed_columns_check(node)) %}
  {#- Without dbt's contract a guessed type binds nothing, and dbt adds the column with the type that the SQL gives. #}
  {% set takes_guesses = node.config.contract.enforced or on_change == 'ignore' %}
  {% set missing = [] %}
  {% for pair in pairs if appends and pair.type and not pair.live_name %}
    {% do missing.append(pair) if takes_guesses or not pair.is_guessed %}
  {% endfor %}
  {% do return(missing) %}
{% endmacro %}


{#- Where dbt creates a table with the types of its SQL, a refresh would bring more digits back. They lose nothing. -#}
{% macro _is_wider_by_nature(pair) %}
  {% set warehouse = dbt_odcs._warehouse() %}
  {% set live, wanted = dbt_odcs._parse_type(warehouse, pair.live_type), dbt_odcs._parse_type(warehouse, pair.type) %}
  {% do return(warehouse.keeps_selected_types and live.family == 'decimal' and wanted.family == 'decimal' and live.range
    and wanted.range
    and live.scale >= wanted.scale and live.sizes[0] - live.scale >= wanted.sizes[0] - wanted.scale) %}
{% endmacro %}


{#- dbt would add them with the type that it reads off the new rows, which loses sizes and arrays. -#}
{% macro _add_columns(columns) %}
  {% for column in columns %}
    {% set name = adapter.quote(column.entry.name) if column.quoted else column.name %}
    {% do dbt_odcs._execute('alter table ' ~ this ~ ' add column ' ~ name ~ ' '
      ~ model.columns[column.entry.name].data_type) %}
  {% endfor %}
{% endmacro %}
