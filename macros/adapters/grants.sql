{#- Lists the grants on a table to anyone but its owner. Each has `names`, the lower-case names that a model's `grants`
    can use for the grantee; `reads`, whether it can read the whole table; and `revoke`, the statement that revokes it.
    dbt's own queries miss several kinds of grantee. The default is empty: on the other warehouses, a new table has no
    grants of its own. -#}
{% macro default___grants_on(table) %}
  {% do return([]) %}
{% endmacro %}


{#- Includes grants to PUBLIC, and grants on columns. -#}
{% macro postgres___grants_on(table) %}
  {% set sql %}
    select
      coalesce(r.rolname, 'public') as name,
      coalesce(quote_ident(r.rolname), 'public') as quoted,
      bool_or((given.grantee, 'SELECT') in (select grantee, privilege_type from aclexplode(c.relacl))) as reads
    from pg_catalog.pg_class as c
    join pg_catalog.pg_attribute as a on a.attrelid = c.oid
    cross join aclexplode(c.relacl || a.attacl) as given
    left join pg_catalog.pg_roles as r on r.oid = given.grantee
    where c.oid = to_regclass({{ dbt_odcs._literal(dbt_odcs._warehouse(), table) }})
      and given.grantee <> c.relowner and r.rolname is distinct from current_user
    group by 1, 2
  {% endset %}
  {% set found = [] %}
  {% for name, quoted, reads in run_query(sql).rows %}
    {% set revoke = 'revoke all on ' ~ table ~ ' from ' ~ quoted ~ ' cascade' %}
    {% do found.append({'names': [name | lower], 'reads': reads, 'revoke': revoke}) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}


{#- Includes grants to groups, roles and PUBLIC. dbt's default query finds only users, but needs no special right. With
    `datasharing`, dbt uses `show grants`, which lists a group as a role whose name starts with a slash. -#}
{% macro redshift___grants_on(table) %}
  {% set warehouse, listed, found = dbt_odcs._warehouse(), run_query(get_show_grant_sql(table)), [] %}
  {% set sql %}
    select identity_name, identity_type, privilege_type from svv_relation_privileges
    where lower(namespace_name) = {{ dbt_odcs._literal(warehouse, table.schema | lower) }}
      and lower(relation_name) = {{ dbt_odcs._literal(warehouse, table.identifier | lower) }}
  {% endset %}
  {% set own_user = run_query('select cast(current_user as text) as name').rows[0][0] | trim %}
  {% for row in listed.rows | list + (run_query(sql).rows | list if 'grantee' in listed.column_names else []) %}
    {% set name, kind = row.get('identity_name') or row['grantee'], row.get('identity_type', 'user') | lower %}
    {% set name, kind = (name[1:], 'group') if kind == 'role' and name.startswith('/') else (name, kind) %}
    {% set quoted = dbt_odcs._quoted(warehouse, name) %}
    {% set grantee = {'public': 'public', 'user': quoted}.get(kind, kind ~ ' ' ~ quoted) %}
    {% do found.append({
      'names': [grantee | lower | replace('"', ''), kind ~ ' ' ~ name | lower],
      'reads': row['privilege_type'] | lower == 'select',
      'revoke': 'revoke all on ' ~ table ~ ' from ' ~ grantee,
    }) if (kind, name) != ('user', own_user) and not name.startswith(('ds:', 'sys:')) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}


{#- Includes grants to database roles and shares. A share is listed with its account, and a database role may be listed
    with its database. -#}
{% macro snowflake___grants_on(table) %}
  {% set found = [] %}
  {% for row in run_query(get_show_grant_sql(table)).rows if row['privilege'] != 'OWNERSHIP' %}
    {% set kind, listed = row['granted_to'] | lower | replace('_', ' '), row['grantee_name'] %}
    {% set parts = [listed] if kind in ('role', 'user') else modules.re.findall('"[^"]*"|[^.]+', listed) %}
    {% set path = [table.include(schema=false, identifier=false)]
      if kind == 'database role' and not parts[1:] else [] %}
    {% for part in (parts[-1:] if kind == 'share' else parts) %}
      {% set is_bare = modules.re.fullmatch('".*"|[A-Z_][A-Z0-9_$]*', part) %}
      {% do path.append(part if is_bare else dbt_odcs._quoted(dbt_odcs._warehouse(), part)) %}
    {% endfor %}
    {% set grantee, short = kind ~ ' ' ~ path | join('.'), parts[-1] | lower | replace('"', '') %}
    {% set object = row['granted_on'] | lower | replace('_', ' ') ~ ' ' ~ table %}
    {% do found.append({
      'names': [grantee | lower | replace('"', ''), short if kind == 'role' else kind ~ ' ' ~ short],
      'reads': row['privilege'] == 'SELECT',
      'revoke': 'revoke ' ~ row['privilege'] ~ ' on ' ~ object ~ ' from ' ~ grantee,
    }) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}
