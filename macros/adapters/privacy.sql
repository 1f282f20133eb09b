{#- Each grantee of a table but its owner, with a statement that takes a right away. On the other warehouses a new
    table has no grant of its own. -#}
{% macro default___revocations(table) %}
  {% set found = [] %}
  {% if target.type in ('snowflake', 'redshift') %}
    {% for privilege, grantees in adapter.standardize_grants_dict(run_query(get_show_grant_sql(table))).items() %}
      {% for grantee in grantees %}{% do found.append((grantee, get_revoke_sql(table, privilege, [grantee]))) %}{% endfor %}
    {% endfor %}
  {% endif %}
  {% do return(found) %}
{% endmacro %}


{#- dbt's own query misses PUBLIC, and grants on columns. -#}
{% macro postgres___revocations(table) %}
  {% if target.type != 'postgres' %}{% do return(dbt_odcs.default___revocations(table)) %}{% endif %}
  {% set sql %}
    select distinct coalesce(r.rolname, 'public') as name, coalesce(quote_ident(r.rolname), 'public') as quoted
    from pg_catalog.pg_class as c
    join pg_catalog.pg_attribute as a on a.attrelid = c.oid
    cross join aclexplode(c.relacl || a.attacl) as given
    left join pg_catalog.pg_roles as r on r.oid = given.grantee
    where c.oid = to_regclass({{ dbt_odcs._literal(dbt_odcs._warehouse(), table) }})
      and given.grantee <> c.relowner and r.rolname is distinct from current_user
  {% endset %}
  {% set found = [] %}
  {% for name, quoted in run_query(sql).rows %}{% do found.append((name, 'revoke all on ' ~ table ~ ' from ' ~ quoted ~ ' cascade')) %}{% endfor %}
  {% do return(found) %}
{% endmacro %}


{% macro default___apply_masks(table, masks, is_view) %}{% endmacro %}


{#- A struct takes no tag, so each of its leaves does. -#}
{% macro bigquery___apply_masks(table, masks, is_view) %}
  {% set leaves = {} %}
  {% for column in adapter.get_columns_in_relation(table) if column.name in masks and not is_view %}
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


{% macro snowflake___apply_masks(table, masks, is_view) %}
  {% for name, mask in masks.items() %}
    {% do dbt_odcs._execute('alter ' ~ ('view ' if is_view else 'table ') ~ table ~ ' modify column '
      ~ dbt_odcs._quoted(dbt_odcs._warehouse(), name) ~ ' set masking policy ' ~ mask.masking_policy ~ ' force') %}
  {% endfor %}
{% endmacro %}


{#- dbt sets a column's mask only under the flag use_materialization_v2, and tags only on the model. -#}
{% macro databricks___apply_masks(table, masks, is_view) %}
  {% for name, mask in masks.items() if not is_view %}
    {% do dbt_odcs._execute(alter_set_column_mask(table.incorporate(type='table'), name, mask.column_mask)) if mask.column_mask %}
    {% do dbt_odcs._execute(alter_set_column_tags(table.incorporate(type='table'), name, mask.databricks_tags)) if mask.databricks_tags %}
  {% endfor %}
{% endmacro %}


{#- The value is hashed first, so that no one can extend a known hash. -#}
{% macro _postgres_hash(table, value) -%}
  encode(sha256((select convert_to(secret, 'UTF8') from {{ table }}) || sha256(convert_to(cast({{ value }} as text), 'UTF8'))), 'hex')
{%- endmacro %}


{% macro _postgres_verify_key(table) %}
  {% set exists = table and run_query('select 1 as one where to_regclass(' ~ dbt_odcs._literal(dbt_odcs._warehouse(), table) ~ ') is not null').rows | length %}
  {% set is_good = exists and run_query('select 1 as one from ' ~ table ~ ' having count(*) = 1 and min(length(secret)) >= 32').rows | length %}
  {% set readers = dbt_odcs.postgres___revocations(table) if is_good else [] %}
  {% if not is_good %}
    {% do exceptions.raise_compiler_error('The setting `hash_key_table` must name a table of one row, with a `secret` of 32 characters or more. '
      ~ 'Make it with: create table ' ~ (table or 'NAME') ~ " as select concat(gen_random_uuid(), gen_random_uuid()) as secret") %}
  {% elif readers %}
    {% do exceptions.raise_compiler_error('Nothing is hashed, as others have rights on the key. Run: ' ~ readers | map(attribute=1) | join('; ')) %}
  {% endif %}
{% endmacro %}
