{#- Applies a node's masks, and takes away the rights that its `roles` do not grant. It runs before the post-hooks. -#}
{% macro _protect() %}
  {% if not execute %}{% do return('') %}{% endif %}
  {% set node = graph.nodes[model.unique_id] %}
  {% if dbt_odcs._facts(node).get('grant_roles') or (node.config.get('meta') or {}).get('odcs_masks') %}
    {% do dbt_odcs._revoke_from_others(this, dbt_odcs._named_grantees(node)) %}
  {% endif %}
  {% set masks = dbt_odcs._masks(node, this) if flags.WHICH != 'clone' else {} %}
  {% do adapter.dispatch('_apply_masks', 'dbt_odcs')(this, masks, node.config.materialized) if masks %}
  {% do return('') %}
{% endmacro %}


{#- Makes a stage or the quarantine table no more readable than its model: it loses the readers that the model lacks,
    and gets the model's masks, row policy and tags. -#}
{% macro _protect_side_table(job, table) %}
  {% set node = job.node %}
  {% set readers = dbt_odcs._side_table_readers(job, table) %}
  {% do dbt_odcs._revoke_from_others(table, readers) if readers is not none %}

  {% set masks, policies = dbt_odcs._masks(node, table), dbt_odcs._table_policies(node) %}
  {% set columns = [] %}
  {% for name in (dbt_odcs._live_columns(table) if policies else []) if not (name | lower).startswith('odcs_') %}
    {% do columns.append(name) %}
  {% endfor %}
  {#- A stage of row hashes has none of the model's columns, so a row policy cannot be applied to it. #}
  {% if not (masks or columns) %}{% do return(none) %}{% endif %}
  {% set is_first_stage = not job.stages and '__odcs_' in table.identifier | lower %}
  {#- A table's tag can apply a mask to any of its columns. #}
  {% set watched = columns or masks %}
  {% set before = dbt_odcs._fingerprint(table, watched) if is_first_stage else none %}
  {% do adapter.dispatch('_apply_masks', 'dbt_odcs')(table, masks, 'table') if masks %}
  {% do adapter.dispatch('_apply_table_policies', 'dbt_odcs')(table, policies, job.table) if policies %}
  {% if before and before != dbt_odcs._fingerprint(table, watched) %}
    {% do dbt_odcs._drop(table) %}
    {% set seen = 'the rows of ' ~ node.name ~ ' filtered or masked' if policies
      else masks | join(', ') ~ ' of ' ~ node.name ~ ' masked' %}
    {% do exceptions.raise_compiler_error("Not published: dbt's own role sees " ~ seen
      ~ ', so it would not audit and publish the real rows. Exempt that role in the policy.') %}
  {% endif %}
{% endmacro %}


{#- Returns the grantees that may keep their rights on a side table, or none if the schema's default privileges may
    stay. -#}
{% macro _side_table_readers(job, table) %}
  {% set node = job.node %}
  {% if node.config.get('grants') %}{% do return(dbt_odcs._named_grantees(node, only_readers=true)) %}{% endif %}
  {% if target.type not in ('postgres', 'redshift', 'snowflake') or not dbt_odcs._has_sensitive(node) %}
    {% do return(none) %}
  {% endif %}
  {% if table.schema != job.table.schema %}{% do return([]) %}{% endif %}
  {% if not load_cached_relation(job.table) %}{% do return(none) %}{% endif %}
  {% set grants = adapter.dispatch('_grants_on', 'dbt_odcs')(job.table) %}
  {% do return(grants | selectattr('reads') | map(attribute='names') | map('first') | list) %}
{% endmacro %}


{#- Whether bad rows may be stored in this table. On BigQuery and Databricks, anyone who can read a schema can read each
    table in it, and that cannot be revoked. So a model that grants protect must not keep bad rows in its own schema.
    The generator refuses a quarantine in that case. -#}
{% macro _may_keep_rows(job, table) %}
  {% if target.type not in ('bigquery', 'databricks') or table.schema != job.table.schema %}
    {% do return(true) %}
  {% endif %}
  {% set has_grants = job.node.config.get('grants') and dbt_odcs._has_sensitive(job.node) %}
  {% do return(not (has_grants or dbt_odcs._facts(job.node).get('grant_roles'))) %}
{% endmacro %}


{% macro _fingerprint(table, names) %}
  {% set warehouse = dbt_odcs._warehouse() %}
  {% set digest = warehouse.digest.format(dbt_odcs._column_list(names)) %}
  {% set total = warehouse.text.format('sum(mod(' ~ digest ~ ', 1000003))') %}
  {% do return(run_query('select count(*) as n, ' ~ total ~ ' as total from ' ~ table ~ ' as odcs_t').rows[0] | list) %}
{% endmacro %}


{#- The row policy and the table's tags that the model's config has for this warehouse. -#}
{% macro _table_policies(node) %}
  {% set keys = {'snowflake': ['row_access_policy', 'table_tag'], 'databricks': ['row_filter', 'databricks_tags']} %}
  {% set policies = {} %}
  {% for key in keys.get(target.type, []) if node.config.get(key) %}
    {% do policies.update({key: node.config[key]}) %}
  {% endfor %}
  {% do return(policies) %}
{% endmacro %}


{#- Maps each live column to the mask that its YAML gives it on this warehouse. -#}
{% macro _masks(node, table) %}
  {% set keys = {
    'bigquery': ['policy_tags', 'field_tags'],
    'snowflake': ['masking_policy'],
    'databricks': ['column_mask', 'databricks_tags'],
  } %}
  {% set wanted, masks = {}, {} %}
  {% for column in node.columns.values() if target.type in keys %}
    {% set given = dict(column, **dbt_odcs._column_facts(column)).items()
      | selectattr(0, 'in', keys[target.type]) | selectattr(1) | list %}
    {% do wanted.update({column.name: dict(given)}) if given %}
  {% endfor %}
  {% for name in (dbt_odcs._live_columns(table) if wanted else []) %}
    {% set mask = wanted.get(dbt_odcs._same_name(name, wanted)) %}
    {% do masks.update({name: mask}) if mask %}
  {% endfor %}
  {% do return(masks) %}
{% endmacro %}


{#- Returns the grantees in the model's `grants`, spelled as `_grants_on` returns them. -#}
{% macro _named_grantees(node, only_readers=false) %}
  {% set named = [] %}
  {% for privilege, grantees in (node.config.get('grants') or {}).items()
       if not only_readers or modules.re.search('(?i)select|all', privilege) %}
    {% for grantee in ([grantees] if grantees is string else grantees or []) %}
      {% do named.append(modules.re.sub('^(user|group|role):', '\\1 ', grantee | lower | replace('"', ''))) %}
    {% endfor %}
  {% endfor %}
  {% do return(named) %}
{% endmacro %}


{#- Revokes the rights of everyone who is not in `kept`. dbt revokes nothing from a table that it has just created, so
    default privileges and future grants would otherwise stay. -#}
{% macro _revoke_from_others(table, kept) %}
  {% set statements = [] %}
  {% for grant in adapter.dispatch('_grants_on', 'dbt_odcs')(table) if not grant.names | select('in', kept) | list %}
    {% do statements.append(grant.revoke) %}
  {% endfor %}
  {% for statement in statements | unique(case_sensitive=true) %}{% do dbt_odcs._execute(statement) %}{% endfor %}
{% endmacro %}


{#- Returns the SQL of a hashed column in a masked view. The view reads the key from a table, with its owner's rights,
    so the key appears in no SQL. -#}
{% macro keyed_hash(value) %}
  {% set table = dbt_odcs._setting('hash_key_table') %}
  {% if target.type != 'postgres' %}{% do return(dbt_odcs._warehouse().text.format('null')) %}{% endif %}
  {% do dbt_odcs._postgres_verify_key(table) if execute and dbt_odcs._checks_run() %}
  {% do return(dbt_odcs._postgres_hash(table, value)) %}
{% endmacro %}
