-- Makes the database `dev`, with the functions and the views of Redshift's that dbt-redshift and rabbet use.

select pg_reload_conf();
create database dev;
alter database dev set standard_conforming_strings = off;
alter database dev set escape_string_warning = off;
alter database dev set backslash_quote = on;
create user ann;
create user bob;
create role group_analysts;
\connect dev
create schema redshift;
set search_path = redshift, public;

create function refuse(feature text) returns void language plpgsql as $$
begin raise exception 'Redshift does not support %', feature using errcode = '0A000'; end $$;

create function getdate() returns timestamp language sql as $$ select date_trunc('second', statement_timestamp()::timestamp) $$;

-- Postgres would give the date a time zone.
create function public.date_trunc(part text, day date) returns timestamp language sql as $$ select date_trunc(part, day::timestamp) $$;

create function len(text) returns integer language sql as $$ select length($1) $$;

create function dateadd(part text, count double precision, moment timestamp) returns timestamp language sql as $$
select moment + count * (case lower(part) when 'quarter' then '3 month' else '1 ' || part end)::interval $$;

-- Weeks start on Sunday.
create function datediff(part text, first timestamp, second timestamp) returns bigint language sql as $$
select case lower(part)
  when 'year' then extract(year from second) - extract(year from first)
  when 'quarter' then 4 * (extract(year from second) - extract(year from first)) + extract(quarter from second) - extract(quarter from first)
  when 'month' then 12 * (extract(year from second) - extract(year from first)) + extract(month from second) - extract(month from first)
  when 'week' then (date_trunc('week', second + '1 day')::date - date_trunc('week', first + '1 day')::date) / 7
  else extract(epoch from date_trunc(part, second) - date_trunc(part, first)) / extract(epoch from ('1 ' || part)::interval)
end $$;

-- How each table and materialized view is stored.
create table storage (relation oid primary key, settings jsonb);

create procedure set_storage(name text, changes jsonb) language sql as $$
insert into redshift.storage as held values (name::regclass, changes)
on conflict (relation) do update set settings = held.settings || excluded.settings $$;

create procedure create_stored(creation text, name text, settings jsonb) language plpgsql as $$
begin
  execute creation;
  execute format('select %s from %s', concat_ws(', ', '1', settings ->> 'distkey', settings ->> 'sortkey'), name);
  call redshift.set_storage(name, settings);
end $$;

-- The body of a function is bound when it runs, so the view depends on no table.
create procedure create_late_view(name text, query text) language plpgsql as $$
declare
  reader text := 'redshift.late_' || md5(random()::text);
  declared text;
  typed text;
begin
  execute format('create temporary view late_shape as %s', query);
  select string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' order by attnum),
    string_agg(format('%I::%s', attname, format_type(atttypid, atttypmod)), ', ' order by attnum)
  into declared, typed from pg_catalog.pg_attribute where attrelid = 'late_shape'::regclass;
  drop view late_shape;
  execute format('create function %s() returns table (%s) language sql as %L', reader, declared, query);
  execute format('create or replace view %s as select %s from %s()', name, typed, reader);
  call redshift.set_storage(name, '{"binding": "late"}');
end $$;

create procedure comment_on_view(name text, comment text) language plpgsql as $$
begin
  execute format('comment on %s view %s is %L',
    (select case relkind when 'm' then 'materialized' else '' end from pg_catalog.pg_class where oid = name::regclass), name, comment);
end $$;

create view relations as
select c.oid, n.nspname as schema_name, c.relname as name, c.relkind, c.relnamespace, c.relacl, coalesce(s.settings, '{}') as settings,
  coalesce(s.settings ? 'binding', false) as is_late
from pg_catalog.pg_class as c join pg_namespace as n on n.oid = c.relnamespace left join storage as s on s.relation = c.oid
where c.relkind in ('r', 'v', 'm') and (n.nspname !~ '^pg_temp' or n.oid = pg_my_temp_schema());

create view svv_tables as
select current_database()::varchar as table_catalog, schema_name::varchar as table_schema, name::varchar as table_name,
  case relkind when 'r' then 'BASE TABLE' else 'VIEW' end as table_type, obj_description(oid, 'pg_class') as remarks
from relations;

