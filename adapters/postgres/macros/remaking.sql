{# Parts of a PL/pgSQL block that drops what depends on a relation, changes the relation, and makes it all again. #}

{#
  Asks what depends on the relation. `remade` has the oids of the project's own views, and of its tables whose foreign
  keys the next build declares anew. Only these may be lost.
#}
{% macro postgres_survey(relation, column=none, replacement=none) %}
  {% set root = 'to_regclass(%s)' % rabbet_literal(relation) %}
  {% set listing %}
select distinct o.class::text, c.oid::bigint, c.relkind::text, n.nspname::text,
  regexp_replace(c.relname, '__dbt_(tmp|backup)$', ''),
  o.class = 'pg_class'::regclass and o.id = to_regclass({{ rabbet_literal(replacement) if replacement else 'null' }})
from ({{ postgres_dependents(root, column) }}) o
left join pg_class c on c.oid = o.home left join pg_namespace n on n.oid = c.relnamespace
union all
select 'settings', null, null, null, null, false from pg_class c
where c.oid = {{ root }} and (c.relrowsecurity or c.relforcerowsecurity or c.relreplident = 'f' or c.reloptions::text ~ 'security_'
  or exists (select from pg_inherits where inhrelid = c.oid)
  or exists (select from pg_constraint where conrelid = c.oid and {{ postgres_is_mark('conname') }}))
  {% endset %}
  {% set rows, remade = run_query(listing).rows | list, [] %}
  {% for class, id, kind, schema, name, is_replacement in rows %}
    {% if is_replacement %}
      {% do exceptions.raise_database_error('%s cannot become a view that reads what it replaces' % (replacement,)) %}
    {% endif %}
    {% set node = adapter.node_built_as(schema, name) if class in ['pg_class', 'pg_constraint'] else none %}
    {% set is_refreshed = node and node.unique_id in selected_resources
                          and (flags.FULL_REFRESH if node.config.full_refresh is none else node.config.full_refresh) %}
    {% if node and (class == 'pg_class' or node.materialized == 'table' or (node.materialized == 'incremental' and is_refreshed)) %}
      {% do remade.append(id) %}
    {% endif %}
  {% endfor %}
  {% do return(dict(is_bare=not rows, has_only_views=rows | map('first') | unique | list == ['pg_class'], remade=remade)) %}
{% endmacro %}

{# Whether the dependent `o` may be lost: it is a constraint or a view of a relation in the array `remade`. #}
{% macro postgres_may_go(remade) -%}
o.home = any({{ remade }}) and (o.class = 'pg_constraint'::regclass or exists (
  select from pg_class where oid = o.home and relkind in ('v', 'm')))
{%- endmacro %}

{% macro postgres_remaking_variables(survey) -%}
  remade oid[] := '{ {{- survey.remade | join(',') -}} }';
  saved jsonb;
  item record;
  in_the_way jsonb;
  hooks_made_policies boolean;
{%- endmacro %}

{% macro postgres_saving(root, column=none) -%}
  saved := (
    select jsonb_object_agg(o.class || ' ' || o.id, jsonb_build_object(
      'name', pg_describe_object(o.class, o.id, 0), 'script', {{ postgres_creation() }}))
    from ({{ postgres_dependents(root, column) }}) o
  );
{%- endmacro %}

{#
  After `postgres_saving`. `new_root` is the relation that takes the place of `root`. What its post-hooks have made
  already stays as they made it. If they made policies, an old one that opens more rows is not added to those.
#}
{% macro postgres_remaking(root, change, misfit, column=none, new_root=none) -%}
  in_the_way := (
    select coalesce(jsonb_agg(saved -> (o.class || ' ' || o.id) || jsonb_build_object(
      'depth', o.depth, 'removal', {{ postgres_removal() }}, 'is_own', o.home = {{ root }},
      'may_go', {{ postgres_may_go('remade') }},
      'opens_rows', exists (select from pg_policy where (tableoid, oid) = (o.class, o.id) and polpermissive))), '[]')
    from ({{ postgres_dependents(root, column) }}) o
  );
  hooks_made_policies := exists (select from pg_policy where polrelid = {{ new_root or 'null' }});
  {%- set items %}select * from jsonb_to_recordset(in_the_way)
    as items (name text, script text, depth int, removal text, is_own boolean, may_go boolean, opens_rows boolean){% endset %}
  for item in {{ items }} order by depth desc loop
    begin
      execute item.removal;
    exception when {{ postgres_misfit_errors() }} then
      {{ postgres_refusal(misfit) }}
    end;
  end loop;
  {{ change }}
  for item in {{ items }} order by depth, name loop
    begin
      if item.is_own and item.opens_rows and hooks_made_policies then
        execute item.script;
        raise sqlstate 'RB001';
      end if;
      execute item.script;
    exception
      when sqlstate 'RB001' then raise warning '% is not kept, since the model''s hooks make its policies', item.name;
      when {{ postgres_misfit_errors() }} then
        continue when item.is_own and sqlstate = '42710';
        if not coalesce(item.may_go, false) then {{ postgres_refusal(misfit) }} end if;
        raise warning '% %, and was dropped until its model runs: %', item.name, {{ rabbet_literal(misfit) }}, sqlerrm;
    end;
  end loop;
{%- endmacro %}

{% macro postgres_refusal(misfit) -%}
raise exception '% %: %', item.name, {{ rabbet_literal(misfit) }}, sqlerrm
  using hint = 'no node of this project makes it, so nothing was changed; change or drop it, and run again';
{%- endmacro %}
