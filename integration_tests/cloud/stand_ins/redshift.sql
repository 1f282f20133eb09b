-- What dbt-redshift and the package need of Redshift, imitated on PostgreSQL.
create domain super as jsonb;

create view svv_columns as
select
  table_catalog::text, table_schema::text, table_name::text, column_name::text,
  ordinal_position::int, coalesce(domain_name::text, data_type::text) as data_type,
  character_maximum_length::int, numeric_precision::int, numeric_scale::int
from information_schema.columns;

-- Redshift's manual does not promise that this one lists a late-binding view, so here it lists no view.
create view svv_all_columns as
select table_catalog as database_name, table_schema as schema_name, svv_columns.*
from svv_columns join information_schema.tables using (table_catalog, table_schema, table_name)
where table_type = 'BASE TABLE';

create table svv_table_info (
  "schema" text, "table" text, encoded text, diststyle text, sortkey1 text, max_varchar int, sortkey1_enc text, sortkey_num int,
  size int, pct_used int, unsorted int, stats_off int, tbl_rows int, skew_sortkey1 int, skew_rows int);

create function getdate() returns timestamp return date_trunc('second', localtimestamp);

create function json_serialize(anyelement) returns text language sql as 'select $1::text';

create function regexp_instr(subject text, pattern text, int, int, int, text) returns int
return pg_catalog.regexp_instr(subject, replace(replace(pattern, chr(92) || 'z', '$'), chr(92) || 'b', chr(92) || 'y'));

create aggregate listagg(text, text) (sfunc = string_agg_transfn, stype = internal, finalfunc = string_agg_finalfn);

create function pg_get_late_binding_view_cols() returns setof record language plpgsql as 'begin end';

set allow_system_table_mods = on;
create view pg_catalog.svv_external_columns as
select '' as redshift_database_name, '' as schemaname, '' as tablename, '' as columnname, '' as external_type, 0 as columnnum where false;

create function datediff(unit text, earlier timestamp, later timestamp) returns bigint
return extract(epoch from date_trunc(unit, later) - date_trunc(unit, earlier)) / extract(epoch from ('1 ' || unit)::interval);

create function dateadd(unit text, amount bigint, moment timestamp) returns timestamp
return moment + amount * ('1 ' || unit)::interval;

-- Here a role that cannot log in stands for a group. Redshift's own roles are not imitated.
create view svv_relation_privileges as
select
  n.nspname::text as namespace_name, c.relname::text as relation_name, given.privilege_type,
  coalesce(r.rolname::text, 'public') as identity_name,
  case when r.oid is null then 'public' when r.rolcanlogin then 'user' else 'group' end as identity_type
from pg_class as c
join pg_namespace as n on n.oid = c.relnamespace
cross join aclexplode(c.relacl) as given
left join pg_roles as r on r.oid = given.grantee;
