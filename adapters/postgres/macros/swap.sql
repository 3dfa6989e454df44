{#
  Puts a new relation in the place of an old one, in the node's transaction, and harms nothing else.

  What depends on the old relation follows it to its backup name. After the post-hooks each such object is pointed at
  the new one, and the backup is dropped without `cascade`. An object that cannot be kept fails the node, unless a
  node of the project will make it again.
#}

{# The locks and the renames travel with the next statement. #}
{% macro postgres__rabbet_put_in_place(fresh, relation) %}
  {% set existing = load_cached_relation(relation) %}
  {% set left_snapshot = existing and postgres_leave_snapshot(fresh, existing) %}
  {% do adapter.queue_statements(true) %}
  {% if existing %}{% do adapter.queue(postgres_lock_with_dependents_sql(existing)) %}{% endif %}
  {% set set_aside = dbt.default__rabbet_put_in_place(fresh, relation) %}
  {% do adapter.queue_statements(false) %}
  {% if left_snapshot and fresh.is_table %}{% do adapter.drop_after_node(fresh) %}{% endif %}
  {% do return(set_aside) %}
{% endmacro %}

{# That commits the new rows under their scratch name, where they must be as hidden as the old ones. #}
{% macro postgres_leave_snapshot(fresh, existing) %}
  {% if not adapter.is_in_snapshot() %}{% do return(false) %}{% endif %}
  {% set block %}
begin
  if (select relrowsecurity from pg_class where oid = to_regclass({{ rabbet_literal(existing) }})) then
    alter table {{ fresh }} enable row level security;
  end if;
end
  {% endset %}
  {% do adapter.queue('do ' ~ rabbet_literal(block)) %}
  {% if rabbet_witness %}{% do rabbet_witness.committing_early() %}{% endif %}
  {% do return(adapter.leave_snapshot()) %}
{% endmacro %}

{% macro postgres__rabbet_drop_backup(backup, relation) %}
  {# A project's own drop may cascade, so it gets only a relation that nothing depends on. #}
  {% if adapter.is_overridden(['drop_relation', 'get_drop_sql', 'drop_' ~ backup.type])
        and postgres_survey(backup, replacement=relation).is_bare %}
    {% do return(adapter.drop_relation(backup)) %}
  {% endif %}
  {% do adapter.queue_statements(true) %}
  {% do adapter.queue(postgres_move_and_drop_sql(backup, relation)) %}
  {% do adapter.queue_statements(false) %}
  {% do adapter.cache_dependents_moved(backup, relation) %}
  {% do adapter.cache_dropped(backup) %}
{% endmacro %}

{% macro postgres_move_and_drop_sql(backup, relation) %}
  {% set survey = postgres_survey(backup, replacement=relation) %}
  {% set drop = postgres_plain_drop_sql(backup) %}
  {% if survey.is_bare %}{% do return(drop) %}{% endif %}
  {% set block %}
declare
  old_id oid := to_regclass({{ rabbet_literal(backup) }});
  new_id oid := to_regclass({{ rabbet_literal(relation) }});
  old_name name := (select relname from pg_class where oid = old_id);
  new_name name := (select relname from pg_class where oid = new_id);
  replacements text[];
  replacement text;
  settings text;
  {{ postgres_remaking_variables(survey) }}
begin
  {%- set direct_views %}
  replacements := array(
    select {{ postgres_view_replacement() }} from ({{ postgres_dependents('old_id', only_direct=true) }}) o
    where o.class = 'pg_class'::regclass order by o.id
  );
  {%- endset %}
  {%- if survey.has_only_views %}
  begin
    {{ postgres_under_its_old_name(direct_views) }}
    foreach replacement in array replacements loop execute replacement; end loop;
    execute {{ rabbet_literal(drop) }};
    {{- postgres_note_subtransaction() }}
    return;
  exception when {{ postgres_misfit_errors() }} or dependent_objects_still_exist then null;
  end;
  {%- endif %}
  {%- set reading %}
  {{ direct_views }}
  {{ postgres_saving('old_id') }}
  settings := ({{ postgres_table_settings() }});
  {%- endset %}
  {{ postgres_under_its_old_name(reading) }}
  foreach replacement in array array_remove(replacements, null) loop
    begin
      execute replacement;
    exception when {{ postgres_misfit_errors() }} then null;
    end;
  end loop;
  {%- set change %}
  execute {{ rabbet_literal(drop) }};
  if settings <> '' then execute settings; end if;
  {%- endset %}
  {{ postgres_remaking('old_id', change, 'cannot be kept on the new ' ~ relation.include(database=false), new_root='new_id') }}
end
  {% endset %}
  {% do return('do ' ~ rabbet_literal(block)) %}
{% endmacro %}

{# Definitions that are read meanwhile name the relation as it was called, and so mean the new one afterwards. #}
{% macro postgres_under_its_old_name(statements) -%}
  execute format('alter table %s rename to %I', new_id::regclass, 'rabbet_new_' || new_id);
  execute format('alter table %s rename to %I', old_id::regclass, new_name);
  {{ statements }}
  execute format('alter table %s rename to %I', old_id::regclass, old_name);
  execute format('alter table %s rename to %I', new_id::regclass, new_name);
{%- endmacro %}

{# A query for the script that gives the new relation the old one's protection, replica identity, parents and mark. #}
{% macro postgres_table_settings() -%}
select concat_ws('; ',
  case when c.relrowsecurity then format('alter table %s enable row level security', c.oid::regclass) end,
  case when c.relforcerowsecurity then format('alter table %s force row level security', c.oid::regclass) end,
  (select format('alter view %s set (%s)', c.oid::regclass, string_agg(kept, ', ')) from unnest(c.reloptions) kept
   where kept ~ '^security_' and n.relkind = 'v' and coalesce(n.reloptions::text, '') !~ split_part(kept, '=', 1)
   having count(*) > 0),
  case when c.relreplident = 'f' and n.relkind = 'r' then format('alter table %s replica identity full', c.oid::regclass) end,
  (select string_agg(case when c.relispartition
     then format('alter table %s attach partition %s %s', inhparent::regclass, c.oid::regclass, pg_get_expr(c.relpartbound, c.oid))
     else format('alter table %s inherit %s', c.oid::regclass, inhparent::regclass) end, '; ' order by inhseqno)
   from pg_inherits where inhrelid = c.oid and inhparent not in (select inhparent from pg_inherits where inhrelid = n.oid)),
  (select string_agg(format('alter table %s add constraint %I check (true) not valid', c.oid::regclass, conname), '; ')
   from pg_constraint where conrelid = c.oid and {{ postgres_is_mark('conname') }} and n.relkind = 'r'))
from pg_class c, pg_class n where c.oid = old_id and n.oid = new_id
{%- endmacro %}

{% macro postgres_plain_drop_sql(relation) -%}
  drop {{ (relation.type or 'table') | replace('_', ' ') }} if exists {{ relation }}
{%- endmacro %}
