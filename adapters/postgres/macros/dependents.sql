{#
  Finds in the catalog what depends on a relation, and writes the SQL that drops each such object and makes it again:
  views, functions, policies, triggers, rules, foreign keys and places in publications.

  Anything else is left alone. It then stops the relation from being dropped, and Postgres names it.
#}

{#
  A query for those objects and all that depend on them, with `class`, `id`, `home` (the relation that the object is
  or is on) and `depth`. An object is deeper than all that it needs.
  `root` is SQL for the relation's oid. With `column`, a name or a list of them, only what blocks a change of its type counts.
#}
{% macro postgres_dependents(root, column=none, only_direct=false) -%}
with recursive found (class, id, home, depth) as (
  select 'pg_class'::regclass, ({{ root }})::oid, ({{ root }})::oid, 0
  union
  select own.class, own.id, own.home, found.depth + 1
  from found
  cross join lateral (
    select found.class, found.id
    union all
    select 'pg_type', unnest(array[t.oid, t.typarray]) from pg_class c join pg_type t on t.oid = c.reltype
    where (found.class, found.id) = ('pg_class'::regclass, c.oid){% if column %} and found.depth > 0{% endif %}
  ) needed (class, id)
  cross join lateral (
    select classid, objid, refobjsubid from pg_depend
    where (refclassid, refobjid) = (needed.class, needed.id) and deptype in ('n', 'a') offset 0
  ) d
  cross join lateral (
    select case ev_type when '1' then 'pg_class'::regclass else tableoid::regclass end,
      case ev_type when '1' then ev_class else oid end, ev_class
    from pg_rewrite where d.classid = 'pg_rewrite'::regclass and oid = d.objid and not (ev_type = '1' and ev_class = found.id)
    {%- for catalog, home, condition in [
      ('pg_policy', 'polrelid', 'true'),
      ('pg_trigger', 'tgrelid', 'not tgisinternal'),
      ('pg_constraint', 'conrelid', 'false' if column else "contype = 'f' and conrelid <> found.id and conparentid = 0"),
      ('pg_publication_rel', 'prrelid', 'true'),
      ('pg_proc', 'null', "prokind in ('f', 'p')"),
    ] %}
    union all
    select tableoid::regclass, oid, {{ home }} from {{ catalog }}
    where d.classid = '{{ catalog }}'::regclass and oid = d.objid and {{ condition }}
    {%- endfor %}
  ) own (class, id, home)
  where found.depth < {{ 1 if only_direct else 1000 }}
  {%- if column %} and (found.depth > 0 or d.refobjsubid in (
    select attnum from pg_attribute where attrelid = found.id
      and attname in ({% for name in rabbet_as_list(column) %}{{ ', ' if not loop.first }}{{ rabbet_literal(name) }}{% endfor %})
  ))
  {%- endif %}
)
select class, id, home, max(depth) as depth, min(depth) = 1 as is_direct from found where depth > 0 group by 1, 2, 3
{%- endmacro %}

{# SQL for the statement that drops the object `o`. #}
{% macro postgres_removal() -%}
case o.class
  when 'pg_class'::regclass then format('drop %s %s', (pg_identify_object(o.class, o.id, 0)).type, o.id::regclass)
  when 'pg_proc'::regclass then format('drop routine %s', o.id::regprocedure)
  when 'pg_policy'::regclass then (select format('drop policy %I on %s', polname, o.home::regclass) from pg_policy where oid = o.id)
  when 'pg_trigger'::regclass then (select format('drop trigger %I on %s', tgname, o.home::regclass) from pg_trigger where oid = o.id)
  when 'pg_rewrite'::regclass then (select format('drop rule %I on %s', rulename, o.home::regclass) from pg_rewrite where oid = o.id)
  when 'pg_constraint'::regclass then (
    select format('alter table %s drop constraint %I', o.home::regclass, conname) from pg_constraint where oid = o.id)
  else (
    select format('alter publication %I drop table only %s', pubname, o.home::regclass)
    from pg_publication p join pg_publication_rel r on r.prpubid = p.oid where r.oid = o.id)
end
{%- endmacro %}

{# SQL for the statement that gives the plain view `o` its query again, and keeps all else about it. #}
{% macro postgres_view_replacement() -%}
(select format('create or replace view %s %s as %s', oid::regclass, 'with (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(oid))
 from pg_class where (o.class, o.id) = ('pg_class'::regclass, oid) and relkind = 'v')
{%- endmacro %}

{# SQL for the script that makes the object `o` again. #}
{% macro postgres_creation() -%}
case o.class
  when 'pg_class'::regclass then ({{ postgres_view_creation() }})
  when 'pg_proc'::regclass then (
    select concat_ws('; ', pg_get_functiondef(oid), format('alter routine %s owner to %s', oid::regprocedure, proowner::regrole),
      {{ postgres_regranting("'routine ' || oid::regprocedure", "coalesce(proacl, acldefault('f', proowner))") }},
      format('comment on routine %s is %L', oid::regprocedure, obj_description(oid, 'pg_proc')))
    from pg_proc where oid = o.id)
  when 'pg_policy'::regclass then (
    select format('create policy %1$I on %2$s as %3$s for %4$s to %5$s %6$s %7$s; comment on policy %1$I on %2$s is %8$L',
      polname, o.home::regclass, case when polpermissive then 'permissive' else 'restrictive' end,
      case polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
      (select string_agg({{ postgres_grantee('role') }}, ', ') from unnest(polroles) role),
      'using (' || pg_get_expr(polqual, polrelid) || ')', 'with check (' || pg_get_expr(polwithcheck, polrelid) || ')',
      obj_description(oid, 'pg_policy'))
    from pg_policy where oid = o.id)
  when 'pg_trigger'::regclass then (
    select concat_ws('; ', pg_get_triggerdef(oid), {{ postgres_firing('tgenabled', 'trigger', 'tgname') }}) from pg_trigger where oid = o.id)
  when 'pg_rewrite'::regclass then (
    select concat_ws('; ', pg_get_ruledef(oid), {{ postgres_firing('ev_enabled', 'rule', 'rulename') }}) from pg_rewrite where oid = o.id)
  when 'pg_constraint'::regclass then ({{ postgres_foreign_key_creation() }})
  else ({{ postgres_publication_entry() }})
end
{%- endmacro %}

{% macro postgres_view_creation() -%}
select concat_ws('; ',
  format('create %s %s %s as %s %s', v.kind, v.name, 'with (' || array_to_string(c.reloptions, ', ') || ')',
    rtrim(pg_get_viewdef(c.oid), ';'), case when c.relkind = 'm' then 'with no data' end),
  format('alter %s %s owner to %s', v.kind, v.name, c.relowner::regrole),
  {{ postgres_regranting('v.name', "coalesce(c.relacl, acldefault('r', c.relowner))") }},
  (select string_agg(format('grant %s (%I) on %s to %s %s', g.privilege_type, attname, v.name, {{ postgres_grantee('g.grantee') }},
     case when g.is_grantable then 'with grant option' end), '; ')
   from pg_attribute, aclexplode(attacl) g where attrelid = c.oid),
  {#- A refresh reads with the owner's rights, where a creation would read with this role's. #}
  case when c.relkind = 'm' and c.relispopulated then 'refresh materialized view ' || v.name end,
  format('comment on %s %s is %L', v.kind, v.name, obj_description(c.oid, 'pg_class')),
  (select string_agg(format('comment on column %s.%I is %L', v.name, attname, col_description(c.oid, attnum)), '; ')
   from pg_attribute where attrelid = c.oid and attnum > 0 and col_description(c.oid, attnum) is not null),
  (select string_agg(format('alter view %s alter %I set default %s', v.name, attname, pg_get_expr(adbin, adrelid)), '; ')
   from pg_attrdef join pg_attribute on (attrelid, attnum) = (adrelid, adnum) where adrelid = c.oid),
  (select string_agg(pg_get_indexdef(indexrelid), '; ') from pg_index where indrelid = c.oid))
from pg_class c, lateral (
  select c.oid::regclass::text as name, case c.relkind when 'm' then 'materialized view' else 'view' end as kind
) v
where c.oid = o.id
{%- endmacro %}

{# A new table may lack the unique index that the key needs, and then gets the old one's. #}
{% macro postgres_foreign_key_creation() -%}
select format('do %L', format('begin execute %1$L; exception when invalid_foreign_key then execute %2$L; execute %1$L; end',
  format('alter table %s add constraint %I %s', o.home::regclass, k.conname, pg_get_constraintdef(k.oid)),
  coalesce((
    select format('alter table %s add constraint %I %s', u.conrelid::regclass, u.conname, pg_get_constraintdef(u.oid))
    from pg_constraint u where u.conindid = k.conindid and u.contype in ('p', 'u')
  ), pg_get_indexdef(k.conindid))))
from pg_constraint k where k.oid = o.id
{%- endmacro %}

{# Lists of columns and filters came with Postgres 15, so they are read by name. #}
{% macro postgres_publication_entry() -%}
select format('alter publication %I add table only %s %s %s', p.pubname, o.home::regclass,
  (select '(' || string_agg(quote_ident(name), ', ') || ')' from jsonb_array_elements_text(to_jsonb(t) -> 'attnames') name
   where to_jsonb(r) ->> 'prattrs' is not null),
  'where (' || (to_jsonb(t) ->> 'rowfilter') || ')')
from pg_publication_rel r join pg_publication p on p.oid = r.prpubid
left join pg_publication_tables t on t.pubname = p.pubname and to_regclass(format('%I.%I', t.schemaname, t.tablename)) = o.home
where r.oid = o.id
{%- endmacro %}

{# Takes away what default privileges give a new object, and grants what the old one had. #}
{% macro postgres_regranting(object, acl) -%}
(select format('revoke all on %s from %s', {{ object }}, string_agg({{ postgres_grantee('grantee') }}, ', '))
 from (select 0::oid union select g.grantee from pg_default_acl, aclexplode(defaclacl) g) defaults (grantee)),
(select string_agg(format('grant %s on %s to %s %s', g.privilege_type, {{ object }}, {{ postgres_grantee('g.grantee') }},
   case when g.is_grantable then 'with grant option' end), '; ') from aclexplode({{ acl }}) g)
{%- endmacro %}

{% macro postgres_grantee(role) %}case {{ role }} when 0 then 'public' else {{ role }}::regrole::text end{% endmacro %}

{% macro postgres_firing(state, kind, name) -%}
format('alter table %s ', o.home::regclass)
  || case {{ state }} when 'D' then 'disable' when 'R' then 'enable replica' when 'A' then 'enable always' end
  || format(' {{ kind }} %I', {{ name }})
{%- endmacro %}

{# What it takes of a role to make an object again, or of the object to fit the relation. #}
{% macro postgres_misfit_errors() -%}
  syntax_error_or_access_rule_violation or data_exception or integrity_constraint_violation or feature_not_supported
  or object_not_in_prerequisite_state or invalid_schema_name
{%- endmacro %}
