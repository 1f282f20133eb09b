{#- On Postgres, a view follows its table when dbt renames the old table, and is dropped with it. These two post-hooks
    move older versions' views (`served_from`) and masked views to the new table. The generator writes the calls. -#}

{#- Runs inside the build's transaction, and stops dbt from dropping the replaced table. Moving the views here would
    deadlock with their readers, who lock a view and then wait for the table. -#}
{% macro keep_served_views() %}
  {% if not execute or target.type != 'postgres' %}{% do return('') %}{% endif %}
  {% set replaced = load_cached_relation(make_backup_relation(this, 'table')) %}
  {% set served, others = dbt_odcs._views_on(replaced) %}
  {% if served %}
    {#- dbt would drop these other views with the old table, so drop them here and keep its cache correct. #}
    {% for view in others %}{% do adapter.drop_relation(view) %}{% endfor %}
    {% do drop_relation_if_exists(dbt_odcs._kept_relation(this)) %}
    {% do adapter.rename_relation(replaced, make_backup_relation(this, replaced.type, '__odcs_old')) %}
  {% endif %}
  {% do return('') %}
{% endmacro %}


{#- After the commit: points the views at the new table, in place, so their grants and readers stay. -#}
{% macro move_served_views() %}
  {% if not execute or target.type != 'postgres' %}{% do return('') %}{% endif %}
  {% set kept = dbt_odcs._kept_relation(this) %}
  {% for view in dbt_odcs._views_on(kept)[0] %}
    {% do run_query(dbt_odcs._move_view_sql(view, kept)) %}
  {% endfor %}

  {% set stuck = dbt_odcs._views_on(kept)[0] %}
  {% if stuck %}
    {% do print(model.name ~ ': ' ~ stuck | join(', ') ~ ' does not fit the new columns, and shows the old rows until '
      ~ 'it is built: dbt run --select ' ~ model.name ~ ('+1' if '_masked' in stuck | join)) %}
  {% elif kept %}
    {% do run_query('drop ' ~ kept.type ~ ' if exists ' ~ kept ~ ' cascade') %}
  {% endif %}

  {#- If this model is a view that could not be moved, it has now been rebuilt, so the old table that was kept for it is
      dropped. #}
  {% for parent in graph.nodes.values() if parent.unique_id in model.depends_on.nodes
       and (parent.name == model.name or 'odcs_masks' in model.config.meta) %}
    {% set left = dbt_odcs._kept_relation(api.Relation.create(parent.database, parent.schema, parent.alias)) %}
    {% if left and not dbt_odcs._views_on(left)[0] %}
      {% do run_query('drop ' ~ left.type ~ ' if exists ' ~ left ~ ' cascade') %}
    {% endif %}
  {% endfor %}
  {% do return('') %}
{% endmacro %}


{#- The name under which the replaced table is kept. It stays in dbt's cache after it is dropped, because removing it
    would also remove the moved views from the cache. -#}
{% macro _kept_relation(relation) %}
  {% do return(load_cached_relation(make_backup_relation(relation, 'table', '__odcs_old'))) %}
{% endmacro %}


{% macro _move_view_sql(view, kept) %}
  {% set warehouse = dbt_odcs._warehouse() %}
  {% set name = dbt_odcs._literal(warehouse, view | string) %}
  do $odcs$ begin
    execute 'create or replace view ' || {{ name }} || ' as ' || replace(
      pg_get_viewdef(cast({{ name }} as regclass)),
      quote_ident({{ dbt_odcs._literal(warehouse, kept.identifier) }}),
      quote_ident({{ dbt_odcs._literal(warehouse, this.identifier) }})
    );
  exception when syntax_error_or_access_rule_violation then null;
  end $odcs$
{% endmacro %}


{#- The views that read a relation: those of this model's other versions and its masked views, and the rest. -#}
{% macro _views_on(relation) %}
  {% set served, others = [], [] %}
  {% if not relation %}{% do return([served, others]) %}{% endif %}
  {% set query %}
    select distinct schemas.nspname, views.relname, views.relkind
    from pg_depend as uses
    join pg_rewrite as rules on rules.oid = uses.objid and uses.classid = cast('pg_rewrite' as regclass)
    join pg_class as views on views.oid = rules.ev_class and views.oid != uses.refobjid
    join pg_namespace as schemas on schemas.oid = views.relnamespace
    where uses.refobjid = to_regclass({{ dbt_odcs._literal(dbt_odcs._warehouse(), relation | string) }})
      and views.relkind in ('v', 'm')
  {% endset %}
  {% set versions = graph.nodes.values() | selectattr('name', 'eq', model.name)
    | selectattr('package_name', 'eq', model.package_name) | selectattr('resource_type', 'eq', 'model') | list %}
  {% for node in graph.nodes.values() if 'odcs_masks' in (node.config.get('meta') or {})
    and model.unique_id in node.depends_on.nodes %}
    {% do versions.append(node) %}
  {% endfor %}
  {% for schema, name, kind in run_query(query).rows %}
    {% set view = api.Relation.create(
      this.database, schema, name, type='view' if kind == 'v' else 'materialized_view') %}
    {% set is_version = versions | selectattr('schema', 'eq', schema) | selectattr('alias', 'eq', name) | list %}
    {% do (served if is_version and kind == 'v' else others).append(view) %}
  {% endfor %}
  {% do return([served, others]) %}
{% endmacro %}
