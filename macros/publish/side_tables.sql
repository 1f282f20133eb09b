{#- A table beside the model's own, or in `holding_schema`. A long name gives way to a digest, within 63 bytes. -#}
{% macro _side_table(job, suffix) %}
  {% set table = job.table %}
  {% set schema = dbt_odcs._facts(job.node).get('holding_schema') or dbt_odcs._setting('holding_schema', '{schema}') %}
  {% set name = table.identifier %}
  {% if dbt_odcs._byte_length(name ~ suffix) > 63 %}
    {% set kept = [] %}
    {% for end in range(55) if dbt_odcs._byte_length(name[:end] ~ suffix) <= 54 %}{% do kept.append(name[:end]) %}{% endfor %}
    {% set name = kept[-1] ~ '_' ~ local_md5(name)[:8] %}
  {% endif %}
  {% set path = {'schema': schema | replace('{schema}', table.schema), 'identifier': name ~ suffix} %}
  {% do return(table.incorporate(path=path, type='table')) %}
{% endmacro %}


{#- dbt v2 has no `encode`. -#}
{% macro _byte_length(text) %}
  {% do return(modules.re.sub('%..', '.', text | urlencode) | length) %}
{% endmacro %}


{#- A working table of this build. Its name holds the run, so that two builds never share one. -#}
{% macro _new_stage(job, select, header=none) %}
  {% set step = local_md5(job.node.unique_id ~ (model.get('batch') if model) ~ job.stages | length)[:8] %}
  {% set stage = dbt_odcs._side_table(job, '__odcs_' ~ invocation_id[:8] ~ step) %}
  {% do dbt_odcs._create(stage, select, header, is_stage=true) %}
  {% do dbt_odcs._protect_side_table(job, stage) %}
  {% do job.stages.append(stage) %}
  {% do return(stage) %}
{% endmacro %}


{#- What a killed build left. -#}
{% macro _drop_old_stages(job) %}
  {% set sample = dbt_odcs._side_table(job, '__odcs_' ~ '0' * 16) %}
  {% set pattern = modules.re.escape(sample.identifier[:-16] | lower) ~ '(?!' ~ invocation_id[:8] ~ ')[0-9a-f]{16}' %}
  {% for name in dbt_odcs._tables_beside(sample) | list if modules.re.fullmatch(pattern, name) %}
    {% do dbt_odcs._drop(sample.incorporate(path={'identifier': sample.identifier[:-16] ~ name[-16:]})) %}
  {% endfor %}
{% endmacro %}


{#- The names in a table's schema, in lower case. dbt's cache does not follow the statements below. -#}
{% macro _tables_beside(table) %}
  {% set known, schema = dbt_odcs._memory().tables, table.without_identifier() %}
  {% if schema | string not in known %}
    {% set exists = (this and this.schema == table.schema) or adapter.check_schema_exists(table.database, table.schema) %}
    {% set names = adapter.dispatch('_table_names', 'dbt_odcs')(schema) if exists else [] %}
    {% do known.setdefault(schema | string, dict.fromkeys(names | map('lower'))) %}
  {% endif %}
  {% do return(known[schema | string]) %}
{% endmacro %}


{% macro _exists(table) %}
  {% do return(table.identifier | lower in dbt_odcs._tables_beside(table)) %}
{% endmacro %}


{% macro _forget(table) %}
  {% do dbt_odcs._tables_beside(table).pop(table.identifier | lower, none) %}
{% endmacro %}


{#- Plain SQL: dbt's create_table_as would add the model's constraints, and on Spark its location. -#}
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


{#- In the build's transaction, where there is one. -#}
{% macro _execute(sql) %}
  {% do adapter.execute(sql, auto_begin=true) %}
{% endmacro %}


{#- Makes `holding_schema`, before the build's transaction. Two tables of one name must not meet there. -#}
{% macro _open_holding_schema(job) %}
  {% set side = dbt_odcs._side_table(job, '__quarantine') %}
  {% if side.schema == job.table.schema %}{% do return(none) %}{% endif %}
  {% for other in graph.nodes.values() if other.alias == job.node.alias and other.unique_id != job.node.unique_id
       and other.resource_type == 'model' and dbt_odcs._gate_hook(other) %}
    {% if dbt_odcs._side_table(dbt_odcs._job(other, dbt_odcs._table_of(other)), '__quarantine') | string == side | string %}
      {% do exceptions.raise_compiler_error(
        job.node.name ~ ' and ' ~ other.name ~ ' would share ' ~ side ~ '. Put {schema} into `holding_schema`.') %}
    {% endif %}
  {% endfor %}
  {% if not adapter.check_schema_exists(side.database, side.schema) and not dbt_odcs._succeeds(adapter.create_schema, side) %}
    {#- Another thread may have made it meanwhile; if not, this gives the cause. #}
    {% do adapter.create_schema(side) %}
  {% endif %}
  {% do dbt_odcs._ensure_transaction() %}
{% endmacro %}


{#- After a commit, dbt-postgres begins no new transaction. -#}
{% macro _ensure_transaction() %}
  {% set begin = dbt_odcs._warehouse().get('begin_again') %}
  {% do dbt_odcs._execute(begin) if begin and not dbt_odcs._in_transaction() %}
{% endmacro %}
