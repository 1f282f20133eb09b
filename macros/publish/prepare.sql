{#- Prepares a build that has no stage. A staged build takes the same steps itself, but changes the table only after its
    audit. `can_select` means that every pre-hook has run, so the model's SQL can be queried. -#}
{% macro _prepare_unstaged(node, can_select) %}
  {% do dbt_odcs._follow_selected_types(compiled_code) %}
  {% if node.config.materialized == 'incremental' and is_incremental() %}
    {% set new_columns = dbt_odcs._verify_live_types(node, dbt_odcs._live_columns(this)) %}
    {% do dbt_odcs._hold_selected_columns(node) if can_select %}
    {% do dbt_odcs._add_columns(new_columns) if new_columns %}
  {% endif %}
  {% do dbt_odcs._follow_tolerances(node) %}
{% endmacro %}


{#- Fails if a column's type in the table differs from the contract, because new rows would be rounded or cut to the old
    type. Returns the contract's columns that the table lacks. -#}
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
  {#- Only a model with extra columns may have `ignore`. The columns that its contract lists are still added. #}
  {% set on_change = node.config.get('on_schema_change') %}
  {% set appends = on_change == 'append_new_columns'
    or (on_change == 'ignore' and dbt_odcs._listed_columns_check(node)) %}
  {#- Without dbt's model contract, a guessed type is not enforced, so dbt adds the column with the type that the SQL
      selects. #}
  {% set takes_guesses = node.config.contract.enforced or on_change == 'ignore' %}
  {% set missing = [] %}
  {% for pair in pairs if appends and pair.type and not pair.live_name %}
    {% do missing.append(pair) if takes_guesses or not pair.is_guessed %}
  {% endfor %}
  {% do return(missing) %}
{% endmacro %}


{#- Whether the table's decimal is wider than the contract's, on a warehouse where dbt creates tables with the types
    that the SQL selects. That loses no digits, and a full refresh would not change it. -#}
{% macro _is_wider_by_nature(pair) %}
  {% set warehouse = dbt_odcs._warehouse() %}
  {% set live, wanted = dbt_odcs._parse_type(warehouse, pair.live_type), dbt_odcs._parse_type(warehouse, pair.type) %}
  {% do return(warehouse.keeps_selected_types and live.family == 'decimal' and wanted.family == 'decimal' and live.range
    and wanted.range
    and live.scale >= wanted.scale and live.sizes[0] - live.scale >= wanted.sizes[0] - wanted.scale) %}
{% endmacro %}


{#- Adds the columns with the contract's types. dbt would use the types that it reads from the new rows, which lose
    sizes and array types. -#}
{% macro _add_columns(columns) %}
  {% for column in columns %}
    {% set name = adapter.quote(column.entry.name) if column.quoted else column.name %}
    {% do dbt_odcs._execute('alter table ' ~ this ~ ' add column ' ~ name ~ ' '
      ~ model.columns[column.entry.name].data_type) %}
  {% endfor %}
{% endmacro %}
