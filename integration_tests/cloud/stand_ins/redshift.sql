-- What dbt-redshift and the package need of Redshift, imitated on PostgreSQL.
create domain super as jsonb;

create view svv_all_columns as
select
  table_catalog::text as database_name, table_schema::text as schema_name, table_name::text, column_name::text,
  ordinal_position::int, coalesce(domain_name::text, data_type::text) as data_type,
  character_maximum_length::int, numeric_precision::int, numeric_scale::int
from information_schema.columns;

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
