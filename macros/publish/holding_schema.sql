{#- Creates `holding_schema`, before the build's transaction begins, and moves the model's side tables there. Fails if
    two models would share a side table there. -#}
{% macro _open_holding_schema(job) %}
  {% set side = dbt_odcs._side_table(job, '__quarantine') %}
  {% if side.schema == job.table.schema %}{% do return(none) %}{% endif %}
  {% set taken = [] %}
  {% for other in graph.nodes.values() if other.alias == job.node.alias and other.unique_id != job.node.unique_id
       and other.resource_type == 'model' and dbt_odcs._gate_hook(other) %}
    {% set its = dbt_odcs._side_table(dbt_odcs._job(other, dbt_odcs._table_of(other)), '__quarantine') %}
    {% do taken.append(its.schema) %}
    {% if its | string == side | string %}
      {% do exceptions.raise_compiler_error(
        job.node.name ~ ' and ' ~ other.name ~ ' would share ' ~ side ~ '. Put {schema} into `holding_schema`.') %}
    {% endif %}
  {% endfor %}
  {% if not (dbt_odcs._exists(side) or adapter.check_schema_exists(side.database, side.schema)) %}
    {#- Another thread may create the schema at the same time. If the failure had another cause, the second try
        reports it. #}
    {% do adapter.create_schema(side) if not dbt_odcs._succeeds(dbt_odcs._create_schema, side) %}
    {% do dbt_odcs._begin_transaction(job) %}
  {% endif %}
  {% for kind in ['quarantine', 'rejected'] if job.table.schema not in taken %}
    {% do dbt_odcs._move_to_holding_schema(job, kind) %}
  {% endfor %}
{% endmacro %}


{#- Moves a side table that was made before `holding_schema` was set. Left beside the model, its rows would never be
    replayed, and it would keep the readers that the model loses. -#}
{% macro _move_to_holding_schema(job, kind) %}
  {% set found, home = dbt_odcs._find_side_table(job, kind), {'schema': job.table.schema} %}
  {% if found.exists %}{% do return(none) %}{% endif %}
  {% set old = dbt_odcs._if_ours(dbt_odcs._side_table(job, '__' ~ kind ~ '_odcs').incorporate(path=home), kind)
    or dbt_odcs._if_ours(dbt_odcs._side_table(job, '__' ~ kind).incorporate(path=home), kind) %}
  {% if not old %}{% do return(none) %}{% endif %}
  {% do dbt_odcs._execute(job.warehouse.lock.format(old.table)) if job.warehouse.lock %}
  {% do dbt_odcs._create_quarantine(job, found.table, 'select * from ' ~ old.table) %}
  {% do dbt_odcs._drop(old.table) %}
  {% do adapter.commit() %}
  {% do job.side_tables.pop(kind) %}
  {% do print(job.node.name ~ ': moved ' ~ old.table ~ ' to ' ~ found.table ~ '.') %}
{% endmacro %}


{% macro _create_schema(table) %}
  {% do adapter.create_schema(table) %}
{% endmacro %}
