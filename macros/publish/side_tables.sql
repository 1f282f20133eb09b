{#- Returns the relation of a side table, in the model's schema or in `holding_schema`. A name over 63 bytes is
    shortened, and gets a hash. -#}
{% macro _side_table(job, suffix) %}
  {% set table = job.table %}
  {% set schema = dbt_odcs._facts(job.node).get('holding_schema') or dbt_odcs._setting('holding_schema', '{schema}') %}
  {% set name = table.identifier %}
  {% if dbt_odcs._byte_length(name ~ suffix) > 63 %}
    {% set kept = [] %}
    {% for end in range(55) if dbt_odcs._byte_length(name[:end] ~ suffix) <= 54 %}
      {% do kept.append(name[:end]) %}
    {% endfor %}
    {% set name = kept[-1] ~ '_' ~ local_md5(name)[:8] %}
  {% endif %}
  {% set path = {'schema': schema | replace('{schema}', table.schema), 'identifier': name ~ suffix} %}
  {% do return(table.incorporate(path=path, type='table')) %}
{% endmacro %}


{#- Counts bytes through `urlencode`, because dbt v2 has no `encode`. -#}
{% macro _byte_length(text) %}
  {% do return(modules.re.sub('%..', '.', text | urlencode) | length) %}
{% endmacro %}


{#- Finds a model's `quarantine` or `rejected` table. Returns `table`, and whether it `exists` and `has_rows`. The gate
    recognises its own tables by their odcs_ columns. If another table has the usual name, the gate's ends in
    `_odcs`. -#}
{% macro _find_side_table(job, kind) %}
  {% if kind in job.side_tables %}{% do return(job.side_tables[kind]) %}{% endif %}
  {% set usual, spare = dbt_odcs._side_table(job, '__' ~ kind), dbt_odcs._side_table(job, '__' ~ kind ~ '_odcs') %}
  {% set found = dbt_odcs._if_ours(spare, kind) or dbt_odcs._if_ours(usual, kind) %}
  {% if not found %}
    {% set table = spare if dbt_odcs._exists(usual) or dbt_odcs._is_node(usual) else usual %}
    {#- A build that was killed while it replaced the quarantine left it under another name. #}
    {% set next = dbt_odcs._if_ours(dbt_odcs._side_table(job, '__quarantine_next'), kind) if kind == 'quarantine' %}
    {% do dbt_odcs._move(next.table, table) if next %}
    {% set found = dict(next or {'exists': false, 'has_rows': false}, table=table) %}
  {% endif %}
  {% do return(job.side_tables.setdefault(kind, found)) %}
{% endmacro %}


{#- Applies the model's grants and masks to its existing side tables, as they may have changed since the tables were
    made. -#}
{% macro _protect_kept_rows(job) %}
  {% for kind in ['quarantine', 'rejected'] if job.is_protected or job.node.config.get('grants')
      or job.mode == 'quarantine' %}
    {% set found = dbt_odcs._find_side_table(job, kind) %}
    {% do dbt_odcs._protect_side_table(job, found.table) if found.exists %}
  {% endfor %}
{% endmacro %}


{% macro _if_ours(table, kind) %}
  {% if not dbt_odcs._exists(table) or dbt_odcs._is_node(table) %}{% do return(none) %}{% endif %}
  {% set marks = ['odcs_rejected_at'] if kind == 'rejected'
    else ['odcs_clauses', 'odcs_invocation_id', 'odcs_held_at'] %}
  {% set sample = run_query('select * from ' ~ table ~ ' limit 1') %}
  {% set names = sample.column_names | map('lower') | list %}
  {% set found = {'table': table, 'exists': true, 'has_rows': sample.rows | length > 0, 'names': names} %}
  {% do return(none if marks | reject('in', names) | list else found) %}
{% endmacro %}


{#- Whether dbt builds a table of that name. -#}
{% macro _is_node(table) %}
  {% set cache = dbt_odcs._cache() %}
  {% if 'node_tables' not in cache %}
    {% set names = [] %}
    {% for node in graph.nodes.values() if node.resource_type != 'test' and '__' in (node.alias or '') %}
      {% do names.append((node.schema ~ '.' ~ node.alias) | lower) %}
    {% endfor %}
    {% do cache.update(node_tables=names) %}
  {% endif %}
  {% do return((table.schema ~ '.' ~ table.identifier) | lower in cache.node_tables) %}
{% endmacro %}


{#- A short id for this run. It is a hash, because dbt v2's run ids start with a time, so runs in the same minute share
    a prefix. -#}
{% macro _run_tag() %}
  {% do return(local_md5(invocation_id)[:8]) %}
{% endmacro %}


{#- Creates a stage for this build. Its name includes the run's id, so that two builds never share one. -#}
{% macro _new_stage(job, select, header=none) %}
  {% set step = local_md5(job.node.unique_id ~ (job.batch or {}).id ~ job.stages | length)[:8] %}
  {% set stage = dbt_odcs._side_table(job, '__odcs_' ~ dbt_odcs._run_tag() ~ step) %}
  {% do dbt_odcs._create(stage, select, header, is_stage=true) %}
  {% do dbt_odcs._protect_side_table(job, stage) %}
  {% do job.stages.append(stage) %}
  {% do return(stage) %}
{% endmacro %}


{#- Drops this build's stages, and those that a killed build left. -#}
{% macro _drop_stages(job) %}
  {% set stages = [] %}
  {% for stage in job.stages if dbt_odcs._exists(stage) %}{% do stages.append(stage) %}{% endfor %}
  {% if stages[1:] and job.warehouse.drop_many %}
    {% do dbt_odcs._execute(job.warehouse.drop_many.format(stages | join(', '))) %}
    {% for stage in stages %}{% do dbt_odcs._forget(stage) %}{% endfor %}
  {% endif %}
  {% for stage in stages %}{% do dbt_odcs._drop(stage) %}{% endfor %}
  {% set sample = dbt_odcs._side_table(job, '__odcs_' ~ '0' * 16) %}
  {% set pattern = modules.re.escape(sample.identifier[:-16] | lower) ~ '(?!' ~ dbt_odcs._run_tag() ~ ')[0-9a-f]{16}' %}
  {% for name in dbt_odcs._tables_beside(sample) | list if modules.re.fullmatch(pattern, name) %}
    {% do dbt_odcs._drop(sample.incorporate(path={'identifier': sample.identifier[:-16] ~ name[-16:]})) %}
  {% endfor %}
{% endmacro %}


{#- Returns the names of the tables in a table's schema, in lower case. This file keeps its own list, because dbt's
    cache does not see the statements below. -#}
{% macro _tables_beside(table) %}
  {% set known, schema = dbt_odcs._cache().tables, table.without_identifier() %}
  {% if schema | string not in known %}
    {% set exists = (this and this.schema == table.schema)
      or adapter.check_schema_exists(table.database, table.schema) %}
    {% set names = adapter.dispatch('_table_names', 'dbt_odcs')(schema) if exists else [] %}
    {% do known.setdefault(schema | string, dict.fromkeys(names | map('lower'))) %}
  {% endif %}
  {% do return(known[schema | string]) %}
{% endmacro %}


{% macro _exists(table) %}
  {% do return(table.identifier | lower in dbt_odcs._tables_beside(table)) %}
{% endmacro %}


{#- Clears the cached side tables. Call it after a rollback, which may have undone changes to them. -#}
{% macro _forget_tables(job) %}
  {% do dbt_odcs._cache().tables.pop(dbt_odcs._side_table(job, '').without_identifier() | string, none) %}
  {% do job.side_tables.clear() %}
{% endmacro %}


{% macro _forget(table) %}
  {% do dbt_odcs._tables_beside(table).pop(table.identifier | lower, none) %}
{% endmacro %}


{#- Creates a table with plain SQL. dbt's create_table_as would add the model's constraints, and on Spark its
    location. -#}
{% macro _create(table, select, header=none, is_stage=false) %}
  {% do adapter.dispatch('_create_side_table', 'dbt_odcs')(table, select, header or '', is_stage) %}
  {% do dbt_odcs._tables_beside(table).update({table.identifier | lower: none}) %}
{% endmacro %}


{% macro _drop(table) %}
  {% if dbt_odcs._exists(table) %}
    {% do adapter.drop_relation(table) %}
    {% do dbt_odcs._forget(table) %}
  {% endif %}
{% endmacro %}


{% macro _move(table, to) %}
  {% do dbt_odcs._execute(dbt_odcs._warehouse().rename.format(table, to, to.include(database=false, schema=false))) %}
  {% do dbt_odcs._forget(table) %}
  {% do dbt_odcs._tables_beside(to).update({to.identifier | lower: none}) %}
{% endmacro %}


{#- Runs a statement, in the build's transaction if there is one. -#}
{% macro _execute(sql) %}
  {% do adapter.execute(sql, auto_begin=true) %}
{% endmacro %}


{#- Begins a transaction after a commit, because dbt-postgres does not. -#}
{% macro _begin_transaction(job) %}
  {% do dbt_odcs._execute(job.warehouse.begin_again) if job.warehouse.begin_again %}
{% endmacro %}
