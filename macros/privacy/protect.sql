{#- The post-hook of a model with masks, or with grants from `roles`. The generator writes the call. -#}
{% macro _protect() %}
  {% if not execute %}{% do return('') %}{% endif %}
  {% set node = graph.nodes[model.unique_id] %}
  {% if dbt_odcs._facts(node).get('grant_roles') or (node.config.get('meta') or {}).get('odcs_masks') %}
    {% set held = dbt_odcs._side_table(dbt_odcs._job(node, this), '__quarantine') %}
    {% for table in [this] + ([held] if dbt_odcs._gate_hook(node) and dbt_odcs._exists(held) else []) %}
      {% do dbt_odcs._revoke_from_others(node, table) %}
    {% endfor %}
  {% endif %}
  {% set masks = dbt_odcs._masks(node, this) if flags.WHICH != 'clone' else {} %}
  {% do adapter.dispatch('_apply_masks', 'dbt_odcs')(this, masks, node.config.materialized == 'view') if masks %}
  {% do return('') %}
{% endmacro %}


{#- Its pre-hook, which moves it to the front. Another post-hook may commit, and a model's first microbatch runs none of its own. -#}
{% macro _protect_first() %}
  {% if not execute or not dbt_version.startswith('1.') %}{% do return('') %}{% endif %}
  {% set hook = '{{ dbt_odcs._protect() }}' %}
  {% set others = post_hooks | rejectattr('sql', 'eq', hook) | list %}
  {% do post_hooks.clear() %}
  {% do post_hooks.extend([{'sql': hook, 'transaction': true}] + others) %}
  {% do dbt_odcs._ensure_transaction() %}
  {% do return('') %}
{% endmacro %}


{#- A new stage or quarantine table gets the model's masks. Where the defaults of its schema could give it readers that
    the model lacks, it keeps only those that the model's grants name. -#}
{% macro _protect_side_table(job, table) %}
  {% set node = job.node %}
  {% set may_differ = node.config.get('grants') or table.schema != job.table.schema %}
  {% if dbt_odcs._facts(node).get('grant_roles') or (may_differ and dbt_odcs._has_sensitive(node)) %}
    {% do dbt_odcs._revoke_from_others(node, table) %}
  {% endif %}
  {% set masks = dbt_odcs._masks(node, table) %}
  {% if not masks %}{% do return(none) %}{% endif %}
  {% set before = dbt_odcs._fingerprint(table, masks) if not job.stages else none %}
  {% do adapter.dispatch('_apply_masks', 'dbt_odcs')(table, masks, false) %}
  {% if before and before != dbt_odcs._fingerprint(table, masks) %}
    {% do dbt_odcs._drop(table) %}
    {% do exceptions.raise_compiler_error("Not published: dbt's own role sees " ~ masks | join(', ') ~ ' of ' ~ node.name
      ~ ' masked, so it would audit and publish the masks. Exempt that role in the policy.') %}
  {% endif %}
{% endmacro %}


{% macro _fingerprint(table, names) %}
  {% set warehouse = dbt_odcs._warehouse() %}
  {% set total = 'sum(mod(' ~ warehouse.digest.format(dbt_odcs._column_list(names)) ~ ', 1000003))' %}
  {% do return(run_query('select ' ~ warehouse.text.format(total) ~ ' as total from ' ~ table ~ ' as odcs_masked').rows[0] | list) %}
{% endmacro %}


{#- By live column, what its YAML says for this warehouse. -#}
{% macro _masks(node, table) %}
  {% set keys = {'bigquery': ['policy_tags', 'field_tags'], 'snowflake': ['masking_policy'], 'databricks': ['column_mask', 'databricks_tags']} %}
  {% set wanted, masks = {}, {} %}
  {% for column in node.columns.values() if target.type in keys %}
    {% set given = dict(column, **dbt_odcs._column_facts(column)).items() | selectattr(0, 'in', keys[target.type]) | selectattr(1) | list %}
    {% do wanted.update({column.name: dict(given)}) if given %}
  {% endfor %}
  {% for name in (dbt_odcs._live_columns(table) if wanted else []) %}
    {% set mask = wanted.get(dbt_odcs._same_name(name, wanted)) %}
    {% do masks.update({name: mask}) if mask %}
  {% endfor %}
  {% do return(masks) %}
{% endmacro %}


{#- dbt revokes nothing from a table that it has just made, so default privileges and future grants would stay. -#}
{% macro _revoke_from_others(node, table) %}
  {% set named = [] %}
  {% for grantees in (node.config.get('grants') or {}).values() %}
    {% do named.extend(([grantees] if grantees is string else grantees) | map('lower') | map('trim', '"')) %}
  {% endfor %}
  {% for grantee, statement in adapter.dispatch('_revocations', 'dbt_odcs')(table) if grantee | lower not in named %}
    {% do dbt_odcs._execute(statement) %}
  {% endfor %}
{% endmacro %}


{#- A column of a masked view. The view reads the key from a table, with its owner's rights, so no SQL holds it. -#}
{% macro _keyed_hash(value) %}
  {% set table = dbt_odcs._setting('hash_key_table') %}
  {% if execute and target.type == 'postgres' and dbt_odcs._checks_run() %}{% do dbt_odcs._postgres_verify_key(table) %}{% endif %}
  {% do return(dbt_odcs._postgres_hash(table, value) if target.type == 'postgres' else dbt_odcs._warehouse().text.format('null')) %}
{% endmacro %}