-- Each text and each decimal has a size.
create view every_column as
select current_database()::varchar as table_catalog, r.schema_name::varchar as table_schema, r.name::varchar as table_name,
  a.attname::varchar as column_name, a.attnum::integer as ordinal_position,
  case when a.atttypid = 'text'::regtype then 'character varying' else format_type(a.atttypid, null) end::varchar as data_type,
  case when a.atttypid in ('text'::regtype, 'varchar'::regtype, 'bpchar'::regtype)
    then coalesce(information_schema._pg_char_max_length(a.atttypid, a.atttypmod), 256) end as character_maximum_length,
  coalesce(information_schema._pg_numeric_precision(a.atttypid, a.atttypmod), case a.atttypid when 'numeric'::regtype then 38 end) as numeric_precision,
  coalesce(information_schema._pg_numeric_scale(a.atttypid, a.atttypmod), case a.atttypid when 'numeric'::regtype then 10 end) as numeric_scale,
  col_description(r.oid, a.attnum) as remarks, r.is_late
from relations as r join pg_catalog.pg_attribute as a on a.attrelid = r.oid and a.attnum > 0 and not a.attisdropped;

create view svv_columns as select * from every_column;
create view standard_columns as select * from every_column where not is_late;

create function pg_get_late_binding_view_cols() returns setof record language sql as $$
select table_schema::name, table_name::name, column_name::name,
  (data_type || coalesce('(' || character_maximum_length || ')', ''))::varchar, ordinal_position
from redshift.every_column where is_late $$;

create view pg_views as
select schema_name as schemaname, name as viewname,
  case relkind when 'm' then 'CREATE MATERIALIZED VIEW ' || name || ' AS (' || pg_get_viewdef(oid) || ')' else 'SELECT' end as definition
from relations where relkind <> 'r';

create view standard_views as
select current_database()::name as table_catalog, schemaname as table_schema, viewname as table_name, definition as view_definition
from redshift.pg_views;

-- A materialized view's rows are in a hidden table.
create view pg_class as
select oid, relnamespace, case relkind when 'm' then 'mv_tbl__' || name || '__0' else name end as relname,
  case settings ->> 'diststyle' when 'even' then 0 when 'key' then 1 when 'all' then 8 else 10 end as reldiststyle
from relations;

create view pg_attribute as
select a.attrelid, a.attname, a.attnum, coalesce(r.settings ->> 'distkey' = a.attname, false) as attisdistkey,
  coalesce(array_position(string_to_array(r.settings ->> 'sortkey', ','), a.attname::text), 0) as attsortkeyord
from pg_catalog.pg_attribute as a join relations as r on r.oid = a.attrelid where a.attnum > 0;

create view svv_table_info as
select current_database()::varchar as database, schema_name::varchar as schema, name::varchar as "table",
  case settings ->> 'diststyle' when 'key' then 'KEY(' || (settings ->> 'distkey') || ')'
    else upper(coalesce(settings ->> 'diststyle', 'auto(even)')) end as diststyle,
  split_part(settings ->> 'sortkey', ',', 1) as sortkey1
from relations where relkind <> 'v';

create view svv_mv_info as
select current_database()::varchar as database_name, schema_name::varchar, name::varchar,
  case settings ->> 'auto_refresh' when 'yes' then 't' else 'f' end as autorefresh
from relations where relkind = 'm';

-- A role whose name starts with `group_` stands for a group.
create view svv_relation_privileges as
select r.schema_name::varchar as namespace_name, r.name::varchar as relation_name, given.privilege_type,
  coalesce(who.rolname, 'public')::varchar as identity_name,
  case when who.rolname is null then 'public' when who.rolname ~ '^group_' then 'group' else 'user' end as identity_type
from relations as r cross join aclexplode(r.relacl) as given left join pg_roles as who on who.oid = given.grantee;

create view sys_query_detail as select oid as table_id, 'insert' as step_name, timestamp '2024-01-01' as start_time from relations;

-- No other database is shared with this one, and there are no external tables.
create view svv_all_schemas as select distinct table_catalog as database_name, table_schema as schema_name from svv_tables;
create view svv_all_tables as select table_catalog as database_name, table_schema as schema_name, * from svv_tables;
create view svv_all_columns as select table_catalog as database_name, table_schema as schema_name, * from svv_columns;
create table svv_external_columns (schemaname varchar, tablename varchar, columnname varchar, external_type varchar, columnnum integer);
