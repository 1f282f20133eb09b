{#- Sets the masks on a table's columns. `kind` is the materialization. -#}
{% macro default___apply_masks(table, masks, kind) %}{% endmacro %}


{#- A struct cannot have a policy tag, so each of its leaf fields gets the tag. -#}
{% macro bigquery___apply_masks(table, masks, kind) %}
  {% set leaves = {} %}
  {% for column in adapter.get_columns_in_relation(table) if column.name in masks and kind != 'view' %}
    {% set mask = masks[column.name] %}
    {% for leaf in column.flatten() %}
      {% do leaves.update({leaf.name: mask}) if mask.policy_tags %}
      {% for field, tags in mask.get('field_tags', {}).items() if (leaf.name | lower ~ '.').startswith(field ~ '.') %}
        {% do leaves.update({leaf.name: {'policy_tags': tags} }) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {% do adapter.update_columns(table, leaves) %}
{% endmacro %}


{% macro snowflake___apply_masks(table, masks, kind) %}
  {% set alter = 'alter ' ~ {'view': 'view ', 'dynamic_table': 'dynamic table '}.get(kind, 'table ') ~ table %}
  {% for name, mask in masks.items() %}
    {% do dbt_odcs._execute(alter ~ ' modify column ' ~ dbt_odcs._quoted(dbt_odcs._warehouse(), name)
      ~ ' set masking policy ' ~ mask.masking_policy ~ ' force') %}
  {% endfor %}
{% endmacro %}


{#- dbt sets a column's mask only under the flag use_materialization_v2, and tags only on the model. -#}
{% macro databricks___apply_masks(table, masks, kind) %}
  {% set typed = table.incorporate(type=kind if kind in ('materialized_view', 'streaming_table') else 'table') %}
  {% for name, mask in masks.items() if kind != 'view' %}
    {% do dbt_odcs._execute(alter_set_column_mask(typed, name, mask.column_mask)) if mask.column_mask %}
    {% do dbt_odcs._execute(alter_set_column_tags(typed, name, mask.databricks_tags)) if mask.databricks_tags %}
  {% endfor %}
{% endmacro %}


{#- Gives a side table the policies that `_table_policies` found. `model_table` is the model's own table. -#}
{% macro default___apply_table_policies(table, policies, model_table) %}{% endmacro %}


{#- A table can have only one row access policy. A single statement replaces it, so that the table is never without
    one. -#}
{% macro snowflake___apply_table_policies(table, policies, model_table) %}
  {% if policies.row_access_policy %}
    {% set warehouse, steps = dbt_odcs._warehouse(), [] %}
    {% set sql %}
      select policy_db, policy_schema, policy_name
      from table({{ table.include(schema=false, identifier=false) }}.information_schema.policy_references(
        ref_entity_name => {{ dbt_odcs._literal(warehouse, table) }}, ref_entity_domain => 'table'))
      where policy_kind = 'ROW_ACCESS_POLICY'
    {% endset %}
    {% for database, schema, name in run_query(sql).rows %}
      {% do steps.append('drop row access policy "' ~ database ~ '"."' ~ schema ~ '"."' ~ name ~ '"') %}
    {% endfor %}
    {% do steps.append('add row access policy ' ~ policies.row_access_policy) %}
    {% do dbt_odcs._execute('alter table ' ~ table ~ ' ' ~ steps | join(', ')) %}
  {% endif %}
  {% do dbt_odcs._execute('alter table ' ~ table ~ ' set tag ' ~ policies.table_tag) if policies.table_tag %}
{% endmacro %}


{#- A filter function with a bare name is in the model's schema. -#}
{% macro databricks___apply_table_policies(table, policies, model_table) %}
  {% set typed, filter = table.incorporate(type='table'), policies.get('row_filter') or {} %}
  {% if filter.get('function') %}
    {% set function = qualify_row_filter_function(filter.function, model_table) | trim %}
    {% set columns = [filter.columns] if filter.columns is string else filter.columns %}
    {% do dbt_odcs._execute(alter_set_row_filter(typed, {'function': function, 'columns': columns})) %}
  {% endif %}
  {% do dbt_odcs._execute(alter_set_tags(typed, policies.databricks_tags)) if policies.databricks_tags %}
{% endmacro %}


{#- Returns SQL for the keyed hash. The value is hashed on its own first, to prevent a length extension attack. -#}
{% macro _postgres_hash(table, value) -%}
  encode(sha256((select convert_to(secret, 'UTF8') from {{ table }})
    || sha256(convert_to(cast({{ value }} as text), 'UTF8'))), 'hex')
{%- endmacro %}


{% macro _postgres_verify_key(table) %}
  {% set lookup = 'select 1 as one where to_regclass({}) is not null' %}
  {% set measure = 'select 1 as one from {} having count(*) = 1 and min(length(secret)) >= 32' %}
  {% set exists = table and run_query(lookup.format(dbt_odcs._literal(dbt_odcs._warehouse(), table))).rows | length %}
  {% if not (exists and run_query(measure.format(table)).rows | length) %}
    {% do exceptions.raise_compiler_error(
      'The setting `hash_key_table` must name a table of one row, with a `secret` of 32 characters or more. '
      ~ 'Make it with: create table ' ~ (table or 'NAME')
      ~ ' as select concat(gen_random_uuid(), gen_random_uuid()) as secret') %}
  {% endif %}
  {% set revokes = dbt_odcs.postgres___grants_on(table) | map(attribute='revoke') | join('; ') %}
  {% if revokes %}
    {% do exceptions.raise_compiler_error('Nothing is hashed, as others have rights on the key. Run: ' ~ revokes) %}
  {% endif %}
{% endmacro %}
