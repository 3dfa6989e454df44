{# An extract's copy stays the same table, so that its grants, row security, indexes and dependents stay too. #}

{# A table that inherits from the copy is someone else's. #}
{% macro postgres__rabbet_empty_copy(copy) %}
  {% call statement('empty_copy') %}truncate table only {{ copy }}{% endcall %}
{% endmacro %}

{#
  Alters the copy while it is empty, and fills it from `fresh`, in one statement. The views come back only after the
  rows, since some may be materialized.

  A column that changes its type or its place is dropped and added again, and gets back what hung on it. Nothing
  cascades: what cannot be made again, such as a policy on a column that is gone, fails the statement.
#}
{% macro postgres__rabbet_refill_copy(fresh, copy) %}
  {% set changes = rabbet_copy_column_changes(fresh, copy) %}
  {% set alterations = [] %}
  {% for name in changes.gone + changes.moved %}{% do alterations.append('drop column ' ~ adapter.quote(name)) %}{% endfor %}
  {% for column in changes.added %}{% do alterations.append('add column %s %s' % (column.quoted, column.data_type)) %}{% endfor %}
  {% set dropped = changes.gone + changes.moved %}
  {% set change %}
  restorals := (
    select string_agg(script, '; ' order by turn)
    from ({{ postgres_column_attributes('root::regclass', postgres_column_numbers('root', changes.moved), postgres_column_numbers('root', changes.gone)) }}) held
  );
  execute {{ rabbet_literal('truncate table only %s' % (copy,)) }};
  {% if alterations %}execute {{ rabbet_literal('alter table %s %s' % (copy, alterations | join(', '))) }};{% endif %}
  execute {{ rabbet_literal('insert into %s select * from %s' % (copy, fresh)) }};
  execute coalesce(restorals, '');
  {% endset %}
  {% if dropped %}{% call statement() %}{{ postgres_lock_with_dependents_sql(copy, dropped) }}{% endcall %}{% endif %}
  {% set block %}
declare
  root oid := {{ rabbet_literal(copy) }}::regclass;
  restorals text;
  {{ postgres_remaking_variables(postgres_survey(copy, dropped)) if dropped }}
begin
  {%- if dropped %}
  {{ postgres_saving('root', dropped) }}
  {{ postgres_remaking('root', change, 'does not fit the new columns of ' ~ copy.include(database=false), dropped) }}
  {%- else %}{{ change }}{% endif %}
end
  {% endset %}
  {% call statement('refill_copy') %}do {{ rabbet_literal(block) }}{% endcall %}
  {% do adapter.forget_dropped_dependents(copy) %}
  {% do adapter.drop_relation(fresh) %}
  {% do return(none) %}
{% endmacro %}

{% macro postgres_column_numbers(id, names) -%}
  (select attnum from pg_attribute where attrelid = {{ id }} and attname in (null
    {%- for name in names %}, {{ rabbet_literal(name) }}{% endfor %}))
{%- endmacro %}

{# The scripts that put back what Postgres drops with the columns `moved`, unless it needs one of `gone` too. #}
{% macro postgres_column_attributes(id, moved, gone) -%}
with hung (class, id) as (
  select classid, objid from pg_depend where refclassid = 'pg_class'::regclass and refobjid = {{ id }}
  group by classid, objid having bool_or(refobjsubid in {{ moved }}) and not bool_or(refobjsubid in {{ gone }})
)
select 1 as turn, concat_ws('; ',
  case when attnotnull then format('alter table %s alter %I set not null', {{ id }}, attname) end,
  (select format('alter table %s alter %I set default %s', {{ id }}, attname, pg_get_expr(adbin, adrelid))
   from pg_attrdef where (adrelid, adnum) = (attrelid, attnum)),
  format('comment on column %s.%I is %L', {{ id }}, attname, col_description(attrelid, attnum)),
  (select string_agg(format('grant %s (%I) on %s to %s %s', privilege_type, attname, {{ id }}, {{ postgres_grantee('grantee') }},
     case when is_grantable then 'with grant option' end), '; ') from aclexplode(attacl))
) as script
from pg_attribute where attrelid = {{ id }} and attnum in {{ moved }}
union all
select case contype when 'f' then 3 else 2 end,
  format('alter table %s add constraint %I %s', {{ id }}, conname, pg_get_constraintdef(oid))
from pg_constraint where (tableoid, oid) in (table hung) and conrelid = {{ id }} and contype in ('c', 'f', 'p', 'u', 'x')
union all
select 2, pg_get_indexdef(indexrelid) from pg_index
where ('pg_class'::regclass::oid, indexrelid) in (table hung)
  and not exists (select from pg_constraint where conindid = indexrelid and contype <> 'f')
union all
select 4, pg_get_statisticsobjdef(oid) from pg_statistic_ext where (tableoid, oid) in (table hung)
{%- endmacro %}
